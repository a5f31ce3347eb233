/* Operators: choosing among numbers, sequences, the script's own classes and a host's types. */
#include "parser/eval/internal.h"

static const struct {
    const char *sign, *method; /* which is also the stem of __rNAME__ and __iNAME__ */
} operators[] = {[PY_ADD] = {"+", "add"},
                 [PY_SUB] = {"-", "sub"},
                 [PY_MUL] = {"*", "mul"},
                 [PY_DIV] = {"/", "truediv"},
                 [PY_FLOORDIV] = {"//", "floordiv"},
                 [PY_MOD] = {"%", "mod"},
                 [PY_POW] = {"**", "pow"},
                 [PY_SHL] = {"<<", "lshift"},
                 [PY_SHR] = {">>", "rshift"},
                 [PY_BIT_AND] = {"&", "and"},
                 [PY_BIT_OR] = {"|", "or"},
                 [PY_BIT_XOR] = {"^", "xor"},
                 [PY_MATMUL] = {"@", "matmul"},
                 [PY_MIN] = {"min", "min"},
                 [PY_MAX] = {"max", "max"},
                 [PY_EQ] = {"==", "eq"},
                 [PY_NE] = {"!=", "ne"},
                 [PY_LT] = {"<", "lt"},
                 [PY_LE] = {"<=", "le"},
                 [PY_GT] = {">", "gt"},
                 [PY_GE] = {">=", "ge"},
                 [PY_AND] = {"and", "?"},
                 [PY_OR] = {"or", "?"}};

void raise_operands(Py *py, PyOp op, Object a, Object b)
{
    py_raise(py, PY_TYPE_ERROR, "'%s' cannot combine %s and %s", operators[op].sign, py_noun(py, a),
             py_noun(py, b));
}

static bool is_comparison(PyOp op)
{
    return op >= PY_EQ && op <= PY_GE;
}

static bool try_method(Py *py, Object self, const char *prefix, PyOp op, Object other,
                       Object *result)
{
    return self.kind == OBJECT_INSTANCE &&
           call_special(py, self, arena_printf(py->arena, "__%s%s__", prefix, operators[op].method),
                        OBJECTS(other), result) &&
           !(result->kind == OBJECT_SENTINEL && same_text(result->string, "NotImplemented"));
}

static bool try_reflected(Py *py, PyOp op, Object a, Object b, Object *result)
{
    static const PyOp mirrors[] = {[PY_EQ] = PY_EQ, [PY_NE] = PY_NE, [PY_LT] = PY_GT,
                                   [PY_LE] = PY_GE, [PY_GT] = PY_LT, [PY_GE] = PY_LE};
    return is_comparison(op) ? try_method(py, b, "", mirrors[op], a, result)
                             : try_method(py, b, "r", op, a, result);
}

static bool instance_binary(Py *py, PyOp op, Object a, Object b, Object *result)
{
    const bool are_both = a.kind == OBJECT_INSTANCE && b.kind == OBJECT_INSTANCE;
    const bool are_alike = are_both && a.instance->class == b.instance->class;
    const bool right_first = are_both && !are_alike && is_comparison(op) &&
                             is_subclass(b.instance->class, a.instance->class);
    if ((right_first && try_reflected(py, op, a, b, result)) ||
        try_method(py, a, "", op, b, result) ||
        (!right_first && (!are_alike || is_comparison(op)) && try_reflected(py, op, a, b, result)))
        return true;
    if (op != PY_NE || !instance_binary(py, PY_EQ, a, b, result))
        return false;
    *result = py_bool(!py_truth(py, *result));
    return true;
}

static bool foreign_binary(Py *py, PyOp op, Object a, Object b, Object *result)
{
    const ForeignType *first = py_foreign(py, a), *second = py_foreign(py, b);
    return (first->binary && first->binary(py, op, a, b, result)) ||
           (second->binary && second->binary != first->binary &&
            second->binary(py, op, a, b, result));
}

static Object known_binary(Py *py, PyOp op, Object a, Object b);

