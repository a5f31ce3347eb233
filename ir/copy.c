/* Builds every node anew, since expressions are interned in their arena. */
#include "ir/copy.h"

#include "ir/allocations.h"
#include "ir/base/map.h"
#include "ir/fold.h"

typedef struct {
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

static Range copy_range(Copier *c, Range range)
{
    range.min = copy_expr(c, range.min);
    range.extent = copy_expr(c, range.extent);
    return range;
}

static Region copy_region(Copier *c, Region region)
{
    region.buffer = copy_buffer(c, region.buffer);
    UNSHARE(c->arena, region.ranges);
    EACH (i, region.ranges)
        region.ranges.items[i] = copy_range(c, region.ranges.items[i]);
    return region;
}

static Regions copy_regions(Copier *c, Regions regions)
{
    UNSHARE(c->arena, regions);
    EACH (i, regions)
        regions.items[i] = copy_region(c, regions.items[i]);
    return regions;
}

static const Comments *copy_comments(Copier *c, const Comments *old)
{
    Comments *copy = old ? arena_copy(c->arena, old, sizeof *old) : NULL;
    if (copy)
        UNSHARE(c->arena, copy->before), UNSHARE(c->arena, copy->inside),
            UNSHARE(c->arena, copy->after);
    return copy;
}

static const Stmt *copy_stmt(Copier *c, const Stmt *old);

static const Block *copy_block(Copier *c, const Block *old)
{
    Block fields = *old, *block = &fields;
    UNSHARE(c->arena, block->axes);
    EACH (i, block->axes) {
        Axis *axis = &block->axes.items[i];
        axis->var = copy_expr(c, axis->var);
        axis->domain = copy_range(c, axis->domain);
        axis->value = copy_expr(c, axis->value);
    }
    block->predicate = copy_expr(c, old->predicate);
    block->reads = copy_regions(c, old->reads);
    block->writes = copy_regions(c, old->writes);
    block_settle_allocs(c->arena, block);
    UNSHARE(c->arena, block->allocs);
    EACH (i, block->allocs)
        block->allocs.items[i] = copy_buffer(c, block->allocs.items[i]);
    UNSHARE(c->arena, block->matches);
    EACH (i, block->matches) {
        block->matches.items[i].buffer = copy_buffer(c, block->matches.items[i].buffer);
        block->matches.items[i].source = copy_region(c, block->matches.items[i].source);
    }
    block->init = copy_stmt(c, old->init);
    block->body = copy_stmt(c, old->body);
    return stmt_block(c->arena, *block)->block;
}

static void copy_parts(Copier *c, Stmt *s)
{
    switch (s->kind) {
    case STMT_FOR:
    case STMT_LAUNCH:
        s->loop.var = copy_expr(c, s->loop.var);
        s->loop.min = copy_expr(c, s->loop.min);
        s->loop.extent = copy_expr(c, s->loop.extent);
        s->loop.step = copy_expr(c, s->loop.step);
        s->loop.body = copy_stmt(c, s->loop.body);
        break;
    case STMT_BLOCK:
        s->block = copy_block(c, s->block);
        break;
    case STMT_STORE:
        s->store.buffer = copy_buffer(c, s->store.buffer);
        s->store.indices = copy_exprs(c, s->store.indices);
        s->store.value = copy_expr(c, s->store.value);
        break;
    case STMT_IF:
    case STMT_WHILE:
        s->branch.condition = copy_expr(c, s->branch.condition);
        s->branch.then = copy_stmt(c, s->branch.then);
        s->branch.otherwise = copy_stmt(c, s->branch.otherwise);
        break;
    case STMT_BIND:
        s->bind.var = copy_expr(c, s->bind.var);
        s->bind.value = copy_expr(c, s->bind.value);
        break;
    case STMT_ALLOC:
    case STMT_DECL:
        s->buffer = copy_buffer(c, s->buffer);
        break;
    case STMT_ATTR:
        s->attr.node = copy_attr(c, s->attr.node);
        s->attr.value = copy_expr(c, s->attr.value);
        s->attr.body = copy_stmt(c, s->attr.body);
        break;
    case STMT_ASSERT:
        s->assertion.condition = copy_expr(c, s->assertion.condition);
        UNSHARE(c->arena, s->assertion.message);
        break;
    case STMT_EVALUATE:
    case STMT_RETURN:
        s->value = copy_expr(c, s->value);
        break;
    case STMT_SEQ:
    case STMT_BREAK:
    case STMT_CONTINUE:
        break;
    }
}

static const Stmt *copy_stmt(Copier *c, const Stmt *old)
{
    if (!old)
        return NULL;
    if (old->kind == STMT_SEQ) {
        Stmts parts = stmt_parts(c->arena, old);
        UNSHARE(c->arena, parts);
        EACH (i, parts)
            parts.items[i] = copy_stmt(c, parts.items[i]);
        return stmt_seq(c->arena, parts);
    }
    Stmt s = *old;
    s.id = 0;
    s.annotations = copy_attrs(c, s.annotations);
    s.comments = copy_comments(c, s.comments);
    copy_parts(c, &s);
    return stmt_new(c->arena, s);
}

const Func *func_copy(Arena *arena, const Func *func, const Subst *sizes)
{
    Copier c = {arena, sizes, true, arena->home->last_serial,
                .last_serial = arena->home->last_serial};
    Func copy = *func;
    UNSHARE(arena, copy.params);
    EACH (i, copy.params) {
        copy.params.items[i].var = copy_expr(&c, copy.params.items[i].var);
        copy.params.items[i].buffer = copy_buffer(&c, copy.params.items[i].buffer);
    }
    copy.attrs = copy_attrs(&c, func->attrs);
    copy.comments = copy_comments(&c, func->comments);
    copy.body = copy_stmt(&c, func->body);
    arena->home->last_serial = c.last_serial;
    return func_new(arena, copy);
}

const Expr *expr_copy(Arena *arena, const Expr *e, const Subst *subst)
{
    return copy_expr(&(Copier){arena, .subst = subst}, e);
}
