/* Operators. Between Python's own numbers they work as in Python. Otherwise arithmetic folds, as
 * TVM's does, and so does an inequality of constants; other comparisons and logic build exactly the
 * node that was written. */
#include "ir/base/text.h"
#include "parser/tvmscript/reader.h"

#include <math.h>

static const Op ir_ops[] = {
    [PY_ADD] = OP_ADD,
    [PY_SUB] = OP_SUB,
    [PY_MUL] = OP_MUL,
    [PY_DIV] = OP_DIV,
    [PY_MOD] = OP_FLOORMOD,
    [PY_SHL] = OP_SHL,
    [PY_FLOORDIV] = OP_FLOORDIV,
    [PY_SHR] = OP_SHR,
    [PY_BIT_AND] = OP_BIT_AND,
    [PY_BIT_OR] = OP_BIT_OR,
    [PY_BIT_XOR] = OP_BIT_XOR,
    [PY_EQ] = OP_EQ,
    [PY_NE] = OP_NE,
    [PY_LT] = OP_LT,
    [PY_LE] = OP_LE,
    [PY_GT] = OP_GT,
    [PY_GE] = OP_GE,
    [PY_AND] = OP_AND,
    [PY_OR] = OP_OR,
};

static bool is_bitwise(Op op)
{
    return op >= OP_SHL && op <= OP_BIT_XOR;
}

static bool divides(Op op)
{
    return op >= OP_DIV && op <= OP_FLOORMOD;
}

static double real_of(Object number)
{
    return number.kind == OBJECT_FLOAT ? number.real : (double)number.integer;
}

