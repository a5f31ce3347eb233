/* Small inline functions, made for each type as a kernel needs them. */
#include "targets/emit/printer.h"

#include "targets/approximations.h"
#include "targets/emit/narrow_floats.h"

bool has_piece(const CPrinter *p, const char *name)
{
    return map_get_text(p->language == LANG_OPENCL ? &p->unit->program_pieces : &p->unit->pieces,
                        name) != NULL;
}

void add_piece(CPrinter *p, const char *name, const char *text)
{
    if (p->language == LANG_OPENCL) {
        map_put_text(p->arena, &p->unit->program_pieces, name, text);
        text_add(&p->unit->program, text);
        return;
    }
    map_put_text(p->arena, &p->unit->pieces, name, text);
    PUSH(p->arena, p->unit->emitted->pieces, (Piece){name, text});
}

enum {
    SCALARS = 1, /* of any kind */
    FLOATS = 2,  /* vectors, as are the next two */
    INTEGERS = 4,
    BOOLEANS = 8,
    UNEVEN = 16,      /* any vector whose lanes are no power of two */
    EIGHT_WORDS = 32, /* 8 lanes of 32 bits, besides their other class */
    NUMBERS = FLOATS | INTEGERS,
    VECTORS = NUMBERS | BOOLEANS | UNEVEN,
};

/* In a text, $T is the type, $E that of an element and $M that of a mask; $N is the number of
 * lanes, $f the suffix of libm, and $p, $r, $s and $u are parts of an instruction's name. `$[...]`
 * is repeated for each lane $i, and `$<stem>` names another helper. The first row that fits is
 * taken. */
