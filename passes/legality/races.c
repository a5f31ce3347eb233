/* Loops whose iterations run at once: no two may meet at a cell that one of them writes. */
#include "passes/legality/internal.h"

#include "ir/analysis/reducer.h"
#include "ir/query.h"

static bool is_cross_thread_reduction(Arena *arena, const Stmt *loop, const Access *a,
                                      const Access *b)
{
    if (!is_thread_axis(loop->loop.axis) || !a->block || !a->block->block->init)
        return false;
    EACH (i, a->axes)
        if (a->block->block->axes.items[i].kind != AXIS_REDUCE &&
            expr_uses(a->axes.items[i], loop->loop.var))
            return false; /* TVM would add up all the threads, whichever cell each is at */
    return access_reduces_over(a, loop->loop.var) && are_commuting_updates(arena, a, b);
}

static bool var_always_agrees(Arena *arena, Accesses uses, int outer, const Expr *var)
{
    uses = distinct_accesses(arena, uses);
    EACH (i, uses)
        for (int j = i; j < uses.count; j++) {
            const Access *a = &uses.items[i], *b = &uses.items[j];
            if ((a->is_write || b->is_write) &&
                !dependence_agrees(dependence_new(arena, a, b, outer), var))
                return false;
        }
    return true;
}

static bool is_barrier(const Stmt *node)
{
    return node->kind == STMT_EVALUATE && expr_is_call(node->value, BUILTIN_STORAGE_SYNC);
}

static bool synchronises(const Stmt *loop)
{
    return loop->holds & HAS_EFFECT && stmt_has(loop, is_barrier, NULL);
}

/* TVM puts a barrier wherever threads pass values through shared memory, except within one
 * execution of one statement. */
static const Expr *between_barriers(Arena *arena, Dependence *m, int outer)
{
    const Access *access = dependence_side(m, 0);
    const Expr *together = expr_bool(arena, access->stmt == dependence_side(m, 1)->stmt);
    for (int i = outer + 1; i < access->loops.count; i++) {
        const Stmt *loop = access->loops.items[i];
        const Expr *var = access->domain.items[i].var;
        if (loop->kind == STMT_WHILE || !loop_is_concurrent(&loop->loop))
            together = expr_and(arena, together, expr_eq(arena, var, dependence_in_b(m, var)));
    }
    return together;
}

static const char *race_problem(Arena *arena, const Stmt *loop, const Access *a, const Access *b)
{
    const char *name = loop->loop.var->name;
    Reducer reducer;
    if (a->block && a->block == b->block && access_reduces_over(a, loop->loop.var) &&
        reducer_recognise(arena, a->block->block->body, &reducer) && reducer.order_matters)
        return arena_printf(arena,
                            "which of equal values %s keeps depends on the order of loop %s; "
                            "compare the indices too",
                            stmt_label(arena, a->block), name);
    if (loop->loop.kind == LOOP_THREAD)
        return arena_printf(arena, "the threads of loop %s (%s) would race", name,
                            loop->loop.thread);
    return arena_printf(arena, "the iterations of loop %s cannot run at once", name);
}

static bool require_no_race(Schedule *s, const Race *race)
{
    judge_dependence(s, race->dependence, race->solution, race->problem);
    return true;
}

/* Threads that exchange values run side by side, with no copies of a global buffer of their own. */
static bool threads_cooperate(Accesses accesses, const Expr *var)
{
    EACH (i, accesses) {
        const Access *access = &accesses.items[i];
        if (access_reduces_over(access, var) || scope_is_shared(access->buffer->scope))
            return true;
    }
    return false;
}

void find_races(Schedule *s, RaceSearch search)
{
    Arena *arena = s->arena;
    const Stmt *loop = search.loop;
    const Accesses uses = accesses_to(arena, search.footprint->list, search.buffer);
    const Expr *var = loop->loop.var;
    const int outer = uses.count ? domain_find(uses.items[0].domain, var) : -1;
    /* Threads have one copy of shared memory, even if it is allocated inside their loop. */
    const bool is_thread_loop = is_thread_axis(loop->loop.axis);
    const bool one_for_all = is_thread_loop && scope_is_shared(search.buffer->scope);
    if (outer < 0 || (uses.items[0].lifetime > outer && !one_for_all) ||
        var_always_agrees(arena, uses, outer, var))
        return;

    const Carried carried = {s, search.footprint, loop, outer, outer + 1, uses};
    const bool has_barriers =
        search.has_barriers && is_thread_loop && (one_for_all || synchronises(loop));
    const bool is_global_under_threads = is_thread_loop && scope_is_global(search.buffer->scope);
    const bool stays_shared =
        is_global_under_threads && threads_cooperate(search.footprint->list, var);
    bool asked = false;
    EACH (i, uses)
        for (int j = i; j < uses.count; j++) {
            const Access *a = &uses.items[i], *b = &uses.items[j];
            if ((!a->is_write && !b->is_write) || is_cross_thread_reduction(arena, loop, a, b))
                continue;
            Dependence *m = dependence_new(arena, a, b, outer);
            if (dependence_agrees(m, var))
                continue;
            const Expr *differ =
                expr_op(arena, a == b ? OP_LT : OP_NE, var, dependence_in_b(m, var));
            if (has_barriers)
                differ = expr_and(arena, differ, between_barriers(arena, m, outer));
            const Solution solution = dependence_solve(m, differ);
            if (solution.answer == ANSWER_NEVER)
                continue;
            if (!asked && carried_is_recomputed(&carried, !one_for_all && !stays_shared)) {
                s->state.needs_audit |=
                    is_global_under_threads && !carried_is_recomputed(&carried, false);
                return;
            }
            asked = true;
            if (!search.judge(s, &(Race){loop, m, solution, race_problem(arena, loop, a, b)}))
                return;
        }
}

