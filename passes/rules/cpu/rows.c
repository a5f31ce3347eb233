/* Reductions along rows, with the stages around them: one parallel loop runs them all row by row.
 *
 * A compiler may not regroup a floating-point sum, so rfactor gives each reduction a few vectors of
 * partial results. The stages are joined by merge, which keeps the guards of odd lengths. */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"
#include "passes/schedule/scope.h"

enum { PARTIAL_VECTORS = 4, MOST_LOCAL_BYTES = 64 * 1024 };

bool reduces_along_rows(const Plan *p, Value block)
{
    const Stmt *node = sch_stmt(p->s, block);
    const Block *b = node->block;
    const int term = last_long_axis(b, AXIS_REDUCE);
    if (term < 0 || !b->init || !b->reads.count || !b->writes.count ||
        expected_size(node, term) < plan_lanes(p, b->writes.items[0].buffer->dtype))
        return false;
    Region largest = b->reads.items[0];
    EACH (i, b->reads)
        if (axes_count(region_axes(b, b->reads.items[i])) > axes_count(region_axes(b, largest)))
            largest = b->reads.items[i];
    int last = largest.ranges.count - 1;
    while (last > 0 && expr_is_int(largest.buffer->shape.items[last], 1))
        last--;
    return last >= 0 && expr_uses(largest.ranges.items[last].min, b->axes.items[term].var);
}

/* The extents of the long spatial axes with which a stage starts. */
static Exprs leading_extents(Schedule *s, Value block)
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

/* Whether the stage starts with the extents `rows`; a reduction must have no other spatial axes. */
static bool works_on_rows(Plan *p, Value stage, Exprs rows)
{
    const Exprs own = leading_extents(p->s, stage);
    if (!stage_is_spatial(p->s, stage))
        return exprs_equal(own, rows) && reduces_along_rows(p, stage);
    return own.count >= rows.count && exprs_equal(SLICE(Exprs, own, 0, rows.count), rows);
}

Values stages_on_rows(Plan *p)
{
    Schedule *s = p->s;
    const int first = first_reduction(s, p->pending);
    const Exprs rows = leading_extents(s, p->pending.items[first]);
    Values stages = {0};
    EACH (i, p->pending) {
        const Value stage = p->pending.items[i];
        if (!sch_is_alive(s, stage))
            continue;
        if (i == first || works_on_rows(p, stage, rows))
            PUSH(s->arena, stages, stage);
        else if (i < first)
            stages = (Values){0};
        else
            break;
    }
    return stages;
}

static int count_row_axes(Plan *p, Values stages)
{
    const Exprs rows = leading_extents(p->s, stages.items[first_reduction(p->s, stages)]);
    EACH (i, stages)
        if (!works_on_rows(p, stages.items[i], rows))
            refuse(p->s, NODES(sch_stmt(p->s, stages.items[i])),
                   "{0} does not work along long rows");
    return rows.count;
}

/* A block of the chain, and its loops within a row. */
typedef struct {
    Value block;
    bool is_partial;
    Values inner;
} Link;
typedef LIST_OF(Link) Links;

/* Gives the reduction a first stage, whose innermost loop runs over the partial results. */
static Value factor(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Stmt *node = sch_stmt(s, block);
    const int term = last_long_axis(node->block, AXIS_REDUCE);
    const int64_t lanes = plan_lanes(p, node->block->writes.items[0].buffer->dtype);
    const Value loop = loop_at(s, block, term);
    int64_t width = power_dividing(loop_size(s, loop), PARTIAL_VECTORS * lanes);
    if (width < lanes)
        width = expected_size(node, term) >= 8 * lanes ? 2 * lanes : lanes;
    return DO(s, rfactor, SPLIT(s, loop, NONE, INT(width))[1], INT(-1));
}

