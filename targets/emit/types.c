/* Types and literals. A narrow float is held as its bits, unless CUDA has a type for it; and a
 * vector of booleans as a mask of int8, with -1 for true. */
#include "targets/emit/printer.h"

#include "ir/interp/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char *c_scalar_type(DType dtype)
{
    static const char *const integers[2][4] = {{"int8_t", "int16_t", "int32_t", "int64_t"},
                                               {"uint8_t", "uint16_t", "uint32_t", "uint64_t"}};
    const int size = dtype.bits == 8    ? 0
                     : dtype.bits == 16 ? 1
                     : dtype.bits == 32 ? 2
                     : dtype.bits == 64 ? 3
                                        : -1;
    switch (dtype.code) {
    case TYPE_VOID:
        return "void";
    case TYPE_HANDLE:
        return "void *";
    case TYPE_BOOL:
        return "bool";
    case TYPE_INT:
    case TYPE_UINT:
        return size < 0 ? NULL : integers[dtype.code == TYPE_UINT][size];
    case TYPE_FLOAT:
    case TYPE_BFLOAT:
        return size == 1 ? "uint16_t" : size == 2 ? "float" : size == 3 ? "double" : NULL;
    default:
        return dtype.code <= TYPE_FLOAT8_E5M2FNUZ ? "uint8_t" : NULL;
    }
}

const char *scalar_type(Language language, DType dtype)
{
    static const char *const of_opencl[][2] = {
        {"bool", "uchar"},    {"int8_t", "char"},     {"uint8_t", "uchar"},
        {"int16_t", "short"}, {"uint16_t", "ushort"}, {"int32_t", "int"},
        {"uint32_t", "uint"}, {"int64_t", "long"},    {"uint64_t", "ulong"}};
    const char *type = c_scalar_type(dtype);
    for (int i = 0; type && language == LANG_OPENCL && i < COUNT_OF(of_opencl); i++)
        if (same_text(type, of_opencl[i][0]))
            return of_opencl[i][1];
    if (language == LANG_CUDA && dtype_is_float(dtype) && dtype.bits == 16)
        return dtype.code == TYPE_BFLOAT ? "__nv_bfloat16" : "__half";
    return type;
}

const char *type_suffix(Arena *arena, DType dtype)
{
    static const char *const letters[] = {
        [TYPE_INT] = "i", [TYPE_UINT] = "u", [TYPE_FLOAT] = "f", [TYPE_BFLOAT] = "bf"};
    const char *element =
        dtype.code == TYPE_BOOL ? "bool"
        : dtype.code < TYPE_INT ? "u64"
        : dtype.code > TYPE_BFLOAT
            ? arena_printf(arena, "%s_f8", strchr(DTYPE_NAME(dtype_with_lanes(dtype, 1)), '_') + 1)
            : text_numbered(arena, letters[dtype.code], dtype.bits);
    return dtype.lanes == 1 ? element : arena_printf(arena, "%sx%d", element, dtype.lanes);
}

DType mask_type(DType dtype)
{
    return (DType){TYPE_INT, dtype.code == TYPE_BOOL ? 8 : dtype.bits, dtype.lanes};
}

/* GNU vectors have a power of two of lanes, so others get spare ones. */
const char *c_type(CPrinter *p, DType dtype)
{
    const Language language = p->unit->emitted->language;
    const char *element = scalar_type(p->language, dtype);
    if (!element || dtype.lanes < 1 ||
        (dtype.lanes > 1 && (dtype.code < TYPE_BOOL || language != LANG_C))) {
        c_refuse(p, "%s has no type for %s", language_name(language), DTYPE_NAME(dtype));
        return "int";
    }
    if (*element == '_' && !has_piece(p, element))
        add_piece(p, element,
                  dtype.code == TYPE_BFLOAT ? "#include <cuda_bf16.h>\n"
                                            : "#include <cuda_fp16.h>\n");
    if (dtype.lanes == 1)
        return element;
    const char *name = type_suffix(p->arena, dtype);
    int bytes = mask_type(dtype).bits / 8;
    for (int lanes = 1; lanes < dtype.lanes; lanes *= 2)
        bytes *= 2;
    if (!has_piece(p, name))
        add_piece(p, name,
                  arena_printf(p->arena, "typedef %s %s __attribute__((vector_size(%d)));\n",
                               dtype.code == TYPE_BOOL ? "int8_t" : element, name, bytes));
    return name;
}

