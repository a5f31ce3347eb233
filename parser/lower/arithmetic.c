/* Operators that are spelt as calls, Python's own among them. */
#include "parser/lower/form.h"

#include <math.h>
#include <stdlib.h>

static Object read_folding(Reader *r, const Call *call)
{
    return expr_object(
        call->node, apply_op(r, call->node, (Op)call->form->variant, call->arg[0], call->arg[1]));
}

static Object read_exact(Reader *r, const Call *call)
{
    return expr_object(
        call->node, build_op(r, call->node, (Op)call->form->variant, call->arg[0], call->arg[1]));
}

static Object read_unary(Reader *r, const Call *call)
{
    const Object operand = expr_object(call->arg[0].node, as_number(r, call->arg[0]));
    return apply_unary(r, call->node, (PyOp)call->form->variant, operand);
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
        check_depth(r, call->node, result);
        match_operands(r, call->node, &result, &next);
        result = expr_op(r->arena, (Op)call->form->variant, result, next);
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

/* For a form that writes its operand several times over, so that nesting it multiplies. */
static const Expr *repeated_operand(Reader *r, const Call *call)
{
    spend_fuel(r, call->node, 3 * call->cost);
    return as_number(r, call->arg[0]);
}

static Object read_abs(Reader *r, const Call *call)
{
    const Expr *x = as_number(r, call->arg[0]);
    return expr_object(call->node,
                       absolute(r, x->dtype.code == TYPE_INT ? repeated_operand(r, call) : x));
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
    if (call->form->variant == TEST_NAN)
        return expr_object(call->node, is_nan(r, as_number(r, call->arg[0])));
    const Expr *x = repeated_operand(r, call), *test = is_infinite(r, x);
    if (call->form->variant == TEST_FINITE)
        test = expr_and(r->arena, expr_not(r->arena, test), expr_not(r->arena, is_nan(r, x)));
    return expr_object(call->node, test);
}

const Form arithmetic_forms[] = {
    {"max", read_folding, "a b | dtype", OP_MAX},
    {"min", read_folding, "a b | dtype", OP_MIN},
    {"floordiv", read_folding, "a b | dtype", OP_FLOORDIV},
    {"floormod", read_folding, "a b | dtype", OP_FLOORMOD},
    {"indexdiv", read_folding, "a b", OP_FLOORDIV},
    {"indexmod", read_folding, "a b", OP_FLOORMOD},
    {"div", read_folding, "a b", OP_DIV},
    {"truncdiv", read_folding, "a b | dtype", OP_DIV},
    {"truncmod", read_folding, "a b | dtype", OP_MOD},
    {"shift_left", read_folding, "x y | dtype", OP_SHL},
    {"shift_right", read_folding, "x y | dtype", OP_SHR},
    {"bitwise_and", read_folding, "x y | dtype", OP_BIT_AND},
    {"bitwise_or", read_folding, "x y | dtype", OP_BIT_OR},
    {"bitwise_xor", read_folding, "x y | dtype", OP_BIT_XOR},
    {"bitwise_not", read_unary, "x | dtype", PY_INVERT},
    {"ceildiv", read_ceildiv, "lhs rhs | dtype", 0},
    {"pow", read_power, "x y | dtype", 0},
    {"power", read_power, "x y | dtype", 0},
    {"abs", read_abs, "x | dtype", 0},
    {"fabs", read_abs, "x | dtype", 0},
    {"isnan", read_float_test, "x | dtype", TEST_NAN},
    {"isinf", read_float_test, "x | dtype", TEST_INFINITE},
    {"isfinite", read_float_test, "x | dtype", TEST_FINITE},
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

static Object python_extreme(Reader *r, const Call *call)
{
    const Op op = (Op)call->form->variant;
    const Objects values = call->rest.count == 1 ? as_list(r, call->rest.items[0]) : call->rest;
    if (!values.count)
        read_fail(r, call->node, "%s needs a value", call->form->name);
    Object best = values.items[0];
    for (int i = 1; i < values.count; i++) {
        const Object next = values.items[i];
        if (!is_python_number(best) || !is_python_number(next)) {
            best = expr_object(call->node, apply_op(r, call->node, op, best, next));
            check_depth(r, call->node, best.expr);
        } else if (apply_binary(r, call->node, op == OP_MIN ? PY_LT : PY_GT, next, best).integer) {
            best = next;
        }
    }
    return best;
}

static Object python_abs(Reader *r, const Call *call)
{
    const Object x = call->arg[0];
    if (!is_python_number(x))
        return read_abs(r, call);
    const bool is_negative = x.kind == OBJECT_FLOAT ? signbit(x.real) : x.integer < 0;
    return is_negative ? apply_unary(r, call->node, PY_SUB, x) : x;
}

Object float_of_string(Reader *r, Object string)
{
    char *end;
    const double value = strtod(string.string, &end);
    if (end == string.string || *end)
        read_fail(r, string.node, "this string is not a number");
    return (Object){OBJECT_FLOAT, .node = string.node, .real = value};
}

static Object python_float(Reader *r, const Call *call)
{
    const Object x = call->arg[0];
    if (x.kind == OBJECT_STRING)
        return float_of_string(r, x);
    if (x.kind == OBJECT_FLOAT)
        return x;
    return (Object){OBJECT_FLOAT, .node = call->node, .real = (double)as_int(r, x)};
}

static Object python_int(Reader *r, const Call *call)
{
    const Object x = expr_object(call->node, as_typed(r, call->arg[0], DT_INT64));
    return (Object){OBJECT_INT, .node = call->node, .integer = as_int(r, x)};
}

static Object python_len(Reader *r, const Call *call)
{
    return (Object){OBJECT_INT, .node = call->node, .integer = as_list(r, call->arg[0]).count};
}

static Object python_list(Reader *r, const Call *call)
{
    return (Object){OBJECT_LIST, .node = call->node, .list = as_list(r, call->arg[0])};
}

/* In a comprehension, say. As the range of a `for` statement it is T.serial. */
static Object python_range(Reader *r, const Call *call)
{
    const bool has_start = is_given(call->arg[1]);
    const int64_t stop = as_int(r, call->arg[has_start]);
    const int64_t step = is_given(call->arg[2]) ? as_int(r, call->arg[2]) : 1;
    Objects list = {0};
    for (int64_t i = has_start ? as_int(r, call->arg[0]) : 0; step < 0 ? i > stop : i < stop;) {
        spend_fuel(r, call->node, 4);
        PUSH(r->scratch, list, (Object){OBJECT_INT, .node = call->node, .integer = i});
        if (__builtin_add_overflow(i, step, &i))
            break;
    }
    return (Object){OBJECT_LIST, .node = call->node, .list = list};
}

const Form python_forms[] = {
    {"range", python_range, "start | stop step", 0},
    {"min", python_extreme, "*", OP_MIN},
    {"max", python_extreme, "*", OP_MAX},
    {"abs", python_abs, "x", 0},
    {"float", python_float, "x", 0},
    {"int", python_int, "x", 0},
    {"len", python_len, "list", 0},
    {"list", python_list, "list", 0},
    {"tuple", python_list, "list", 0},
    {0},
};
