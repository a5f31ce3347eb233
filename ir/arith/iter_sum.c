/* The algebra of iterator sums, and their way back to expressions. */
#include "ir/arith/iter_reader.h"

bool iter_equal(Analyzer *an, const Expr *a, const Expr *b)
{
    if (a->kind == EXPR_INT && b->kind == EXPR_INT)
        return a->value == b->value;
    return a == b || can_prove_equal(an, a, b);
}

static void multiply_in(Arena *arena, const Expr *e, Exprs *symbols, const Expr **constant)
{
    if (expr_is_op(e, OP_MUL)) {
        multiply_in(arena, e->a, symbols, constant);
        multiply_in(arena, e->b, symbols, constant);
    } else if (e->kind == EXPR_INT) {
        *constant = *constant ? expr_mul(arena, *constant, e) : e;
    } else {
        PUSH(arena, *symbols, e);
    }
}

static const Expr *product_of(Arena *arena, Exprs symbols, const Expr *constant)
{
    const Expr *product = NULL;
    EACH (i, symbols)
        product = product ? expr_mul(arena, product, symbols.items[i]) : symbols.items[i];
    return product && constant ? expr_mul(arena, product, constant) : product ? product : constant;
}

static bool has_sum_factor(const Expr *e)
{
    if (expr_is_op(e, OP_MUL))
        return has_sum_factor(e->a) || has_sum_factor(e->b);
    return expr_is_op(e, OP_ADD) || expr_is_op(e, OP_SUB);
}

/* The largest constant that is known to divide `e`. */
static const Expr *content(Analyzer *an, const Expr *e)
{
    const Congruence known = congruence(an, e);
    return expr_int(analyzer_arena(an), e->dtype, int_gcd(known.coefficient, known.base));
}

/* The exact quotient by a divisor with a sum in it, found by cancelling factors that differ by a
 * constant: b * (n + 1) * 24 over n * 12 + 12 is b * 2. Or NULL. */
static const Expr *cancel_sums(Analyzer *an, const Expr *a, const Expr *divisor)
{
    if (!has_sum_factor(divisor))
        return NULL;
    Arena *arena = analyzer_arena(an);
    Exprs above = {0}, below = {0};
    const Expr *top = expr_int(arena, a->dtype, 1), *bottom = top;
    multiply_in(arena, a, &above, &top);
    multiply_in(arena, divisor, &below, &bottom);
    EACH (i, below) {
        const Expr *factor = below.items[i], *part = content(an, factor);
        int k = 0;
        while (k < above.count &&
               !can_prove_equal(an, expr_mul(arena, above.items[k], part),
                                expr_mul(arena, factor, content(an, above.items[k]))))
            k++;
        if (k == above.count)
            return NULL;
        top = expr_mul(arena, top, content(an, above.items[k]));
        bottom = expr_mul(arena, bottom, part);
        above.items[k] = above.items[--above.count];
    }
    if (top->kind != EXPR_INT || bottom->kind != EXPR_INT || bottom->value <= 0 ||
        top->value % bottom->value != 0)
        return NULL;
    return product_of(arena, above, expr_floordiv(arena, top, bottom));
}

bool iter_divisible(Analyzer *an, const Expr *a, const Expr *divisor)
{
    if (expr_is_int(divisor, 0))
        return false;
    if (a->kind == EXPR_INT && divisor->kind == EXPR_INT)
        return floor_mod(a->value, divisor->value) == 0;
    if (a == divisor || expr_is_int(a, 0) || expr_is_int(divisor, 1))
        return true;
    return can_prove_divisible(an, a, divisor);
}

const Expr *iter_quotient(Analyzer *an, const Expr *a, const Expr *divisor)
{
    Arena *arena = analyzer_arena(an);
    if (a == divisor)
        return expr_int(arena, a->dtype, 1);
    const Expr *ratio = cancel_sums(an, a, divisor);
    const Expr *quotient = ratio ? ratio : expr_floordiv(arena, a, divisor);
    quotient = quotient->kind == EXPR_INT ? quotient : simplify(an, quotient);
    const bool is_open = expr_is_op(quotient, OP_FLOORDIV) && quotient->b->kind != EXPR_INT;
    ratio = is_open ? exact_quotient(an, a, divisor) : NULL;
    return ratio ? simplify(an, ratio) : quotient;
}

const Expr *iter_round_up(Analyzer *an, const Expr *a, const Expr *step)
{
    Arena *arena = analyzer_arena(an);
    return simplify(an, expr_sub(arena, a, expr_floormod(arena, a, expr_negate(arena, step))));
}

const Expr *iter_product(Arena *arena, const Expr *a, const Expr *b)
{
    if (a->kind == EXPR_INT && b->kind == EXPR_INT)
        return expr_mul(arena, a, b);
    Exprs symbols = {0};
    const Expr *constant = NULL;
    multiply_in(arena, a, &symbols, &constant);
    multiply_in(arena, b, &symbols, &constant);
    return product_of(arena, symbols, constant);
}

int iter_symbolic_factors(const Expr *product)
{
    if (expr_is_op(product, OP_MUL))
        return iter_symbolic_factors(product->a) + iter_symbolic_factors(product->b);
    return product->kind != EXPR_INT;
}

IterSplit iter_whole(Arena *arena, const Iter *iter)
{
    const Expr *one = expr_int(arena, iter->var ? iter->var->dtype : iter->extent->dtype, 1);
    return (IterSplit){iter, one, iter->extent, one, true};
}

bool iter_same_digits(Analyzer *an, IterSplit a, IterSplit b)
{
    return a.source == b.source && iter_equal(an, a.lower_factor, b.lower_factor) &&
           iter_equal(an, a.extent, b.extent);
}

