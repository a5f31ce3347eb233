/* Dictionaries, which keep their order, and sets, whose order we do not know. */
#include "parser/eval/internal.h"

#include <math.h>

enum { FEW_KEYS = 8 };

Object py_dict(Py *py, int kind)
{
    return (Object){kind,
                    .dict = arena_copy(py->arena, &(PyDict){.heap = heap_new(py)}, sizeof(PyDict))};
}

static uint32_t scramble(uint64_t bits)
{
    return (uint32_t)(bits * 0x9E3779B97F4A7C15U >> 32);
}

static uint32_t hash_of(Py *py, Object key)
{
    Object own;
    if (py_known(py, key).kind == OBJECT_INSTANCE &&
        find_member(key.instance->class, "__eq__", &own)) {
        if (!find_member(key.instance->class, "__hash__", &own) || own.kind == OBJECT_NONE)
            py_raise(py, PY_TYPE_ERROR, "%s cannot be a key", py_noun(py, key));
        return 0; /* its hash would rest on that of strings, which differs from run to run */
    }
    uint32_t hash = 0;
    switch ((key = py_plain(py, key)).kind) {
    case OBJECT_BOOL:
    case OBJECT_INT:
        return scramble((uint64_t)key.integer);
    case OBJECT_FLOAT:
        return scramble((uint64_t)(key.real == floor(key.real) && fabs(key.real) < 0x1p63
                                       ? (int64_t)key.real
                                       : key.integer));
    case OBJECT_STRING:
        return text_hash(key.string);
    case OBJECT_TUPLE:
        py_descend(py);
        EACH (i, key.items)
            hash = scramble(hash + hash_of(py, key.items.items[i]) + 1U);
        py->cx.calls--;
        return hash;
    case OBJECT_LIST:
    case OBJECT_DICT:
    case OBJECT_SET:
    case OBJECT_SLICE:
    case OBJECT_VIEW:
        py_raise(py, PY_TYPE_ERROR, "%s cannot be a key", py_noun(py, key));
    default:
        return key.kind < OBJECT_LIST ? 0 : scramble((uintptr_t)key.data);
    }
}

static bool is_key(Py *py, Object key, Object wanted)
{
    if (key.kind == OBJECT_STRING && wanted.kind == OBJECT_STRING)
        return same_text(key.string, wanted.string);
    return py_same(key, wanted) && key.kind != OBJECT_FLOAT
               ? true
               : hash_of(py, key) == hash_of(py, wanted) && py_equal(py, key, wanted);
}

static void index_key(Py *py, PyDict *dict, int position)
{
    uint32_t at = hash_of(py, dict->pairs.items[position]);
    while (dict->slots[at & (dict->capacity - 1)])
        at++;
    dict->slots[at & (dict->capacity - 1)] = position + 1;
}

static void build_index(Py *py, PyDict *dict)
{
    py_spend(py, dict->pairs.count);
    for (dict->capacity = 4 * FEW_KEYS; dict->capacity < 2 * (uint32_t)dict->pairs.count;)
        dict->capacity *= 2;
    dict->slots = NEW_ARRAY(py->arena, int, dict->capacity);
    for (int i = 0; i < dict->pairs.count; i += 2)
        index_key(py, dict, i);
}

Object *py_dict_find(Py *py, PyDict *dict, Object key)
{
    const uint32_t hash =
        key.kind == OBJECT_STRING && dict->pairs.count <= 2 * FEW_KEYS ? 0 : hash_of(py, key);
    if (dict->pairs.count <= 2 * FEW_KEYS) {
        for (int i = 0; i < dict->pairs.count; i += 2)
            if (is_key(py, dict->pairs.items[i], key) && i < dict->pairs.count)
                return &dict->pairs.items[i + 1];
        return NULL;
    }
    if (!dict->slots)
        build_index(py, dict);
    for (uint32_t at = hash, slot;
         dict->slots && (slot = (uint32_t)dict->slots[at & (dict->capacity - 1)]); at++) {
        py_spend(py, 1);
        if (is_key(py, dict->pairs.items[slot - 1], key) && (int)slot < dict->pairs.count)
            return &dict->pairs.items[slot];
    }
    return NULL;
}

void py_dict_set(Py *py, PyDict *dict, Object key, Object value)
{
    Object *slot = py_dict_find(py, dict, key);
    if (slot) {
        *slot = value;
        return;
    }
    append_item(py, &dict->pairs, key);
    append_item(py, &dict->pairs, value);
    if (dict->slots && (uint32_t)dict->pairs.count < dict->capacity)
        index_key(py, dict, dict->pairs.count - 2);
    else
        dict->slots = NULL;
}

