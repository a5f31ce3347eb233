/* Running the parser, and building the nodes that its actions ask for. */
#include "ir/base/text.h"
#include "parser/grammar.h"

void parse_fail(Parser *p, const char *code, Location where, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(p->arena, format, args);
    va_end(args);
    const Span span = {p->text.source, where.offset, where.end - where.offset};
    diag_add(p->diags, DIAG_BAD_INPUT, code, span, "%s", message);
    longjmp(p->on_error, 1);
}

static const Node *run_parser(Parser *p)
{
    p->at_line_start = !p->is_expression;
    p->held_token = p->is_expression ? START_EXPRESSION : START_STATEMENTS;
    p->line_start = p->code_end = p->token.offset = p->token.end = p->text.offset;
    uint32_t brackets[MAX_BRACKET_DEPTH];
    p->brackets = brackets;
    if (!setjmp(p->on_error)) {
        scan_begin(p);
        grammar_parse(p);
    } else {
        p->result = NULL;
    }
    p->brackets = NULL;
    return p->result;
}

const Node *parse_kernel(Arena *arena, Span text, Diags *diags, SourceComments *comments)
{
    Parser p = {.arena = arena, .text = text, .diags = diags, .is_kernel = true};
    const Node *suite = run_parser(&p);
    *comments = p.comments;
    return suite;
}

const Node *parse_statements(Arena *arena, Span text, Diags *diags)
{
    return run_parser(&(Parser){.arena = arena, .text = text, .diags = diags});
}

const Node *parse_expression(Arena *arena, Span text, Diags *diags)
{
    return run_parser(
        &(Parser){.arena = arena, .text = text, .diags = diags, .is_expression = true});
}

const char *node_last_name(const Node *node)
{
    node = node->kind == NODE_CALL ? node->a : node;
    return node->kind == NODE_NAME || node->kind == NODE_ATTRIBUTE ? node->text : "";
}

bool node_is_path(const Node *node, const char *path)
{
    size_t left = strlen(path);
    for (; node->kind == NODE_ATTRIBUTE; node = node->a) {
        const size_t length = strlen(node->text);
        if (length >= left || path[left - length - 1] != '.' ||
            memcmp(path + left - length, node->text, length) != 0)
            return false;
        left -= length + 1;
    }
    return node->kind == NODE_NAME && strlen(node->text) == left &&
           memcmp(path, node->text, left) == 0;
}

static inline void count_child(Parser *p, Node *parent, const Node *child)
{
    if (!child || child->depth < parent->depth)
        return;
    if (child->depth == MAX_SYNTAX_DEPTH)
        parse_fail(p, "limit", p->token, "an expression is more than %d operations deep",
                   MAX_SYNTAX_DEPTH);
    parent->depth = (child->depth + 1U) & 0xffff;
}

Node *node_new(Parser *p, NodeKind kind, Location where, const Node *a, const Node *b,
               const Node *c)
{
    Node *node = arena_alloc_raw(p->arena, sizeof *node);
    *node = (Node){.kind = kind, .offset = where.offset, .end = where.end, .a = a, .b = b, .c = c};
    count_child(p, node, a);
    count_child(p, node, b);
    count_child(p, node, c);
    return node;
}

Node *node_list(Parser *p, NodeKind kind, Location where, const Node *a, Nodes items)
{
    Node *node = node_new(p, kind, where, a, NULL, NULL);
    node->items = items;
    EACH (i, items)
        count_child(p, node, items.items[i]);
    return node;
}

/* The name's own leaf becomes the node, for nothing else refers to it. */
const Node *node_named(Parser *p, NodeKind kind, Location where, const Node *name, const Node *a,
                       const Node *b)
{
    Node *node = (Node *)name;
    node->kind = kind;
    node->offset = where.offset;
    node->end = where.end;
    node->a = a;
    node->b = b;
    count_child(p, node, a);
    count_child(p, node, b);
    return node;
}

const Node *node_operator(Parser *p, NodeKind kind, PyOp op, Location where, const Node *a,
                          const Node *b)
{
    Node *node = node_new(p, kind, where, a, b, NULL);
    node->op = op;
    return node;
}

const Node *node_comparison(Parser *p, PyOp op, Location where, const Node *a, const Node *b)
{
    const bool is_second = a->kind == NODE_BINARY && a->op >= PY_EQ && a->op <= PY_IS_NOT;
    if (a->is_bracketed || !(is_second || a->kind == NODE_CHAIN))
        return node_operator(p, NODE_BINARY, op, where, a, b);
    const Nodes links =
        is_second
            ? nodes_with(p, (Nodes){0}, node_operator(p, NODE_UNARY, a->op, where, a->b, NULL))
            : a->items;
    Node *chain = node_new(p, NODE_CHAIN, where, a->a, NULL, NULL);
    chain->items = nodes_with(p, links, node_operator(p, NODE_UNARY, op, where, b, NULL));
    count_child(p, chain, a);
    count_child(p, chain, LAST(chain->items));
    return chain;
}

const Node *node_comprehension(Parser *p, NodeKind makes, Location where, const Node *item,
                               Nodes clauses)
{
    if (item->kind == NODE_KEYWORD)
        parse_fail(p, "syntax", where, "a comprehension cannot unpack a dictionary");
    if (clauses.count > MAX_BRACKET_DEPTH)
        parse_fail(p, "limit", where, "a comprehension has more than %d clauses",
                   MAX_BRACKET_DEPTH);
    if (item->kind == NODE_PAIR)
        item = node_list(p, NODE_TUPLE, where, NULL,
                         nodes_with(p, nodes_with(p, (Nodes){0}, item->a), item->b));
    const Node *body = node_new(p, NODE_EXPRESSION, where,
                                node_new(p, NODE_YIELD, where, item, NULL, NULL), NULL, NULL);
    for (int i = clauses.count - 1; i >= 0; i--) {
        const Node *clause = clauses.items[i];
        body = clause->kind == NODE_FOR
                   ? node_new(p, NODE_FOR, where, clause->a, i ? clause->b : NULL, body)
                   : node_new(p, NODE_IF, where, clause, body, NULL);
    }
    Node *node = node_new(p, NODE_COMPREHENSION, where, NULL, clauses.items[0]->b, body);
    node->integer = makes;
    return node;
}

