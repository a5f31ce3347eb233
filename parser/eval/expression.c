/* Evaluating expressions. */
#include "parser/eval/internal.h"

static Object truth_step(Py *py, const void *value)
{
    return py_bool(py_truth(py, *(const Object *)value));
}

Test test_truth(Py *py, Object *value)
{
    if (is_python_integer(*value))
        return value->integer != 0;
    if (value->kind == OBJECT_UNKNOWN)
        return TEST_UNKNOWN;
    const Object truth = py_attempt(py, truth_step, value, (Objects){value, 1, 0});
    if (truth.kind == OBJECT_BOOL)
        return truth.integer != 0;
    *value = truth;
    return TEST_UNKNOWN;
}

typedef struct {
    const Node *node;
    Object *value;
} Evaluation;

static Flow evaluate_step(Py *py, const void *context)
{
    const Evaluation *e = context;
    *e->value = py_eval(py, e->node);
    return FLOW_NEXT;
}

static Object eval_in_doubt(Py *py, const Node *node, const Unknown *cause)
{
    Object value = PY_NONE;
    speculate(py, cause, ONCE, evaluate_step, &(Evaluation){node, &value});
    return value;
}

static Object collect_step(Py *py, const void *iterable)
{
    return py_tuple(py_collect(py, *(const Object *)iterable));
}

/* The items of a display, as a tuple; or an unknown, if a star spreads one. */
static Object eval_items(Py *py, Nodes nodes)
{
    Objects items = {arena_alloc_raw(py->arena, sizeof(Object) * (size_t)nodes.count), 0, 0};
    int next = 0;
    for (; next < nodes.count && nodes.items[next]->kind != NODE_STAR; next++)
        items.items[items.count++] = py_eval(py, nodes.items[next]);
    const Unknown *unknown = NULL;
    for (; next < nodes.count; next++) {
        const Node *node = nodes.items[next];
        Object value = py_eval(py, without_star(node));
        if (node->kind == NODE_STAR)
            value = py_attempt(py, collect_step, &value, OBJECTS(value));
        const bool is_spread = node->kind == NODE_STAR && value.kind == OBJECT_TUPLE;
        unknown = node->kind == NODE_STAR && !is_spread ? value.unknown : unknown;
        const Objects more = is_spread ? value.items : (Objects){&value, 1, 0};
        EACH (i, more) {
            append_item(py, &items, more.items[i]);
            LAST(items).node = node;
        }
    }
    return unknown ? py_holding(py, unknown, items) : py_tuple(items);
}

static Object set_step(Py *py, const void *items)
{
    return construct_set(py, &(Call){.arg = {*(const Object *)items}, .count = 1});
}

static Object eval_display(Py *py, const Node *node)
{
    const Object items = eval_items(py, node->items);
    py->at = node;
    if (items.kind == OBJECT_UNKNOWN || node->kind == NODE_TUPLE)
        return items;
    return node->kind == NODE_LIST ? py_list(py, items.items)
                                   : py_attempt(py, set_step, &items, OBJECTS(items));
}

static Object dict_step(Py *py, const void *context)
{
    const Objects *parts = context;
    const Object dict = py_dict(py, OBJECT_DICT);
    for (int i = 0; i < parts->count; i += 2) {
        if (parts->items[i].kind != OBJECT_UNBOUND)
            py_dict_set(py, dict.dict, parts->items[i], parts->items[i + 1]);
        else if (py_plain(py, parts->items[i + 1]).kind == OBJECT_DICT)
            dict_update(py, dict.dict, parts->items[i + 1]);
        else
            py_raise_expected(py, parts->items[i + 1], "a dictionary");
    }
    return dict;
}

/* Leaves in `parts` only the dictionary that they make. */
static void gather_parts(Py *py, const Node *node, Objects *parts)
{
    py->at = node;
    const Object dict = py_attempt(py, dict_step, parts, *parts);
    *parts = (Objects){0};
    PUSH(py->arena, *parts, (Object){.kind = OBJECT_UNBOUND});
    PUSH(py->arena, *parts, dict);
}