bool py_equal(Py *py, Object a, Object b)
{
    if (a.kind == b.kind && a.kind != OBJECT_FLOAT && a.kind != OBJECT_UNKNOWN && py_same(a, b))
        return true;
    if (a.kind == b.kind && (a.kind == OBJECT_INT || a.kind == OBJECT_STRING))
        return false;
    if (a.kind == OBJECT_FLOAT && a.real != a.real && b.kind == OBJECT_FLOAT && b.real != b.real)
        py_not_followed(py, "whether two NaNs are one object");
    py_descend(py);
    const bool is_equal = py_truth(py, known_binary(py, PY_EQ, a, b));
    py->cx.calls--;
    return is_equal;
}

bool py_less(Py *py, Object a, Object b)
{
    py_spend(py, 1);
    return py_truth(py, known_binary(py, PY_LT, a, b));
}

static Object compare_sequences(Py *py, PyOp op, Objects a, Objects b)
{
    if ((op == PY_EQ || op == PY_NE) && a.count != b.count)
        return py_bool(op == PY_NE);
    py_spend(py, a.count);
    for (int i = 0; i < a.count && i < b.count; i++) {
        if (py_equal(py, a.items[i], b.items[i]))
            continue;
        py_descend(py);
        const Object result = op == PY_EQ || op == PY_NE
                                  ? py_bool(op == PY_NE)
                                  : known_binary(py, op, a.items[i], b.items[i]);
        py->cx.calls--;
        return result;
    }
    return number_binary(py, op, py_int(a.count), py_int(b.count));
}

static bool dicts_equal(Py *py, PyDict *a, PyDict *b)
{
    for (int i = 0; a->pairs.count == b->pairs.count && i < a->pairs.count; i += 2) {
        const Object *value = py_dict_find(py, b, a->pairs.items[i]);
        if (!value || !py_equal(py, a->pairs.items[i + 1], *value))
            return false;
    }
    return a->pairs.count == b->pairs.count;
}

static Object compare(Py *py, PyOp op, Object a, Object b)
{
    const bool are_alike = a.kind == b.kind, is_equality = op == PY_EQ || op == PY_NE;
    if (are_alike && a.kind == OBJECT_STRING)
        return number_binary(py, op, py_int(strcmp(a.string, b.string)), py_int(0));
    if (are_alike && is_sequence(a))
        return compare_sequences(py, op, sequence_items(a), sequence_items(b));
    if (are_alike && a.kind == OBJECT_SET)
        return set_binary(py, op, a, b);
    if (a.kind == OBJECT_VIEW || b.kind == OBJECT_VIEW ||
        (are_alike &&
         (a.kind == OBJECT_RANGE || a.kind == OBJECT_SLICE || a.kind == OBJECT_METHOD) &&
         is_equality))
        py_not_followed(py, arena_printf(py->arena, "a comparison of %s", py_noun(py, a)));
    if (!is_equality)
        raise_operands(py, op, a, b);
    return py_bool((are_alike && a.kind == OBJECT_DICT ? dicts_equal(py, a.dict, b.dict)
                                                       : py_same(a, b)) == (op == PY_EQ));
}

static Object repeat(Py *py, Object sequence, int64_t times, Object more)
{
    const bool is_text = sequence.kind == OBJECT_STRING;
    const int64_t length =
        is_text ? (int64_t)strlen(sequence.string) : sequence_items(sequence).count;
    times = length ? int_min(times, MAX_ITEMS + 1) : 0;
    py_require_room(py, length * int_max(times, 0));
    py_spend(py, length * int_max(times, 0) / (is_text ? 16 : 1));
    Text text = {.arena = py->arena};
    Objects items = {0};
    const int64_t extra = is_sequence(more) ? sequence_items(more).count : 0;
    if (!is_text)
        items.items = arena_alloc_raw(py->arena, sizeof(Object) *
                                                     (size_t)(length * int_max(times, 0) + extra));
    for (int64_t n = 0; n < times; n++)
        if (is_text)
            text_add_bytes(&text, sequence.string, (size_t)length);
        else
            EACH (i, sequence_items(sequence))
                items.items[items.count++] = sequence_items(sequence).items[i];
    if (is_text)
        return text_add(&text, more.kind == OBJECT_STRING ? more.string : ""), string_of(py, &text);
    for (int i = 0; i < extra; i++)
        items.items[items.count++] = sequence_items(more).items[i];
    py_require_room(py, items.count);
    return sequence.kind == OBJECT_LIST ? py_list(py, items) : py_tuple(items);
}

