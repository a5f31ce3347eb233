/* Fusing the splits of a sum into one iterator, and the guards that shorten a fusion.
 *
 * Splits fuse when they stack up: each scale is the span of all the splits below it. A tail guard
 * such as `io * 4 + ii < 14` makes its sum an iterator of 14 values, which then stacks as a whole.
 */
#include "ir/arith/iter_reader.h"

IterNode *iter_node_new(IterReader *r, Iter iter)
{
    IterNode *node = NEW(r->arena, IterNode);
    node->iter = iter;
    node->count = iter.extent;
    PUSH(r->arena, r->nodes, node);
    return node;
}

static bool same_sum(Analyzer *an, IterSum a, IterSum b)
{
    if (a.splits.count != b.splits.count)
        return false;
    EACH (i, a.splits)
        if (!iter_same_digits(an, a.splits.items[i], b.splits.items[i]) ||
            !iter_equal(an, a.splits.items[i].scale, b.splits.items[i].scale))
            return false;
    return iter_equal(an, a.base, b.base);
}

IterNode *iter_node_of_sum(IterReader *r, IterSum sum, const Expr *extent)
{
    EACH (i, r->nodes)
        if (!r->nodes.items[i]->guarded && same_sum(r->an, r->nodes.items[i]->iter.sum, sum))
            return r->nodes.items[i];
    return iter_node_new(r, (Iter){NULL, sum, extent});
}

/* A fusion being built, from its lowest digit up. Scales are in multiples of `unit`. */
typedef struct {
    IterSplits splits; /* of the sum; those already stacked have no source */
    int left;
    const Expr *unit;
    IterSplits stacked;
    const Expr *span;    /* the scale that the next split should have */
    const Expr *overlap; /* what splits with a smaller scale than that leave to add to the extent */
    const Expr *offset;  /* of the guarded parts, not in multiples of `unit` */
} Stack;

static bool is_unit(IterSplit split)
{
    return expr_is_int(split.extent, 1);
}

static uint64_t magnitude(const Expr *constant)
{
    return constant->value < 0 ? -(uint64_t)constant->value : (uint64_t)constant->value;
}

/* Among equal scales a split of one value goes lower, since the next may then have that scale too.
 */
static bool goes_lower(IterSplit a, IterSplit b)
{
    if (a.scale->kind != EXPR_INT || b.scale->kind != EXPR_INT)
        return iter_symbolic_factors(a.scale) < iter_symbolic_factors(b.scale);
    if (magnitude(a.scale) != magnitude(b.scale))
        return magnitude(a.scale) < magnitude(b.scale);
    return is_unit(a) && !is_unit(b);
}

static int lowest_split(IterSplits splits)
{
    int lowest = splits.count - 1;
    for (int i = lowest - 1; i >= 0; i--)
        if (goes_lower(splits.items[i], splits.items[lowest]))
            lowest = i;
    return lowest;
}

static int split_with_scale(Analyzer *an, IterSplits splits, const Expr *scale)
{
    int found = -1;
    for (int i = splits.count - 1; i >= 0; i--) {
        const IterSplit split = splits.items[i];
        if (!split.source || (found >= 0 && !is_unit(split)) || !iter_equal(an, split.scale, scale))
            continue;
        if (is_unit(split))
            return i;
        found = i;
    }
    return found;
}

/* The split with the largest positive scale that leaves no gap above `span`. */
static int overlapping_split(Analyzer *an, IterSplits splits, const Expr *span)
{
    Arena *arena = analyzer_arena(an);
    int found = -1;
    for (int i = splits.count - 1; i >= 0; i--) {
        const Expr *scale = splits.items[i].scale;
        if (splits.items[i].source && const_bounds(an, scale).min >= 0 &&
            can_prove(an, expr_le(arena, scale, span)) &&
            (found < 0 || can_prove(an, expr_lt(arena, splits.items[found].scale, scale))))
            found = i;
    }
    return found;
}

static const IterGuard *longest_guard_from(const IterReader *r, IterSplit lowest)
{
    const IterGuard *longest = NULL;
    EACH (i, r->guards) {
        const IterGuard *guard = &r->guards.items[i];
        if (iter_same_digits(r->an, guard->digits.items[0], lowest) &&
            (!longest || guard->digits.count >= longest->digits.count))
            longest = guard;
    }
    return longest;
}

static bool take_digit(IterReader *r, Stack *stack, IterSplit digit, const Expr *scale)
{
    EACH (i, stack->splits) {
        IterSplit *split = &stack->splits.items[i];
        if (iter_same_digits(r->an, *split, digit) &&
            iter_equal(r->an, split->scale, expr_mul(r->arena, digit.scale, scale))) {
            split->source = NULL;
            stack->left--;
            return true;
        }
    }
    return false;
}

/* Stacks a split at the given scale, together with the other digits of a guard that starts there.
 */
