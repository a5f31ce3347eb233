/* The fingerprint is the syntax tree, written out; for code that does not parse, its words. */
#include "cli/same_python.h"

#include "ir/base/text.h"
#include "parser/syntax.h"

static bool is_docstring(const Node *node)
{
    return node->kind == NODE_EXPRESSION && node->a->kind == NODE_STRING;
}

static bool has_number(NodeKind kind)
{
    return kind == NODE_INT || kind == NODE_INT64 || kind == NODE_FLOAT || kind == NODE_BOOL ||
           kind == NODE_HUGE_INT || kind == NODE_FIELD || kind == NODE_COMPREHENSION;
}

static void add_tree(Text *out, const Source *source, const Node *node)
{
    if (!node) {
        text_add_char(out, '-');
        return;
    }
    const bool has_idle_comma = node->kind == NODE_INDEX && node->items.count > 1;
    text_printf(out, "(%d %d ", node->kind, has_idle_comma ? 0 : node->op);
    if (node->kind == NODE_OPAQUE)
        text_add_bytes(out, source->text + node->offset, node->end - node->offset);
    else if (has_number(node->kind))
        text_add_int(out, (int64_t)node->integer);
    else if (node->text)
        text_printf(out, "%zu:%s", strlen(node->text), node->text);
    add_tree(out, source, node->a);
    add_tree(out, source, node->b);
    add_tree(out, source, node->c);
    EACH (i, node->items)
        if (!is_docstring(node->items.items[i]))
            add_tree(out, source, node->items.items[i]);
    text_add_char(out, ')');
}

const char *python_fingerprint(Arena *arena, Span code)
{
    Text out = {.arena = arena};
    const Node *suite = parse_statements(arena, code, &(Diags){.arena = arena});
    for (int i = 0; suite && i < suite->items.count; i++)
        if (!is_docstring(suite->items.items[i]))
            add_tree(&out, code.source, suite->items.items[i]);
    for (uint32_t i = 0; !suite && i < code.length; i++)
        if (!strchr(" \t\n", code.source->text[code.offset + i]))
            text_add_char(&out, code.source->text[code.offset + i]);
    return text_string(&out);
}
