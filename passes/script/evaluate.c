/* The Python around the steps of a trace: names, lists, indexing, and arithmetic on integers,
 * sampled or not. What is TVMScript rather than Python goes to expression.c. */
#include "ir/fold.h"
#include "passes/script/document.h"
#include "passes/script/python.h"

enum {
    MAX_JOINED_TEXT = 10000,
    MAX_LIST_DEPTH = 64, /* so that a trace in JSON or YAML stays within MAX_DOCUMENT_DEPTH */
};

bool value_is_true(Value value)
{
    if (value.kind & (V_BOOL | V_INT))
        return value.integer != 0;
    if (value.kind & (V_LIST | V_MAP))
        return value.list.count != 0;
    if (value.kind == V_FLOAT)
        return value.real != 0;
    return value.kind == V_STRING ? value.string[0] != 0 : value.kind != V_NONE;
}

static Value evaluate_name(Runner *r, const char *name)
{
    const Binding *binding = runner_binding(r, name);
    if (binding && binding->lambda)
        reject(r->s, "wrong-type", "'%s' is a lambda, which only an index map can be", name);
    if (binding)
        return binding->value;
    const Expr *symbol = symbol_named(r, name);
    if (symbol)
        return EXPR(symbol);
    const char *suggestion = text_suggestion(r->arena, name, r->trail);
    if (r->in_recipe)
        reject(r->s, "wrong-type",
               "'%s' is not a number, a sampled value or a size of the function%s", name,
               suggestion);
    refuse(r->s, NO_NODES, "the name '%s' is not bound%s", name, suggestion);
}

static Value evaluate_as(Runner *r, const Node *node, unsigned kinds, const char *wanted)
{
    const Value value = runner_evaluate(r, node);
    if (!(value.kind & kinds))
        reject(r->s, "wrong-type", "expected %s, not %s", wanted, value_kind_name(value.kind));
    return value;
}

Values evaluate_list(Runner *r, const Node *node)
{
    return evaluate_as(r, node, V_LIST, "a list").list;
}

static int64_t evaluate_integer(Runner *r, const Node *node)
{
    return evaluate_as(r, node, V_INT, "an integer").integer;
}

/* Lists are copied in depth by the steps, so a list in a list counts with all that it holds. */
static void append_whole(Runner *r, Values *list, Value item, int depth)
{
    if (depth >= MAX_LIST_DEPTH && item.kind & (V_LIST | V_MAP))
        reject(r->s, "limit", "lists are nested more than %d deep, the limit", MAX_LIST_DEPTH);
    if (item.kind & (V_LIST | V_MAP)) {
        Values copy = {0};
        EACH (i, item.list)
            append_whole(r, &copy, item.list.items[i], depth + 1);
        item.list = copy;
    }
    values_append(r, list, item);
}

static void extend(Runner *r, Values *list, Values more)
{
    EACH (i, more)
        append_whole(r, list, more.items[i], 1);
}

static void append_evaluated(Runner *r, Values *list, const Node *item)
{
    if (item->kind == NODE_STAR)
        extend(r, list, evaluate_list(r, item->a));
    else
        append_whole(r, list, runner_evaluate(r, item), 1);
}

static Values evaluate_items(Runner *r, Nodes items)
{
    Values values = {0};
    EACH (i, items)
        append_evaluated(r, &values, items.items[i]);
    return values;
}

static Value evaluate_dict(Runner *r, Nodes pairs)
{
    Value map = {.kind = V_MAP};
    Map seen = {0};
    EACH (i, pairs) {
        values_append(r, &map.list,
                      evaluate_as(r, pairs.items[i]->a, V_STRING, "a string as the key"));
        const char *key = LAST(map.list).string;
        if (map_get_text(&seen, key))
            reject(r->s, "repeated-key", "the key '%s' is given twice", key);
        map_put_text(r->arena, &seen, key, key);
        if (strlen(key) > MAX_KEY_BYTES)
            reject(r->s, "limit", "a key of a dictionary is longer than %d bytes, the limit",
                   MAX_KEY_BYTES);
        append_whole(r, &map.list, runner_evaluate(r, pairs.items[i]->b), 1);
    }
    return map;
}

static Value evaluate_comprehension(Runner *r, const Node *node)
{
    const Values inputs = evaluate_list(r, node->c);
    Values outputs = {0};
    EACH (i, inputs) {
        count_item(r);
        runner_assign(r, node->b, inputs.items[i]);
        append_evaluated(r, &outputs, node->a);
    }
    return LIST_FROM(outputs);
}

static int64_t slice_end(Runner *r, const Node *node, int64_t absent, int count, int64_t step)
{
    if (!node)
        return absent;
    const int64_t written = evaluate_integer(r, node),
                  end = written < 0 ? written + count : written;
    const int64_t low = step < 0 ? -1 : 0, high = low + count;
    return end < low ? low : end > high ? high : end;
}

