/* x / d becomes (x * SCALE) * (1 / SCALE / d), where x is exp(min(0, ...)) and so at most 1.
 *
 * The scale keeps the reciprocal of a subnormal d finite. */
#include "passes/primitives/reciprocals.h"

#include "ir/base/map.h"
#include "ir/fold.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/validate/validate.h"

#define SCALE 0x1p24

typedef struct {
    Rewriter base;
    Map holds_shares; /* by temporary: not NULL if all its stores are such values */
    Exprs varying;    /* the innermost loop's variable, and what is bound to it */
} Sharer;

static bool is_clamped_exp(const Expr *e)
{
    const Expr *x = expr_is_call(e, BUILTIN_EXP) ? e->args.items[0] : NULL;
    return x && expr_is_op(x, OP_MIN) && x->a->kind == EXPR_FLOAT && x->a->real == 0;
}

static bool is_share(const Sharer *sharer, const Expr *e)
{
    return dtype_equal(e->dtype, DT_FLOAT32) &&
           (is_clamped_exp(e) ||
            (e->kind == EXPR_LOAD && map_get(&sharer->holds_shares, e->buffer)));
}

static const Expr *share_expr(Rewriter *r, const Expr *e)
{
    const Sharer *sharer = (Sharer *)r;
    e = e->holds & HAS_LOAD ? expr_map(r, e) : e;
    if (!expr_is_op(e, OP_DIV) || !is_share(sharer, e->a) ||
        !expr_uses_any(e->a, sharer->varying) || expr_uses_any(e->b, sharer->varying))
        return e;
    Arena *arena = r->arena;
    return expr_mul(arena, expr_mul(arena, e->a, expr_float(arena, e->dtype, SCALE)),
                    expr_op(arena, OP_DIV, expr_float(arena, e->dtype, 1 / SCALE), e->b));
}

static const Stmt *share_stmt(Rewriter *r, const Stmt *s)
{
    Sharer *sharer = (Sharer *)r;
    const Exprs outer = sharer->varying;
    if (s->kind == STMT_FOR && !expr_is_int(s->loop.extent, 1)) {
        sharer->varying = (Exprs){0};
        PUSH(r->arena, sharer->varying, s->loop.var);
    }
    for (int i = 0; s->kind == STMT_BLOCK && i < s->block->axes.count; i++)
        if (expr_uses_any(s->block->axes.items[i].value, outer))
            PUSH(r->arena, sharer->varying, s->block->axes.items[i].var);
    s = stmt_map(r, s);
    sharer->varying = outer;
    return s;
}

static bool has_matches(const Stmt *s)
{
    return s->kind == STMT_BLOCK && s->block->matches.count;
}

const Stmt *cheapen_softmaxes(Arena *arena, const Func *func, const Stmt *old)
{
    const Stmt *tree = clamp_nonpositive_exponents(arena, func, old);
    if (tree == old)
        return old;
    const Stmt *whole = old == func->body ? tree : stmt_replace(arena, func->body, old, tree);
    if (stmt_has(whole, has_matches, NULL))
        return tree;
    Sharer sharer = {.base = {arena, share_stmt, share_expr, NULL}};
    const Stmts stores = stmt_stores(arena, whole);
    Map holds_others = {0};
    EACH (i, stores)
        if (!is_clamped_exp(stores.items[i]->store.value))
            map_put(arena, &holds_others, stores.items[i]->store.buffer, &sharer);
    EACH (i, stores) {
        const Buffer *buffer = stores.items[i]->store.buffer;
        if (!map_get(&holds_others, buffer) && !func_has_param(func, buffer) && !buffer->data &&
            !stmt_takes_address(whole, buffer))
            map_put(arena, &sharer.holds_shares, buffer, &sharer);
    }
    return rewrite_stmt(&sharer.base, tree);
}
