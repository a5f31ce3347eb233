/* async: TVM's software pipeline runs a producer some iterations ahead of its consumers. */
#include "passes/directives/async.h"

#include "ir/query.h"
#include "passes/directives/common.h"
#include "passes/directives/fold_storage.h"

#define STAGE_KEY "software_pipeline_stage"
#define ORDER_KEY "software_pipeline_order"

/* How many entries TVM expects for a statement of a pipelined loop. By then an inner pipeline is a
 * prologue, a body and an epilogue, and a block without a predicate is its own statements. */
static int entries_of(Schedule *s, const Stmt *part)
{
    if (part->kind == STMT_FOR && attrs_find(part->annotations, STAGE_KEY))
        return 3;
    if (part->kind != STMT_BLOCK ||
        !can_prove(sch_analyzer_at(s, sch_parent(s, part)), part->block->predicate))
        return 1;
    return stmt_parts(s->arena, part->block->body).count + (part->block->init != NULL);
}

const Stmt *async_loop(Schedule *s, const Stmt *block)
{
    const Stmt *scope = sch_scope(s, block);
    const Stmt *level = compute_level(scope, scope_users(s, scope, stored_output(s, block)));
    return level->kind == STMT_FOR ? level : NULL;
}

void require_stages_fit(Schedule *s, const Stmt *loop)
{
    loop = sch_current(s, loop);
    const Attr *stages = loop ? attrs_find(loop->annotations, STAGE_KEY) : NULL;
    if (!stages || stages->kind != ATTR_ARRAY)
        return;
    const Stmts parts = stmt_parts(s->arena, loop->loop.body);
    int entries = 0;
    EACH (i, parts)
        entries += entries_of(s, parts.items[i]);
    if (entries != stages->array.count || loop->loop.kind != LOOP_SERIAL)
        refuse(s, NODES(loop),
               "the pipeline that async made of {0} would no longer fit it; take this step before "
               "async");
}

static void require_pipelinable(Schedule *s, const Stmt *loop)
{
    if (loop->loop.kind != LOOP_SERIAL || loop->loop.extent->kind != EXPR_INT || loop->loop.step)
        refuse(s, NODES(loop), "the compute loop, {0}, must be serial with a constant extent");
    const Stmts blocks = stmt_blocks(s->arena, loop);
    EACH (i, blocks)
        if (is_pinned(blocks.items[i]) || writes_a_ring(s, blocks.items[i]))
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
            Dependence *m = dependence_new(s->arena, a, b, loops_down_to(s, loop) - 1);
            if (dependence_solve(m, expr_lt(s->arena, dependence_in_b(m, var), var)).answer !=
                ANSWER_NEVER)
                refuse_unsafe(s, NODES(a->stmt, b->stmt),
                              "run ahead, %s may overwrite a cell before %s",
                              access_text(s->arena, a), access_text(s->arena, b));
        }
}

Value prim_async(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]), *loop = async_loop(s, block);
    require_positive(s, "depth", arg[1].integer);
    if (!loop) {
        set_annotation(s, arg[0], "halide.async", INT(1));
        return NONE;
    }
    require_pipelinable(s, loop);
    fitting_int(s, "depth", arg[1].integer, loop->loop.var);
    const Stmts parts = stmt_parts(arena, loop->loop.body);
    const int early = point_after(s, loop, block).at;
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
    EACH (i, parts)
        for (int entries = entries_of(s, parts.items[i]); entries > 0; entries--) {
            PUSH(arena, order, INT(stages.count));
            PUSH(arena, stages, INT(i < early ? 0 : arg[1].integer));
        }
    const Value handle = traced_loop(s, arg[0], loop);
    set_annotation(s, handle, STAGE_KEY, LIST_FROM(stages));
    set_annotation(s, handle, ORDER_KEY, LIST_FROM(order));
    return NONE;
}