static Value take_slice(Runner *r, Values list, const Node *slice)
{
    const int64_t step = slice->c ? evaluate_integer(r, slice->c) : 1;
    const int64_t from = slice_end(r, slice->a, step < 0 ? list.count - 1 : 0, list.count, step);
    const int64_t to = slice_end(r, slice->b, step < 0 ? -1 : list.count, list.count, step);
    const Values taken = integers_between(r, from, to, step);
    EACH (i, taken)
        taken.items[i] = list.items[taken.items[i].integer];
    return LIST_FROM(taken);
}

static Value evaluate_index(Runner *r, const Node *node)
{
    const Values list = evaluate_list(r, node->a);
    if (node->items.count != 1)
        reject(r->s, "wrong-type", "a list takes one index");
    if (node->items.items[0]->kind == NODE_SLICE)
        return take_slice(r, list, node->items.items[0]);
    const int64_t index = evaluate_integer(r, node->items.items[0]);
    if (index < -list.count || index >= list.count)
        refuse(r->s, NO_NODES, "there is no item %lld in a list of %d", (long long)index,
               list.count);
    return list.items[index < 0 ? index + list.count : index];
}

static int64_t integer_power(int64_t base, int64_t exponent, bool *overflows)
{
    int64_t result = 1;
    if (base >= -1 && base <= 1 && exponent > 2)
        exponent = 2 - exponent % 2;
    *overflows = exponent < 0;
    for (; exponent > 0 && !*overflows; exponent--)
        *overflows = __builtin_mul_overflow(result, base, &result);
    return result;
}

static Value integer_operation(Runner *r, PyOp op, int64_t a, int64_t b)
{
    int64_t result = 0;
    bool overflows = false;
    if (op == PY_ADD)
        overflows = __builtin_add_overflow(a, b, &result);
    else if (op == PY_SUB)
        overflows = __builtin_sub_overflow(a, b, &result);
    else if (op == PY_MUL)
        overflows = __builtin_mul_overflow(a, b, &result);
    else if (op == PY_POW)
        result = integer_power(a, b, &overflows);
    else if (op == PY_SHL)
        overflows = b < 0 || b > 62 || __builtin_mul_overflow(a, (int64_t)1 << b, &result);
    else if (op == PY_SHR)
        result = (overflows = b < 0 || b > 62) ? 0 : floor_div(a, (int64_t)1 << b);
    else if (op == PY_FLOORDIV)
        result = (overflows = a == INT64_MIN && b == -1) ? 0 : floor_div(a, b);
    else if (op == PY_MOD)
        result = floor_mod(a, b);
    else
        result = op == PY_BIT_AND ? a & b : op == PY_BIT_OR ? a | b : a ^ b;
    if (overflows || result == INT64_MIN) /* which has no literal */
        reject(r->s, "limit", "the result is not an integer of 64 bits");
    return INT(result);
}

static Value compare(PyOp op, int order)
{
    return BOOL(order < 0   ? op == PY_LT || op == PY_LE || op == PY_NE
                : order > 0 ? op == PY_GT || op == PY_GE || op == PY_NE
                            : op == PY_EQ || op == PY_LE || op == PY_GE);
}

/* Of the kind 0 if there is no such operation. */
static Value number_operation(Runner *r, PyOp op, Value a, Value b)
{
    const double x = value_real(a), y = value_real(b);
    const bool are_integers = !((a.kind | b.kind) & V_FLOAT);
    if (op >= PY_EQ)
        return compare(op, are_integers ? (a.integer > b.integer) - (a.integer < b.integer)
                                        : (x > y) - (x < y));
    if (y == 0 && (op == PY_DIV || op == PY_FLOORDIV || op == PY_MOD))
        refuse(r->s, NO_NODES, "division by zero");
    if (are_integers && op != PY_DIV)
        return integer_operation(r, op, a.integer, b.integer);
    const double real = op == PY_ADD ? x + y : op == PY_SUB ? x - y : op == PY_MUL ? x * y : x / y;
    return (Value){.kind = op <= PY_DIV ? V_FLOAT : 0, .real = real};
}

static Value list_operation(Runner *r, PyOp op, Value a, Value b)
{
    Values result = {0};
    if (op == PY_ADD && a.kind == b.kind) {
        extend(r, &result, a.list);
        extend(r, &result, b.list);
    } else if (op == PY_MUL && (a.kind | b.kind) == (V_LIST | V_INT)) {
        const Values list = a.kind == V_LIST ? a.list : b.list;
        for (int64_t n = a.kind == V_INT ? a.integer : b.integer; n > 0 && list.count; n--)
            extend(r, &result, list);
    } else {
        return (Value){0};
    }
    return LIST_FROM(result);
}

static Value joined_text(Runner *r, const char *a, const char *b)
{
    const size_t length = strlen(a) + strlen(b);
    if (length > MAX_JOINED_TEXT)
        reject(r->s, "limit", "a joined string is longer than %d bytes, the limit",
               MAX_JOINED_TEXT);
    for (size_t i = 0; i < length; i += sizeof(Value))
        count_item(r);
    return STR(text_concat(r->arena, a, b));
}

