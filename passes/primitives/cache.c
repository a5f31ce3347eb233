/* cache_read, cache_write and cache_inplace: a box of a buffer, copied cell by cell.
 *
 * The copy stands between the buffer's writer and the next statement that needs it. Directly in the
 * scope, the cache is as small as the box; under a loop the box moves, so the cache keeps the
 * buffer's shape and indices. */
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/rewrite/copy_nest.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/remap.h"

typedef struct {
    Region box;
    const Buffer *buffer; /* the cache */
    const char *name;     /* of the copying block */
    bool compact;         /* cell 0 of the cache is the box's corner */
    Analyzer *an;
} Cache;

static Cache cache_new(Schedule *s, Region box, StorageScope scope, bool compact)
{
    Buffer fields = *buffer_in_scope(s->arena, box.buffer, scope);
    if (compact) {
        fields.shape = (Exprs){0};
        EACH (i, box.ranges)
            PUSH(s->arena, fields.shape, box.ranges.items[i].extent);
    }
    return (Cache){box, buffer_reshaped(s->arena, box.buffer, fields), fields.name, compact,
                   sch_analyzer(s)};
}

static Ranges from_corner(Ranges ranges, const void *context)
{
    const Cache *cache = context;
    Arena *arena = analyzer_arena(cache->an);
    EACH (i, ranges) {
        Range *range = &ranges.items[i];
        range->min =
            simplify(cache->an, expr_sub(arena, range->min, cache->box.ranges.items[i].min));
        range->extent = expr_convert(
            arena, dtype_common(dtype_with_lanes(range->min->dtype, 1), range->extent->dtype),
            range->extent);
    }
    return ranges;
}

static const Stmt *use_cache(Schedule *s, const Cache *cache, const Stmt *block)
{
    const Buffer *original = cache->box.buffer;
    if (cache->compact && !region_is_whole(cache->an, cache->box) &&
        stmt_takes_address(block, original))
        refuse_unsafe(s, NODES(block),
                      "{0} computes addresses in %s, which do not hold in a cache of just %s",
                      original->name, region_text(s->arena, cache->box));
    block = stmt_replace_buffer(s->arena, block, original, cache->buffer);
    return cache->compact ? stmt_map_accesses(s->arena, block, cache->buffer, from_corner, cache)
                          : block;
}

/* `nest` may bring a predicate. `original` is what touches the buffer today. */
static const Stmt *copy_nest(Schedule *s, const Cache *cache, bool copy_in, CopyNest nest,
                             const Stmt *holder, const Stmt *original)
{
    Arena *arena = s->arena;
    Exprs outside = {0}, inside = {0};
    EACH (i, cache->box.ranges) {
        const Range range = cache->box.ranges.items[i];
        const Expr *var = copy_add_axis(arena, &nest, "ax", range_from_zero(arena, range.extent));
        if (!cache->compact) {
            Axis *axis = &LAST(nest.axes);
            axis->domain = range_from_zero(arena, cache->box.buffer->shape.items[i]);
            axis->value = expr_add(arena, range.min, axis->value);
            var = axis->var = expr_var(arena, var->name, axis->domain.extent->dtype);
        }
        PUSH(arena, inside, var);
        PUSH(arena, outside, cache->compact ? expr_add(arena, range.min, var) : var);
    }
    const Expr *cell = expr_load(arena, cache->box.buffer, outside);
    const Expr *cached = expr_load(arena, cache->buffer, inside);
    copy_keep_in_bounds(s, &nest, cell, holder, original);
    return copy_store(arena, &nest, cache->name, copy_in ? cached : cell, copy_in ? cell : cached);
}

static Stmts named_consumers(Schedule *s, const Stmt *scope, Value *list)
{
    if (list->kind == V_NONE)
        return (Stmts){0};
    const Stmts consumers = sch_stmts(s, *list);
    EACH (i, consumers)
        if (sch_scope(s, consumers.items[i])->id != scope->id)
            refuse(s, NODES(consumers.items[i], scope),
                   "the consumer {0} is not directly under {1}, where the cache is made");
    return consumers;
}

/* A block that store_at made slide no longer covers its readers, which ends caching in its scope.
 */
static const Stmt *cache_scope(Schedule *s, const Stmt *block)
{
    const Stmt *scope = sch_scope(s, block);
    if (!(scope->holds & HAS_OPAQUE_AXIS))
        return scope;
    const Stmts blocks = stmt_child_blocks(s->arena, scope);
    EACH (i, blocks) {
        const Block *other = blocks.items[i]->block;
        if (other->axes.count && LAST(other->axes).kind == AXIS_OPAQUE &&
            !stmt_uses(other->body, LAST(other->axes).var))
            return require_stage_pipeline(s, block);
    }
    return scope;
}

static Region chosen_region(Schedule *s, const Stmt *block, bool is_write, Value *index)
{
    *index = INT(sch_region_index(s, block, is_write, *index));
    return (is_write ? block->block->writes : block->block->reads).items[index->integer];
}

/* The blocks among users [from, to) that are to read the cache. */
static Users cache_readers(Schedule *s, Users users, int from, int to, Stmts consumers)
{
    Users readers = {0};
    for (int i = from; i < to; i++) {
        const User user = users.items[i];
        if (user.stmt->kind == STMT_BLOCK &&
            (!consumers.count || stmts_find(consumers, user.stmt) >= 0))
            PUSH(s->arena, readers, user);
    }
    return readers;
}