static const struct {
    const char *stem;
    unsigned types;
    const char *result, *params, *body;
    const char *instruction; /* of x86, which compilers do not find on their own */
} helpers[] = {
    {"splat", BOOLEANS, "$T", "$E x", "return -($T){$[x]};", NULL},
    {"splat", VECTORS, "$T", "$E x", "return ($T){$[x]};", NULL},
    {"ramp", VECTORS, "$T", "$E base, $E stride", "return ($T){$[$i]} * stride + base;", NULL},
    {"load", NUMBERS, "$T", "const $E *p",
     "typedef $T unaligned __attribute__((aligned(1), may_alias));\n    return *(const unaligned "
     "*)p;",
     NULL},
    {"store", NUMBERS, "void", "$E *p, $T x",
     "typedef $T unaligned __attribute__((aligned(1), may_alias));\n    *(unaligned *)p = x;",
     NULL},
    /* AVX2 does these two shuffles faster than the one that they make. */
    {"load_even", EIGHT_WORDS, "$T", "const $E *p",
     "typedef double pairs __attribute__((vector_size(32)));\n"
     "    const pairs even = (pairs)__builtin_shufflevector($<load>(p), $<load>(p + 7), 0, 2, 9, "
     "11, 4, 6, 13, 15);\n"
     "    return ($T)__builtin_shufflevector(even, even, 0, 2, 1, 3);",
     NULL},
    {"load_even", NUMBERS, "$T", "const $E *p",
     "const $T low = $<load>(p), high = $<load>(p + $N - 1);\n"
     "    return __builtin_shufflevector(low, high, $[2 * $i + (2 * $i >= $N)]);",
     NULL},
    {"load_strided", VECTORS, "$T", "const $E *p, int64_t stride",
     "return ($T){$[p[$i * stride]]};", NULL},
    {"store_strided", VECTORS, "void", "$E *p, int64_t stride, $T x", "$[p[$i * stride] = x[$i]];",
     NULL},
    {"gather", VECTORS, "$T", "const $E *p, const int64_t *at", "return ($T){$[p[at[$i]]]};", NULL},
    {"scatter", VECTORS, "void", "$E *p, const int64_t *at, $T x", "$[p[at[$i]] = x[$i]];", NULL},
    {"select", VECTORS, "$T", "$M mask, $T a, $T b",
     "return ($T)((mask & ($M)a) | (~mask & ($M)b));", NULL},
    {"min", SCALARS, "$T", "$T a, $T b", "return a < b ? a : b;", NULL},
    {"max", SCALARS, "$T", "$T a, $T b", "return a > b ? a : b;", NULL},
    {"min", VECTORS, "$T", "$T a, $T b", "return $<select>(a < b, a, b);", "v$pmin$u$s %2, %1, %0"},
    {"max", VECTORS, "$T", "$T a, $T b", "return $<select>(a > b, a, b);", "v$pmax$u$s %2, %1, %0"},
    {"floordiv", SCALARS, "$T", "$T a, $T b", "return a / b - (a % b != 0 && (a < 0) != (b < 0));",
     NULL},
    {"floormod", SCALARS, "$T", "$T a, $T b",
     "return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);", NULL},
    /* Not a loop, so that a constant divisor becomes a multiplication. A comparison gives -1. */
    {"floordiv", INTEGERS, "$T", "$T a, $T b",
     "return a / b + ($T)((a % b != 0) & ((a < 0) ^ (b < 0)));", NULL},
    {"floormod", INTEGERS, "$T", "$T a, $T b",
     "return a % b + (b & ($T)((a % b != 0) & ((a < 0) ^ (b < 0))));", NULL},
    {"fabs", FLOATS, "$T", "$T a", "return ($T)(($M)a & ~($M)$<splat>(-0.0$f));", NULL},
    {"copysign", FLOATS, "$T", "$T a, $T b", "return $<select>(($M)$<splat>(-0.0$f), b, a);", NULL},
    /* Of unsigned lanes: sums of 2, 4 and 8 bits, and then of the bytes. */
    {"popcount", INTEGERS, "$T", "$T a",
     "a -= a >> 1 & ($E)-1 / 3;\n"
     "    a = (a & ($E)-1 / 5) + (a >> 2 & ($E)-1 / 5);\n"
     "    a = (a + (a >> 4)) & ($E)-1 / 17;\n"
     "    #pragma GCC unroll 3\n"
     "    for (int bits = 8; bits < 8 * (int)sizeof($E); bits *= 2)\n"
     "        a += a >> bits;\n"
     "    return a & 127;",
     "vpopcnt$s %1, %0"},
    {"sqrt", SCALARS, "$T", "$T a", "return __builtin_sqrt$f(a);", "vsqrt$s %1, %1, %0"},
    {"sqrt", FLOATS, "$T", "$T a", "return ($T){$[__builtin_sqrt$f(a[$i])]};", "vsqrt$s %1, %0"},
    {"nearbyint", FLOATS, "$T", "$T a", "return ($T){$[__builtin_nearbyint$f(a[$i])]};",
     "v$r$s $$8, %1, %0"},
    {"floor", FLOATS, "$T", "$T a", "return ($T){$[__builtin_floor$f(a[$i])]};",
     "v$r$s $$9, %1, %0"},
    {"ceil", FLOATS, "$T", "$T a", "return ($T){$[__builtin_ceil$f(a[$i])]};",
     "v$r$s $$10, %1, %0"},
    {"trunc", FLOATS, "$T", "$T a", "return ($T){$[__builtin_trunc$f(a[$i])]};",
     "v$r$s $$11, %1, %0"},
};

static unsigned class_of(DType dtype)
{
    return dtype.lanes == 1                           ? SCALARS
           : dtype.code == TYPE_BOOL                  ? BOOLEANS
           : !is_power_of_two(dtype.lanes)            ? UNEVEN
           : dtype_is_float(dtype) && dtype.bits > 16 ? FLOATS
                                                      : INTEGERS;
}

