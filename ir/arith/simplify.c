/* The simplifier's walk. Signed integers go through sums of digits; in any other expression only
 * the integer parts and the conditions change, so floating-point results stay exact. */
#include "ir/arith/engine.h"

#include "ir/visit.h"

/* Rewrites simplify their own results; past this depth an expression is left as it is. */
enum { NESTING_LIMIT = 200 };

static bool is_linear(const Expr *e)
{
    return expr_is_op(e, OP_ADD) || expr_is_op(e, OP_SUB) || expr_is_op_by_int(e, OP_MUL);
}

static bool is_summable(const Expr *e)
{
    return dtype_is_index(e->dtype) && !(e->holds & HAS_EFFECT);
}

typedef struct {
    Rewriter base;
    Analyzer *an;
} ChildSimplifier;

static const Expr *simplify_child(Rewriter *r, const Expr *e)
{
    return simplify_pass(((ChildSimplifier *)r)->an, e);
}

static const Expr *simplify_children(Analyzer *an, const Expr *e)
{
    return expr_map(&(ChildSimplifier){{.arena = an->arena, .expr = simplify_child}, an}.base, e);
}

static const Expr *simplify_given(Analyzer *an, const Expr *e, const Expr *condition)
{
    if (e->depth == 1)
        return simplify_pass(an, e);
    const int mark = analyzer_mark(an);
    analyzer_assume(an, condition);
    e = simplify_pass(an, e);
    analyzer_restore(an, mark);
    return e;
}

static const Expr *simplify_choice(Analyzer *an, const Expr *e)
{
    const bool is_select = e->kind == EXPR_SELECT;
    const Expr *condition = simplify_pass(an, choice_condition(e));
    const Expr *yes = choice_arm(e, true), *no = choice_arm(e, false);
    if (condition->kind == EXPR_INT)
        return simplify_pass(an, condition->value ? yes : no);
    if (condition->dtype.lanes != 1)
        return simplify_children(an, e);
    yes = simplify_given(an, yes, condition);
    no = simplify_given(an, no, negation(an, condition));
    if (!is_select)
        return expr_call(an->arena, e->dtype, e->builtin, EXPRS(condition, yes, no));
    return yes == no ? yes : expr_select(an->arena, condition, yes, no);
}

static const Expr *simplify_condition(Analyzer *an, const Expr *e)
{
    const Expr *a = simplify_pass(an, e->a);
    if (e->kind == EXPR_NOT) {
        const Expr *negated = negation(an, a);
        e = negated->kind == EXPR_NOT ? negated : simplify_pass(an, negated);
    } else if (e->op == OP_AND || e->op == OP_OR) {
        e = simplify_connective(an, e->op, a, simplify_pass(an, e->b));
    } else {
        e = simplify_comparison(an, e->op, a, simplify_pass(an, e->b));
    }
    if (e->kind == EXPR_INT || e->mentions & ~an->assumed || e->dtype.lanes != 1)
        return e;
    const bool holds = is_assumed(an, e);
    return holds || is_assumed(an, negation(an, e)) ? expr_bool(an->arena, holds) : e;
}

/* Anything that is not integer arithmetic at its root. */
static const Expr *simplify_other(Analyzer *an, const Expr *e)
{
    if (e->kind == EXPR_VAR) {
        const Fact *binding = binding_of(an, e);
        return binding && binding->kind == FACT_VALUE ? binding->value : e;
    }
    if (e->holds & HAS_EFFECT) {
        e = simplify_children(an, e);
        return expr_is_call(e, BUILTIN_IF_THEN_ELSE)
                   ? expr_if_then_else(an->arena, e->args.items[0], e->args.items[1],
                                       e->args.items[2])
                   : e;
    }
    if (e->kind == EXPR_NOT || (e->kind == EXPR_BINARY && e->op >= OP_EQ))
        return simplify_condition(an, e);
    if (expr_is_choice(e))
        return simplify_choice(an, e);
    e = simplify_children(an, e);
    if (e->kind == EXPR_CAST && (e->a->kind == EXPR_INT || dtype_equal(e->dtype, e->a->dtype)) &&
        (dtype_is_float(e->dtype) || e->a->kind != EXPR_INT || dtype_holds(e->dtype, e->a->value)))
        return expr_convert(an->arena, e->dtype, e->a);
    if (e->kind == EXPR_BINARY && dtype_is_integer(e->dtype) && !expr_is_int(e->b, 0))
        return expr_op(an->arena, e->op, e->a, e->b);
    if (expr_is_call(e, BUILTIN_LIKELY) && e->args.items[0]->kind == EXPR_INT)
        return e->args.items[0];
    return e;
}

/* A cast that loses nothing goes onto each index. */
static Sum cast_sum(Analyzer *an, DType dtype, const Expr *operand)
{
    const Sum sum = sum_of(an, operand);
    bool fits = dtype.bits >= operand->dtype.bits;
    if (!fits) {
        fits = bounds_fit(sum_bounds(an, sum), dtype);
        EACH (i, sum.terms)
            fits = fits && bounds_fit(const_bounds(an, sum.terms.items[i].index), dtype);
    }
    if (!fits)
        return sum_of_atom(an, expr_cast(an->arena, dtype, sum_expr(an, sum)));
    Sum result = {.constant = sum.constant, .dtype = dtype};
    EACH (i, sum.terms) {
        Term term = sum.terms.items[i];
        term.index = expr_convert(an->arena, dtype, term.index);
        sum_add_term(an, &result, term);
    }
    return result;
}

