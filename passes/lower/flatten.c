/* Every buffer gets one dimension of scalars. A view of the same type becomes an offset into its
 * source, and a match-buffer's address, strides and offset get their values. Each symbolic size
 * becomes a parameter. */
#include "passes/lower/passes.h"
#include "passes/rewrite/index_types.h"

#include "ir/lanes.h"

typedef struct {
    const Buffer *flat;
    Exprs strides;
    const Expr *offset; /* of the first element */
    const Expr *origin; /* the element of `flat` at which `.data` points */
    int lanes;          /* of an element */
} Layout;

typedef struct {
    Rewriter base;
    Lowering *l;
    Map layouts; /* by buffer, and by the variable that names its storage */
    Map values;  /* of the variables that matches define */
    Exprs symbols;
    const Stmt *at;
} Flattener;

static const Expr *index_of(Flattener *f, const Expr *e)
{
    return e ? index_in_type(f->base.arena, rewrite_expr(&f->base, e), f->l->index_type)
             : expr_int(f->base.arena, f->l->index_type, 0);
}

static Layout layout_of_shape(Flattener *f, const Buffer *buffer)
{
    Arena *arena = f->base.arena;
    const Expr *zero = index_of(f, NULL), *stride = expr_op_int(arena, OP_ADD, zero, 1);
    Layout layout = {NULL, buffer->shape, zero, zero, buffer->dtype.lanes};
    UNSHARE(arena, layout.strides);
    for (int d = buffer->shape.count - 1; d >= 0; d--) {
        layout.strides.items[d] =
            has_strides(buffer) ? index_of(f, buffer->strides.items[d]) : stride;
        stride = expr_mul(arena, stride, index_of(f, buffer->shape.items[d]));
    }
    if (layout.lanes < 1)
        lowering_fail(f->l, f->at, "%s holds scalable vectors", buffer->name);
    return layout;
}

static const Expr *element_count(Flattener *f, const Buffer *buffer, const Layout *layout)
{
    Arena *arena = f->base.arena;
    const Expr *count = expr_int(arena, f->l->index_type, 1);
    EACH (d, buffer->shape) {
        const Expr *extent = index_of(f, buffer->shape.items[d]);
        count = has_strides(buffer)
                    ? expr_add(arena, count,
                               expr_mul(arena, expr_op_int(arena, OP_SUB, extent, 1),
                                        layout->strides.items[d]))
                    : expr_mul(arena, count, extent);
    }
    return expr_op_int(arena, OP_MUL, expr_add(arena, count, layout->offset), layout->lanes);
}

static const Layout *enter(Flattener *f, const Buffer *buffer, Layout layout)
{
    const Layout *kept = arena_copy(f->base.arena, &layout, sizeof layout);
    map_put(f->base.arena, &f->layouts, buffer, kept);
    return kept;
}

/* With storage of its own, or with that of the pointer `data`. */
static const Buffer *declare(Flattener *f, const Buffer *buffer, Layout layout, const Expr *data)
{
    Arena *arena = f->base.arena;
    layout.flat = buffer_new(arena, (Buffer){buffer->name, dtype_with_lanes(buffer->dtype, 1),
                                             EXPRS(element_count(f, buffer, &layout)), .data = data,
                                             .scope = buffer->scope});
    const Layout *kept = enter(f, buffer, layout);
    if (data)
        map_put(arena, &f->l->aliased, layout.flat, layout.flat);
    else if (buffer->data && buffer->data->kind == EXPR_VAR)
        map_put(arena, &f->layouts, buffer->data, kept);
    return layout.flat;
}

static const Expr *flat_index(Flattener *f, const Layout *layout, Exprs indices)
{
    Arena *arena = f->base.arena;
    const Expr *base = layout->offset, *ramp = NULL;
    EACH (d, indices) {
        const Expr *index = indices.items[d];
        ramp = index->kind == EXPR_RAMP && d == indices.count - 1 ? index : NULL;
        base = expr_add(arena, base,
                        expr_mul(arena, ramp ? ramp->a : index, layout->strides.items[d]));
    }
    if (ramp)
        base = expr_ramp(arena, base, expr_mul(arena, ramp->b, LAST(layout->strides)), ramp->c);
    if (layout->lanes <= 1)
        return base;
    if (base->dtype.lanes != 1)
        lowering_fail(f->l, f->at, "%s holds vectors, and is indexed by one", layout->flat->name);
    return base->dtype.lanes != 1
               ? base
               : expr_ramp_of(arena, expr_op_int(arena, OP_MUL, base, layout->lanes),
                              expr_int(arena, base->dtype, 1), layout->lanes);
}

static const Expr *address_in(Flattener *f, const Buffer *flat, const Expr *index)
{
    Arena *arena = f->base.arena;
    map_put(arena, &f->l->aliased, flat, flat);
    index = index->kind == EXPR_RAMP ? index->a : index;
    return expr_is_int(index, 0) ? expr_data(arena, flat)
                                 : expr_call(arena, DT_HANDLE, BUILTIN_ADDRESS_OF,
                                             EXPRS(expr_load(arena, flat, EXPRS(index))));
}

static const Layout *storage_of(const Flattener *f, const Expr *pointer)
{
    return pointer ? map_get(&f->layouts,
                             pointer->kind == EXPR_DATA ? (const void *)pointer->buffer : pointer)
                   : NULL;
}

