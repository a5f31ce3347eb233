/* Enters loads, stores, addresses, effects and divisions in the footprint. */
#include "ir/analysis/walk.h"

#include "ir/query.h"

static const Expr *any_of(const Walk *w, Access *access, Range range)
{
    if (expr_is_int(range.extent, 1))
        return range.min;
    const Expr *offset = expr_var(w->arena, "offset", range.extent->dtype);
    PUSH(w->arena, access->domain, (VarRange){offset, range_from_zero(w->arena, range.extent)});
    return expr_add(w->arena, range.min, offset);
}

static void set_any_cell(Walk *w, Access *access, Region region)
{
    access->is_opaque = true;
    access->indices = (Exprs){0};
    EACH (i, region.ranges)
        PUSH(w->arena, access->indices,
             any_of(w, access, walk_resolve_range(w, region.ranges.items[i], OVER_LOOPS)));
    access->cell = access->indices;
}

typedef struct {
    Rewriter base;
    const Expr *lane;
} Lane;

static const Expr *one_lane(Rewriter *r, const Expr *e)
{
    if (e->kind == EXPR_RAMP)
        return expr_add(r->arena, e->a, expr_mul(r->arena, ((Lane *)r)->lane, e->b));
    return e->kind == EXPR_BROADCAST ? e->a : e->dtype.lanes == 1 ? e : expr_map(r, e);
}

static void set_cell(Walk *w, Access *access, Exprs indices)
{
    access->indices = access->cell = indices;
    UNSHARE(w->arena, access->indices);
    UNSHARE(w->arena, access->cell);
    EACH (i, indices) {
        access->indices.items[i] = walk_resolve(w, indices.items[i], OVER_LOOPS);
        access->cell.items[i] = walk_resolve(w, indices.items[i], OVER_AXES);
    }
    const int lanes = indices.count ? LAST(indices)->dtype.lanes : 1;
    if (lanes == 1)
        return;
    const Expr *count =
        lanes > 0 ? expr_int(w->arena, DT_INT32, lanes) : expr_var(w->arena, "lanes", DT_INT32);
    Lane lane = {{.arena = w->arena, .expr = one_lane},
                 any_of(w, access, range_from_zero(w->arena, count))};
    access->indices = exprs_map(&lane.base, access->indices);
}

static void record(Walk *w, Access access)
{
    const Buffer *spelled = access.buffer;
    if (w->found.world && !access.is_opaque && views_find(w->at.views[OVER_LOOPS], spelled))
        PUSH(w->arena, w->found.viewed, access);
    if (!views_resolve(w->arena, w->at.views[OVER_LOOPS], &access.buffer, &access.indices))
        set_any_cell(w, &access, region_whole(w->arena, access.buffer));
    else if (!access.is_opaque)
        views_resolve(w->arena, w->at.views[OVER_AXES], &spelled, &access.cell);
    else
        access.cell = access.indices;
    if (w->path.count || (w->only && access.buffer != w->only))
        return;
    EACH (i, w->at.allocations)
        if (w->at.allocations.items[i].buffer == access.buffer)
            access.lifetime = w->at.allocations.items[i].lifetime;
    access.order = w->found.list.count;
    PUSH(w->arena, w->found.list, access);
    if (!access.is_write)
        PUSH(w->arena, w->at.around.operands, access.order);
}

void record_cell(Walk *w, const Expr *cell, const Expr *stored)
{
    if (!mentions_meet(cell->buffer->mention, w->at.wanted) ||
        exprs_find(w->at.over_axes.scalars, cell) >= 0)
        return;
    Access access = w->at.around;
    access.buffer = cell->buffer;
    access.spelled = cell;
    access.is_write = stored != NULL;
    if (stored) {
        access.stored = walk_resolve(w, stored, OVER_AXES);
        access.value = walk_resolve(w, stored, OVER_LOOPS);
    }
    set_cell(w, &access, cell->args);
    record(w, access);
}

/* What a call does with an address is known only from what the block around it declares. */
void record_address(Walk *w, const Expr *address, bool may_read, bool may_write)
{
    const Buffer *buffer = address->buffer, *declared = buffer;
    const Block *block = w->at.around.block ? w->at.around.block->block : NULL;
    const View *view = views_find(w->at.views[OVER_AXES], buffer);
    if (view && view->source.ranges.count)
        declared = view->source.buffer;
    const bool is_declared = block && (regions_find(block->reads, declared) >= 0 ||
                                       regions_find(block->writes, declared) >= 0);
    for (int is_write = !may_read; is_write <= (int)may_write; is_write++) {
        const Regions regions = !is_declared ? (Regions){0}
                                : is_write   ? block->writes
                                             : block->reads;
        const int at = regions_find(regions, declared);
        if (is_declared && at < 0)
            continue;
        Access access = w->at.around;
        access.buffer = buffer;
        access.spelled = address;
        access.is_write = is_write;
        set_any_cell(w, &access,
                     at >= 0 && declared == buffer ? regions.items[at]
                                                   : region_whole(w->arena, buffer));
        record(w, access);
    }
}

void record_effect(Walk *w, const Expr *e, bool writes)
{
    if (!w->found.world)
        return;
    Access access = w->at.around;
    access.buffer = w->found.world;
    access.spelled = e;
    access.stored = walk_resolve(w, e, OVER_AXES);
    access.is_write = writes;
    access.is_opaque = true;
    record(w, access);
}

void record_division(Walk *w, const Expr *e)
{
    Access access = w->at.around;
    access.spelled = e;
    set_cell(w, &access, EXPRS(e->b));
    PUSH(w->arena, w->found.divisions, access);
}
