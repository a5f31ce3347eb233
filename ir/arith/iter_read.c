/* From an expression to an iterator sum.
 *
 * Sums and multiples are linear. A division or a remainder cuts an iterator between two digits;
 * where the cut is not on a tile boundary, the iterator is moved up and its extent rounded, and the
 * values so added are its padding. */
#include "ir/arith/iter_reader.h"

#include "ir/visit.h"

IterReader iter_reader(Analyzer *an, Domain domain, IterMapLevel level, bool drop_unit_iters)
{
    Arena *arena = analyzer_arena(an);
    IterReader r = {.an = an,
                    .arena = arena,
                    .domain = domain,
                    .level = level,
                    .drop_unit_iters = drop_unit_iters,
                    .leaves = NEW_ARRAY(arena, IterNode *, domain.count)};
    EACH (i, domain)
        r.mentions |= domain.items[i].var->mentions;
    return r;
}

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
        if (!r->nodes.items[i]->is_constrained && same_sum(r->an, r->nodes.items[i]->iter.sum, sum))
            return r->nodes.items[i];
    return iter_node_new(r, (Iter){NULL, sum, extent});
}

static IterSum invariant(const Expr *e)
{
    return (IterSum){.base = e};
}

static IterSum unreadable(IterReader *r, const Expr *e)
{
    r->failed = true;
    return invariant(e);
}

static IterSum read_var(IterReader *r, const Expr *var)
{
    const int position = domain_find(r->domain, var);
    if (position < 0)
        return invariant(var);
    const Range range = r->domain.items[position].range;
    const Expr *min = expr_convert(r->arena, var->dtype, range.min);
    if (r->drop_unit_iters && expr_is_int(range.extent, 1))
        return invariant(min);
    if (!r->leaves[position]) {
        const Expr *base = expr_is_int(min, 0) ? min : expr_negate(r->arena, min);
        r->leaves[position] = iter_node_new(r, (Iter){var, invariant(base), range.extent});
    }
    return iter_sum_of(r->arena, iter_whole(r->arena, &r->leaves[position]->iter), min);
}

/* (split + base), about to be divided; the split's scale is kept aside. */
typedef struct {
    IterSplit split;
    const Expr *base, *divisor;
} Cut;

/* (x * s + b * s) and (d * s) have the quotient of (x + b) and d, and s times their remainder. */
static bool cancel_scale(IterReader *r, Cut *cut)
{
    const Expr *scale = cut->split.scale;
    if (expr_is_int(scale, 1))
        return true;
    if ((scale->kind == EXPR_INT && scale->value <= 0) ||
        !iter_divisible(r->an, cut->divisor, scale) || !iter_divisible(r->an, cut->base, scale))
        return false;
    cut->divisor = iter_quotient(r->an, cut->divisor, scale);
    cut->base = iter_quotient(r->an, cut->base, scale);
    cut->split.scale = expr_int(r->arena, scale->dtype, 1);
    return true;
}

static const Expr *common_multiple(IterReader *r, const Expr *a, const Expr *b)
{
    if (!a || iter_divisible(r->an, b, a))
        return b;
    if (iter_divisible(r->an, a, b))
        return a;
    if (a->kind == EXPR_INT && b->kind == EXPR_INT)
        return expr_op_int(r->arena, OP_MUL, a, b->value / int_gcd(a->value, b->value));
    return iter_product(r->arena, a, b);
}

/* The part of the base that moves into the iterator, so that the divisor divides the rest. It is
 * the amount by which another index has moved that iterator, if that will do. */
static const Expr *misalignment(IterReader *r, const Cut *cut)
{
    const IterNode *node = node_of(cut->split.source);
    const Expr *lower = cut->split.lower_factor;
    if (!node->origin && node->shift && iter_divisible(r->an, node->shift, lower)) {
        const Expr *known = iter_quotient(r->an, node->shift, lower);
        if (iter_divisible(r->an, expr_sub(r->arena, cut->base, known), cut->divisor))
            return known;
    }
    if (expr_is_int(cut->base, 0))
        return cut->base;
    return simplify(r->an, expr_floormod(r->arena, cut->base, cut->divisor));
}

