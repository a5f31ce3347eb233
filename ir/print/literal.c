/* Strings, numbers, types and the values of annotations. */
#include "ir/print/printer.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

void print_quoted(Text *out, const char *string)
{
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    text_add_char(out, '"');
    for (const char *c = string;; c++) {
        const char *run = c;
        while ((unsigned char)*c >= ' ' && *c != '"' && *c != '\\' && *c != '\x7f')
            c++;
        text_add_bytes(out, run, (size_t)(c - run));
        if (!*c)
            break;
        const char *known = strchr(special, *c);
        if (known)
            text_add_bytes(out, (char[]){'\\', letters[known - special]}, 2);
        else
            text_printf(out, "\\x%02x", (unsigned)*c);
    }
    text_add_char(out, '"');
}

void print_real(Text *out, double value)
{
    if (value != trunc(value)) {
        text_printf(out, "%.17g", value);
    } else if (fabs(value) < 0x1p53 && !signbit(value)) {
        text_add_int(out, (int64_t)value);
        text_add(out, ".0");
    } else {
        text_printf(out, "%.1f", value);
    }
}

void put_quoted(Printer *p, const char *string)
{
    print_quoted(p->out, string);
}

void put_dtype(Printer *p, DType dtype)
{
    if (dtype_equal(dtype, DT_FLOAT32)) {
        PUT(p, "T.float32");
    } else {
        PUT(p, "T.");
        put(p, DTYPE_NAME(dtype));
    }
}

void put_dtype_string(Printer *p, DType dtype)
{
    if (dtype_equal(dtype, DT_FLOAT32))
        PUT(p, "\"float32\"");
    else
        put_quoted(p, DTYPE_NAME(dtype));
}

void put_var_type(Printer *p, const Expr *var)
{
    put_dtype(p, var->dtype);
    if (var->pointer_scope) {
        PUT(p, "(");
        put_dtype_string(p, var->pointee);
        PUT(p, ", ");
        put_quoted(p, var->pointer_scope);
        PUT(p, ")");
    }
}

static void put_real(Printer *p, double value)
{
    if (isfinite(value))
        print_real(p->out, value);
    else
        put_quoted(p, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
}

void put_constant(Printer *p, const Expr *e)
{
    if (dtype_equal(e->dtype, DT_INT32) || (p->hides_index_types && dtype_is_index(e->dtype))) {
        text_add_int(p->out, e->value);
        return;
    }
    /* TVM reads the operand of T.float64 as a float32 first. */
    if (e->kind == EXPR_FLOAT && isfinite(e->real) && fabs(e->real) > FLT_MAX) {
        const bool is_limit = e->dtype.bits == 64 && fabs(e->real) == DBL_MAX;
        put(p, !is_limit ? "T.FloatImm(" : e->real < 0 ? "T.min_value(" : "T.max_value(");
        put_quoted(p, DTYPE_NAME(e->dtype));
        if (!is_limit)
            text_printf(p->out, ", %.17g", e->real);
        PUT(p, ")");
        return;
    }
    if (dtype_equal(e->dtype, DT_INT64)) {
        PUT(p, "T.int64(");
    } else {
        put_dtype(p, e->dtype);
        PUT(p, "(");
    }
    if (e->kind == EXPR_FLOAT)
        put_real(p, e->real);
    else if (e->dtype.code == TYPE_BOOL)
        put(p, e->value ? "True" : "False");
    else if (e->dtype.code == TYPE_UINT && e->value < 0)
        text_printf(p->out, "%" PRIu64, (uint64_t)e->value);
    else
        text_add_int(p->out, e->value);
    PUT(p, ")");
}

static const char *key_in_dialect(Printer *p, const char *key)
{
    if (is_classic(p) && starts_with(key, "tirx."))
        return arena_printf(p->arena, "tir.%s", key + strlen("tirx."));
    return key;
}

void put_key(Printer *p, const char *key)
{
    put_quoted(p, key_in_dialect(p, key));
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const AttrEntry *)a)->key, ((const AttrEntry *)b)->key);
}

/* It names a buffer that a step has removed. */
static bool is_dangling(const Printer *p, const Attr *attr)
{
    return attr->kind == ATTR_BUFFER && p->func && !name_for_wish(p, attr->string);
}

void put_attrs(Printer *p, Attrs attrs)
{
    if (attrs.count > 1) {
        UNSHARE(p->arena, attrs);
        qsort(attrs.items, (size_t)attrs.count, sizeof *attrs.items, compare_keys);
    }
    PUT(p, "{");
    for (int i = 0, shown = 0; i < attrs.count; i++) {
        if (is_dangling(p, attrs.items[i].value))
            continue;
        put_comma(p, shown++);
        put_key(p, attrs.items[i].key);
        PUT(p, ": ");
        put_attr(p, attrs.items[i].value);
    }
    PUT(p, "}");
}

/* A target that was given as a string, such as a tag, stays one: only TVM can expand it. */
static void put_target(Printer *p, Attrs fields)
{
    const Attr *kind = attrs_find(fields, "kind"), *host = attrs_find(fields, "host");
    PUT(p, "T.target(");
    if (kind && fields.count == 1 + (host != NULL)) {
        put_attr(p, kind);
        if (host) {
            PUT(p, ", host=");
            put_attr(p, host);
        }
    } else {
        put_attrs(p, fields);
    }
    PUT(p, ")");
}

void put_attr(Printer *p, const Attr *attr)
{
    switch (attr->kind) {
    case ATTR_NONE:
        PUT(p, "None");
        break;
    case ATTR_BOOL:
        put(p, attr->integer ? "True" : "False");
        break;
    case ATTR_INT:
        text_add_int(p->out, attr->integer);
        break;
    case ATTR_FLOAT:
        put(p, isfinite(attr->real) ? "" : "float(");
        put_real(p, attr->real);
        put(p, isfinite(attr->real) ? "" : ")");
        break;
    case ATTR_STRING:
        put_quoted(p, attr->string);
        break;
    case ATTR_EXPR:
        put_expr(p, attr->expr);
        break;
    case ATTR_ARRAY:
        PUT(p, "[");
        for (int i = 0, shown = 0; i < attr->array.count; i++)
            if (!is_dangling(p, attr->array.items[i])) {
                put_comma(p, shown++);
                put_attr(p, attr->array.items[i]);
            }
        PUT(p, "]");
        break;
    case ATTR_MAP:
        put_attrs(p, attr->map);
        break;
    case ATTR_TARGET:
        put_target(p, attr->map);
        break;
    case ATTR_BUFFER:
        put(p,
            name_for_wish(p, attr->string) ? name_for_wish(p, attr->string)->text : attr->string);
        break;
    case ATTR_VERBATIM:
        put(p, attr->string);
        break;
    }
}
