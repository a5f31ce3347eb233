/* Other orders for the loops of a nest, and for the axes of a block. */
#include "ir/query.h"
#include "passes/schedule/scope.h"

/* The perfect nest from the outermost of `loops` to the innermost. */
static Stmts nest_of(Schedule *s, Stmts loops)
{
    const Stmt *top = loops.items[0], *bottom = top;
    EACH (i, loops) {
        const Stmt *loop = loops.items[i];
        if (stmts_find(loops, loop) != i)
            refuse(s, NODES(loop), "{0} is listed twice");
        if (sch_encloses(s, loop, top))
            top = loop;
        else if (sch_encloses(s, bottom, loop))
            bottom = loop;
        else if (!sch_encloses(s, loop, bottom))
            refuse(s, NODES(bottom, loop), "{0} and {1} are not in one nest");
    }
    Stmts nest = sch_loops(s, bottom);
    PUSH(s->arena, nest, bottom);
    const int first = stmts_find(nest, top);
    if (first < 0)
        refuse(s, NODES(top, bottom, sch_scope(s, bottom)), "{2} stands between {0} and {1}");
    for (int i = first; i + 1 < nest.count; i++)
        if (nest.items[i]->loop.body != nest.items[i + 1])
            refuse(s, NODES(nest.items[i], nest.items[i + 1]),
                   "{1} is not all that {0} holds, so the nest is not perfect");
    return SLICE(Stmts, nest, first, nest.count);
}

static void require_regular_blocks(Schedule *s, Stmts nest)
{
    const Stmts blocks = stmt_child_blocks(s->arena, LAST(nest));
    EACH (i, blocks) {
        const Stmt *block = blocks.items[i];
        EACH (j, block->block->axes) {
            const Axis *axis = &block->block->axes.items[j];
            if (axis->kind != AXIS_SPATIAL && axis->kind != AXIS_REDUCE)
                refuse(s, NODES(block),
                       "the axis %s of {0} is neither spatial nor reduce, so its order is fixed",
                       axis->var->name);
        }
        require_affine_binding(s, block, sch_parent(s, nest.items[0]));
    }
}

static bool bounds_use(const Loop *loop, const Expr *var)
{
    return expr_uses(loop->min, var) || expr_uses(loop->extent, var) ||
           (loop->step && expr_uses(loop->step, var));
}

Value prim_reorder(Schedule *s, Value *arg)
{
    const Stmts loops = sch_stmts(s, arg[0]);
    if (loops.count < 2)
        return NONE;
    const Stmts nest = nest_of(s, loops);
    require_regular_blocks(s, nest);
    Stmts order = {0};
    int next = 0;
    EACH (i, nest)
        PUSH(s->arena, order,
             stmts_find(loops, nest.items[i]) < 0 ? nest.items[i] : loops.items[next++]);
    EACH (i, order)
        for (int j = i + 1; j < order.count; j++)
            if (bounds_use(&order.items[i]->loop, order.items[j]->loop.var))
                refuse(s, NODES(order.items[i], order.items[j]),
                       "the range of {0} depends on {1}, which would be inside it");
    if (!memcmp(order.items, nest.items, sizeof *nest.items * (size_t)nest.count))
        return NONE;

    const Stmt *body = LAST(nest)->loop.body;
    for (int i = order.count - 1; i >= 0; i--)
        body = stmt_with_body(s->arena, order.items[i], body);
    sch_replace(s, nest.items[0], body);
    return NONE;
}

Value prim_reorder_block_iter_var(Schedule *s, Value *arg)
{
    const Stmt *old = sch_stmt(s, arg[0]);
    const Values order = arg[1].list;
    Block block = *old->block;
    if (order.count != block.axes.count)
        refuse(s, NODES(old), "{0} has %d axes, but the order lists %d", block.axes.count,
               order.count);

    bool *taken = NEW_ARRAY(s->arena, bool, order.count);
    UNSHARE(s->arena, block.axes);
    EACH (i, order) {
        const int64_t from = order.items[i].integer;
        if (from < 0 || from >= order.count)
            refuse(s, NODES(old), "{0} has no axis at position %lld", (long long)from);
        if (taken[from])
            refuse(s, NODES(old), "the order lists axis %lld of {0} twice", (long long)from);
        taken[from] = true;
        block.axes.items[i] = old->block->axes.items[from];
    }
    sch_replace(s, old, stmt_with_block(s->arena, old, block));
    return NONE;
}
