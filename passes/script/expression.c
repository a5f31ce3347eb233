/* TVMScript inside a script: expressions over a function's sizes, and index maps.
 *
 * A lambda says nothing of its types. As in TVM, its parameters take the type of the block's axes,
 * or int64 within IndexMap.from_func. */
#include "ir/base/text.h"
#include "ir/fold.h"
#include "parser/tvmscript/read.h"
#include "passes/schedule/scope.h"
#include "passes/script/runner.h"

enum { MAX_EXPRESSION_NODES = 1000000 };

const Expr *symbol_named(Runner *r, const char *name)
{
    if (r->record) {
        if (is_trace_variable(name)) /* which the converted text would take for one of its own */
            return NULL;
        if (!map_get_text(&r->symbols, name))
            map_put_text(r->arena, &r->symbols, name, expr_var(r->arena, name, DT_INT32));
        return map_get_text(&r->symbols, name);
    }
    const Exprs symbols = func_symbols(r->arena, r->s->state.func);
    EACH (i, symbols)
        if (same_text(symbols.items[i]->name, name))
            return symbols.items[i];
    return NULL;
}

static const Expr *look_up(void *context, const char *name)
{
    Runner *r = context;
    const Binding *binding = runner_binding(r, name);
    if (name[0] == '$')
        return map_get_text(&r->symbols, name);
    if (binding)
        return binding->value.kind == V_EXPR ? binding->value.expr : NULL;
    return symbol_named(r, name);
}

static bool is_parameter(Nodes params, const char *name)
{
    EACH (i, params)
        if (same_text(params.items[i]->text, name))
            return true;
    return false;
}

/* A name that no parameter can hide, for the variable that the trace has for a sampled integer. */
static const Node *sampled_name(Runner *r, Span span, Value sampled)
{
    const char *key = text_numbered(r->arena, "$", sampled.traced);
    if (!map_get_text(&r->symbols, key))
        map_put_text(
            r->arena, &r->symbols, key,
            expr_var(r->arena, text_numbered(r->arena, "v", sampled.traced - 1), DT_INT32));
    return node_of_text(r->arena, NODE_NAME, span, key);
}

/* Puts literals in the place of the script's numbers (`tile`, `tiles[0]`), so that they take the
 * type of their neighbours. `params` hide the script's names. */
static const Node *with_numbers(Runner *r, const Node *node, Nodes params)
{
    if (!node)
        return NULL;
    const Node *name = node->kind == NODE_INDEX ? node->a : node;
    const Binding *binding = name->kind == NODE_NAME ? runner_binding(r, name->text) : NULL;
    if (binding && !binding->lambda && !is_parameter(params, name->text)) {
        const Value value = runner_evaluate(r, node);
        r->has_met_sampled |= value.kind == V_INT && value.traced;
        if (r->keeps_sampled && value.kind == V_INT && value.traced)
            return sampled_name(r, node_span(r->source, node), value);
        const bool is_number = value.kind & (V_BOOL | V_INT | V_FLOAT);
        return is_number ? node_of_number(r->arena, node_span(r->source, node), value) : node;
    }
    if (!node->a && !node->items.count)
        return node;
    if (node->kind == NODE_LAMBDA)
        params = node->items;
    Node *copy = arena_copy(r->arena, node, sizeof *node);
    copy->a = with_numbers(r, node->a, params);
    copy->b = with_numbers(r, node->b, params);
    copy->c = with_numbers(r, node->c, params);
    UNSHARE(r->arena, copy->items);
    EACH (i, copy->items)
        copy->items.items[i] = with_numbers(r, node->items.items[i], params);
    return copy;
}

static _Noreturn void reject_unreadable(Runner *r, const Diags *diags)
{
    const Diag *first = &diags->list.items[0];
    if (first->span.source == r->s->span.source)
        r->s->span = first->span;
    reject(r->s, first->code, "%s", first->message);
}

/* Names let a short script share an expression over and over, which printing would write out. */
static const Expr *within_limits(Runner *r, const Expr *e)
{
    if (e->size > MAX_EXPRESSION_NODES)
        reject(r->s, "limit", "an expression has more than %d nodes, the limit",
               MAX_EXPRESSION_NODES);
    if (e->depth > MAX_SYNTAX_DEPTH)
        reject(r->s, "limit", "an expression is more than %d operations deep, the limit",
               MAX_SYNTAX_DEPTH);
    return e;
}

Value evaluate_expression(Runner *r, const Node *node)
{
    Diags diags = {.arena = r->arena};
    const Names names = {.lookup = look_up, .context = r};
    const Expr *e =
        read_expr_node(r->arena, r->source, with_numbers(r, node, (Nodes){0}), &names, &diags);
    if (!e)
        reject_unreadable(r, &diags);
    return EXPR(within_limits(r, e));
}