static const char *field(CPrinter *p, char letter, DType dtype, int lane)
{
    switch (letter) {
    case 'T':
        return c_type(p, dtype);
    case 'E':
        return c_type(p, dtype_with_lanes(dtype, 1));
    case 'M':
        return c_type(p, mask_type(dtype));
    case 'N':
    case 'i':
        return text_numbered(p->arena, "", letter == 'N' ? dtype.lanes : lane);
    case 'f':
        return dtype.bits == 32 ? "f" : "";
    case 's':
        if (dtype_is_integer(dtype))
            return dtype.bits == 8 ? "b" : dtype.bits == 16 ? "w" : dtype.bits == 32 ? "d" : "q";
        return arena_printf(p->arena, "%c%c", dtype.lanes == 1 ? 's' : 'p',
                            dtype.bits == 32 ? 's' : 'd');
    case 'p':
        return dtype_is_integer(dtype) ? "p" : "";
    case 'u':
        return dtype.code == TYPE_UINT ? "u" : dtype.code == TYPE_INT ? "s" : "";
    case 'r':
        return dtype.bits * dtype.lanes == 512 ? "rndscale" : "round";
    default:
        return "$";
    }
}

/* Stops at the end of the text, or at a bracket that closes nothing; returns that place. */
static const char *expand(CPrinter *p, Text *out, const char *text, DType dtype, int lane)
{
    for (int depth = 0; *text && (*text != ']' || depth); text++) {
        depth += (*text == '[') - (*text == ']');
        if (*text != '$') {
            text_add_char(out, *text);
        } else if (*++text == '<') {
            const size_t length = strcspn(text + 1, ">");
            text_add(out, use_helper(p, arena_strndup(p->arena, text + 1, length), dtype));
            text += length + 1;
        } else if (*text == '[') {
            const char *start = text + 1;
            for (int i = 0; i < dtype.lanes; i++) {
                text_add(out, !i ? "" : i % 4 || start[1] == ']' ? ", " : ",\n        ");
                text = expand(p, out, start, dtype, i);
            }
        } else {
            text_add(out, field(p, *text, dtype, lane));
        }
    }
    return text;
}

static const char *expanded(CPrinter *p, const char *text, DType dtype)
{
    Text out = {.arena = p->arena};
    expand(p, &out, text, dtype, 0);
    return text_string(&out);
}

static void add_function(CPrinter *p, const char *result, const char *name, const char *params,
                         const char *body)
{
    add_piece(p, name,
              arena_printf(p->arena, "\nstatic inline %s%s %s(%s)\n{\n%s}\n",
                           p->language == LANG_CUDA ? "__host__ __device__ " : "", result, name,
                           params, body));
}

static const char *helper_name(CPrinter *p, const char *stem, DType dtype)
{
    return arena_printf(p->arena, "%s_%s", stem, type_suffix(p->arena, dtype));
}

/* The macro under which the instruction of a row exists for the type; NULL if it never does. */
static const char *feature_for(int row, DType dtype)
{
    const int bits = dtype.bits * dtype.lanes;
    const bool fills_register = class_of(dtype) & NUMBERS && bits >= 128 && bits <= 512;
    if (!helpers[row].instruction || (dtype.lanes > 1 && !fills_register))
        return NULL;
    if (helpers[row].types == INTEGERS)
        return dtype.bits < 32 ? "__AVX512BITALG__" : "__AVX512VPOPCNTDQ__";
    if (dtype_is_float(dtype))
        return bits == 512 ? "__AVX512F__" : "__AVX__";
    return bits == 512 ? "__AVX512BW__" : dtype.bits == 64 ? "__AVX512VL__" : "__AVX2__";
}