static const Iter *moved_up(IterReader *r, IterNode *node, const Expr *shift)
{
    Arena *arena = r->arena;
    if (node->origin) {
        shift = simplify(r->an, expr_add(arena, node->shift, shift));
        node = node->origin;
    }
    if (node->shift && !iter_equal(r->an, node->shift, shift))
        r->shifts_differ = true;
    if (!node->shift || can_prove(r->an, expr_lt(arena, node->shift, shift)))
        node->shift = shift;
    IterNode *moved = iter_node_of_sum(r, iter_sum_of(arena, iter_whole(arena, &node->iter), shift),
                                       expr_add(arena, node->count, shift));
    moved->origin = node;
    moved->shift = shift;
    moved->count = node->count;
    moved->ragged = true;
    return &moved->iter;
}

/* Leaves a split whose extent, like the base, the divisor divides. */
static void align_to_tiles(IterReader *r, Cut *cut, Op op)
{
    Arena *arena = r->arena;
    IterSplit *split = &cut->split;
    const Expr *before = misalignment(r, cut);
    const bool periodic = iter_divisible(r->an, split->extent, cut->divisor);
    if (!periodic || !expr_is_int(before, 0)) {
        /* Lower digits wrap around, so they cannot be lengthened where they stand. */
        if (!split->leading && !(periodic && op == OP_FLOORMOD)) {
            const IterSum alone = iter_sum_of(arena, *split, expr_int(arena, before->dtype, 0));
            *split = iter_whole(arena, &iter_node_of_sum(r, alone, split->extent)->iter);
        }
        if (!expr_is_int(before, 0))
            split->source =
                moved_up(r, node_of(split->source), expr_mul(arena, before, split->lower_factor));
        const Expr *end = expr_add(arena, before, split->extent);
        split->extent = iter_divisible(r->an, end, cut->divisor)
                            ? simplify(r->an, end)
                            : iter_round_up(r->an, end, cut->divisor);
        cut->base = expr_sub(arena, cut->base, before);
        node_of(split->source)->ragged = true;
    }
    IterNode *node = node_of(split->source);
    node->alignment =
        common_multiple(r, node->alignment, iter_product(arena, cut->divisor, split->lower_factor));
}

static bool divide(IterReader *r, Cut cut, IterSum *result)
{
    Arena *arena = r->arena;
    if (!expr_is_int(cut.split.scale, 1) && iter_divisible(r->an, cut.split.scale, cut.divisor) &&
        iter_divisible(r->an, cut.base, cut.divisor)) {
        cut.split.scale = iter_quotient(r->an, cut.split.scale, cut.divisor);
        *result = iter_sum_of(arena, cut.split, expr_floordiv(arena, cut.base, cut.divisor));
        return true;
    }
    if (!cancel_scale(r, &cut))
        return false;
    align_to_tiles(r, &cut, OP_FLOORDIV);
    cut.split.lower_factor = expr_mul(arena, cut.split.lower_factor, cut.divisor);
    cut.split.extent = iter_quotient(r->an, cut.split.extent, cut.divisor);
    *result = iter_sum_of(arena, cut.split, iter_quotient(r->an, cut.base, cut.divisor));
    return true;
}

static bool take_remainder(IterReader *r, Cut cut, IterSum *result)
{
    const Expr *scale = cut.split.scale, *zero = expr_int(r->arena, cut.base->dtype, 0);
    if (!expr_is_int(scale, 1) && iter_divisible(r->an, scale, cut.divisor) &&
        iter_divisible(r->an, cut.base, cut.divisor)) {
        *result = invariant(zero);
        return true;
    }
    if (!cancel_scale(r, &cut))
        return false;
    align_to_tiles(r, &cut, OP_FLOORMOD);
    cut.split.leading = cut.split.leading && iter_equal(r->an, cut.split.extent, cut.divisor);
    cut.split.extent = cut.divisor;
    cut.split.scale = scale;
    *result = iter_sum_of(r->arena, cut.split, zero);
    return true;
}

