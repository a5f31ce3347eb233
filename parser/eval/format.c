/* Python's three ways to fill in a text: f-strings, str.format and `%`. */
#include "parser/eval/internal.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_PRECISION = 300 };

/* [[fill]align][sign][#][0][width][,][.precision][type] */
typedef struct {
    char fill, align, sign, grouping, type;
    bool has_prefix;
    int width, precision; /* -1 if there is no precision */
} Spec;

static int read_count(Py *py, const char **at)
{
    char *end;
    const long count = isdigit((unsigned char)**at) ? strtol(*at, &end, 10) : 0;
    *at = isdigit((unsigned char)**at) ? end : *at;
    py_require_room(py, count);
    return (int)count;
}

static char take_one_of(const char **at, const char *choices)
{
    return (char)(**at && strchr(choices, **at) ? *(*at)++ : 0);
}

static Spec read_spec(Py *py, const char *at, bool is_number)
{
    Spec spec = {.precision = -1};
    if (*at && at[1] && strchr("<>=^", at[1]))
        spec.fill = *at++;
    spec.align = take_one_of(&at, "<>=^");
    spec.sign = take_one_of(&at, "+- ");
    spec.has_prefix = take_one_of(&at, "#");
    if (!spec.fill && take_one_of(&at, "0")) {
        spec.fill = '0';
        spec.align = (char)(!spec.align && is_number ? '=' : spec.align);
    }
    spec.width = read_count(py, &at);
    spec.grouping = take_one_of(&at, ",_");
    if (*at == '.' && isdigit((unsigned char)at[1]))
        at++, spec.precision = read_count(py, &at);
    spec.type = take_one_of(&at, "sdxXobeEfFgG%");
    if (*at || spec.precision > MAX_PRECISION || (spec.grouping && spec.fill == '0'))
        py_not_followed(py, "this format");
    return spec;
}

static const char *aligned(Py *py, const Spec *spec, const char *sign, const char *body, char usual)
{
    const char align = (char)(spec->align ? spec->align : usual);
    const int64_t room = int_max(spec->width - string_length(body) - (int64_t)strlen(sign), 0);
    const int64_t before = align == '<' ? 0 : align == '^' ? room / 2 : room;
    Text out = {.arena = py->arena};
    text_add(&out, align == '=' ? sign : "");
    for (int64_t i = 0; i <= room; i++) {
        if (i == before)
            text_add(&out, align == '=' ? "" : sign), text_add(&out, body);
        if (i < room)
            text_add_char(&out, (char)(spec->fill ? spec->fill : ' '));
    }
    return string_of(py, &out).string;
}

static const char *grouped(Py *py, const char *body, char separator)
{
    Text out = {.arena = py->arena};
    const size_t digits = strspn(body, "0123456789");
    for (size_t i = 0; body[i]; i++) {
        if (separator && i && i < digits && (digits - i) % 3 == 0)
            text_add_char(&out, separator);
        text_add_char(&out, body[i]);
    }
    return text_string(&out);
}

