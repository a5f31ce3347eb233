/* Arithmetic on operands. Integers wrap to their type, and floats round to it, at every step. */
#include "ir/interp/compiler.h"

#include <math.h>

static Operand pure(Compiler *c, Opcode op, Operand a, Operand b, Reached reached)
{
    return emit_pure(c, (Instruction){.op = op}, a, b, reached);
}

static Operand convert(Compiler *c, Instruction instruction, Operand a)
{
    return emit_pure(c, instruction, a, CONSTANT(0), ANY_VALUE);
}

static Operand wrapped(Compiler *c, DType dtype, Operand a)
{
    const Reached room = reached_of_type(dtype), reached = operand_reached(c, a);
    if (dtype.bits >= 64 || (dtype.bits < 52 && reached.min >= room.min && reached.max <= room.max))
        return a;
    return emit_pure(c, (Instruction){I_WRAP, .dtype = dtype}, a, CONSTANT(0), room);
}

static bool is_single(DType dtype)
{
    return dtype.code == TYPE_FLOAT && dtype.bits == 32;
}

static Operand rounded(Compiler *c, DType dtype, Operand a)
{
    if (dtype.bits == 64)
        return a;
    return convert(
        c, (Instruction){is_single(dtype) ? I_ROUND32 : I_ROUND, .format = float_format(dtype)}, a);
}

static Operand float_result(Compiler *c, DType dtype, Operand a)
{
    return with_roundoff(c, c->mode.rounding == ROUND_ALL ? rounded(c, dtype, a) : a,
                         float_roundoff(dtype));
}

/* A NaN wins, so that garbage shows. */
static double float_min(double a, double b)
{
    return a < b || isnan(a) ? a : b;
}