static const Expr *operand(Runner *r, Value value, DType neighbour)
{
    if (value.kind == V_EXPR)
        return value.expr;
    const bool fits = !dtype_is_integer(neighbour) || dtype_holds(neighbour, value.integer);
    return expr_constant(r->arena, fits ? neighbour : DT_INT64, value.integer);
}

Value expression_operation(Runner *r, PyOp op, Value a, Value b)
{
    static const Op ops[] = {
        [PY_ADD] = OP_ADD, [PY_SUB] = OP_SUB,           [PY_MUL] = OP_MUL,
        [PY_DIV] = OP_DIV, [PY_FLOORDIV] = OP_FLOORDIV, [PY_MOD] = OP_FLOORMOD};
    const DType dtype = (a.kind == V_EXPR ? a : b).expr->dtype;
    if (op > PY_MOD || dtype.code <= TYPE_BOOL || (op == PY_DIV && !dtype_is_float(dtype)))
        return (Value){0};
    const Expr *left = operand(r, a, dtype), *right = operand(r, b, dtype);
    if (right->dtype.code <= TYPE_BOOL || right->dtype.lanes != left->dtype.lanes)
        return (Value){0};
    if (op >= PY_DIV && expr_is_int(right, 0))
        refuse(r->s, NO_NODES, "division by zero");
    return EXPR(within_limits(r, expr_op(r->arena, ops[op], left, right)));
}

static bool is_from_func(const Node *node)
{
    return node->kind == NODE_CALL && node->a->kind == NODE_ATTRIBUTE &&
           same_text(node->a->text, "from_func");
}

bool is_lambda(const Runner *r, const Node *node)
{
    if (node->kind == NODE_EXPRESSION)
        node = node->a;
    const Binding *binding = node->kind == NODE_NAME ? runner_binding(r, node->text) : NULL;
    return binding ? binding->lambda != NULL : node->kind == NODE_LAMBDA || is_from_func(node);
}

/* lambda i, j: [(i - 1, i + 1), j]  =>  lambda i, j: (i - 1, i + 1, j, j + 1) */
static const Node *with_flat_ranges(Runner *r, const Node *lambda)
{
    const Node *body = lambda->a;
    const Span span = node_span(r->source, body);
    const bool is_list = body->kind == NODE_LIST || body->kind == NODE_TUPLE;
    const Nodes ranges = is_list ? body->items : (Nodes){&body, 1, 0};
    Nodes ends = {0};
    EACH (i, ranges) {
        const Node *range = ranges.items[i];
        if (range->kind != NODE_LIST && range->kind != NODE_TUPLE) {
            Node *next = node_make(r->arena, NODE_BINARY, span);
            next->op = PY_ADD;
            next->a = range;
            next->b = node_of_number(r->arena, span, INT(1));
            PUSH(r->arena, ends, range);
            PUSH(r->arena, ends, next);
        } else if (range->items.count == 2) {
            PUSH_ALL(r->arena, ends, range->items);
        } else {
            reject(r->s, "wrong-type", "a range must be an index, or a pair of a start and an end");
        }
    }
    Node *flat = arena_copy(r->arena, lambda, sizeof *lambda);
    flat->a = node_of_items(r->arena, NODE_TUPLE, span, ends);
    return flat;
}

typedef struct {
    DType dtype;
    int rank; /* for `lambda *i` */
    bool gives_ranges;
} MapShape;

static const IndexMap *read_map(Runner *r, const Node *node, MapShape shape);

static const IndexMap *read_plain_lambda(Runner *r, const Node *node, MapShape shape)
{
    bool has_star = false;
    EACH (i, node->items)
        has_star |= node->items.items[i]->op == PY_MUL;
    if (has_star)
        require_ir(r, "the number of a lambda's parameters");
    const int count = has_star && shape.rank > 0 ? shape.rank : node->items.count + 1;
    DType *types = NEW_ARRAY(r->arena, DType, count);
    for (int i = 0; i < count; i++)
        types[i] = shape.dtype;

    node = with_numbers(r, shape.gives_ranges ? with_flat_ranges(r, node) : node, (Nodes){0});
    Diags diags = {.arena = r->arena};
    const Names names = {.lookup = look_up, .context = r};
    Lambda lambda;
    if (!read_lambda_node(r->arena, r->source, node, (LambdaParams){types, count}, &names, &diags,
                          &lambda))
        reject_unreadable(r, &diags);
    EACH (i, lambda.results)
        within_limits(r, lambda.results.items[i]);
    if (lambda.separators.count)
        reject(r->s, "unsupported", "axis separators are not supported, as in TVM 0.27");
    const IndexMap map = {lambda.params, lambda.results, NULL};
    return arena_copy(r->arena, &map, sizeof map);
}