static IterSum read_cut(IterReader *r, const Expr *e, IterSum dividend, const Expr *divisor)
{
    if (expr_is_int(divisor, 1))
        return e->op == OP_FLOORDIV ? dividend : invariant(expr_int(r->arena, e->dtype, 0));
    if ((divisor->kind == EXPR_INT && divisor->value <= 0) ||
        (dividend.splits.count > 1 && !iter_fuse(r, &dividend)))
        return unreadable(r, e);
    const Cut cut = {dividend.splits.items[0], dividend.base, divisor};
    const Expr *below = cut.split.lower_factor;
    int64_t period;
    if (below->kind == EXPR_INT && divisor->kind == EXPR_INT &&
        (__builtin_mul_overflow(below->value, divisor->value, &period) ||
         !dtype_holds(e->dtype, period)))
        return unreadable(r, e);
    IterSum result;
    const bool done =
        e->op == OP_FLOORDIV ? divide(r, cut, &result) : take_remainder(r, cut, &result);
    return done ? result : unreadable(r, e);
}

static IterSum read_binary(IterReader *r, const Expr *e)
{
    enum { MOST_DIGITS = 512 }; /* more than loops can be nested; digits are compared in pairs */
    const IterSum a = iter_read(r, e->a), b = iter_read(r, e->b);
    const bool is_cut = e->op == OP_FLOORDIV || e->op == OP_FLOORMOD;
    if (!a.splits.count && !b.splits.count)
        return invariant(is_cut && r->is_for_text && e->mentions && !expr_is_int(b.base, 1)
                             ? e
                             : expr_op(r->arena, e->op, a.base, b.base));
    if (e->op == OP_ADD || e->op == OP_SUB)
        return a.splits.count + b.splits.count > MOST_DIGITS ? unreadable(r, e)
                                                             : iter_sum_add(r->an, e->op, a, b);
    if (e->op == OP_MUL && !a.splits.count)
        return iter_sum_scale(r->arena, b, a.base);
    if (b.splits.count)
        return unreadable(r, e);
    if (e->op == OP_MUL)
        return iter_sum_scale(r->arena, a, b.base);
    return is_cut ? read_cut(r, e, a, b.base) : unreadable(r, e);
}

typedef struct {
    Rewriter base;
    IterReader *reader;
} OperandReader;

/* An operand of anything but arithmetic can be read only if it does not vary. */
static const Expr *read_operand(Rewriter *rewriter, const Expr *e)
{
    IterReader *r = ((OperandReader *)rewriter)->reader;
    const IterSum sum = iter_read(r, e);
    return sum.splits.count ? unreadable(r, e).base : sum.base;
}

/* Steps refuse extents that overflow their type, so a cast between these keeps an iterator's value.
 */
static bool is_wide_index(DType dtype)
{
    return dtype_is_index(dtype) && dtype.bits >= 32;
}

IterSum iter_read(IterReader *r, const Expr *e)
{
    if (!(e->mentions & r->mentions) && e->kind != EXPR_BINARY)
        return invariant(e);
    if (e->kind == EXPR_VAR)
        return read_var(r, e);
    if (e->kind == EXPR_BINARY && dtype_is_index(e->dtype))
        return read_binary(r, e);
    if (e->kind == EXPR_CAST && is_wide_index(e->dtype) && is_wide_index(e->a->dtype) &&
        (!r->is_for_text || dtype_equal(e->dtype, e->a->dtype))) {
        IterSum sum = iter_read(r, e->a);
        sum.base = expr_convert(r->arena, e->dtype, sum.base);
        return sum;
    }
    OperandReader operands = {{.arena = r->arena, .expr = read_operand}, r};
    const Expr *mapped = expr_map(&operands.base, e);
    return invariant(r->is_for_text ? e : mapped);
}
