/* Going through lists, strings, dictionaries, ranges and objects of the script's own classes. */
#include "parser/eval/internal.h"

Object iterator_over(Py *py, Object source)
{
    PyIterator *iterator = NEW(py->arena, PyIterator);
    iterator->heap = heap_new(py);
    iterator->source = source;
    return (Object){OBJECT_ITERATOR, .iterator = iterator};
}

int64_t range_length(Py *py, Object range)
{
    const int64_t start = range.items.items[0].integer, stop = range.items.items[1].integer,
                  step = range.items.items[2].integer;
    int64_t distance;
    if (step == INT64_MIN || (step > 0 ? __builtin_sub_overflow(stop, start, &distance)
                                       : __builtin_sub_overflow(start, stop, &distance)))
        py_fail(py, "limit", "this range is longer than 64 bits can count");
    return distance <= 0 ? 0 : (distance - 1) / (step > 0 ? step : -step) + 1;
}

static Object iterate_instance(Py *py, Object instance)
{
    Object result, method;
    if (call_special(py, instance, "__iter__", (Objects){0}, &result)) {
        if (result.kind == OBJECT_ITERATOR || unknown_of(result))
            return result;
        if (result.kind != OBJECT_INSTANCE ||
            !find_member(result.instance->class, "__next__", &method))
            py_raise_expected(py, result, "an iterator");
        return iterator_of_instance(py, result);
    }
    if (instance.instance->base.kind != OBJECT_UNBOUND)
        return py_iterate(py, instance.instance->base);
    if (!find_member(instance.instance->class, "__getitem__", &method))
        py_raise_expected(py, instance, "something to loop over");
    return py_holding(py, py_unknown_new(py, "a loop by __getitem__"), OBJECTS(instance));
}

Object iterator_of_instance(Py *py, Object instance)
{
    const Object iterator = iterator_over(py, instance);
    iterator.iterator->kind = OVER_INSTANCE;
    return iterator;
}

Object py_iterate(Py *py, Object iterable)
{
    run_unknown(py, iterable, false);
    if (unknown_of(iterable))
        return use_unknown(py, unknown_of(iterable), (Objects){0});
    Objects items;
    switch (iterable.kind) {
    case OBJECT_ITERATOR:
        return iterable;
    case OBJECT_INSTANCE:
        return iterate_instance(py, iterable);
    case OBJECT_STRING:
        return iterator_over(py, py_tuple(characters(py, iterable.string)));
    case OBJECT_SET:
        if (iterable.dict->pairs.count > 2)
            return py_holding(py, py_unknown_new(py, "the order of a set"), iterable.dict->pairs);
        break;
    case OBJECT_CLASS:
        if (find_member(iterable.class, "_members_", &iterable)) /* of an enumeration */
            return py_iterate(py, iterable);
        py_raise_expected(py, iterable, "something to loop over");
    case OBJECT_TUPLE:
    case OBJECT_LIST:
    case OBJECT_RANGE:
    case OBJECT_DICT:
    case OBJECT_VIEW:
        break;
    default:
        if (!py_foreign(py, iterable)->items ||
            !py_foreign(py, iterable)->items(py, iterable, &items))
            py_raise_expected(py, iterable, "something to loop over");
        return iterator_over(py, py_tuple(items));
    }
    const Object iterator = iterator_over(py, iterable);
    const Object whole = iterable.kind == OBJECT_VIEW ? iterable.items.items[0] : iterable;
    iterator.iterator->size = whole.kind == OBJECT_RANGE ? range_length(py, whole)
                              : whole.kind == OBJECT_DICT || whole.kind == OBJECT_SET
                                  ? whole.dict->pairs.count
                                  : 0;
    return iterator;
}

static Next next_entry(Py *py, PyIterator *it, const PyDict *dict, ViewKind view, Object *item)
{
    if (dict->pairs.count != it->size)
        py_raise(py, PY_RUNTIME_ERROR, "the dictionary or set changed its size during the loop");
    if (2 * it->position >= it->size)
        return NEXT_DONE;
    const Object *pair = &dict->pairs.items[2 * it->position++];
    *item = view == VIEW_ITEMS ? py_tuple_of(py, OBJECTS(pair[0], pair[1])) : pair[view];
    return NEXT_ITEM;
}