const Node *node_called(Node *node, const Node *name)
{
    node->text = name ? name->text : NULL;
    return node;
}

const Node *node_dotted(Parser *p, Location where, const Node *first, const Node *second)
{
    enum { LONGEST_MODULE_NAME = 1000 };
    Node *node = node_new(p, NODE_NAME, where, NULL, NULL, NULL);
    node->text =
        arena_printf(p->arena, "%s.%s", first ? first->text : "", second ? second->text : "");
    if (strlen(node->text) > LONGEST_MODULE_NAME)
        parse_fail(p, "limit", where, "a module's name is longer than %d bytes",
                   LONGEST_MODULE_NAME);
    return node;
}

const Node *node_for(Parser *p, Location where, const Node *target, const Node *range,
                     const Node *body, const Node *otherwise)
{
    Node *node = node_new(p, NODE_FOR, where, target, range, body);
    if (otherwise)
        node->items = nodes_with(p, (Nodes){0}, otherwise);
    count_child(p, node, otherwise);
    return node;
}

const Node *node_try(Parser *p, Location where, const Node *body, Nodes handlers,
                     const Node *otherwise, const Node *cleanup)
{
    Node *node = node_list(p, NODE_TRY, where, body, handlers);
    count_child(p, node, node->b = otherwise);
    count_child(p, node, node->c = cleanup);
    return node;
}

/* In `a = b = value`, what seemed to be the value is one more target. */
const Node *node_assigned_on(Parser *p, Location where, const Node *assignment, const Node *value)
{
    Node *node = (Node *)assignment;
    node->items = nodes_with(p, node->items, node->b);
    node->b = value;
    node->end = where.end;
    count_child(p, node, value);
    return node;
}

const Node *node_bracketed(const Node *inner, Location where)
{
    Node *node = (Node *)inner;
    node->is_bracketed = true;
    if (node->kind == NODE_TUPLE) {
        node->offset = where.offset;
        node->end = where.end;
    }
    return node;
}

const Node *node_index(Parser *p, Location where, const Node *base, Nodes indices, bool has_comma)
{
    const bool is_wrapped =
        indices.count == 1 && !has_comma && indices.items[0]->kind == NODE_TUPLE;
    Node *node =
        node_list(p, NODE_INDEX, where, base, is_wrapped ? indices.items[0]->items : indices);
    node->op = is_wrapped || has_comma ? PY_MUL : PY_ADD;
    return node;
}

const Node *node_joined(Parser *p, Location where, Nodes strings)
{
    Text text = {.arena = p->arena};
    Nodes parts = {0};
    bool has_fields = false;
    EACH (i, strings) {
        const Node *string = strings.items[i];
        if (string->kind == NODE_OPAQUE)
            return string;
        if (string->kind == NODE_STRING)
            text_add(&text, string->text);
        has_fields |= string->kind == NODE_FORMAT;
        parts = string->kind == NODE_FORMAT ? nodes_joined(p, parts, string->items)
                                            : nodes_with(p, parts, string);
    }
    if (has_fields)
        return node_list(p, NODE_FORMAT, where, NULL, parts);
    Node *node = node_new(p, NODE_STRING, where, NULL, NULL, NULL);
    node->text = text_string(&text);
    return node;
}

const Node *node_rest_param(Parser *p, Location where, PyOp stars, const Node *name)
{
    Node *node = node_new(p, NODE_PARAM, where, NULL, NULL, NULL);
    node->op = stars;
    return node_called(node, name);
}

const Node *node_def(Parser *p, NodeKind kind, Location where, const Node *decorators,
                     const Node *name, Nodes params, const Node *result, const Node *body)
{
    Node *node = node_list(p, kind, where, decorators, params);
    node->text = name ? name->text : "<lambda>";
    count_child(p, node, node->b = result);
    count_child(p, node, node->c = body);
    return node;
}

const Node *node_with(Parser *p, Location where, Nodes contexts, const Node *body)
{
    const Node *only = contexts.count == 1 && !contexts.items[0]->b ? contexts.items[0]->a : NULL;
    if (only && only->kind == NODE_TUPLE && only->items.count)
        contexts = only->items;
    for (int i = contexts.count - 1;; i--) {
        const Node *context = contexts.items[i];
        if (context->kind == NODE_PAIR && context->a->kind == NODE_PAIR)
            context = context->a;
        const bool is_pair = context->kind == NODE_PAIR;
        const Node *with = node_new(p, NODE_WITH, where, is_pair ? context->a : context,
                                    is_pair ? context->b : NULL, body);
        if (i == 0)
            return with;
        body = node_suite(p, nodes_with(p, (Nodes){0}, with));
    }
}

const Node *node_suite(Parser *p, Nodes statements)
{
    Location where = {p->text.offset, p->text.offset};
    if (statements.count)
        where = (Location){statements.items[0]->offset, LAST(statements)->end};
    return node_list(p, NODE_SUITE, where, NULL, statements);
}

Nodes nodes_joined(Parser *p, Nodes list, Nodes more)
{
    EACH (i, more)
        list = nodes_with(p, list, more.items[i]);
    return list;
}
