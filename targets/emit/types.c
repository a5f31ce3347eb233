/* Types and literals in C. A narrow float is held as its bits, and a vector of booleans as a mask
 * of int32, with -1 for true. */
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
    return (DType){TYPE_INT, dtype.code == TYPE_BOOL ? 32 : dtype.bits, dtype.lanes};
}

/* GNU vectors have a power of two of lanes, so others get spare ones. */
const char *c_type(CPrinter *p, DType dtype)
{
    const char *element = c_scalar_type(dtype);
    if (!element || dtype.lanes < 1 || (dtype.lanes > 1 && dtype.code < TYPE_BOOL)) {
        c_refuse(p, "C has no type for %s", DTYPE_NAME(dtype));
        return "int";
    }
    if (dtype.lanes == 1)
        return element;
    const char *name = type_suffix(p->arena, dtype);
    int bytes = mask_type(dtype).bits / 8;
    for (int lanes = 1; lanes < dtype.lanes; lanes *= 2)
        bytes *= 2;
    if (!has_piece(p, name))
        add_piece(p, name,
                  arena_printf(p->arena, "typedef %s %s __attribute__((vector_size(%d)));\n",
                               dtype.code == TYPE_BOOL ? "int32_t" : element, name, bytes));
    return name;
}

/* With the fewest digits that read back. */
static const char *real_text(Arena *arena, double value, bool is_single)
{
    const char *suffix = is_single ? "f" : "";
    value = is_single ? (float)value : value;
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

static const char *integer_text(Arena *arena, const Expr *e, bool is_converted)
{
    const DType dtype = e->dtype;
    if (dtype.code == TYPE_BOOL)
        return e->value ? "true" : "false";
    if (dtype.code == TYPE_UINT && dtype.bits >= 32)
        return arena_printf(
            arena, dtype.bits == 64 && !is_converted ? "UINT64_C(%" PRIu64 ")" : "%" PRIu64 "u",
            (uint64_t)e->value);
    if (e->value == INT64_MIN || (dtype.bits == 32 && e->value == INT32_MIN))
        return dtype.bits == 64 ? "INT64_MIN" : "INT32_MIN";
    return arena_printf(
        arena, dtype.bits == 64 && !is_converted ? "INT64_C(%" PRId64 ")" : "%" PRId64, e->value);
}

void put_number(CPrinter *p, const Expr *e, Level level, bool is_converted)
{
    const DType dtype = e->dtype;
    c_type(p, dtype);
    const char *text =
        e->kind == EXPR_INT ? integer_text(p->arena, e, is_converted)
        : dtype.bits <= 16
            ? arena_printf(p->arena, "%#" PRIx64 " /* %g */",
                           float_to_bits(float_round(e->real, float_format(dtype)), dtype), e->real)
            : real_text(p->arena, e->real, dtype.bits == 32);
    if (*text == '-' && level > UNARY)
        PUT(p, "(%s)", text);
    else
        put(p, text);
}

/* A question mark might start a trigraph. */
void put_string(CPrinter *p, const char *text)
{
    put(p, "\"");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c < ' ' || *c > '~')
            PUT(p, "\\%03o", *c);
        else
            PUT(p, "%s%c", strchr("\"\\?", *c) ? "\\" : "", *c);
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