void dict_remove(Py *py, PyDict *dict, const Object *value)
{
    const int position = (int)(value - dict->pairs.items) - 1;
    PyList pairs = {.items = dict->pairs};
    splice(py, &pairs, position, position + 2, (Objects){0});
    dict->pairs = pairs.items;
    dict->slots = NULL;
}

void raise_missing_key(Py *py, Object key)
{
    const Object error =
        py_call_with(py, class_object(py_exception_class(py, PY_KEY_ERROR)), OBJECTS(key));
    const Diag diag = {
        DIAG_BAD_INPUT, "exception", py_here(py),
        .message = key.kind == OBJECT_STRING
                       ? arena_printf(py->arena, "the dictionary has no key '%.60s'", key.string)
                       : "the dictionary has no such key"};
    error.instance->diag = arena_copy(py->arena, &diag, sizeof diag);
    py_throw(py, error);
}

void dict_update(Py *py, PyDict *dict, Object other)
{
    const Object plain = py_plain(py, other);
    if (plain.kind == OBJECT_DICT) {
        for (int i = 0; i < plain.dict->pairs.count; i += 2)
            py_dict_set(py, dict, plain.dict->pairs.items[i], plain.dict->pairs.items[i + 1]);
        return;
    }
    Object item;
    if (other.kind == OBJECT_INSTANCE && find_member(other.instance->class, "keys", &item))
        py_not_followed(py, "the items of a mapping of the script's own");
    const Object iterator = py_iterate(py, other);
    while (py_next(py, iterator, &item) != NEXT_DONE) {
        const Objects pair = py_collect(py, item);
        if (pair.count != 2)
            py_raise(py, PY_VALUE_ERROR, "expected a key and a value, not %d items", pair.count);
        py_dict_set(py, dict, pair.items[0], pair.items[1]);
    }
}

static Object fill(Py *py, Object dict, const Call *call, int first)
{
    if (call->count > first)
        dict_update(py, dict.dict, call->arg[first]);
    for (int i = 0; i < call->keywords.count; i += 2)
        py_dict_set(py, dict.dict, call->keywords.items[i], call->keywords.items[i + 1]);
    return dict;
}

Object construct_dict(Py *py, const Call *call)
{
    return fill(py, py_dict(py, OBJECT_DICT), call, 0);
}

static Object dict_take_in(Py *py, const Call *call)
{
    fill(py, call->arg[0], call, 1);
    return PY_NONE;
}

static void add_members(Py *py, Object set, Object iterable)
{
    const Object iterator = py_iterate(
        py, iterable.kind == OBJECT_SET ? py_tuple(collect_unordered(py, iterable)) : iterable);
    Object item;
    while (py_next(py, iterator, &item) != NEXT_DONE)
        py_dict_set(py, set.dict, item, PY_NONE);
}

Object construct_set(Py *py, const Call *call)
{
    const Object set = py_dict(py, OBJECT_SET);
    if (call->count)
        add_members(py, set, call->arg[0]);
    return set;
}

/* Adds those of `from` that `other` has, or lacks. */
static Object add_filtered(Py *py, Object set, Object from, Object other, bool is_in_other)
{
    const Objects items = collect_unordered(py, from);
    EACH (i, items)
        if ((py_dict_find(py, other.dict, items.items[i]) != NULL) == is_in_other)
            py_dict_set(py, set.dict, items.items[i], PY_NONE);
    return set;
}

Object set_binary(Py *py, PyOp op, Object a, Object b)
{
    const Object set = py_dict(py, OBJECT_SET);
    if (op == PY_GT || op == PY_GE)
        return set_binary(py, op == PY_GT ? PY_LT : PY_LE, b, a);
    if (op >= PY_EQ && op <= PY_LE) {
        const bool is_subset = !add_filtered(py, set, a, b, false).dict->pairs.count,
                   is_equal = is_subset && a.dict->pairs.count == b.dict->pairs.count;
        return py_bool(op == PY_LE   ? is_subset
                       : op == PY_LT ? is_subset && !is_equal
                                     : is_equal == (op == PY_EQ));
    }
    if (op != PY_SUB && (op < PY_BIT_AND || op > PY_BIT_XOR))
        raise_operands(py, op, a, b);
    if (op == PY_BIT_OR)
        add_members(py, set, a);
    else if (op == PY_BIT_AND &&
             a.dict->pairs.count >=
                 b.dict->pairs.count) /* CPython takes the members of the smaller */
        add_filtered(py, set, b, a, true);
    else
        add_filtered(py, set, a, b, op == PY_BIT_AND);
    return op == PY_BIT_OR || op == PY_BIT_XOR ? add_filtered(py, set, b, a, false) : set;
}

