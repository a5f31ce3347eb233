/* Writes and reads the nodes of an index map in TVM's serialised form, children before parents. */
#include "passes/script/trace/object_graph.h"

#include "ir/base/json.h"
#include "ir/base/map.h"
#include "ir/print/print.h"
#include "parser/syntax.h"
#include "passes/script/document.h"

#include <math.h>

enum { MAX_MAP_NODES = 100000 }; /* as a tree */

static const char *const op_types[] = {
    [OP_ADD] = "Add",
    [OP_SUB] = "Sub",
    [OP_MUL] = "Mul",
    [OP_DIV] = "Div",
    [OP_MOD] = "Mod",
    [OP_FLOORDIV] = "FloorDiv",
    [OP_FLOORMOD] = "FloorMod",
    [OP_MIN] = "Min",
    [OP_MAX] = "Max",
    [OP_SHL] = "LShift",
    [OP_SHR] = "RShift",
    [OP_BIT_AND] = "BitwiseAnd",
    [OP_BIT_OR] = "BitwiseOr",
    [OP_BIT_XOR] = "BitwiseXor",
    [OP_EQ] = "EQ",
    [OP_NE] = "NE",
    [OP_LT] = "LT",
    [OP_LE] = "LE",
    [OP_GT] = "GT",
    [OP_GE] = "GE",
    [OP_AND] = "And",
    [OP_OR] = "Or",
};

static const struct {
    Builtin builtin;
    const char *op;
} calls[] = {{BUILTIN_IF_THEN_ELSE, "prim.if_then_else"},
             {BUILTIN_VSCALE, "prim.vscale"},
             {BUILTIN_UNDEF, "tirx.undef"}};

const char *op_node_type(Op op)
{
    return op_types[op];
}

void json_add_real(Text *out, double value)
{
    if (isfinite(value))
        print_real(out, value);
    else
        text_add(out, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
}

/* Writing. Node 0 is None. */

typedef struct {
    Text nodes;
    int count;
    Map positions; /* of expressions */
    bool is_complete;
} Writer;

static int add_node(Writer *w, const char *type, const char *data)
{
    text_printf(&w->nodes, ",{\"type\":\"%s\",\"data\":%s}", type, data);
    return ++w->count;
}

static int add_expr(Writer *w, const Expr *e);

static int add_array(Writer *w, Exprs items)
{
    Text data = {.arena = w->nodes.arena};
    text_add_char(&data, '[');
    EACH (i, items)
        text_printf(&data, "%s%d", i ? "," : "", add_expr(w, items.items[i]));
    text_add_char(&data, ']');
    return add_node(w, "ffi.Array", text_string(&data));
}

static int add_string(Writer *w, const char *type, const char *string)
{
    Text data = {.arena = w->nodes.arena};
    json_add_string(&data, string);
    return add_node(w, type, text_string(&data));
}

static void add_field(Text *fields, const char *key, int position)
{
    text_printf(fields, ",\"%s\":%d", key, position);
}

static const char *add_call_fields(Writer *w, const Expr *e, Text *fields)
{
    for (int i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].builtin == e->builtin) {
            add_field(fields, "op", add_string(w, "ir.Op", calls[i].op));
            add_field(fields, "args", add_array(w, e->args));
            add_field(fields, "attrs", 0);
            add_field(fields, "ty_args", add_array(w, (Exprs){0}));
            return "ir.Call";
        }
    }
    return NULL;
}

/* Adds the nodes that `e` refers to, and returns its type; NULL if it has none. */
static const char *add_fields(Writer *w, const Expr *e, Text *fields)
{
    Arena *arena = w->nodes.arena;
    switch (e->kind) {
    case EXPR_INT:
        add_field(fields, "value",
                  add_node(w, "int", arena_printf(arena, "%lld", (long long)e->value)));
        return "ir.IntImm";
    case EXPR_FLOAT:
        text_add(fields, ",\"value\":");
        json_add_real(fields, e->real);
        return "ir.FloatImm";
    case EXPR_VAR:
        add_field(fields, "name", add_string(w, "ffi.String", e->name));
        return "ir.Var";
    case EXPR_BINARY:
        add_field(fields, "a", add_expr(w, e->a));
        add_field(fields, "b", add_expr(w, e->b));
        return text_concat(arena, "prim.", op_types[e->op]);
    case EXPR_NOT:
        add_field(fields, "a", add_expr(w, e->a));
        return "prim.Not";
    case EXPR_CAST:
        add_field(fields, "value", add_expr(w, e->a));
        return "prim.Cast";
    case EXPR_SELECT:
        add_field(fields, "condition", add_expr(w, e->a));
        add_field(fields, "true_value", add_expr(w, e->b));
        add_field(fields, "false_value", add_expr(w, e->c));
        return "prim.Select";
    case EXPR_CALL:
        return add_call_fields(w, e, fields);
    default:
        return NULL;
    }
}

