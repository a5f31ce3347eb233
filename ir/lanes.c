/* Types follow the operands; nothing is folded. */
#include "ir/lanes.h"

#include "ir/fold.h"

const Expr *expr_spread(Arena *arena, const Expr *e, int lanes)
{
    const bool is_value = e->dtype.code != TYPE_HANDLE && e->kind != EXPR_STRING;
    return e->dtype.lanes == lanes || !is_value
               ? e
               : expr_broadcast(arena, e, expr_int(arena, DT_INT32, lanes));
}

const Expr *expr_ramp_of(Arena *arena, const Expr *base, const Expr *stride, int lanes)
{
    return lanes == 1 ? base
                      : expr_ramp(arena, base, expr_convert(arena, base->dtype, stride),
                                  expr_int(arena, DT_INT32, lanes));
}

const Expr *widener_bind(Widener *w, const Expr *var, const Expr *value)
{
    const Expr *bound =
        value->dtype.lanes == 1 ? var : expr_var(w->base.arena, var->name, value->dtype);
    map_put(w->base.arena, &w->vectors, var, bound);
    return bound;
}

static const Expr *widen_call(Widener *w, const Expr *e)
{
    Expr copy = *e;
    copy.args = exprs_map(&w->base, e->args);
    bool is_vector = false;
    EACH (i, copy.args)
        is_vector |= copy.args.items[i]->dtype.lanes > 1;
    for (int i = 0; is_vector && i < copy.args.count; i++)
        copy.args.items[i] = expr_spread(w->base.arena, copy.args.items[i], w->lanes);
    copy.dtype = is_vector ? dtype_with_lanes(e->dtype, w->lanes) : e->dtype;
    return expr_intern(w->base.arena, copy);
}

const Expr *widener_map(Rewriter *widener, const Expr *e)
{
    Widener *w = (Widener *)widener;
    Arena *arena = widener->arena;
    if (e->kind == EXPR_VAR)
        return map_get(&w->vectors, e) ? map_get(&w->vectors, e) : e;
    if (e->kind == EXPR_CALL)
        return widen_call(w, e);
    if (e->kind == EXPR_LET) {
        const Expr *value = rewrite_expr(widener, e->b), *var = widener_bind(w, e->a, value);
        return expr_let(arena, var, value, rewrite_expr(widener, e->c));
    }
    if (e->kind < EXPR_BINARY || e->kind > EXPR_SELECT)
        return e;
    const Expr *x[] = {e->a, e->b, e->c};
    int lanes = 1;
    for (int i = 0; i < COUNT_OF(x) && x[i]; i++) {
        x[i] = rewrite_expr(widener, x[i]);
        lanes = (int)int_max(lanes, x[i]->dtype.lanes);
    }
    for (int i = e->kind == EXPR_SELECT; i < COUNT_OF(x) && x[i]; i++)
        x[i] = expr_spread(arena, x[i], lanes);
    return e->kind == EXPR_BINARY   ? expr_binary(arena, e->op, x[0], x[1])
           : e->kind == EXPR_SELECT ? expr_select(arena, x[0], x[1], x[2])
           : e->kind == EXPR_CAST   ? expr_cast(arena, dtype_with_lanes(e->dtype, lanes), x[0])
                                    : expr_unary(arena, e->kind, x[0]);
}

const Expr *expr_shuffle(Arena *arena, DType dtype, Exprs parts, Ints picks)
{
    Expr shuffle = {EXPR_SHUFFLE, .dtype = dtype, .split = parts.count};
    PUSH_ALL(arena, shuffle.args, parts);
    EACH (i, picks)
        PUSH(arena, shuffle.args, expr_int(arena, DT_INT32, picks.items[i]));
    return expr_intern(arena, shuffle);
}

const Expr *expr_lanes_from(Arena *arena, DType dtype, Exprs parts, int first)
{
    Ints picks = {0};
    for (int i = 0; i < dtype.lanes; i++)
        PUSH(arena, picks, first + i);
    return expr_shuffle(arena, dtype, parts, picks);
}
