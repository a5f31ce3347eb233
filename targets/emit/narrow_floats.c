/* The fields are moved into place as integers; the float unit sees to subnormal numbers. */
#include "targets/emit/narrow_floats.h"

#include "ir/base/text.h"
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

/* A register of `lanes` floats holds them as `halves` lanes of 16 bits. */
static const struct {
    const char *macro;
    int lanes, halves;
    char constraint;
    const char *widen, *round;
} half_instructions[] = {
    {"__F16C__", 4, 8, 'x', "vcvtph2ps %1, %0", "vcvtps2ph $0, %1, %0"},
    {"__F16C__", 8, 8, 'x', "vcvtph2ps %1, %0", "vcvtps2ph $0, %1, %0"},
    {"__AVX512F__", 16, 16, 'v', "vcvtph2ps %1, %0", "vcvtps2ph $0, %1, %0"},
    {"__aarch64__", 4, 4, 'w', "fcvtl %0.4s, %1.4h", "fcvtn %0.4h, %1.4s"},
};

/* `vector`, cut or padded from `lanes` to the `wanted` of `type`. One lane is a scalar. */
static const char *resized(Arena *arena, const char *vector, int lanes, const char *type,
                           int wanted)
{
    if (lanes == wanted)
        return arena_printf(arena, "(%s)%s", type, vector);
    if (wanted == 1)
        return text_concat(arena, vector, "[0]");
    Text list = {.arena = arena};
    for (int i = 0; i < int_min(lanes, wanted); i++)
        text_printf(&list, lanes == 1 ? "%s%s" : "%s%s[%d]", i ? ", " : "", vector, i);
    return arena_printf(arena, "(%s){%s}", type, text_string(&list));
}

const char *half_conversion_by_cpu(Arena *arena, int lanes, bool narrows, const char *result_type)
{
    Text out = {.arena = arena};
    for (int i = 0; i < COUNT_OF(half_instructions) && is_power_of_two(lanes); i++) {
        const int singles = half_instructions[i].lanes, halves = half_instructions[i].halves;
        if (singles != int_max(lanes, 4))
            continue;
        const char constraint = half_instructions[i].constraint;
        text_printf(
            &out,
            "#%s defined %s\n"
            "    typedef uint16_t halves __attribute__((vector_size(%d)));\n"
            "    typedef float singles __attribute__((vector_size(%d)));\n"
            "    %s y;\n"
            "    __asm__(\"%s\" : \"=%c\"(y) : \"%c\"(%s));\n"
            "    return %s;\n",
            out.length ? "elif" : "if", half_instructions[i].macro, 2 * halves, 4 * singles,
            narrows ? "halves" : "singles",
            narrows ? half_instructions[i].round : half_instructions[i].widen, constraint,
            constraint,
            resized(arena, "x", lanes, narrows ? "singles" : "halves", narrows ? singles : halves),
            resized(arena, "y", narrows ? halves : singles, result_type, lanes));
    }
    return out.length ? text_string(&out) : NULL;
}