/* A `**` takes the items as they are before the rest is evaluated. */
static Object eval_dict(Py *py, const Node *node)
{
    Objects parts = {0};
    EACH (i, node->items) {
        const Node *item = node->items.items[i];
        const bool is_pair = item->kind == NODE_PAIR;
        if (!is_pair && i)
            gather_parts(py, node, &parts);
        const Object key = is_pair ? py_eval(py, item->a) : (Object){.kind = OBJECT_UNBOUND};
        const Object value = py_eval(py, is_pair ? item->b : item->a);
        PUSH(py->arena, parts, key);
        PUSH(py->arena, parts, value);
        if (!is_pair)
            gather_parts(py, node, &parts);
    }
    py->at = node;
    return py_attempt(py, dict_step, &parts, parts);
}

static Object eval_slice(Py *py, const Node *node)
{
    const Node *const parts[] = {node->a, node->b, node->c};
    Object values[COUNT_OF(parts)];
    for (int i = 0; i < COUNT_OF(parts); i++)
        values[i] = parts[i] ? py_eval(py, parts[i]) : PY_NONE;
    return (Object){OBJECT_SLICE,
                    .items = py_tuple_of(py, (Objects){values, COUNT_OF(parts), 0}).items};
}

Object py_eval_key(Py *py, const Node *index)
{
    const bool is_one =
        index->items.count == 1 && index->op != PY_MUL && index->items.items[0]->kind != NODE_STAR;
    Object key = is_one ? py_eval(py, index->items.items[0]) : eval_items(py, index->items);
    key.node = is_one ? key.node : index;
    py->at = index;
    return key;
}

static Object eval_index(Py *py, const Node *node)
{
    const Object owner = py_eval(py, node->a);
    py->at = node;
    if (is_foreign(owner) && py_foreign(py, owner)->subscript)
        return py_foreign(py, owner)->subscript(py, owner, node);
    return py_get_item(py, owner, py_eval_key(py, node));
}

/* In a kernel, and wherever it has no truth of its own, a foreign operand builds an operation. */
bool builds_ir(Py *py, Object value)
{
    bool is_true;
    const ForeignType *type = py_foreign(py, value);
    return type->choose && (py->cx.scope->is_staged || !type->truth(py, value, &is_true));
}

static Object eval_logical(Py *py, const Node *node, Object left)
{
    if (is_foreign(left) && builds_ir(py, left)) {
        const Object right = py_eval(py, node->b);
        py->at = node;
        return py_binary(py, node->op, left, right);
    }
    const Test test = test_truth(py, &left);
    if (test == TEST_UNKNOWN)
        return py_holding(py, left.unknown, OBJECTS(eval_in_doubt(py, node->b, left.unknown)));
    if ((test == TEST_TRUE) == (node->op == PY_OR))
        return left;
    const Object right = py_eval(py, node->b);
    py->at = node;
    const bool joins =
        py->cx.scope->is_staged && is_python_integer(left) && py_foreign(py, right)->choose;
    return joins ? py_binary(py, node->op, left, right) : right;
}

/* A long sum leans left, so its spine is walked in a loop. */
static Object eval_binary(Py *py, const Node *node)
{
    enum { SHORT_SPINE = 16 };
    int length = 0;
    for (const Node *link = node; link->kind == NODE_BINARY; link = link->a)
        length++;
    const Node *short_spine[SHORT_SPINE];
    const Node **spine =
        length <= SHORT_SPINE ? short_spine : NEW_ARRAY(py->arena, const Node *, length);
    const Node *first = node;
    for (int i = 0; i < length; i++, first = first->a)
        spine[i] = first;

    Object value = py_eval(py, first);
    for (int i = length - 1; i >= 0; i--) {
        const Node *link = spine[i];
        if (link->op == PY_AND || link->op == PY_OR) {
            value = eval_logical(py, link, value);
        } else {
            const Object right = py_eval(py, link->b);
            py->at = link;
            value = py_binary(py, link->op, value, right);
        }
        value.node = link;
    }
    return value;
}

