/* The last step of a row updates only some lanes of a vector of partial results. A load of the
 * whole vector would then stall until both stores had reached the cache, so the update stores all
 * lanes, the others as they were. */
#include "passes/lower/passes.h"

#include "ir/lanes.h"

enum { MOST_STORES_BETWEEN = 32, MOST_ITERATIONS = 3 };

/* Where a store to neighbouring cells starts, or NULL. */
static const Expr *first_index(const Stmt *store)
{
    const Expr *index = store->store.indices.items[0];
    index = index->kind == EXPR_RAMP && expr_is_int(index->b, 1) ? index->a : index;
    return index->dtype.lanes == 1 && is_arithmetic(index) ? index : NULL;
}

static bool is_update(Arena *arena, const Stmt *store)
{
    const Expr *cell = expr_load(arena, store->store.buffer, store->store.indices);
    return cell->dtype.bits >= 32 && store->store.buffer->dtype.lanes == 1 && first_index(store) &&
           !(store->holds & HAS_EFFECT) && exprs_find(stmt_loads(arena, store), cell) >= 0;
}

/* The lane of the wider store `whole` at which `part` starts, if it lies within that; or -1. */
static int lane_within(Analyzer *an, const Stmt *part, const Stmt *whole)
{
    const int own = part->store.value->dtype.lanes, all = whole->store.value->dtype.lanes;
    if (whole->store.buffer != part->store.buffer || all <= own || !first_index(whole))
        return -1;
    const Expr *start = first_index(whole);
    if (!can_prove_divisible(an, start, expr_int(analyzer_arena(an), start->dtype, all)))
        return -1; /* it may overlap its neighbour, whose next load would stall */
    const Expr *lane = simplify(an, expr_sub(analyzer_arena(an), first_index(part), start));
    return lane->kind == EXPR_INT && lane->value >= 0 && lane->value <= all - own ? (int)lane->value
                                                                                  : -1;
}

/* By doublings: gcc takes a vector through memory to make it four times as long. */
static const Expr *repeated(Arena *arena, const Expr *piece, int lanes)
{
    while (piece->dtype.lanes * 2 < lanes)
        piece = expr_lanes_from(arena, dtype_with_lanes(piece->dtype, piece->dtype.lanes * 2),
                                EXPRS(piece, piece), 0);
    return piece;
}

static const Stmt *store_all_lanes(Arena *arena, const Stmt *part, const Stmt *whole, int first)
{
    const Expr *old = expr_load(arena, whole->store.buffer, whole->store.indices);
    const Expr *piece = expr_var(arena, "piece", part->store.value->dtype);
    const int own = piece->dtype.lanes, all = old->dtype.lanes;
    Ints repeats = {0}, picks = {0};
    for (int lane = 0; lane < all; lane++) {
        PUSH(arena, repeats, (lane + (all - first)) % all % own);
        PUSH(arena, picks, lane >= first && lane < first + own ? all + lane : lane);
    }
    const Expr *half = own == 1 ? NULL : repeated(arena, piece, all);
    const Expr *spread = half ? expr_shuffle(arena, old->dtype, EXPRS(half, half), repeats)
                              : expr_spread(arena, piece, all);
    const Expr *merged = expr_shuffle(arena, old->dtype, EXPRS(old, spread), picks);
    return stmt_store(arena, old->buffer, old->args,
                      expr_let(arena, piece, part->store.value, merged));
}

/* This thread has just stored the other lanes, so they are set, and no other thread has them. */
static const Stmt *widened(Scope *scope, Stmts before, const Stmt *store)
{
    Arena *arena = scope->base.arena;
    for (int i = before.count - 1; i >= 0 && i >= before.count - MOST_STORES_BETWEEN; i--) {
        const Stmt *whole = before.items[i];
        if (whole->kind != STMT_STORE || whole->holds & HAS_EFFECT)
            break;
        const int lane = first_index(store) ? lane_within(scope->an, store, whole) : -1;
        if (lane >= 0)
            return is_update(arena, store) ? store_all_lanes(arena, store, whole, lane) : store;
    }
    return store;
}

/* The few iterations that fill no vector, each widened; false if one of them is not. */
static bool add_widened_iterations(Scope *scope, Stmts *parts, const Stmt *s)
{
    Arena *arena = scope->base.arena;
    if (s->kind != STMT_FOR || s->loop.kind != LOOP_SERIAL || s->loop.body->kind != STMT_STORE ||
        s->loop.extent->kind != EXPR_INT || s->loop.extent->value > MOST_ITERATIONS)
        return false;
    const int count = parts->count;
    for (int64_t i = 0; i < s->loop.extent->value; i++) {
        const Stmt *store = nth_iteration(arena, s, i);
        const Stmt *wide = widened(scope, *parts, store);
        if (wide == store) {
            TRUNCATE(*parts, count);
            return false;
        }
        PUSH(arena, *parts, wide);
    }
    return true;
}

static const Stmt *widen_stmt(Rewriter *r, const Stmt *s)
{
    s = stmt_map(r, s);
    if (s->kind != STMT_SEQ)
        return s;
    const Stmts old = stmt_parts(r->arena, s);
    Stmts parts = {0};
    EACH (i, old) {
        const Stmt *part = old.items[i];
        if (add_widened_iterations((Scope *)r, &parts, part))
            continue;
        part = part->kind == STMT_STORE ? widened((Scope *)r, parts, part) : part;
        PUSH(r->arena, parts, part);
    }
    return stmt_seq(r->arena, parts);
}

const Stmt *widen_partial_updates(Lowering *l, const Stmt *body)
{
    Scope scope = scope_new(l, widen_stmt, NULL);
    return widen_stmt(&scope.base, body);
}