static Value evaluate_binary(Runner *r, const Node *node)
{
    const Value a = runner_evaluate(r, node->a);
    if (node->op == PY_AND || node->op == PY_OR)
        return value_is_true(a) == (node->op == PY_OR) ? a : runner_evaluate(r, node->b);
    const Value b = runner_evaluate(r, node->b);
    const unsigned kinds = a.kind | b.kind;
    Value result = {0};
    if (!(kinds & ~(unsigned)(V_BOOL | V_INT | V_FLOAT)))
        result = number_operation(r, node->op, a, b);
    else if (!(kinds & ~(unsigned)(V_INT | V_EXPR)))
        result = expression_operation(r, node->op, a, b);
    else if ((node->op == PY_EQ || node->op == PY_NE) && !(kinds & (V_EXPR | V_INDEX_MAP)))
        result = BOOL(values_equal(a, b) == (node->op == PY_EQ));
    else if (kinds & V_LIST)
        result = list_operation(r, node->op, a, b);
    else if (kinds == V_STRING && node->op >= PY_EQ)
        result = compare(node->op, strcmp(a.string, b.string));
    else if (kinds == V_STRING && node->op == PY_ADD)
        result = joined_text(r, a.string, b.string);
    if (!result.kind)
        reject(r->s, "wrong-type", "this operator cannot combine %s and %s",
               value_kind_name(a.kind), value_kind_name(b.kind));
    return result;
}

static Value evaluate_unary(Runner *r, const Node *node)
{
    if (node->op == PY_NOT)
        return BOOL(!value_is_true(runner_evaluate(r, node->a)));
    const Value a = evaluate_as(r, node->a, V_INT | V_FLOAT | V_EXPR, "a number");
    if (node->op == PY_ADD)
        return a;
    if (a.kind == V_INT)
        return integer_operation(r, PY_SUB, node->op == PY_SUB ? 0 : -1, a.integer);
    if (a.kind == V_FLOAT && node->op == PY_SUB)
        return (Value){.kind = V_FLOAT, .real = -a.real};
    return evaluate_expression(r, node);
}

static Value evaluate_call(Runner *r, const Node *node)
{
    const char *method = call_step_name(node);
    if (is_display(node))
        return NONE;
    if (method && is_inspection(method) && node->items.count == 1)
        return runner_evaluate(r, node->items.items[0]);
    if (method)
        return run_step(r, node, -1);
    if (node->a->kind == NODE_NAME) {
        const Value value = call_python(r, node->a->text, evaluate_items(r, node->items));
        if (value.kind)
            return value;
    }
    return evaluate_expression(r, node);
}

/* sch.get(loop).extent */
static Value evaluate_extent(Runner *r, const Node *loop)
{
    const Value handle = evaluate_as(r, loop, V_LOOP, "a loop");
    require_ir(r, "a loop's extent");
    const Expr *extent = sch_stmt(r->s, handle)->loop.extent;
    return extent->kind == EXPR_INT ? INT(extent->value) : EXPR(extent);
}

static Value evaluate_code(Runner *r, const Node *code)
{
    const Source *outer = r->source;
    r->source = code_source(r->arena, code);
    const Value value = runner_evaluate(r, code->a);
    r->source = outer;
    return value;
}

Value runner_evaluate(Runner *r, const Node *node)
{
    switch (node->kind) {
    case NODE_NONE:
        return NONE;
    case NODE_BOOL:
        return BOOL(node->integer);
    case NODE_INT:
        if (node->integer > INT64_MAX)
            reject(r->s, "limit", "the number is not an integer of 64 bits");
        return INT((int64_t)node->integer);
    case NODE_FLOAT:
        return (Value){.kind = V_FLOAT, .real = node->real};
    case NODE_STRING:
        return STR(node->text);
    case NODE_NAME:
        return evaluate_name(r, node->text);
    case NODE_LIST:
    case NODE_TUPLE:
        return LIST_FROM(evaluate_items(r, node->items));
    case NODE_DICT:
        return evaluate_dict(r, node->items);
    case NODE_LIST_FOR:
        return evaluate_comprehension(r, node);
    case NODE_INDEX:
        return evaluate_index(r, node);
    case NODE_UNARY:
        return evaluate_unary(r, node);
    case NODE_BINARY:
        return evaluate_binary(r, node);
    case NODE_CONDITIONAL:
        return runner_evaluate(r, value_is_true(runner_evaluate(r, node->a)) ? node->b : node->c);
    case NODE_CALL:
        return evaluate_call(r, node);
    case NODE_EXPRESSION:
        return evaluate_code(r, node);
    case NODE_LAMBDA:
        reject(r->s, "wrong-type", "only an index map can be a lambda");
    default:
        if (node->kind == NODE_ATTRIBUTE && same_text(node->text, "extent"))
            return evaluate_extent(r, node->a);
        return evaluate_expression(r, node);
    }
}
