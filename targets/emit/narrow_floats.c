/* The fields are moved into place as integers; the float unit sees to subnormal numbers. */
#include "targets/emit/narrow_floats.h"

#include "ir/interp/number.h"

#include <math.h>

typedef struct {
    int shift;          /* from its fraction to that of float32 */
    int rebias;         /* from its exponent to that of float32 */
    int sign, top, nan; /* bit patterns; `top` is infinity, or else the largest number */
} Fields;

static Fields fields_of(DType narrow)
{
    const FloatFormat *format = float_format(narrow);
    return (Fields){23 - format->fraction_bits, 126 + format->min_exponent, 1 << (narrow.bits - 1),
                    (int)float_to_bits(INFINITY, narrow), (int)float_to_bits(NAN, narrow)};
}

Formula widening_formula(Arena *arena, DType narrow)
{
    const DType bits = {TYPE_UINT, narrow.bits, 1};
    if (narrow.code == TYPE_BFLOAT)
        return formula_read(arena, bits,
                            "result = T.reinterpret('float32', T.Cast('uint32', x) << 16)\n");
    const Fields f = fields_of(narrow);
    const char *is_special =
        f.nan == f.sign
            ? arena_printf(arena, "bits == %d", f.nan)
            : arena_printf(arena, "size > %d", f.top - float_format(narrow)->has_infinity);
    return formula_read(
        arena, bits,
        arena_printf(
            arena,
            "bits = T.Cast('int32', x)\n"
            "size = bits & %d\n"
            "finite = T.reinterpret('int32', T.reinterpret('float32', size << %d) * %.17e)\n"
            "special = (size << %d) | %d\n"
            "result = T.reinterpret('float32', T.Select(%s, special, finite) | (bits >> %d << "
            "31))\n",
            f.sign - 1, f.shift, ldexp(1, f.rebias), f.shift,
            f.nan == f.sign ? 0x7fc00000 : 0x7f800000, is_special, narrow.bits - 1));
}

Formula narrowing_formula(Arena *arena, DType narrow)
{
    if (narrow.code == TYPE_BFLOAT)
        return formula_read(
            arena, DT_FLOAT32,
            "bits = T.reinterpret('uint32', x)\n"
            "rounded = bits + T.uint32(0x7fff) + ((bits >> 16) & 1)\n"
            "result = T.Cast('uint16', T.Select(T.isnan(x), bits | 0x400000, rounded) >> 16)\n");
    const Fields f = fields_of(narrow);
    const int least_normal = (f.rebias + 1) << 23;
    /* Adding a number whose last place is the least subnormal rounds to that. */
    const double aligner = ldexp(1, f.rebias - 126 + f.shift);
    return formula_read(
        arena, DT_FLOAT32,
        arena_printf(arena,
                     "bits = T.reinterpret('int32', x)\n"
                     "size = bits & 0x7fffffff\n"
                     "tiny = T.reinterpret('int32', T.fabs(x) + %.17e) - %d\n"
                     "normal = T.min((size - %d + ((size >> %d) & 1)) >> %d, %d)\n"
                     "rest = T.Select(size > 0x7f800000, %d, T.Select(size < %d, tiny, normal))\n"
                     "sign = (bits >> %d) & %d\n"
                     "result = T.Cast('uint%d', rest | %s)\n",
                     aligner, least_normal + (f.shift << 23),
                     (f.rebias << 23) - (1 << (f.shift - 1)) + 1, f.shift, f.shift, f.top, f.nan,
                     least_normal, 32 - narrow.bits, f.sign, narrow.bits,
                     f.nan == f.sign ? "T.Select(rest == 0, 0, sign)" : "sign"));
}
