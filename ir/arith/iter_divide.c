/* Dividing an iterator map between outer and inner variables: the inner ones must supply the low
 * digits of each index, and the outer ones the high digits. */
#include "ir/arith/iter_reader.h"

#include "ir/query.h"

enum { INNER = 1, OUTER = 2, BOTH = INNER | OUTER };

typedef struct {
    Analyzer *an;
    Arena *arena;
    Exprs inner_vars;
} Divider;

/* A value is outer * inner.extent + inner; a side without splits is 0. */
typedef struct {
    Iter outer, inner;
} Halves;

static unsigned sides_of(const Divider *d, const Iter *iter)
{
    if (iter->var)
        return exprs_find(d->inner_vars, iter->var) >= 0 ? INNER : OUTER;
    unsigned sides = 0;
    EACH (i, iter->sum.splits)
        sides |= sides_of(d, iter->sum.splits.items[i].source);
    return sides;
}

static Halves no_halves(Arena *arena, DType dtype)
{
    const Iter nothing = {.sum.base = expr_int(arena, dtype, 0),
                          .extent = expr_int(arena, dtype, 1)};
    return (Halves){nothing, nothing};
}

static void put_on_top(Arena *arena, Iter *half, IterSplit digit)
{
    digit.scale = half->extent;
    IterSplits splits = {0};
    PUSH(arena, splits, digit);
    PUSH_ALL(arena, splits, half->sum.splits);
    half->sum.splits = splits;
    half->extent = expr_mul(arena, half->extent, digit.extent);
}

static bool stack_digit(const Divider *d, IterSplit digit, Halves *halves);

static bool divide_fusion(const Divider *d, const IterNode *node, Halves *halves)
{
    const IterSplits digits = node->iter.sum.splits;
    const Expr *span = expr_int(d->arena, node->iter.extent->dtype, 1);
    for (int i = digits.count - 1; i >= 0; i--) {
        if (!stack_digit(d, digits.items[i], halves))
            return false;
        span = iter_product(d->arena, span, digits.items[i].extent);
    }
    return !node->overlaps && expr_is_int(node->iter.sum.base, 0) &&
           iter_equal(d->an, span, node->iter.extent);
}

/* Puts `digit` above those that `halves` holds; an inner digit cannot go above an outer one. */
static bool stack_digit(const Divider *d, IterSplit digit, Halves *halves)
{
    Arena *arena = d->arena;
    unsigned side = sides_of(d, digit.source);
    if (side == BOTH) {
        if (iter_same_digits(d->an, digit, iter_whole(arena, digit.source)))
            return divide_fusion(d, node_of(digit.source), halves);
        Halves parts = no_halves(arena, digit.extent->dtype);
        if (!divide_fusion(d, node_of(digit.source), &parts))
            return false;
        const Expr *border = parts.inner.extent;
        if (iter_divisible(d->an, border, iter_product(arena, digit.lower_factor, digit.extent))) {
            side = INNER;
        } else if (iter_divisible(d->an, digit.lower_factor, border)) {
            side = OUTER;
            digit.lower_factor = iter_quotient(d->an, digit.lower_factor, border);
        } else {
            return false;
        }
        digit.source = arena_copy(arena, side == INNER ? &parts.inner : &parts.outer, sizeof(Iter));
    }
    if (side == INNER && halves->outer.sum.splits.count)
        return false;
    put_on_top(arena, side == INNER ? &halves->inner : &halves->outer, digit);
    return true;
}

static bool divide_index(const Divider *d, IterSum index, DType dtype, IterDivision *division)
{
    Halves halves = no_halves(d->arena, dtype);
    if (index.splits.count && (!expr_is_int(index.splits.items[0].scale, 1) ||
                               !stack_digit(d, index.splits.items[0], &halves)))
        return false;
    halves.inner.sum.base = index.base;
    *division = (IterDivision){iter_sum_expr(d->an, halves.outer.sum), halves.outer.extent,
                               iter_sum_expr(d->an, halves.inner.sum), halves.inner.extent};
    return true;
}

/* Conditions go in the order of the indices that they guard. */
static int first_guarded(Arena *arena, Exprs indices, Domain domain, const Expr *condition)
{
    Exprs vars = {0};
    EACH (i, domain)
        if (expr_uses(condition, domain.items[i].var))
            PUSH(arena, vars, domain.items[i].var);
    int position = 0;
    while (position < indices.count && !expr_uses_any(indices.items[position], vars))
        position++;
    return position;
}

static bool divide_predicate(const Divider *d, Exprs indices, Domain domain, const Expr *predicate,
                             Subspaces *result)
{
    Exprs conditions = {0};
    if (predicate)
        expr_conjuncts(d->arena, predicate, &conditions);
    Domain outer = {0};
    EACH (i, domain)
        if (exprs_find(d->inner_vars, domain.items[i].var) < 0)
            PUSH(d->arena, outer, domain.items[i]);
    Ints positions = {0};
    EACH (i, conditions)
        PUSH(d->arena, positions, first_guarded(d->arena, indices, domain, conditions.items[i]));

    result->outer_predicate = result->inner_predicate = expr_bool(d->arena, true);
    for (int position = 0; position <= indices.count; position++)
        EACH (i, conditions) {
            if (positions.items[i] != position)
                continue;
            const bool is_inner = expr_uses_any(conditions.items[i], d->inner_vars);
            if (is_inner && expr_uses_domain(conditions.items[i], outer))
                return false;
            const Expr **side = is_inner ? &result->inner_predicate : &result->outer_predicate;
            *side = expr_and(d->arena, *side, conditions.items[i]);
        }
    return true;
}

bool iter_map_divide(Analyzer *an, Exprs indices, Domain domain, Exprs inner, const Expr *predicate,
                     IterMapLevel level, bool drop_unit_iters, Subspaces *result)
{
    const Divider d = {an, analyzer_arena(an), inner};
    IterMap map;
    if (!iter_map_detect(an, indices, domain, predicate, level, drop_unit_iters, &map))
        return false;
    *result = (Subspaces){0};
    EACH (i, indices) {
        IterDivision division;
        if (!divide_index(&d, map.indices.items[i], indices.items[i]->dtype, &division))
            return false;
        PUSH(d.arena, result->indices, division);
    }
    return divide_predicate(&d, indices, domain, predicate, result);
}
