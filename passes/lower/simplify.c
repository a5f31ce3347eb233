/* Simplifies indices, bounds and guards, but no arithmetic on data. Loops of one iteration go. */
#include "passes/lower/passes.h"

#include "ir/query.h"

enum { LARGEST_PROVED = 200 }; /* nodes of a division; a proof at each level costs their square */
enum { LARGEST_OFFSET = 1000 };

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

static void assume_not_zero(Analyzer *an, const Expr *divisor)
{
    Arena *arena = analyzer_arena(an);
    if (expr_is_op(divisor, OP_MUL)) {
        assume_not_zero(an, divisor->a);
        assume_not_zero(an, divisor->b);
    } else if (can_prove(an, expr_op_int(arena, OP_GE, divisor, 0))) {
        analyzer_assume(an, expr_op_int(arena, OP_GE, divisor, 1));
    }
}

/* A choice may pass over its divisions, and a cast may wrap their result. */
static bool hides_division(const Expr *e)
{
    return e->kind != EXPR_BINARY && e->holds & HAS_DIVISION;
}

static bool is_remainder(const Expr *e)
{
    return expr_is_op(e, OP_FLOORMOD);
}

/* One by a size takes as long as dozens of additions, and a GPU has no instruction for it. */
static int cost_of_divisions(Arena *arena, const Expr *e)
{
    enum { BY_SIZE = 8 };
    const Exprs parts = find_subexprs(arena, e, (NodeQuery){.kinds = KIND(EXPR_BINARY)});
    Exprs divisions = {0};
    int cost = 0;
    EACH (i, parts)
        if (expr_is_division(parts.items[i]) && exprs_find(divisions, parts.items[i]) < 0) {
            PUSH(arena, divisions, parts.items[i]);
            cost += expr_may_divide_by_zero(parts.items[i]) ? BY_SIZE : 1;
        }
    return cost;
}

/* A fused loop or a reshape is taken apart by divisions that an offset often undoes:
 * f // n * n * m + f % n * m is f * m. One remainder by a constant is not worth the bound that goes
 * with it. */
static const Expr *with_fewer_divisions(Analyzer *an, const Expr *e)
{
    if (!dtype_equal(e->dtype, DT_INT64) || e->size > LARGEST_OFFSET ||
        !(e->holds & HAS_DIVISION || expr_has(e, is_remainder)) || expr_has(e, hides_division))
        return e;
    Arena *arena = analyzer_arena(an);
    const Exprs by_sizes = divisions_by_sizes(arena, e);
    const int cost = cost_of_divisions(arena, e);
    if (cost < 2)
        return e;
    const int mark = analyzer_mark(an);
    EACH (i, by_sizes)
        assume_not_zero(an, by_sizes.items[i]->b);
    const Expr *joined = cancel_digits(an, e);
    analyzer_restore(an, mark);
    if (cost_of_divisions(arena, joined) > cost - 2)
        return e;
    joined = simplify(an, joined);
    return joined->size < e->size ? joined : e;
}

static const Expr *simplify_index(const Scope *scope, const Expr *e)
{
    Scope own = {{scope->base.arena, .expr = without_proper_fractions}, scope->l, scope->an};
    e = simplify(scope->an, e);
    const Expr *plainer = without_proper_fractions(&own.base, e);
    e = plainer == e ? e : simplify(scope->an, plainer);
    e = with_fewer_divisions(scope->an, e);
    const bool always_holds = dtype_equal(e->dtype, DT_BOOL) && can_prove(scope->an, e);
    return always_holds ? expr_bool(scope->base.arena, true) : e;
}

/* TVM widens data to compare it with an int64 constant, as in the 0 < int64(mask) of a `where`.
 * Vectors of the narrow type have more lanes. */
static const Expr *compared_unwidened(Arena *arena, const Expr *e)
{
    const bool cast_is_first = e->a->kind == EXPR_CAST;
    const Expr *cast = cast_is_first ? e->a : e->b, *limit = cast_is_first ? e->b : e->a;
    if (cast->kind != EXPR_CAST || limit->kind != EXPR_INT || !dtype_equal(cast->dtype, DT_INT64))
        return e;
    const Expr *data = cast->a;
    if (dtype_equal(data->dtype, DT_BOOL))
        return limit->value == 0 && e->op == (cast_is_first ? OP_GT : OP_LT) ? data : e;
    if (!dtype_is_integer(data->dtype) || data->dtype.bits >= 64 ||
        !dtype_holds(data->dtype, limit->value))
        return e;
    limit = expr_int(arena, data->dtype, limit->value);
    return expr_binary(arena, e->op, cast_is_first ? data : limit, cast_is_first ? limit : data);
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
    if (e->kind == EXPR_BINARY && op_is_comparison(e->op) && e->holds & HAS_LOAD)
        return compared_unwidened(r->arena, e);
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
