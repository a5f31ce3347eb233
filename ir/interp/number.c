/* Rounding to each floating-point format and wrapping to each integer type, in software. */
#include "ir/interp/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static const FloatFormat half = {10, -14, 65504, true};
static const FloatFormat single = {23, -126, FLT_MAX, true};
static const FloatFormat formats[] = {
    [TYPE_FLOAT] = {52, -1022, DBL_MAX, true},
    [TYPE_BFLOAT] = {7, -126, 0x1.fep127, true},
    [TYPE_FLOAT8_E3M4] = {4, -2, 15.5, true},
    [TYPE_FLOAT8_E4M3] = {3, -6, 240, true},
    [TYPE_FLOAT8_E4M3B11FNUZ] = {3, -10, 30, false},
    [TYPE_FLOAT8_E4M3FN] = {3, -6, 448, false},
    [TYPE_FLOAT8_E4M3FNUZ] = {3, -7, 240, false},
    [TYPE_FLOAT8_E5M2] = {2, -14, 57344, true},
    [TYPE_FLOAT8_E5M2FNUZ] = {2, -15, 57344, false},
    [TYPE_FLOAT8_E8M0FNU] = {0, -127, 0x1p127, false},
    [TYPE_FLOAT6_E2M3FN] = {3, 0, 7.5, false},
    [TYPE_FLOAT6_E3M2FN] = {2, -2, 28, false},
    [TYPE_FLOAT4_E2M1FN] = {1, 0, 6, false},
};

const FloatFormat *float_format(DType dtype)
{
    if (dtype.code == TYPE_FLOAT && dtype.bits < 64)
        return dtype.bits == 16 ? &half : &single;
    return &formats[dtype.code];
}

/* Adding a power of two whose last place is the format's makes the hardware do the rounding. */
double float_round(double value, const FloatFormat *format)
{
    if (format->fraction_bits == DBL_MANT_DIG - 1)
        return value;
    double size = fabs(value);
    if (size <= 2 * format->largest) {
        const int exponent = (int)((Cell){.f = size}.u >> 52) - 1023;
        const int leading = exponent < format->min_exponent ? format->min_exponent : exponent;
        const Cell shift = {.u = (uint64_t)(leading - format->fraction_bits + 52 + 1023) << 52};
        size = size + shift.f - shift.f;
    }
    if (size > format->largest)
        size = format->has_infinity ? INFINITY : format->largest;
    return copysign(size, value);
}

double float_roundoff(DType dtype)
{
    return ldexp(1, -float_format(dtype)->fraction_bits - 1);
}

/* Where there is no infinity, it is the pattern of all ones, or that of a negative zero. */
static uint64_t nan_bits(DType dtype)
{
    const FloatFormat *format = float_format(dtype);
    const uint64_t sign = UINT64_C(1) << (dtype.bits - 1), unit = UINT64_C(1)
                                                                  << format->fraction_bits;
    return format->has_infinity ? sign - unit / 2 : sign - (dtype.code == TYPE_FLOAT8_E4M3FN);
}

uint64_t float_to_bits(double value, DType dtype)
{
    const FloatFormat *format = float_format(dtype);
    const int places = format->fraction_bits;
    const uint64_t sign = UINT64_C(1) << (dtype.bits - 1), unit = UINT64_C(1) << places;
    const double size = fabs(float_round(value, format));
    uint64_t bits = isnan(size) ? nan_bits(dtype) : sign - unit;
    if (isfinite(size)) {
        const int exponent =
            size < ldexp(1, format->min_exponent) ? format->min_exponent : ilogb(size);
        bits = (uint64_t)(exponent - format->min_exponent) * unit +
               (uint64_t)ldexp(size, places - exponent);
    }
    return signbit(value) && (bits || nan_bits(dtype) != sign) ? bits | sign : bits;
}

double float_from_bits(uint64_t bits, DType dtype)
{
    const FloatFormat *format = float_format(dtype);
    const int places = format->fraction_bits;
    const uint64_t sign = UINT64_C(1) << (dtype.bits - 1), unit = UINT64_C(1) << places;
    const uint64_t rest = bits & (sign - 1), fraction = rest % unit;
    const int field = (int)(rest >> places);
    double size = fraction ? NAN : INFINITY;
    if (!format->has_infinity &&
        (rest == nan_bits(dtype) || (bits & sign && !rest && nan_bits(dtype) == sign)))
        return NAN;
    if (rest < sign - unit || !format->has_infinity)
        size = ldexp((double)(field ? fraction + unit : fraction),
                     (field ? field - 1 : 0) + format->min_exponent - places);
    return bits & sign ? -size : size;
}

int64_t int_wrap(int64_t value, DType dtype)
{
    if (dtype.code == TYPE_BOOL)
        return value & 1;
    if (dtype.bits >= 64)
        return value;
    const uint64_t size = UINT64_C(1) << dtype.bits, low = (uint64_t)value & (size - 1);
    return (int64_t)(dtype.code == TYPE_INT && low >= size / 2 ? low - size : low);
}

const char *cell_text(Arena *arena, Cell cell, DType dtype)
{
    if (dtype_is_float(dtype)) {
        const int digits = (float_format(dtype)->fraction_bits + 1) * 301 / 1000 + 2;
        return isnan(cell.f) ? "nan" : arena_printf(arena, "%.*g", digits, cell.f);
    }
    if (dtype.code == TYPE_BOOL)
        return cell.i ? "True" : "False";
    return dtype.code == TYPE_UINT ? arena_printf(arena, "%" PRIu64, cell.u)
                                   : arena_printf(arena, "%" PRId64, cell.i);
}