static Object set_operation(Py *py, const Call *call)
{
    return set_binary(py, (PyOp)call->variant, py_known(py, call->arg[0]),
                      construct_set(py, &(Call){.arg = {call->arg[1]}, .count = 1}));
}

static Object set_update(Py *py, const Call *call)
{
    EACH (i, call->rest)
        add_members(py, call->arg[0], call->rest.items[i]);
    return PY_NONE;
}

enum { LOOK, LOOK_OR_ADD, ADD, TAKE, REMOVE_PRESENT, REMOVE_ANY };

static Object use_key(Py *py, const Call *call)
{
    PyDict *dict = py_known(py, call->arg[0]).dict;
    if (call->variant == TAKE && !dict->pairs.count && call->count < 3)
        raise_missing_key(py, call->arg[1]);
    const Object *slot =
        call->variant == TAKE && !dict->pairs.count ? NULL : py_dict_find(py, dict, call->arg[1]);
    const Object value = slot ? *slot : call->count > 2 ? call->arg[2] : PY_NONE;
    if (slot && call->variant >= TAKE)
        dict_remove(py, dict, slot);
    else if (!slot && (call->variant == LOOK_OR_ADD || call->variant == ADD))
        py_dict_set(py, dict, call->arg[1], value);
    else if (!slot &&
             (call->variant == REMOVE_PRESENT || (call->variant == TAKE && call->count < 3)))
        raise_missing_key(py, call->arg[1]);
    return value;
}

static Object dict_view(Py *py, const Call *call)
{
    return (Object){OBJECT_VIEW,
                    .items = py_tuple_of(py, OBJECTS(call->arg[0], py_int(call->variant))).items};
}

static Object dict_copy(Py *py, const Call *call)
{
    const Object copy = py_dict(py, py_known(py, call->arg[0]).kind);
    py_spend(py, call->arg[0].dict->pairs.count);
    copy.dict->pairs = py_tuple_of(py, call->arg[0].dict->pairs).items;
    return copy;
}

static Object dict_clear(Py *py, const Call *call)
{
    (void)py;
    *call->arg[0].dict = (PyDict){.heap = *call->arg[0].heap};
    return PY_NONE;
}

static Object dict_pop_last(Py *py, const Call *call)
{
    PyDict *dict = call->arg[0].dict;
    if (!dict->pairs.count)
        py_raise(py, PY_KEY_ERROR, "the dictionary is empty");
    const Object pair =
        py_tuple_of(py, SLICE(Objects, dict->pairs, dict->pairs.count - 2, dict->pairs.count));
    dict_remove(py, dict, &LAST(dict->pairs));
    return pair;
}

const Native dict_methods[] = {
    {"get", use_key, "self key | default", LOOK},
    {"setdefault", use_key, "!self key | default", LOOK_OR_ADD},
    {"pop", use_key, "!self key | default", TAKE},
    {"popitem", dict_pop_last, "!self", 0},
    {"keys", dict_view, "self", VIEW_KEYS},
    {"values", dict_view, "self", VIEW_VALUES},
    {"items", dict_view, "self", VIEW_ITEMS},
    {"update", dict_take_in, "!<self> | <items> =", 0},
    {"copy", dict_copy, "self", 0},
    {"clear", dict_clear, "!self", 0},
    {0},
};

const Native set_methods[] = {
    {"add", use_key, "!self item", ADD},
    {"remove", use_key, "!self item", REMOVE_PRESENT},
    {"discard", use_key, "!self item", REMOVE_ANY},
    {"update", set_update, "!self *", 0},
    {"union", set_operation, "self other", PY_BIT_OR},
    {"intersection", set_operation, "self other", PY_BIT_AND},
    {"difference", set_operation, "self other", PY_SUB},
    {"issubset", set_operation, "self other", PY_LE},
    {"issuperset", set_operation, "self other", PY_GE},
    {"copy", dict_copy, "self", 0},
    {"clear", dict_clear, "!self", 0},
    {0},
};