/* Division towards zero agrees with division downwards where it is exact, and for non-negatives. */
static Sum truncating_sum(Analyzer *an, const Expr *e)
{
    const Sum a = sum_of(an, e->a), b = sum_of(an, e->b);
    if (b.terms.count == 0 && b.constant > 0) {
        const Sum rest = sum_floormod(an, a, b);
        const Sum result = e->op == OP_MOD ? rest : sum_floordiv(an, a, b);
        bool is_plain = true;
        EACH (i, result.terms)
            is_plain = is_plain && term_is_whole(result.terms.items[i]);
        if (sum_is_zero(rest) || (is_plain && sum_bounds(an, a).min >= 0))
            return result;
    }
    return sum_of_atom(an, simplify_other(an, e));
}

static Sum operation_sum(Analyzer *an, const Expr *e)
{
    if (e->kind == EXPR_CAST && dtype_is_index(e->a->dtype))
        return cast_sum(an, e->dtype, e->a);
    if (e->kind == EXPR_BINARY && e->op >= OP_MUL && e->op <= OP_MAX) {
        if (e->op == OP_DIV || e->op == OP_MOD)
            return truncating_sum(an, e);
        const Sum a = sum_of(an, e->a), b = sum_of(an, e->b);
        if (expr_is_extremum(e))
            return sum_extremum(an, e->op, sum_expr(an, a), sum_expr(an, b));
        return (e->op == OP_MUL        ? sum_multiply
                : e->op == OP_FLOORDIV ? sum_floordiv
                                       : sum_floormod)(an, a, b);
    }
    const Expr *simple = simplify_other(an, e);
    return simple == e || simple->kind == e->kind ? sum_of_atom(an, simple) : sum_of(an, simple);
}

/* Adds e * scale. */
static void accumulate(Analyzer *an, Sum *sum, const Expr *e, int64_t scale)
{
    if (e->kind == EXPR_INT) {
        sum->constant = checked_add(an, sum->constant, checked_multiply(an, e->value, scale));
    } else if (e->kind == EXPR_VAR) {
        const Fact *binding = binding_of(an, e);
        if (binding && binding->kind == FACT_VALUE)
            accumulate(an, sum, binding->value, scale);
        else
            sum_add_term(an, sum, (Term){e, 1, NO_UPPER, scale});
    } else if (!is_linear(e)) {
        sum_add(an, sum, sum_of(an, e), scale);
    } else if (e->op == OP_MUL) {
        accumulate(an, sum, e->a, checked_multiply(an, scale, e->b->value));
    } else {
        accumulate(an, sum, e->a, scale);
        accumulate(an, sum, e->b, e->op == OP_ADD ? scale : -scale);
    }
}

static Sum linear_sum(Analyzer *an, const Expr *e)
{
    Sum sum = {.dtype = e->dtype};
    accumulate(an, &sum, e, 1);
    sum_normalize(an, &sum);
    return an->pass == PASS_REWRITE && sum_length(sum) > 1 ? sum_regroup(an, sum) : sum;
}

Sum sum_of(Analyzer *an, const Expr *e)
{
    if (e->kind == EXPR_INT || an->nesting >= NESTING_LIMIT || e->holds & HAS_EFFECT)
        return sum_of_atom(an, e);
    if (e->kind == EXPR_VAR) {
        const Fact *binding = binding_of(an, e);
        if (!binding || binding->kind != FACT_VALUE)
            return sum_of_atom(an, e);
    }
    const Sum *known = memo_of(an, e)->sums[an->pass];
    if (known)
        return *known;
    an->nesting++;
    const Sum sum = is_linear(e) || e->kind == EXPR_VAR ? linear_sum(an, e) : operation_sum(an, e);
    an->nesting--;
    if (!an->overflowed)
        memo_of(an, e)->sums[an->pass] = arena_copy(an->arena, &sum, sizeof sum);
    return sum;
}

const Expr *simplify_pass(Analyzer *an, const Expr *e)
{
    if (e->kind < EXPR_VAR || an->nesting >= NESTING_LIMIT)
        return e;
    if (is_summable(e) && e->kind != EXPR_VAR)
        return sum_expr(an, sum_of(an, e));
    an->nesting++;
    e = simplify_other(an, e);
    an->nesting--;
    return e;
}

static const Expr *run_pass(Analyzer *an, const Expr *e, Pass pass)
{
    an->pass = pass;
    return simplify_pass(an, e);
}

const Expr *simplify(Analyzer *an, const Expr *e)
{
    if (e->kind < EXPR_VAR || (e->kind == EXPR_VAR && simplify_other(an, e) == e))
        return e;
    const Expr *result = memo_of(an, e)->simplified;
    if (result)
        return result;
    an->overflowed = false;
    const Expr *collected = run_pass(an, e, PASS_COLLECT);
    result = run_pass(an, collected, PASS_REWRITE);
    if (result != collected)
        result = run_pass(an, result, PASS_COLLECT);
    if (an->overflowed)
        result = e;
    memo_of(an, e)->simplified = result;
    return result;
}
