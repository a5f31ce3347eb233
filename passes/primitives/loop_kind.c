/* parallel, vectorize, bind and unroll. */
#include "ir/query.h"
#include "passes/rewrite/loops.h"
#include "passes/schedule/scope.h"

/* Only GPU threads of one block can share a reduction. */
static void require_spatial(Schedule *s, const Stmt *loop, bool may_reduce)
{
    static const char *const kind_names[] = {
        [AXIS_REDUCE] = "reduce", [AXIS_SCAN] = "scan", [AXIS_OPAQUE] = "opaque"};
    const Stmts blocks = stmt_blocks(s->arena, loop);
    EACH (i, blocks)
        EACH (j, blocks.items[i]->block->axes) {
            const Axis *axis = &blocks.items[i]->block->axes.items[j];
            if (axis->kind != AXIS_SPATIAL && !(axis->kind == AXIS_REDUCE && may_reduce) &&
                expr_uses(axis->value, loop->loop.var))
                refuse(s, NODES(loop, blocks.items[i]),
                       "{0} drives the %s axis %s of {1}, so its iterations cannot run at once%s",
                       kind_names[axis->kind], axis->var->name,
                       axis->kind == AXIS_REDUCE ? "; rfactor it first, or bind it to threadIdx"
                                                 : "");
        }
}

static Value make_concurrent(Schedule *s, Value handle, LoopKind kind, ThreadAxis axis)
{
    const Stmt *loop = sch_stmt(s, handle);
    require_spatial(s, loop, is_thread_axis(axis));
    require_compact_dataflow(s, loop);
    sch_set_loop_kind(s, loop, kind, axis);
    return NONE;
}

/* TVM's CPU back end cannot launch threads from a thread. */
static void warn_of_nested_parallel(Schedule *s, const Stmt *loop)
{
    const Stmt *other = NULL;
    const Stmts inside =
        find_stmts(s->arena, loop->loop.body, (NodeQuery){.kinds = KIND(STMT_FOR)});
    EACH (i, inside)
        if (inside.items[i]->loop.kind == LOOP_PARALLEL &&
            !(other && sch_encloses(s, other, inside.items[i])))
            other = inside.items[i];
    for (const Stmt *p = sch_parent(s, loop); p && !other; p = sch_parent(s, p))
        if (p->kind == STMT_FOR && p->loop.kind == LOOP_PARALLEL)
            other = p;
    if (other)
        sch_warn(s, "nested-parallel", NODES(loop, other),
                 "{0} and {1} are nested parallel loops, which TVM's CPU back end rejects; fuse "
                 "them instead");
}

Value prim_parallel(Schedule *s, Value *arg)
{
    make_concurrent(s, arg[0], LOOP_PARALLEL, NO_THREAD);
    warn_of_nested_parallel(s, sch_stmt(s, arg[0]));
    return NONE;
}

Value prim_vectorize(Schedule *s, Value *arg)
{
    return make_concurrent(s, arg[0], LOOP_VECTORIZED, NO_THREAD);
}

Value prim_bind(Schedule *s, Value *arg)
{
    const char *name = arg[1].string;
    const ThreadAxis axis = thread_axis_parse(name);
    const Stmt *loop = sch_stmt(s, arg[0]);
    if (loop->loop.step && !expr_is_int(loop->loop.step, 1))
        refuse(s, NODES(loop), "{0} moves in steps of %s, but threads are numbered one by one",
               expr_text(s->arena, loop->loop.step));
    if (axis == UNKNOWN_THREAD || !same_text(name, thread_axis_name(axis)))
        refuse(s, NO_NODES, "'%s' is not a thread axis%s", name,
               text_suggestion(s->arena, name, thread_axis_names(s->arena)));
    return make_concurrent(s, arg[0], LOOP_THREAD, axis);
}

Value prim_unroll(Schedule *s, Value *arg)
{
    sch_set_loop_kind(s, sch_stmt(s, arg[0]), LOOP_UNROLLED, NO_THREAD);
    return NONE;
}
