/* Constant folding. Integers wrap to their type, and a result that C cannot give exactly is left
 * unfolded. */
#include "ir/fold.h"

#include <float.h>
#include <math.h>

/* Two's complement, at the type's width. */
static int64_t wrapped(DType type, uint64_t bits)
{
    if (type.code == TYPE_BOOL)
        return bits != 0;
    if (type.bits >= 64)
        return (int64_t)bits;
    const uint64_t low = bits & (((uint64_t)1 << type.bits) - 1),
                   sign = (uint64_t)1 << (type.bits - 1);
    return (int64_t)(type.code == TYPE_UINT ? low : (low ^ sign) - sign);
}

bool comparison_holds(Op op, Order order)
{
    static const unsigned accepted[] = {
        [OP_EQ] = ORDER_EQUAL,   [OP_NE] = ~(unsigned)ORDER_EQUAL,
        [OP_LT] = ORDER_LESS,    [OP_LE] = ORDER_LESS | ORDER_EQUAL,
        [OP_GT] = ORDER_GREATER, [OP_GE] = ORDER_GREATER | ORDER_EQUAL};
    return accepted[op] & order;
}

static bool divide_ints(Op op, DType type, int64_t a, int64_t b, uint64_t *result)
{
    const bool remainder = op == OP_MOD || op == OP_FLOORMOD;
    if (b == 0 || (a == INT64_MIN && b == -1))
        return false;
    if (type.code == TYPE_UINT)
        *result = remainder ? (uint64_t)a % (uint64_t)b : (uint64_t)a / (uint64_t)b;
    else if (op == OP_DIV || op == OP_MOD)
        *result = (uint64_t)(remainder ? a % b : a / b);
    else
        *result = (uint64_t)(remainder ? floor_mod(a, b) : floor_div(a, b));
    return true;
}

static const Expr *fold_ints(Arena *arena, Op op, DType type, int64_t a, int64_t b)
{
    const uint64_t x = (uint64_t)a, y = (uint64_t)b;
    const Order order = type.code == TYPE_UINT ? ORDER_OF(x, y) : ORDER_OF(a, b);
    if (op_is_comparison(op))
        return expr_bool(arena, comparison_holds(op, order));
    if ((op == OP_SHL || op == OP_SHR) && y >= type.bits)
        return NULL;
    uint64_t result = 0;
    switch (op) {
    case OP_ADD:
        result = x + y;
        break;
    case OP_SUB:
        result = x - y;
        break;
    case OP_MUL:
        result = x * y;
        break;
    case OP_MIN:
        result = order == ORDER_LESS ? x : y;
        break;
    case OP_MAX:
        result = order == ORDER_LESS ? y : x;
        break;
    case OP_SHL:
        result = x << y;
        break;
    case OP_SHR:
        result = type.code == TYPE_UINT ? x >> y : (uint64_t)(a >> y);
        break;
    case OP_AND:
    case OP_BIT_AND:
        result = x & y;
        break;
    case OP_OR:
    case OP_BIT_OR:
        result = x | y;
        break;
    case OP_BIT_XOR:
        result = x ^ y;
        break;
    default:
        if (!divide_ints(op, type, a, b, &result))
            return NULL;
    }
    return expr_int(arena, type, wrapped(type, result));
}

static const Expr *fold_floats(Arena *arena, Op op, DType type, double a, double b)
{
    if (op_is_comparison(op))
        return expr_bool(arena, comparison_holds(op, ORDER_OF(a, b)));
    if (op == OP_MIN || op == OP_MAX)
        return expr_float(arena, type, (op == OP_MIN ? b < a : a < b) ? b : a);
    if (type.bits < 32 || op > OP_DIV || (op == OP_DIV && b == 0))
        return NULL;
    if (type.bits == 32) {
        a = (float)a;
        b = (float)b;
    }
    const double result = op == OP_ADD   ? a + b
                          : op == OP_SUB ? a - b
                          : op == OP_MUL ? a * b
                                         : a / b;
    return expr_float(arena, type, type.bits == 32 ? (float)result : result);
}

static bool is_number(const Expr *e, int value)
{
    return e->kind == EXPR_INT ? e->value == value : e->kind == EXPR_FLOAT && e->real == value;
}

/* The operand or the constant that an identity leaves, or NULL. */
static const Expr *fold_identity(Arena *arena, Op op, const Expr *a, const Expr *b)
{
    switch (op) {
    case OP_ADD:
        return is_number(a, 0) ? b : is_number(b, 0) ? a : NULL;
    case OP_SUB:
    case OP_SHL:
    case OP_SHR:
        return is_number(b, 0) ? a : NULL;
    case OP_MUL:
        return is_number(a, 0) || is_number(b, 1)   ? a
               : is_number(b, 0) || is_number(a, 1) ? b
                                                    : NULL;
    case OP_DIV:
    case OP_FLOORDIV:
        return (is_number(a, 0) && !is_number(b, 0)) || is_number(b, 1) ? a : NULL;
    case OP_MOD:
    case OP_FLOORMOD:
        return expr_is_int(a, 0) && a != b ? a
               : expr_is_int(b, 1)         ? expr_int(arena, a->dtype, 0)
                                           : NULL;
    case OP_MIN:
    case OP_MAX:
        return a == b && a->kind == EXPR_VAR ? a : NULL;
    case OP_AND:
    case OP_OR: {
        const Expr *constant = a->kind == EXPR_INT ? a : b->kind == EXPR_INT ? b : NULL;
        if (!constant)
            return NULL;
        return (constant->value != 0) == (op == OP_OR) ? constant : constant == a ? b : a;
    }
    default:
        return NULL;
    }
}

