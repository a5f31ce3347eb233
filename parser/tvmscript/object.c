/* Turning objects into what their place asks for. */
#include "ir/base/text.h"
#include "parser/tvmscript/reader.h"

#include <float.h>
#include <math.h>

static const char *describe(Reader *r, Object object)
{
    if (object.kind != OBJECT_EXPR)
        return object.kind == OBJECT_TUPLE ? "a list" : py_noun(r->py, object);
    if (object.expr->kind == EXPR_STRING)
        return "a string";
    return arena_printf(r->scratch, "a value of type %s", DTYPE_NAME(object.expr->dtype));
}

void fail_expected(Reader *r, Object found, const char *expected)
{
    r->py->at = found.node ? found.node : r->py->at;
    if (py_known(r->py, found).kind == OBJECT_NAMESPACE && *found.string)
        read_fail_as(r, "unknown-name", found.node, "T.%s is not a type, and is not called",
                     found.string);
    read_fail(r, found.node, "expected %s, not %s", expected, describe(r, found));
}

_Static_assert(sizeof(TypeSpec) <= sizeof(Objects), "a type fits in an object");

Object type_object(const Node *node, TypeSpec type)
{
    Object object = {OBJECT_TYPE, .node = node};
    memcpy(&object.items, &type, sizeof type);
    return object;
}

/* An integer that is too large for Python's part suits uint64, or a floating-point type. */
static Object large_number(Reader *r, const Node *literal)
{
    if (literal->kind == NODE_INT)
        return expr_value(expr_int(r->arena, (DType){TYPE_UINT, 64, 1}, (int64_t)literal->integer));
    return py_float(literal->kind == NODE_UNARY ? -literal->a->real : literal->real);
}

/* The items of a display keep their own places for messages; all others take that of the whole. */
static Objects placed(Reader *r, Objects items, const Node *whole)
{
    if (whole &&
        (whole->kind == NODE_LIST || whole->kind == NODE_TUPLE || whole->kind == NODE_DICT))
        return items;
    UNSHARE(r->scratch, items);
    EACH (i, items)
        items.items[i].node = whole;
    return items;
}

Object unwrapped(Reader *r, Object object)
{
    Object value = object;
    if (object.kind == OBJECT_UNKNOWN && object.unknown->literal)
        value = large_number(r, object.unknown->literal);
    else if (object.kind == OBJECT_TYPE_VAR)
        value = expr_value(scope_size_var(r, object.string, DT_INT64));
    else if (!unknown_of(object) &&
             (object.kind == OBJECT_INSTANCE || object.kind >= FIRST_CLIENT_KIND))
        value = py_plain(r->py, object);
    if (value.kind == OBJECT_RANGE)
        value = py_tuple(py_collect(r->py, value));
    else if (value.kind == OBJECT_LIST && !unknown_of(value))
        value = py_tuple(value.list->items);
    value.node = object.node;
    return value;
}

static bool is_one_cell(const Buffer *buffer)
{
    return buffer->shape.count == 1 && expr_is_int(buffer->shape.items[0], 1);
}

const Expr *as_expr(Reader *r, Object object)
{
    switch ((object = staged(r, object)).kind) {
    case OBJECT_EXPR:
        return object.expr;
    case OBJECT_BOOL:
        return expr_bool(r->arena, object.integer);
    case OBJECT_INT:
        return expr_int(r->arena, dtype_holds(DT_INT32, object.integer) ? DT_INT32 : DT_INT64,
                        object.integer);
    case OBJECT_FLOAT: {
        const bool overflows = isfinite(object.real) && fabs(object.real) > FLT_MAX;
        return expr_float(r->arena, overflows ? DT_FLOAT64 : DT_FLOAT32, object.real);
    }
    case OBJECT_STRING:
        return expr_string(r->arena, as_string(r, object));
    case OBJECT_SCALAR:
        return load_scalar(r, object.buffer);
    case OBJECT_REGION:
        return load_region(r, object.node, *(const Region *)object.data);
    case OBJECT_BUFFER:
        if (is_one_cell(object.buffer) || !object.buffer->shape.count)
            read_fail(r, object.node, "'%s' is a buffer; its value is %s[%s]", object.buffer->name,
                      object.buffer->name, object.buffer->shape.count ? "0" : "()");
        read_fail(r, object.node, "'%s' is a buffer, and needs indices", object.buffer->name);
    default:
        fail_expected(r, object, "a value");
    }
}

