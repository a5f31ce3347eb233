/* Where the operands cannot be negative, rounding down is what the machine's division does. */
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

const Stmt *truncate_divisions(Lowering *l, const Stmt *body)
{
    Scope scope = scope_new(l, scope_stmt_map, truncate_expr);
    return stmt_has(body, NULL, rounds_down) ? scope_stmt_map(&scope.base, body) : body;
}
