/* Lengths, items and slices. */
#include "parser/eval/internal.h"

int64_t py_length(Py *py, Object object)
{
    Object result;
    Objects items;
    if (call_special(py, object, "__len__", (Objects){0}, &result)) {
        if (py_as_int(py, result) < 0)
            py_raise(py, PY_VALUE_ERROR, "a length cannot be negative");
        return py_as_int(py, result);
    }
    object = py_plain(py, object.kind == OBJECT_VIEW ? object.items.items[0] : object);
    if (object.kind == OBJECT_CLASS && find_member(object.class, "_members_", &result))
        return py_length(py, result);
    if (is_sequence(object))
        return sequence_items(object).count;
    if (object.kind == OBJECT_STRING)
        return py_spend(py, (int64_t)strlen(object.string) / 16), string_length(object.string);
    if (object.kind == OBJECT_DICT || object.kind == OBJECT_SET)
        return object.dict->pairs.count / 2;
    if (object.kind == OBJECT_RANGE)
        return range_length(py, object);
    if (!py_foreign(py, object)->items || !py_foreign(py, object)->items(py, object, &items))
        py_raise_expected(py, object, "something with a length");
    return items.count;
}

static int64_t slice_end(Py *py, Object end, int64_t absent, int64_t length, int64_t lowest)
{
    if (py_known(py, end).kind == OBJECT_NONE)
        return absent;
    const int64_t written = py_as_int(py, end);
    return int_min(int_max(written < 0 ? written + length : written, lowest), lowest + length);
}

Stretch slice_stretch(Py *py, Object slice, int64_t length)
{
    const Object *part = slice.items.items;
    const int64_t step =
        py_known(py, part[2]).kind == OBJECT_NONE ? 1 : int_max(py_as_int(py, part[2]), -INT64_MAX);
    if (!step)
        py_raise(py, PY_VALUE_ERROR, "the step of a slice cannot be 0");
    const int64_t start = slice_end(py, part[0], step < 0 ? length - 1 : 0, length, -(step < 0));
    const int64_t stop = slice_end(py, part[1], step < 0 ? -1 : length, length, -(step < 0));
    const int64_t distance = step < 0 ? start - stop : stop - start;
    return (Stretch){start, step,
                     distance > 0 ? (distance - 1) / (step < 0 ? -step : step) + 1 : 0};
}

int64_t item_position(Py *py, Object key, Object whole, int64_t length)
{
    const int64_t index = py_as_int(py, key);
    if (index < -length || index >= length)
        py_raise(py, PY_INDEX_ERROR, "there is no item %lld in %s of %lld", (long long)index,
                 py_noun(py, whole), (long long)length);
    return index < 0 ? index + length : index;
}

static Object range_item(Py *py, Object range, int64_t position)
{
    const Object distance =
        py_known(py, number_binary(py, PY_MUL, py_int(position), range.items.items[2]));
    return py_known(py, number_binary(py, PY_ADD, range.items.items[0], distance));
}

static Object get_from_range(Py *py, Object range, Object key)
{
    const int64_t length = range_length(py, range);
    if (key.kind != OBJECT_SLICE)
        return range_item(py, range, item_position(py, key, range, length));
    const Stretch s = slice_stretch(py, key, length);
    const int64_t stop =
        slice_end(py, key.items.items[1], s.step < 0 ? -1 : length, length, -(s.step < 0));
    const Object step =
        py_known(py, number_binary(py, PY_MUL, range.items.items[2], py_int(s.step)));
    return (Object){OBJECT_RANGE,
                    .items = py_tuple_of(py, OBJECTS(range_item(py, range, s.start),
                                                     range_item(py, range, stop), step))
                                 .items};
}

static Object get_from_sequence(Py *py, Object whole, Object key)
{
    const bool is_bytes =
        whole.kind == OBJECT_STRING && (int64_t)strlen(whole.string) == py_length(py, whole);
    const Objects items = is_bytes                      ? (Objects){0}
                          : whole.kind == OBJECT_STRING ? characters(py, whole.string)
                                                        : sequence_items(whole);
    const int64_t length = is_bytes ? (int64_t)strlen(whole.string) : items.count;
    const Stretch s = key.kind == OBJECT_SLICE
                          ? slice_stretch(py, key, length)
                          : (Stretch){item_position(py, key, whole, length), 1, 1};
    if (key.kind != OBJECT_SLICE && !is_bytes)
        return items.items[s.start];
    Text text = {.arena = py->arena};
    Objects taken = {0};
    for (int64_t i = 0; i < s.count; i++) {
        const int64_t at = s.start + i * s.step;
        if (is_bytes)
            text_add_char(&text, whole.string[at]);
        else if (whole.kind == OBJECT_STRING)
            text_add(&text, items.items[at].string);
        else
            append_item(py, &taken, items.items[at]);
    }
    return whole.kind == OBJECT_STRING ? string_of(py, &text)
           : whole.kind == OBJECT_LIST ? py_list(py, taken)
                                       : py_tuple(taken);
}

