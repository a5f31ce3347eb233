/* The first let of a variable keeps it. */
#include "ir/lets.h"

#include "ir/base/map.h"
#include "ir/subst.h"
#include "ir/visit.h"

typedef struct {
    Rewriter base;
    Map bound;
} Renamer;

static const Expr *rename_repeats(Rewriter *r, const Expr *e)
{
    Map *bound = &((Renamer *)r)->bound;
    e = expr_map(r, e);
    if (e->kind != EXPR_LET)
        return e;
    if (!map_get(bound, e->a)) {
        map_put(r->arena, bound, e->a, e);
        return e;
    }
    const Expr *fresh = expr_var_with_suffix(r->arena, e->a, "");
    return expr_let(r->arena, fresh, e->b, expr_subst_var(r->arena, e->c, e->a, fresh));
}

const Stmt *stmt_with_distinct_lets(Arena *arena, const Stmt *s)
{
    return rewrite_stmt(&(Renamer){.base = {arena, .expr = rename_repeats}}.base, s);
}
