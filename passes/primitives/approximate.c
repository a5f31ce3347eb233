/* approximate: exp and its like become the polynomials of targets/approximations.c.
 *
 * Each is a T.Let expression, so the block stays one store, and a load keeps its guard. TVM 0.27
 * also loses a let statement where it has to run a vector loop lane by lane. */
#include "ir/fold.h"
#include "ir/lets.h"
#include "ir/visit.h"
#include "passes/primitives/reciprocals.h"
#include "passes/schedule/scope.h"
#include "targets/approximations.h"

typedef struct {
    Rewriter base;
    Approximations known;
    const Stmt *stmt; /* the last one entered */
} Approximator;

static const Expr *approximate_expr(Rewriter *r, const Expr *e)
{
    if (!(e->holds & HAS_CALL))
        return e;
    e = expr_map(r, e);
    Approximator *a = (Approximator *)r;
    if (!can_approximate(a->stmt, e))
        return e;
    Arena *arena = r->arena;
    const Formula formula = approximation_in_lanes(arena, &a->known, e);
    const Expr *value =
        expr_let(arena, formula.argument,
                 expr_convert(arena, formula.argument->dtype, e->args.items[0]), formula.value);
    return expr_convert(arena, e->dtype, value);
}

static const Stmt *approximate_stmt(Rewriter *r, const Stmt *s)
{
    ((Approximator *)r)->stmt = s;
    return s->holds & HAS_CALL ? stmt_map(r, s) : s;
}

Value prim_approximate(Schedule *s, Value *arg)
{
    const Func *func = s->state.func;
    const Stmt *old = arg[0].kind == V_NONE ? func->body : sch_stmt(s, arg[0]);
    Approximator approximator = {.base = {s->arena, approximate_stmt, approximate_expr, NULL}};
    const Stmt *clamped = cheapen_softmaxes(s->arena, func, old);
    const Stmt *new = rewrite_stmt(&approximator.base, clamped);
    if (new == clamped)
        return NONE;
    new = stmt_with_distinct_lets(s->arena, new);
    s->state.is_step_trusted = true;
    if (old == func->body)
        sch_set_func(s, func_with_body(s->arena, func, new));
    else
        sch_replace(s, old, new);
    return NONE;
}
