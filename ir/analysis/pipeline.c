/* Reads the two annotations, and fits them to the statements of the loop. */
#include "ir/analysis/pipeline.h"
#include "ir/query.h"

static const char stage_key[] = "software_pipeline_stage", order_key[] = "software_pipeline_order";

bool is_software_pipeline(const Stmt *s)
{
    return s->kind == STMT_FOR &&
           (attrs_find(s->annotations, stage_key) || attrs_find(s->annotations, order_key));
}

static bool has_local_stage(const Stmt *s)
{
    return s->kind == STMT_BLOCK &&
           attrs_find(s->annotations, "tirx.manifest_shared_memory_local_stage");
}

static bool is_staged_copy(const Stmt *part)
{
    return stmt_has(part, has_local_stage, NULL);
}

static bool is_open_block(const Stmt *part)
{
    return part->kind == STMT_BLOCK && expr_is_int(part->block->predicate, 1);
}

int pipeline_slot_count(Arena *arena, const Stmt *part)
{
    if (is_software_pipeline(part))
        return 3;
    return is_open_block(part)
               ? stmt_parts(arena, part->block->body).count + (part->block->init != NULL)
               : 1 + is_staged_copy(part);
}

static bool holds_stmt(Arena *arena, const Stmt *tree, const Stmt *stmt)
{
    return stmts_find(find_stmts(arena, tree, (NodeQuery){.kinds = KIND(stmt->kind)}), stmt) >= 0;
}

int pipeline_part_holding(Arena *arena, Stmts parts, const Stmt *stmt)
{
    int part = 0;
    while (part < parts.count && !holds_stmt(arena, parts.items[part], stmt))
        part++;
    return part;
}

int pipeline_slot_within(Arena *arena, const Stmt *part, const Stmt *stmt, bool is_write)
{
    if (!is_open_block(part))
        return is_write && is_staged_copy(part);
    const Stmts body = stmt_parts(arena, part->block->body);
    const int at = pipeline_part_holding(arena, body, stmt);
    return at == body.count ? 0 : at + (part->block->init != NULL);
}

static bool read_slots(Arena *arena, const Attr *list, int count, Ints *values)
{
    for (int i = 0; list && list->kind == ATTR_ARRAY && i < list->array.count; i++) {
        int64_t value;
        if (!attr_as_int(list->array.items[i], &value) || value < 0 || value > INT16_MAX)
            return false;
        PUSH(arena, *values, value);
    }
    return values->count == count;
}

PipelineStatus software_pipeline_of(Arena *arena, const Stmt *loop, SoftwarePipeline *pipeline)
{
    if (!is_software_pipeline(loop))
        return PIPELINE_NONE;
    const Stmt *body = loop->loop.body;
    *pipeline = (SoftwarePipeline){
        .parts = stmt_parts(arena, body->kind == STMT_BLOCK ? body->block->body : body)};
    int slots = 0;
    EACH (i, pipeline->parts) {
        PUSH(arena, pipeline->first_slots, slots);
        slots += pipeline_slot_count(arena, pipeline->parts.items[i]);
    }
    if (!read_slots(arena, attrs_find(loop->annotations, stage_key), slots, &pipeline->stages) ||
        !read_slots(arena, attrs_find(loop->annotations, order_key), slots, &pipeline->orders))
        return PIPELINE_MISFIT;
    EACH (i, pipeline->stages) {
        pipeline->last_stage = int_max(pipeline->last_stage, pipeline->stages.items[i]);
        for (int k = 0; k < i; k++)
            if (pipeline->orders.items[k] == pipeline->orders.items[i])
                return PIPELINE_MISFIT;
    }
    return PIPELINE_VALID;
}