static int add_expr(Writer *w, const Expr *e)
{
    Arena *arena = w->nodes.arena;
    const int *known = map_get(&w->positions, e);
    if (known)
        return *known;
    Text fields = {.arena = arena};
    text_add(&fields, "{\"span\":0");
    add_field(&fields, "ty",
              add_node(w, "ir.PrimType",
                       arena_printf(arena, "{\"span\":0,\"dtype\":\"%s\"}", DTYPE_NAME(e->dtype))));
    const char *type = add_fields(w, e, &fields);
    text_add_char(&fields, '}');
    w->is_complete &= type != NULL;
    const int position = type ? add_node(w, type, text_string(&fields)) : 0;
    map_put(arena, &w->positions, e, arena_copy(arena, &position, sizeof position));
    return position;
}

static int add_map(Writer *w, const IndexMap *map)
{
    const int params = add_array(w, map->params);
    const int results = add_array(w, map->results);
    const int inverse = map->inverse ? add_map(w, map->inverse) : 0;
    return add_node(
        w, "tirx.IndexMap",
        arena_printf(w->nodes.arena,
                     "{\"initial_indices\":%d,\"final_indices\":%d,\"inverse_index_map\":%d}",
                     params, results, inverse));
}

const char *object_graph_write(Arena *arena, const IndexMap *map)
{
    Writer w = {.nodes = {.arena = arena}, .is_complete = true};
    const int root = add_map(&w, map);
    if (!w.is_complete)
        return NULL;
    const char *problem,
        *text =
            arena_printf(arena,
                         "{\"root_index\":%d,\"nodes\":[{\"type\":\"None\"}%s],\"metadata\":{\"tvm_"
                         "version\":\"0.27.0\"}}",
                         root, text_string(&w.nodes));
    /* The reader is the one judge of types, sizes and the range of constants. */
    return object_graph_read(arena, text, &problem) ? text : NULL;
}

/* Reading. Each function gives NULL for what it cannot read. */

typedef struct {
    Arena *arena;
    Docs nodes;
    const Expr **exprs; /* for each node so far */
    int *sizes;
    int at;
} Reader;

static const char *text_of(const Doc *doc)
{
    return doc && doc->kind == DOC_SCALAR ? doc->text : "";
}

static int position_of(const Reader *r, const Doc *reference)
{
    const Value value = reference && reference->kind == DOC_SCALAR ? doc_scalar(reference) : NONE;
    return value.kind == V_INT && value.integer >= 0 && value.integer < r->at ? (int)value.integer
                                                                              : -1;
}

static const Doc *data_of(const Reader *r, const Doc *reference)
{
    const int position = position_of(r, reference);
    return position < 0 ? NULL : doc_find(r->nodes.items[position], "data");
}

static const Expr *expr_at(Reader *r, const Doc *reference)
{
    const int position = position_of(r, reference);
    if (position < 0 || (r->sizes[r->at] += r->sizes[position]) > MAX_MAP_NODES)
        return NULL;
    return r->exprs[position];
}

static bool exprs_at(Reader *r, const Doc *reference, Exprs *exprs)
{
    const Doc *array = data_of(r, reference);
    for (int i = 0; array && array->kind == DOC_LIST && i < array->items.count; i++) {
        const Expr *e = expr_at(r, array->items.items[i]);
        if (!e)
            return false;
        PUSH(r->arena, *exprs, e);
    }
    return array && array->kind == DOC_LIST;
}

static bool is_choice(const Expr *condition, const Expr *yes, const Expr *no)
{
    return condition && yes && no && dtype_equal(condition->dtype, DT_BOOL) &&
           dtype_equal(yes->dtype, no->dtype);
}

static const Expr *read_call(Reader *r, const Doc *data, DType dtype)
{
    Exprs args = {0};
    for (int i = 0; i < COUNT_OF(calls); i++)
        if (same_text(calls[i].op, text_of(data_of(r, doc_find(data, "op")))) &&
            exprs_at(r, doc_find(data, "args"), &args) &&
            args.count == builtins[calls[i].builtin].arity &&
            (!args.count || is_choice(args.items[0], args.items[1], args.items[2])))
            return expr_call(r->arena, dtype, calls[i].builtin, args);
    return NULL;
}

