/* What a statement takes from the function around it, when it is printed as one of its own. */
#include "targets/emit/printer.h"

#include "ir/visit.h"

typedef struct {
    Visitor base;
    CPrinter *outer;
    Map seen;
    Captures found;
} Captor;

static bool is_new_from_outside(Captor *c, const void *key)
{
    const Name *name = name_of(c->outer, key);
    if (!name || !name->is_live || map_get(&c->seen, key))
        return false;
    map_put(c->outer->arena, &c->seen, key, key);
    return true;
}

static void capture_buffer(Captor *c, const Buffer *buffer)
{
    if (!is_new_from_outside(c, buffer))
        return;
    if (buffer->data) {
        c->base.expr(&c->base, buffer->data);
        PUSH(c->outer->arena, c->found.views, buffer);
    } else {
        PUSH(c->outer->arena, c->found.params, (Param){NULL, buffer});
    }
}

static void capture_in_expr(Visitor *v, const Expr *e)
{
    Captor *c = (Captor *)v;
    if (e->kind == EXPR_VAR && is_new_from_outside(c, e))
        PUSH(c->outer->arena, c->found.params, (Param){e, NULL});
    if (e->kind == EXPR_LOAD || e->kind == EXPR_DATA)
        capture_buffer(c, e->buffer);
    if (e->mentions)
        expr_walk(v, e);
}

static void capture_in_stmt(Visitor *v, const Stmt *s)
{
    const Attr *offset = attrs_find(s->annotations, ANNOTATION_OFFSET);
    if (s->kind == STMT_ALLOC && offset)
        capture_in_expr(v, offset->expr);
    if (s->kind == STMT_DECL)
        capture_in_expr(v, s->buffer->data);
    if (s->kind == STMT_STORE)
        capture_buffer((Captor *)v, s->store.buffer);
    if (s->kind != STMT_ALLOC && s->kind != STMT_DECL)
        stmt_walk(v, s);
}

Captures captures_of(CPrinter *outer, const Stmt *s)
{
    Captor captor = {{capture_in_stmt, capture_in_expr}, .outer = outer};
    capture_in_stmt(&captor.base, s);
    return captor.found;
}

const char *next_part_name(CPrinter *p)
{
    return arena_printf(p->arena, "tirsched_%s_%d", p->unit->emitted->symbol, ++p->unit->parts);
}