static Object eval_chain(Py *py, const Node *node)
{
    Object left = py_eval(py, node->a), result = py_bool(true);
    EACH (i, node->items) {
        const Node *link = node->items.items[i];
        const bool builds = is_foreign(result) && builds_ir(py, result);
        const Test test = builds ? TEST_TRUE : test_truth(py, &result);
        if (test == TEST_FALSE)
            break;
        const Object right =
            test == TEST_TRUE ? py_eval(py, link->a) : eval_in_doubt(py, link->a, result.unknown);
        py->at = node;
        if (test == TEST_TRUE) {
            const Object holds = py_binary(py, link->op, left, right);
            const bool joins = builds || (i && py->cx.scope->is_staged && is_foreign(holds));
            result = joins ? py_binary(py, PY_AND, result, holds) : holds;
            result.node = node;
        }
        left = right;
    }
    return result;
}

static Object eval_conditional(Py *py, const Node *node)
{
    Object test = py_eval(py, node->a);
    if (is_foreign(test) && builds_ir(py, test)) {
        const Object yes = py_eval(py, node->b), no = py_eval(py, node->c);
        py->at = node;
        return py_foreign(py, test)->choose(py, test, yes, no);
    }
    const Test truth = test_truth(py, &test);
    if (truth != TEST_UNKNOWN)
        return py_eval(py, truth == TEST_TRUE ? node->b : node->c);
    const Object yes = eval_in_doubt(py, node->b, test.unknown);
    return py_merge(py, yes, eval_in_doubt(py, node->c, test.unknown), test.unknown);
}

static Object large_literal(Py *py, const Node *node)
{
    py->at = node;
    const Object large = too_large(py);
    ((Unknown *)large.unknown)->literal = node;
    return large;
}

static Object eval_unary(Py *py, const Node *node)
{
    if (node->op == PY_SUB && node->a->kind == NODE_INT && node->a->integer == 1ULL << 63)
        return py_int(INT64_MIN);
    if (node->op == PY_SUB && node->a->kind == NODE_HUGE_INT)
        return large_literal(py, node);
    Object operand = py_eval(py, node->a);
    py->at = node;
    if (node->op != PY_NOT || (is_foreign(operand) && builds_ir(py, operand)))
        return py_unary(py, node->op, operand);
    const Test test = test_truth(py, &operand);
    return test == TEST_UNKNOWN ? py_holding(py, operand.unknown, (Objects){0})
                                : py_bool(test == TEST_FALSE);
}

static Object eval_call(Py *py, const Node *node, const Node *target)
{
    const Object callee = py_eval(py, node->a);
    Args args = {.node = node, .target = target};
    const Unknown *spread = py_eval_args(py, node, &args);
    py->at = node;
    if (!spread)
        return py_call(py, callee, &args);
    if (callee.kind == OBJECT_NATIVE && same_text(callee.native->name, "print"))
        return PY_NONE;
    if (unknown_of(callee))
        return call_unknown(py, unknown_of(callee), &args);
    return call_unknown(py, py_holding(py, spread, OBJECTS(callee)).unknown, &args);
}

