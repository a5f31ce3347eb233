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
    /* `and` binds more loosely, so one that stands here without brackets is an earlier chain. */
    const bool chains =
        a->kind == NODE_BINARY && !a->is_bracketed && a->op >= PY_EQ && a->op <= PY_AND;
    if (!chains)
        return node_operator(p, NODE_BINARY, op, where, a, b);
    const Node *middle = a->op == PY_AND ? a->b->b : a->b;
    const Node *link =
        node_operator(p, NODE_BINARY, op, (Location){middle->offset, where.end}, middle, b);
    return node_operator(p, NODE_BINARY, PY_AND, where, a, link);
}

/* name(a), or name(a, b) */
const Node *node_builtin(Parser *p, const char *name, Location where, const Node *a, const Node *b)
{
    Node *callee = node_new(p, NODE_NAME, where, NULL, NULL, NULL);
    callee->text = name;
    const Nodes args = nodes_with(p, (Nodes){0}, a);
    return node_list(p, NODE_CALL, where, callee, b ? nodes_with(p, args, b) : args);
}

/* The grammar takes `a is not b` for `a is (not b)`. */
const Node *node_test(Parser *p, const char *word, bool is_negated, Location where, const Node *a,
                      const Node *b)
{
    if (same_text(word, "is") && b->kind == NODE_UNARY && b->op == PY_NOT && !b->is_bracketed)
        return node_test(p, word, !is_negated, where, a, b->a);
    const Node *test = node_builtin(p, word, where, a, b);
    return is_negated ? node_operator(p, NODE_UNARY, PY_NOT, where, test, NULL) : test;
}

/* [e for x in X if c for y in Y]  =>  [*([*[e for y in Y]] if c else []) for x in X] */
const Node *node_comprehension(Parser *p, Location where, const Node *item, Nodes clauses)
{
    for (int i = clauses.count - 1;; i--) {
        const Node *clause = clauses.items[i], *list;
        if (clause->kind == NODE_FOR)
            list = node_new(p, NODE_LIST_FOR, where, item, clause->a, clause->b);
        else
            list = node_new(p, NODE_CONDITIONAL, where, clause,
                            node_list(p, NODE_LIST, where, NULL, nodes_with(p, (Nodes){0}, item)),
                            node_list(p, NODE_LIST, where, NULL, (Nodes){0}));
        if (i == 0)
            return list;
        item = node_new(p, NODE_STAR, where, list, NULL, NULL);
    }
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

const Node *node_index(Parser *p, Location where, const Node *base, Nodes indices)
{
    if (indices.count == 1 && indices.items[0]->kind == NODE_TUPLE)
        indices = indices.items[0]->items;
    return node_list(p, NODE_INDEX, where, base, indices);
}

const Node *node_joined(Parser *p, Location where, Nodes strings)
{
    Text text = {.arena = p->arena};
    EACH (i, strings)
        text_add(&text, strings.items[i]->text);
    Node *node = node_new(p, NODE_STRING, where, NULL, NULL, NULL);
    node->text = text_string(&text);
    return node;
}

const Node *node_rest_param(Parser *p, Location where, const Node *name)
{
    Node *node = node_new(p, NODE_PARAM, where, NULL, NULL, NULL);
    node->text = name->text;
    node->op = PY_MUL;
    return node;
}

const Node *node_def(Parser *p, Location where, const Node *decorators, const Node *name,
                     Nodes params, const Node *result, const Node *body)
{
    Node *node = node_list(p, NODE_DEF, where, decorators, params);
    node->text = name->text;
    node->b = result;
    node->c = body;
    count_child(p, node, result);
    count_child(p, node, body);
    return node;
}

const Node *node_with(Parser *p, Location where, Nodes contexts, const Node *body)
{
    for (int i = contexts.count - 1;; i--) {
        const Node *context = contexts.items[i];
        const Node *with = node_new(p, NODE_WITH, where, context->a, context->b, body);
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
