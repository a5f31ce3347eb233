/* What any object is as a truth value, a number or a string, and what messages call it. */
#include "parser/eval/internal.h"

Object py_plain(Py *py, Object object)
{
    Object value;
    if (py_known(py, object).kind == OBJECT_INSTANCE &&
        object.instance->base.kind != OBJECT_UNBOUND)
        return py_known(py, object.instance->base);
    return py_foreign(py, object)->plain && py_foreign(py, object)->plain(py, object, &value)
               ? value
               : object;
}

bool py_truth(Py *py, Object object)
{
    Object result;
    bool is_true = true;
    if (call_special(py, object, "__bool__", (Objects){0}, &result) ||
        call_special(py, object, "__len__", (Objects){0}, &result))
        return py_as_int(py, result) != 0;
    if (py_foreign(py, object)->truth && !py_foreign(py, object)->truth(py, object, &is_true))
        py_raise(py, PY_VALUE_ERROR,
                 "%s is known only when the kernel runs, so Python cannot test it",
                 py_noun(py, object));
    if (py_foreign(py, object)->truth)
        return is_true;
    switch ((object = py_plain(py, object)).kind) {
    case OBJECT_NONE:
        return false;
    case OBJECT_BOOL:
    case OBJECT_INT:
        return object.integer != 0;
    case OBJECT_FLOAT:
        return object.real != 0;
    case OBJECT_STRING:
        return *object.string != 0;
    case OBJECT_TUPLE:
    case OBJECT_RANGE:
    case OBJECT_VIEW:
    case OBJECT_LIST:
    case OBJECT_DICT:
    case OBJECT_SET:
        return py_length(py, object) != 0;
    default:
        return true;
    }
}

const char *py_noun(Py *py, Object object)
{
    static const char *const nouns[OBJECT_FOREIGN] = {[OBJECT_NONE] = "None",
                                                      [OBJECT_BOOL] = "a boolean",
                                                      [OBJECT_INT] = "an integer",
                                                      [OBJECT_FLOAT] = "a floating-point number",
                                                      [OBJECT_STRING] = "a string",
                                                      [OBJECT_TUPLE] = "a tuple",
                                                      [OBJECT_RANGE] = "a range",
                                                      [OBJECT_SLICE] = "a slice",
                                                      [OBJECT_SENTINEL] = "a constant",
                                                      [OBJECT_NATIVE] = "a function",
                                                      [OBJECT_METHOD] = "a method",
                                                      [OBJECT_SUPER] = "a base class",
                                                      [OBJECT_VIEW] = "a view of a dictionary",
                                                      [OBJECT_UNBOUND] = "nothing",
                                                      [OBJECT_UNKNOWN] = "an unknown value",
                                                      [OBJECT_LIST] = "a list",
                                                      [OBJECT_DICT] = "a dictionary",
                                                      [OBJECT_SET] = "a set",
                                                      [OBJECT_ITERATOR] = "an iterator",
                                                      [OBJECT_FUNCTION] = "a function"};
    switch (object.kind) {
    case OBJECT_INSTANCE:
        return arena_printf(py->arena, "an instance of %s", object.instance->class->name);
    case OBJECT_CLASS:
        return arena_printf(py->arena, "the class %s", object.class->name);
    case OBJECT_MODULE:
        return arena_printf(py->arena, "the module %s", object.module->name);
    default:
        return is_foreign(object) ? py_foreign(py, object)->noun : nouns[object.kind];
    }
}

void py_raise_expected(Py *py, Object found, const char *expected)
{
    py_raise(py, PY_TYPE_ERROR, "expected %s, not %s", expected, py_noun(py, py_known(py, found)));
}

int64_t py_as_int(Py *py, Object object)
{
    Object value = object;
    if (!is_python_integer(value) && !call_special(py, object, "__index__", (Objects){0}, &value))
        value = py_plain(py, object);
    if (!is_python_integer(value))
        py_raise_expected(py, value, "an integer");
    return value.integer;
}

double py_as_real(Py *py, Object object)
{
    Object value;
    if (!call_special(py, object, "__float__", (Objects){0}, &value))
        value = py_plain(py, object);
    if (!is_python_number(value))
        py_raise_expected(py, value, "a number");
    return value.kind == OBJECT_FLOAT ? value.real : (double)value.integer;
}

const char *py_as_string(Py *py, Object object)
{
    const Object value = py_plain(py, object);
    if (value.kind != OBJECT_STRING)
        py_raise_expected(py, object, "a string");
    return value.string;
}

bool py_same(Object a, Object b)
{
    if (a.kind != b.kind)
        return false;
    switch (a.kind) {
    case OBJECT_NONE:
    case OBJECT_UNBOUND:
        return true;
    case OBJECT_BOOL:
    case OBJECT_INT:
    case OBJECT_FLOAT:
        return a.integer == b.integer;
    case OBJECT_STRING:
    case OBJECT_SENTINEL:
        return same_text(a.string, b.string);
    case OBJECT_UNKNOWN:
        return a.unknown == b.unknown ||
               (a.unknown->path && b.unknown->path && same_text(a.unknown->path, b.unknown->path));
    case OBJECT_TUPLE:
    case OBJECT_RANGE:
    case OBJECT_SLICE:
    case OBJECT_METHOD:
    case OBJECT_SUPER:
    case OBJECT_VIEW:
        return a.items.count == b.items.count && (!a.items.count || a.items.items == b.items.items);
    default:
        return a.data == b.data;
    }
}
