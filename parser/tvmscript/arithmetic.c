/* Operators that are spelt as calls. */
#include "parser/tvmscript/form.h"

#include <math.h>

static Object read_folding(Reader *r, const Call *call)
{
    return expr_object(call->node,
                       apply_op(r, call->node, (Op)call->variant, call->arg[0], call->arg[1]));
}

static Object read_exact(Reader *r, const Call *call)
{
    return expr_object(call->node,
                       build_op(r, call->node, (Op)call->variant, call->arg[0], call->arg[1]));
}

static Object read_unary(Reader *r, const Call *call)
{
    const Object operand = expr_object(call->arg[0].node, as_number(r, call->arg[0]));
    return apply_unary(r, call->node, (PyOp)call->variant, operand);
}

static Object read_power(Reader *r, const Call *call)
{
    const Object base = expr_object(call->arg[0].node, as_number(r, call->arg[0]));
    return apply_binary(r, call->node, PY_POW, base, call->arg[1]);
}

static Object read_ceildiv(Reader *r, const Call *call)
{
    const Node *node = call->node;
    const Object sum = expr_object(node, apply_op(r, node, OP_ADD, call->arg[0], call->arg[1]));
    const Object one = {OBJECT_INT, .node = node, .integer = 1};
    const Object top = expr_object(node, apply_op(r, node, OP_SUB, sum, one));
    return expr_object(node, apply_op(r, node, OP_FLOORDIV, top, call->arg[1]));
}

static Object read_all_or_any(Reader *r, const Call *call)
{
    const Expr *result = as_condition(r, call->arg[0]);
    EACH (i, call->rest) {
        const Expr *next = as_condition(r, call->rest.items[i]);
        within_limits(r, expr_object(call->node, result));
        match_operands(r, call->node, &result, &next);
        result = expr_op(r->arena, (Op)call->variant, result, next);
    }
    return expr_object(call->node, result);
}

static const Expr *absolute(Reader *r, const Expr *x)
{
    if (x->kind == EXPR_FLOAT)
        return expr_float(r->arena, x->dtype, fabs(x->real));
    if (dtype_is_float(x->dtype))
        return expr_call(r->arena, x->dtype, BUILTIN_FABS, EXPRS(x));
    if (x->dtype.code != TYPE_INT)
        return x;
    const Expr *zero = expr_constant(r->arena, x->dtype, 0);
    if (x->kind == EXPR_INT)
        return x->value < 0 ? expr_sub(r->arena, zero, x) : x;
    return expr_select(r->arena, expr_ge(r->arena, x, zero), x, expr_sub(r->arena, zero, x));
}

Object absolute_value(Reader *r, Object x)
{
    return expr_object(x.node, absolute(r, as_number(r, x)));
}

static Object read_abs(Reader *r, const Call *call)
{
    return absolute_value(r, call->arg[0]);
}

static const Expr *is_nan(Reader *r, const Expr *x)
{
    const DType result = dtype_with_lanes(DT_BOOL, x->dtype.lanes);
    if (!dtype_is_float(x->dtype) || x->kind == EXPR_FLOAT)
        return expr_constant(r->arena, result, x->kind == EXPR_FLOAT && isnan(x->real));
    if (x->dtype.bits < 32)
        x = expr_convert(r->arena, dtype_with_lanes(DT_FLOAT32, x->dtype.lanes), x);
    return expr_call(r->arena, result, BUILTIN_ISNAN, EXPRS(x));
}

static const Expr *is_infinite(Reader *r, const Expr *x)
{
    if (!dtype_is_float(x->dtype))
        return is_nan(r, x);
    const Expr *infinity = expr_float(r->arena, dtype_with_lanes(x->dtype, 1), INFINITY);
    return expr_and(r->arena, expr_eq(r->arena, absolute(r, x), infinity),
                    expr_not(r->arena, is_nan(r, x)));
}

enum { TEST_NAN, TEST_INFINITE, TEST_FINITE };

