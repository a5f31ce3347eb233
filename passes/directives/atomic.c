/* The annotations that let a dependent loop run concurrently: atomic and allow_race_conditions. */
#include "ir/analysis/reducer.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/directives/common.h"
#include "passes/rewrite/accesses.h"

static bool is_scatter_update(Schedule *s, const Stmt *block)
{
    const Stmt *store = block->block->body;
    const Expr *term;
    Op op;
    bool is_loaded = false;
    for (int i = 0; store->kind == STMT_STORE && i < store->store.indices.count; i++)
        is_loaded |= expr_reads_memory(store->store.indices.items[i]);
    return is_loaded && !block->block->init && reducer_split_store(s->arena, store, &op, &term);
}

bool is_atomic_scatter(Schedule *s, const Stmt *block)
{
    return attrs_find(block->annotations, ANNOTATION_ATOMIC) && is_scatter_update(s, block);
}

Value prim_atomic(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]);
    const bool overridden = arg[1].integer;
    Reducer reducer;
    const bool is_known = overridden || is_scatter_update(s, block);
    if (!is_known && !reducer_recognise(s->arena, block->block->body, &reducer))
        refuse(s, NODES(block), "the update of {0} is not a reduction that rfactor knows");
    if (!is_known && !block->block->init)
        refuse(s, NODES(block), "{0} has no T.init(), so it is not a reduction that rfactor knows");

    set_annotation(s, arg[0], ANNOTATION_ATOMIC, INT(1));
    set_annotation(s, arg[0], "halide.override_associativity_test", overridden ? INT(1) : NONE);
    return NONE;
}

Value prim_allow_race_conditions(Schedule *s, Value *arg)
{
    set_annotation(s, arg[0], ANNOTATION_RACES, INT(1));
    return NONE;
}

/* Some races are certain, and no annotation allows those. */
static void require_may_race(Schedule *s, const Stmt *block, const Stmt *loop)
{
    require_unpinned(s, block);
    const Accesses accesses = sch_accesses_of(s, block);
    EACH (i, accesses) {
        const Access *access = &accesses.items[i];
        if (access->in_init)
            refuse_unsafe(s, NODES(block),
                          "{0} has a T.init(), which must not race with its updates");
        const bool varies = !access->is_write || expr_is_int(loop->loop.extent, 1) ||
                            access->lifetime >= loops_down_to(s, loop) ||
                            exprs_use(access->indices, loop->loop.var) ||
                            exprs_use(access->guards, loop->loop.var);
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
        const bool may_race = attrs_find(block->annotations, ANNOTATION_RACES);
        if (!may_race && !is_atomic_scatter(s, block))
            continue;
        require_may_race(s, block, loop);
        if (may_race)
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
