/* The methods of strings. Case and the classes of characters are known only for ASCII. */
#include "parser/eval/internal.h"

#include <ctype.h>

static const char blanks[] = " \t\n\r\f\v\x1c\x1d\x1e\x1f";

static int64_t characters_in(const char *text, size_t bytes)
{
    int64_t count = 0;
    for (size_t i = 0; i < bytes; i++)
        count += (text[i] & 0xc0) != 0x80;
    return count;
}

int64_t string_length(const char *text)
{
    return characters_in(text, strlen(text));
}

static Object string_part(Py *py, const char *start, const char *end)
{
    return py_string(arena_strndup(py->arena, start, (size_t)(end - start)));
}

static const char *next_character(const char *text)
{
    while ((*++text & 0xc0) == 0x80) {
    }
    return text;
}

Objects characters(Py *py, const char *text)
{
    Objects items = {0};
    for (; *text; text = next_character(text))
        append_item(py, &items, string_part(py, text, next_character(text)));
    return items;
}

Object string_of(Py *py, Text *text)
{
    py_require_room(py, (int64_t)text->length);
    py_spend(py, (int64_t)text->length / 16);
    return py_string(text_string(text));
}

static const char *self_of(Py *py, const Call *call)
{
    const char *text = py_as_string(py, call->arg[0]);
    py_spend(py, (int64_t)strlen(text) / 16);
    return text;
}

static const char *ascii(Py *py, const char *text)
{
    if (string_length(text) != (int64_t)strlen(text))
        py_not_followed(py, "the classes of characters beyond ASCII");
    return text;
}

enum { CASE_LOWER, CASE_UPPER, CASE_CAPITALIZE, CASE_TITLE };

static Object change_case(Py *py, const Call *call)
{
    char *text = arena_strdup(py->arena, ascii(py, self_of(py, call)));
    for (char *c = text; *c; c++) {
        const bool is_upper = call->variant == CASE_UPPER ||
                              (call->variant >= CASE_CAPITALIZE && c == text) ||
                              (call->variant == CASE_TITLE && !isalpha(c[-1]));
        *c = (char)(is_upper ? toupper(*c) : tolower(*c));
    }
    return py_string(text);
}

enum { IS_DIGIT, IS_ALPHA, IS_ALNUM, IS_SPACE, IS_LOWER, IS_UPPER };

static Object classify(Py *py, const Call *call)
{
    bool any = false, all = true;
    const int class = call->variant;
    for (const char *c = ascii(py, self_of(py, call)); *c; c++) {
        const bool fits = class == IS_DIGIT   ? isdigit(*c)
                          : class == IS_ALPHA ? isalpha(*c)
                          : class == IS_ALNUM ? isalnum(*c)
                          : class == IS_SPACE ? strchr(blanks, *c) != NULL
                          : class == IS_LOWER ? islower(*c)
                                              : isupper(*c);
        any |= fits;
        all &= fits || (class >= IS_LOWER && !isalpha(*c));
    }
    return py_bool(any && all);
}

enum { LEFT = 1, RIGHT = 2, MUST_FIND = 4 };

static Object strip(Py *py, const Call *call)
{
    const bool has_set = py_known(py, call->arg[1]).kind != OBJECT_NONE;
    const char *start = self_of(py, call), *end = start + strlen(start),
               *set = has_set ? ascii(py, py_as_string(py, call->arg[1])) : blanks;
    while (call->variant & LEFT && start < end && strchr(set, *start))
        start++;
    while (call->variant & RIGHT && start < end && strchr(set, end[-1]))
        end--;
    if (!has_set && start < end && (*start | end[-1]) & 0x80)
        ascii(py, start);
    return string_part(py, start, end);
}

static bool has_affix(const char *text, const char *affix, int side)
{
    const size_t length = strlen(text), size = strlen(affix);
    return size <= length && starts_with(text + (side == RIGHT ? length - size : 0), affix);
}

static void require_whole(Py *py, const Call *call)
{
    if (call->rest.count)
        py_not_followed(py, "a search in a part of a string");
}

static Object test_affix(Py *py, const Call *call)
{
    require_whole(py, call);
    const Objects affixes = call->arg[1].kind == OBJECT_TUPLE
                                ? call->arg[1].items
                                : (Objects){(Object *)&call->arg[1], 1, 0};
    EACH (i, affixes)
        if (has_affix(self_of(py, call), py_as_string(py, affixes.items[i]), call->variant))
            return py_bool(true);
    return py_bool(false);
}