static inline Object eval_node(Py *py, const Node *node)
{
    switch (node->kind) {
    case NODE_NAME:
        return lookup_name(py, node);
    case NODE_INT:
        return node->integer > INT64_MAX ? large_literal(py, node) : py_int((int64_t)node->integer);
    case NODE_INT64:
        return py->literal(py, node);
    case NODE_FLOAT:
        return py_float(node->real);
    case NODE_STRING:
        return py_string(node->text);
    case NODE_BOOL:
        return py_bool(node->integer);
    case NODE_NONE:
        return PY_NONE;
    case NODE_ELLIPSIS:
        return (Object){OBJECT_SENTINEL, .string = "Ellipsis"};
    case NODE_HUGE_INT:
        return large_literal(py, node);
    case NODE_OPAQUE:
        py->at = node;
        return py_unknown(py_unknown_new(py, node->text));
    case NODE_FORMAT:
        return eval_format(py, node);
    case NODE_ATTRIBUTE: {
        const Object owner = py_eval(py, node->a);
        py->at = node;
        return py_attribute(py, owner, node->text);
    }
    case NODE_CALL:
        return eval_call(py, node, NULL);
    case NODE_INDEX:
        return eval_index(py, node);
    case NODE_SLICE:
        return eval_slice(py, node);
    case NODE_TUPLE:
    case NODE_LIST:
    case NODE_SET:
        return eval_display(py, node);
    case NODE_DICT:
        return eval_dict(py, node);
    case NODE_COMPREHENSION:
        return eval_comprehension(py, node);
    case NODE_UNARY:
        return eval_unary(py, node);
    case NODE_BINARY:
        return eval_binary(py, node);
    case NODE_CHAIN:
        return eval_chain(py, node);
    case NODE_CONDITIONAL:
        return eval_conditional(py, node);
    case NODE_LAMBDA:
        return py_function_new(py, node);
    case NODE_WALRUS: {
        const Object value = py_eval(py, node->a);
        store_name(py, node->text, value);
        return value;
    }
    case NODE_EXPRESSION:
        return py->embedded(py, node);
    default:
        py->at = node;
        if (node->kind == NODE_YIELD)
            py_fail(py, "unsupported",
                    "'yield' is read only as a statement, or as all that is assigned");
        py_fail(py, "syntax", "this cannot stand here");
    }
}

Object py_eval(Py *py, const Node *node)
{
    py->fuel--;
    Object value = eval_node(py, node);
    value.node = node;
    return value;
}

Object py_eval_for(Py *py, const Node *node, const Node *target)
{
    if (node->kind != NODE_CALL)
        return py_eval(py, node);
    Object value = eval_call(py, node, target);
    value.node = node;
    return value;
}

const Unknown *py_eval_args(Py *py, const Node *call, Args *args)
{
    Nodes nodes = call->items;
    int first_keyword = 0;
    while (first_keyword < nodes.count && nodes.items[first_keyword]->kind != NODE_KEYWORD)
        first_keyword++;
    Nodes positional = SLICE(Nodes, nodes, 0, first_keyword);
    for (int i = first_keyword; i < nodes.count; i++)
        if (nodes.items[i]->kind != NODE_KEYWORD)
            PUSH(py->arena, positional, nodes.items[i]);
    const Object values = eval_items(py, positional);
    const Unknown *unknown = unknown_of(values);
    args->positional = unknown ? py_tuple_of(py, OBJECTS(values)).items : values.items;
    for (int i = first_keyword; i < nodes.count; i++) {
        const Node *keyword = nodes.items[i];
        if (keyword->kind != NODE_KEYWORD)
            continue;
        const Object value = py_eval(py, keyword->a);
        const Object plain =
            value.kind == OBJECT_INSTANCE && !keyword->text ? value.instance->base : value;
        const bool is_spread = !keyword->text && !unknown_of(value);
        if (is_spread && plain.kind != OBJECT_DICT)
            py_raise_expected(py, value, "a dictionary");
        unknown = keyword->text || is_spread ? unknown : unknown_of(value);
        Object pair[] = {
            {OBJECT_STRING, .node = keyword, .string = keyword->text ? keyword->text : "**"},
            value};
        const Objects more = is_spread ? plain.dict->pairs : (Objects){pair, 2, 0};
        EACH (k, more) {
            if (k % 2 == 0 && more.items[k].kind != OBJECT_STRING)
                py_raise(py, PY_TYPE_ERROR, "the name of an argument must be a string");
            PUSH(py->arena, args->keywords, more.items[k]);
            LAST(args->keywords).node = is_spread ? keyword : LAST(args->keywords).node;
        }
    }
    return unknown;
}
