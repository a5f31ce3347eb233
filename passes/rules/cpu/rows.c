/* Reductions along rows, with the stages around them: one parallel loop runs them all row by row.
 *
 * A compiler may not regroup a floating-point sum, so rfactor gives each reduction a few vectors of
 * partial results. The stages are joined by merge, which keeps the guards of odd lengths. */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"

enum { JOINT_ROWS = 4, MOST_JOINT_ROWS = 8, SHORT_ROW_VECTORS = 32, PAGE_BYTES = 4096 };
enum { MOST_STACKED_ROWS = 16, STACK_POINTS = 2048, STACKED_POINTS_PER_LANE = 64 };
enum { MOST_COMBINED_LANES = 8 /* one by one */ };

/* The reduce axes that make up a row. */
static AxisSet row_terms(const Plan *p, const Block *block, int term)
{
    return axes_before(term + 1) &
           ~axes_before(first_joint_axis(p->s->arena, block, term, plan_lanes(p, block)));
}

/* Neighbouring outputs then fill vectors better than the terms of one do. */
static bool has_narrow_window(const Plan *p, const Block *block, int term)
{
    const int inner = last_long_axis(block, AXIS_SPATIAL);
    const int64_t lanes = plan_lanes(p, block);
    if (inner < 0 || !has_sliding_window(block) || expected_size(p, block, inner) < lanes ||
        expected_size(p, block, term) >= MOST_VECTORS * lanes)
        return false;
    return is_dense_along(p->s->arena, block, inner) ||
           (axes_include(window_axes(block, largest_read(p, block)), inner) &&
            expected_size(p, block, term) % lanes != 0);
}

bool reduces_along_rows(const Plan *p, Value block)
{
    const Block *b = block_of(p->s, block);
    const int term = last_long_axis(b, AXIS_REDUCE);
    if (term < 0 || !b->init || !b->reads.count || !b->writes.count ||
        expected_points(p, b, row_terms(p, b, term)) < plan_lanes(p, b) ||
        has_narrow_window(p, b, term))
        return false;
    const Region largest = largest_read(p, b);
    int last = largest.ranges.count - 1;
    while (last > 0 && expr_is_int(largest.buffer->shape.items[last], 1))
        last--;
    return last >= 0 && expr_uses(largest.ranges.items[last].min, b->axes.items[term].var);
}

Exprs leading_extents(Schedule *s, Value block)
{
    const Axes axes = block_of(s, block)->axes;
    Exprs extents = {0};
    for (int i = 0; i < axes.count && axes.items[i].kind == AXIS_SPATIAL; i++)
        if (!expr_is_int(axes.items[i].domain.extent, 1))
            PUSH(s->arena, extents, axes.items[i].domain.extent);
    return extents;
}

static int first_reduction(Schedule *s, Values stages)
{
    EACH (i, stages)
        if (sch_is_alive(s, stages.items[i]) && !stage_is_spatial(s, stages.items[i]))
            return i;
    refuse(s, NO_NODES, "the function has no reduction");
}

static Exprs row_extents(Plan *p, Values stages)
{
    const Exprs rows = leading_extents(p->s, stages.items[first_reduction(p->s, stages)]);
    EACH (i, stages)
        if (!works_on_rows(p, stages.items[i], rows))
            refuse(p->s, NODES(sch_stmt(p->s, stages.items[i])),
                   "{0} does not work along long rows");
    return rows;
}

/* A block of the chain, and its loops within a row. */
typedef struct {
    Value block;
    bool is_partial;
    bool has_tail, fills_vectors; /* a row of a first stage ends within a step; but with a vector */
    Values inner;
} Link;
typedef LIST_OF(Link) Links;

/* More partial results hide the latency of an addition, but take longer to add up at the end. */
static Value choose_partials(Plan *p, const Block *block, AxisSet terms, int64_t joint_rows)
{
    const int64_t lanes = plan_lanes(p, block), size = expected_points(p, block, terms);
    int64_t width = lanes;
    while (width * joint_rows < MOST_VECTORS * lanes && 2 * width * width <= size)
        width *= 2;
    if (size % width != 0 && size % lanes == 0 && joint_rows > 1)
        width = power_dividing(size, width);
    if (size % lanes != 0 && size <= SHORT_ROW_VECTORS * lanes) /* the last step runs in scalars */
        width = lanes;
    if (size % lanes != 0 && size % FEWEST_LANES == 0 && size <= MOST_VECTORS * lanes)
        width = power_dividing(size, lanes);
    Ints widths = {0};
    for (int64_t other = lanes; other <= MOST_VECTORS * lanes && other <= size; other *= 2)
        PUSH(p->s->arena, widths, other);
    return rule_choose(p->s, p->run, width, widths);
}

