/* Rewriting with the facts of the loops and conditions around each node. */
#include "passes/lower/passes.h"

#include "ir/analysis/premises.h"

Scope scope_new(Lowering *l, const Stmt *(*stmt)(Rewriter *, const Stmt *),
                const Expr *(*expr)(Rewriter *, const Expr *))
{
    const Scope scope = {{l->arena, stmt, expr, NULL}, l, analyzer_new(l->arena)};
    EACH (i, l->facts)
        analyzer_assume(scope.an, l->facts.items[i]);
    return scope;
}

int scope_enter_loop(Scope *scope, const Loop *loop)
{
    const int mark = analyzer_mark(scope->an);
    if (expr_reads_memory(loop->min))
        return mark;
    if (expr_reads_memory(loop->extent))
        analyzer_assume(scope->an, expr_ge(scope->base.arena, loop->var, loop->min));
    else /* which also knows that each part of a fused loop runs */
        premises_with((Premises){.an = scope->an},
                      LIST_LITERAL(Domain, VarRange, {loop->var, {loop->min, loop->extent}}),
                      (Exprs){0});
    if (loop->min->kind != EXPR_INT) { /* a tail may end at a constant, wherever it starts */
        Arena *arena = scope->base.arena;
        const Expr *end = simplify(scope->an, expr_add(arena, loop->min, loop->extent));
        if (end->kind == EXPR_INT)
            analyzer_assume(scope->an, expr_lt(arena, loop->var, end));
    }
    return mark;
}

int scope_assume(Scope *scope, const Expr *condition, bool truth)
{
    Arena *arena = scope->base.arena;
    const int mark = analyzer_mark(scope->an);
    Exprs parts = {0};
    if (condition->dtype.lanes == 1)
        expr_conjuncts(arena, truth ? condition : expr_not(arena, condition), &parts);
    EACH (i, parts)
        if (!expr_reads_memory(parts.items[i]))
            analyzer_assume(scope->an, parts.items[i]);
    return mark;
}

static const Stmt *map_arm(Scope *scope, const Stmt *arm, const Expr *condition, bool truth)
{
    if (!arm || expr_is_int(condition, !truth))
        return NULL;
    const int mark = scope_assume(scope, condition, truth);
    arm = rewrite_stmt(&scope->base, arm);
    analyzer_restore(scope->an, mark);
    return is_empty(arm) ? NULL : arm;
}

static const Stmt *map_if(Scope *scope, const Stmt *s)
{
    Arena *arena = scope->base.arena;
    Stmt copy = *s;
    const Expr *condition = copy.branch.condition = rewrite_expr(&scope->base, s->branch.condition);
    const Stmt *then = map_arm(scope, s->branch.then, condition, true);
    copy.branch.otherwise = map_arm(scope, s->branch.otherwise, condition, false);
    if (condition->kind == EXPR_INT || (!then && !copy.branch.otherwise && !condition->holds))
        return then ? then : copy.branch.otherwise;
    copy.branch.then = then ? then : stmt_seq(arena, (Stmts){0});
    return stmt_new(arena, copy);
}

static const Stmt *map_loop(Scope *scope, const Stmt *s)
{
    Loop loop = s->loop;
    loop.min = rewrite_expr(&scope->base, loop.min);
    loop.extent = rewrite_expr(&scope->base, loop.extent);
    if (loop.extent->kind == EXPR_INT && loop.extent->value <= 0)
        return NULL;
    const int mark = scope_enter_loop(scope, &loop);
    loop.body = rewrite_stmt(&scope->base, loop.body);
    analyzer_restore(scope->an, mark);
    return is_empty(loop.body) ? NULL : stmt_with_loop(scope->base.arena, s, loop);
}

const Stmt *scope_stmt_map(Rewriter *scope, const Stmt *s)
{
    return s->kind == STMT_IF    ? map_if((Scope *)scope, s)
           : s->kind == STMT_FOR ? map_loop((Scope *)scope, s)
                                 : stmt_map(scope, s);
}

static const Expr *map_value(Scope *scope, const Expr *e, const Expr *condition, bool truth)
{
    if (e->depth == 1)
        return rewrite_expr(&scope->base, e);
    const int mark = scope_assume(scope, condition, truth);
    e = rewrite_expr(&scope->base, e);
    analyzer_restore(scope->an, mark);
    return e;
}

const Expr *scope_expr_map(Rewriter *scope, const Expr *e)
{
    if (!expr_is_call(e, BUILTIN_IF_THEN_ELSE))
        return expr_map(scope, e);
    const Expr *condition = rewrite_expr(scope, e->args.items[0]);
    if (condition->kind == EXPR_INT)
        return rewrite_expr(scope, e->args.items[condition->value ? 1 : 2]);
    const Expr *yes = map_value((Scope *)scope, e->args.items[1], condition, true);
    return expr_if_then_else(scope->arena, condition, yes,
                             map_value((Scope *)scope, e->args.items[2], condition, false));
}
