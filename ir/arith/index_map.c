/* Images and inverses of index maps, by reading their results as an iterator map. */
#include "ir/arith/index_map.h"

#include "ir/arith/iter_map.h"
#include "ir/base/text.h"
#include "ir/subst.h"
#include "ir/visit.h"

Exprs index_map_apply(Analyzer *an, const IndexMap *map, Exprs indices)
{
    Arena *arena = analyzer_arena(an);
    Subst subst = {0};
    EACH (i, indices)
        subst_add_retyped(arena, &subst, map->params.items[i], indices.items[i]);
    Exprs mapped = {0};
    EACH (i, map->results)
        PUSH(arena, mapped, simplify(an, expr_subst(arena, map->results.items[i], &subst)));
    return mapped;
}

static Range range_of_sum(Analyzer *an, IterSum sum)
{
    Arena *arena = analyzer_arena(an);
    sum.base = simplify(an, sum.base);
    if (!sum.splits.count)
        return (Range){sum.base, expr_int(arena, sum.base->dtype, 1)};
    const IterSplit split = sum.splits.items[0];
    if (const_bounds(an, split.scale).max >= 0)
        return (Range){sum.base, expr_mul(arena, split.extent, split.scale)};
    const Expr *travel = expr_mul(arena, expr_op_int(arena, OP_SUB, split.extent, 1), split.scale);
    return (Range){simplify(an, expr_add(arena, sum.base, travel)),
                   simplify(an, expr_mul(arena, split.extent, expr_negate(arena, split.scale)))};
}

static Range range_by_intervals(Analyzer *an, const Expr *index, Domain domain)
{
    Arena *arena = analyzer_arena(an);
    const Interval span = interval_of_expr(an, index, domain);
    if (interval_is_bounded(span))
        return interval_cover(an, span, (Range){0});
    const int mark = analyzer_mark(an);
    analyzer_bind_domain(an, domain);
    const Bounds bounds = const_bounds(an, index);
    analyzer_restore(an, mark);
    if (bounds.min < INT32_MIN || bounds.max > INT32_MAX)
        return (Range){0};
    return (Range){expr_int(arena, index->dtype, bounds.min),
                   expr_int(arena, index->dtype, bounds.max - bounds.min + 1)};
}

Ranges index_map_ranges(Analyzer *an, const IndexMap *map, Ranges ranges)
{
    Arena *arena = analyzer_arena(an);
    const Domain domain = domain_of(arena, map->params, ranges);
    DType dtype = ranges.count ? ranges.items[0].extent->dtype : DT_INT32;
    EACH (i, ranges)
        dtype = dtype_common(dtype, ranges.items[i].extent->dtype);
    IterMap detected;
    const bool is_map =
        iter_map_detect(an, map->results, domain, NULL, ITER_MAP_UNCHECKED, false, &detected);
    Ranges image = {0};
    EACH (i, map->results) {
        const Range range = is_map ? range_of_sum(an, detected.indices.items[i])
                                   : range_by_intervals(an, map->results.items[i], domain);
        if (!range.min)
            return (Ranges){0};
        PUSH(arena, image,
             (Range){expr_convert(arena, dtype, range.min),
                     expr_convert(arena, dtype, range.extent)});
    }
    return image;
}

bool index_map_shape(Analyzer *an, const IndexMap *map, Exprs shape, Exprs *mapped)
{
    Arena *arena = analyzer_arena(an);
    Ranges ranges = {0};
    EACH (i, shape)
        PUSH(arena, ranges, range_from_zero(arena, shape.items[i]));
    const Ranges image = index_map_ranges(an, map, ranges);
    *mapped = (Exprs){0};
    EACH (i, image) {
        if (!expr_is_int(simplify(an, image.items[i].min), 0))
            return false;
        const Expr *extent = image.items[i].extent; /* of an empty shape, it may be negative */
        const bool is_empty = extent->kind == EXPR_INT && extent->value < 0;
        PUSH(arena, *mapped, is_empty ? expr_int(arena, extent->dtype, 0) : extent);
    }
    return image.count == map->results.count;
}

static bool has_unit_steps(IterSums indices)
{
    EACH (i, indices) {
        const IterSplits splits = indices.items[i].splits;
        if (splits.count && !expr_is_int(splits.items[0].scale, 1) &&
            !expr_is_int(splits.items[0].scale, -1))
            return false;
    }
    return true;
}