static bool is_repeatable(Object object)
{
    return is_sequence(object) || object.kind == OBJECT_STRING;
}

static Object plain_binary(Py *py, PyOp op, Object a, Object b)
{
    if (is_python_number(a) && is_python_number(b))
        return number_binary(py, op, a, b);
    if (is_comparison(op))
        return compare(py, op, a, b);
    if (op == PY_ADD && a.kind == b.kind && is_repeatable(a))
        return repeat(py, a, 1, b);
    if (op == PY_MUL && is_repeatable(a) != is_repeatable(b))
        return repeat(py, is_repeatable(a) ? a : b, py_as_int(py, is_repeatable(a) ? b : a),
                      PY_NONE);
    if (a.kind == OBJECT_SET && b.kind == OBJECT_SET)
        return set_binary(py, op, a, b);
    if (op == PY_BIT_OR && a.kind == OBJECT_DICT && b.kind == OBJECT_DICT) {
        const Object merged = py_dict(py, OBJECT_DICT);
        dict_update(py, merged.dict, a);
        dict_update(py, merged.dict, b);
        return merged;
    }
    if (a.kind == OBJECT_VIEW || b.kind == OBJECT_VIEW ||
        (op == PY_BIT_OR && (a.kind == OBJECT_CLASS || b.kind == OBJECT_CLASS)))
        py_not_followed(py,
                        arena_printf(py->arena, "'%s' on %s", operators[op].sign, py_noun(py, a)));
    raise_operands(py, op, a, b);
}

bool py_contains(Py *py, Object whole, Object item)
{
    Object result;
    if (call_special(py, whole, "__contains__", OBJECTS(item), &result))
        return py_truth(py, result);
    const bool has_own_items =
        whole.kind == OBJECT_INSTANCE && find_member(whole.instance->class, "__iter__", &result);
    whole = has_own_items ? whole : py_plain(py, whole);
    if (whole.kind == OBJECT_VIEW && whole.items.items[1].integer == VIEW_KEYS)
        whole = py_known(py, whole.items.items[0]);
    if (whole.kind == OBJECT_STRING)
        return py_spend(py, (int64_t)strlen(whole.string) / 16),
               strstr(whole.string, py_as_string(py, item)) != NULL;
    if (whole.kind == OBJECT_DICT || whole.kind == OBJECT_SET)
        return py_dict_find(py, whole.dict, item) != NULL;
    if (whole.kind == OBJECT_RANGE && is_python_integer(item) && range_length(py, whole)) {
        const int64_t first = whole.items.items[0].integer, step = whole.items.items[2].integer,
                      last = first + (range_length(py, whole) - 1) * step;
        return item.integer >= int_min(first, last) && item.integer <= int_max(first, last) &&
               (item.integer - first) % step == 0;
    }
    const Object iterator = py_iterate(py, whole);
    for (Next next; (next = py_next(py, iterator, &result)) != NEXT_DONE; py_spend(py, 1))
        if (py_equal(py, next == NEXT_ITEM ? result : py_known(py, result), item))
            return true;
    return false;
}

/* Whether equal numbers, strings or tuples are one object is CPython's own affair. */
static bool is_identical(Py *py, Object a, Object b)
{
    if (a.kind == OBJECT_UNKNOWN || b.kind == OBJECT_UNKNOWN)
        py_known(py, a.kind == OBJECT_UNKNOWN ? a : b);
    const bool is_small = a.kind == OBJECT_INT && a.integer >= -5 && a.integer <= 256;
    if (a.kind == b.kind && a.kind >= OBJECT_INT && a.kind <= OBJECT_TUPLE && !is_small &&
        (a.kind == OBJECT_TUPLE ? !py_same(a, b) && a.items.count == b.items.count : py_same(a, b)))
        py_not_followed(py, "whether two equal values are one object");
    return py_same(a, b);
}

