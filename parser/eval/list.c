/* Lists and tuples, and their methods. */
#include "parser/eval/internal.h"

Object py_list(Py *py, Objects items)
{
    return (Object){OBJECT_LIST,
                    .list = arena_copy(py->arena, &(PyList){heap_new(py), items}, sizeof(PyList))};
}

Object py_tuple_of(Py *py, Objects items)
{
    UNSHARE(py->arena, items);
    return py_tuple(items);
}

void append_item(Py *py, Objects *items, Object item)
{
    py_require_room(py, items->count + 1);
    py_spend(py, 1);
    PUSH(py->arena, *items, item);
}

void splice(Py *py, PyList *list, int from, int to, Objects items)
{
    const int tail = list->items.count - to, count = from + items.count + tail;
    py_spend(py, tail / 16);
    while (list->items.count < count)
        append_item(py, &list->items, PY_NONE);
    if (tail)
        memmove(list->items.items + from + items.count, list->items.items + to,
                sizeof(Object) * (size_t)tail);
    EACH (i, items)
        list->items.items[from + i] = items.items[i];
    TRUNCATE(list->items, count);
}

static Object list_append(Py *py, const Call *call)
{
    append_item(py, &call->arg[0].list->items, call->arg[1]);
    return PY_NONE;
}

static Object list_extend(Py *py, const Call *call)
{
    const Object self = call->arg[0], more = call->arg[1];
    const Object iterator =
        py_iterate(py, is_sequence(more) ? py_tuple(py_collect(py, more)) : more);
    Object item;
    for (Next next; (next = py_next(py, iterator, &item)) != NEXT_DONE;)
        append_item(py, &self.list->items, next == NEXT_ITEM ? item : py_known(py, item));
    return PY_NONE;
}

static Object list_insert(Py *py, const Call *call)
{
    PyList *list = call->arg[0].list;
    const int64_t index = py_as_int(py, call->arg[1]), count = list->items.count;
    const int at = (int)int_min(int_max(index < 0 ? index + count : index, 0), count);
    splice(py, list, at, at, OBJECTS(call->arg[2]));
    return PY_NONE;
}

static Object list_pop(Py *py, const Call *call)
{
    PyList *list = call->arg[0].list;
    const int at = (int)item_position(py, call->count > 1 ? call->arg[1] : py_int(-1), call->arg[0],
                                      list->items.count);
    const Object item = list->items.items[at];
    splice(py, list, at, at + 1, (Objects){0});
    return item;
}

enum { FIND_INDEX, FIND_COUNT, FIND_REMOVE };

static Object find_item(Py *py, const Call *call)
{
    const Objects items = py_collect(py, call->arg[0]);
    for (int i = 2; i < call->count; i++)
        py_as_int(py, call->arg[i]);
    const Object bounds = {OBJECT_SLICE,
                           .items = OBJECTS(call->count > 2 ? call->arg[2] : PY_NONE,
                                            call->count > 3 ? call->arg[3] : PY_NONE, PY_NONE)};
    const Stretch s = slice_stretch(py, bounds, items.count);
    int count = 0;
    for (int i = (int)s.start; i < s.start + s.count; i++) {
        if (!py_equal(py, items.items[i], call->arg[1]))
            continue;
        count++;
        if (call->variant == FIND_INDEX)
            return py_int(i);
        if (call->variant == FIND_REMOVE && i < call->arg[0].list->items.count)
            return splice(py, call->arg[0].list, i, i + 1, (Objects){0}), PY_NONE;
    }
    if (call->variant != FIND_COUNT)
        py_raise(py, PY_VALUE_ERROR, "%s does not hold this value", py_noun(py, call->arg[0]));
    return py_int(count);
}

static void reverse(Objects items)
{
    for (int i = 0, k = items.count - 1; i < k; i++, k--) {
        const Object first = items.items[i];
        items.items[i] = items.items[k];
        items.items[k] = first;
    }
}

static Object list_reverse(Py *py, const Call *call)
{
    py_spend(py, call->arg[0].list->items.count);
    reverse(call->arg[0].list->items);
    return PY_NONE;
}

