/* Deciding whether iterator sums form a map: no digit of any iterator may be used twice, and at the
 * stricter levels none may be left out and no tile may be incomplete. */
#include "ir/arith/iter_reader.h"

static bool is_rectangular(Domain domain, Mentions mentions)
{
    EACH (i, domain) {
        const Range range = domain.items[i].range;
        if (((range.min->mentions | range.extent->mentions) & mentions) &&
            (expr_uses_domain(range.min, domain) || expr_uses_domain(range.extent, domain)))
            return false;
    }
    return true;
}

static bool read_indices(IterReader *r, Exprs indices, IterSums *sums)
{
    *sums = (IterSums){NEW_ARRAY(r->arena, IterSum, indices.count), indices.count, 0};
    EACH (i, indices) {
        sums->items[i] = iter_read(r, indices.items[i]);
        if (r->failed || !iter_fuse(r, &sums->items[i]))
            return false;
    }
    return true;
}

static void note_uses(Arena *arena, IterSum sum)
{
    EACH (i, sum.splits) {
        IterNode *node = node_of(sum.splits.items[i].source);
        PUSH(arena, node->uses, sum.splits.items[i]);
        if (node->uses.count == 1)
            note_uses(arena, node->iter.sum);
    }
}

/* Rounds the extent up to whole tiles. */
static void pad(IterReader *r, IterNode *node)
{
    const Expr *end = node->iter.extent;
    const bool ends_whole = iter_divisible(r->an, end, node->alignment);
    if (node->origin || !ends_whole)
        node->end = end;
    if (!ends_whole)
        node->iter.extent = iter_round_up(r->an, end, node->alignment);
}

/* The use that starts at the place `from`; or, if digits may be left out, the nearest above it. */
static int next_use(const IterReader *r, IterSplits uses, const Expr *from)
{
    EACH (i, uses)
        if (iter_equal(r->an, uses.items[i].lower_factor, from))
            return i;
    int nearest = -1;
    if (r->level != ITER_MAP_BIJECTIVE)
        EACH (i, uses) {
            const Expr *lower = uses.items[i].lower_factor;
            if (iter_divisible(r->an, lower, from) &&
                (nearest < 0 || iter_divisible(r->an, uses.items[nearest].lower_factor, lower)))
                nearest = i;
        }
    return nearest;
}

/* The place above the highest digit in use; NULL if two uses share a digit. */
static const Expr *used_span(const IterReader *r, const IterNode *node, bool *all_used)
{
    IterSplits rest = node->uses;
    const Expr *span = expr_int(r->arena, node->iter.extent->dtype, 1);
    if (rest.count > 1)
        UNSHARE(r->arena, rest);
    for (; rest.count > 0; rest.count--) {
        const int next = next_use(r, rest, span);
        if (next < 0)
            return NULL;
        const IterSplit use = rest.items[next];
        const Expr *top = iter_product(r->arena, use.lower_factor, use.extent);
        /* A split that was rounded up twice may reach past even the padding. */
        const bool ends =
            rest.count == 1 && use.leading &&
            (!node->ragged || !can_prove(r->an, expr_lt(r->arena, node->iter.extent, top)));
        *all_used =
            *all_used && iter_equal(r->an, use.lower_factor, span) && (rest.count > 1 || ends);
        span = ends ? node->iter.extent : top;
        for (int i = next; i + 1 < rest.count; i++)
            rest.items[i] = rest.items[i + 1];
    }
    return span;
}

/* Incomplete tiles leave no value out if only their number is used, and none is all padding. */
static bool reaches_every_tile(const IterReader *r, const IterNode *node)
{
    const Expr *tile = node->uses.items[0].lower_factor;
    return node->uses.count == 1 && tile->kind == EXPR_INT &&
           iter_equal(r->an, tile, node->alignment) &&
           (!node->origin || can_prove(r->an, expr_lt(r->arena, node->shift, tile)));
}

static bool digits_fit(const IterReader *r, const IterNode *node, bool *all_used)
{
    const Expr *span = used_span(r, node, all_used);
    if (!span)
        return false;
    if (node->end && r->level != ITER_MAP_SURJECTIVE)
        return r->level == ITER_MAP_UNCHECKED;
    if (iter_equal(r->an, span, node->iter.extent))
        return !node->end || reaches_every_tile(r, node);
    return r->level != ITER_MAP_BIJECTIVE && iter_divisible(r->an, node->iter.extent, span) &&
           (!node->end || can_prove(r->an, expr_ge(r->arena, node->count, span)));
}

static bool is_used_below(const IterNode *node)
{
    EACH (i, node->iter.sum.splits)
        if (is_used_below(node_of(node->iter.sum.splits.items[i].source)))
            return true;
    return node->uses.count > 0;
}

/* A guard that no index is built on removes no index tuple, if it passes with the digits in use at
 * their highest and the others at 0. */