/* Gives the reduction a first stage, whose innermost loop runs over the partial results. */
static Value factor(Schedule *s, Value loop, Value width)
{
    return DO(s, rfactor, SPLIT(s, loop, NONE, width)[1], INT(-1));
}

/* Whether the rows come from beyond the L2 cache, several to a page. The hardware then prefetches
 * them only if they are read in order. */
static bool streams_short_rows(const Plan *p, const Block *block)
{
    const Buffer *matrix = largest_read(p, block).buffer;
    const int64_t length = matrix->shape.count ? static_size(LAST(matrix->shape)) : SYMBOLIC;
    const int64_t bits = size_product(length, matrix->dtype.bits);
    if (bits == SYMBOLIC || bits / 8 > PAGE_BYTES)
        return false;
    const int64_t rows = expected_points(p, block, axes_of_kind(block, AXIS_SPATIAL));
    return size_product(rows, bits / 8) > (int64_t)p->cpu.l2_kib * 1024;
}

/* How many rows to take at once. One stream from memory leaves most of its bandwidth idle, and a
 * matrix-vector product loads its vector once for them all. Those of a band hide each other's
 * latency. */
static int64_t count_joint_rows(Plan *p, Values stages, Exprs rows)
{
    const Block *block = block_of(p->s, stages.items[0]);
    if (p->band)
        return p->band->height.integer;
    if (!rows.count || !block->init || block->reads.count < 2 || stages.count > 2)
        return 1;
    return choose_divisor(p, static_size(LAST(rows)), streams_short_rows(p, block) ? 1 : JOINT_ROWS,
                          MOST_JOINT_ROWS)
        .integer;
}

/* TVM takes a temporary row from the heap in each iteration of a parallel loop. */
static bool has_temporary_row(Schedule *s, Values stages)
{
    for (int i = 0; i + 1 < stages.count; i++)
        if (has_library_call(block_of(s, stages.items[i])))
            return true;
    return false;
}

/* Each stage waits for the one before to combine its lanes, which takes as long as a short row. So
 * it runs over a stack of such rows before the next one starts. */
static int64_t count_stacked_rows(Plan *p, Values stages, Exprs rows, const Block *reduction)
{
    if (!rows.count || p->band || stages.count == 1)
        return 1;
    const int64_t count = expected_points(p, reduction, axes_of_kind(reduction, AXIS_SPATIAL));
    const int64_t length = int_max(expected_points(p, reduction, ALL_AXES) / int_max(count, 1), 1);
    const int64_t most =
        int_min(int_min(MOST_STACKED_ROWS, STACK_POINTS / length), count / WANTED_TASKS);
    const bool is_short =
        size_product(length, has_temporary_row(p->s, stages) ? 2 : 1) <=
        STACKED_POINTS_PER_LANE * int_max(plan_lanes(p, reduction), MOST_COMBINED_LANES);
    return choose_divisor(p, static_size(LAST(rows)), is_short ? int_max(most, 1) : 1,
                          MOST_STACKED_ROWS)
        .integer;
}

/* Several share one temporary row; the last task may have fewer. */
static int64_t count_rows_in_task(Schedule *s, Values stages, Value rows)
{
    if (!has_temporary_row(s, stages))
        return 1;
    const int64_t size = loop_size(s, rows);
    const int64_t most = int_min(MOST_STACKED_ROWS, size / WANTED_TASKS);
    const int64_t whole = divisor_up_to(size, most);
    return size == SYMBOLIC || whole * 2 >= most ? whole : most;
}

/* One loop for each axis of the rows, with any unit loops before it; the last is over groups. */
static Values row_loops(Schedule *s, Value block, int row_axes, int64_t joint_rows)
{
    const Values loops = loops_of(s, block);
    Values rows = {0}, run = {0};
    for (int i = 0; rows.count < row_axes; i++) {
        const Value loop = loops.items[i];
        const bool is_long = loop_size(s, loop) != 1,
                   is_last = is_long && rows.count == row_axes - 1;
        PUSH(s->arena, run,
             is_last && joint_rows > 1 ? SPLIT(s, loop, NONE, INT(joint_rows))[0] : loop);
        if (!is_long)
            continue;
        PUSH(s->arena, rows, fuse_if_several(s, run));
        run = (Values){0};
    }
    return rows;
}