const Expr *as_number(Reader *r, Object object)
{
    const Expr *e = as_expr(r, object);
    if (!is_numeric(e->dtype))
        fail_expected(r, object, "a number");
    return e;
}

const Expr *as_index(Reader *r, Object object)
{
    const Expr *e = as_expr(r, object);
    if (!dtype_is_integer(e->dtype) || e->dtype.lanes != 1)
        fail_expected(r, object, "an integer");
    return e;
}

const Expr *as_condition(Reader *r, Object object)
{
    if (object.kind == OBJECT_INT && (object.integer == 0 || object.integer == 1))
        return expr_bool(r->arena, object.integer);
    const Expr *e = as_expr(r, object);
    if (e->dtype.code != TYPE_BOOL)
        fail_expected(r, object, "a condition");
    return e;
}

static void check_fits(Reader *r, const Node *node, const Expr *e, DType dtype)
{
    if (!dtype_is_integer(dtype))
        return;
    if (e->kind == EXPR_FLOAT && !(fabs(e->real) < 0x1p63 && dtype_holds(dtype, (int64_t)e->real)))
        read_fail(r, node, "%g does not fit in %s", e->real, DTYPE_NAME(dtype));
    if (e->kind != EXPR_INT || dtype_equal(e->dtype, dtype))
        return;
    const bool is_past_63_bits = e->dtype.code == TYPE_UINT && e->value < 0;
    if (is_past_63_bits && (dtype.code != TYPE_UINT || dtype.bits < 64))
        read_fail(r, node, "%llu does not fit in %s", (unsigned long long)e->value,
                  DTYPE_NAME(dtype));
    if (!is_past_63_bits && !dtype_holds(dtype, e->value))
        read_fail(r, node, "%lld does not fit in %s", (long long)e->value, DTYPE_NAME(dtype));
}

const Expr *as_typed(Reader *r, Object object, DType dtype)
{
    if (object.kind == OBJECT_INT && dtype_is_index(dtype) && dtype_holds(dtype, object.integer))
        return expr_int(r->arena, dtype, object.integer);
    if (object.kind == OBJECT_FLOAT && dtype_is_float(dtype) && dtype.lanes == 1)
        return expr_float(r->arena, dtype, object.real);
    const Expr *e = as_expr(r, object);
    if (dtype_equal(e->dtype, dtype))
        return e;
    if (!is_numeric(e->dtype) || !is_numeric(dtype) ||
        (e->dtype.lanes != 1 && e->dtype.lanes != dtype.lanes))
        fail_expected(r, expr_object(object.node, e),
                      arena_printf(r->scratch, "a value of type %s", DTYPE_NAME(dtype)));
    check_fits(r, object.node, e, dtype_with_lanes(dtype, 1));
    return expr_convert(r->arena, dtype, e);
}

int64_t as_int(Reader *r, Object object)
{
    if (is_python_integer(object = staged(r, object)))
        return object.integer;
    if (object.kind != OBJECT_EXPR || object.expr->kind != EXPR_INT)
        fail_expected(r, object, "a constant integer");
    return object.expr->value;
}

const char *as_string(Reader *r, Object object)
{
    if ((object = staged(r, object)).kind == OBJECT_TYPE)
        return arena_strdup(r->arena, DTYPE_NAME(as_dtype(r, object)));
    if (object.kind != OBJECT_STRING)
        fail_expected(r, object, "a string");
    return arena_strdup(r->arena, object.string);
}

