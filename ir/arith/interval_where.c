/* Narrowing the intervals of variables by a condition, one linear comparison at a time. */
#include "ir/arith/interval.h"

#include "ir/query.h"
#include "ir/subst.h"

/* e = coefficient * var + (what does not mention var); false if it is not of that form. */
static bool linear_coefficient(const Expr *e, const Expr *var, int64_t *coefficient)
{
    *coefficient = e == var;
    if (e == var || !expr_uses(e, var))
        return true;
    int64_t a, b;
    if (e->kind != EXPR_BINARY || !linear_coefficient(e->a, var, &a) ||
        !linear_coefficient(e->b, var, &b))
        return false;
    if (e->op == OP_ADD)
        return !__builtin_add_overflow(a, b, coefficient);
    if (e->op == OP_SUB)
        return !__builtin_sub_overflow(a, b, coefficient);
    if (e->op == OP_MUL && e->b->kind == EXPR_INT)
        return !__builtin_mul_overflow(a, e->b->value, coefficient);
    return e->op == OP_MUL && e->a->kind == EXPR_INT &&
           !__builtin_mul_overflow(b, e->a->value, coefficient);
}

/* Narrows the only variable of `vars` that `slack` mentions, so that slack >= 0. */
static void require_slack(Analyzer *an, VarIntervals vars, const Expr *slack)
{
    Arena *arena = analyzer_arena(an);
    VarInterval *only = NULL;
    EACH (i, vars) {
        if (!expr_uses(slack, vars.items[i].var))
            continue;
        if (only)
            return;
        only = &vars.items[i];
    }
    int64_t slope;
    if (!only || !linear_coefficient(slack, only->var, &slope) || slope == 0 || slope == INT64_MIN)
        return;
    const Expr *rest =
        expr_subst_var(arena, slack, only->var, expr_int(arena, only->var->dtype, 0));
    const Expr *room = expr_op_int(arena, OP_FLOORDIV, rest, slope > 0 ? slope : -slope);
    const Interval allowed =
        slope > 0 ? (Interval){.min = expr_negate(arena, room)} : (Interval){.max = room};
    const Interval narrowed = interval_intersect(an, only->interval, allowed);
    if (!narrowed.empty)
        only->interval = narrowed;
}

static void narrow(Analyzer *an, VarIntervals vars, const Expr *e, bool truth)
{
    Arena *arena = analyzer_arena(an);
    if (e->kind == EXPR_NOT || expr_is_call(e, BUILTIN_LIKELY)) {
        narrow(an, vars, e->kind == EXPR_NOT ? e->a : e->args.items[0],
               truth != (e->kind == EXPR_NOT));
    } else if (expr_is_op(e, truth ? OP_AND : OP_OR)) {
        narrow(an, vars, e->a, truth);
        narrow(an, vars, e->b, truth);
    } else if (e->kind != EXPR_BINARY || e->holds & ~HAS_DIVISION || !dtype_is_index(e->a->dtype)) {
        return;
    } else if (e->op == (truth ? OP_EQ : OP_NE)) {
        require_slack(an, vars, expr_sub(arena, e->a, e->b));
        require_slack(an, vars, expr_sub(arena, e->b, e->a));
    } else if (e->op >= OP_LT && e->op <= OP_GE) {
        const bool ascending = (e->op == OP_LT || e->op == OP_LE) == truth;
        const bool strict = (e->op == OP_LT || e->op == OP_GT) == truth;
        const Expr *gap = ascending ? expr_sub(arena, e->b, e->a) : expr_sub(arena, e->a, e->b);
        require_slack(an, vars, expr_op_int(arena, OP_SUB, gap, strict));
    }
}

VarIntervals intervals_where(Analyzer *an, VarIntervals vars, const Expr *condition, bool truth)
{
    UNSHARE(analyzer_arena(an), vars);
    narrow(an, vars, condition, truth);
    return vars;
}