/* Merges axis by axis, and only then fuses, so that the rows plainly correspond. */
static Values share_rows(Schedule *s, Links links, int row_axes, int64_t joint_rows)
{
    Values *levels = NEW_ARRAY(s->arena, Values, row_axes), shared = {0};
    EACH (i, links) {
        const Values own = row_loops(s, links.items[i].block, row_axes, joint_rows);
        EACH (level, own)
            PUSH(s->arena, levels[level], own.items[level]);
    }
    for (int level = 0; level < row_axes; level++) {
        Values loops = levels[level];
        if (level > 0)
            EACH (i, links)
                loops.items[i] = loop_at(s, links.items[i].block, level);
        PUSH(s->arena, shared, DO(s, merge, LIST_FROM(loops)));
    }
    return shared;
}

/* The position of a first stage's loop over its partial results. */
static int partials_position(Schedule *s, Values inner)
{
    int last = inner.count - 1;
    while (loop_size(s, inner.items[last]) == 1)
        last--;
    return last;
}

static void vectorize_partials(Plan *p, Link link, bool joins_rows)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, link.block);
    const int last = partials_position(s, link.inner);
    if (joins_rows) {
        reorder_loops(
            s, values_join(s, SLICE(Values, link.inner, 1, last), VALUES(link.inner.items[0])));
        DO(s, unroll, link.inner.items[0]);
    }
    /* A guard that holds for whole vectors is tested once for each. */
    const int64_t lanes = plan_lanes(p, b);
    Value vector = link.inner.items[last];
    if (link.has_tail && link.fills_vectors && loop_size(s, vector) > lanes) {
        const Value *parts = SPLIT(s, vector, NONE, INT(lanes));
        DO(s, unroll, parts[0]);
        vector = parts[1];
    }
    vectorize_or_unroll(s, link.block, vector);
    if (!link.has_tail || p->guarded_hoist.id == link.block.id)
        plan_hoist_init(p, link.block, link.inner.items[joins_rows]);
    if (link.has_tail)
        separate_last_step(p, link.inner.items[last - 1]);
}

/* Of a spatial stage. Plain arithmetic is left to the compiler's vectors, unless the row is so
 * short that LLVM would unroll it, and then gather along the rows of a stack. */
static void schedule_within_row(Plan *p, Value block, Values loops)
{
    const Block *b = block_of(p->s, block);
    const int axis = last_long_axis(b, AXIS_SPATIAL);
    if (axis < 0 || axis < b->axes.count - loops.count)
        return;
    const Value loop = join_inner_loops(p, block, axis, loops);
    const int64_t size = loop_size(p->s, loop);
    if (has_library_call(b) || (size != SYMBOLIC && size <= MOST_VECTORS * plan_lanes(p, b)))
        schedule_inner_loop(p, block, axis, loop);
}

/* Several vectors of partial results become one, and a wide one a narrow one, before their lanes
 * are combined. */
static void fold_partials(Plan *p, Value stage, int64_t width, int64_t lanes, Links *links)
{
    Schedule *s = p->s;
    const int64_t widths[] = {width, lanes, lanes > MOST_COMBINED_LANES ? FEWEST_LANES : lanes};
    for (int i = 1; i < COUNT_OF(widths); i++) {
        if (widths[i] >= int_min(width, widths[i - 1]))
            continue;
        const Value partials = loop_at(s, stage, partials_position(s, loops_of(s, stage)));
        PUSH(s->arena, *links, (Link){factor(s, partials, INT(widths[i])), .is_partial = true});
    }
}

/* After any decomposition TVM no longer takes a guarded first stage for a reduction, so only one of
 * those at a time can wait to lose its init. A row of unknown length must be that one: it may leave
 * partial results without a term. Of several, the last gets the chance. */