static const char *integer_digits(Py *py, uint64_t magnitude, char type, int least)
{
    const unsigned base = type == 'b' ? 2 : type == 'o' ? 8 : tolower(type) == 'x' ? 16 : 10;
    char digits[MAX_PRECISION + 1], *first = digits + MAX_PRECISION;
    *first = '\0';
    for (int count = 0; magnitude || count < least || !count; magnitude /= base, count++)
        *--first = (type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[magnitude % base];
    return arena_strdup(py->arena, first);
}

static const char *real_digits(Py *py, double x, const Spec *spec)
{
    const int precision = spec->precision < 0 ? 6 : spec->precision, type = tolower(spec->type);
    if (spec->has_prefix || (!type && spec->precision >= 0))
        py_not_followed(py, "this format");
    char *text = !type         ? arena_strdup(py->arena, real_text(py, x))
                 : type == 'e' ? arena_printf(py->arena, "%.*e", precision, x)
                 : type == 'g' ? arena_printf(py->arena, "%.*g", precision, x)
                               : arena_printf(py->arena, "%.*f%s", precision,
                                              type == '%' ? x * 100 : x, type == '%' ? "%" : "");
    for (char *c = text; isupper(spec->type) && *c; c++)
        *c = (char)toupper(*c);
    return text;
}

static const char *format_number(Py *py, Object number, const Spec *spec)
{
    const bool is_whole =
        spec->type ? strchr("dxXob", spec->type) != NULL : number.kind != OBJECT_FLOAT;
    const double x = py_as_real(py, number);
    const char *sign = signbit(x) && !isnan(x) ? "-"
                       : spec->sign == '+'     ? "+"
                       : spec->sign == ' '     ? " "
                                               : "";
    const bool is_decimal = !is_whole || !spec->type || spec->type == 'd';
    if (!is_decimal && spec->grouping)
        py_not_followed(py, "this format");
    if (!is_decimal && spec->has_prefix)
        sign = arena_printf(py->arena, "%s0%c", sign, spec->type);
    const char *body =
        is_whole ? integer_digits(py, x < 0 ? -(uint64_t)number.integer : (uint64_t)number.integer,
                                  spec->type, spec->precision)
                 : real_digits(py, fabs(x), spec);
    return aligned(py, spec, sign, grouped(py, body, spec->grouping), '>');
}

static const char *truncated(Py *py, const char *text, int precision)
{
    const Object slice = {OBJECT_SLICE, .items = OBJECTS(PY_NONE, py_int(precision), PY_NONE)};
    return precision < 0 ? text : py_get_item(py, py_string(text), slice).string;
}

const char *py_format(Py *py, Object value, const char *text)
{
    Object result;
    if (call_special(py, value, "__format__", OBJECTS(py_string(text)), &result))
        return py_as_string(py, result);
    if (!*text)
        return py_text(py, value);
    value = py_plain(py, value);
    if (!is_python_number(value) && value.kind != OBJECT_STRING)
        py_raise(py, PY_TYPE_ERROR, "%s takes no format", py_noun(py, value));
    const Spec spec = read_spec(py, text, is_python_number(value));
    const bool is_whole =
        spec.type ? strchr("dxXob", spec.type) != NULL : value.kind != OBJECT_FLOAT;
    if (value.kind == OBJECT_STRING
            ? (spec.type && spec.type != 's') || spec.sign || spec.has_prefix || spec.grouping ||
                  spec.align == '='
            : spec.type == 's' || (is_whole && (value.kind == OBJECT_FLOAT || spec.precision >= 0)))
        py_raise(py, PY_VALUE_ERROR, "the format '%.40s' does not suit %s", text,
                 py_noun(py, value));
    return value.kind == OBJECT_STRING
               ? aligned(py, &spec, "", truncated(py, value.string, spec.precision), '<')
               : format_number(py, value, &spec);
}

static Object converted(Py *py, Object value, int conversion)
{
    if (conversion == 'a')
        py_not_followed(py, "ascii()");
    return !conversion ? value
                       : py_string(conversion == 'r' ? py_repr(py, value) : py_text(py, value));
}

static Object field_step(Py *py, const void *context)
{
    const Object *part = context;
    const Object value = converted(py, part[0], (int)part[1].integer);
    return py_string(py_format(py, value, py_as_string(py, part[2])));
}

Object eval_format(Py *py, const Node *node)
{
    Text text = {.arena = py->arena};
    Object unknown = PY_NONE;
    EACH (i, node->items) {
        const Node *item = node->items.items[i];
        Object piece = py_string(item->text);
        if (item->kind == NODE_FIELD) {
            const Object value = py_eval(py, item->a);
            const Objects parts = OBJECTS(value, py_int((int64_t)item->integer),
                                          item->b ? eval_format(py, item->b) : py_string(""));
            py->at = node;
            piece = py_attempt(py, field_step, parts.items, (Objects){0});
        }
        if (piece.kind == OBJECT_STRING)
            text_add(&text, piece.string);
        else
            unknown = piece;
    }
    return unknown.kind == OBJECT_UNKNOWN ? unknown : string_of(py, &text);
}

typedef struct {
    const Call *call;
    int next; /* of the fields without a name; -1 once one has had a number */
} Fields;

static Object field_value(Py *py, Fields *fields, const char *name)
{
    if (strpbrk(name, ".[{"))
        py_not_followed(py, "a field that names a member");
    const Call *call = fields->call;
    if (*name && name[strspn(name, "0123456789")]) {
        for (int i = 0; i < call->keywords.count; i += 2)
            if (same_text(call->keywords.items[i].string, name))
                return call->keywords.items[i + 1];
        raise_missing_key(py, py_string(name));
    }
    if (*name ? fields->next > 0 : fields->next < 0)
        py_raise(py, PY_VALUE_ERROR, "fields with and without numbers are mixed");
    const int position = *name ? (fields->next = -1, read_count(py, &name)) : fields->next++;
    return call->rest
        .items[item_position(py, py_int(position), py_tuple(call->rest), call->rest.count)];
}

static const char *fill_fields(Py *py, Fields *fields, const char *at, bool is_spec)
{
    Text out = {.arena = py->arena};
    while (*at) {
        if ((*at != '{' && *at != '}') || at[1] == *at) {
            text_add_char(&out, *at);
            at += *at == '{' || *at == '}' ? 2 : 1;
            continue;
        }
        const char *end = at + 1;
        for (int depth = 1; *end && (depth += (*end == '{') - (*end == '}'));)
            end++;
        const char *name_end = at + 1 + strcspn(at + 1, "!:}"),
                   *colon = name_end + (*name_end == '!' && name_end[1] ? 2 : 0);
        if (*at == '}' || !*end || colon > end || !strchr(":}", *colon) ||
            (colon > name_end && !strchr("rsa", name_end[1])) ||
            (is_spec && memchr(at + 1, '{', (size_t)(end - at))))
            py_not_followed(py, "a malformed format");
        const Object value = converted(
            py,
            field_value(py, fields, arena_strndup(py->arena, at + 1, (size_t)(name_end - at - 1))),
            colon > name_end ? name_end[1] : 0);
        text_add(&out, py_format(py, value,
                                 colon < end ? fill_fields(py, fields,
                                                           arena_strndup(py->arena, colon + 1,
                                                                         (size_t)(end - colon - 1)),
                                                           true)
                                             : ""));
        py_require_room(py, (int64_t)out.length);
        at = end + 1;
    }
    return string_of(py, &out).string;
}

Object format_method(Py *py, const Call *call)
{
    return py_string(fill_fields(py, &(Fields){call, 0}, py_as_string(py, call->arg[0]), false));
}

static Spec read_percent_spec(Py *py, const char **at)
{
    Spec spec = {.precision = -1, .align = '>'};
    for (char flag; (flag = take_one_of(at, "-+ #0"));) {
        spec.align = (char)(flag == '-' ? '<' : spec.align);
        spec.sign = (char)(flag == '+' || (flag == ' ' && !spec.sign) ? flag : spec.sign);
        spec.has_prefix |= flag == '#';
        spec.fill = (char)(flag == '0' ? flag : spec.fill);
    }
    spec.width = read_count(py, at);
    if (take_one_of(at, "."))
        spec.precision = read_count(py, at);
    spec.type = take_one_of(at, "srdixXoeEfFgG");
    if (!spec.type || spec.precision > MAX_PRECISION)
        py_not_followed(py, "this format");
    spec.fill = (char)(spec.align == '<' || strchr("sr", spec.type) ? 0 : spec.fill);
    spec.align = (char)(spec.fill ? '=' : spec.align);
    return spec;
}

static const char *format_conversion(Py *py, Spec spec, Object value)
{
    if (strchr("sr", spec.type))
        return aligned(py, &spec, "",
                       truncated(py, converted(py, value, spec.type).string, spec.precision), '>');
    const double x = py_as_real(py, value);
    value = py_plain(py, value);
    if (strchr("di", spec.type))
        spec.type = 'd',
        value = value.kind == OBJECT_FLOAT ? py_known(py, integer_of_real(py, x)) : value;
    return format_number(py, strchr("dxXo", spec.type) ? py_int(py_as_int(py, value)) : py_float(x),
                         &spec);
}

Object format_percent(Py *py, const char *at, Object values)
{
    const Object plain = py_plain(py, values);
    const Objects items = plain.kind == OBJECT_TUPLE ? plain.items : (Objects){&values, 1, 0};
    Text out = {.arena = py->arena};
    int next = 0;
    while (*at) {
        if (*at++ != '%' || take_one_of(&at, "%")) {
            text_add_char(&out, at[-1]);
            continue;
        }
        const char *close = *at == '(' ? strchr(at, ')') : NULL;
        if (close && plain.kind != OBJECT_DICT)
            py_not_followed(py, "this format");
        if (!close && next == items.count && *at)
            py_raise(py, PY_TYPE_ERROR, "the format has more fields than it is given values");
        const Object key =
            close ? py_string(arena_strndup(py->arena, at + 1, (size_t)(close - at - 1))) : PY_NONE;
        at = close ? close + 1 : at;
        const Spec spec = read_percent_spec(py, &at);
        text_add(&out, format_conversion(py, spec,
                                         close ? py_get_item(py, values, key) : items.items[next]));
        next = close ? items.count : next + 1;
        py_require_room(py, (int64_t)out.length);
    }
    if (next < items.count && plain.kind == OBJECT_INSTANCE)
        py_not_followed(py, "this format");
    if (next < items.count && plain.kind != OBJECT_DICT && plain.kind != OBJECT_LIST &&
        plain.kind != OBJECT_RANGE)
        py_raise(py, PY_TYPE_ERROR, "the format has fewer fields than it is given values");
    return string_of(py, &out);
}
