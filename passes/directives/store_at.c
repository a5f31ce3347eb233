/* store_at and store_root: a buffer that outlives the iterations which compute it.
 *
 * TVM allocates a buffer inside every loop that it can, but outside any that an opaque axis uses.
 * So the store level is an opaque axis that the block does not use, the pin. */
#include "ir/analysis/pipeline.h"
#include "ir/query.h"
#include "passes/directives/common.h"
#include "passes/directives/fold_storage.h"
#include "passes/rewrite/nest.h"

/* The condition under which a cell is new in an iteration of the compute loop; NULL unless the
 * window slides. */
static const Expr *sliding_condition(Schedule *s, const Window *window)
{
    Arena *arena = s->arena;
    const Loop *loop = &window->level->loop;
    int dim = -1;
    EACH (d, window->region.ranges) {
        const Range range = window->region.ranges.items[d];
        if (loop->step || expr_uses(range.extent, loop->var) ||
            (dim >= 0 && expr_uses(range.min, loop->var)))
            return NULL;
        dim = expr_uses(range.min, loop->var) ? d : dim;
    }
    if (dim < 0)
        return NULL;
    Analyzer *an = sch_analyzer(s);
    const Range range = window->region.ranges.items[dim];
    const Expr *step = step_along(an, range.min, loop->var);
    if (step->kind != EXPR_INT || step->value == 0)
        return NULL;
    const Expr *overlap = simplify(
        an, expr_op_int(arena, OP_SUB, range.extent, step->value < 0 ? -step->value : step->value));
    if (can_prove(an, expr_op_int(arena, OP_LE, overlap, 0)))
        return NULL;
    const Expr *offset =
        simplify(an, expr_sub(arena, window->cell.ranges.items[dim].min, range.min));
    return expr_or(arena, expr_lt(arena, loop->var, expr_op_int(arena, OP_ADD, loop->min, 1)),
                   step->value > 0 ? expr_le(arena, overlap, offset)
                                   : expr_op_int(arena, OP_LT, offset, -step->value));
}

/* An input may be made inside the store level, by one block before its readers. */
static void require_steady_inputs(Schedule *s, const Window *window, const Stmt *outermost)
{
    const Exprs loads = stmt_loads(s->arena, window->block);
    EACH (i, loads) {
        const Buffer *input = loads.items[i]->buffer;
        if (!stmt_really_writes(outermost, input) || stmt_really_writes(window->block, input))
            continue;
        const Users users = scope_users(s, window->scope, input);
        EACH (u, users)
            if (func_has_param(s->state.func, input) || users.items[u].writes != (u == 0))
                refuse_unsafe(s, NODES(window->block, outermost),
                              "%s, an input of {0}, is overwritten inside {1}", input->name);
    }
}

static void pin_and_slide(Schedule *s, const Stmt *block, const Stmt *level)
{
    const ScheduleState before = s->state;
    const Window window = window_of(s, block, stored_output(s, block));
    require_sole_writer(s, &window);
    Stmts loops = window.level->kind == STMT_FOR ? sch_loops(s, window.level) : (Stmts){0};
    if (window.level->kind == STMT_FOR)
        PUSH(s->arena, loops, window.level);
    int first = level ? stmts_find(loops, level) + 1 : 0;
    if (level && first == 0)
        refuse(s, NODES(level, block, window.level),
               "{0} is not at or around the compute level of {1}, which is %s",
               loops.count ? "{2}" : "root");
    for (int i = first; i < loops.count; i++)
        if (loop_is_concurrent(&loops.items[i]->loop) || is_software_pipeline(loops.items[i]))
            refuse_unsafe(s, NODES(loops.items[i]), "{0} is %s, so its iterations cannot share %s",
                          loops.items[i]->loop.kind == LOOP_SERIAL ? "pipelined" : "not serial",
                          window.cell.buffer->name);
    while (first < loops.count && expr_is_int(loops.items[first]->loop.extent, 1))
        first++;
    if (first == loops.count ||
        binds_axis_kind(block->block, loops.items[first]->loop.var, AXIS_OPAQUE))
        return;

    require_steady_inputs(s, &window, loops.items[first]);
    Block pinned = *block->block;
    const Stmt *anchor = loops.items[first];
    PUSH(s->arena, pinned.axes,
         (Axis){expr_var(s->arena, "pin", anchor->loop.var->dtype), AXIS_OPAQUE, loop_range(anchor),
                anchor->loop.var});
    const Expr *is_new = is_pinned(block) ? NULL : sliding_condition(s, &window);
    if (is_new) {
        Block sliding = pinned;
        sliding.predicate = expr_and(s->arena, pinned.predicate, is_new);
        sch_replace(s, block, stmt_with_block(s->arena, block, sliding));
        if (sch_is_proved_since(s, &before))
            return;
        sch_restore(s, before);
        sch_warn(s, "no-slide", NODES(block),
                 "the window of {0} does not slide, since an iteration may leave holes in it");
    }
    sch_replace(s, block, stmt_with_block(s->arena, block, pinned));
}

/* A ring that was folded earlier hides which cell is which, so it is opened meanwhile. */
static Value store_at_level(Schedule *s, const Stmt *block, const Stmt *level)
{
    const Rings rings = rings_open(s, STMTS(block));
    pin_and_slide(s, sch_current(s, block), level ? sch_current(s, level) : NULL);
    rings_close(s, rings);
    return NONE;
}

Value prim_store_at(Schedule *s, Value *arg)
{
    return store_at_level(s, sch_stmt(s, arg[0]),
                          arg[1].kind == V_NONE ? NULL : sch_stmt(s, arg[1]));
}

Value prim_store_root(Schedule *s, Value *arg)
{
    return store_at_level(s, sch_stmt(s, arg[0]), NULL);
}