static bool stack_split(IterReader *r, Stack *stack, int position, const Expr *scale)
{
    Arena *arena = r->arena;
    IterSplit part = stack->splits.items[position];
    const Expr *own_scale = part.scale;
    const IterGuard *guard = longest_guard_from(r, part);
    if (guard) {
        EACH (i, guard->digits)
            if (!take_digit(r, stack, guard->digits.items[i], own_scale))
                return false;
        part = iter_whole(arena, &guard->node->iter);
        stack->offset = expr_add(arena, stack->offset, expr_mul(arena, guard->offset, own_scale));
    } else {
        stack->splits.items[position].source = NULL;
        stack->left--;
    }
    const bool as_written = !guard && scale->kind != EXPR_INT && expr_is_int(stack->unit, 1);
    part.scale = as_written ? simplify(r->an, own_scale) : scale;
    PUSH(arena, stack->stacked, part);
    stack->span = iter_product(arena, part.extent, scale);
    return true;
}

static bool stack_all(IterReader *r, IterSplits splits, Stack *stack)
{
    Arena *arena = r->arena;
    UNSHARE(arena, splits);
    const int lowest = lowest_split(splits);
    const Expr *unit = splits.items[lowest].scale, *zero = expr_int(arena, unit->dtype, 0);
    *stack = (Stack){splits, splits.count, unit, {0}, NULL, zero, zero};
    if (expr_is_int(unit, 0) || !stack_split(r, stack, lowest, expr_int(arena, unit->dtype, 1)))
        return false;
    while (stack->left > 0) {
        const Expr *scale = stack->span;
        int next = split_with_scale(r->an, splits, iter_product(arena, unit, scale));
        if (next < 0) {
            if (r->level == ITER_MAP_BIJECTIVE || !expr_is_int(unit, 1) ||
                (next = overlapping_split(r->an, splits, scale)) < 0)
                return false;
            scale = splits.items[next].scale;
            stack->overlap = expr_add(arena, stack->overlap, expr_sub(arena, stack->span, scale));
        }
        if (!stack_split(r, stack, next, scale))
            return false;
    }
    return true;
}

static Iter stacked_iter(Arena *arena, const Stack *stack)
{
    Iter iter = {.sum.base = expr_int(arena, stack->unit->dtype, 0),
                 .extent = expr_add(arena, stack->span, stack->overlap)};
    for (int i = stack->stacked.count - 1; i >= 0; i--)
        PUSH(arena, iter.sum.splits, stack->stacked.items[i]);
    return iter;
}

bool iter_fuse(IterReader *r, IterSum *sum)
{
    const IterSum joined = iter_sum_join_digits(r->an, *sum);
    if (joined.splits.count == 0 ||
        (joined.splits.count == 1 && !longest_guard_from(r, joined.splits.items[0]))) {
        *sum = joined;
        return true;
    }
    Stack stack;
    if (!stack_all(r, joined.splits, &stack))
        return false;
    IterSplit fused = stack.stacked.items[0];
    if (stack.stacked.count > 1) {
        const Iter iter = stacked_iter(r->arena, &stack);
        IterNode *node = iter_node_of_sum(r, iter.sum, iter.extent);
        node->overlaps = !expr_is_int(stack.overlap, 0);
        fused = iter_whole(r->arena, &node->iter);
    }
    fused.scale = stack.unit;
    *sum = iter_sum_of(r->arena, fused, expr_add(r->arena, joined.base, stack.offset));
    return true;
}

/* min <= value < end; one of the two bounds is NULL. */
typedef struct {
    const Expr *value, *min, *end;
    int size; /* of `value`, in nodes */
} Limit;
typedef LIST_OF(Limit) Limits;

static int size_of(const Expr *e)
{
    return e->kind == EXPR_BINARY ? 1 + size_of(e->a) + size_of(e->b) : 1;
}

/* Sorts the terms of `e` into those that vary, on the left, and the others, moved to the right. */
static void separate_terms(const IterReader *r, const Expr *e, bool positive, const Expr *side[2])
{
    if (expr_is_op(e, OP_ADD) || expr_is_op(e, OP_SUB)) {
        separate_terms(r, e->a, positive, side);
        separate_terms(r, e->b, positive == (e->op == OP_ADD), side);
        return;
    }
    const bool right = !expr_uses_domain(e, r->domain);
    side[right] = expr_op(r->arena, positive != right ? OP_ADD : OP_SUB, side[right], e);
}