const char *use_helper(CPrinter *p, const char *stem, DType dtype)
{
    const unsigned classes =
        class_of(dtype) | (dtype.lanes == 8 && dtype.bits == 32 ? EIGHT_WORDS : 0);
    int row = 0;
    while (row < COUNT_OF(helpers) &&
           !(helpers[row].types & classes && same_text(helpers[row].stem, stem)))
        row++;
    const char *name = row < COUNT_OF(helpers) ? helper_name(p, stem, dtype) : NULL;
    if (!name || has_piece(p, name))
        return name;
    const char *body = arena_printf(p->arena, "    %s\n", expanded(p, helpers[row].body, dtype));
    const char *feature = feature_for(row, dtype);
    if (feature) {
        const char *instruction = expanded(p, helpers[row].instruction, dtype);
        /* vround cannot name the 16 registers that AVX-512 adds. */
        const char place = starts_with(instruction, "vround") ? 'x' : 'v';
        body = arena_printf(p->arena,
                            "#ifdef %s\n    __asm__(\"%s\" : \"=%c\"(a) : \"%c\"(a)%s);\n"
                            "    return a;\n#else\n%s#endif\n",
                            feature, instruction, place, place,
                            strstr(instruction, "%2") ? ", \"v\"(b)" : "", body);
    }
    add_function(p, expanded(p, helpers[row].result, dtype), name,
                 expanded(p, helpers[row].params, dtype), body);
    return name;
}

/* `shortcuts` are the branches of an `#if` that come before the formula, or NULL. */
static const char *add_formula(CPrinter *p, const char *name, Formula formula, int lanes,
                               const char *shortcuts)
{
    CPrinter own = printer_beside(p);
    if (shortcuts)
        PUT(&own, "%s#else\n", shortcuts);
    formula = formula_in_lanes(p->arena, formula, lanes);
    declare_name(&own, formula.argument, "x");
    const Expr *rest = formula.value;
    for (; rest->kind == EXPR_LET; rest = rest->c) {
        start_line(&own);
        put_binding(&own, rest->a, rest->b);
        put(&own, "\n");
    }
    put(&own, "    return ");
    put_value(&own, rest, ANY);
    put(&own, shortcuts ? ";\n#endif\n" : ";\n");
    add_function(p, c_type(p, rest->dtype), name,
                 text_concat(p->arena, c_type(p, formula.argument->dtype), " x"),
                 text_string(&own.out));
    return name;
}

const char *use_approximation(CPrinter *p, const Expr *call)
{
    const char *name = helper_name(p, approximation_name(call), call->dtype);
    return has_piece(p, name)
               ? name
               : add_formula(p, name, approximation_of(p->arena, call), call->dtype.lanes, NULL);
}

const char *use_narrow_conversion(CPrinter *p, const Expr *cast)
{
    const bool narrows = dtype_is_narrow_float(cast->dtype);
    const DType narrow = narrows ? cast->dtype : cast->a->dtype;
    const char *name = helper_name(p, narrows ? "round_to" : "widen", narrow);
    if (p->language == LANG_CUDA && narrow.bits == 16) {
        c_type(p, narrow);
        return arena_printf(p->arena, narrows ? "__float2%s_rn" : "__%s2float",
                            narrow.code == TYPE_BFLOAT ? "bfloat16" : "half");
    }
    /* PoCL's vload_half and vstore_half are full of branches, and an unrolled kernel with those
     * takes it minutes to compile. */
    if (p->language == LANG_OPENCL && dtype_equal(narrow, DT_FLOAT16) && !has_piece(p, name))
        add_function(p, narrows ? "ushort" : "float", name, narrows ? "float x" : "ushort x",
                     narrows
                         ? "    ushort bits;\n"
                           "#ifdef __F16C__\n    __builtin_store_halff(x, (half *)&bits);\n"
                           "#else\n    vstore_half_rte(x, 0, (half *)&bits);\n#endif\n"
                           "    return bits;\n"
                         : "#ifdef __F16C__\n    return __builtin_load_halff((const half *)&x);\n"
                           "#else\n    return vload_half(0, (const half *)&x);\n#endif\n");
    if (has_piece(p, name))
        return name;
    const bool is_half =
        p->language == LANG_C && dtype_equal(dtype_with_lanes(narrow, 1), DT_FLOAT16);
    return add_formula(
        p, name, (narrows ? narrowing_formula : widening_formula)(p->arena, narrow), narrow.lanes,
        is_half ? half_conversion_by_cpu(p->arena, narrow.lanes, narrows, c_type(p, cast->dtype))
                : NULL);
}

