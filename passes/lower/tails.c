/* Guards leave the tiles that they cannot cut. The loop around such tiles is split into a main part
 * and a tail, or else tests each tile once. Only the unguarded copy is split further, so the code
 * grows by one copy for each level. A guard around a loop's whole body becomes its bound. */
#include "passes/lower/passes.h"

enum { LARGEST_COPIED = 20000 /* nodes */ };

typedef struct {
    Scope scope;
    bool in_tail;
} TailSplitter;

/* A serial loop is one if it spans at most four vectors of floats, counted as 256 bits or more. */
static bool is_tile(const Lowering *l, const Stmt *s)
{
    const int64_t longest = 4 * int_max(l->options.vector_bits, 256) / 32;
    return s->kind == STMT_FOR && s->loop.extent->kind == EXPR_INT &&
           (s->loop.kind == LOOP_VECTORIZED || s->loop.kind == LOOP_UNROLLED ||
            (s->loop.kind == LOOP_SERIAL && s->loop.extent->value <= longest));
}

/* The loops inside `loop` that the guard uses, if there are some, and all are tiles that start
 * where nothing inside decides. A variable that two loops share stands for both ranges. */
static bool tiles_of(const Lowering *l, const Stmt *loop, Stmts definitions, const Expr *guard,
                     Domain *tiles)
{
    Arena *arena = l->arena;
    const Exprs lets =
        find_exprs(arena, loop, (NodeQuery){KIND(EXPR_LET), .mentions = guard->mentions});
    EACH (i, lets)
        if (expr_uses(guard, lets.items[i]->a))
            return false;
    EACH (i, definitions) {
        const Stmt *s = definitions.items[i];
        const Expr *var = s->kind == STMT_FOR ? s->loop.var : s->bind.var;
        if (!expr_uses(guard, var))
            continue;
        if (!is_tile(l, s) || s->loop.min->kind != EXPR_INT || domain_find(*tiles, var) >= 0)
            return false;
        PUSH(arena, *tiles, (VarRange){var, loop_range(s)});
    }
    return tiles->count > 0;
}

static const Stmt *split_body(TailSplitter *t, const Stmt *loop, bool is_tail)
{
    const bool was_tail = t->in_tail;
    t->in_tail |= is_tail;
    loop = simplify_within(&t->scope, loop);
    loop = loop ? scope_stmt_map(&t->scope.base, loop) : NULL;
    t->in_tail = was_tail;
    return loop;
}

/* The first `count` iterations, within those that the loop has. */
static const Expr *clamped_count(Analyzer *an, const Loop *loop, const Expr *end)
{
    Arena *arena = analyzer_arena(an);
    const Expr *count = expr_min(arena, expr_sub(arena, end, loop->min), loop->extent);
    return simplify(an, expr_max(arena, count, expr_constant(arena, count->dtype, 0)));
}

static const Expr *end_of_all(Analyzer *an, Exprs conditions, const Expr *var)
{
    const Expr *end = NULL;
    EACH (i, conditions) {
        const Expr *own = guard_end(an, conditions.items[i], var);
        if (!own)
            return NULL;
        end = end ? expr_min(analyzer_arena(an), end, own) : own;
    }
    return end;
}

static const Stmt *split_loop(TailSplitter *t, const Stmt *s, Exprs guards, Exprs conditions)
{
    Arena *arena = t->scope.base.arena;
    Analyzer *an = t->scope.an;
    const Loop *loop = &s->loop;
    const Stmt *plain = without_guards(arena, loop->body, guards);
    const Expr *end = loop->kind == LOOP_PARALLEL || jumps_out(loop->body)
                          ? NULL
                          : end_of_all(an, conditions, loop->var);
    if (end) {
        const Expr *count = clamped_count(an, loop, end);
        const Range rest = {expr_add(arena, loop->min, count),
                            expr_sub(arena, loop->extent, count)};
        const Stmt *main =
            split_body(t, loop_over(arena, s, (Range){loop->min, count}, plain), false);
        return stmt_seq(arena,
                        STMTS(main, split_body(t, loop_over(arena, s, rest, loop->body), true)));
    }
    const Expr *is_whole = expr_conjunction(arena, conditions);
    const int outside = scope_enter_loop(&t->scope, loop);
    const int inside = scope_assume(&t->scope, is_whole, true);
    plain = rewrite_stmt(&t->scope.base, simplify_within(&t->scope, plain));
    analyzer_restore(an, inside);
    t->in_tail = true;
    const Stmt *guarded = rewrite_stmt(&t->scope.base, loop->body);
    t->in_tail = false;
    analyzer_restore(an, outside);
    return stmt_with_body(arena, s,
                          stmt_if(arena, is_whole, stmt_seq(arena, STMTS(plain)), guarded));
}

