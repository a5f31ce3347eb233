/* The values of names, numbers and strings. */
#include "ir/base/text.h"
#include "ir/base/utf8.h"
#include "parser/parse.h"

#include <ctype.h>
#include <stdlib.h>

static Node *new_leaf(Parser *p, NodeKind kind)
{
    Node *leaf = arena_alloc_raw(p->arena, sizeof *leaf);
    *leaf = (Node){.kind = kind, .offset = p->token.offset, .end = p->token.end};
    return leaf;
}

const Node *leaf_constant(Parser *p, NodeKind kind, int value)
{
    Node *leaf = new_leaf(p, kind);
    leaf->integer = (uint64_t)value;
    return leaf;
}

/* Another encoding would not survive a trace in JSON or YAML. */
static void require_utf8(Parser *p, const char *token)
{
    uint32_t code;
    for (const char *at = token; *at;) {
        const int length = *at & 0x80 ? utf8_decode(at, &code) : 1;
        const uint32_t offset = p->token.offset + (uint32_t)(at - token);
        if (!length)
            parse_fail(p, "encoding", (Location){offset, offset + 1},
                       "this is not UTF-8; save the file in that encoding");
        at += length;
    }
}

/* What a word processor or a web page leaves in pasted code would pass for letters. */
void reject_lookalikes(Parser *p, const char *name)
{
    static const struct {
        const char *bytes, *what;
    } lookalikes[] = {
        {"\xc2\xa0", "a no-break space"},
        {"\xe2\x80\x8b", "a zero-width space"},
        {"\xe2\x80\x98", "a curly quote"},
        {"\xe2\x80\x99", "a curly quote"},
        {"\xe2\x80\x9c", "a curly quote"},
        {"\xe2\x80\x9d", "a curly quote"},
        {"\xe2\x80\x93", "a dash"},
        {"\xe2\x80\x94", "a dash"},
        {"\xe2\x88\x92", "a typographic minus"},
        {"\xc3\x97", "a multiplication sign"},
        {"\xef\xbb\xbf", "a byte order mark"},
        {"\xe3\x80\x80", "a wide space"},
    };
    require_utf8(p, name);
    for (int i = 0; i < COUNT_OF(lookalikes); i++) {
        const char *found = strstr(name, lookalikes[i].bytes);
        if (!found)
            continue;
        const uint32_t offset = p->token.offset + (uint32_t)(found - name);
        parse_fail(p, "syntax", (Location){offset, offset + (uint32_t)strlen(lookalikes[i].bytes)},
                   "this is %s, which cannot stand in code", lookalikes[i].what);
    }
}

const Node *leaf_name(Parser *p, const char *text, size_t length)
{
    Node *leaf = new_leaf(p, NODE_NAME);
    leaf->text = memcpy(arena_alloc_raw(p->arena, length + 1), text, length + 1);
    return leaf;
}

static int digit_value(char digit)
{
    return digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10;
}

const Node *leaf_integer(Parser *p, const char *text, int base)
{
    uint64_t value = 0;
    for (const char *digit = text; *digit; digit++) {
        if (*digit == '_')
            continue;
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(*digit), &value)) {
            if (base == 10) /* fit only for a floating-point type */
                return leaf_float(p, text);
            parse_fail(p, "syntax", p->token, "this number does not fit in 64 bits");
        }
    }
    if (base == 10 && text[0] == '0' && value)
        parse_fail(p, "syntax", p->token, "a decimal number cannot start with 0");
    Node *leaf = new_leaf(p, NODE_INT);
    leaf->integer = value;
    return leaf;
}

const Node *leaf_int64(Parser *p, const char *digits)
{
    Node *leaf = new_leaf(p, NODE_INT64);
    for (; *digits != ')'; digits++)
        leaf->integer = leaf->integer * 10 + (uint64_t)digit_value(*digits);
    return leaf;
}

const Node *leaf_float(Parser *p, const char *text)
{
    Text digits = {.arena = p->arena};
    if (strchr(text, '_')) {
        for (; *text; text++)
            if (*text != '_')
                text_add_char(&digits, *text);
        text = text_string(&digits);
    }
    Node *leaf = new_leaf(p, NODE_FLOAT);
    leaf->real = strtod(text, NULL);
    return leaf;
}