static Object read_float_test(Reader *r, const Call *call)
{
    if (call->variant == TEST_NAN)
        return expr_object(call->node, is_nan(r, as_number(r, call->arg[0])));
    const Expr *x = as_number(r, call->arg[0]), *test = is_infinite(r, x);
    if (call->variant == TEST_FINITE)
        test = expr_and(r->arena, expr_not(r->arena, test), expr_not(r->arena, is_nan(r, x)));
    return expr_object(call->node, test);
}

const Form arithmetic_forms[] = {
    {"max", read_folding, "a b | ; dtype", OP_MAX},
    {"min", read_folding, "a b | ; dtype", OP_MIN},
    {"floordiv", read_folding, "a b | ; dtype", OP_FLOORDIV},
    {"floormod", read_folding, "a b | ; dtype", OP_FLOORMOD},
    {"indexdiv", read_folding, "a b", OP_FLOORDIV},
    {"indexmod", read_folding, "a b", OP_FLOORMOD},
    {"div", read_folding, "a b", OP_DIV},
    {"truncdiv", read_folding, "a b | ; dtype", OP_DIV},
    {"truncmod", read_folding, "a b | ; dtype", OP_MOD},
    {"shift_left", read_folding, "x y | ; dtype", OP_SHL},
    {"shift_right", read_folding, "x y | ; dtype", OP_SHR},
    {"bitwise_and", read_folding, "x y | ; dtype", OP_BIT_AND},
    {"bitwise_or", read_folding, "x y | ; dtype", OP_BIT_OR},
    {"bitwise_xor", read_folding, "x y | ; dtype", OP_BIT_XOR},
    {"bitwise_not", read_unary, "x | ; dtype", PY_INVERT},
    {"ceildiv", read_ceildiv, "lhs rhs | ; dtype", 0},
    {"pow", read_power, "x y | ; dtype", 0},
    {"power", read_power, "x y | ; dtype", 0},
    {"abs", read_abs, "x | ; dtype", 0},
    {"fabs", read_abs, "x | ; dtype", 0},
    {"isnan", read_float_test, "x | ; dtype", TEST_NAN},
    {"isinf", read_float_test, "x | ; dtype", TEST_INFINITE},
    {"isfinite", read_float_test, "x | ; dtype", TEST_FINITE},
    {"all", read_all_or_any, "first *", OP_AND},
    {"any", read_all_or_any, "first *", OP_OR},
    {"Add", read_exact, "a b", OP_ADD},
    {"Sub", read_exact, "a b", OP_SUB},
    {"Mul", read_exact, "a b", OP_MUL},
    {"Div", read_exact, "a b", OP_DIV},
    {"Mod", read_exact, "a b", OP_MOD},
    {"FloorDiv", read_exact, "a b", OP_FLOORDIV},
    {"FloorMod", read_exact, "a b", OP_FLOORMOD},
    {"Min", read_exact, "a b", OP_MIN},
    {"Max", read_exact, "a b", OP_MAX},
    {"LShift", read_exact, "a b", OP_SHL},
    {"RShift", read_exact, "a b", OP_SHR},
    {"BitwiseAnd", read_exact, "a b", OP_BIT_AND},
    {"BitwiseOr", read_exact, "a b", OP_BIT_OR},
    {"BitwiseXor", read_exact, "a b", OP_BIT_XOR},
    {"BitwiseNot", read_unary, "a", PY_INVERT},
    {"EQ", read_exact, "a b", OP_EQ},
    {"NE", read_exact, "a b", OP_NE},
    {"LT", read_exact, "a b", OP_LT},
    {"LE", read_exact, "a b", OP_LE},
    {"GT", read_exact, "a b", OP_GT},
    {"GE", read_exact, "a b", OP_GE},
    {"And", read_exact, "a b", OP_AND},
    {"Or", read_exact, "a b", OP_OR},
    {"Not", read_unary, "a", PY_NOT},
    {0},
};