static bool access_uses(const Access *access, const Expr *var)
{
    bool uses = access->value && expr_uses(access->value, var);
    EACH (i, access->indices)
        uses |= expr_uses(access->indices.items[i], var);
    EACH (i, access->guards)
        uses |= expr_uses(access->guards.items[i], var);
    return uses;
}

static bool is_hardware_thread(const Stmt *loop)
{
    return loop->kind == STMT_FOR && loop->loop.kind == LOOP_THREAD &&
           !is_virtual_axis(loop->loop.axis);
}

/* Under a second loop on one thread axis, each thread runs only its own iteration. That does all
 * the work only if every thread would have done the same, and all can see the results. */
static void require_shared_work(Schedule *s, const Access *write, const Stmt *outer,
                                const Stmt *inner)
{
    const StorageScope scope = write->buffer->scope;
    const char *axis = outer->loop.thread;
    if (expr_is_int(outer->loop.extent, 1) && expr_is_int(inner->loop.extent, 1))
        return;
    if (access_uses(write, outer->loop.var))
        refuse_unsafe(s, NODES(outer, inner),
                      "{0} and {1} are both bound to %s, so only their equal iterations would run, "
                      "but %s depends on {0}",
                      axis, access_text(s->arena, write));
    const bool is_uneven = expr_is_int(outer->loop.extent, 1);
    s->state.needs_audit |= is_uneven; /* a later step may put a reader between the two */
    if (!scope_is_global(scope) && is_thread_axis(outer->loop.axis) &&
        !(is_uneven && scope.kind == SCOPE_LOCAL))
        return;
    const Accesses uses = sch_accesses_to(s, write->buffer);
    EACH (i, uses)
        if (!uses.items[i].is_write && stmts_find(uses.items[i].loops, outer) >= 0 &&
            stmts_find(uses.items[i].loops, inner) < 0)
            refuse_unsafe(
                s, NODES(outer, inner),
                "{0} and {1} are both bound to %s, so each thread would write only a part "
                "of %s, and nothing makes %s wait for the others",
                axis, write->buffer->name, access_text(s->arena, &uses.items[i]));
}

void require_threads_nest(Schedule *s, const Stmt *loop, const Footprint *footprint)
{
    for (int i = 0; is_hardware_thread(loop) && i < footprint->list.count; i++) {
        const Access *write = &footprint->list.items[i];
        const int own = stmts_find(write->loops, loop);
        for (int j = 0; write->is_write && j < write->loops.count; j++) {
            const Stmt *other = write->loops.items[j];
            if (j != own && is_hardware_thread(other) && other->loop.axis == loop->loop.axis)
                require_shared_work(s, write, j < own ? other : loop, j < own ? loop : other);
        }
    }
}

void require_concurrent(Schedule *s, const Stmt *loop)
{
    loop = sch_current(s, loop);
    const bool is_unit = expr_is_int(loop->loop.extent, 1);
    if (is_unit && loop->loop.kind != LOOP_THREAD)
        return;
    const Footprint footprint = sch_footprint(s, loop);
    if (!is_unit) {
        const Buffers written = accesses_written(s->arena, footprint.list);
        EACH (i, written)
            find_races(s, (RaceSearch){loop, &footprint, written.items[i], false, require_no_race});
        warn_of_blind_spots(s, &footprint);
    }
    require_threads_nest(s, loop, &footprint);

    Buffers seen = {0};
    for (int i = 0; loop->loop.kind == LOOP_THREAD && i < footprint.list.count; i++) {
        const Buffer *buffer = footprint.list.items[i].buffer;
        if (buffers_find(seen, buffer) < 0)
            require_visible_along(s, buffer, loop->loop.axis);
        PUSH(s->arena, seen, buffer);
    }
}

void require_concurrent_around(Schedule *s, const Stmt *node, const Buffer *buffer)
{
    for (const Stmt *loop = sch_parent(s, node); loop; loop = sch_parent(s, loop)) {
        if (loop->kind != STMT_FOR || !loop_is_concurrent(&loop->loop))
            continue;
        const Footprint footprint = sch_footprint(s, loop);
        find_races(s, (RaceSearch){loop, &footprint, buffer, true, require_no_race});
    }
}