/* The character that \xHH, \uHHHH, \UHHHHHHHH or an octal escape names; `*in` follows the '\'. */
static uint32_t numeric_escape(Parser *p, const char **in)
{
    uint32_t code = 0;
    const char kind = **in;
    if (isdigit((unsigned char)kind)) {
        for (int i = 0; i < 3 && **in >= '0' && **in <= '7'; i++)
            code = code * 8 + (uint32_t)digit_value(*(*in)++);
    } else {
        (*in)++;
        for (int left = kind == 'x' ? 2 : kind == 'u' ? 4 : 8; left > 0; left--) {
            if (!isxdigit((unsigned char)**in))
                parse_fail(p, "syntax", p->token, "an escape '\\%c' lacks hexadecimal digits",
                           kind);
            code = code * 16 + (uint32_t)digit_value(*(*in)++);
        }
    }
    if (code == 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        parse_fail(p, "syntax", p->token, "a string cannot hold the character U+%04X", code);
    return code;
}

/* No escape is shorter than what it stands for, so `out` needs no more room than the literal. */
static char *decode_escapes(Parser *p, const char *in, const char *end, char *out)
{
    static const char letters[] = "abfnrtv\\'\"", meanings[] = "\a\b\f\n\r\t\v\\'\"";
    while (in < end) {
        if (*in != '\\') {
            *out++ = *in++;
            continue;
        }
        const char *letter = strchr(letters, *++in);
        if (letter) {
            *out++ = meanings[letter - letters];
            in++;
        } else if (strchr("xuU01234567", *in)) {
            out = utf8_encode(out, numeric_escape(p, &in));
        } else if (*in == '\n') {
            in++;
        } else {
            *out++ = '\\';
        }
    }
    return out;
}

const Node *leaf_string(Parser *p, const char *text, size_t length)
{
    require_utf8(p, text);
    const bool is_raw = (text[0] | 0x20) == 'r';
    const char *start = text + (text[0] != '"' && text[0] != '\''), *end = text + length;
    const int quotes = end - start >= 6 && start[1] == start[0] ? 3 : 1;
    start += quotes;
    end -= quotes;

    char *value = arena_strndup(p->arena, start, (size_t)(end - start));
    if (!is_raw)
        *decode_escapes(p, start, end, value) = '\0';
    Node *leaf = new_leaf(p, NODE_STRING);
    leaf->text = value;
    return leaf;
}

/* Up to the next lone '{'; a doubled brace stands for itself. */
static const Node *format_literal(Parser *p, const char **in, const char *end)
{
    Text raw = {.arena = p->arena};
    for (; *in < end && (**in != '{' || (*in)[1] == '{'); ++*in) {
        if (**in == '}' && (*in)[1] != '}')
            parse_fail(p, "syntax", p->token, "this f-string has a '}' that closes nothing");
        text_add_char(&raw, **in);
        *in += **in == '{' || **in == '}';
    }
    char *value = arena_strdup(p->arena, text_string(&raw));
    if (*in < end && raw.length && (*in)[-1] == '\\')
        parse_fail(p, "syntax", p->token, "a backslash cannot stand before a field");
    *decode_escapes(p, value, value + raw.length, value) = '\0';
    Node *leaf = new_leaf(p, NODE_STRING);
    leaf->text = value;
    return leaf;
}

/* f"a{x}b"  =>  "a" + str(x) + "b" */
const Node *leaf_format(Parser *p, const char *text, size_t length)
{
    require_utf8(p, text);
    const char *in = text + strlen("f'"), *end = text + length - 1;
    const Node *sum = format_literal(p, &in, end);
    while (in < end) {
        const size_t size = strcspn(++in, "}");
        if (in + size >= end)
            parse_fail(p, "syntax", p->token, "this f-string has a '{' that is never closed");
        const Span code = {p->text.source, p->token.offset + (uint32_t)(in - text), (uint32_t)size};
        const Node *field = parse_expression(p->arena, code, p->diags);
        if (!field)
            longjmp(p->on_error, 1);
        in += size + 1;
        field = node_builtin(p, "str", p->token, field, NULL);
        sum = node_operator(p, NODE_BINARY, PY_ADD, p->token, sum, field);
        sum = node_operator(p, NODE_BINARY, PY_ADD, p->token, sum, format_literal(p, &in, end));
    }
    return sum;
}
