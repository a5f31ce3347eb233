/* Python's numbers. An integer that does not fit 64 bits is unknown. */
#include "ir/fold.h"
#include "parser/eval/internal.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

static const int64_t exact_in_double = (int64_t)1 << 53;

Object too_large(Py *py)
{
    return py_unknown(py_unknown_new(py, "an integer of more than 64 bits"));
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
        return integer_power(2, a ? b : 0, result) && !__builtin_mul_overflow(a, *result, result);
    case PY_FLOORDIV:
        return b == -1 ? !__builtin_sub_overflow(0, a, result) : (*result = floor_div(a, b), true);
    default:
        *result = op == PY_SHR       ? a >> int_min(b, 63)
                  : op == PY_MOD     ? (b == -1 ? 0 : floor_mod(a, b))
                  : op == PY_BIT_AND ? a & b
                  : op == PY_BIT_OR  ? a | b
                                     : a ^ b;
        return true;
    }
}

/* The remainder is exact, and takes the divisor's sign; the quotient follows from it. */
static Object real_division(PyOp op, double a, double b)
{
    const double toward_zero = fmod(a, b);
    const bool is_moved = toward_zero != 0 && (toward_zero < 0) != (b < 0);
    if (op == PY_MOD)
        return py_float(toward_zero == 0 ? copysign(0, b) : toward_zero + (is_moved ? b : 0));
    const double quotient = (a - toward_zero) / b - is_moved, whole = floor(quotient);
    return py_float(quotient == 0 ? copysign(0, a / b) : whole + (quotient - whole > 0.5));
}

static Object real_power(Py *py, double a, double b)
{
    if (a == 0 && b < 0 && isfinite(b))
        py_raise(py, PY_ZERO_DIVISION_ERROR, "division by zero");
    if (a < 0 && isfinite(a) && isfinite(b) && b != floor(b))
        return py_unknown(py_unknown_new(py, "a complex number"));
    const double power = pow(a, b);
    if (isinf(power) && isfinite(a) && isfinite(b))
        py_raise(py, PY_OVERFLOW_ERROR, "this power is too large");
    return py_float(power);
}

static long double exact(Object number)
{
    return number.kind == OBJECT_FLOAT ? (long double)number.real : (long double)number.integer;
}

static bool compare_numbers(PyOp op, Object a, Object b)
{
    const bool are_integers = a.kind != OBJECT_FLOAT && b.kind != OBJECT_FLOAT;
    const bool is_less = are_integers ? a.integer < b.integer : exact(a) < exact(b);
    const bool is_equal = are_integers ? a.integer == b.integer : exact(a) == exact(b);
    const bool is_greater = are_integers ? a.integer > b.integer : exact(a) > exact(b);
    return op == PY_NE
               ? !is_equal
               : (is_equal && op != PY_LT && op != PY_GT) ||
                     (is_less && (op == PY_LT || op == PY_LE)) || (is_greater && op >= PY_GT);
}

Object number_binary(Py *py, PyOp op, Object a, Object b)
{
    if (op >= PY_EQ && op <= PY_GE)
        return py_bool(compare_numbers(op, a, b));
    if (op == PY_MIN || op == PY_MAX)
        return compare_numbers(op == PY_MIN ? PY_LT : PY_GT, b, a) ? b : a;
    const bool is_real = a.kind == OBJECT_FLOAT || b.kind == OBJECT_FLOAT;
    const double x = a.kind == OBJECT_FLOAT ? a.real : (double)a.integer,
                 y = b.kind == OBJECT_FLOAT ? b.real : (double)b.integer;
    if (op > PY_BIT_XOR || (is_real && op >= PY_SHL))
        raise_operands(py, op, a, b);
    if (op >= PY_DIV && op <= PY_MOD && y == 0)
        py_raise(py, PY_ZERO_DIVISION_ERROR, "division by zero");
    if ((op == PY_SHL || op == PY_SHR) && y < 0)
        py_raise(py, PY_VALUE_ERROR, "a shift cannot be negative");
    if (op == PY_DIV && !is_real && fmax(fabs(x), fabs(y)) >= (double)exact_in_double &&
        ((long double)x != exact(a) || (long double)y != exact(b)))
        return py_unknown(py_unknown_new(py, "the quotient of integers of more than 53 bits"));
    if (op == PY_POW && (is_real || y < 0))
        return real_power(py, x, y);
    if (is_real || op == PY_DIV)
        return op > PY_DIV ? real_division(op, x, y)
                           : py_float(op == PY_ADD   ? x + y
                                      : op == PY_SUB ? x - y
                                      : op == PY_MUL ? x * y
                                                     : x / y);
    Object result = {.kind = a.kind == OBJECT_BOOL && b.kind == OBJECT_BOOL && op >= PY_BIT_AND
                                 ? OBJECT_BOOL
                                 : OBJECT_INT};
    return integer_result(op, a.integer, b.integer, &result.integer) ? result : too_large(py);
}

Object number_unary(Py *py, PyOp op, Object a)
{
    if (op == PY_NOT)
        return py_bool(exact(a) == 0);
    if (a.kind == OBJECT_FLOAT && op == PY_INVERT)
        py_raise_expected(py, a, "an integer");
    if (a.kind == OBJECT_FLOAT)
        return py_float(op == PY_ABS ? fabs(a.real) : op == PY_SUB ? -a.real : a.real);
    if (op == PY_SUB || (op == PY_ABS && a.integer < 0))
        return number_binary(py, PY_SUB, py_int(0), a);
    return py_int(op == PY_INVERT ? ~a.integer : a.integer);
}