static Links factor_stages(Plan *p, Values stages, int64_t joint_rows)
{
    Schedule *s = p->s;
    int last = stages.count - 1;
    while (stage_is_spatial(s, stages.items[last]))
        last--;
    Links links = {0};
    EACH (i, stages) {
        const Value stage = stages.items[i];
        const Block *block = block_of(s, stage);
        const int term = last_long_axis(block, AXIS_REDUCE);
        const bool may_hoist = i == last && !is_present(p->guarded_hoist);
        if (term >= 0 && (may_hoist || axis_size(block, term) != SYMBOLIC)) {
            const AxisSet terms = row_terms(p, block, term);
            const Value width = choose_partials(p, block, terms, joint_rows);
            const int joined = axes_count(terms);
            const Values loops = loops_of(s, stage);
            const Value row = fuse_if_several(s, SLICE(Values, loops, term + 1 - joined, term + 1));
            const int64_t lanes = plan_lanes(p, block), size = loop_size(s, row);
            const Value partial = factor(s, row, width);
            const bool has_tail = !expr_is_int(block_of(s, partial)->predicate, 1);
            if (may_hoist && has_tail)
                p->guarded_hoist = partial;
            PUSH(s->arena, links, (Link){partial, true, has_tail, size % lanes == 0, {0}});
            if (joint_rows == 1 && axes_count(axes_of_kind(block, AXIS_REDUCE)) == joined)
                fold_partials(p, stage, width.integer, lanes, &links);
        }
        PUSH(s->arena, links, (Link){.block = stage});
    }
    return links;
}

/* Stages that work on the same rows, under one loop; declines if they do not. */
static void schedule_chain(Plan *p, Values stages)
{
    Schedule *s = p->s;
    const Block *first = block_of(s, stages.items[first_reduction(s, stages)]);
    const int64_t work = expected_points(p, first, ALL_AXES);
    const Exprs extents = row_extents(p, stages);
    const int64_t joint_rows = count_joint_rows(p, stages, extents);
    const int64_t stacked_rows = joint_rows > 1 ? 1 : count_stacked_rows(p, stages, extents, first);
    const Links links = factor_stages(p, stages, joint_rows);
    const Values rows = share_rows(s, links, extents.count, joint_rows * stacked_rows);
    int outer = (rows.count > 0) + (stacked_rows > 1); /* the loops around those within a row */
    if (p->band) {
        band_add_nest(p, SLICE(Values, rows, 0, rows.count - 1), LAST(rows));
        outer += rows.count > 1;
    } else if (rows.count) {
        const Value row = fuse_if_several(s, rows);
        if (work >= PARALLEL_WORK || loop_size(s, row) == SYMBOLIC) {
            const int64_t in_task = stacked_rows > 1 ? 1 : count_rows_in_task(s, stages, row);
            outer += in_task > 1;
            DO(s, parallel, in_task > 1 ? SPLIT(s, row, NONE, INT(in_task))[0] : row);
        }
    }
    EACH (i, links) {
        const Values loops = loops_of(s, links.items[i].block);
        links.items[i].inner = SLICE(Values, loops, outer, loops.count);
    }
    EACH (i, links) {
        const Link link = links.items[i];
        if (stage_is_spatial(s, link.block))
            schedule_within_row(p, link.block,
                                SLICE(Values, link.inner, joint_rows > 1, link.inner.count));
    }
    EACH (i, links)
        if (links.items[i].is_partial)
            vectorize_partials(p, links.items[i], joint_rows > 1);
    EACH (i, stages)
        plan_mark_done(p, stages.items[i]);
}

static bool has_unknown_length(Schedule *s, Value stage)
{
    const Block *block = block_of(s, stage);
    const int term = last_long_axis(block, AXIS_REDUCE);
    return term >= 0 && axis_size(block, term) == SYMBOLIC;
}

/* A chain gives vectors to only one reduction of unknown length, and reading the rows again costs
 * less than a scalar pass. So it ends before a second, and loses its init before that is factored.
 */
void schedule_rows(Plan *p, Value reduction)
{
    const Values stages = stages_on_rows(p, reduction);
    int start = 0, waiting = -1;
    for (int i = 0; i < stages.count && !p->band; i++) {
        if (!has_unknown_length(p->s, stages.items[i]))
            continue;
        if (waiting >= 0) {
            schedule_chain(p, SLICE(Values, stages, start, waiting + 1));
            start = waiting + 1;
        }
        plan_hoist_guarded_now(p);
        waiting = i;
    }
    schedule_chain(p, SLICE(Values, stages, start, stages.count));
}

void schedule_own_rows(Plan *p, Value reduction)
{
    schedule_chain(p, VALUES(reduction));
}