static const Expr *read_constant(Reader *r, const Doc *literal, DType dtype)
{
    const Value value = literal && literal->kind == DOC_SCALAR ? doc_scalar(literal) : NONE;
    if (dtype_is_float(dtype) && value.kind & (V_INT | V_FLOAT))
        return expr_float(r->arena, dtype,
                          value.kind == V_INT ? (double)value.integer : value.real);
    const bool fits = value.kind == V_INT && dtype_holds(dtype, value.integer);
    return fits ? expr_int(r->arena, dtype, value.integer) : NULL;
}

static const Expr *read_operation(Reader *r, const char *type, const Doc *data, DType dtype)
{
    if (same_text(type, "Select")) {
        const Expr *condition = expr_at(r, doc_find(data, "condition"));
        const Expr *yes = expr_at(r, doc_find(data, "true_value")),
                   *no = expr_at(r, doc_find(data, "false_value"));
        return is_choice(condition, yes, no) ? expr_select(r->arena, condition, yes, no) : NULL;
    }
    const Expr *a = expr_at(r, doc_find(data, same_text(type, "Cast") ? "value" : "a"));
    const Expr *b = expr_at(r, doc_find(data, "b"));
    if (a && same_text(type, "Cast"))
        return expr_cast(r->arena, dtype, a);
    if (a && same_text(type, "Not") && dtype_equal(a->dtype, DT_BOOL))
        return expr_unary(r->arena, EXPR_NOT, a);
    for (int op = 0; a && b && op < COUNT_OF(op_types); op++)
        if (same_text(op_types[op], type) && dtype_equal(a->dtype, b->dtype))
            return expr_binary(r->arena, (Op)op, a, b);
    return NULL;
}

static const Expr *read_node(Reader *r, const Doc *node)
{
    const char *type = text_of(doc_find(node, "type"));
    const Doc *data = doc_find(node, "data"), *ty = data ? data_of(r, doc_find(data, "ty")) : NULL;
    DType dtype;
    if (!ty || !dtype_parse(text_of(doc_find(ty, "dtype")), &dtype) || dtype.code < TYPE_BOOL ||
        dtype.lanes != 1)
        return NULL;
    if (same_text(type, "ir.Var"))
        return expr_var(r->arena, text_of(data_of(r, doc_find(data, "name"))), dtype);
    if (same_text(type, "ir.IntImm"))
        return read_constant(r, data_of(r, doc_find(data, "value")), dtype);
    if (same_text(type, "ir.FloatImm"))
        return read_constant(r, doc_find(data, "value"), dtype);
    if (same_text(type, "ir.Call"))
        return read_call(r, data, dtype);
    return starts_with(type, "prim.") ? read_operation(r, type + strlen("prim."), data, dtype)
                                      : NULL;
}

static IndexMap *read_map(Reader *r, const Doc *data)
{
    IndexMap *map = NEW(r->arena, IndexMap);
    if (!data || !exprs_at(r, doc_find(data, "initial_indices"), &map->params) ||
        !exprs_at(r, doc_find(data, "final_indices"), &map->results) ||
        map->params.count > MAX_DOCUMENT_DEPTH)
        return NULL;
    EACH (i, map->params)
        if (map->params.items[i]->kind != EXPR_VAR ||
            exprs_find(map->params, map->params.items[i]) != i)
            return NULL;
    return map;
}

const IndexMap *object_graph_read(Arena *arena, const char *text, const char **problem)
{
    const Source *source =
        arena_copy(arena, &(Source){"<index map>", text, .length = strlen(text)}, sizeof *source);
    Diags diags = {.arena = arena};
    const Doc *graph = document_read(arena, source_span(source), &diags);
    const Doc *nodes = graph ? doc_find(graph, "nodes") : NULL;
    *problem = graph ? "it is not one of TVM 0.27, or holds more than arithmetic"
                     : diags.list.items[0].message;
    if (!nodes || nodes->kind != DOC_LIST)
        return NULL;
    Reader r = {arena, nodes->items, NEW_ARRAY(arena, const Expr *, nodes->items.count + 1),
                NEW_ARRAY(arena, int, nodes->items.count + 1), 0};
    for (; r.at < r.nodes.count; r.at++) {
        r.sizes[r.at] = 1;
        r.exprs[r.at] = read_node(&r, r.nodes.items[r.at]);
    }
    const Doc *data = data_of(&r, doc_find(graph, "root_index"));
    IndexMap *map = read_map(&r, data);
    const Doc *inverse = map ? data_of(&r, doc_find(data, "inverse_index_map")) : NULL;
    return inverse && !(map->inverse = read_map(&r, inverse)) ? NULL : map;
}