static __attribute__((noinline)) const Expr *fold_any(Arena *arena, Op op, const Expr *a,
                                                      const Expr *b)
{
    if (!dtype_equal(a->dtype, b->dtype))
        expr_match_types(arena, &a, &b);
    const Expr *folded = NULL;
    if (a->kind == EXPR_INT && b->kind == EXPR_INT)
        folded = fold_ints(arena, op, a->dtype, a->value, b->value);
    else if (a->kind == EXPR_FLOAT && b->kind == EXPR_FLOAT)
        folded = fold_floats(arena, op, a->dtype, a->real, b->real);
    if (!folded)
        folded = fold_identity(arena, op, a, b);
    return folded ? folded : expr_binary(arena, op, a, b);
}

/* Most calls come from the analyses that add up offsets and multiply scales. */
const Expr *expr_op(Arena *arena, Op op, const Expr *a, const Expr *b)
{
    if (op <= OP_MUL && dtype_equal(a->dtype, b->dtype) && dtype_is_index(a->dtype)) {
        if (expr_is_int(b, op == OP_MUL))
            return a;
        if (op != OP_SUB && expr_is_int(a, op == OP_MUL))
            return b;
    }
    return fold_any(arena, op, a, b);
}

const Expr *expr_op_int(Arena *arena, Op op, const Expr *a, int64_t b)
{
    const bool too_wide = dtype_is_index(a->dtype) && !dtype_holds(a->dtype, b);
    return expr_op(arena, op, a, expr_constant(arena, too_wide ? DT_INT64 : a->dtype, b));
}

const Expr *expr_not(Arena *arena, const Expr *a)
{
    return a->kind == EXPR_INT ? expr_bool(arena, !a->value) : expr_unary(arena, EXPR_NOT, a);
}

const Expr *expr_negate(Arena *arena, const Expr *a)
{
    if (a->kind == EXPR_FLOAT)
        return expr_float(arena, a->dtype, -a->real);
    return expr_op(arena, OP_SUB, expr_constant(arena, a->dtype, 0), a);
}

const Expr *expr_ceildiv(Arena *arena, const Expr *a, const Expr *b)
{
    if (a->kind == EXPR_INT && b->kind == EXPR_INT && a->value > 0 &&
        b->value > 0) /* a + b may overflow */
        return expr_int(arena, dtype_common(a->dtype, b->dtype), (a->value - 1) / b->value + 1);
    return expr_floordiv(arena, expr_op_int(arena, OP_SUB, expr_add(arena, a, b), 1), b);
}

const Expr *expr_if_then_else(Arena *arena, const Expr *condition, const Expr *yes, const Expr *no)
{
    expr_match_types(arena, &yes, &no);
    if (condition->kind == EXPR_INT)
        return condition->value ? yes : no;
    return expr_call(arena, yes->dtype, BUILTIN_IF_THEN_ELSE, EXPRS(condition, yes, no));
}

static const Expr *lanes_of(Arena *arena, DType dtype)
{
    if (dtype.lanes > 0)
        return expr_int(arena, DT_INT32, dtype.lanes);
    return expr_op_int(arena, OP_MUL, expr_call(arena, DT_INT32, BUILTIN_VSCALE, (Exprs){0}),
                       -dtype.lanes);
}

static const Expr *convert_scalar(Arena *arena, DType dtype, const Expr *e)
{
    const bool to_int = dtype_is_integer(dtype) || dtype.code == TYPE_BOOL;
    if (e->kind == EXPR_INT && to_int)
        return expr_int(arena, dtype, wrapped(dtype, (uint64_t)e->value));
    if (e->kind == EXPR_INT && dtype_is_float(dtype))
        return expr_float(arena, dtype,
                          e->dtype.code == TYPE_UINT ? (double)(uint64_t)e->value
                                                     : (double)e->value);
    if (e->kind == EXPR_FLOAT && dtype_is_float(dtype))
        return expr_float(arena, dtype, e->real);
    if (e->kind == EXPR_FLOAT && dtype.code == TYPE_BOOL)
        return expr_bool(arena, e->real != 0);
    if (e->kind == EXPR_FLOAT && to_int && fabs(e->real) < 0x1p63)
        return expr_int(arena, dtype, wrapped(dtype, (uint64_t)(int64_t)e->real));
    return expr_cast(arena, dtype, e);
}

