/* A division by a size gets a name in the loop that it belongs to. C compilers leave one that
 * stands under a condition in the innermost loop, since they cannot tell that it does not trap. */
#include "passes/lower/passes.h"

typedef struct {
    Rewriter base;
    Scope *scope;
    const Expr *var; /* of the loop */
    Map names;       /* by division */
    Stmts bindings;
} Hoister;

static bool belongs_to_loop(const Hoister *h, const Expr *division)
{
    Arena *arena = h->base.arena;
    if (division->dtype.lanes != 1 || !expr_uses(division, h->var) ||
        !can_evaluate_early(h->scope->an, division))
        return false;
    Exprs vars = {0};
    expr_collect_vars(arena, division, &vars);
    const Exprs sizes = func_symbols(arena, &h->scope->l->func);
    Range range;
    EACH (i, vars)
        if (!analyzer_range(h->scope->an, vars.items[i], &range) &&
            exprs_find(sizes, vars.items[i]) < 0)
            return false;
    return true;
}

static const Expr *name_divisions(Rewriter *r, const Expr *e)
{
    Hoister *h = (Hoister *)r;
    if (!(e->holds & HAS_DIVISION))
        return e;
    const Expr *name = map_get(&h->names, e);
    if (name)
        return name;
    if (!expr_may_divide_by_zero(e) || !belongs_to_loop(h, e))
        return expr_map(r, e);
    name = expr_var(r->arena,
                    expr_is_op(e, OP_DIV) || expr_is_op(e, OP_FLOORDIV) ? "quotient" : "rest",
                    e->dtype);
    map_put(r->arena, &h->names, e, name);
    PUSH(r->arena, h->bindings, stmt_bind(r->arena, name, e));
    return name;
}

static bool is_loop(const Stmt *s)
{
    return s->kind == STMT_FOR;
}

static const Stmt *hoist_in_loops(Rewriter *r, const Stmt *s)
{
    Scope *scope = (Scope *)r;
    if (!(s->holds & HAS_DIVISION))
        return s;
    if (s->kind == STMT_FOR && stmt_has(s->loop.body, is_loop, NULL)) {
        Hoister h = {{r->arena, .expr = name_divisions}, scope, .var = s->loop.var};
        const int mark = scope_enter_loop(scope, &s->loop);
        const Stmt *body = rewrite_stmt(&h.base, s->loop.body);
        analyzer_restore(scope->an, mark);
        PUSH(r->arena, h.bindings, body);
        s = stmt_with_body(r->arena, s, stmt_seq(r->arena, h.bindings));
    }
    return scope_stmt_map(r, s);
}

const Stmt *hoist_divisions(Lowering *l, const Stmt *body)
{
    Scope scope = scope_new(l, hoist_in_loops, NULL);
    return hoist_in_loops(&scope.base, body);
}