Objects as_list(Reader *r, Object object)
{
    object = staged(r, object);
    if (object.kind != OBJECT_TUPLE && object.kind != OBJECT_ITERATOR && object.kind != OBJECT_VIEW)
        fail_expected(r, object, "a list");
    return placed(r, object.kind == OBJECT_TUPLE ? object.items : py_collect(r->py, object),
                  object.node);
}

Objects as_pairs(Reader *r, Object object)
{
    if ((object = staged(r, object)).kind != OBJECT_DICT || unknown_of(object))
        fail_expected(r, object, "a dictionary");
    return placed(r, object.dict->pairs, object.node);
}

Objects as_list_or_one(Reader *r, Object object)
{
    if ((object = staged(r, object)).kind == OBJECT_TUPLE)
        return placed(r, object.items, object.node);
    return (Objects){arena_copy(r->scratch, &object, sizeof object), 1, 0};
}

const Buffer *as_buffer(Reader *r, Object object)
{
    if (object.kind != OBJECT_BUFFER && object.kind != OBJECT_SCALAR)
        fail_expected(r, object, "a buffer");
    return object.buffer;
}

static Range lanes_range(Reader *r, const Node *node, const Expr *index)
{
    if (index->dtype.lanes == 1)
        return (Range){index, expr_int(r->arena, index->dtype, 1)};
    if (index->kind != EXPR_RAMP || !expr_is_int(index->b, 1))
        read_fail(r, node, "the lanes of this index are not a range");
    return (Range){index->a, expr_convert(r->arena, index->a->dtype, index->c)};
}

Region as_region(Reader *r, Object object)
{
    if (object.kind == OBJECT_REGION)
        return *(const Region *)object.data;
    if (object.kind == OBJECT_BUFFER || object.kind == OBJECT_SCALAR)
        return region_whole(r->arena, object.buffer);
    if (object.kind != OBJECT_EXPR || object.expr->kind != EXPR_LOAD)
        fail_expected(r, object, "a region of a buffer");
    const Exprs indices = object.expr->args;
    Range *ranges = arena_alloc_raw(r->arena, sizeof *ranges * (size_t)indices.count);
    EACH (i, indices)
        ranges[i] = lanes_range(r, object.node, indices.items[i]);
    return (Region){object.expr->buffer, {ranges, indices.count, 0}};
}

TypeSpec as_type(Reader *r, Object object)
{
    static const char *const common[] = {"float32", "float16", "float64", "bfloat16", "int8",
                                         "int16",   "int32",   "int64",   "uint8",    "uint16",
                                         "uint32",  "uint64",  "bool"};
    TypeSpec type = {.dtype = DT_VOID};
    if ((object = staged(r, object)).kind == OBJECT_TYPE)
        return memcpy(&type, &object.items, sizeof type), type;
    if (object.kind == OBJECT_EXPR && object.expr->kind == EXPR_VAR && object.is_alias)
        return (TypeSpec){object.expr->dtype, object.expr->pointee, object.expr->pointer_scope};
    if (object.kind != OBJECT_STRING)
        fail_expected(r, object, "a type");
    if (*object.string && !dtype_parse(object.string, &type.dtype) &&
        !dtype_of_constructor(object.string, &type.dtype))
        read_fail_as(r, "unknown-name", object.node, "unknown type '%s'%s", object.string,
                     py_suggestion(r->py, object.string,
                                   (Strings){(const char **)common, COUNT_OF(common), 0}));
    return type;
}

DType as_dtype(Reader *r, Object object)
{
    return as_type(r, object).dtype;
}

const Expr *new_var(Reader *r, const char *name, TypeSpec type)
{
    return type.pointer_scope ? expr_pointer_var(r->arena, name, type.pointee, type.pointer_scope)
                              : expr_var(r->arena, name, type.dtype);
}

static const Attr *nested_attr(Reader *r, Object object)
{
    Attr attr = {.kind = object.kind == OBJECT_DICT ? ATTR_MAP : ATTR_ARRAY};
    const Objects items = attr.kind == ATTR_ARRAY ? as_list(r, object) : (Objects){0};
    descend(r, object.node);
    py_spend(r->py, items.count);
    if (attr.kind == ATTR_MAP)
        attr.map = as_attrs(r, object, (Attrs){0});
    EACH (i, items)
        PUSH(r->arena, attr.array, as_attr(r, items.items[i]));
    r->depth--;
    return attr_new(r->arena, attr);
}

