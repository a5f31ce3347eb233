/* A long reduction down the columns of its input: a vector times a matrix, a sum over axis 0.
 *
 *     parallel over batches and strips of columns
 *         for each few terms, for each of a few rows, for each vector of the strip
 *             output += those terms
 *
 * The input is read once, in long runs, while the strip of the output stays in the L1 cache. */
#include "passes/rules/cpu/plan.h"

enum {
    FEWEST_TERMS = 16,
    JOINT_TERMS = 4,
    MOST_JOINT_TERMS = 8,
    MOST_JOINT_ROWS = 8,
    MOST_UNCUT_STRIPS = 8, /* of joined axes, under whose guard the init would stay */
    STRIP_BITS = 2048 * 8, /* a run that the hardware prefetches well */
};

/* The block's loops, from the outside in. */
typedef struct {
    Values batches;
    Value strips;
    Values terms, rows;
    Value vectors, joint_terms, column;
} ColumnLoops;

/* A last axis that is shorter than a vector runs on in the one before, if the accesses allow it. */
static int first_column_axis(const Plan *p, const Block *block, int inner)
{
    const int64_t lanes = plan_lanes(p, block);
    return inner - (axis_size(block, inner) < lanes &&
                    first_joint_axis(p->s->arena, block, inner, lanes) < inner);
}

static ColumnLoops sort_loops(Plan *p, Value block, int inner)
{
    const Block *b = block_of(p->s, block);
    const Values loops = loops_of(p->s, block);
    const int first = first_column_axis(p, b, inner);
    const AxisSet rows = axes_of_kind(b, AXIS_SPATIAL) & ~region_axes(b, largest_read(p, b));
    const bool joins_rows = expected_points(p, b, rows) <= MOST_JOINT_ROWS;
    ColumnLoops l = {.column = fuse_if_several(p->s, SLICE(Values, loops, first, inner + 1))};
    EACH (i, loops) {
        if (i >= first && i <= inner)
            continue;
        if (b->axes.items[i].kind == AXIS_REDUCE)
            PUSH(p->s->arena, l.terms, loops.items[i]);
        else if (joins_rows && axes_include(rows, i))
            PUSH(p->s->arena, l.rows, loops.items[i]);
        else
            PUSH(p->s->arena, l.batches, loops.items[i]);
    }
    return l;
}

/* A whole number of vectors that divides the row, if one is near the wanted size. */
static Value choose_strip(Plan *p, int64_t size, int64_t lanes)
{
    const int64_t wanted = STRIP_BITS / p->cpu.vector_bits * lanes;
    if (size == SYMBOLIC)
        return INT(wanted);
    Ints strips = {0};
    for (int64_t strip = lanes; strip <= 2 * wanted && strip / 2 < size; strip *= 2)
        PUSH(p->s->arena, strips, strip);
    int64_t strip = size % lanes ? 1 : divisor_up_to(size / lanes, 2 * wanted / lanes) * lanes;
    if (strip < wanted / 2)
        strip = wanted;
    return rule_choose(p->s, p->run, size <= 2 * wanted ? size : strip, strips);
}

/* Strips that do not divide the row are worth their guard only as the sole source of tasks. */
static void cut_strips(Plan *p, const Block *block, int inner, ColumnLoops *l)
{
    const int64_t size = loop_size(p->s, l->column);
    const Value strip = choose_strip(p, size, plan_lanes(p, block));
    const bool divides = size != SYMBOLIC && size % strip.integer == 0;
    const int first = first_column_axis(p, block, inner);
    const bool spares_guard = expected_points(p, block, axes_before(first)) > MOST_JOINT_ROWS ||
                              (first < inner && size <= MOST_UNCUT_STRIPS * strip.integer);
    if ((size != SYMBOLIC && strip.integer >= size) || (!divides && spares_guard))
        return;
    const Value *parts = SPLIT(p->s, l->column, NONE, strip);
    l->strips = parts[0];
    l->column = parts[1];
}

