/* Writes the nodes of an index map as TVM 0.27 serialises them, and reads those of any release. */
#include "passes/script/trace/object_graph.h"

#include "ir/base/json.h"
#include "ir/base/map.h"
#include "ir/print/print.h"
#include "parser/syntax.h"
#include "passes/script/trace/node_graph.h"

#include <math.h>

enum { MAX_MAP_NODES = 100000 /* as a tree */, MAX_FORWARD_DEPTH = 1000 };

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
    const Expr *expr;
    int size;
    bool is_entered;
} ReadNode;

typedef struct {
    Arena *arena;
    NodeGraph graph;
    ReadNode *read; /* for each node */
    int size;       /* of the one that is being read, so far */
    int depth;
} Reader;

static const Expr *read_node(Reader *r, const Doc *node);

/* Older releases put a node before its children. */
static const Expr *expr_numbered(Reader *r, int position)
{
    ReadNode *read = &r->read[position];
    if (position && !read->is_entered && r->depth < MAX_FORWARD_DEPTH) {
        Reader inner = *r;
        inner.size = 1;
        inner.depth++;
        read->is_entered = true;
        read->expr = read_node(&inner, r->graph.nodes.items[position]);
        read->size = read->expr ? inner.size : 0;
    }
    r->size = (int)int_min(r->size + read->size, MAX_MAP_NODES + 1);
    return r->size > MAX_MAP_NODES ? NULL : read->expr;
}

static const Expr *expr_in(Reader *r, const Doc *node, const char *key)
{
    return expr_numbered(r, graph_position(&r->graph, graph_field(node, key)));
}

static bool exprs_in(Reader *r, const Doc *node, const char *key, Exprs *exprs)
{
    const Doc *array = graph_child(&r->graph, node, key);
    const Docs items = graph_items(array);
    EACH (i, items) {
        const Expr *e = expr_numbered(r, graph_position(&r->graph, items.items[i]));
        if (!e)
            return false;
        PUSH(r->arena, *exprs, e);
    }
    return same_text(graph_type(array), "Array");
}

static bool is_choice(const Expr *condition, const Expr *yes, const Expr *no)
{
    return condition && yes && no && dtype_equal(condition->dtype, DT_BOOL) &&
           dtype_equal(yes->dtype, no->dtype);
}

static const Expr *read_call(Reader *r, const Doc *node, DType dtype)
{
    Exprs args = {0};
    for (int i = 0; i < COUNT_OF(calls); i++)
        if (same_text(strchr(calls[i].op, '.') + 1, graph_operator(&r->graph, node)) &&
            exprs_in(r, node, "args", &args) && args.count == builtins[calls[i].builtin].arity &&
            (!args.count || is_choice(args.items[0], args.items[1], args.items[2])))
            return expr_call(r->arena, dtype, calls[i].builtin, args);
    return NULL;
}

static const Expr *read_constant(Reader *r, Value value, DType dtype)
{
    if (dtype_is_float(dtype) && value.kind & (V_INT | V_FLOAT))
        return expr_float(r->arena, dtype,
                          value.kind == V_INT ? (double)value.integer : value.real);
    const bool fits = value.kind == V_INT && dtype_holds(dtype, value.integer);
    return fits ? expr_int(r->arena, dtype, value.integer) : NULL;
}

static const Expr *read_operation(Reader *r, const char *type, const Doc *node, DType dtype)
{
    if (same_text(type, "Select")) {
        const Expr *condition = expr_in(r, node, "condition");
        const Expr *yes = expr_in(r, node, "true_value"), *no = expr_in(r, node, "false_value");
        return is_choice(condition, yes, no) ? expr_select(r->arena, condition, yes, no) : NULL;
    }
    const Expr *a = expr_in(r, node, same_text(type, "Cast") ? "value" : "a");
    const Expr *b = expr_in(r, node, "b");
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
    const char *type = graph_type(node);
    DType dtype;
    if (!dtype_parse(graph_dtype(&r->graph, node), &dtype) || dtype.code < TYPE_BOOL ||
        dtype.lanes != 1)
        return NULL;
    if (same_text(type, "Var") || same_text(type, "SizeVar"))
        return expr_var(r->arena, graph_string(&r->graph, node, "name"), dtype);
    if (same_text(type, "IntImm") || same_text(type, "FloatImm"))
        return read_constant(r, graph_constant(&r->graph, node), dtype);
    return same_text(type, "Call") ? read_call(r, node, dtype)
                                   : read_operation(r, type, node, dtype);
}

static IndexMap *read_map(Reader *r, const Doc *node)
{
    IndexMap *map = NEW(r->arena, IndexMap);
    if (!exprs_in(r, node, "initial_indices", &map->params) ||
        !exprs_in(r, node, "final_indices", &map->results) ||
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
    const Doc *document = document_read(arena, source_span(source), &diags);
    *problem = document ? "it is not one of TVM's, or holds more than arithmetic"
                        : diags.list.items[0].message;
    Reader r = {arena, .graph = node_graph_of(document)};
    r.read = NEW_ARRAY(arena, ReadNode, r.graph.nodes.count + 1);
    EACH (i, r.graph.nodes) {
        expr_numbered(&r, i);
        r.size = 0;
    }
    IndexMap *map = read_map(&r, r.graph.root);
    const Doc *inverse = map ? graph_child(&r.graph, r.graph.root, "inverse_index_map") : NULL;
    return inverse && !(map->inverse = read_map(&r, inverse)) ? NULL : map;
}