const Attr *as_attr(Reader *r, Object object)
{
    switch ((object = staged(r, object)).kind) {
    case OBJECT_NONE:
        return attr_new(r->arena, (Attr){.kind = ATTR_NONE});
    case OBJECT_BOOL:
        return attr_bool(r->arena, object.integer);
    case OBJECT_INT:
        return attr_int(r->arena, object.integer);
    case OBJECT_FLOAT:
        return attr_new(r->arena, (Attr){ATTR_FLOAT, .real = object.real});
    case OBJECT_STRING:
    case OBJECT_TYPE:
        return attr_new(r->arena, (Attr){ATTR_STRING, .string = as_string(r, object)});
    case OBJECT_ATTR:
        return object.data;
    case OBJECT_BUFFER:
        return attr_new(r->arena, (Attr){ATTR_BUFFER, .string = object.buffer->name});
    case OBJECT_DICT:
    case OBJECT_TUPLE:
        return nested_attr(r, object);
    default:
        return attr_new(r->arena, (Attr){ATTR_EXPR, .expr = as_expr(r, object)});
    }
}

/* A dictionary that is given twice under one key is merged. */
static Attrs with_entry(Reader *r, Attrs attrs, AttrEntry entry)
{
    const Attr *old = attrs_find(attrs, entry.key);
    if (!old) {
        PUSH(r->arena, attrs, entry);
        return attrs;
    }
    if (old->kind == ATTR_MAP && entry.value->kind == ATTR_MAP) {
        Attr merged = *old;
        EACH (i, entry.value->map)
            merged.map = with_entry(r, merged.map, entry.value->map.items[i]);
        entry.value = attr_new(r->arena, merged);
    }
    return attrs_with(r->arena, attrs, entry.key, entry.value);
}

Attrs as_attrs(Reader *r, Object object, Attrs earlier)
{
    if (object.kind == OBJECT_NONE)
        return earlier;
    const Objects pairs = as_pairs(r, object);
    for (int i = 0; i < pairs.count; i += 2) {
        const char *key = as_string(r, pairs.items[i]);
        if (r->is_classic && starts_with(key, "tir."))
            key = arena_printf(r->arena, "tirx.%s", key + strlen("tir."));
        const Attr *value = as_attr(r, pairs.items[i + 1]);
        py_spend(r->py, earlier.count);
        earlier = with_entry(r, earlier, (AttrEntry){key, value});
    }
    return earlier;
}

Object exprs_object(Reader *r, const Node *node, Exprs list)
{
    Objects objects = {0};
    EACH (i, list)
        PUSH(r->scratch, objects, expr_object(node, list.items[i]));
    return list_object(node, objects);
}

bool dtype_of_constructor(const char *name, DType *dtype)
{
    static const struct {
        const char *name, *meaning;
    } other_names[] = {
        {"f16", "float16"},
        {"f32", "float32"},
        {"f64", "float64"},
        {"bf16", "bfloat16"},
        {"i8", "int8"},
        {"i16", "int16"},
        {"i32", "int32"},
        {"i64", "int64"},
        {"u8", "uint8"},
        {"u16", "uint16"},
        {"u32", "uint32"},
        {"u64", "uint64"},
        {"boolean", "bool"},
        {"e4m3_float8", "float8_e4m3fn"},
        {"e5m2_float8", "float8_e5m2"},
    };
    if (name[0] != 'i' && name[0] != 'f' && name[0] != 'u' && name[0] != 'b' && name[0] != 'e')
        return false;
    if (dtype_parse(name, dtype))
        return true;
    for (int i = 0; i < COUNT_OF(other_names); i++)
        if (name[1] == other_names[i].name[1] && same_text(name, other_names[i].name))
            return dtype_parse(other_names[i].meaning, dtype);
    return false;
}