typedef struct {
    Object instance;
    Object *item;
} Request;

static Flow call_next(Py *py, const void *context)
{
    const Request *request = context;
    call_special(py, request->instance, "__next__", (Objects){0}, request->item);
    return FLOW_NEXT;
}

static Next next_of_instance(Py *py, Object instance, Object *item)
{
    Flow flow;
    if (try_step(py, call_next, &(Request){instance, item}, &flow))
        return NEXT_ITEM;
    if (!py_stop_is(py, PY_STOP_ITERATION))
        py_rethrow(py);
    return NEXT_DONE;
}

static Next advance(Py *py, PyIterator *it, Object whole, Object *item)
{
    if (it->kind == OVER_INSTANCE)
        return next_of_instance(py, whole, item);
    if (whole.kind == OBJECT_DICT || whole.kind == OBJECT_SET)
        return next_entry(py, it, whole.dict,
                          it->source.kind == OBJECT_VIEW
                              ? (ViewKind)it->source.items.items[1].integer
                              : VIEW_KEYS,
                          item);
    if (it->position >= (whole.kind == OBJECT_RANGE ? it->size : sequence_items(whole).count))
        return NEXT_DONE;
    *item = whole.kind == OBJECT_RANGE
                ? py_int(whole.items.items[0].integer + it->position * whole.items.items[2].integer)
                : sequence_items(whole).items[it->position];
    it->position++;
    return NEXT_ITEM;
}

Next py_next(Py *py, Object iterator, Object *item)
{
    PyIterator *it = iterator.kind == OBJECT_ITERATOR ? iterator.iterator : NULL;
    if (it && it->kind == OVER_CODE)
        return generator_next(py, it, item);
    if (!it)
        run_unknown(py, iterator, false);
    if (it && it->is_done)
        return NEXT_DONE;
    const Object whole = !it                              ? iterator
                         : it->source.kind == OBJECT_VIEW ? it->source.items.items[0]
                                                          : it->source;
    if (it && it->kind == OVER_INSTANCE && it->heap.born < py->doubt.serial)
        py_escape(py, whole, py->doubt.cause);
    if (unknown_of(whole) || !py_may_change(py, iterator)) {
        *item = py_holding(py, unknown_of(unknown_of(whole) ? whole : iterator), (Objects){0});
        return NEXT_UNKNOWN;
    }
    const Next next = advance(py, it, whole, item);
    it->is_done = next == NEXT_DONE && it->kind == OVER_ITEMS;
    return next;
}

Objects py_collect(Py *py, Object iterable)
{
    run_unknown(py, iterable, false);
    if (is_sequence(py_known(py, iterable))) {
        py_spend(py, sequence_items(iterable).count);
        return py_tuple_of(py, sequence_items(iterable)).items;
    }
    if (iterable.kind == OBJECT_RANGE)
        py_require_room(py, range_length(py, iterable));
    const Object iterator = py_iterate(py, iterable);
    Objects items = {0};
    Object item;
    for (Next next; (next = py_next(py, iterator, &item)) != NEXT_DONE;) {
        if (next == NEXT_UNKNOWN)
            py_give_up(py, py_holding(py, item.unknown, items).unknown);
        append_item(py, &items, item);
    }
    return items;
}

Objects collect_unordered(Py *py, Object iterable)
{
    if (iterable.kind != OBJECT_SET || unknown_of(iterable))
        return py_collect(py, iterable);
    Objects items = {0};
    for (int i = 0; i < iterable.dict->pairs.count; i += 2)
        append_item(py, &items, iterable.dict->pairs.items[i]);
    return items;
}

void raise_stop_iteration(Py *py, Object value)
{
    const Object class = class_object(py_exception_class(py, PY_STOP_ITERATION));
    const Object stop = py_call_with(py, class, (Objects){&value, value.kind != OBJECT_NONE, 0});
    py_scope_set(py, &stop.instance->attributes, "value", value);
    py_throw(py, stop);
}