IterSum iter_sum_of(Arena *arena, IterSplit split, const Expr *base)
{
    return (IterSum){{arena_copy(arena, &split, sizeof split), 1, 0}, base};
}

IterSum iter_sum_add(Analyzer *an, Op add_or_sub, IterSum a, IterSum b)
{
    Arena *arena = analyzer_arena(an);
    IterSum sum = {a.splits, expr_op(arena, add_or_sub, a.base, b.base)};
    EACH (i, b.splits) {
        IterSplit term = b.splits.items[i];
        int like = 0;
        while (like < sum.splits.count && !iter_same_digits(an, sum.splits.items[like], term))
            like++;
        if (like < sum.splits.count) {
            UNSHARE(arena, sum.splits);
            IterSplit *both = &sum.splits.items[like];
            both->scale = expr_op(arena, add_or_sub, both->scale, term.scale);
            continue;
        }
        if (add_or_sub == OP_SUB)
            term.scale = expr_sub(arena, expr_int(arena, term.scale->dtype, 0), term.scale);
        PUSH(arena, sum.splits, term);
    }
    return sum;
}

IterSum iter_sum_scale(Arena *arena, IterSum sum, const Expr *factor)
{
    sum.base = expr_mul(arena, sum.base, factor);
    if (expr_is_int(factor, 0))
        return (IterSum){.base = sum.base};
    UNSHARE(arena, sum.splits);
    EACH (i, sum.splits)
        sum.splits.items[i].scale = expr_mul(arena, sum.splits.items[i].scale, factor);
    return sum;
}

static bool stands_next_above(Analyzer *an, IterSplit high, IterSplit low)
{
    Arena *arena = analyzer_arena(an);
    return high.source == low.source &&
           iter_equal(an, high.scale, iter_product(arena, low.extent, low.scale)) &&
           iter_equal(an, high.lower_factor, iter_product(arena, low.lower_factor, low.extent));
}

static bool join_one_pair(Analyzer *an, IterSplits *splits)
{
    Arena *arena = analyzer_arena(an);
    for (int low = splits->count - 1; low >= 0; low--) {
        for (int high = splits->count - 1; high >= 0; high--) {
            IterSplit joined = splits->items[low];
            if (high == low || !stands_next_above(an, splits->items[high], joined))
                continue;
            joined.extent = iter_product(arena, splits->items[high].extent, joined.extent);
            joined.leading = splits->items[high].leading;
            IterSplits rest = {0};
            EACH (i, *splits) {
                if (i == (low > high ? low : high))
                    PUSH(arena, rest, joined);
                else if (i != low && i != high)
                    PUSH(arena, rest, splits->items[i]);
            }
            *splits = rest;
            return true;
        }
    }
    return false;
}

/* x // 4 * 4 + x % 4  =>  x */
IterSum iter_sum_join_digits(Analyzer *an, IterSum sum)
{
    while (join_one_pair(an, &sum.splits))
        continue;
    return sum;
}

static const Expr *iter_expr(Analyzer *an, const Iter *iter)
{
    Arena *arena = analyzer_arena(an);
    if (iter->var)
        return expr_sub(arena, iter->var, simplify(an, expr_negate(arena, iter->sum.base)));
    return iter_sum_expr(an, iter->sum);
}

static const Expr *iter_split_expr(Analyzer *an, IterSplit split)
{
    Arena *arena = analyzer_arena(an);
    const Iter *source = split.source;
    const Expr *value = iter_expr(an, source);
    if (expr_is_int(split.lower_factor, 1) &&
        (split.leading || iter_equal(an, split.extent, source->extent)))
        return expr_mul(arena, value, split.scale);
    const Expr *period = iter_product(arena, split.extent, split.lower_factor);
    if (!split.leading && !iter_equal(an, source->extent, period))
        value = expr_floormod(arena, value, has_sum_factor(period) ? simplify(an, period) : period);
    else if (expr_is_int(split.extent, 1) && !expr_is_int(source->extent, 1))
        return expr_int(arena, value->dtype, 0);
    return expr_mul(arena, expr_floordiv(arena, value, split.lower_factor), split.scale);
}

const Expr *iter_sum_expr(Analyzer *an, IterSum sum)
{
    Arena *arena = analyzer_arena(an);
    const Expr *total = NULL;
    EACH (i, sum.splits) {
        const Expr *term = iter_split_expr(an, sum.splits.items[i]);
        total = total ? expr_add(arena, total, term) : term;
    }
    return total ? expr_add(arena, total, sum.base) : sum.base;
}

static int64_t constant_factor(const Expr *product)
{
    const Expr *last = expr_is_op(product, OP_MUL) ? product->b : product;
    return last->kind == EXPR_INT ? last->value : 1;
}

static bool has_larger_scale(IterSplit a, IterSplit b)
{
    if (constant_factor(a.scale) != constant_factor(b.scale))
        return constant_factor(a.scale) > constant_factor(b.scale);
    return iter_symbolic_factors(a.scale) > iter_symbolic_factors(b.scale);
}

IterSum iter_sum_normalize(Analyzer *an, const Expr *index, Domain domain)
{
    Arena *arena = analyzer_arena(an);
    IterReader reader = iter_reader(an, domain, ITER_MAP_UNCHECKED, true);
    IterSum sum = iter_sum_join_digits(an, iter_read(&reader, index));
    UNSHARE(arena, sum.splits);
    EACH (i, sum.splits) {
        IterSplit split = sum.splits.items[i];
        split.scale = iter_product(arena, split.scale, expr_int(arena, split.scale->dtype, 1));
        int place = i;
        for (; place > 0 && has_larger_scale(split, sum.splits.items[place - 1]); place--)
            sum.splits.items[place] = sum.splits.items[place - 1];
        sum.splits.items[place] = split;
    }
    return sum;
}
