/* Steps that change how a buffer is stored, or what a block declares about it. */
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/rewrite/edit.h"
#include "passes/schedule/scope.h"

static const Buffer *allocated_output(Schedule *s, const Stmt *block, Value *index)
{
    *index = INT(sch_region_index(s, block, true, *index));
    const Buffer *buffer = block->block->writes.items[index->integer].buffer;
    require_allocated(s, block, buffer);
    return buffer;
}

Value prim_set_scope(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]);
    arg[1] = INT(sch_region_index(s, block, true, arg[1]));
    if (same_text(block->block->writes.items[arg[1].integer].buffer->scope.name, arg[2].string))
        return NONE;
    const StorageScope storage = require_storage_scope(s, arg[2].string);
    const Buffer *buffer = allocated_output(s, block, &arg[1]);

    sch_replace_buffer(s, block, buffer, buffer_in_scope(s->arena, buffer, storage));
    return NONE;
}

static bool read_ints(const Attr *attr, int count, int64_t *values)
{
    if (attr->kind != ATTR_ARRAY || attr->array.count != count)
        return false;
    EACH (i, attr->array)
        if (!attr_as_int(attr->array.items[i], &values[i]))
            return false;
    return true;
}

Value prim_storage_align(Schedule *s, Value *arg)
{
    static const char key[] = "buffer_dim_align";
    const Stmt *block = sch_stmt(s, arg[0]);
    const Buffer *buffer = allocated_output(s, block, &arg[1]);
    const int rank = buffer->shape.count;
    if (arg[2].integer < -rank || arg[2].integer >= rank)
        refuse(s, NODES(block), "%s has %d axes, so there is no axis %lld", buffer->name, rank,
               (long long)arg[2].integer);
    if (arg[3].integer <= 0)
        refuse(s, NODES(block), "the factor must be positive, not %lld", (long long)arg[3].integer);
    if (!dtype_holds(DT_INT32, arg[3].integer) || !dtype_holds(DT_INT32, arg[4].integer))
        refuse(s, NODES(block), "the factor and the offset must fit in 32 bits");

    const int64_t entry[] = {arg[1].integer, floor_mod(arg[2].integer, rank), arg[3].integer,
                             arg[4].integer};
    AttrArray fields = {0}, entries = {0};
    for (int i = 0; i < COUNT_OF(entry); i++)
        PUSH(s->arena, fields, attr_int(s->arena, entry[i]));
    const Attr *fresh = attr_array(s->arena, fields), *old = attrs_find(block->annotations, key);
    if (old && old->kind != ATTR_ARRAY)
        refuse(s, NODES(block), "the annotation '%s' of {0} is not a list", key);
    bool replaced = false;
    for (int i = 0; old && i < old->array.count; i++) {
        int64_t values[COUNT_OF(entry)];
        if (!read_ints(old->array.items[i], COUNT_OF(entry), values))
            refuse(s, NODES(block),
                   "the annotation '%s' of {0} is not a list of [buffer, axis, factor, offset]",
                   key);
        const bool same_axis = values[0] == entry[0] && values[1] == entry[1];
        PUSH(s->arena, entries, same_axis ? fresh : old->array.items[i]);
        replaced |= same_axis;
    }
    if (!replaced)
        PUSH(s->arena, entries, fresh);

    sch_set_annotation(s, block, key, attr_array(s->arena, entries));
    return NONE;
}

/* Gives a buffer and its match-buffers another element type, casting at each load and store. */
typedef struct {
    Rewriter base;
    Buffers old, retyped;
} Retyper;

static const Buffer *retyped_buffer(Rewriter *r, const Buffer *buffer)
{
    const Retyper *retyper = (const Retyper *)r;
    const int at = buffers_find(retyper->old, buffer);
    return at < 0 ? buffer : retyper->retyped.items[at];
}

static void retype(Retyper *r, const Buffer *buffer, DType dtype)
{
    Buffer fields = *buffer;
    fields.dtype = dtype;
    PUSH(r->base.arena, r->old, buffer);
    PUSH(r->base.arena, r->retyped, buffer_new(r->base.arena, fields));
}

static const Expr *cast_load(Rewriter *r, const Expr *e)
{
    if (!(e->holds & (HAS_LOAD | HAS_DATA)))
        return e;
    const Expr *mapped = expr_map(r, e);
    return e->kind == EXPR_LOAD && mapped->buffer != e->buffer
               ? expr_cast(r->arena, e->dtype, mapped)
               : mapped;
}