static Object known_binary(Py *py, PyOp op, Object a, Object b)
{
    Object result;
    if (op == PY_IN || op == PY_NOT_IN)
        return py_bool(py_contains(py, b, a) == (op == PY_IN));
    if (op == PY_IS || op == PY_IS_NOT)
        return py_bool(is_identical(py, a, b) == (op == PY_IS));
    if (op == PY_MOD && a.kind == OBJECT_STRING)
        return format_percent(py, a.string, b);
    if ((a.kind == OBJECT_INSTANCE || b.kind == OBJECT_INSTANCE) &&
        instance_binary(py, op, a, b, &result))
        return result;
    if ((is_foreign(a) || is_foreign(b)) && foreign_binary(py, op, a, b, &result))
        return result;
    return plain_binary(py, op, py_plain(py, a), py_plain(py, b));
}

typedef struct {
    PyOp op;
    Object operands[2];
} Operation;

static Object binary_step(Py *py, const void *context)
{
    const Operation *o = context;
    return known_binary(py, o->op, o->operands[0], o->operands[1]);
}

Object py_binary(Py *py, PyOp op, Object a, Object b)
{
    if (is_python_number(a) && is_python_number(b) && op <= PY_GE)
        return number_binary(py, op, a, b);
    if (py->cx.is_strict)
        return known_binary(py, op, a, b);
    if (a.kind == OBJECT_UNKNOWN && b.kind != OBJECT_INSTANCE && !is_foreign(b) &&
        b.kind != OBJECT_ITERATOR)
        return use_unknown(py, a.unknown, OBJECTS(b));
    Operation operation = {op, {a, b}};
    return py_attempt(py, binary_step, &operation, (Objects){operation.operands, 2, 0});
}

Object py_update(Py *py, PyOp op, Object a, Object b)
{
    Object result;
    if (a.kind == OBJECT_UNKNOWN && a.unknown->holds.count)
        store_in_unknown(py, a.unknown, b);
    if (try_method(py, a, "i", op, b, &result))
        return result;
    const Object target = a.kind == OBJECT_INSTANCE ? a.instance->base : a;
    const char *method = target.kind == OBJECT_LIST && op == PY_ADD      ? "extend"
                         : target.kind == OBJECT_DICT && op == PY_BIT_OR ? "update"
                                                                         : NULL;
    if (method)
        return py_call_with(py, py_attribute(py, target, method), OBJECTS(b)), a;
    result = py_binary(py, op, a, b);
    if (target.kind != OBJECT_LIST && target.kind != OBJECT_SET)
        return result;
    if (unknown_of(result) || !py_may_change(py, target))
        absorb(py, target, unknown_of(unknown_of(result) ? result : target), OBJECTS(b));
    else if (result.kind != target.kind)
        return result;
    else if (target.kind == OBJECT_LIST)
        target.list->items = result.list->items;
    else
        result.dict->heap = target.dict->heap, *target.dict = *result.dict;
    return a;
}

static Object unary_step(Py *py, const void *context)
{
    const Operation *o = context;
    Object a = o->operands[0], result;
    const char *method = o->op == PY_ADD   ? "__pos__"
                         : o->op == PY_SUB ? "__neg__"
                         : o->op == PY_ABS ? "__abs__"
                                           : "__invert__";
    if (call_special(py, a, method, (Objects){0}, &result))
        return result;
    if (py_foreign(py, a)->unary)
        return py_foreign(py, a)->unary(py, o->op, a);
    if (!is_python_number(a = py_plain(py, a)))
        py_raise_expected(py, a, "a number");
    return number_unary(py, o->op, a);
}

Object py_unary(Py *py, PyOp op, Object a)
{
    return is_python_number(a) ? number_unary(py, op, a)
                               : py_attempt(py, unary_step, &(Operation){op, {a}}, OBJECTS(a));
}
