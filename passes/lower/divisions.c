/* Where the operands cannot be negative, rounding down is what the machine's division does. Each
 * extent is also written as its loop's end less its start, which is how a printer wants it. */
#include "passes/lower/passes.h"

static bool rounds_down(const Expr *e)
{
    return (expr_is_op(e, OP_FLOORDIV) || expr_is_op(e, OP_FLOORMOD)) && dtype_is_integer(e->dtype);
}

static const Expr *truncate_expr(Rewriter *r, const Expr *e)
{
    Analyzer *an = ((Scope *)r)->an;
    const bool is_plain =
        rounds_down(e) && (e->dtype.code == TYPE_UINT ||
                           (e->dtype.lanes == 1 && !expr_reads_memory(e) &&
                            const_bounds(an, e->a).min >= 0 && const_bounds(an, e->b).min >= 0));
    e = e->depth > 1 ? scope_expr_map(r, e) : e;
    return is_plain ? expr_binary(r->arena, e->op == OP_FLOORDIV ? OP_DIV : OP_MOD, e->a, e->b) : e;
}

static const Stmt *truncate_stmt(Rewriter *r, const Stmt *s)
{
    if (s->kind == STMT_FOR && s->loop.min->kind != EXPR_INT) {
        const Expr *end =
            simplify(((Scope *)r)->an, expr_add(r->arena, s->loop.min, s->loop.extent));
        s = loop_over(r->arena, s,
                      (Range){s->loop.min, expr_binary(r->arena, OP_SUB, end, s->loop.min)},
                      s->loop.body);
    }
    return scope_stmt_map(r, s);
}

const Stmt *truncate_divisions(Lowering *l, const Stmt *body)
{
    Scope scope = scope_new(l, truncate_stmt, truncate_expr);
    return truncate_stmt(&scope.base, body);
}