static const Stmt *cast_store(Rewriter *r, const Stmt *stmt)
{
    if (stmt->kind == STMT_BLOCK)
        EACH (i, stmt->block->matches) {
            const Match match = stmt->block->matches.items[i];
            const Buffer *source = retyped_buffer(r, match.source.buffer);
            if (source != match.source.buffer)
                retype((Retyper *)r, match.buffer, source->dtype);
        }
    if (stmt->kind != STMT_STORE || retyped_buffer(r, stmt->store.buffer) == stmt->store.buffer)
        return stmt_map(r, stmt);
    Stmt copy = *stmt;
    copy.store.buffer = retyped_buffer(r, stmt->store.buffer);
    copy.store.indices = exprs_map(r, stmt->store.indices);
    const DType dtype = dtype_with_lanes(copy.store.buffer->dtype, stmt->store.value->dtype.lanes);
    copy.store.value = expr_cast(r->arena, dtype, rewrite_expr(r, stmt->store.value));
    return stmt_new(r->arena, copy);
}

Value prim_unsafe_set_dtype(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]);
    const Buffer *buffer =
        block->block->writes.items[sch_region_index(s, block, true, arg[1])].buffer;
    DType dtype;
    if (!dtype_parse(arg[2].string, &dtype) || dtype.code == TYPE_VOID || dtype.code == TYPE_HANDLE)
        refuse(s, NO_NODES, "'%s' is not an element type", arg[2].string);
    if (dtype_equal(dtype, buffer->dtype))
        return NONE;
    if (dtype.lanes != buffer->dtype.lanes)
        refuse(s, NODES(block), "%s holds %s, which has other lanes than %s", buffer->name,
               DTYPE_NAME(buffer->dtype), arg[2].string);
    const Stmt *owner = require_allocated(s, block, buffer);

    Retyper retyper = {.base = {s->arena, cast_store, cast_load, retyped_buffer}};
    retype(&retyper, buffer, dtype);

    s->state.is_step_trusted = true;
    sch_replace(s, owner, cast_store(&retyper.base, owner));
    return NONE;
}

static bool names_writes(Schedule *s, const char *buf_type)
{
    if (!same_text(buf_type, "read") && !same_text(buf_type, "write"))
        refuse(s, NO_NODES, "buf_type must be 'read' or 'write', not '%s'", buf_type);
    return same_text(buf_type, "write");
}

Value prim_unsafe_hide_buffer_access(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]);
    const bool is_write = names_writes(s, arg[1].string);
    Block fields = *block->block;
    Regions *regions = is_write ? &fields.writes : &fields.reads;
    bool *hidden = NEW_ARRAY(s->arena, bool, regions->count);
    EACH (i, arg[2].list)
        hidden[sch_region_index(s, block, is_write, arg[2].list.items[i])] = true;

    Regions kept = {0};
    EACH (i, *regions)
        if (!hidden[i])
            PUSH(s->arena, kept, regions->items[i]);
    *regions = kept;

    sch_replace(s, block, stmt_with_block(s->arena, block, fields));
    return NONE;
}

Value prim_annotate_buffer_access(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]);
    const bool is_write = names_writes(s, arg[2].string);
    const int index = sch_region_index(s, block, is_write, arg[1]);
    Block fields = *block->block;
    Regions *regions = is_write ? &fields.writes : &fields.reads;
    Region region = {.buffer = regions->items[index].buffer};
    const IndexMap *map = arg[3].index_map;
    if (map->params.count != fields.axes.count)
        refuse(s, NODES(block), "gen_new_ranges takes %d arguments, but {0} has %d axes",
               map->params.count, fields.axes.count);
    if (map->results.count != 2 * region.buffer->shape.count)
        refuse(s, NODES(block), "gen_new_ranges gives %d ranges, but %s has %d axes",
               map->results.count / 2, region.buffer->name, region.buffer->shape.count);

    Analyzer *an = sch_analyzer(s);
    IndexMap traced = {.params = block_vars(arena, &fields)};
    traced.results = index_map_apply(an, map, traced.params);
    for (int i = 0; i < traced.results.count; i += 2) {
        const Expr *start = traced.results.items[i], *end = traced.results.items[i + 1];
        expr_match_types(arena, &start, &end);
        PUSH(arena, region.ranges, (Range){start, simplify(an, expr_sub(arena, end, start))});
    }
    UNSHARE(arena, *regions);
    regions->items[index] = region;
    arg[3].index_map = arena_copy(arena, &traced, sizeof traced);

    sch_replace(s, block,
                stmt_with_annotations(arena, stmt_with_block(arena, block, fields),
                                      with_explicit_region(s, block, is_write, index)));
    return NONE;
}
