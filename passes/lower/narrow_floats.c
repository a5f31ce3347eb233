/* Floats of 16 bits or fewer are computed in float32, and rounded after each operation. CUDA adds
 * and multiplies those of 16 bits itself. */
#include "passes/lower/passes.h"

#include "ir/interp/number.h"

static const Expr *as_single(Arena *arena, const Expr *e)
{
    if (!dtype_is_narrow_float(e->dtype))
        return e;
    if (e->kind == EXPR_FLOAT)
        return expr_float(arena, DT_FLOAT32, float_round(e->real, float_format(e->dtype)));
    return e->kind == EXPR_BROADCAST
               ? expr_broadcast(arena, as_single(arena, e->a), e->b)
               : expr_cast(arena, dtype_with_lanes(DT_FLOAT32, e->dtype.lanes), e);
}

static const Expr *rounded_to(Arena *arena, DType dtype, const Expr *e)
{
    const DType single = dtype_with_lanes(DT_FLOAT32, dtype.lanes);
    if (dtype_is_narrow_float(dtype) && !dtype_equal(e->dtype, single))
        e = expr_cast(arena, single, e);
    return dtype_equal(dtype, e->dtype) ? e : expr_cast(arena, dtype, e);
}

typedef struct {
    Rewriter base;
    bool has_half_arithmetic;
} FloatWidener;

static const Expr *widen_narrow(Rewriter *r, const Expr *e)
{
    Arena *arena = r->arena;
    e = expr_map(r, e);
    if (e->kind == EXPR_BINARY && e->op <= OP_MUL && e->dtype.bits == 16 &&
        ((FloatWidener *)r)->has_half_arithmetic)
        return e;
    if (e->kind == EXPR_CAST &&
        (dtype_is_narrow_float(e->dtype) || dtype_is_narrow_float(e->a->dtype)))
        return rounded_to(arena, e->dtype, as_single(arena, e->a));
    if (e->kind == EXPR_BINARY && dtype_is_narrow_float(e->a->dtype))
        return rounded_to(
            arena, e->dtype,
            expr_binary(arena, e->op, as_single(arena, e->a), as_single(arena, e->b)));
    if (e->kind != EXPR_CALL || e->builtin < BUILTIN_EXP || e->builtin > BUILTIN_ISNAN ||
        !dtype_is_narrow_float(e->args.items[0]->dtype))
        return e;
    Exprs args = {0};
    EACH (i, e->args)
        PUSH(arena, args, as_single(arena, e->args.items[i]));
    return rounded_to(arena, e->dtype,
                      expr_call(arena,
                                dtype_is_narrow_float(e->dtype) ? args.items[0]->dtype : e->dtype,
                                e->builtin, args));
}

static bool is_narrow(const Expr *e)
{
    return dtype_is_narrow_float(e->dtype);
}

const Stmt *widen_narrow_floats(Lowering *l, const Stmt *body)
{
    FloatWidener w = {{l->arena, .expr = widen_narrow}, l->options.language == LANG_CUDA};
    return stmt_has(body, NULL, is_narrow) ? rewrite_stmt(&w.base, body) : body;
}
