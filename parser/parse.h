/* What the lexer, the grammar and their helpers share. All memory is the arena's, flex's and
 * bison's too, so the first error simply jumps out. */
#ifndef PARSER_PARSE_H
#define PARSER_PARSE_H

#include "parser/syntax.h"

#include <setjmp.h>

typedef struct {
    uint32_t offset, end;
} Location;

/* Python measures an indentation twice, to notice when its meaning hangs on the width of a tab. */
typedef struct {
    int columns; /* with a tab stop every 8 */
    int characters;
} Indent;

typedef struct {
    Location where;
    int column; /* -1 if it follows code on its line */
} SourceComment;
typedef LIST_OF(SourceComment) SourceComments;

typedef struct {
    Arena *arena;
    Span text;
    Diags *diags;
    jmp_buf on_error;
    void *scanner;
    char *copy; /* of the text, which the scanner writes to */

    bool is_expression; /* line breaks mean nothing */
    bool is_kernel;     /* NODE_INT64 may occur */
    bool at_line_start;
    Location token; /* the latest */
    uint32_t line_start, code_end;
    int held_token; /* the first of a line, while INDENT or DEDENT go before it */
    int pending_dedents;
    const Node *leaf; /* the value of the latest name or literal */
    LIST_OF(Indent) indents;
    uint32_t *brackets; /* where those still open are */
    int bracket_depth;
    SourceComments comments;
    const Node *result;
} Parser;

/* As parse_statements, for a PrimFunc of a dump; lists the comments too. */
const Node *parse_kernel(Arena *arena, Span text, Diags *diags, SourceComments *comments);

_Noreturn void parse_fail(Parser *p, const char *code, Location where, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* lexer.l: tokens as they stand. */
void scan_begin(Parser *p);
int scan_token(void *scanner);

/* layout.c: tokens with the lines' structure made explicit. */
Indent measure_indent(const char *line);
int next_token(Parser *p, const Node **value, Location *where);
void layout_open_bracket(Parser *p);
void layout_close_bracket(Parser *p, char closer);
void layout_note_comment(Parser *p);
/* For a syntax error: fails with a better message if the line is not Python that we read. */
void reject_foreign_line(Parser *p, Location where);

/* literal.c and string_literal.c: the latest token as a leaf. */
static inline int digit_value(char digit)
{
    return digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10;
}
Node *leaf_new(Parser *p, NodeKind kind);
void require_utf8(Parser *p, const char *token);
void reject_lookalikes(Parser *p, const char *name);
const Node *leaf_name(Parser *p, const char *text, size_t length);
const Node *leaf_integer(Parser *p, const char *text, int base);
const Node *leaf_int64(Parser *p, const char *digits);
const Node *leaf_float(Parser *p, const char *text);
const Node *leaf_string(Parser *p, const char *text, size_t length);
const Node *leaf_opaque(Parser *p, const char *what);
const Node *leaf_constant(Parser *p, NodeKind kind, int value);

/* syntax.c: the grammar's constructors. */
Node *node_new(Parser *p, NodeKind kind, Location where, const Node *a, const Node *b,
               const Node *c);
Node *node_list(Parser *p, NodeKind kind, Location where, const Node *a, Nodes items);
const Node *node_named(Parser *p, NodeKind kind, Location where, const Node *name, const Node *a,
                       const Node *b);
const Node *node_operator(Parser *p, NodeKind kind, PyOp op, Location where, const Node *a,
                          const Node *b);
const Node *node_comparison(Parser *p, PyOp op, Location where, const Node *a, const Node *b);
const Node *node_comprehension(Parser *p, NodeKind makes, Location where, const Node *item,
                               Nodes clauses);
const Node *node_called(Node *node, const Node *name);
const Node *node_dotted(Parser *p, Location where, const Node *first,
                        const Node *second); /* either may be NULL */
const Node *node_for(Parser *p, Location where, const Node *target, const Node *range,
                     const Node *body, const Node *otherwise);
const Node *node_try(Parser *p, Location where, const Node *body, Nodes handlers,
                     const Node *otherwise, const Node *cleanup);
const Node *node_assigned_on(Parser *p, Location where, const Node *assignment, const Node *value);
const Node *node_bracketed(const Node *inner, Location where);
const Node *node_index(Parser *p, Location where, const Node *base, Nodes indices, bool has_comma);
const Node *node_joined(Parser *p, Location where, Nodes strings);
const Node *node_rest_param(Parser *p, Location where, PyOp stars, const Node *name);
const Node *node_def(Parser *p, NodeKind kind, Location where, const Node *decorators,
                     const Node *name, Nodes params, const Node *result, const Node *body);
const Node *node_with(Parser *p, Location where, Nodes contexts, const Node *body);
const Node *node_suite(Parser *p, Nodes statements);
Nodes nodes_joined(Parser *p, Nodes list, Nodes more);

/* The grammar's lists have no copies, so their room is implied by their length: 4, 8, 16... */
static inline Nodes nodes_with(Parser *p, Nodes list, const Node *node)
{
    const size_t count = (size_t)list.count;
    if (count == 0 || (count >= 4 && (count & (count - 1)) == 0)) {
        const Node **items = arena_alloc_raw(p->arena, sizeof *items * (count ? 2 * count : 4));
        EACH (i, list)
            items[i] = list.items[i];
        list.items = items;
    }
    list.items[list.count++] = node;
    return list;
}

#endif