static bool read_comparison(const IterReader *r, const Expr *e, Limit *limit)
{
    Arena *arena = r->arena;
    if (e->kind != EXPR_BINARY || e->op < OP_LT || e->op > OP_GE || !dtype_is_integer(e->a->dtype))
        return false;
    const Expr *side[2] = {e->a, e->b};
    const bool left_varies = expr_uses_domain(e->a, r->domain);
    if (left_varies && expr_uses_domain(e->b, r->domain)) {
        side[0] = side[1] = expr_int(arena, e->a->dtype, 0);
        separate_terms(r, expr_sub(arena, e->a, e->b), true, side);
        side[0] = simplify(r->an, side[0]);
        side[1] = simplify(r->an, side[1]);
    }
    const bool from_above = (e->op == OP_LT || e->op == OP_LE) == left_varies;
    const bool strict = e->op == OP_LT || e->op == OP_GT;
    const Expr *bound = expr_op_int(arena, OP_ADD, side[left_varies], strict != from_above);
    *limit = (Limit){side[!left_varies], from_above ? NULL : bound, from_above ? bound : NULL, 0};
    limit->size = size_of(limit->value);
    return true;
}

static bool is_nothing(const Expr *extent)
{
    return extent->kind == EXPR_INT && extent->value <= 0;
}

static bool narrow_variable(IterReader *r, Limit limit)
{
    Arena *arena = r->arena;
    UNSHARE(arena, r->domain);
    Range *range = &r->domain.items[domain_find(r->domain, limit.value)].range;
    const Expr *end = expr_add(arena, range->min, range->extent);
    if (limit.min)
        range->min = expr_max(arena, range->min, limit.min);
    else
        end = expr_min(arena, end, limit.end);
    range->extent = expr_sub(arena, end, range->min);
    return !is_nothing(range->extent);
}

static const Expr *earlier_end(Analyzer *an, const Expr *limit, const Expr *end)
{
    Arena *arena = analyzer_arena(an);
    if (limit->kind != EXPR_INT || end->kind != EXPR_INT) {
        if (can_prove(an, expr_le(arena, limit, end)))
            return limit;
    }
    return expr_min(arena, limit, end);
}

static IterSplits lowest_first(Arena *arena, IterSplits splits)
{
    IterSplits digits = {0};
    const int lowest = lowest_split(splits);
    PUSH(arena, digits, splits.items[lowest]);
    EACH (i, splits)
        if (i != lowest)
            PUSH(arena, digits, splits.items[i]);
    return digits;
}

static bool add_guard(IterReader *r, Limit limit)
{
    Arena *arena = r->arena;
    const IterSum sum = iter_sum_join_digits(r->an, iter_read(r, limit.value));
    if (r->failed || sum.splits.count == 0)
        return !r->failed && can_prove(r->an, limit.min ? expr_ge(arena, sum.base, limit.min)
                                                        : expr_lt(arena, sum.base, limit.end));
    Stack stack;
    if (!stack_all(r, sum.splits, &stack) || !expr_is_int(stack.unit, 1))
        return false;

    Iter iter = stacked_iter(arena, &stack);
    bool overlaps = !expr_is_int(stack.overlap, 0);
    const IterNode *only = node_of(stack.stacked.items[0].source);
    if (stack.stacked.count == 1 && only->guarded &&
        longest_guard_from(r, sum.splits.items[lowest_split(sum.splits)])) {
        iter = only->iter; /* a second bound on the same sum */
        overlaps = only->overlaps;
    }
    const Expr *min = stack.offset, *end = expr_add(arena, min, iter.extent);
    if (limit.min) {
        min = expr_max(arena, expr_sub(arena, limit.min, sum.base), min);
        iter.sum.base = expr_sub(arena, iter.sum.base, expr_sub(arena, min, stack.offset));
    } else {
        end = earlier_end(r->an, expr_sub(arena, limit.end, sum.base), end);
    }
    iter.extent = expr_sub(arena, end, min);
    IterNode *node = iter_node_new(r, iter);
    node->guarded = true;
    node->overlaps = overlaps;
    PUSH(arena, r->guards, (IterGuard){lowest_first(arena, sum.splits), node, min});
    return !is_nothing(iter.extent);
}

bool iter_read_predicate(IterReader *r, const Expr *predicate)
{
    Exprs conditions = {0};
    expr_conjuncts(r->arena, predicate, &conditions);
    Limits limits = {0};
    EACH (i, conditions) {
        Limit limit;
        if (!read_comparison(r, conditions.items[i], &limit))
            return false;
        if (conditions.items[i]->mentions && !expr_uses_domain(limit.value, r->domain))
            continue;
        if (limit.value->kind == EXPR_VAR) {
            if (!narrow_variable(r, limit))
                return false;
            continue;
        }
        /* Smaller sums come first: a guard may hold an earlier one among its digits. */
        PUSH(r->arena, limits, limit);
        for (int j = limits.count - 1; j > 0 && limits.items[j - 1].size > limit.size; j--) {
            limits.items[j] = limits.items[j - 1];
            limits.items[j - 1] = limit;
        }
    }
    EACH (i, limits)
        if (!add_guard(r, limits.items[i]))
            return false;
    return true;
}
