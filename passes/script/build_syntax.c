/* Syntax trees for scripts that were not written in Python. */
#include "passes/script/script.h"

Node *node_make(Arena *arena, NodeKind kind, Span span)
{
    Node *node = NEW(arena, Node);
    node->kind = kind;
    node->offset = span.offset;
    node->end = span.offset + span.length;
    return node;
}

const Node *node_of_text(Arena *arena, NodeKind kind, Span span, const char *text)
{
    Node *node = node_make(arena, kind, span);
    node->text = text;
    return node;
}

const Node *node_of_items(Arena *arena, NodeKind kind, Span span, Nodes items)
{
    Node *node = node_make(arena, kind, span);
    node->items = items;
    return node;
}

const Node *node_of_number(Arena *arena, Span span, Value number)
{
    Node *node = node_make(arena, NODE_NONE, span);
    if (number.kind == V_FLOAT) {
        node->kind = NODE_FLOAT;
        node->real = number.real;
    } else if (number.kind == V_INT && number.integer < 0) {
        Node *magnitude = node_make(arena, NODE_INT, span);
        magnitude->integer = -(uint64_t)number.integer;
        node->kind = NODE_UNARY;
        node->op = PY_SUB;
        node->a = magnitude;
    } else if (number.kind != V_NONE) {
        node->kind = number.kind == V_BOOL ? NODE_BOOL : NODE_INT;
        node->integer = (uint64_t)number.integer;
    }
    return node;
}

const Source *code_source(Arena *arena, const Node *code)
{
    const Source source = {"<code>", code->text, .length = strlen(code->text)};
    return arena_copy(arena, &source, sizeof source);
}

const Node *node_of_code(Arena *arena, Span span, const char *code, Diags *diags)
{
    Node *node = node_make(arena, NODE_EXPRESSION, span);
    node->text = code;
    Diags inner = {.arena = arena};
    node->a = parse_expression(arena, source_span(code_source(arena, node)), &inner);
    if (node->a)
        return node;
    diag_add(diags, DIAG_BAD_INPUT, inner.list.items[0].code, span,
             "this is not a Python expression: %s", inner.list.items[0].message);
    return NULL;
}

static const Node *keyword(Arena *arena, Span span, const char *key, const Node *value)
{
    Node *node = node_make(arena, NODE_KEYWORD, span);
    node->text = key;
    node->a = value;
    return node;
}

const Node *node_of_call(Arena *arena, Span span, const StepSyntax *call, const Node *target)
{
    static const Node schedule = {.kind = NODE_NAME, .text = "sch"};
    Node *method = node_make(arena, NODE_ATTRIBUTE, span);
    method->text = call->instr->name;
    method->a = &schedule;

    Node *node = node_make(arena, NODE_CALL, span);
    node->a = method;
    for (int i = 0; i < MAX_PARAMS; i++)
        if (call->args[i])
            PUSH(arena, node->items,
                 keyword(arena, span, call->instr->params[i].name, call->args[i]));
    if (call->tail)
        PUSH(arena, node->items, keyword(arena, span, "tail", call->tail));

    Node *statement = node_make(arena, target ? NODE_ASSIGN : NODE_EXPRESSION, span);
    statement->a = target ? target : node;
    statement->b = target ? node : NULL;
    return statement;
}
