/* The schedules take a stage's axes and loops in the order that TVM's operators give them: the
 * spatial ones as its output has them, and then the reduce axes. People write them in any order. */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"
#include "passes/schedule/scope.h"

/* The last dimension of the output that the axis indexes; past them all if there is none. */
static int axis_rank(Region output, const Axis *axis)
{
    for (int dimension = output.ranges.count - 1; dimension >= 0; dimension--)
        if (expr_uses(output.ranges.items[dimension].min, axis->var))
            return dimension;
    return axis->kind == AXIS_SPATIAL && expr_is_int(axis->domain.extent, 1) ? 0
                                                                             : output.ranges.count;
}

/* The axis of each loop; false unless each has one to itself. */
static bool find_axes(Arena *arena, const Block *block, Stmts loops, Ints *axes)
{
    const Exprs values = block_values(arena, block);
    EACH (i, loops) {
        PUSH(arena, *axes, exprs_find(values, loops.items[i]->loop.var));
        if (LAST(*axes) < 0)
            return false;
    }
    return loops.count == values.count;
}

/* The positions of the loops, by rank. Those of one rank keep their order, and so do the terms. */
static Ints sort_loops(Arena *arena, const Block *block, Ints axes)
{
    const Region output = block->writes.items[0];
    Ints ranks = {0}, order = {0};
    EACH (i, axes)
        PUSH(arena, ranks, axis_rank(output, &block->axes.items[axes.items[i]]));
    for (int rank = 0; rank <= output.ranges.count; rank++)
        EACH (i, ranks)
            if (ranks.items[i] == rank)
                PUSH(arena, order, i);
    return order;
}

/* Where an axis has one iteration, its place makes no difference. */
static bool is_in_order(const Block *block, Ints axes, Ints order)
{
    int64_t last = -1;
    EACH (i, order) {
        const int64_t loop = order.items[i];
        if (axes.items[loop] != loop)
            return false;
        if (axis_size(block, (int)loop) == 1)
            continue;
        if (loop < last)
            return false;
        last = loop;
    }
    return true;
}

void put_axes_in_order(Schedule *s, Value block)
{
    const Stmt *node = sch_stmt(s, block);
    const Block *b = node->block;
    Ints axes = {0};
    if (!b->writes.count || !find_axes(s->arena, b, sch_loops(s, node), &axes))
        return;
    const Ints order = sort_loops(s->arena, b, axes);
    if (is_in_order(b, axes, order) || !(is_complete_block(s, node) || is_reduction_block(s, node)))
        return;
    const ScheduleState before = s->state;
    const Values written = loops_of(s, block);
    Values loops = {0}, positions = {0};
    EACH (i, order) {
        PUSH(s->arena, loops, written.items[order.items[i]]);
        PUSH(s->arena, positions, INT(axes.items[order.items[i]]));
    }
    if (!TRY(s, reorder, LIST_FROM(loops)) ||
        !TRY(s, reorder_block_iter_var, block, LIST_FROM(positions)))
        sch_restore(s, before);
}
