/* The last step of a row updates only some lanes of a vector of partial results. A load of the
 * whole vector would then stall until both stores had reached the cache, so the update stores all
 * lanes, the others as they were. */
#include "passes/lower/passes.h"

#include "ir/lanes.h"

enum { MOST_STORES_BETWEEN = 32 };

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
    const Expr *lane =
        simplify(an, expr_sub(analyzer_arena(an), first_index(part), first_index(whole)));
    return lane->kind == EXPR_INT && lane->value >= 0 && lane->value <= all - own ? (int)lane->value
                                                                                  : -1;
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
    const Expr *spread = own == 1 ? expr_spread(arena, piece, all)
                                  : expr_shuffle(arena, old->dtype, EXPRS(piece, piece), repeats);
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

static const Stmt *widen_stmt(Rewriter *r, const Stmt *s)
{
    s = stmt_map(r, s);
    if (s->kind != STMT_SEQ)
        return s;
    const Stmts old = stmt_parts(r->arena, s);
    Stmts parts = {0};
    EACH (i, old) {
        const Stmt *part = old.items[i];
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
