/* str() and repr(). What would hold an address, or CPython's own wording, is unknown. */
#include "parser/eval/internal.h"

#include <math.h>
#include <stdlib.h>

const char *real_text(Py *py, double real)
{
    enum { MOST_DIGITS = 17, FIRST_EXPONENT = 16 };
    if (!isfinite(real))
        return isnan(real) ? "nan" : real < 0 ? "-inf" : "inf";
    const char *text;
    int digits = 0;
    do
        text = arena_printf(py->arena, "%.*e", digits++, real);
    while (digits < MOST_DIGITS && strtod(text, NULL) != real);
    const int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= FIRST_EXPONENT)
        return text;
    return arena_printf(py->arena, "%.*f", (int)int_max(digits - 1 - exponent, 1), real);
}

static void add_quoted(Py *py, Text *out, const char *text)
{
    const char quote = strchr(text, '\'') && !strchr(text, '"') ? '"' : '\'';
    text_add_char(out, quote);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        const bool is_letter = (*c == 0xc3) || (*c & 0xc0) == 0x80 ||
                               (*c >= 0xe5 && *c <= 0xe9); /* Latin-1's, or Chinese */
        if (*c >= 0x80 && !is_letter)
            py_not_followed(py, "which characters Python prints as they are");
        if (*c == (unsigned char)quote || *c == '\\' || *c == '\n' || *c == '\r' || *c == '\t')
            text_printf(out, "\\%c", *c == '\n' ? 'n' : *c == '\r' ? 'r' : *c == '\t' ? 't' : *c);
        else if (*c < ' ' || *c == 0x7f)
            text_printf(out, "\\x%02x", *c);
        else
            text_add_char(out, (char)*c);
    }
    text_add_char(out, quote);
}

static void add_repr(Py *py, Text *out, Object object);

/* With a `stride` of 2, pairs; a set's values are left out. */
static void add_items(Py *py, Text *out, const char *brackets, Objects items, int kind)
{
    const int stride = kind == OBJECT_DICT || kind == OBJECT_SET ? 2 : 1;
    py_descend(py);
    items = py_tuple_of(py, items).items;
    text_add_char(out, brackets[0]);
    for (int i = 0; i < items.count; i += stride) {
        text_add(out, i ? ", " : "");
        add_repr(py, out, items.items[i]);
        if (kind == OBJECT_DICT)
            text_add(out, ": "), add_repr(py, out, items.items[i + 1]);
        py_require_room(py, (int64_t)out->length);
    }
    text_add(out, kind == OBJECT_TUPLE && items.count == 1 ? "," : "");
    text_add_char(out, brackets[1]);
    py->cx.calls--;
}

static Objects exception_args(Py *py, Object exception)
{
    return py_collect(py, py_attribute(py, exception, "args"));
}

static void add_repr(Py *py, Text *out, Object object)
{
    Object result;
    if (call_special(py, object, "__repr__", (Objects){0}, &result)) {
        text_add(out, py_as_string(py, result));
        return;
    }
    if (is_exception(py, py_known(py, object), PY_BASE_EXCEPTION)) {
        text_add(out, object.instance->class->name);
        add_items(py, out, "()", exception_args(py, object), OBJECT_LIST);
        return;
    }
    object = is_foreign(object) ||
                     (object.kind == OBJECT_INSTANCE && object.instance->class->kind == OBJECT_SET)
                 ? object
                 : py_plain(py, object);
    const int kind = object.kind;
    if (kind == OBJECT_NONE || kind == OBJECT_BOOL || kind == OBJECT_SENTINEL)
        text_add(out, kind == OBJECT_NONE       ? "None"
                      : kind == OBJECT_SENTINEL ? object.string
                      : object.integer          ? "True"
                                                : "False");
    else if (kind == OBJECT_INT)
        text_add_int(out, object.integer);
    else if (kind == OBJECT_FLOAT)
        text_add(out, real_text(py, object.real));
    else if (kind == OBJECT_STRING)
        add_quoted(py, out, object.string);
    else if (is_sequence(object))
        add_items(py, out, kind == OBJECT_LIST ? "[]" : "()", sequence_items(object), kind);
    else if (kind == OBJECT_DICT || (kind == OBJECT_SET && object.dict->pairs.count == 2))
        add_items(py, out, "{}", object.dict->pairs, kind);
    else if (kind == OBJECT_SET && !object.dict->pairs.count)
        text_add(out, "set()");
    else if (kind == OBJECT_RANGE)
        text_add(out, "range"),
            add_items(py, out, "()",
                      SLICE(Objects, object.items, 0, object.items.items[2].integer == 1 ? 2 : 3),
                      OBJECT_LIST);
    else if (kind == OBJECT_CLASS && !object.class->def)
        text_printf(out, "<class '%s'>", object.class->name);
    else
        py_not_followed(py, arena_printf(py->arena, "the text of %s", py_noun(py, object)));
}

const char *py_repr(Py *py, Object object)
{
    Text text = {.arena = py->arena};
    add_repr(py, &text, object);
    return string_of(py, &text).string;
}

const char *py_text(Py *py, Object object)
{
    Object result;
    if (call_special(py, object, "__str__", (Objects){0}, &result))
        return py_as_string(py, result);
    if (is_exception(py, py_known(py, object), PY_BASE_EXCEPTION)) {
        const Objects args = exception_args(py, object);
        if (is_exception(py, object, PY_OS_ERROR) && args.count > 1)
            py_not_followed(py, "the text of an OSError");
        py_descend(py);
        const char *text = !args.count                              ? ""
                           : args.count > 1                         ? py_repr(py, py_tuple(args))
                           : is_exception(py, object, PY_KEY_ERROR) ? py_repr(py, args.items[0])
                                                                    : py_text(py, args.items[0]);
        py->cx.calls--;
        return text;
    }
    if (py_foreign(py, object)->text)
        return py_foreign(py, object)->text(py, object);
    const Object plain = py_plain(py, object);
    return plain.kind == OBJECT_STRING ? plain.string
                                       : py_repr(py, is_foreign(object) ? plain : object);
}
