/* Conditions on indices: those of an `if` and of a choice. */
#include "passes/lower/passes.h"

Exprs divisions_by_sizes(Arena *arena, const Expr *e)
{
    const Exprs parts =
        find_subexprs(arena, e, (NodeQuery){KIND(EXPR_BINARY), .holds = HAS_DIVISION});
    Exprs divisions = {0};
    EACH (i, parts)
        if (expr_may_divide_by_zero(parts.items[i]) && exprs_find(divisions, parts.items[i]) < 0)
            PUSH(arena, divisions, parts.items[i]);
    return divisions;
}

bool has_positive_divisors(Analyzer *an, const Expr *e)
{
    const Exprs divisions = divisions_by_sizes(analyzer_arena(an), e);
    EACH (i, divisions)
        if (const_bounds(an, divisions.items[i]->b).min <= 0)
            return false;
    return true;
}

bool can_evaluate_early(Analyzer *an, const Expr *e)
{
    return is_arithmetic(e) && has_positive_divisors(an, e);
}

static bool is_guard(Analyzer *an, const Expr *e)
{
    return e->kind == EXPR_BINARY && e->op >= OP_LT && e->op <= OP_GE &&
           dtype_is_index(e->a->dtype) && can_evaluate_early(an, e);
}

Exprs guards_on(Analyzer *an, const Stmt *s, const Expr *var)
{
    Arena *arena = analyzer_arena(an);
    const Stmts ifs = find_stmts(arena, s, (NodeQuery){KIND(STMT_IF), .mentions = var->mentions});
    const Exprs choices = find_exprs(
        arena, s, (NodeQuery){KIND(EXPR_SELECT) | KIND(EXPR_CALL), .mentions = var->mentions});
    Exprs conjuncts = {0}, guards = {0};
    EACH (i, ifs)
        expr_conjuncts(arena, ifs.items[i]->branch.condition, &conjuncts);
    EACH (i, choices)
        if (expr_is_choice(choices.items[i]))
            expr_conjuncts(arena, choice_condition(choices.items[i]), &conjuncts);
    EACH (i, conjuncts) {
        const Expr *e = conjuncts.items[i];
        if (is_guard(an, e) && expr_uses(e, var) && exprs_find(guards, e) < 0)
            PUSH(arena, guards, e);
    }
    return guards;
}

/* The guard holds where this is negative. */
static const Expr *excess(Arena *arena, const Expr *guard)
{
    const bool is_less = guard->op == OP_LT || guard->op == OP_LE;
    return expr_op_int(arena, OP_SUB,
                       is_less ? expr_sub(arena, guard->a, guard->b)
                               : expr_sub(arena, guard->b, guard->a),
                       guard->op == OP_LE || guard->op == OP_GE);
}

const Expr *guard_for_all(Analyzer *an, const Expr *guard, Domain domain)
{
    Arena *arena = analyzer_arena(an);
    const Interval values = interval_of_expr(an, excess(arena, guard), domain);
    const Expr *all = values.max && !values.empty && !expr_uses_domain(values.max, domain)
                          ? simplify(an, expr_op_int(arena, OP_LT, values.max, 0))
                          : NULL;
    return all && !expr_is_int(all, 0) && can_evaluate_early(an, all) ? all : NULL;
}

const Expr *guard_end(Analyzer *an, const Expr *guard, const Expr *var)
{
    Arena *arena = analyzer_arena(an);
    if (!is_guard(an, guard))
        return NULL;
    const Expr *over = excess(arena, guard), *step = step_along(analyzer_new(arena), over, var);
    if (step->kind != EXPR_INT || step->value <= 0)
        return NULL;
    const Expr *first = expr_subst_var(arena, over, var, expr_constant(arena, var->dtype, 0));
    return simplify(an, expr_ceildiv(arena, expr_negate(arena, first), step));
}

typedef struct {
    Rewriter base;
    Exprs guards;
    Mentions mentions;
} GuardDropper;

static const Expr *drop_guard(Rewriter *r, const Expr *e)
{
    const GuardDropper *d = (const GuardDropper *)r;
    return exprs_find(d->guards, e) >= 0 ? expr_bool(r->arena, true)
           : e->mentions & d->mentions   ? expr_map(r, e)
                                         : e;
}

const Stmt *without_guards(Arena *arena, const Stmt *s, Exprs guards)
{
    GuardDropper d = {{arena, .expr = drop_guard}, .guards = guards};
    EACH (i, guards)
        d.mentions |= guards.items[i]->mentions;
    return rewrite_stmt(&d.base, s);
}
