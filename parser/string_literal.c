/* Strings: their escapes, and the fields of f-strings. */
#include "ir/base/text.h"
#include "ir/base/utf8.h"
#include "parser/parse.h"

#include <ctype.h>

typedef struct {
    Parser *p;
    const char *token, *in, *end;
    bool is_raw;
    const char *problem; /* why we cannot hold the string, or NULL */
} Decoder;

/* The character that \xHH, \uHHHH, \UHHHHHHHH or an octal escape names; `in` follows the '\'. */
static uint32_t numeric_escape(Decoder *d)
{
    uint32_t code = 0;
    const char kind = *d->in;
    if (isdigit((unsigned char)kind)) {
        for (int i = 0; i < 3 && *d->in >= '0' && *d->in <= '7'; i++)
            code = code * 8 + (uint32_t)digit_value(*d->in++);
    } else {
        d->in++;
        for (int left = kind == 'x' ? 2 : kind == 'u' ? 4 : 8; left > 0; left--) {
            if (!isxdigit((unsigned char)*d->in))
                parse_fail(d->p, "syntax", d->p->token, "an escape '\\%c' lacks hexadecimal digits",
                           kind);
            code = code * 16 + (uint32_t)digit_value(*d->in++);
        }
    }
    if (code && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff))
        return code;
    d->problem = arena_printf(d->p->arena, "a string with the character U+%04X", code);
    return '?';
}

/* `in` is at a backslash. */
static char *decode_escape(Decoder *d, char *out)
{
    static const char letters[] = "abfnrtv\\'\"", meanings[] = "\a\b\f\n\r\t\v\\'\"";
    const char *letter = strchr(letters, *++d->in);
    if (letter) {
        *out++ = meanings[letter - letters];
        d->in++;
    } else if (strchr("xuU01234567", *d->in)) {
        out = utf8_encode(out, numeric_escape(d));
    } else if (*d->in == '\n') {
        d->in++;
    } else if (*d->in == 'N') {
        d->problem = "a string with a character given by its name";
        d->in = d->end;
    } else {
        *out++ = '\\';
    }
    return out;
}

typedef enum { IN_STRING, IN_FORMAT, IN_SPEC } Context;

/* In an f-string, up to the next lone brace. */
static const Node *decode_text(Decoder *d, Context context)
{
    Text text = {.arena = d->p->arena};
    while (d->in < d->end) {
        char bytes[4];
        if (context != IN_STRING && (*d->in == '{' || *d->in == '}')) {
            if (context == IN_SPEC || d->in[1] != *d->in)
                break;
            d->in++;
        }
        if (*d->in == '\\' && !d->is_raw)
            text_add_bytes(&text, bytes, (size_t)(decode_escape(d, bytes) - bytes));
        else
            text_add_char(&text, *d->in++);
    }
    Node *leaf = leaf_new(d->p, NODE_STRING);
    leaf->text = text_string(&text);
    return leaf;
}

/* Where the expression of a field ends: at a '}', ':', '!' or '=' outside brackets and quotes. */
static const char *end_of_code(const Decoder *d)
{
    int depth = 0;
    const char *at = d->in;
    for (char quote = 0; at < d->end; at++) {
        if (quote || *at == '"' || *at == '\'')
            quote = (char)(!quote ? *at : *at == quote ? 0 : quote);
        else if (strchr("=!<>", *at) && at[1] == '=')
            at++;
        else if (!depth && strchr("}:!=", *at))
            break;
        else
            depth += strchr("([{", *at) ? 1 : strchr(")]}", *at) ? -1 : 0;
    }
    return at;
}

static const Node *decode_format(Decoder *d, Context context, int depth);

/* {value=!r:spec}; `in` follows the opening brace. */
static Nodes add_field(Decoder *d, Nodes parts, int depth)
{
    Parser *p = d->p;
    const char *start = d->in, *end = end_of_code(d);
    if (end >= d->end || depth > 1)
        parse_fail(p, "syntax", p->token, "this f-string has a '{' that is never closed");
    const Span code = {p->text.source, p->token.offset + (uint32_t)(start - d->token),
                       (uint32_t)(end - start)};
    const Node *value = parse_expression(p->arena, code, p->diags), *spec = NULL;
    if (!value)
        longjmp(p->on_error, 1);
    d->in = end;
    char conversion = 0;
    if (*d->in == '=') {
        d->in += 1 + strspn(d->in + 1, " ");
        Node *label = leaf_new(p, NODE_STRING);
        label->text = arena_strndup(p->arena, start, (size_t)(d->in - start));
        parts = nodes_with(p, parts, label);
        conversion = *d->in == ':' ? 0 : 'r';
    }
    if (*d->in == '!' && d->in + 1 < d->end && strchr("rsa", d->in[1])) {
        conversion = d->in[1];
        d->in += 2;
    }
    if (*d->in == ':') {
        d->in++;
        spec = decode_format(d, IN_SPEC, depth + 1);
    }
    if (d->in >= d->end || *d->in++ != '}')
        parse_fail(p, "syntax", p->token, "this f-string has a '{' that is never closed");
    Node *field = node_new(p, NODE_FIELD, p->token, value, spec, NULL);
    field->integer = (uint64_t)conversion;
    return nodes_with(p, parts, field);
}

static const Node *decode_format(Decoder *d, Context context, int depth)
{
    Nodes parts = nodes_with(d->p, (Nodes){0}, decode_text(d, context));
    while (d->in < d->end && *d->in == '{') {
        d->in++;
        parts = add_field(d, parts, depth);
        parts = nodes_with(d->p, parts, decode_text(d, context));
    }
    if (d->in < d->end && context == IN_FORMAT)
        parse_fail(d->p, "syntax", d->p->token, "this f-string has a '}' that closes nothing");
    return node_list(d->p, NODE_FORMAT, d->p->token, NULL, parts);
}

const Node *leaf_string(Parser *p, const char *text, size_t length)
{
    require_utf8(p, text);
    Decoder d = {p, text, text, .end = text + length};
    bool is_format = false;
    for (; *d.in != '"' && *d.in != '\''; d.in++) {
        if ((*d.in | 0x20) == 'b')
            return leaf_opaque(p, "a string of bytes");
        d.is_raw |= (*d.in | 0x20) == 'r';
        is_format |= (*d.in | 0x20) == 'f';
    }
    const int quotes = d.end - d.in >= 6 && d.in[1] == d.in[0] ? 3 : 1;
    d.in += quotes;
    d.end -= quotes;
    if (!is_format && !memchr(d.in, '\\', (size_t)(d.end - d.in))) {
        Node *leaf = leaf_new(p, NODE_STRING);
        leaf->text = arena_strndup(p->arena, d.in, (size_t)(d.end - d.in));
        return leaf;
    }
    const Node *string = is_format ? decode_format(&d, IN_FORMAT, 0) : decode_text(&d, IN_STRING);
    return d.problem ? leaf_opaque(p, d.problem) : string;
}