/* gcc finds its instructions for a list of the lanes, but not for its own __builtin_convertvector.
 * Integers are narrowed faster still by picking their low parts. */
const char *use_resizing(CPrinter *p, DType to, DType from)
{
    Arena *arena = p->arena;
    const char *name = helper_name(p, text_concat(arena, type_suffix(arena, to), "_from"), from);
    if (has_piece(p, name))
        return name;
    const char *body = "    return ($T){$[($E)a[$i]]};\n";
    if (class_of(to) == INTEGERS && class_of(from) == INTEGERS && to.bits < from.bits)
        body = arena_printf(arena,
                            "#ifdef __SSSE3__\n"
                            "    typedef $E parts __attribute__((vector_size(sizeof a)));\n"
                            "    return __builtin_shufflevector((parts)a, (parts)a, $[%d * $i]);\n"
                            "#else\n%s#endif\n",
                            from.bits / to.bits, body);
    add_function(p, c_type(p, to), name, expanded(p, "$T a", from), expanded(p, body, to));
    return name;
}

const char *use_reinterpretation(CPrinter *p, DType to, DType from)
{
    const char *name =
        helper_name(p, text_concat(p->arena, type_suffix(p->arena, to), "_with_bits_of"), from);
    static const char *const bodies[] = {
        [LANG_C] =
            "    $T same;\n    __builtin_memcpy(&same, &x, sizeof same);\n    return same;\n",
        [LANG_CUDA] =
            "    $T same;\n    memcpy((void *)&same, &x, sizeof same);\n    return same;\n",
        [LANG_OPENCL] = "    return as_$T(x);\n"};
    if (!has_piece(p, name))
        add_function(p, c_type(p, to), name, text_concat(p->arena, c_type(p, from), " x"),
                     expanded(p, bodies[p->language], to));
    return name;
}

const char *use_lane_loop(CPrinter *p, const char *stem, const Expr *e)
{
    Arena *arena = p->arena;
    Exprs operands = operands_of(arena, e);
    const char *name = helper_name(p, stem, operands.items[0]->dtype);
    if (has_piece(p, name))
        return name;
    CPrinter own = printer_beside(p);
    Text params = {.arena = arena};
    UNSHARE(arena, operands);
    EACH (i, operands) {
        const DType dtype = operands.items[i]->dtype;
        text_printf(&params, "%s%s %c", i ? ", " : "", c_type(p, dtype), 'a' + i);
        operands.items[i] = expr_var(arena, "", dtype_with_lanes(dtype, 1));
        declare_name(&own, operands.items[i], "")->text =
            arena_printf(arena, dtype.code == TYPE_BOOL ? "(%c[lane] != 0)" : "%c[lane]", 'a' + i);
    }
    const DType element = dtype_with_lanes(e->dtype, 1);
    PUT(&own,
        "    %s result = {0};\n    for (int lane = 0; lane < %d; lane++)\n        result[lane] = "
        "%s",
        c_type(p, e->dtype), e->dtype.lanes, element.code == TYPE_BOOL ? "-" : "");
    put_value(&own,
              e->kind == EXPR_CALL
                  ? expr_call(arena, element, e->builtin, operands)
                  : expr_binary(arena, e->op, operands.items[0], operands.items[1]),
              element.code == TYPE_BOOL ? POSTFIX : ANY);
    put(&own, ";\n    return result;\n");
    add_function(p, c_type(p, e->dtype), name, text_string(&params), text_string(&own.out));
    return name;
}
