/* What a region spans as loops range. Where its corner is an iterator map the answer is exact, tail
 * guards included; otherwise interval arithmetic bounds it from above. */
#include "ir/analysis/regions.h"

#include "ir/arith/iter_map.h"

/* A window of `extent` cells at each value of `corner`; false if gaps may lie between them. */
static bool sweep(Analyzer *an, IterSum corner, const Expr *extent, Interval *swept)
{
    Arena *arena = analyzer_arena(an);
    Range range = {corner.base, extent};
    if (corner.splits.count) {
        const IterSplit split = corner.splits.items[0];
        const Bounds sign = const_bounds(an, split.scale);
        const Expr *stride = sign.max < 0 ? expr_negate(arena, split.scale) : split.scale;
        if ((sign.min < 0 && sign.max >= 0) || !can_prove(an, expr_ge(arena, extent, stride)))
            return false;
        const Expr *travel =
            expr_mul(arena, expr_op_int(arena, OP_SUB, split.extent, 1), split.scale);
        range = sign.max < 0
                    ? (Range){expr_add(arena, corner.base, travel), expr_sub(arena, extent, travel)}
                    : (Range){corner.base, expr_add(arena, travel, extent)};
        if (split.extent->kind == EXPR_INT && split.extent->value <= 0)
            range.extent = split.extent;
    }
    const bool empty = range.extent->kind == EXPR_INT && range.extent->value <= 0;
    *swept = empty ? INTERVAL_EMPTY : interval_of_range(arena, range);
    return true;
}

static bool sweep_box(Analyzer *an, Ranges ranges, Domain domain, const Expr *predicate,
                      Interval *box, bool *exact)
{
    Arena *arena = analyzer_arena(an);
    Exprs corner = {NEW_ARRAY(arena, const Expr *, ranges.count), ranges.count, 0};
    EACH (i, ranges) {
        if (expr_uses_domain(ranges.items[i].extent, domain))
            return false;
        corner.items[i] = ranges.items[i].min;
    }
    IterMap map;
    if (!iter_map_detect(an, corner, domain, predicate, ITER_MAP_SURJECTIVE, true, &map))
        return false;
    EACH (i, ranges)
        if (!sweep(an, map.indices.items[i], ranges.items[i].extent, &box[i]))
            return false;
    *exact = map.exact;
    return true;
}

static Intervals box_for(Analyzer *an, Region region)
{
    const int rank = region.ranges.count;
    return (Intervals){NEW_ARRAY(analyzer_arena(an), Interval, rank), rank, 0};
}

Intervals region_upper_bound(Analyzer *an, Region region, Domain domain, const Expr *predicate)
{
    const Intervals box = box_for(an, region);
    bool exact;
    if (sweep_box(an, region.ranges, domain, predicate, box.items, &exact))
        return box;
    EACH (i, box)
        if (box.count == 1 || !sweep_box(an, SLICE(Ranges, region.ranges, i, i + 1), domain,
                                         predicate, &box.items[i], &exact))
            box.items[i] = interval_relax(an, region.ranges.items[i], domain);
    return box;
}

Intervals region_lower_bound(Analyzer *an, Region region, Domain domain, const Expr *predicate)
{
    const Intervals box = box_for(an, region);
    bool exact;
    if (!sweep_box(an, region.ranges, domain, predicate, box.items, &exact) || !exact)
        EACH (i, box)
            box.items[i] = INTERVAL_EMPTY;
    return box;
}
