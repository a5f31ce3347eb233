/* Builds every node anew, since expressions are interned in their arena. */
#include "ir/copy.h"

#include "ir/allocations.h"
#include "ir/base/map.h"
#include "ir/fold.h"
#include "ir/visit.h"

typedef struct {
    Rewriter base;
    Arena *arena;
    const Subst *subst;
    bool renews_names;
    uint32_t serial_base, last_serial;
    Map copies; /* of expressions and buffers */
    Map folded; /* the old expressions that the substitution reached */
} Copier;

static const Expr *copy_expr(Copier *c, const Expr *e);

/* The simplifier orders terms by the serials of their variables. */
static void number_next(Copier *c, uint32_t old_serial)
{
    c->arena->home->last_serial = c->serial_base + old_serial - 1;
    c->last_serial = (uint32_t)int_max(c->last_serial, c->serial_base + old_serial);
}

static Exprs copy_exprs(Copier *c, Exprs list)
{
    UNSHARE(c->arena, list);
    EACH (i, list)
        list.items[i] = copy_expr(c, list.items[i]);
    return list;
}

static const Buffer *copy_buffer(Copier *c, const Buffer *old)
{
    const Buffer *copy = old && c->renews_names ? map_get(&c->copies, old) : old;
    if (copy || !old)
        return copy;
    Buffer fields = *old;
    fields.shape = copy_exprs(c, old->shape);
    fields.strides = copy_exprs(c, old->strides);
    fields.elem_offset = copy_expr(c, old->elem_offset);
    fields.elem_offset = map_get(&c->folded, old->elem_offset) && expr_is_int(fields.elem_offset, 0)
                             ? NULL
                             : fields.elem_offset;
    fields.data = copy_expr(c, old->data);
    number_next(c, old->serial);
    map_put(c->arena, &c->copies, old, copy = buffer_new(c->arena, fields));
    return copy;
}

static const Expr *copy_var(Copier *c, const Expr *var)
{
    const Expr *value = c->subst ? subst_find(c->subst, var) : NULL;
    if (value)
        map_put(c->arena, &c->folded, var, var);
    if (value || !c->renews_names)
        return value ? value : var;
    number_next(c, var->serial);
    return var->pointer_scope
               ? expr_pointer_var(c->arena, var->name, var->pointee, var->pointer_scope)
               : expr_var(c->arena, var->name, var->dtype);
}

static const Expr *copy_operation(Copier *c, const Expr *e)
{
    Expr fields = *e;
    if (e->kind >= EXPR_LOAD) {
        fields.args = copy_exprs(c, e->args);
        if (e->kind == EXPR_LOAD || e->kind == EXPR_DATA)
            fields.buffer = copy_buffer(c, e->buffer);
    } else if (e->kind > EXPR_VAR) {
        fields.a = copy_expr(c, e->a);
        fields.b = copy_expr(c, e->b);
        fields.c = copy_expr(c, e->c);
    }
    if ((e->kind != EXPR_BINARY && e->kind != EXPR_CAST) ||
        !(map_get(&c->folded, e->a) || map_get(&c->folded, e->b)))
        return expr_intern(c->arena, fields);
    map_put(c->arena, &c->folded, e, e);
    return e->kind == EXPR_CAST ? expr_convert(c->arena, e->dtype, fields.a)
                                : expr_op(c->arena, e->op, fields.a, fields.b);
}

static const Expr *copy_expr(Copier *c, const Expr *e)
{
    const Expr *copy = e ? map_get(&c->copies, e) : NULL;
    if (e && !copy)
        map_put(c->arena, &c->copies, e,
                copy = e->kind == EXPR_VAR ? copy_var(c, e) : copy_operation(c, e));
    return copy;
}

static Attrs copy_attrs(Copier *c, Attrs attrs);

static const Attr *copy_attr(Copier *c, const Attr *attr)
{
    Attr copy = *attr;
    if (attr->kind == ATTR_EXPR) {
        copy.expr = copy_expr(c, attr->expr);
    } else if (attr->kind == ATTR_MAP || attr->kind == ATTR_TARGET) {
        copy.map = copy_attrs(c, attr->map);
    } else if (attr->kind == ATTR_ARRAY) {
        UNSHARE(c->arena, copy.array);
        EACH (i, copy.array)
            copy.array.items[i] = copy_attr(c, copy.array.items[i]);
    }
    return attr_new(c->arena, copy);
}

static Attrs copy_attrs(Copier *c, Attrs attrs)
{
    UNSHARE(c->arena, attrs);
    EACH (i, attrs)
        attrs.items[i].value = copy_attr(c, attrs.items[i].value);
    return attrs;
}

static const Comments *copy_comments(Copier *c, const Comments *old)
{
    Comments *copy = old ? arena_copy(c->arena, old, sizeof *old) : NULL;
    if (copy)
        UNSHARE(c->arena, copy->before), UNSHARE(c->arena, copy->inside),
            UNSHARE(c->arena, copy->after);
    return copy;
}

static const Expr *copy_expr_of_stmt(Rewriter *r, const Expr *e)
{
    return copy_expr((Copier *)r, e);
}

static const Buffer *copy_buffer_of_stmt(Rewriter *r, const Buffer *buffer)
{
    return copy_buffer((Copier *)r, buffer);
}

/* What a map leaves alone is copied here: the variables that a statement binds, and its notes. */
static const Stmt *copy_stmt(Rewriter *r, const Stmt *old)
{
    Copier *c = (Copier *)r;
    Stmt s = *stmt_map(r, old);
    s.id = 0;
    s.annotations = copy_attrs(c, s.annotations);
    s.comments = copy_comments(c, s.comments);
    if (s.kind == STMT_BLOCK) {
        Block block = *s.block;
        block_settle_allocs(c->arena, &block);
        UNSHARE(c->arena, block.axes);
        EACH (i, block.axes)
            block.axes.items[i].var = copy_expr(c, block.axes.items[i].var);
        s.block = NULL;
        return stmt_with_block(c->arena, &s, block);
    }
    if (s.kind == STMT_FOR || s.kind == STMT_LAUNCH)
        s.loop.var = copy_expr(c, s.loop.var);
    else if (s.kind == STMT_BIND)
        s.bind.var = copy_expr(c, s.bind.var);
    else if (s.kind == STMT_ATTR)
        s.attr.node = copy_attr(c, s.attr.node);
    else if (s.kind == STMT_ASSERT)
        UNSHARE(c->arena, s.assertion.message);
    return stmt_new(c->arena, s);
}

const Func *func_copy(Arena *arena, const Func *func, const Subst *sizes)
{
    Copier c = {{arena, copy_stmt, copy_expr_of_stmt, copy_buffer_of_stmt},
                arena,
                sizes,
                true,
                arena->home->last_serial,
                .last_serial = arena->home->last_serial};
    Func copy = *func;
    UNSHARE(arena, copy.params);
    EACH (i, copy.params) {
        copy.params.items[i].var = copy_expr(&c, copy.params.items[i].var);
        copy.params.items[i].buffer = copy_buffer(&c, copy.params.items[i].buffer);
    }
    copy.attrs = copy_attrs(&c, func->attrs);
    copy.comments = copy_comments(&c, func->comments);
    copy.body = copy_stmt(&c.base, func->body);
    arena->home->last_serial = c.last_serial;
    return func_new(arena, copy);
}

const Expr *expr_copy(Arena *arena, const Expr *e, const Subst *subst)
{
    return copy_expr(&(Copier){.arena = arena, .subst = subst}, e);
}
