/* The values of names and numbers. */
#include "ir/base/text.h"
#include "ir/base/utf8.h"
#include "parser/parse.h"

#include <stdlib.h>

Node *leaf_new(Parser *p, NodeKind kind)
{
    Node *leaf = arena_alloc_raw(p->arena, sizeof *leaf);
    *leaf = (Node){.kind = kind, .offset = p->token.offset, .end = p->token.end};
    return leaf;
}

const Node *leaf_constant(Parser *p, NodeKind kind, int value)
{
    Node *leaf = leaf_new(p, kind);
    leaf->integer = (uint64_t)value;
    return leaf;
}

const Node *leaf_opaque(Parser *p, const char *what)
{
    Node *leaf = leaf_new(p, NODE_OPAQUE);
    leaf->text = what;
    return leaf;
}

/* Another encoding would not survive a trace in JSON or YAML. */
void require_utf8(Parser *p, const char *token)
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
    Node *leaf = leaf_new(p, NODE_NAME);
    leaf->text = memcpy(arena_alloc_raw(p->arena, length + 1), text, length + 1);
    return leaf;
}

const Node *leaf_integer(Parser *p, const char *text, int base)
{
    uint64_t value = 0;
    for (const char *digit = text; *digit; digit++) {
        if (*digit == '_')
            continue;
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(*digit), &value)) {
            if (base != 10)
                return leaf_opaque(p, "an integer of more than 64 bits");
            Node *huge = (Node *)leaf_float(p, text);
            huge->kind = NODE_HUGE_INT;
            return huge;
        }
    }
    if (base == 10 && text[0] == '0' && value)
        parse_fail(p, "syntax", p->token, "a decimal number cannot start with 0");
    Node *leaf = leaf_new(p, NODE_INT);
    leaf->integer = value;
    return leaf;
}

const Node *leaf_int64(Parser *p, const char *digits)
{
    Node *leaf = leaf_new(p, NODE_INT64);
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
    Node *leaf = leaf_new(p, NODE_FLOAT);
    leaf->real = strtod(text, NULL);
    return leaf;
}