const Expr *expr_convert(Arena *arena, DType dtype, const Expr *e)
{
    if (dtype_equal(dtype, e->dtype))
        return e;
    if (dtype.lanes == 1)
        return convert_scalar(arena, dtype, e);
    const DType element = dtype_with_lanes(dtype, 1);
    if (e->dtype.lanes == 1)
        return expr_broadcast(arena, expr_convert(arena, element, e), lanes_of(arena, dtype));
    if (e->kind == EXPR_BROADCAST)
        return expr_broadcast(arena, expr_convert(arena, element, e->a), e->b);
    if (e->kind == EXPR_RAMP && dtype_is_integer(dtype))
        return expr_ramp(arena, expr_convert(arena, element, e->a),
                         expr_convert(arena, element, e->b), e->c);
    return expr_cast(arena, dtype, e);
}

void expr_match_types(Arena *arena, const Expr **a, const Expr **b)
{
    const DType common = dtype_common((*a)->dtype, (*b)->dtype);
    *a = expr_convert(arena, common, *a);
    *b = expr_convert(arena, common, *b);
}

static const Expr *spread(Arena *arena, DType dtype, const Expr *scalar)
{
    return dtype.lanes == 1 ? scalar : expr_broadcast(arena, scalar, lanes_of(arena, dtype));
}

const Expr *expr_constant(Arena *arena, DType dtype, int64_t value)
{
    const DType element = dtype_with_lanes(dtype, 1);
    return spread(arena, dtype,
                  dtype_is_float(dtype)
                      ? expr_float(arena, element, (double)value)
                      : expr_int(arena, element, wrapped(element, (uint64_t)value)));
}

static double highest_float(DType dtype)
{
    static const double highest[] = {
        [TYPE_BFLOAT] = 0x1.FEp127,      [TYPE_FLOAT8_E3M4] = 15.5,
        [TYPE_FLOAT8_E4M3] = 240,        [TYPE_FLOAT8_E4M3B11FNUZ] = 30,
        [TYPE_FLOAT8_E4M3FN] = 448,      [TYPE_FLOAT8_E4M3FNUZ] = 240,
        [TYPE_FLOAT8_E5M2] = 57344,      [TYPE_FLOAT8_E5M2FNUZ] = 57344,
        [TYPE_FLOAT8_E8M0FNU] = 0x1p127, [TYPE_FLOAT6_E2M3FN] = 7.5,
        [TYPE_FLOAT6_E3M2FN] = 28,       [TYPE_FLOAT4_E2M1FN] = 6,
    };
    if (dtype.code != TYPE_FLOAT)
        return highest[dtype.code];
    return dtype.bits == 64 ? DBL_MAX : dtype.bits == 32 ? FLT_MAX : 65504;
}

static int64_t highest_int(DType dtype)
{
    if (dtype.code != TYPE_INT)
        return wrapped(dtype, UINT64_MAX);
    return dtype.bits >= 64 ? INT64_MAX : ((int64_t)1 << (dtype.bits - 1)) - 1;
}

const Expr *expr_lowest(Arena *arena, DType dtype)
{
    if (dtype_is_float(dtype))
        return spread(arena, dtype,
                      expr_float(arena, dtype_with_lanes(dtype, 1), -highest_float(dtype)));
    return expr_constant(arena, dtype, dtype.code == TYPE_INT ? -highest_int(dtype) - 1 : 0);
}

const Expr *expr_highest(Arena *arena, DType dtype)
{
    if (dtype_is_float(dtype))
        return spread(arena, dtype,
                      expr_float(arena, dtype_with_lanes(dtype, 1), highest_float(dtype)));
    return expr_constant(arena, dtype, highest_int(dtype));
}

void expr_conjuncts(Arena *arena, const Expr *condition, Exprs *parts)
{
    if (expr_is_op(condition, OP_AND)) {
        expr_conjuncts(arena, condition->a, parts);
        expr_conjuncts(arena, condition->b, parts);
    } else if (!expr_is_int(condition, 1)) {
        PUSH(arena, *parts, condition);
    }
}

const Expr *range_holds(Arena *arena, Range range, const Expr *point)
{
    return expr_and(arena, expr_le(arena, range.min, point),
                    expr_lt(arena, point, expr_add(arena, range.min, range.extent)));
}

const Expr *expr_conjunction(Arena *arena, Exprs parts)
{
    const Expr *all = expr_bool(arena, true);
    EACH (i, parts)
        all = expr_and(arena, all, parts.items[i]);
    return all;
}

int64_t int_gcd(int64_t a, int64_t b)
{
    uint64_t x = a < 0 ? -(uint64_t)a : (uint64_t)a, y = b < 0 ? -(uint64_t)b : (uint64_t)b;
    while (y) {
        const uint64_t rest = x % y;
        x = y;
        y = rest;
    }
    return x > INT64_MAX ? 1 : (int64_t)x;
}