/* `if c: for ...`, for a nest of serial loops around `if c` on which `c` does not depend. */
static const Stmt *guard_outside(Analyzer *an, const Stmt *s)
{
    if (s->kind != STMT_FOR || s->loop.kind != LOOP_SERIAL)
        return s;
    Arena *arena = analyzer_arena(an);
    const Stmt *body = guard_outside(an, s->loop.body);
    if (body->kind != STMT_IF || body->branch.otherwise ||
        !can_evaluate_early(an, body->branch.condition) ||
        expr_uses(body->branch.condition, s->loop.var))
        return s;
    return stmt_if(arena, body->branch.condition, stmt_with_body(arena, s, body->branch.then),
                   NULL);
}

/* An unrolled loop keeps its guard, which its copies fold. */
static const Stmt *trimmed(TailSplitter *t, const Stmt *s)
{
    Arena *arena = t->scope.base.arena;
    const Stmt *body = guard_outside(t->scope.an, s->loop.body);
    if (body->kind != STMT_IF || body->branch.otherwise || s->loop.kind == LOOP_UNROLLED)
        return s;
    Exprs conjuncts = {0};
    expr_conjuncts(arena, body->branch.condition, &conjuncts);
    const Expr *extent = s->loop.extent, *rest = expr_bool(arena, true);
    EACH (i, conjuncts) {
        const Expr *end = guard_end(t->scope.an, conjuncts.items[i], s->loop.var);
        if (end)
            extent = expr_min(arena, extent, expr_sub(arena, end, s->loop.min));
        else
            rest = expr_and(arena, rest, conjuncts.items[i]);
    }
    return loop_over(arena, s, (Range){s->loop.min, simplify(t->scope.an, extent)},
                     expr_is_int(rest, 1) ? body->branch.then
                                          : stmt_if(arena, rest, body->branch.then, NULL));
}

static const Stmt *split_stmt(Rewriter *r, const Stmt *s)
{
    TailSplitter *t = (TailSplitter *)r;
    Arena *arena = r->arena;
    if (s->kind != STMT_FOR)
        return scope_stmt_map(r, s);
    s = trimmed(t, s);
    const Exprs all = t->in_tail || s->loop.kind == LOOP_VECTORIZED || s->size > LARGEST_COPIED
                          ? (Exprs){0}
                          : guards_on(t->scope.an, s->loop.body, s->loop.var);
    const Stmts definitions =
        all.count ? find_stmts(arena, s->loop.body,
                               (NodeQuery){.kinds = KIND(STMT_FOR) | KIND(STMT_BIND)})
                  : (Stmts){0};
    Exprs guards = {0}, conditions = {0};
    EACH (i, all) {
        Domain tiles = {0};
        const Expr *condition = tiles_of(t->scope.l, s, definitions, all.items[i], &tiles)
                                    ? guard_for_all(t->scope.an, all.items[i], tiles)
                                    : NULL;
        if (condition) {
            PUSH(arena, guards, all.items[i]);
            PUSH(arena, conditions, condition);
        }
    }
    return guards.count ? split_loop(t, s, guards, conditions) : scope_stmt_map(r, s);
}

const Stmt *split_tails(Lowering *l, const Stmt *body)
{
    TailSplitter t = {.scope = scope_new(l, split_stmt, NULL)};
    return split_stmt(&t.scope.base, body);
}
