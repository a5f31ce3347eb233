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

int64_t int_evaluate(IntEvaluator *evaluator, const Expr *e)
{
    if (e->kind != EXPR_INT || e->value < -INT32_MAX || e->value > INT32_MAX || evaluator->failed)
        return checked_value(evaluator, e);
    return --evaluator->fuel < 0 ? int_evaluator_fail(evaluator) : e->value;
}
