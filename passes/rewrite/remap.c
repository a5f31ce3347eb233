/* One rewriter for the loads, stores and declared regions of a buffer, so that they stay in step.
 */
#include "passes/rewrite/remap.h"

#include "ir/visit.h"

typedef struct {
    Rewriter base;
    const Buffer *buffer, *replacement;
    RangesMap map;
    const void *context;
} AccessMap;

static Exprs map_indices(AccessMap *m, Exprs indices)
{
    const Ranges ranges =
        m->map(region_point(m->base.arena, m->buffer, indices).ranges, m->context);
    Exprs mapped = {0};
    EACH (i, ranges)
        PUSH(m->base.arena, mapped, ranges.items[i].min);
    return mapped;
}

static Region map_region(AccessMap *m, Region region)
{
    if (region.buffer != m->buffer)
        return region;
    UNSHARE(m->base.arena, region.ranges);
    return (Region){m->replacement, m->map(region.ranges, m->context)};
}

static Regions map_regions(AccessMap *m, Regions regions)
{
    UNSHARE(m->base.arena, regions);
    EACH (i, regions)
        regions.items[i] = map_region(m, regions.items[i]);
    return regions;
}

static const Expr *map_load(Rewriter *r, const Expr *e)
{
    AccessMap *m = (AccessMap *)r;
    if (!mentions_meet(e->mentions, m->buffer->mention))
        return e;
    e = expr_map(r, e);
    if (e->kind != EXPR_LOAD || e->buffer != m->buffer)
        return e;
    return expr_load(r->arena, m->replacement, map_indices(m, e->args));
}

static const Stmt *map_store(Rewriter *r, const Stmt *stmt)
{
    AccessMap *m = (AccessMap *)r;
    if (!mentions_meet(stmt->mentions, m->buffer->mention))
        return stmt;
    stmt = stmt_map(r, stmt);
    if (stmt->kind == STMT_STORE && stmt->store.buffer == m->buffer) {
        Stmt copy = *stmt;
        copy.store.buffer = m->replacement;
        copy.store.indices = map_indices(m, stmt->store.indices);
        return stmt_new(r->arena, copy);
    }
    if (stmt->kind != STMT_BLOCK)
        return stmt;
    Block block = *stmt->block;
    block.reads = map_regions(m, block.reads);
    block.writes = map_regions(m, block.writes);
    UNSHARE(r->arena, block.matches);
    EACH (i, block.matches)
        block.matches.items[i].source = map_region(m, block.matches.items[i].source);
    return stmt_with_block(r->arena, stmt, block);
}

const Stmt *stmt_map_accesses(Arena *arena, const Stmt *stmt, const Buffer *buffer, RangesMap map,
                              const void *context)
{
    AccessMap m = {{arena, map_store, map_load, NULL}, buffer, buffer, map, context};
    return map_store(&m.base, stmt);
}

static Ranges fixed_ranges(Ranges ranges, const void *fixed)
{
    (void)ranges;
    return *(const Ranges *)fixed;
}

const Stmt *stmt_redirect_to_cell(Arena *arena, const Stmt *block, const Buffer *buffer,
                                  const Expr *cell)
{
    const Ranges point = region_point(arena, cell->buffer, cell->args).ranges;
    AccessMap m = {{arena, map_store, map_load, NULL}, buffer, cell->buffer, fixed_ranges, &point};
    Block inside = *map_store(&m.base, block)->block;
    inside.axes = block->block->axes;
    inside.predicate = block->block->predicate;
    return stmt_with_block(arena, block, inside);
}
