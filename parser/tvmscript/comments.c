/* Comments and docstrings. The lexer lists comments by position, and each is taken when the
 * lowering passes it: it goes with the statement at which it stands, or with the header of the
 * block or the function if that is what the statement added to. */
#include "ir/base/text.h"
#include "parser/lines.h"
#include "parser/tvmscript/reader.h"

static const SourceComment *next_comment(const Reader *r)
{
    return r->next_comment < r->comments.count && !r->expansions
               ? &r->comments.items[r->next_comment]
               : NULL;
}

static const char *take_text(Reader *r)
{
    const Location where = r->comments.items[r->next_comment++].where;
    Span span = {r->source, where.offset, where.end - where.offset};
    while (strchr(" \t\r\f", span_bytes(span)[span.length - 1]))
        span.length--;
    return span_copy(r->arena, span);
}

/* The printer writes this itself, after the function's header. */
static bool is_root_marker(const char *text)
{
    static const char *const markers[] = {
        "# with T.sblock(\"root\"):", "# with T.sblock('root'):",  "# with T.block(\"root\"):",
        "# with T.block('root'):",    "# with T.sblock(\"root\")", "# with T.block(\"root\")"};
    for (int i = 0; i < COUNT_OF(markers); i++)
        if (same_text(text, markers[i]))
            return true;
    return false;
}

static void take_pending(Reader *r)
{
    const char *text = take_text(r);
    if (is_root_marker(text))
        comments_defer(r, NULL, r->depth == 1);
    else
        PUSH(r->arena, r->pending_comments, text);
}

/* Whether nothing but blanks, and line breaks if `spans_lines`, lies between the two. */
static bool only_blanks(const Reader *r, uint32_t from, uint32_t to, bool spans_lines)
{
    for (; from < to; from++)
        if (!strchr(spans_lines ? " \t\r\f\n;" : " \t\r\f;", r->source->text[from]))
            return false;
    return true;
}

const char *comments_reach(Reader *r, const Node *statement)
{
    if (!next_comment(r))
        return NULL;
    const Node *body = statement->kind == NODE_IF || statement->kind == NODE_WHILE   ? statement->b
                       : statement->kind == NODE_FOR || statement->kind == NODE_WITH ? statement->c
                                                                                     : NULL;
    const uint32_t end = body ? body->offset : statement->end;
    const char *beside = NULL;
    for (const SourceComment *c; (c = next_comment(r)) && c->where.offset < end;) {
        const bool ends_header = body && c->column < 0 && c->where.offset > statement->offset;
        if (body && c->column >= 0 && c->where.offset > statement->offset)
            break; /* the body's first statement takes it */
        if (beside)
            PUSH(r->arena, r->pending_comments, beside);
        if (ends_header)
            beside = take_text(r);
        else
            take_pending(r);
    }
    const SourceComment *after = next_comment(r);
    if (!body && after && only_blanks(r, end, after->where.offset, false))
        beside = take_text(r);
    return beside;
}

void comments_add_docstring(Reader *r, const Node *string)
{
    if (r->expansions || !r->host->keeps_text)
        return;
    const Span span = node_span(r->source, string);
    const Line line = line_at(r->source, span.offset);
    const char *text = span_copy(r->arena, span);
    if (line.end < span.offset + span.length) /* literals that only brackets held together */
        text = arena_printf(r->arena, "(%s)", text);
    comments_defer(r, text, r->depth == r->block->depth && !r->parts.count);
}

const Comments *comments_take(Reader *r, const char *beside)
{
    if (!beside && !r->pending_comments.count)
        return NULL;
    const Comments comments = {.before = r->pending_comments, .beside = beside};
    r->pending_comments = (Strings){0};
    return arena_copy(r->arena, &comments, sizeof comments);
}

void comments_defer(Reader *r, const char *beside, bool to_header)
{
    if (beside)
        PUSH(r->arena, r->pending_comments, beside);
    if (!to_header)
        return;
    PUSH_ALL(r->arena, r->block->comments, r->pending_comments);
    r->pending_comments = (Strings){0};
}

void comments_return(Reader *r, const Comments *comments)
{
    if (!comments)
        return;
    PUSH_ALL(r->arena, r->pending_comments, comments->before);
    comments_defer(r, comments->beside, false);
}

const Stmt *with_comments(Reader *r, const Stmt *s, const Comments *comments)
{
    if (!comments)
        return s;
    if (s->kind == STMT_SEQ) {
        Stmts parts = s->seq;
        UNSHARE(r->arena, parts);
        parts.items[0] = with_comments(r, parts.items[0], comments);
        return stmt_seq(r->arena, parts);
    }
    Comments merged = *comments;
    if (s->comments) {
        if (s->comments->beside && merged.beside)
            PUSH(r->arena, merged.before, merged.beside);
        PUSH_ALL(r->arena, merged.before, s->comments->before);
        merged.beside = s->comments->beside ? s->comments->beside : merged.beside;
        merged.inside = s->comments->inside;
        merged.after = s->comments->after;
        PUSH_ALL(r->arena, merged.after, comments->after);
    }
    Stmt copy = *s;
    copy.comments = arena_copy(r->arena, &merged, sizeof merged);
    return stmt_new(r->arena, copy);
}

static int column_of(const Reader *r, uint32_t offset)
{
    while (offset > 0 && r->source->text[offset - 1] != '\n')
        offset--;
    return measure_indent(r->source->text + offset).columns;
}

/* Comments under a body's last statement are the body's, unless they are indented less. */
void comments_close_body(Reader *r, const Node *suite, int first_part)
{
    for (const SourceComment *c; (c = next_comment(r));) {
        const uint32_t passed = r->next_comment ? c[-1].where.end : 0;
        const bool follows =
            only_blanks(r, passed > suite->end ? passed : suite->end, c->where.offset, true);
        if (r->depth > 1 && !(follows && c->column >= column_of(r, suite->offset)))
            break;
        take_pending(r);
    }
    const bool is_empty = r->parts.count == first_part;
    /* Those that end the function stay pending, for it outlives any of its statements. */
    if (!r->pending_comments.count || (r->depth == 1 && !is_empty))
        return;
    if (is_empty)
        emit(r, (Stmt){STMT_EVALUATE, .value = expr_int(r->arena, DT_INT32, 0)});
    Comments comments = {0};
    *(is_empty ? &comments.before : &comments.after) = r->pending_comments;
    r->pending_comments = (Strings){0};
    LAST(r->parts) = with_comments(r, LAST(r->parts), &comments);
}