static bool integer_power(int64_t base, int64_t exponent, int64_t *result)
{
    for (*result = 1; exponent; exponent /= 2)
        if ((exponent % 2 && __builtin_mul_overflow(*result, base, result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return false;
    return true;
}

/* False if the result does not fit. */
static bool integer_result(PyOp op, int64_t a, int64_t b, int64_t *result)
{
    switch (op) {
    case PY_ADD:
        return !__builtin_add_overflow(a, b, result);
    case PY_SUB:
        return !__builtin_sub_overflow(a, b, result);
    case PY_MUL:
        return !__builtin_mul_overflow(a, b, result);
    case PY_POW:
        return integer_power(a, b, result);
    case PY_SHL:
        return b >= 0 && integer_power(2, b, result) && !__builtin_mul_overflow(a, *result, result);
    case PY_FLOORDIV:
        if (a == INT64_MIN && b == -1)
            return false;
        *result = floor_div(a, b);
        return true;
    case PY_SHR:
        *result = b < 0 ? 0 : a >> (b > 63 ? 63 : b);
        return b >= 0;
    default:
        *result = op == PY_MOD       ? floor_mod(a, b)
                  : op == PY_BIT_AND ? a & b
                  : op == PY_BIT_OR  ? a | b
                                     : a ^ b;
        return true;
    }
}

static double real_result(PyOp op, double a, double b)
{
    switch (op) {
    case PY_ADD:
        return a + b;
    case PY_SUB:
        return a - b;
    case PY_MUL:
        return a * b;
    case PY_DIV:
        return a / b;
    case PY_FLOORDIV:
        return floor(a / b);
    case PY_MOD:
        return a - b * floor(a / b);
    default:
        return pow(a, b);
    }
}

static Object python_binary(Reader *r, const Node *node, PyOp op, Object a, Object b)
{
    const bool is_real = a.kind == OBJECT_FLOAT || b.kind == OBJECT_FLOAT;
    const double x = real_of(a), y = real_of(b);
    if (op == PY_AND || op == PY_OR)
        return (x != 0) == (op == PY_AND) ? b : a;
    if (op >= PY_EQ)
        return (Object){OBJECT_BOOL, .node = node,
                        .integer = comparison_holds(
                            ir_ops[op], is_real ? ORDER_OF(x, y) : ORDER_OF(a.integer, b.integer))};
    if (op >= PY_DIV && op <= PY_MOD && y == 0)
        read_fail(r, node, "division by zero");
    if (is_real && op >= PY_SHL)
        fail_expected(r, a.kind == OBJECT_FLOAT ? a : b, "an integer");
    if (is_real || op == PY_DIV || (op == PY_POW && y < 0))
        return (Object){OBJECT_FLOAT, .node = node, .real = real_result(op, x, y)};
    const bool stays_bool = a.kind == OBJECT_BOOL && b.kind == OBJECT_BOOL && op >= PY_BIT_AND;
    Object result = {stays_bool ? OBJECT_BOOL : OBJECT_INT, .node = node};
    if (!integer_result(op, a.integer, b.integer, &result.integer))
        read_fail(r, node, "the result is not an integer of 64 bits");
    return result;
}

static Object list_binary(Reader *r, const Node *node, PyOp op, Objects a, Object b)
{
    if (op != PY_ADD && op != PY_MUL)
        read_fail(r, node, "a list can only be joined with + or repeated with *");
    Objects list = {0};
    for (int64_t copies = op == PY_MUL ? as_int(r, b) : 1; copies > 0; copies--) {
        spend_fuel(r, node, a.count + 1);
        PUSH_ALL(r->scratch, list, a);
    }
    const Objects more = op == PY_ADD ? as_list(r, b) : (Objects){0};
    spend_fuel(r, node, more.count);
    PUSH_ALL(r->scratch, list, more);
    return list_object(node, list);
}

static Object text_binary(Reader *r, const Node *node, PyOp op, Object a, Object b)
{
    const char *left = text_of(r, a), *right = text_of(r, b);
    if (op != PY_MUL && !right)
        fail_expected(r, a, "a number");
    if (op == PY_EQ || op == PY_NE)
        return (Object){OBJECT_BOOL, .node = node,
                        .integer = same_text(left, right) == (op == PY_EQ)};
    if (op != PY_ADD && op != PY_MUL)
        read_fail(r, node, "a string can only be joined with + or repeated with *");
    Text text = {.arena = r->arena};
    for (int64_t copies = op == PY_MUL ? as_int(r, b) : 1; copies > 0; copies--) {
        spend_fuel(r, node, (int64_t)(1 + strlen(left) + (right ? strlen(right) : 0)));
        text_add(&text, left);
    }
    text_add(&text, op == PY_ADD ? right : "");
    return (Object){OBJECT_STRING, .node = node, .string = text_string(&text)};
}

static void check_lanes(Reader *r, const Node *node, DType a, DType b)
{
    if (a.lanes != b.lanes && a.lanes != 1 && b.lanes != 1)
        read_fail(r, node, "the operands %s and %s differ in their lanes", DTYPE_NAME(a),
                  DTYPE_NAME(b));
}

void match_operands(Reader *r, const Node *node, const Expr **a, const Expr **b)
{
    if (dtype_equal((*a)->dtype, (*b)->dtype))
        return;
    check_lanes(r, node, (*a)->dtype, (*b)->dtype);
    const DType common = dtype_common((*a)->dtype, (*b)->dtype);
    *a = as_typed(r, expr_object(node, *a), common);
    *b = as_typed(r, expr_object(node, *b), common);
}

/* A plain literal in the type of its neighbour, if it is a value of that type. */
const Expr *operand_beside(Reader *r, Object operand, Object neighbour)
{
    if (is_python_number(operand) && !is_python_number(neighbour)) {
        const DType dtype = dtype_with_lanes(as_number(r, neighbour)->dtype, 1);
        if (dtype_is_float(dtype) ||
            (operand.kind != OBJECT_FLOAT && dtype_holds(dtype, operand.integer)))
            return as_typed(r, operand, dtype);
    }
    return as_number(r, operand);
}

static void check_operands(Reader *r, const Node *node, Op op, const Expr *a, const Expr *b)
{
    if ((is_bitwise(op) || op == OP_FLOORDIV || op == OP_FLOORMOD) && dtype_is_float(a->dtype))
        read_fail(r, node, "this operation takes integers, not %s", DTYPE_NAME(a->dtype));
    if (divides(op) && expr_is_int(b, 0))
        read_fail(r, node, "division by zero");
    if ((op == OP_SHL || op == OP_SHR) && b->kind == EXPR_INT &&
        (b->value < 0 || b->value >= a->dtype.bits))
        read_fail(r, node, "cannot shift %s by %lld bits", DTYPE_NAME(a->dtype),
                  (long long)b->value);
}

const Expr *apply_op(Reader *r, const Node *node, Op op, Object a, Object b)
{
    const Expr *x = is_bitwise(op) ? operand_beside(r, a, b) : as_number(r, a);
    const Expr *y = is_bitwise(op) ? operand_beside(r, b, a) : as_number(r, b);
    match_operands(r, node, &x, &y);
    check_operands(r, node, op, x, y);
    return expr_op(r->arena, op, x, y);
}

static bool is_pointer(Object object)
{
    return object.kind == OBJECT_EXPR && object.expr->dtype.code == TYPE_HANDLE;
}

const Expr *build_op(Reader *r, const Node *node, Op op, Object a, Object b)
{
    if ((op == OP_EQ || op == OP_NE) && is_pointer(a) && is_pointer(b))
        return expr_binary(r->arena, op, a.expr, b.expr);
    const Expr *x = op >= OP_AND ? as_condition(r, a) : operand_beside(r, a, b);
    const Expr *y = op >= OP_AND ? as_condition(r, b) : operand_beside(r, b, a);
    match_operands(r, node, &x, &y);
    if (dtype_is_float(x->dtype))
        check_operands(r, node, op, x, y);
    return expr_binary(r->arena, op, x, y);
}

static const Expr *apply_power(Reader *r, const Node *node, Object a, Object b)
{
    const Expr *x = as_number(r, a), *y = as_number(r, b);
    match_operands(r, node, &x, &y);
    if (!dtype_is_float(x->dtype))
        read_fail(r, node, "a power takes floating-point values, not %s", DTYPE_NAME(x->dtype));
    return expr_call(r->arena, x->dtype, BUILTIN_POW, EXPRS(x, y));
}

static bool is_constant(Object object)
{
    return is_python_number(object) ||
           (object.kind == OBJECT_EXPR &&
            (object.expr->kind == EXPR_INT || object.expr->kind == EXPR_FLOAT));
}

Object apply_binary(Reader *r, const Node *node, PyOp op, Object a, Object b)
{
    if (is_python_number(a) && is_python_number(b))
        return python_binary(r, node, op, a, b);
    if (a.kind == OBJECT_LIST)
        return list_binary(r, node, op, a.list, b);
    if (a.kind == OBJECT_STRING || a.kind == OBJECT_TYPE)
        return text_binary(r, node, op, a, b);
    if (op == PY_POW)
        return expr_object(node, apply_power(r, node, a, b));
    if (op >= PY_LT && op <= PY_GE && is_constant(a) && is_constant(b))
        return expr_object(node, apply_op(r, node, ir_ops[op], a, b));
    if (op >= PY_EQ)
        return expr_object(node, build_op(r, node, ir_ops[op], a, b));
    const Expr *result = apply_op(r, node, ir_ops[op], a, b);
    if (op == PY_DIV && !dtype_is_float(result->dtype))
        read_fail(r, node, "'/' on integers is ambiguous; write // or T.truncdiv");
    return expr_object(node, result);
}

Object apply_unary(Reader *r, const Node *node, PyOp op, Object a)
{
    const Object zero = {OBJECT_INT, .node = node}, minus_one = {OBJECT_INT, false, node, {-1}};
    if (is_python_number(a)) {
        if (op == PY_NOT)
            return python_binary(r, node, PY_EQ, a, zero);
        if (op == PY_ADD)
            return a;
        return python_binary(r, node, op == PY_SUB ? PY_MUL : PY_BIT_XOR, a, minus_one);
    }
    if (op == PY_NOT)
        return expr_object(node, expr_unary(r->arena, EXPR_NOT, as_condition(r, a)));
    const Expr *e = as_number(r, a);
    if (op == PY_INVERT && dtype_is_float(e->dtype))
        fail_expected(r, a, "an integer");
    if (op == PY_SUB && e->dtype.code != TYPE_INT && !dtype_is_float(e->dtype))
        read_fail(r, node, "a value of type %s has no negative", DTYPE_NAME(e->dtype));
    if (op == PY_INVERT && e->kind == EXPR_INT && e->dtype.code == TYPE_INT)
        return expr_object(node, expr_int(r->arena, e->dtype, ~e->value));
    if (op == PY_SUB)
        e = expr_mul(r->arena, e, expr_constant(r->arena, e->dtype, -1));
    return expr_object(node, op == PY_INVERT ? expr_unary(r->arena, EXPR_BIT_NOT, e) : e);
}

const Expr *apply_if_then_else(Reader *r, const Node *node, Object test, Object yes, Object no)
{
    const Expr *condition = as_condition(r, test);
    const Expr *x = is_pointer(yes) && is_pointer(no) ? yes.expr : as_number(r, yes);
    const Expr *y = is_pointer(yes) && is_pointer(no) ? no.expr : as_number(r, no);
    match_operands(r, node, &x, &y);
    return expr_if_then_else(r->arena, condition, x, y);
}