static Object remove_affix(Py *py, const Call *call)
{
    const char *text = self_of(py, call), *affix = py_as_string(py, call->arg[1]);
    const size_t size = has_affix(text, affix, call->variant) ? strlen(affix) : 0;
    return call->variant == LEFT ? py_string(text + size)
                                 : string_part(py, text, text + strlen(text) - size);
}

/* The last place in [text, end) at which `part` stands whole; or NULL. */
static const char *find_last(const char *text, const char *end, const char *part)
{
    const size_t size = strlen(part);
    for (size_t after = (size_t)(end - text) + 1; after-- > size;)
        if (memcmp(text + after - size, part, size) == 0)
            return text + after - size;
    return NULL;
}

static const char *find_from_side(const char *text, const char *part, int side)
{
    return side & RIGHT ? find_last(text, text + strlen(text), part) : strstr(text, part);
}

static Object find(Py *py, const Call *call)
{
    require_whole(py, call);
    const char *text = self_of(py, call),
               *found = find_from_side(text, py_as_string(py, call->arg[1]), call->variant);
    if (!found && call->variant & MUST_FIND)
        py_raise(py, PY_VALUE_ERROR, "the string does not hold this part");
    return py_int(found ? characters_in(text, (size_t)(found - text)) : -1);
}

static const char *separator_of(Py *py, Object separator)
{
    if (!*py_as_string(py, separator))
        py_raise(py, PY_VALUE_ERROR, "the separator is empty");
    return py_as_string(py, separator);
}

static Object partition(Py *py, const Call *call)
{
    const char *text = self_of(py, call), *separator = separator_of(py, call->arg[1]),
               *found = find_from_side(text, separator, call->variant);
    const char *at = found ? found : call->variant == RIGHT ? text : text + strlen(text);
    separator = found ? separator : "";
    return py_tuple_of(py, OBJECTS(string_part(py, text, at), py_string(separator),
                                   py_string(at + strlen(separator))));
}

/* A negative `most` sets no limit; an empty separator stands between all characters. */
static Objects split_at(Py *py, const char *text, const char *separator, int64_t most)
{
    Objects parts = {0};
    for (const char *found; most != parts.count && (*separator || !parts.count || *text) &&
                            (found = *separator    ? strstr(text, separator)
                                     : parts.count ? next_character(text)
                                                   : text);) {
        append_item(py, &parts, string_part(py, text, found));
        text = found + strlen(separator);
    }
    append_item(py, &parts, py_string(text));
    return parts;
}

static Objects split_at_blanks(Py *py, const char *text, int64_t most)
{
    Objects parts = {0};
    for (text = ascii(py, text); *(text += strspn(text, blanks));) {
        const char *end = text + (most == parts.count ? strlen(text) : strcspn(text, blanks));
        append_item(py, &parts, string_part(py, text, end));
        text = end;
    }
    return parts;
}

static Object split(Py *py, const Call *call)
{
    const char *text = self_of(py, call), *end = text + strlen(text);
    const int64_t most = call->count > 2 ? py_as_int(py, call->arg[2]) : -1;
    if (py_known(py, call->arg[1]).kind == OBJECT_NONE && call->variant == RIGHT && most >= 0)
        py_not_followed(py, "rsplit without a separator");
    if (call->arg[1].kind == OBJECT_NONE)
        return py_list(py, split_at_blanks(py, text, most));
    const char *separator = separator_of(py, call->arg[1]);
    if (call->variant == LEFT)
        return py_list(py, split_at(py, text, separator, most));
    const Object parts = py_list(py, (Objects){0});
    for (const char *found;
         most != parts.list->items.count && (found = find_last(text, end, separator)); end = found)
        splice(py, parts.list, 0, 0, OBJECTS(string_part(py, found + strlen(separator), end)));
    splice(py, parts.list, 0, 0, OBJECTS(string_part(py, text, end)));
    return parts;
}

static Object split_lines(Py *py, const Call *call)
{
    const char *text = ascii(py, self_of(py, call));
    if (call->count > 1 || strpbrk(text, "\r\v\f\x1c\x1d\x1e"))
        py_not_followed(py, "line breaks of other kinds");
    Objects lines = split_at(py, text, "\n", -1);
    TRUNCATE(lines, lines.count - !*LAST(lines).string);
    return py_list(py, lines);
}

