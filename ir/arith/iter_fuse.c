/* Sums as mixed-radix numerals.
 *
 * Let each digit d[k] lie in [0, radix[k]). Then the sum of weight[k] * d[k] takes every value from
 * 0 to its largest exactly if the digits can be ordered so that no weight exceeds the reach of
 * those below it, where reach[k] = weight[k] * radix[k]. It takes each value once if every weight
 * equals the reach below; with a smaller weight the numeral is redundant, as `i * 2 + r` is for r
 * < 3.
 *
 * A constraint such as `io * 4 + ii < 14` gives its own numeral a smaller radix. So where the order
 * arrives at the lowest term of a constraint, all its terms count as one digit. */
#include "ir/arith/iter_reader.h"

static bool has_one_value(IterSplit digit)
{
    return expr_is_int(digit.extent, 1);
}

static uint64_t magnitude(const Expr *constant)
{
    return constant->value < 0 ? -(uint64_t)constant->value : (uint64_t)constant->value;
}

/* A digit of one value adds no reach, so it goes below another of its weight. */
static bool is_less_significant(IterSplit a, IterSplit b)
{
    if (a.scale->kind != EXPR_INT || b.scale->kind != EXPR_INT)
        return iter_symbolic_factors(a.scale) < iter_symbolic_factors(b.scale);
    if (magnitude(a.scale) != magnitude(b.scale))
        return magnitude(a.scale) < magnitude(b.scale);
    return has_one_value(a) && !has_one_value(b);
}

int iter_least_significant(IterSplits digits)
{
    int least = 0;
    for (int i = 1; i < digits.count; i++)
        least = is_less_significant(digits.items[least], digits.items[i]) ? least : i;
    return least;
}

static int position_of(Analyzer *an, IterSplits terms, IterSplit digit)
{
    EACH (i, terms)
        if (iter_same_digits(an, terms.items[i], digit))
            return i;
    return -1;
}

/* A constraint may be built on an earlier one, and then speaks for both. */
static const IterConstraint *constraint_from(const IterReader *r, IterSplit lowest)
{
    const IterConstraint *widest = NULL;
    EACH (i, r->constraints) {
        const IterConstraint *c = &r->constraints.items[i];
        if (iter_same_digits(r->an, c->terms.items[0], lowest) &&
            (!widest || c->terms.count >= widest->terms.count))
            widest = c;
    }
    return widest;
}

/* Takes a digit out of `rest`: the term at `position`, or the constraint that starts there, by
 * w * terms = w * digit + w * offset. False if its other terms are not there in proportion. */
static bool take_digit(IterReader *r, IterSum *rest, int position, IterSplit *digit)
{
    Arena *arena = r->arena;
    *digit = rest->splits.items[position];
    const IterConstraint *constraint = constraint_from(r, *digit);
    if (!constraint) {
        REMOVE(arena, rest->splits, position);
        return true;
    }
    const Expr *weight = digit->scale;
    EACH (i, constraint->terms) {
        const IterSplit term = constraint->terms.items[i];
        const int at = position_of(r->an, rest->splits, term);
        if (at < 0 ||
            !iter_equal(r->an, rest->splits.items[at].scale, expr_mul(arena, term.scale, weight)))
            return false;
        REMOVE(arena, rest->splits, at);
    }
    rest->base = expr_add(arena, rest->base, expr_mul(arena, constraint->offset, weight));
    *digit = iter_whole(arena, &constraint->node->iter);
    return true;
}

/* The digit whose weight is `reach`, or -1. */
static int adjacent_digit(Analyzer *an, IterSplits digits, const Expr *reach)
{
    int found = -1;
    EACH (i, digits)
        if ((found < 0 || !has_one_value(digits.items[found]) || has_one_value(digits.items[i])) &&
            iter_equal(an, digits.items[i].scale, reach))
            found = i;
    return found;
}

/* The heaviest digit whose weight is within `reach`, or -1. */
static int redundant_digit(Analyzer *an, IterSplits digits, const Expr *reach)
{
    Arena *arena = analyzer_arena(an);
    int found = -1;
    for (int i = digits.count - 1; i >= 0; i--) {
        const Expr *weight = digits.items[i].scale;
        if (const_bounds(an, weight).min >= 0 && can_prove(an, expr_le(arena, weight, reach)) &&
            (found < 0 || can_prove(an, expr_lt(arena, digits.items[found].scale, weight))))
            found = i;
    }
    return found;
}

bool iter_numeral(IterReader *r, IterSplits terms, Numeral *numeral)
{
    Arena *arena = r->arena;
    int next = iter_least_significant(terms);
    const Expr *unit = terms.items[next].scale, *zero = expr_int(arena, unit->dtype, 0);
    if (expr_is_int(unit, 0))
        return false;

    /* Weights and reaches count in units. `slack` is how far the weights fall short, in all. */
    const Expr *weight = expr_int(arena, unit->dtype, 1), *reach, *slack = zero;
    IterSum rest = {terms, zero};
    IterSplits digits = {NEW_ARRAY(arena, IterSplit, terms.count) + terms.count, 0, 0};
    for (;;) {
        IterSplit digit;
        if (!take_digit(r, &rest, next, &digit))
            return false;
        const bool keeps_text = weight->kind != EXPR_INT && expr_is_int(unit, 1) &&
                                !node_of(digit.source)->is_constrained;
        digit.scale = keeps_text ? simplify(r->an, digit.scale) : weight;
        *--digits.items = digit;
        digits.count++;
        weight = reach = iter_product(arena, digit.extent, weight);
        if (rest.splits.count == 0)
            break;
        if ((next = adjacent_digit(r->an, rest.splits, iter_product(arena, unit, reach))) >= 0)
            continue;
        if (r->level == ITER_MAP_BIJECTIVE || !expr_is_int(unit, 1) ||
            (next = redundant_digit(r->an, rest.splits, reach)) < 0)
            return false;
        weight = rest.splits.items[next].scale;
        slack = expr_add(arena, slack, expr_sub(arena, reach, weight));
    }
    *numeral = (Numeral){{NULL, {digits, zero}, expr_add(arena, reach, slack)},
                         unit,
                         rest.base,
                         !expr_is_int(slack, 0)};
    return true;
}

bool iter_fuse(IterReader *r, IterSum *sum)
{
    const IterSum joined = iter_sum_join_digits(r->an, *sum);
    if (!joined.splits.count ||
        (joined.splits.count == 1 && !constraint_from(r, joined.splits.items[0]))) {
        *sum = joined;
        return true;
    }
    Numeral numeral;
    if (!iter_numeral(r, joined.splits, &numeral))
        return false;
    IterSplit fused = numeral.value.sum.splits.items[0];
    if (numeral.value.sum.splits.count > 1) {
        IterNode *node = iter_node_of_sum(r, numeral.value.sum, numeral.value.extent);
        node->overlaps = numeral.is_redundant;
        fused = iter_whole(r->arena, &node->iter);
    }
    fused.scale = numeral.unit;
    *sum = iter_sum_of(r->arena, fused, expr_add(r->arena, joined.base, numeral.offset));
    return true;
}
