/* async: TVM's software pipeline runs a producer some iterations ahead of its consumers. */
#include "passes/directives/async.h"

#include "ir/analysis/pipeline.h"
#include "ir/query.h"
#include "passes/directives/common.h"
#include "passes/directives/fold_storage.h"

#define STAGE_KEY "software_pipeline_stage"
#define ORDER_KEY "software_pipeline_order"

static int entries_of(Schedule *s, const Stmt *part)
{
    if (part->kind == STMT_BLOCK &&
        can_prove(sch_analyzer_at(s, sch_parent(s, part)), part->block->predicate)) {
        Block open = *part->block;
        open.predicate = expr_bool(s->arena, true);
        part = stmt_with_block(s->arena, part, open);
    }
    return pipeline_slot_count(s->arena, part);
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
