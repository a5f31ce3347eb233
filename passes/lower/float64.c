/* A function in float64, by which the rounding of its own floats is judged. */
#include "passes/lower/float64.h"

#include "ir/base/map.h"
#include "ir/fold.h"
#include "ir/query.h"
#include "ir/visit.h"
#include "targets/approximations.h"

typedef struct {
    Rewriter base;
    Map buffers;
    bool takes_address;
} Widener;

static DType widened(DType dtype)
{
    return dtype_is_float(dtype) ? dtype_with_lanes(DT_FLOAT64, dtype.lanes) : dtype;
}

static const Buffer *widen_buffer(Rewriter *r, const Buffer *buffer)
{
    Map *buffers = &((Widener *)r)->buffers;
    if (dtype_equal(buffer->dtype, widened(buffer->dtype)))
        return buffer;
    if (!map_get(buffers, buffer)) {
        Buffer fields = *buffer;
        fields.dtype = widened(buffer->dtype);
        map_put(r->arena, buffers, buffer, buffer_new(r->arena, fields));
    }
    return map_get(buffers, buffer);
}

/* A call whose meaning may depend on the types, such as a reinterpretation, keeps them. */
static const Expr *widen_call(Rewriter *r, const Expr *e)
{
    const ResultRule rule = builtins[e->builtin].result;
    const bool is_generic =
        e->kind == EXPR_SHUFFLE || rule == RESULT_OF_FIRST || rule == RESULT_OF_SECOND;
    ((Widener *)r)->takes_address |= e->dtype.code == TYPE_HANDLE;
    Expr call = *e;
    call.dtype = is_generic ? widened(e->dtype) : e->dtype;
    call.args = exprs_map(r, e->args);
    UNSHARE(r->arena, call.args);
    for (int i = 0; !is_generic && i < call.args.count; i++)
        call.args.items[i] = expr_convert(r->arena, e->args.items[i]->dtype, call.args.items[i]);
    return expr_intern(r->arena, call);
}

static const Expr *widen_expr(Rewriter *r, const Expr *e)
{
    const Expr *inner = e->kind == EXPR_CAST                              ? widen_expr(r, e->a)
                        : e->kind == EXPR_CALL || e->kind == EXPR_SHUFFLE ? widen_call(r, e)
                                                                          : expr_map(r, e);
    return e->kind == EXPR_CAST || dtype_is_float(e->dtype)
               ? expr_convert(r->arena, widened(e->dtype), inner)
               : inner;
}

static const Stmt *widen_stmt(Rewriter *r, const Stmt *s)
{
    if (s->kind != STMT_BIND)
        return stmt_map(r, s);
    Stmt let = *s;
    let.bind.value = expr_convert(r->arena, s->bind.var->dtype, widen_expr(r, s->bind.value));
    return stmt_new(r->arena, let);
}

const Func *func_in_float64(Arena *arena, const Func *func)
{
    if (func->body->holds & (HAS_DATA | HAS_EFFECT) || stmt_has_threads(func->body))
        return NULL;
    Widener w = {.base = {arena, widen_stmt, widen_expr, widen_buffer}};
    Func wide = *func;
    wide.body = widen_stmt(&w.base, approximations_as_calls(arena, func)->body);
    wide.result = widened(func->result);
    UNSHARE(arena, wide.params);
    EACH (i, wide.params)
        if (wide.params.items[i].buffer)
            wide.params.items[i].buffer = widen_buffer(&w.base, wide.params.items[i].buffer);
    return w.takes_address || wide.body == func->body ? NULL : func_new(arena, wide);
}
