/* Evaluating an expression's syntax. */
#include "ir/base/text.h"
#include "parser/lines.h"
#include "parser/tvmscript/reader.h"

static bool is_namespace(const Reader *r, const Node *node)
{
    static const char *const spellings[] = {"tvm.tirx",       "tvm.tir", "tvm.script.tirx",
                                            "tvm.script.tir", "tirx",    "tir"};
    if (node->kind == NODE_NAME) {
        if ((node->text[0] == 'T' && !node->text[1]) ||
            (r->alias && same_text(node->text, r->alias)))
            return true;
        if (node->text[0] != 't' || scope_find(r, node->text))
            return false;
    } else if (node->text[0] != 't') {
        return false;
    }
    for (int i = 0; i < COUNT_OF(spellings); i++)
        if (node_is_path(node, spellings[i]))
            return true;
    return false;
}

const char *namespace_path(Reader *r, const Node *node)
{
    enum { MAX_PATH_PARTS = 12 };
    if (node->kind != NODE_ATTRIBUTE || node->depth > MAX_PATH_PARTS ||
        (node->a->kind != NODE_NAME && node->a->kind != NODE_ATTRIBUTE))
        return NULL;
    if (is_namespace(r, node->a))
        return node->text;
    const char *outer = namespace_path(r, node->a);
    if (!outer)
        return NULL;
    Text path = {.arena = r->scratch};
    text_add(&path, outer);
    text_add_char(&path, '.');
    text_add(&path, node->text);
    return text_string(&path);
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

static Objects with_room(Reader *r, Objects list, int more)
{
    Object *items = arena_alloc_raw(r->scratch, sizeof *items * (size_t)(list.count + more));
    EACH (i, list)
        items[i] = list.items[i];
    return (Objects){items, list.count, 0};
}

Objects eval_items(Reader *r, Nodes items, Objects list)
{
    list = with_room(r, list, items.count);
    EACH (i, items) {
        const Node *item = items.items[i];
        if (item->kind == NODE_STAR) {
            const Objects more = as_list(r, eval(r, item->a));
            spend_fuel(r, item, list.count + more.count + items.count);
            list = with_room(r, list, more.count + items.count - i);
            EACH (j, more)
                list.items[list.count++] = more.items[j];
        } else if (item->kind != NODE_KEYWORD) {
            list.items[list.count++] = eval(r, item);
        }
    }
    return list;
}

Object eval_lambda(Reader *r, const Node *lambda, Exprs params)
{
    const int mark = scope_mark(r);
    int next = 0;
    EACH (i, lambda->items) {
        const Node *param = lambda->items.items[i];
        const int count = param->op == PY_MUL ? params.count - (lambda->items.count - 1) : 1;
        if (count < 0 || next + count > params.count)
            read_fail(r, lambda, "this lambda has too many parameters for its %d arguments",
                      params.count);
        const Binding *earlier = scope_find(r, param->text);
        if (earlier && earlier->index >= mark)
            read_fail(r, param, "the parameter '%s' is named twice", param->text);
        scope_bind(r, param->text,
                   param->op == PY_MUL
                       ? exprs_object(r, param, SLICE(Exprs, params, next, next + count))
                       : expr_object(param, params.items[next]));
        next += count;
    }
    const Object result = eval(r, lambda->a);
    scope_restore(r, mark);
    return result;
}

Object eval_quoted(Reader *r, Object string)
{
    const Source source = {r->source->name, string.string, strlen(string.string)};
    Diags diags = {.arena = r->scratch};
    const Node *node = parse_expression(r->scratch, source_span(&source), &diags);
    if (!node || r->quote)
        read_fail(r, string.node, "this size is not an expression%s%s", node ? "" : ": ",
                  node ? "" : diags.list.items[0].message);
    r->quote = string.node;
    const Expr *size = as_index(r, eval(r, node));
    r->quote = NULL;
    return expr_object(string.node, size);
}

bool is_math(const Reader *r, const Node *attribute)
{
    return attribute->a->kind == NODE_NAME && same_text(attribute->a->text, "math") &&
           !scope_find(r, "math");
}

static Object eval_attribute(Reader *r, const Node *node)
{
    if (same_text(node->text, "AXIS_SEPARATOR"))
        return (Object){OBJECT_STRING, .node = node, .string = "axis_separator"};
    const char *path = namespace_path(r, node);
    if (!path)
        return is_math(r, node) ? eval_math(r, node, NULL) : eval_member(r, node, eval(r, node->a));
    Object type = {OBJECT_TYPE, .node = node, .type = {.dtype = DT_HANDLE}};
    if (same_text(path, "void"))
        type.type.dtype = DT_VOID;
    else if (!same_text(path, "handle") && !dtype_of_constructor(path, &type.type.dtype))
        read_fail_as(r, "unknown-name", node, "T.%s is not a type, and is not called", path);
    return type;
}

static int list_position(Reader *r, const Node *bound, int count, int fallback)
{
    int64_t position = bound ? as_int(r, eval(r, bound)) : fallback;
    position += position < 0 ? count : 0;
    return position < 0 ? 0 : position > count ? count : (int)position;
}

static Object index_list(Reader *r, const Node *node, Objects list)
{
    const Node *index = node->items.count == 1 ? node->items.items[0] : NULL;
    if (!index || (index->kind == NODE_SLICE && index->c))
        read_fail(r, node, "a list takes one index, or a slice without a step");
    if (index->kind == NODE_SLICE) {
        const int from = list_position(r, index->a, list.count, 0);
        const int to = list_position(r, index->b, list.count, list.count);
        return list_object(node, SLICE(Objects, list, from, to));
    }
    const int64_t position = as_int(r, eval(r, index));
    if (position < -list.count || position >= list.count)
        read_fail(r, index, "the index %lld is outside a list of %d", (long long)position,
                  list.count);
    Object item = list.items[position < 0 ? position + list.count : position];
    item.node = item.kind == OBJECT_LAMBDA ? item.node : node;
    return item;
}

static bool is_metadata(const Reader *r, const Node *node)
{
    return node->a->kind == NODE_INDEX && node_is_path(node->a->a, "metadata") &&
           !scope_find(r, "metadata") && !r->quote;
}

static Object eval_index(Reader *r, const Node *node)
{
    if (is_metadata(r, node)) {
        const char *text = span_copy(r->arena, node_span(r->source, node));
        return (Object){OBJECT_ATTR, .node = node,
                        .attr = attr_new(r->arena, (Attr){ATTR_VERBATIM, .string = text})};
    }
    const Object base = eval(r, node->a);
    if (base.kind == OBJECT_LIST)
        return index_list(r, node, base.list);
    if (base.kind == OBJECT_DICT && node->items.count == 1) {
        const int key = find_equal(r, eval(r, node->items.items[0]), base.list, 2);
        if (key < 0)
            read_fail(r, node->items.items[0], "the dictionary has no such key");
        return base.list.items[key + 1];
    }
    return eval_access(r, node, as_buffer(r, base));
}

static Object eval_dict(Reader *r, const Node *node)
{
    Objects list = {0};
    EACH (i, node->items) {
        const Object key = eval(r, node->items.items[i]->a);
        const Object value = eval(r, node->items.items[i]->b);
        PUSH(r->scratch, list, key);
        PUSH(r->scratch, list, value);
    }
    return (Object){OBJECT_DICT, .node = node, .list = list};
}

static Object eval_comprehension(Reader *r, const Node *node)
{
    const Objects inputs = as_list(r, eval(r, node->c));
    Objects list = {0};
    EACH (i, inputs) {
        const int mark = scope_mark(r);
        scope_bind_target(r, node->b, inputs.items[i]);
        const Objects values = eval_items(r, (Nodes){(const Node **)&node->a, 1, 0}, (Objects){0});
        PUSH_ALL(r->scratch, list, values);
        scope_restore(r, mark);
    }
    return list_object(node, list);
}

static Object eval_conditional(Reader *r, const Node *node)
{
    const Object test = eval(r, node->a);
    if (test.kind == OBJECT_BOOL || test.kind == OBJECT_INT)
        return eval(r, test.integer ? node->b : node->c);
    const Object yes = eval(r, node->b), no = eval(r, node->c);
    return expr_object(node, apply_if_then_else(r, node, test, yes, no));
}

/* A long sum leans left, so its spine is walked in a loop. */
static Object eval_binary(Reader *r, const Node *node)
{
    enum { SHORT_SPINE = 16 };
    int length = 0;
    for (const Node *link = node; link->kind == NODE_BINARY; link = link->a)
        length++;
    const Node *short_spine[SHORT_SPINE];
    const Node **spine =
        length <= SHORT_SPINE ? short_spine : NEW_ARRAY(r->scratch, const Node *, length);
    const Node *first = node;
    for (int i = 0; i < length; i++, first = first->a)
        spine[i] = first;

    Object value = eval(r, first);
    for (int i = length - 1; i >= 0; i--) {
        const Node *link = spine[i];
        const bool is_decided =
            value.kind == OBJECT_BOOL && link->op == (value.integer ? PY_OR : PY_AND);
        if (!is_decided)
            value = apply_binary(r, link, link->op, value, eval(r, link->b));
    }
    return value;
}

static Object eval_unary(Reader *r, const Node *node)
{
    if (node->op == PY_SUB && node->a->kind == NODE_INT && node->a->integer == 1ULL << 63)
        return (Object){OBJECT_INT, .node = node, .integer = INT64_MIN};
    return apply_unary(r, node, node->op, eval(r, node->a));
}

Object eval(Reader *r, const Node *node)
{
    if (--r->fuel < 0)
        spend_fuel(r, node, 0);
    switch (node->kind) {
    case NODE_NAME:
        return scope_lookup(r, node);
    case NODE_INT:
        if (node->integer > INT64_MAX)
            return expr_object(
                node, expr_int(r->arena, (DType){TYPE_UINT, 64, 1}, (int64_t)node->integer));
        return (Object){OBJECT_INT, .node = node, .integer = (int64_t)node->integer};
    case NODE_INT64:
        return expr_object(node, expr_int(r->arena, DT_INT64, (int64_t)node->integer));
    case NODE_FLOAT:
        return (Object){OBJECT_FLOAT, .node = node, .real = node->real};
    case NODE_STRING:
        return (Object){OBJECT_STRING, .node = node, .string = arena_strdup(r->arena, node->text)};
    case NODE_BOOL:
        return (Object){OBJECT_BOOL, .node = node, .integer = (int64_t)node->integer};
    case NODE_NONE:
        return (Object){OBJECT_NONE, .node = node};
    case NODE_ATTRIBUTE:
        return eval_attribute(r, node);
    case NODE_CALL:
        return eval_call(r, node, NULL);
    case NODE_INDEX:
        return eval_index(r, node);
    case NODE_TUPLE:
    case NODE_LIST:
        return (Object){OBJECT_LIST, .node = node,
                        .list = eval_items(r, node->items, (Objects){0})};
    case NODE_DICT:
        return eval_dict(r, node);
    case NODE_LIST_FOR:
        return eval_comprehension(r, node);
    case NODE_UNARY:
        return eval_unary(r, node);
    case NODE_BINARY:
        return eval_binary(r, node);
    case NODE_CONDITIONAL:
        return eval_conditional(r, node);
    case NODE_LAMBDA:
        return define_macro(r, node);
    default:
        read_fail(r, node, "this cannot stand here");
    }
}

Object eval_for(Reader *r, const Node *node, const Node *target)
{
    return node->kind == NODE_CALL ? eval_call(r, node, target) : eval(r, node);
}