/* With the fewest digits that read back. */
static const char *real_text(const CPrinter *p, double value, bool is_single)
{
    Arena *arena = p->arena;
    const char *suffix = is_single ? "f" : "";
    value = is_single ? (float)value : value;
    if (!isfinite(value) && p->language != LANG_C)
        return arena_printf(arena, "%s%s%s", value < 0 ? "-" : "", is_single ? "" : "(double)",
                            isnan(value) ? "NAN" : "INFINITY");
    if (!isfinite(value))
        return isnan(value)
                   ? arena_printf(arena, "__builtin_nan%s(\"\")", suffix)
                   : arena_printf(arena, "%s__builtin_inf%s()", value < 0 ? "-" : "", suffix);
    char digits[32];
    for (int precision = 6; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if ((is_single ? strtof(digits, NULL) : strtod(digits, NULL)) == value)
            break;
    }
    return arena_printf(arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", suffix);
}

static const char *integer_text(const CPrinter *p, const Expr *e, bool is_converted)
{
    const DType dtype = e->dtype;
    const bool is_opencl = p->language == LANG_OPENCL, is_unsigned = dtype.code == TYPE_UINT;
    if (dtype.code == TYPE_BOOL)
        return e->value ? "true" : "false";
    if (!is_unsigned && (e->value == INT64_MIN || (dtype.bits == 32 && e->value == INT32_MIN)))
        return dtype.bits == 64 ? (is_opencl ? "LONG_MIN" : "INT64_MIN")
               : is_opencl      ? "INT_MIN"
                                : "INT32_MIN";
    const char *digits = is_unsigned ? arena_printf(p->arena, "%" PRIu64, (uint64_t)e->value)
                                     : arena_printf(p->arena, "%" PRId64, e->value);
    if (dtype.bits == 32 && e->value == UINT32_MAX && p->language == LANG_CUDA)
        return "0xffffffffu"; /* the mask of a whole warp */
    if (dtype.bits < 64 || is_converted)
        return is_unsigned && dtype.bits >= 32 ? text_concat(p->arena, digits, "u") : digits;
    return is_opencl ? text_concat(p->arena, digits, is_unsigned ? "UL" : "L")
                     : arena_printf(p->arena, "%sINT64_C(%s)", is_unsigned ? "U" : "", digits);
}

static const char *narrow_text(const CPrinter *p, const Expr *e)
{
    const DType dtype = e->dtype;
    const char *bits =
        arena_printf(p->arena, "%#" PRIx64 " /* %g */",
                     float_to_bits(float_round(e->real, float_format(dtype)), dtype), e->real);
    return p->language == LANG_CUDA && dtype.bits == 16
               ? arena_printf(p->arena, "__ushort_as_%s(%s)",
                              dtype.code == TYPE_BFLOAT ? "bfloat16" : "half", bits)
               : bits;
}

void put_number(CPrinter *p, const Expr *e, Level level, bool is_converted)
{
    const DType dtype = e->dtype;
    c_type(p, dtype);
    const char *text = e->kind == EXPR_INT ? integer_text(p, e, is_converted)
                       : dtype.bits <= 16  ? narrow_text(p, e)
                                           : real_text(p, e->real, dtype.bits == 32);
    if (*text == '-' && level > UNARY)
        PUT(p, "(%s)", text);
    else
        put(p, text);
}

/* Two question marks might start a trigraph. */
void put_string(CPrinter *p, const char *text)
{
    put(p, "\"");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c == '\n')
            put(p, "\\n");
        else if (*c < ' ' || *c > '~')
            PUT(p, "\\%03o", *c);
        else if (*c == '"' || *c == '\\' ||
                 (*c == '?' && c > (const unsigned char *)text && c[-1] == '?'))
            PUT(p, "\\%c", *c);
        else
            text_add_char(&p->out, (char)*c);
    put(p, "\"");
}

const char *as_comment(Arena *arena, const char *text)
{
    Text comment = {.arena = arena};
    text_add(&comment, "/* ");
    for (const char *c = text; *c; c++) {
        text_add_char(&comment, (char)(*c >= ' ' && *c <= '~' ? *c : ' '));
        if (strchr("*/?", *c) && c[1] && strchr("*/?", c[1]))
            text_add_char(&comment, ' ');
    }
    text_add(&comment, " */");
    return text_string(&comment);
}