static double float_max(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

static double float_floordiv(double a, double b)
{
    return floor(a / b);
}

static double float_floormod(double a, double b)
{
    return a - floor(a / b) * b;
}

static Operand float_binary(Compiler *c, Op op, DType dtype, Operand a, Operand b)
{
    static const Instruction table[] = {
        [OP_ADD] = {.op = I_FADD},
        [OP_SUB] = {.op = I_FSUB},
        [OP_MUL] = {.op = I_FMUL},
        [OP_DIV] = {.op = I_FDIV},
        [OP_MOD] = {I_BINARY, .binary = fmod},
        [OP_FLOORDIV] = {I_BINARY, .binary = float_floordiv},
        [OP_FLOORMOD] = {I_BINARY, .binary = float_floormod},
        [OP_MIN] = {I_BINARY, .binary = float_min},
        [OP_MAX] = {I_BINARY, .binary = float_max},
    };
    if (op >= OP_EQ && op <= OP_LE)
        return pure(c, I_FEQ + (op - OP_EQ), a, b, ZERO_OR_ONE);
    if (op > OP_MAX)
        return emit_fault(c, FAULT_OPAQUE, "a bitwise operation has float operands");
    if (op <= OP_MUL && is_single(dtype) && c->mode.rounding == ROUND_ALL)
        return with_roundoff(c, pure(c, I_FADD32 + (op - OP_ADD), a, b, ANY_VALUE),
                             float_roundoff(dtype));
    const Operand result = emit_pure(c, table[op], a, b, ANY_VALUE);
    return op == OP_MIN || op == OP_MAX ? result : float_result(c, dtype, result);
}

Operand compile_multiply_add(Compiler *c, DType dtype, Operand a, Operand b, Operand addend)
{
    if (!is_single(dtype) || c->mode.rounding != ROUND_ALL)
        return compile_binary(c, OP_ADD, dtype, addend, compile_binary(c, OP_MUL, dtype, a, b));
    const int x = in_register(c, a), y = in_register(c, b), z = in_register(c, addend);
    const Operand result = new_register(c, ANY_VALUE, 0);
    emit_code(c, (Instruction){I_FMULADD32, in_register(c, result), x, y, .c = z});
    return with_roundoff(c, result,
                         fmax(fmax(operand_roundoff(c, a), operand_roundoff(c, b)),
                              fmax(operand_roundoff(c, addend), float_roundoff(dtype))));
}

static Operand multiply(Compiler *c, Operand a, Operand b)
{
    if (is_constant(a) || is_constant(b))
        return operand_add(c, CONSTANT(0), is_constant(a) ? b : a,
                           is_constant(a) ? a.constant : b.constant);
    const Reached x = operand_reached(c, a), y = operand_reached(c, b);
    const double most = fmax(-x.min, x.max) * fmax(-y.min, y.max);
    return pure(c, I_MUL, a, b,
                reached_between(x.min >= 0 && y.min >= 0 ? x.min * y.min : -most, most));
}

static Operand divide_by_constant(Compiler *c, Opcode op, Operand a, int64_t divisor)
{
    const Reached x = operand_reached(c, a);
    const bool is_power = is_power_of_two(divisor);
    const double d = (double)divisor;
    if (x.min >= 0 && x.max < d && x.max < 0x1p52)
        return op == I_FLOORDIV ? CONSTANT(0) : a;
    if (op == I_FLOORMOD)
        return pure(c, is_power ? I_AND : op, a, CONSTANT(divisor - is_power),
                    reached_between(0, d - 1));
    const Reached quotient =
        x.max < 0x1p52 ? reached_between(floor(x.min / d), floor(x.max / d)) : x;
    return is_power ? pure(c, I_SHR, a, CONSTANT(__builtin_ctzll((uint64_t)divisor)), quotient)
                    : pure(c, op, a, CONSTANT(divisor), quotient);
}

static Operand divide(Compiler *c, Op op, bool is_huge, Operand a, Operand b)
{
    const bool is_quotient = op == OP_DIV || op == OP_FLOORDIV;
    const bool floors =
        op >= OP_FLOORDIV || (operand_reached(c, a).min >= 0 && operand_reached(c, b).min > 0);
    const Opcode opcode = (is_huge ? I_UDIV : floors ? I_FLOORDIV : I_DIV) + !is_quotient;
    if (is_constant(b) && b.constant > 0 && floors && !is_huge)
        return divide_by_constant(c, opcode, a, b.constant);
    if (is_constant(b) && b.constant != 0)
        return pure(c, opcode, a, b, ANY_VALUE);
    /* It may fault, so it must stay under its guards. */
    Site *site = NEW(c->arena, Site);
    site->fault = (Fault){FAULT_DIVISION, "an integer is divided by zero", c->place.stmt,
                          operand_sources(c, b)};
    const int x = in_register(c, a), y = in_register(c, b);
    const Operand result =
        new_register(c, ANY_VALUE, operand_sources(c, a) | operand_sources(c, b));
    emit_code(c, (Instruction){I_CHECK_DIVISOR, .a = y, .site = site});
    emit_code(c, (Instruction){opcode, in_register(c, result), x, .b = y});
    return result;
}

/* Flipping the top bit puts uint64 values in signed order, and back. */
static Operand in_signed_order(Compiler *c, bool is_huge, Operand a)
{
    return is_huge ? pure(c, I_XOR, a, CONSTANT(INT64_MIN), ANY_VALUE) : a;
}

static Operand int_binary(Compiler *c, Op op, DType dtype, Operand a, Operand b)
{
    const bool is_huge = dtype.code == TYPE_UINT && dtype.bits == 64;
    const Reached x = operand_reached(c, a), y = operand_reached(c, b);
    switch (op) {
    case OP_ADD:
    case OP_SUB:
        return operand_add(c, a, b, op == OP_ADD ? 1 : -1);
    case OP_MUL:
        return multiply(c, a, b);
    case OP_MIN:
    case OP_MAX: {
        double (*pick)(double, double) = op == OP_MIN ? fmin : fmax;
        const Reached reached =
            is_huge ? ANY_VALUE : reached_between(pick(x.min, y.min), pick(x.max, y.max));
        a = in_signed_order(c, is_huge, a);
        b = in_signed_order(c, is_huge, b);
        return in_signed_order(c, is_huge, pure(c, op == OP_MIN ? I_MIN : I_MAX, a, b, reached));
    }
    case OP_SHL:
        return pure(c, I_SHL, a, b, ANY_VALUE);
    case OP_SHR:
        return pure(c, is_huge ? I_USHR : I_SHR, a, b,
                    is_huge ? ANY_VALUE : reached_between(fmin(x.min, 0), fmax(x.max, 0)));
    case OP_BIT_AND:
    case OP_AND:
        return pure(c, I_AND, a, b,
                    y.min >= 0 ? reached_between(0, y.max) : reached_of_type(dtype));
    case OP_BIT_OR:
    case OP_OR:
    case OP_BIT_XOR:
        return pure(c, op == OP_BIT_XOR ? I_XOR : I_OR, a, b, reached_of_type(dtype));
    case OP_EQ:
    case OP_NE:
    case OP_LT:
    case OP_LE:
        a = in_signed_order(c, is_huge, a);
        return pure(c, I_EQ + (op - OP_EQ), a, in_signed_order(c, is_huge, b), ZERO_OR_ONE);
    default:
        return divide(c, op, is_huge, a, b);
    }
}

Operand compile_binary(Compiler *c, Op op, DType dtype, Operand a, Operand b)
{
    if (op == OP_GT || op == OP_GE)
        return compile_binary(c, op == OP_GT ? OP_LT : OP_LE, dtype, b, a);
    if (dtype_is_float(dtype))
        return float_binary(c, op, dtype, a, b);
    const Operand result = int_binary(c, op, dtype, a, b);
    return op >= OP_EQ ? result : wrapped(c, dtype, result);
}

Operand compile_cast(Compiler *c, DType to, DType from, Operand a)
{
    if (to.code == from.code && to.bits == from.bits)
        return a;
    if (to.code == TYPE_BOOL)
        return compile_binary(c, OP_NE, from, a, CONSTANT(0));
    if (!dtype_is_float(to))
        return wrapped(c, to,
                       dtype_is_float(from) ? convert(c, (Instruction){.op = I_TO_INT}, a) : a);
    if (!dtype_is_float(from))
        a = convert(c, (Instruction){.op = from.code == TYPE_UINT ? I_FROM_UINT : I_FROM_INT}, a);
    else if (to.code == TYPE_FLOAT && to.bits >= 32 && to.bits > from.bits)
        return a;
    return c->mode.rounding == ROUND_NOTHING
               ? a
               : with_roundoff(c, rounded(c, to, a), float_roundoff(to));
}

static bool has_encoding(DType dtype)
{
    return dtype_is_integer(dtype) || (dtype_is_float(dtype) && float_format(dtype)->has_infinity);
}

Operand compile_reinterpret(Compiler *c, DType to, DType from, Operand a)
{
    if (to.bits != from.bits || !has_encoding(to) || !has_encoding(from))
        return emit_fault(c, FAULT_OPAQUE, "%s is reinterpreted as %s", DTYPE_NAME(from),
                          DTYPE_NAME(to));
    if (dtype_is_float(from))
        a = convert(c, (Instruction){I_TO_BITS, .dtype = from}, a);
    return dtype_is_float(to) ? convert(c, (Instruction){I_FROM_BITS, .dtype = to}, a)
                              : wrapped(c, to, a);
}

static double power_of_ten(double x)
{
    return pow(10, x);
}

static double reciprocal_root(double x)
{
    return 1 / sqrt(x);
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double times_power_of_two(double x, double exponent)
{
    return x * exp2(exponent);
}

static const struct {
    double (*unary)(double);
    double (*binary)(double, double);
} math_functions[BUILTIN_COUNT] = {
    [BUILTIN_EXP] = {.unary = exp},
    [BUILTIN_EXP2] = {.unary = exp2},
    [BUILTIN_EXP10] = {.unary = power_of_ten},
    [BUILTIN_LOG] = {.unary = log},
    [BUILTIN_LOG2] = {.unary = log2},
    [BUILTIN_LOG10] = {.unary = log10},
    [BUILTIN_LOG1P] = {.unary = log1p},
    [BUILTIN_SQRT] = {.unary = sqrt},
    [BUILTIN_RSQRT] = {.unary = reciprocal_root},
    [BUILTIN_ERF] = {.unary = erf},
    [BUILTIN_SIGMOID] = {.unary = sigmoid},
    [BUILTIN_FLOOR] = {.unary = floor},
    [BUILTIN_CEIL] = {.unary = ceil},
    [BUILTIN_TRUNC] = {.unary = trunc},
    [BUILTIN_ROUND] = {.unary = nearbyint},
    [BUILTIN_NEARBYINT] = {.unary = nearbyint},
    [BUILTIN_FABS] = {.unary = fabs},
    [BUILTIN_SIN] = {.unary = sin},
    [BUILTIN_COS] = {.unary = cos},
    [BUILTIN_TAN] = {.unary = tan},
    [BUILTIN_ASIN] = {.unary = asin},
    [BUILTIN_ACOS] = {.unary = acos},
    [BUILTIN_ATAN] = {.unary = atan},
    [BUILTIN_SINH] = {.unary = sinh},
    [BUILTIN_COSH] = {.unary = cosh},
    [BUILTIN_TANH] = {.unary = tanh},
    [BUILTIN_ASINH] = {.unary = asinh},
    [BUILTIN_ACOSH] = {.unary = acosh},
    [BUILTIN_ATANH] = {.unary = atanh},
    [BUILTIN_POW] = {.binary = pow},
    [BUILTIN_FMOD] = {.binary = fmod},
    [BUILTIN_ATAN2] = {.binary = atan2},
    [BUILTIN_HYPOT] = {.binary = hypot},
    [BUILTIN_COPYSIGN] = {.binary = copysign},
    [BUILTIN_LDEXP] = {.binary = times_power_of_two},
};

/* (x << left) * y, shifted right by q + right and rounded, in 64 bits. */
static Operand fixed_point_multiply(Compiler *c, Operand x, Operand y, Operand q, Operand left,
                                    Operand right)
{
    const Operand shift = operand_add(c, q, right, 1);
    const Operand half =
        pure(c, I_SHL, CONSTANT(1), operand_add(c, shift, CONSTANT(1), -1), ANY_VALUE);
    const Operand product = multiply(c, pure(c, I_SHL, x, left, ANY_VALUE), y);
    return wrapped(c, DT_INT32, pure(c, I_SHR, operand_add(c, product, half, 1), shift, ANY_VALUE));
}

static bool integer_math(Compiler *c, const Expr *call, const Operand *args, Operand *result)
{
    const DType dtype = call->args.items[0]->dtype;
    if (call->builtin == BUILTIN_POPCOUNT || call->builtin == BUILTIN_CLZ) {
        const Operand bits = wrapped(c, (DType){TYPE_UINT, dtype.bits, 1}, args[0]);
        const bool leading = call->builtin == BUILTIN_CLZ;
        *result = pure(c, leading ? I_CLZ : I_POPCOUNT, bits, CONSTANT(0), (Reached){0, 64});
        result->constant -= leading ? 64 - dtype.bits : 0;
    } else if (call->builtin == BUILTIN_Q_MULTIPLY_SHIFT) {
        const Operand left = pure(c, I_MAX, args[3], CONSTANT(0), ANY_VALUE);
        *result = fixed_point_multiply(c, args[0], args[1], args[2], left,
                                       operand_add(c, left, args[3], -1));
    } else if (call->builtin == BUILTIN_Q_MULTIPLY_SHIFT_PER_AXIS) {
        *result = fixed_point_multiply(c, args[0], args[1], args[4], multiply(c, args[2], args[5]),
                                       args[3]);
    } else {
        return false;
    }
    return true;
}

bool compile_math(Compiler *c, const Expr *call, const Operand *args, Operand *result)
{
    const DType dtype = call->dtype;
    double (*unary)(double) = math_functions[call->builtin].unary;
    double (*binary)(double, double) = math_functions[call->builtin].binary;
    if (call->builtin == BUILTIN_ISNAN) {
        *result = compile_binary(c, OP_NE, call->args.items[0]->dtype, args[0], args[0]);
        return true;
    }
    if (!unary && !binary && call->builtin != BUILTIN_FMA)
        return integer_math(c, call, args, result);
    Operand x[3] = {0};
    for (int i = 0; i < call->args.count && i < COUNT_OF(x); i++)
        x[i] = compile_cast(c, DT_FLOAT64, call->args.items[i]->dtype, args[i]);
    const Operand exact =
        unary    ? convert(c, (Instruction){I_UNARY, .unary = unary}, x[0])
        : binary ? emit_pure(c, (Instruction){I_BINARY, .binary = binary}, x[0], x[1], ANY_VALUE)
                 : compile_multiply_add(c, DT_FLOAT64, x[0], x[1], x[2]);
    *result = dtype_is_float(dtype) ? float_result(c, dtype, exact)
                                    : compile_cast(c, dtype, DT_FLOAT64, exact);
    return true;
}