static bool is_harmless(const IterReader *r, const IterConstraint *constraint)
{
    Arena *arena = r->arena;
    const Expr *highest = expr_int(arena, constraint->offset->dtype, 0);
    bool shares_digits = false;
    EACH (i, constraint->terms) {
        const IterSplit digit = constraint->terms.items[i];
        if (!is_used_below(node_of(digit.source)))
            continue;
        shares_digits = true;
        highest =
            expr_add(arena, highest,
                     expr_mul(arena, expr_op_int(arena, OP_SUB, digit.extent, 1), digit.scale));
    }
    if (!shares_digits)
        return const_bounds(r->an, constraint->node->count).max > 0;
    return expr_is_int(constraint->offset, 0) &&
           can_prove(r->an, expr_lt(arena, highest, constraint->node->count));
}

static bool is_superseded(const IterReader *r, int position)
{
    const IterSplit *own = r->constraints.items[position].node->iter.sum.splits.items;
    for (int later = position + 1; later < r->constraints.count; later++)
        if (r->constraints.items[later].node->iter.sum.splits.items == own)
            return true;
    return false;
}

static bool constraints_are_exact(const IterReader *r)
{
    EACH (i, r->constraints)
        if (!r->constraints.items[i].node->uses.count && !is_superseded(r, i) &&
            !is_harmless(r, &r->constraints.items[i]))
            return false;
    return true;
}

static bool uses_every_variable(const IterReader *r)
{
    EACH (i, r->domain)
        if (!expr_is_int(r->domain.items[i].range.extent, 1) &&
            !(r->leaves[i] && r->leaves[i]->uses.count))
            return false;
    return true;
}

static bool detect(IterReader r, Exprs indices, const Expr *predicate, IterMap *map)
{
    if (!is_rectangular(r.domain, r.mentions) || (predicate && !iter_constrain(&r, predicate)) ||
        !read_indices(&r, indices, &map->indices))
        return false;
    /* Now that the largest shift of each iterator is known, the indices can agree on it. */
    if (r.shifts_differ && !read_indices(&r, indices, &map->indices))
        return false;

    EACH (i, map->indices) {
        IterSplits *splits = &map->indices.items[i].splits;
        if (splits->count && expr_is_int(splits->items[0].scale, 0))
            splits->count = 0;
        note_uses(r.arena, map->indices.items[i]);
    }
    map->injective = uses_every_variable(&r);
    EACH (i, r.nodes) {
        IterNode *node = r.nodes.items[i];
        if (!node->uses.count)
            continue;
        if (node->ragged && node->alignment)
            pad(&r, node);
        if (!digits_fit(&r, node, &map->injective))
            return false;
        map->injective = map->injective && !node->overlaps;
    }
    map->exact = constraints_are_exact(&r);
    return r.level != ITER_MAP_BIJECTIVE || (map->exact && uses_every_variable(&r));
}

bool iter_map_detect(Analyzer *an, Exprs indices, Domain domain, const Expr *predicate,
                     IterMapLevel level, bool drop_unit_iters, IterMap *map)
{
    return detect(iter_reader(an, domain, level, drop_unit_iters), indices, predicate, map);
}

static bool detect_for_printing(IterReader r, Exprs indices, const Expr *predicate, IterMap *map)
{
    r.is_for_text = true;
    return detect(r, indices, predicate, map);
}

bool iter_map_holds(Analyzer *an, Exprs indices, Domain domain, const Expr *predicate,
                    IterMapLevel level)
{
    IterMap map;
    /* A variable of one value may be a digit of a guard, or may have a scale that fits nowhere. */
    return iter_map_detect(an, indices, domain, predicate, level, false, &map) ||
           iter_map_detect(an, indices, domain, predicate, level, true, &map);
}

bool iter_map_is_dense(Analyzer *an, Exprs indices, Domain domain, const Expr *predicate)
{
    IterMap map;
    if (!iter_map_detect(an, indices, domain, predicate, ITER_MAP_SURJECTIVE, false, &map))
        return false;
    EACH (i, map.indices) {
        const IterSplits splits = map.indices.items[i].splits;
        if (splits.count && !expr_is_int(splits.items[0].scale, 1) &&
            !expr_is_int(splits.items[0].extent, 1))
            return false;
    }
    return true;
}

Exprs iter_map_simplify(Analyzer *an, Exprs indices, Domain domain, const Expr *predicate,
                        IterMapLevel level, bool drop_unit_iters)
{
    const bool may_ignore = predicate && !expr_is_int(predicate, 1) && level != ITER_MAP_BIJECTIVE;
    IterMap map;
    if (!detect_for_printing(iter_reader(an, domain, level, drop_unit_iters), indices, predicate,
                             &map) &&
        !(may_ignore && detect_for_printing(iter_reader(an, domain, level, drop_unit_iters),
                                            indices, NULL, &map)))
        return indices;
    UNSHARE(analyzer_arena(an), indices);
    EACH (i, indices)
        indices.items[i] = expr_convert(analyzer_arena(an), indices.items[i]->dtype,
                                        iter_sum_expr(an, map.indices.items[i]));
    return indices;
}
