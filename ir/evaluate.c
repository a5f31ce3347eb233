/* Values stay within 32 bits, so no operation on two of them can overflow. */
#include "ir/evaluate.h"

#include "ir/fold.h"

static int64_t binary_value(IntEvaluator *evaluator, const Expr *e)
{
    const int64_t a = int_evaluate(evaluator, e->a);
    if (e->op == OP_AND || e->op == OP_OR)
        return (a != 0) == (e->op == OP_OR) ? a : int_evaluate(evaluator, e->b);
    const int64_t b = int_evaluate(evaluator, e->b);
    if (expr_is_division(e) && b == 0)
        return int_evaluator_fail(evaluator);
    switch (e->op) {
    case OP_ADD:
        return a + b;
    case OP_SUB:
        return a - b;
    case OP_MUL:
        return a * b;
    case OP_DIV:
        return a / b;
    case OP_MOD:
        return a % b;
    case OP_FLOORDIV:
        return floor_div(a, b);
    case OP_FLOORMOD:
        return floor_mod(a, b);
    case OP_MIN:
        return a < b ? a : b;
    case OP_MAX:
        return a > b ? a : b;
    default:
        return op_is_comparison(e->op) ? comparison_holds(e->op, ORDER_OF(a, b))
                                       : int_evaluator_fail(evaluator);
    }
}

static int64_t unchecked_value(IntEvaluator *evaluator, const Expr *e)
{
    switch (e->kind) {
    case EXPR_INT:
        return e->value;
    case EXPR_VAR:
        return evaluator->var_value(evaluator, e);
    case EXPR_BINARY:
        return binary_value(evaluator, e);
    case EXPR_NOT:
        return !int_evaluate(evaluator, e->a);
    case EXPR_CAST:
        return int_evaluate(evaluator, e->a);
    case EXPR_SELECT:
        return int_evaluate(evaluator, int_evaluate(evaluator, e->a) ? e->b : e->c);
    default:
        if (expr_is_call(e, BUILTIN_IF_THEN_ELSE))
            return int_evaluate(evaluator,
                                e->args.items[int_evaluate(evaluator, e->args.items[0]) ? 1 : 2]);
        return expr_is_call(e, BUILTIN_LIKELY) ? int_evaluate(evaluator, e->args.items[0])
                                               : int_evaluator_fail(evaluator);
    }
}

static __attribute__((noinline)) int64_t checked_value(IntEvaluator *evaluator, const Expr *e)
{
    if (evaluator->failed || --evaluator->fuel < 0 || dtype_is_float(e->dtype) ||
        e->dtype.lanes != 1)
        return int_evaluator_fail(evaluator);
    const int64_t value = unchecked_value(evaluator, e);
    const bool is_wide = e->dtype.code == TYPE_INT && e->dtype.bits >= 32;
    const bool fits =
        value >= -INT32_MAX && value <= INT32_MAX && (is_wide || dtype_holds(e->dtype, value));
    return fits ? value : int_evaluator_fail(evaluator);
}

static inline int64_t in_range(IntEvaluator *evaluator, int64_t value)
{
    return value >= -INT32_MAX && value <= INT32_MAX ? value : int_evaluator_fail(evaluator);
}

/* Nearly all nodes are sums and multiples of wide indices, which need fewer checks. */
static inline bool is_wide(const Expr *e)
{
    return dtype_equal(e->dtype, DT_INT64) || dtype_equal(e->dtype, DT_INT32);
}

static int64_t linear_value(IntEvaluator *evaluator, const Expr *e);

static inline int64_t wide_value(IntEvaluator *evaluator, const Expr *e)
{
    if (e->kind == EXPR_INT)
        return in_range(evaluator, e->value);
    if (e->kind == EXPR_VAR)
        return in_range(evaluator, evaluator->var_value(evaluator, e));
    if (e->kind == EXPR_BINARY && e->op <= OP_MUL)
        return linear_value(evaluator, e);
    evaluator->fuel++; /* which the caller has taken */
    return checked_value(evaluator, e);
}

static int64_t linear_value(IntEvaluator *evaluator, const Expr *e)
{
    if ((evaluator->fuel -= 2) < 0)
        return int_evaluator_fail(evaluator);
    const int64_t a = wide_value(evaluator, e->a), b = wide_value(evaluator, e->b);
    return in_range(evaluator, e->op == OP_ADD ? a + b : e->op == OP_MUL ? a * b : a - b);
}

int64_t int_evaluate(IntEvaluator *evaluator, const Expr *e)
{
    if (!is_wide(e) || evaluator->failed)
        return checked_value(evaluator, e);
    return --evaluator->fuel < 0 ? int_evaluator_fail(evaluator) : wide_value(evaluator, e);
}