static Object get_step(Py *py, const void *context)
{
    const Object *operand = context;
    Object result;
    if (call_special(py, operand[0], "__getitem__", OBJECTS(operand[1]), &result))
        return result;
    const Object whole = py_plain(py, operand[0]), key = py_known(py, operand[1]);
    if (is_sequence(whole) || whole.kind == OBJECT_STRING)
        return get_from_sequence(py, whole, key);
    if (whole.kind == OBJECT_RANGE)
        return get_from_range(py, whole, key);
    if (whole.kind == OBJECT_CLASS && find_member(whole.class, "__class_getitem__", &result))
        return py_call_with(py, result, OBJECTS(whole, key));
    if (whole.kind == OBJECT_CLASS && !whole.class->def)
        py_not_followed(py, "a generic type");
    if (whole.kind != OBJECT_DICT)
        py_raise_expected(py, whole, "something with items");
    const Object *value = py_dict_find(py, whole.dict, key);
    if (!value && !call_special(py, operand[0], "__missing__", OBJECTS(key), &result))
        raise_missing_key(py, key);
    return value ? *value : result;
}

Object py_get_item(Py *py, Object owner, Object key)
{
    if (unknown_of(owner))
        return use_unknown(py, unknown_of(owner), (Objects){0});
    if (is_sequence(owner) && key.kind == OBJECT_INT)
        return sequence_items(owner)
            .items[item_position(py, key, owner, sequence_items(owner).count)];
    const Objects operands = OBJECTS(owner, key);
    return py_attempt(py, get_step, operands.items, operands);
}

static void set_slice(Py *py, Object list, Object slice, Object value)
{
    const bool deletes = value.kind == OBJECT_UNBOUND;
    slice_stretch(py, slice, 0);
    const int length = list.list->items.count;
    const Objects items = deletes ? (Objects){0} : py_collect(py, value);
    if (list.list->items.count != length)
        py_fail(py, "unsupported", "the values for a slice change the length of its list");
    const Stretch s = slice_stretch(py, slice, list.list->items.count);
    if (!py_may_change(py, list))
        py_known(py, list);
    if (s.step == 1) {
        splice(py, list.list, (int)s.start, (int)(s.start + s.count), items);
        return;
    }
    if (!deletes && items.count != s.count)
        py_raise(py, PY_VALUE_ERROR, "%d items are given for a slice of %lld", items.count,
                 (long long)s.count);
    Objects *all = &list.list->items;
    for (int i = 0; i < s.count; i++)
        all->items[s.start + i * s.step] = deletes ? value : items.items[i];
    int kept = 0;
    EACH (i, *all)
        if (all->items[i].kind != OBJECT_UNBOUND)
            all->items[kept++] = all->items[i];
    splice(py, list.list, kept, all->count, (Objects){0});
}

static Object set_step(Py *py, const void *context)
{
    const Object *operand = context, value = operand[2];
    const bool deletes = value.kind == OBJECT_UNBOUND;
    Object result;
    if (call_special(py, operand[0], deletes ? "__delitem__" : "__setitem__",
                     (Objects){(Object *)operand + 1, 2 - deletes, 0}, &result))
        return PY_NONE;
    if (py_foreign(py, operand[0])->store)
        return py_foreign(py, operand[0])->store(py, operand[0], operand[1], value), PY_NONE;
    const Object whole = py_plain(py, operand[0]);
    if (whole.kind != OBJECT_LIST && whole.kind != OBJECT_DICT)
        py_raise(py, PY_TYPE_ERROR, "the items of %s cannot be changed", py_noun(py, whole));
    const Object key = py_known(py, operand[1]);
    if (whole.kind == OBJECT_LIST && key.kind == OBJECT_SLICE)
        return set_slice(py, whole, key, value), PY_NONE;
    Object *slot =
        whole.kind == OBJECT_DICT
            ? py_dict_find(py, whole.dict, key)
            : &whole.list->items.items[item_position(py, key, whole, whole.list->items.count)];
    if (!slot && deletes)
        raise_missing_key(py, key);
    if (slot && !deletes && whole.heap->born < py->doubt.serial) {
        const Object merged = py_merge(py, *slot, value, py->doubt.cause);
        if (merged.kind != slot->kind)
            note_change(py, whole.heap);
        *slot = merged;
    } else if (!py_may_change(py, whole)) {
        py_known(py, whole);
    } else if (slot && !deletes) {
        *slot = value;
    } else if (whole.kind == OBJECT_LIST) {
        const int position = (int)(slot - whole.list->items.items);
        splice(py, whole.list, position, position + 1, (Objects){0});
    } else if (deletes) {
        dict_remove(py, whole.dict, slot);
    } else {
        py_dict_set(py, whole.dict, key, value);
    }
    return PY_NONE;
}

void py_set_item(Py *py, Object owner, Object key, Object value)
{
    if (unknown_of(owner)) {
        store_in_unknown(py, unknown_of(owner), value);
        return;
    }
    const Objects operands = OBJECTS(owner, key, value);
    const Object outcome = py_attempt(py, set_step, operands.items, (Objects){0});
    const Object whole = owner.kind == OBJECT_INSTANCE ? owner.instance->base : owner;
    if (outcome.kind == OBJECT_UNKNOWN && (whole.kind == OBJECT_LIST || whole.kind == OBJECT_DICT))
        absorb(py, whole, outcome.unknown, OBJECTS(value));
}
