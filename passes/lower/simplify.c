/* Simplifies indices, bounds and guards, but no arithmetic on data. Loops of one iteration go. */
#include "passes/lower/passes.h"

enum { LARGEST_PROVED = 200 }; /* nodes of a division; a proof at each level costs their square */

/* The simplifier keeps to TVM's text, which leaves `i // n` as it is for `i` in `range(n)`. */
static const Expr *without_proper_fractions(Rewriter *r, const Expr *e)
{
    if (!(e->holds & HAS_DIVISION))
        return e;
    e = expr_map(r, e);
    Arena *arena = r->arena;
    Analyzer *an = ((Scope *)r)->an;
    if (!(expr_is_op(e, OP_FLOORDIV) || expr_is_op(e, OP_FLOORMOD)) || e->b->kind == EXPR_INT ||
        e->size > LARGEST_PROVED)
        return e;
    const Expr *whole = expr_constant(arena, e->dtype, 0), *part = e->a;
    if (expr_is_op(part, OP_ADD) && expr_is_op(part->a, OP_MUL) && part->a->b == e->b)
        whole = part->a->a, part = part->b;
    if (!can_prove(an, expr_lt(arena, part, e->b)) ||
        !can_prove(an, expr_op_int(arena, OP_GE, part, 0)))
        return e;
    return e->op == OP_FLOORDIV ? whole : part;
}

static const Expr *simplify_index(const Scope *scope, const Expr *e)
{
    Scope own = {{scope->base.arena, .expr = without_proper_fractions}, scope->l, scope->an};
    e = simplify(scope->an, e);
    const Expr *plainer = without_proper_fractions(&own.base, e);
    e = plainer == e ? e : simplify(scope->an, plainer);
    const bool always_holds = dtype_equal(e->dtype, DT_BOOL) && can_prove(scope->an, e);
    return always_holds ? expr_bool(scope->base.arena, true) : e;
}

static const Expr *simplify_expr(Rewriter *r, const Expr *e)
{
    Scope *scope = (Scope *)r;
    const bool is_index = dtype_equal(e->dtype, scope->l->index_type) ||
                          (e->kind == EXPR_BINARY && op_is_comparison(e->op) &&
                           dtype_equal(e->a->dtype, scope->l->index_type));
    if (is_index && !expr_reads_memory(e))
        return simplify_index(scope, e);
    e = scope_expr_map(r, e);
    if (e->kind == EXPR_SELECT && e->a->kind == EXPR_INT)
        return e->a->value ? e->b : e->c;
    if (e->kind == EXPR_NOT)
        return expr_not(r->arena, e->a);
    if (e->kind == EXPR_CAST && e->a->kind == EXPR_INT && dtype_is_index(e->dtype) &&
        dtype_holds(e->dtype, e->a->value))
        return expr_convert(r->arena, e->dtype, e->a);
    return e->kind == EXPR_BINARY && (e->op >= OP_AND || is_index) && e->dtype.lanes == 1 &&
                   !(e->holds & HAS_EFFECT)
               ? expr_op(r->arena, e->op, e->a, e->b)
               : e;
}

static const Stmt *simplify_stmt(Rewriter *r, const Stmt *s)
{
    Scope *scope = (Scope *)r;
    if (s->kind == STMT_FOR && expr_is_int(simplify(scope->an, s->loop.extent), 1) &&
        !jumps_out(s->loop.body) && !s->annotations.count) {
        const Subst only = subst_of(r->arena, EXPRS(s->loop.var), EXPRS(s->loop.min));
        return rewrite_stmt(r, stmt_subst(r->arena, s->loop.body, &only));
    }
    return scope_stmt_map(r, s);
}

const Stmt *simplify_within(const Scope *scope, const Stmt *s)
{
    Scope own = {{scope->base.arena, simplify_stmt, simplify_expr, NULL}, scope->l, scope->an};
    return rewrite_stmt(&own.base, s);
}

const Stmt *simplify_indices(Lowering *l, const Stmt *body)
{
    const Scope scope = scope_new(l, NULL, NULL);
    return simplify_within(&scope, body);
}
