/* Operators on values of the IR. Arithmetic folds, as TVM's does, and so does an inequality of
 * constants; other comparisons and logic build exactly the node that was written. */
#include "parser/tvmscript/reader.h"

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
    [PY_MIN] = OP_MIN,
    [PY_MAX] = OP_MAX,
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
    if (op == PY_MATMUL)
        read_fail(r, node, "'@' cannot stand in a kernel");
    if (op == PY_POW)
        return expr_object(node, apply_power(r, node, a, b));
    if (op >= (r->py->cx.scope->is_staged ? PY_LT : PY_EQ) && op <= PY_GE && is_constant(a) &&
        is_constant(b))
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
    if (op == PY_ABS)
        return absolute_value(r, a);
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