/* The link's loop over the rows, or ABSENT if there is but one row. */
static Value fuse_rows(Schedule *s, Link *link, int row_axes)
{
    const Values loops = loops_of(s, link->block);
    int end = 0;
    for (int found = 0; found < row_axes; end++)
        found += loop_size(s, loops.items[end]) != 1;
    link->inner = SLICE(Values, loops, end, loops.count);
    return end == 0   ? ABSENT
           : end == 1 ? loops.items[0]
                      : fuse_loops(s, SLICE(Values, loops, 0, end));
}

static void vectorize_partials(Plan *p, Value block, Values inner)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const int64_t lanes = plan_lanes(p, b->writes.items[0].buffer->dtype);
    int last = inner.count - 1;
    while (loop_size(s, inner.items[last]) == 1)
        last--;
    Value vector = inner.items[last];
    if (loop_size(s, vector) > lanes && expr_is_int(b->predicate, 1)) {
        const Value *parts = SPLIT(s, vector, NONE, INT(lanes));
        DO(s, unroll, parts[0]);
        vector = parts[1];
    }
    DO(s, vectorize, vector);
    DO(s, decompose_reduction, block, inner.items[0]);
    /* Has TVM run the last, partial step apart, so that the others need no guard. */
    if (!expr_is_int(b->predicate, 1))
        DO(s, annotate, inner.items[last - 1], STR("pragma_loop_partition_hint"), INT(1));
}

/* Moves what lives for one row to the stack, if it is small and no block outside the chain reads
 * it. */
static void keep_on_stack(Plan *p, Links links, Link link)
{
    Schedule *s = p->s;
    const Stmt *node = sch_stmt(s, link.block);
    const Stmts consumers = sch_consumers(s, node);
    int readers = 0;
    EACH (i, links)
        readers += stmts_find(consumers, sch_stmt(s, links.items[i].block)) >= 0;
    int64_t bytes = sizeof(int64_t);
    for (int i = 0; !node->block->init && i < link.inner.count; i++)
        bytes = size_product(bytes, loop_size(s, link.inner.items[i]));
    if (is_output_block(s, node) || readers < consumers.count || bytes == SYMBOLIC ||
        bytes > MOST_LOCAL_BYTES)
        return;
    EACH (i, node->block->writes)
        DO(s, set_scope, link.block, INT(i), STR("local"));
}

void schedule_rows(Plan *p, Values stages)
{
    Schedule *s = p->s;
    const int row_axes = count_row_axes(p, stages);
    Links links = {0};
    int64_t work = 0;
    EACH (i, stages) {
        const Value stage = stages.items[i];
        const int64_t own = expected_work(sch_stmt(s, stage));
        work = own > work ? own : work;
        if (!stage_is_spatial(s, stage))
            PUSH(s->arena, links, (Link){factor(p, stage), .is_partial = true});
        PUSH(s->arena, links, (Link){.block = stage});
    }
    Values rows = {0};
    EACH (i, links)
        PUSH(s->arena, rows, fuse_rows(s, &links.items[i], row_axes));
    if (row_axes > 0) {
        const Value row = DO(s, merge, LIST_FROM(rows));
        if (work >= PARALLEL_WORK || loop_size(s, row) == SYMBOLIC)
            DO(s, parallel, row);
        EACH (i, links) {
            const Values loops = loops_of(s, links.items[i].block);
            links.items[i].inner = SLICE(Values, loops, 1, loops.count);
        }
    }
    EACH (i, links)
        keep_on_stack(p, links, links.items[i]);
    EACH (i, links) {
        const Link link = links.items[i];
        const Block *b = block_of(s, link.block);
        const int axis = last_long_axis(b, AXIS_SPATIAL);
        const int position = axis - (b->axes.count - link.inner.count);
        if (!b->init && position >= 0)
            vectorize_if_dense(p, link.block, axis, link.inner.items[position]);
    }
    EACH (i, links)
        if (links.items[i].is_partial)
            vectorize_partials(p, links.items[i].block, links.items[i].inner);
    EACH (i, stages)
        plan_mark_done(p, stages.items[i]);
}
