/* async, atomic, allow_race_conditions and force_loop. */
#include "ir/analysis/reducer.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/directives/common.h"

static bool stores_in_a_ring(Schedule *s, const Stmt *block)
{
    const Stmts stores = stmt_stores(s->arena, block);
    EACH (i, stores)
        EACH (d, stores.items[i]->store.indices) {
            const Expr *index = stores.items[i]->store.indices.items[d];
            const Buffer *buffer = stores.items[i]->store.buffer;
            if (expr_is_op(index, OP_FLOORMOD) && index->b == buffer->shape.items[d] &&
                !func_has_param(s->state.func, buffer))
                return true;
        }
    return false;
}

static void require_pipelinable(Schedule *s, const Stmt *loop)
{
    if (loop->loop.kind != LOOP_SERIAL || loop->loop.extent->kind != EXPR_INT || loop->loop.step)
        refuse(s, NODES(loop), "the compute loop, {0}, must be serial with a constant extent");
    const Stmts blocks = stmt_blocks(s->arena, loop);
    EACH (i, blocks)
        if (has_opaque_axis(blocks.items[i]->block) || stores_in_a_ring(s, blocks.items[i]))
            refuse(s, NODES(loop, blocks.items[i]),
                   "{0} holds {1}, which is pinned or folded, so it cannot be pipelined");
}

/* TVM keeps several versions only of a buffer that lives within one iteration. */
static void require_stages_apart(Schedule *s, const Stmt *loop, Accesses early, Accesses late)
{
    const Stmt *scope = sch_scope(s, loop);
    const Expr *var = loop->loop.var;
    EACH (i, early)
        EACH (j, late) {
            const Access *a = &early.items[i], *b = &late.items[j];
            if (a->buffer != b->buffer || (!a->is_write && !b->is_write))
                continue;
            if (b->is_write)
                refuse_unsafe(s, NODES(a->stmt, b->stmt), "%s cannot run ahead of %s",
                              access_text(s->arena, a), access_text(s->arena, b));
            if (is_temporary(scope, a->buffer) &&
                sch_encloses(s, loop, compute_level(scope, scope_users(s, scope, a->buffer))))
                continue;
            Meeting *m = meeting_new(s->arena, a, b, loops_down_to(s, loop) - 1);
            if (meeting_solve(m, expr_lt(s->arena, meeting_in_b(m, var), var)).answer !=
                ANSWER_NEVER)
                refuse_unsafe(s, NODES(a->stmt, b->stmt),
                              "run ahead, %s may overwrite a cell before %s",
                              access_text(s->arena, a), access_text(s->arena, b));
        }
}

Value prim_async(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]), *scope = sch_scope(s, block);
    const Stmt *loop = compute_level(scope, scope_users(s, scope, stored_output(s, block)));
    require_positive(s, "depth", arg[1].integer);
    if (loop->kind != STMT_FOR) {
        set_note(s, arg[0], "halide.async", INT(1));
        return NONE;
    }
    require_pipelinable(s, loop);
    fitting_int(s, "depth", arg[1].integer, loop->loop.var);
    const Stmts parts = stmt_parts(arena, loop->loop.body);
    const int early = site_after(s, loop, block).at;
    if (early == parts.count)
        refuse(s, NODES(block, loop),
               "no statement of {1} follows that of {0}, so it has nothing to run ahead of");
    Accesses stage_accesses[2] = {{0}, {0}};
    EACH (i, parts) {
        const Accesses accesses = sch_footprint_in(s, loop, parts.items[i]).list;
        PUSH_ALL(arena, stage_accesses[i >= early], accesses);
    }
    require_stages_apart(s, loop, stage_accesses[0], stage_accesses[1]);

    Values stages = {0}, order = {0};
    EACH (i, parts) {
        PUSH(arena, stages, INT(i < early ? 0 : arg[1].integer));
        PUSH(arena, order, INT(i));
    }
    const Value handle = traced_loop(s, arg[0], loop);
    set_note(s, handle, "software_pipeline_stage", LIST_FROM(stages));
    set_note(s, handle, "software_pipeline_order", LIST_FROM(order));
    return NONE;
}

Value prim_atomic(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]);
    const bool overridden = arg[1].integer;
    Reducer reducer;
    if (!overridden && !reducer_recognise(s->arena, block->block->body, &reducer))
        refuse(s, NODES(block), "the update of {0} is not a reduction that rfactor knows");
    if (!overridden && !block->block->init)
        refuse(s, NODES(block), "{0} has no T.init(), so it is not a reduction that rfactor knows");

    set_note(s, arg[0], NOTE_ATOMIC, INT(1));
    set_note(s, arg[0], "halide.override_associativity_test", overridden ? INT(1) : NONE);
    return NONE;
}

Value prim_allow_race_conditions(Schedule *s, Value *arg)
{
    set_note(s, arg[0], NOTE_RACES, INT(1));
    return NONE;
}

/* Some races are certain, and no note excuses those. */
static void require_may_race(Schedule *s, const Stmt *block, const Stmt *loop)
{
    require_unpinned(s, block);
    const Accesses accesses = sch_footprint(s, block).list;
    EACH (i, accesses) {
        const Access *access = &accesses.items[i];
        if (access->in_init)
            refuse_unsafe(s, NODES(block),
                          "{0} has a T.init(), which must not race with its updates");
        bool varies = !access->is_write || access->lifetime >= loops_down_to(s, loop);
        EACH (d, access->indices)
            varies |= expr_uses(access->indices.items[d], loop->loop.var);
        if (!varies)
            refuse_unsafe(s, NODES(loop, block),
                          "every iteration of {0} stores to the same cell, %s in {1}",
                          expr_text(s->arena, access->spelled));
    }
}

Value prim_force_loop(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *loop = sch_stmt(s, arg[0]), *checked = loop;
    const Stmts blocks = stmt_blocks(arena, loop);
    EACH (i, blocks) {
        const Stmt *block = blocks.items[i];
        if (!attrs_find(block->annotations, NOTE_RACES))
            continue;
        require_may_race(s, block, loop);
        sch_warn(s, "race-allowed", NODES(block, loop),
                 "the dependences of {0} are not checked, so iterations of {1} may race");
        checked =
            stmt_replace(arena, checked, block, stmt_evaluate(arena, expr_int(arena, DT_INT32, 0)));
    }
    if (checked == loop)
        refuse(s, NODES(loop), "no block under {0} has the note allow_race_conditions");

    /* The stock step judges the loop without those blocks. */
    sch_replace(s, loop, checked);
    if (same_text(arg[1].string, "parallel"))
        DO(s, parallel, arg[0]);
    else if (same_text(arg[1].string, "vectorize"))
        DO(s, vectorize, arg[0]);
    else
        DO(s, bind, arg[0], arg[1]);
    checked = sch_current(s, loop);
    sch_replace(s, checked, stmt_with_body(arena, checked, loop->loop.body));
    return NONE;
}