Object integer_of_real(Py *py, double real)
{
    if (!isfinite(real))
        py_raise(py, isnan(real) ? PY_VALUE_ERROR : PY_OVERFLOW_ERROR, "%g is no integer", real);
    return real >= -0x1p63 && real < 0x1p63 ? py_int((int64_t)real) : too_large(py);
}

/* Without the blanks around it, or underscores between its digits. */
static const char *numeral(Py *py, const char *text)
{
    const char *const blanks = " \t\n\r\f\v";
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length && strchr(blanks, text[length - 1]))
        length--;
    Text digits = {.arena = py->arena};
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '_' && i && isdigit((unsigned char)text[i - 1]) &&
            isdigit((unsigned char)text[i + 1]))
            continue;
        if (text[i] == '_' || text[i] & 0x80 || (text[i] >= 0x1c && text[i] <= 0x1f))
            py_not_followed(py, "a number that is spelt so");
        text_add_char(&digits, text[i]);
    }
    return text_string(&digits);
}

Object construct_int(Py *py, const Call *call)
{
    Object x = call->count ? call->arg[0] : py_int(0);
    if (!call_special(py, x, "__int__", (Objects){0}, &x))
        x = py_plain(py, x);
    if (x.kind != OBJECT_STRING && call->count > 1)
        py_raise_expected(py, x, "a string");
    if (x.kind != OBJECT_STRING)
        return x.kind == OBJECT_FLOAT ? integer_of_real(py, x.real) : py_int(py_as_int(py, x));
    const int64_t base = call->count > 1 ? py_as_int(py, call->arg[1]) : 10;
    const char *text = numeral(py, x.string);
    if (base < 2 || base > 36 || (base != 10 && base != 16 && strpbrk(text, "bBoO")))
        py_not_followed(py, "a number in this base");
    char *end;
    errno = 0;
    const long long value = strtoll(text, &end, (int)base);
    if (end == text || *end)
        py_raise(py, PY_VALUE_ERROR, "the string '%.40s' is not an integer", text);
    return errno ? too_large(py) : py_int(value);
}

Object construct_float(Py *py, const Call *call)
{
    if (!call->count || py_plain(py, call->arg[0]).kind != OBJECT_STRING)
        return py_float(call->count ? py_as_real(py, call->arg[0]) : 0);
    const char *text = numeral(py, py_as_string(py, call->arg[0]));
    char *end;
    const double value = strtod(text, &end);
    if (end == text || *end || strpbrk(text, "xX("))
        py_raise(py, PY_VALUE_ERROR, "the string '%.40s' is not a number", text);
    return py_float(value);
}

Object call_round(Py *py, const Call *call)
{
    if (call->arg[0].kind == OBJECT_INSTANCE)
        py_not_followed(py, "the rounding of an instance");
    const double x = py_as_real(py, call->arg[0]);
    const bool has_digits = py_known(py, call->arg[1]).kind != OBJECT_NONE;
    const int64_t digits = has_digits ? py_as_int(py, call->arg[1]) : 0;
    if (digits < 0 || digits > 300)
        py_not_followed(py, "a rounding to so many digits");
    if (py_plain(py, call->arg[0]).kind != OBJECT_FLOAT)
        return py_int(py_as_int(py, call->arg[0]));
    return has_digits ? py_float(strtod(arena_printf(py->arena, "%.*f", (int)digits, x), NULL))
                      : integer_of_real(py, nearbyint(x));
}

static Object bit_length(Py *py, const Call *call)
{
    (void)py;
    const int64_t n = call->arg[0].integer;
    return py_int(n ? 64 - __builtin_clzll(n < 0 ? -(uint64_t)n : (uint64_t)n) : 0);
}

static Object is_integer(Py *py, const Call *call)
{
    (void)py;
    return py_bool(isfinite(call->arg[0].real) && call->arg[0].real == floor(call->arg[0].real));
}

const Native int_methods[] = {{"bit_length", bit_length, "self", 0}, {0}};
const Native float_methods[] = {{"is_integer", is_integer, "self", 0}, {0}};

/* The part of `math` that is not in library/math.py: _real("sqrt", x). */
Object call_real_function(Py *py, const Call *call)
{
    static const struct {
        const char *name;
        double (*function)(double);
        bool is_whole;
    } functions[] = {{"sqrt", sqrt, false},  {"exp", exp, false},     {"log", log, false},
                     {"log2", log2, false},  {"log10", log10, false}, {"sin", sin, false},
                     {"cos", cos, false},    {"tan", tan, false},     {"tanh", tanh, false},
                     {"erf", erf, false},    {"fabs", fabs, false},   {"ceil", ceil, true},
                     {"floor", floor, true}, {"trunc", trunc, true}};
    const char *name = py_as_string(py, call->arg[0]);
    int row = 0;
    while (!same_text(functions[row].name, name))
        row++;
    const double x = py_as_real(py, call->arg[1]), y = functions[row].function(x);
    if (functions[row].is_whole)
        return is_python_integer(call->arg[1]) ? py_int(call->arg[1].integer)
                                               : integer_of_real(py, y);
    if (!isnan(x) && (isnan(y) || (isinf(y) && isfinite(x))))
        py_raise(py, isinf(y) && x != 0 ? PY_OVERFLOW_ERROR : PY_VALUE_ERROR,
                 "math.%s has no value here", name);
    return py_float(y);
}