/* IndexMap.from_func(mapping_function, ndim, inverse_index_map, index_dtype) */
static const IndexMap *read_from_func(Runner *r, const Node *call, MapShape shape)
{
    static const char *const keys[] = {"mapping_function", "ndim", "inverse_index_map",
                                       "index_dtype"};
    const Node *args[COUNT_OF(keys) + 1] = {0};
    EACH (i, call->items) {
        const Node *item = call->items.items[i];
        int slot = item->kind == NODE_KEYWORD ? 0 : i;
        while (item->kind == NODE_KEYWORD && slot < COUNT_OF(keys) &&
               !same_text(keys[slot], item->text))
            slot++;
        if (slot >= COUNT_OF(keys))
            reject(r->s, "unknown-key",
                   "IndexMap.from_func takes a lambda, ndim, inverse_index_map and index_dtype");
        item = item->kind == NODE_KEYWORD ? item->a : item;
        args[slot] = item->kind == NODE_NONE ? NULL : item;
    }
    const Value rank = args[1] ? runner_evaluate(r, args[1]) : INT(shape.rank);
    const Value dtype = args[3] ? runner_evaluate(r, args[3]) : STR("int64");
    if (!args[0] || rank.kind != V_INT || rank.integer < 0 || rank.integer > MAX_BRACKET_DEPTH ||
        dtype.kind != V_STRING || !dtype_parse(dtype.string, &shape.dtype) ||
        !dtype_is_index(shape.dtype))
        reject(r->s, "wrong-type",
               "IndexMap.from_func takes a lambda, a count and an integer type");
    shape.rank = (int)rank.integer;
    IndexMap map = *read_map(r, args[0], shape);
    shape.rank = map.results.count;
    map.inverse = args[2] ? read_map(r, args[2], shape) : NULL;
    return arena_copy(r->arena, &map, sizeof map);
}

static const IndexMap *read_map(Runner *r, const Node *node, MapShape shape)
{
    if (!is_lambda(r, node))
        reject(r->s, "wrong-type", "an index map must be a lambda");
    if (node->kind == NODE_LAMBDA)
        return read_plain_lambda(r, node, shape);
    if (is_from_func(node))
        return read_from_func(r, node, shape);

    const Source *outer = r->source;
    const IndexMap *map;
    if (node->kind == NODE_EXPRESSION) {
        r->source = code_source(r->arena, node);
        map = read_map(r, node->a, shape);
    } else {
        /* The name is hidden meanwhile, so that `f = from_func(f)` ends. */
        const Binding *binding = runner_binding(r, node->text);
        r->source = binding->source;
        map_put_text(r->arena, &r->names, node->text, binding->shadowed);
        map = read_map(r, binding->lambda, shape);
        map_put_text(r->arena, &r->names, node->text, binding);
    }
    r->source = outer;
    return map;
}

static DType index_type(const Block *block)
{
    if (block->axes.count)
        return block->axes.items[0].var->dtype;
    for (int side = 0; side < 2; side++) {
        const Regions regions = side ? block->writes : block->reads;
        EACH (i, regions)
            if (regions.items[i].ranges.count)
                return regions.items[i].ranges.items[0].min->dtype;
    }
    return DT_INT64;
}

static bool mentions_int64(const Node *node)
{
    if (!node)
        return false;
    bool found =
        node_is_path(node, "T.int64") || mentions_int64(node->a) || mentions_int64(node->b);
    EACH (i, node->items)
        found = found || mentions_int64(node->items.items[i]);
    return found;
}

Value evaluate_lambda(Runner *r, const Node *node, const Instr *instr, const Value *earlier,
                      Value *as_traced)
{
    MapShape shape = {mentions_int64(node) ? DT_INT64 : DT_INT32, 0,
                      instr == &instrs[I_annotate_buffer_access]};
    if (!r->record && earlier[0].kind == V_BLOCK) {
        const Stmt *block = sch_stmt(r->s, earlier[0]);
        shape.dtype = index_type(block->block);
        shape.rank = block->block->axes.count;
        Value buffer = earlier[1];
        if (instr == &instrs[I_transform_layout] && earlier[2].kind == V_INDEX_MAP)
            shape.rank = earlier[2].index_map->results.count;
        else if (instr == &instrs[I_transform_layout] && buffer.kind & (V_LIST | V_STRING | V_INT))
            shape.rank = sch_choose_buffer(r->s, block, &buffer).buffer->shape.count;
    }
    r->has_met_sampled = r->keeps_sampled = false;
    const IndexMap *map = read_map(r, node, shape);
    r->keeps_sampled = r->has_met_sampled;
    if (r->keeps_sampled)
        *as_traced = INDEX_MAP(read_map(r, node, shape));
    r->keeps_sampled = false;
    return INDEX_MAP(map);
}