/* False if no vector suits the strip; LLVM then vectorises its loop. */
static bool cut_vectors(Schedule *s, int64_t lanes, ColumnLoops *l)
{
    const int64_t length = loop_size(s, l->column);
    const int64_t width = power_dividing(length, MOST_VECTORS * lanes);
    if (width == length || width < lanes)
        return width == length && width > 1;
    const Value *parts = SPLIT(s, l->column, NONE, INT(width));
    l->vectors = parts[0];
    l->column = parts[1];
    return true;
}

static void join_terms(Plan *p, ColumnLoops *l)
{
    const Value count =
        choose_divisor(p, loop_size(p->s, LAST(l->terms)), JOINT_TERMS, MOST_JOINT_TERMS);
    if (count.integer == 1)
        return;
    const Value *parts = SPLIT(p->s, LAST(l->terms), NONE, count);
    LAST(l->terms) = parts[0];
    l->joint_terms = parts[1];
}

/* The strips before the last have no guard left once they are a loop of their own. Nor has the
 * last, once it is cut where the row ends. */
static void separate_last_strip(Plan *p, const LastSteps *steps)
{
    Schedule *s = p->s;
    const Values loops = loops_of(s, steps->block);
    /* Counted from the end, since a part has only the loops from its strips on. */
    const int first_term = values_find(loops, steps->loop) + 1 - loops.count,
              column = values_find(loops, steps->inner) - loops.count;
    const Value sizes = LIST(INT(loop_size(s, steps->loop) - 1), NONE);
    const Values parts = DO(s, loop_partition, steps->loop, sizes).list;
    TRY(s, parallel, parts.items[0]);
    EACH (i, parts) {
        const Value block = DO(s, get_child_blocks, parts.items[i]).list.items[0];
        const Values own = loops_of(s, block);
        TRY(s, decompose_reduction, block, own.items[own.count + first_term]);
        if (i)
            cut_loop(p, own.items[own.count + column], steps->sizes);
    }
}

void schedule_columns(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const int inner = last_long_axis(b, AXIS_SPATIAL);
    if (inner < 0 || !b->init || !b->reads.count || has_sliding_window(b) ||
        (expected_points(p, b, axes_of_kind(b, AXIS_REDUCE)) < FEWEST_TERMS &&
         b->writes.count == 1) ||
        !is_dense_along(s->arena, b, inner))
        refuse(s, NODES(sch_stmt(s, block)), "{0} does not reduce down long columns");
    const int64_t lanes = plan_lanes(p, b);
    ColumnLoops l = sort_loops(p, block, inner);
    const int64_t size = loop_size(s, l.column);
    cut_strips(p, b, inner, &l);
    const bool is_guarded = !expr_is_int(block_of(s, block)->predicate, 1);
    const bool is_vector = !is_guarded && cut_vectors(s, lanes, &l);
    join_terms(p, &l);

    const Values tasks = values_join(s, l.batches, VALUES(l.strips));
    const Values order = values_join(s, values_join(s, tasks, l.terms), l.rows);
    reorder_loops(s, values_join(s, order,
                                 is_vector ? VALUES(l.vectors, l.joint_terms, l.column)
                                           : VALUES(l.column, l.joint_terms)));
    if (is_present(l.joint_terms))
        DO(s, unroll, l.joint_terms);
    if (is_vector)
        vectorize_or_unroll(s, block, l.column);
    if (is_guarded && size != SYMBOLIC) {
        const Ints end = INTS(size % loop_size(s, l.column));
        plan_defer(p, (LastSteps){separate_last_strip, block, l.strips, end, l.column});
        return;
    }
    if (!is_vector || expected_points(p, b, ALL_AXES) >= PARALLEL_WORK * lanes)
        run_in_parallel(p, tasks);
    plan_hoist_init(p, block, l.terms.items[0]);
}