static const IndexMap *invert(Analyzer *an, const IndexMap *map, Ranges ranges, IterMapLevel level,
                              const Expr **padding)
{
    Arena *arena = analyzer_arena(an);
    *padding = expr_bool(arena, false);
    if (map->inverse)
        return map->inverse;
    const Domain domain = domain_of(arena, map->params, ranges);
    IterMap detected;
    if (!iter_map_detect(an, map->results, domain, NULL, level, false, &detected) ||
        !detected.injective || !has_unit_steps(detected.indices))
        return NULL;

    IndexMap *inverse = NEW(arena, IndexMap);
    EACH (i, map->results) {
        const Expr *result = map->results.items[i];
        PUSH(arena, inverse->params,
             expr_var(arena,
                      result->kind == EXPR_VAR ? result->name : text_numbered(arena, "axis", i),
                      result->dtype));
    }
    const Exprs inputs = iter_map_invert(an, detected.indices, domain, inverse->params, padding);
    EACH (i, inputs)
        PUSH(arena, inverse->results,
             simplify(an, inputs.items[i] ? inputs.items[i] : ranges.items[i].min));
    if ((*padding)->kind != EXPR_INT) {
        const int mark = analyzer_mark(an);
        EACH (i, inverse->params)
            analyzer_bind(an, inverse->params.items[i],
                          range_of_sum(an, detected.indices.items[i]));
        *padding = simplify(an, simplify(an, *padding));
        analyzer_restore(an, mark);
    }
    return inverse;
}

const IndexMap *index_map_inverse(Analyzer *an, const IndexMap *map, Ranges ranges)
{
    const Expr *padding;
    return invert(an, map, ranges, ITER_MAP_BIJECTIVE, &padding);
}

const IndexMap *index_map_padded_inverse(Analyzer *an, const IndexMap *map, Ranges ranges,
                                         const Expr **padding)
{
    return invert(an, map, ranges, ITER_MAP_UNCHECKED, padding);
}

typedef struct {
    Rewriter base;
    Subst params;
    DType dtype;
} Retyping;

static const Expr *retype(Rewriter *r, const Expr *e)
{
    const Retyping *to = (const Retyping *)r;
    if (e->kind == EXPR_VAR && subst_find(&to->params, e))
        return subst_find(&to->params, e);
    if (!dtype_is_index(e->dtype))
        return expr_map(r, e);
    if (e->kind == EXPR_INT)
        return dtype_holds(to->dtype, e->value) ? expr_int(r->arena, to->dtype, e->value) : e;
    if (e->kind == EXPR_CAST && dtype_is_index(e->a->dtype))
        return retype(r, e->a);
    if (e->kind == EXPR_BINARY)
        return expr_op(r->arena, e->op, retype(r, e->a), retype(r, e->b));
    return e->kind == EXPR_VAR ? expr_convert(r->arena, to->dtype, e) : expr_map(r, e);
}

const IndexMap *index_map_retype(Arena *arena, const IndexMap *map, DType dtype)
{
    Retyping to = {{.arena = arena, .expr = retype}, {.mentions = 0}, dtype};
    IndexMap *copy = NEW(arena, IndexMap);
    EACH (i, map->params) {
        PUSH(arena, copy->params, expr_var(arena, map->params.items[i]->name, dtype));
        subst_add_retyped(arena, &to.params, map->params.items[i], LAST(copy->params));
    }
    copy->results = exprs_map(&to.base, map->results);
    copy->inverse = map->inverse ? index_map_retype(arena, map->inverse, dtype) : NULL;
    return copy;
}

const IndexMap *index_map_over(Arena *arena, const IndexMap *map, DType dtype)
{
    if (map->params.count == 0 || dtype_equal(map->params.items[0]->dtype, dtype))
        return map;
    IndexMap *copy = arena_copy(arena, &(IndexMap){.inverse = map->inverse}, sizeof *copy);
    Subst params = {0};
    EACH (i, map->params) {
        PUSH(arena, copy->params, expr_var(arena, map->params.items[i]->name, dtype));
        subst_add_retyped(arena, &params, map->params.items[i], LAST(copy->params));
    }
    copy->results = exprs_subst(arena, map->results, &params);
    return copy;
}