static const Expr *flatten_expr(Rewriter *r, const Expr *e)
{
    Flattener *f = (Flattener *)r;
    const Layout *storage = e->dtype.code == TYPE_HANDLE ? storage_of(f, e) : NULL;
    if (storage)
        return address_in(f, storage->flat, storage->origin);
    if (e->kind == EXPR_VAR)
        return map_get(&f->values, e) ? map_get(&f->values, e) : e;
    if (e->kind == EXPR_LOAD) {
        const Layout *layout = map_get(&f->layouts, e->buffer);
        return expr_load(r->arena, layout->flat,
                         EXPRS(flat_index(f, layout, exprs_map(r, e->args))));
    }
    e = expr_map(r, e);
    const Expr *cell = expr_is_call(e, BUILTIN_ADDRESS_OF) ? e->args.items[0] : e;
    return cell != e && cell->kind == EXPR_LOAD ? address_in(f, cell->buffer, cell->args.items[0])
                                                : e;
}

static void define_if_free(Flattener *f, const Expr *var, const Expr *value)
{
    if (var && var->kind == EXPR_VAR && exprs_find(f->symbols, var) < 0)
        map_put(f->base.arena, &f->values, var, expr_convert(f->base.arena, var->dtype, value));
}

/* Where the match has no variable for its offset, its address is that of its first element. */
static void enter_match(Flattener *f, Match match)
{
    Arena *arena = f->base.arena;
    const Buffer *view = match.buffer;
    Layout layout = *(const Layout *)map_get(&f->layouts, match.source.buffer);
    EACH (d, match.source.ranges)
        layout.offset = expr_add(arena, layout.offset,
                                 expr_mul(arena, index_of(f, match.source.ranges.items[d].min),
                                          layout.strides.items[d]));
    layout.strides = SLICE(Exprs, layout.strides, layout.strides.count - view->shape.count,
                           layout.strides.count);
    EACH (d, view->strides)
        define_if_free(f, view->strides.items[d], layout.strides.items[d]);
    define_if_free(f, view->elem_offset, layout.offset);
    layout.origin =
        expr_op_int(arena, OP_MUL, expr_sub(arena, layout.offset, index_of(f, view->elem_offset)),
                    layout.lanes);
    const Layout *kept = enter(f, view, layout);
    if (view->data && view->data->kind == EXPR_VAR)
        map_put(arena, &f->layouts, view->data, kept);
}

static const Stmt *flatten_declaration(Flattener *f, const Stmt *s)
{
    Arena *arena = f->base.arena;
    const Buffer *buffer = s->buffer;
    const Layout *storage = storage_of(f, buffer->data);
    Layout layout = layout_of_shape(f, buffer);
    layout.offset = index_of(f, buffer->elem_offset);
    if (storage && dtype_equal(storage->flat->dtype, buffer->dtype)) {
        layout.flat = storage->flat;
        layout.origin = storage->origin;
        layout.offset = expr_add(arena, layout.offset, storage->origin);
        enter(f, buffer, layout);
        return NULL;
    }
    const bool is_view = storage || (buffer->data && s->kind == STMT_DECL);
    return stmt_new(
        arena, (Stmt){is_view ? STMT_DECL : STMT_ALLOC, .offset = s->offset,
                      .buffer = declare(f, buffer, layout,
                                        is_view ? flatten_expr(&f->base, buffer->data) : NULL)});
}

static const Stmt *flatten_stmt(Rewriter *r, const Stmt *s)
{
    Flattener *f = (Flattener *)r;
    f->at = s->offset ? s : f->at;
    if (s->kind == STMT_ALLOC || s->kind == STMT_DECL)
        return flatten_declaration(f, s);
    for (int i = 0; s->kind == STMT_BLOCK && i < s->block->matches.count; i++)
        enter_match(f, s->block->matches.items[i]);
    if (s->kind == STMT_BLOCK)
        return rewrite_stmt(r, s->block->body);
    if (s->kind != STMT_STORE)
        return stmt_map(r, s);
    const Layout *layout = map_get(&f->layouts, s->store.buffer);
    Stmt copy = *s;
    copy.store.buffer = layout->flat;
    copy.store.indices = (Exprs){0};
    const Expr *index = flat_index(f, layout, exprs_map(r, s->store.indices));
    PUSH(r->arena, copy.store.indices, index);
    copy.store.value = expr_spread(r->arena, flatten_expr(r, s->store.value), index->dtype.lanes);
    return stmt_new(r->arena, copy);
}

/* A caller passes the address of the first element, so the offset counts only in `.data`. */
static Params flat_params(Flattener *f)
{
    Arena *arena = f->base.arena;
    Params params = f->l->func.params;
    Exprs others = f->symbols;
    UNSHARE(arena, params);
    EACH (i, params) {
        const Buffer *buffer = params.items[i].buffer;
        if (!buffer) {
            const int at = exprs_find(others, params.items[i].var);
            REMOVE(arena, others, at);
            continue;
        }
        Layout layout = layout_of_shape(f, buffer);
        layout.origin = expr_op_int(arena, OP_MUL, index_of(f, buffer->elem_offset), -layout.lanes);
        params.items[i].buffer = declare(f, buffer, layout, NULL);
    }
    EACH (i, others)
        PUSH(arena, params, (Param){others.items[i], NULL});
    return params;
}

const Stmt *flatten_buffers(Lowering *l, const Stmt *body)
{
    Flattener f = {{l->arena, flatten_stmt, flatten_expr, NULL},
                   l,
                   .symbols = func_symbols(l->arena, &l->func)};
    l->func.params = flat_params(&f);
    return flatten_stmt(&f.base, body);
}