/* The box to copy when no block of the scope has written the buffer. */
static Region input_box(Schedule *s, const Stmt *scope, const Stmt *block, Region declared,
                        Users readers)
{
    const Buffer *buffer = declared.buffer;
    if (readers.count == 1 && readers.items[0].stmt == block &&
        !expr_is_int(block_nested_guard(s->arena, block, buffer, false), 1))
        return region_under(s, block, declared, false, scope);
    const int at = regions_find(scope->block->reads, buffer);
    if (at >= 0)
        return scope->block->reads.items[at];
    /* A corner of the narrowest type leaves the readers' indices in theirs. */
    Region whole = region_whole(s->arena, buffer);
    EACH (i, whole.ranges)
        whole.ranges.items[i].min = expr_int(s->arena, DT_INT32, 0);
    return whole;
}

Value prim_cache_read(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]);
    const StorageScope storage = require_storage_scope(s, arg[2].string);
    const Region declared = chosen_region(s, block, false, &arg[1]);
    const Stmt *scope = cache_scope(s, block);
    const Stmts consumers = named_consumers(s, scope, &arg[3]);
    Stmts concerned = consumers;
    PUSH(s->arena, concerned, block);
    const Users users = consumers.count ? scope_users_for(s, scope, declared.buffer, concerned)
                                        : scope_users(s, scope, declared.buffer);
    only_writer(s, users, declared.buffer);

    const Version version = version_seen_by(s, users, block);
    const Users readers = cache_readers(s, users, version.from, version.to, consumers);
    Users waiting = readers;
    if (version.from && readers.count && !consumers.count) {
        UNSHARE(s->arena, waiting);
        waiting.items[0] =
            first_dependent(s, scope, users.items[version.from - 1], readers.items[0], (Stmts){0});
    }
    const InsertionPoint point = point_for_version(s, scope, users, version, waiting);
    const Stmt *writer = version.from ? users.items[version.from - 1].stmt : NULL;
    const int written = writer && writer->kind == STMT_BLOCK
                            ? regions_find(writer->block->writes, declared.buffer)
                            : -1;
    const Region box = written >= 0 ? region_under(s, writer, writer->block->writes.items[written],
                                                   true, point.holder)
                                    : input_box(s, scope, block, declared, readers);

    const Cache cache = cache_new(s, box, storage, point.holder == scope);
    const Stmt *copy =
        copy_nest(s, &cache, true, (CopyNest){0}, point.holder, written >= 0 ? writer : block);
    ScopeEdit edit = {0};
    PUSH(s->arena, edit.allocs, cache.buffer);
    edit_insert(s, &edit, point, copy);
    EACH (i, readers)
        edit_replace(s, &edit, readers.items[i].stmt, use_cache(s, &cache, readers.items[i].stmt));
    edit_apply(s, scope, &edit);
    return copy_handle(copy);
}

Value prim_cache_write(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]);
    const StorageScope storage = require_storage_scope(s, arg[2].string);
    const Region declared = chosen_region(s, block, true, &arg[1]);
    const Stmt *scope = cache_scope(s, block);
    const Stmts consumers = named_consumers(s, scope, &arg[3]);
    const Users users = scope_users(s, scope, declared.buffer);
    const int writer = user_position(s, users, block);
    only_writer(s, users, declared.buffer);
    const InsertionPoint point = point_for_copy_back(s, scope, users, writer, consumers);
    const Region box = region_under(s, block, declared, true, point.holder);

    const Cache cache = cache_new(s, box, storage, point.holder == scope);
    const Stmt *copy = copy_nest(s, &cache, false, (CopyNest){0}, point.holder, block);
    ScopeEdit edit = {0};
    PUSH(s->arena, edit.allocs, cache.buffer);
    edit_insert(s, &edit, point, copy);
    edit_replace(s, &edit, block, use_cache(s, &cache, block));
    for (int i = writer + 1; i < users.count; i++)
        if (stmts_find(consumers, users.items[i].stmt) >= 0)
            edit_replace(s, &edit, users.items[i].stmt, use_cache(s, &cache, users.items[i].stmt));
    edit_apply(s, scope, &edit);
    return copy_handle(copy);
}

Value prim_cache_inplace(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]);
    const StorageScope storage = require_storage_scope(s, arg[2].string);
    const Region declared = chosen_region(s, block, false, &arg[1]);
    const int written = regions_find(block->block->writes, declared.buffer);
    if (written < 0)
        refuse(s, NODES(block), "{0} reads %s but does not write it; use cache_read",
               declared.buffer->name);
    const Stmt *scope = sch_scope(s, block), *parent = sch_parent(s, block);
    const Subst bindings = subst_bindings(arena, block->block);
    const Region read = region_subst(arena, declared, &bindings);
    const Region write = region_subst(arena, block->block->writes.items[written], &bindings);

    const CopyNest guarded = {.predicate = block->block->predicate};
    Cache cache = cache_new(s, read, storage, false);
    const Stmt *copy_in = copy_nest(s, &cache, true, guarded, parent, block);
    cache.box = write;
    const Stmt *copy_back = copy_nest(s, &cache, false, guarded, parent, block);
    ScopeEdit edit = {0};
    PUSH(arena, edit.allocs, cache.buffer);
    edit_replace(s, &edit, block,
                 stmt_seq(arena, STMTS(copy_in, use_cache(s, &cache, block), copy_back)));

    edit_apply(s, scope, &edit);
    return value_copy(arena, LIST(copy_handle(copy_in), copy_handle(copy_back)));
}