static Object joined(Py *py, Objects parts, const char *separator)
{
    Text text = {.arena = py->arena};
    EACH (i, parts) {
        text_add(&text, i ? separator : "");
        text_add(&text, py_as_string(py, parts.items[i]));
        py_require_room(py, (int64_t)text.length);
    }
    return string_of(py, &text);
}

static Object join(Py *py, const Call *call)
{
    const char *separator = self_of(py, call);
    return joined(py, py_collect(py, call->arg[1]), separator);
}

static Object replace(Py *py, const Call *call)
{
    const Objects parts = split_at(py, self_of(py, call), py_as_string(py, call->arg[1]),
                                   call->count > 3 ? py_as_int(py, call->arg[3]) : -1);
    return joined(py, parts, py_as_string(py, call->arg[2]));
}

static Object count_parts(Py *py, const Call *call)
{
    require_whole(py, call);
    return py_int(split_at(py, self_of(py, call), py_as_string(py, call->arg[1]), -1).count - 1);
}

enum { PAD_RIGHT, PAD_LEFT, PAD_BOTH, PAD_ZEROS };

static Object pad(Py *py, const Call *call)
{
    const char *text = self_of(py, call), *fill = call->count > 2 ? py_as_string(py, call->arg[2])
                                                  : call->variant == PAD_ZEROS ? "0"
                                                                               : " ";
    const int64_t width = py_as_int(py, call->arg[1]),
                  room = int_max(width, string_length(text)) - string_length(text);
    if (string_length(fill) != 1)
        py_raise_expected(py, call->arg[2], "one character");
    py_require_room(py, room);
    const int64_t before = call->variant == PAD_RIGHT  ? 0
                           : call->variant == PAD_BOTH ? room / 2 + (room & width & 1)
                                                       : room;
    Text out = {.arena = py->arena};
    if (call->variant == PAD_ZEROS && (*text == '-' || *text == '+'))
        text_add_char(&out, *text++);
    for (int64_t i = 0; i <= room; i++) {
        text_add(&out, i == before ? text : "");
        text_add(&out, i < room ? fill : "");
    }
    return string_of(py, &out);
}

const Native string_methods[] = {
    {"format", format_method, "<self> * =", 0},
    {"join", join, "self items", 0},
    {"split", split, "self | sep maxsplit", LEFT},
    {"rsplit", split, "self | sep maxsplit", RIGHT},
    {"splitlines", split_lines, "self | keepends", 0},
    {"replace", replace, "self old new | count", 0},
    {"startswith", test_affix, "self prefix *", LEFT},
    {"endswith", test_affix, "self suffix *", RIGHT},
    {"removeprefix", remove_affix, "self prefix", LEFT},
    {"removesuffix", remove_affix, "self suffix", RIGHT},
    {"strip", strip, "self | chars", LEFT | RIGHT},
    {"lstrip", strip, "self | chars", LEFT},
    {"rstrip", strip, "self | chars", RIGHT},
    {"find", find, "self part *", LEFT},
    {"rfind", find, "self part *", RIGHT},
    {"index", find, "self part *", LEFT | MUST_FIND},
    {"rindex", find, "self part *", RIGHT | MUST_FIND},
    {"count", count_parts, "self part *", 0},
    {"partition", partition, "self sep", LEFT},
    {"rpartition", partition, "self sep", RIGHT},
    {"lower", change_case, "self", CASE_LOWER},
    {"upper", change_case, "self", CASE_UPPER},
    {"capitalize", change_case, "self", CASE_CAPITALIZE},
    {"title", change_case, "self", CASE_TITLE},
    {"isdigit", classify, "self", IS_DIGIT},
    {"isalpha", classify, "self", IS_ALPHA},
    {"isalnum", classify, "self", IS_ALNUM},
    {"isspace", classify, "self", IS_SPACE},
    {"islower", classify, "self", IS_LOWER},
    {"isupper", classify, "self", IS_UPPER},
    {"ljust", pad, "self width | fillchar", PAD_RIGHT},
    {"rjust", pad, "self width | fillchar", PAD_LEFT},
    {"center", pad, "self width | fillchar", PAD_BOTH},
    {"zfill", pad, "self width", PAD_ZEROS},
    {0},
};