static Object list_clear(Py *py, const Call *call)
{
    splice(py, call->arg[0].list, 0, call->arg[0].list->items.count, (Objects){0});
    return PY_NONE;
}

static Object list_copy(Py *py, const Call *call)
{
    return py_list(py, py_collect(py, call->arg[0]));
}

/* Stable. `order` holds positions in `keys`, and `spare` has as much room. */
static void merge_sort(Py *py, const Object *keys, int *order, int *spare, int count)
{
    if (count < 2)
        return;
    const int half = count / 2;
    merge_sort(py, keys, order, spare, half);
    merge_sort(py, keys, order + half, spare, count - half);
    memcpy(spare, order, sizeof *order * (size_t)half);
    for (int left = 0, right = half, out = 0; left < half; out++)
        order[out] = right < count && py_less(py, keys[order[right]], keys[spare[left]])
                         ? order[right++]
                         : spare[left++];
}

typedef struct {
    Objects keys;
    int *order;
    Object key;
} Sorting;

static Flow key_step(Py *py, const void *context)
{
    const Sorting *s = context;
    EACH (i, s->keys)
        s->keys.items[i] = py_call_with(py, s->key, OBJECTS(s->keys.items[i]));
    return FLOW_NEXT;
}

/* Meanwhile the list is empty, as in CPython. True if something has put items into it. */
static bool compute_keys(Py *py, PyList *list, const Sorting *sorting)
{
    const Objects items = list->items;
    list->items = (Objects){0};
    Flow flow;
    const bool is_done = try_step(py, key_step, sorting, &flow), is_changed = list->items.items;
    list->items = items;
    if (!is_done)
        py_rethrow(py);
    return is_changed;
}

static Flow sort_step(Py *py, const void *context)
{
    const Sorting *s = context;
    EACH (i, s->keys)
        if ((s->keys.items[i].kind == OBJECT_FLOAT &&
             s->keys.items[i].real != s->keys.items[i].real) ||
            s->keys.items[i].kind == OBJECT_SET)
            py_not_followed(py, "the sorting of values that have no order");
    merge_sort(py, s->keys.items, s->order, NEW_ARRAY(py->arena, int, s->keys.count),
               s->keys.count);
    return FLOW_NEXT;
}

static Object list_sort(Py *py, const Call *call)
{
    const Object self = call->arg[0];
    const Objects items = py_collect(py, self), keys = py_collect(py, self);
    const bool is_reversed = call->count > 2 && py_as_int(py, call->arg[2]);
    const Sorting sorting = {keys, NEW_ARRAY(py->arena, int, keys.count),
                             py_known(py, call->arg[1])};
    if (sorting.key.kind != OBJECT_NONE && compute_keys(py, self.list, &sorting))
        py_fail(py, "unsupported", "the key of a sort changes the list that is being sorted");
    EACH (i, keys)
        sorting.order[i] = is_reversed ? keys.count - 1 - i : i;
    Flow flow;
    if (!try_step(py, sort_step, &sorting, &flow)) {
        make_unknown(py, self, py_unknown_new(py, "the order that a failed sort leaves"));
        py_rethrow(py);
    }
    EACH (i, keys)
        keys.items[is_reversed ? keys.count - 1 - i : i] = items.items[sorting.order[i]];
    self.list->items = keys;
    return PY_NONE;
}

const Native list_methods[] = {
    {"append", list_append, "!self item", 0},
    {"extend", list_extend, "!self items", 0},
    {"insert", list_insert, "!self index item", 0},
    {"pop", list_pop, "!self | index", 0},
    {"remove", find_item, "!self item", FIND_REMOVE},
    {"reverse", list_reverse, "!self", 0},
    {"clear", list_clear, "!self", 0},
    {"sort", list_sort, "!self | ; key reverse", 0},
    {"copy", list_copy, "self", 0},
    {"index", find_item, "self item | start stop", FIND_INDEX},
    {"count", find_item, "self item", FIND_COUNT},
    {0},
};

const Native tuple_methods[] = {
    {"index", find_item, "self item | start stop", FIND_INDEX},
    {"count", find_item, "self item", FIND_COUNT},
    {0},
};
