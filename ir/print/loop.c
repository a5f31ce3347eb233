/* Loops. A nest of plain loops with independent extents is written as one T.grid. */
#include "ir/print/printer.h"
#include "ir/query.h"

static bool is_plain(const Stmt *s)
{
    return s->kind == STMT_FOR && s->loop.kind == LOOP_SERIAL && s->annotations.count == 0 &&
           !s->loop.step && expr_is_int(s->loop.min, 0);
}

static bool depends_on_nest(const Stmt *first, const Stmt *inner)
{
    if (!inner->loop.extent->mentions)
        return false;
    for (const Stmt *s = first; s != inner; s = s->loop.body)
        if (expr_uses(inner->loop.extent, s->loop.var))
            return true;
    return false;
}

/* The first statement that does not share the `for` line of `first`. */
static const Stmt *end_of_line(const Stmt *first)
{
    const Stmt *s = first->loop.body;
    if (is_plain(first))
        while (is_plain(s) && !depends_on_nest(first, s))
            s = s->loop.body;
    return s;
}

/* Whether `unroll=` would be read back as the same annotation. */
static bool has_only_unroll_hint(const Printer *p, const Stmt *s)
{
    if (p->style.dialect != DIALECT_0_27 || s->loop.kind != LOOP_SERIAL ||
        s->annotations.count != 1)
        return false;
    const AttrEntry hint = s->annotations.items[0];
    int64_t value;
    return attr_as_int(hint.value, &value) && value > 0 &&
           (same_text(hint.key, "pragma_unroll") ||
            (same_text(hint.key, "disable_unroll") && hint.value->kind == ATTR_BOOL));
}

static void put_iterator(Printer *p, const Stmt *s)
{
    static const char *const callees[] = {
        [LOOP_SERIAL] = "T.serial(",         [LOOP_PARALLEL] = "T.parallel(",
        [LOOP_VECTORIZED] = "T.vectorized(", [LOOP_UNROLLED] = "T.unroll(",
        [LOOP_THREAD] = "T.thread_binding(",
    };
    const Loop *loop = &s->loop;
    const bool is_range = loop->kind == LOOP_SERIAL && s->annotations.count == 0;
    put(p, is_range ? "range(" : callees[loop->kind]);
    if (expr_is_int(loop->min, 0) && !loop->step) {
        put_expr(p, loop->extent);
    } else {
        put_expr(p, loop->min);
        PUT(p, ", ");
        put_end(p, (Range){loop->min, loop->extent});
    }
    if (loop->kind == LOOP_THREAD) {
        PUT(p, ", thread=");
        put_quoted(p, loop->thread);
    }
    if (has_only_unroll_hint(p, s)) {
        PUT(p, ", unroll=");
        if (same_text(s->annotations.items[0].key, "disable_unroll"))
            PUT(p, "False");
        else
            put_attr(p, s->annotations.items[0].value);
    } else if (s->annotations.count > 0) {
        PUT(p, ", annotations=");
        put_attrs(p, s->annotations);
    }
    if (loop->step) {
        put(p, is_range ? ", " : ", step=");
        put_expr(p, loop->step);
    }
}

static void put_grid(Printer *p, const Stmt *first, const Stmt *body)
{
    PUT(p, "T.grid(");
    for (const Stmt *s = first; s != body; s = s->loop.body) {
        put_comma(p, s != first);
        put_expr(p, s->loop.extent);
    }
}

/* The inner loops of a grid have no line of their own, so their comments go above it. */
static void print_inner_comments(Printer *p, const Stmt *first, const Stmt *body)
{
    for (const Stmt *s = first->loop.body; s != body; s = s->loop.body) {
        if (!s->comments)
            continue;
        print_comments(p, s->comments->before);
        if (s->comments->beside)
            print_comments(p, LIST_LITERAL(Strings, const char *, s->comments->beside));
    }
}

void print_loop(Printer *p, const Stmt *first)
{
    const Stmt *body = end_of_line(first);
    print_inner_comments(p, first, body);
    begin_line(p);
    PUT(p, "for ");
    Scope scope;
    scope_open(p, &scope, body);
    for (const Stmt *s = first; s != body; s = s->loop.body) {
        Name *name = name_define(p, s->loop.var, s->loop.var->name);
        name->loop = s;
        put_comma(p, s != first);
        put_name(p, name);
        mark_culprit(p, s, name->length);
    }
    PUT(p, " in ");
    p->scope = scope.outer; /* which declares whatever the bounds need */
    if (body == first->loop.body)
        put_iterator(p, first);
    else
        put_grid(p, first, body);
    p->scope = &scope;
    PUT(p, "):");
    end_line(p, first);

    print_body(p, body);
    for (const Stmt *s = first->loop.body; s != body; s = s->loop.body)
        if (s->comments)
            print_comments(p, s->comments->after);
    scope_close(p);
}
