/* Loops in another order: no two executions that meet at a cell may change places. */
#include "passes/legality/internal.h"

#include "ir/query.h"
#include "ir/subst.h"
#include "passes/schedule/scope.h"

/* The variables that may differ between the two executions. */
static Exprs differing(Arena *arena, Dependence *m, Exprs vars)
{
    Exprs list = {0};
    EACH (i, vars)
        if (!dependence_agrees(m, vars.items[i]))
            PUSH(arena, list, vars.items[i]);
    return list;
}

static const Expr *runs_first(Arena *arena, Dependence *m, Exprs vars, bool a_first)
{
    Exprs in_b = {0};
    EACH (i, vars)
        PUSH(arena, in_b, dependence_in_b(m, vars.items[i]));
    return a_first ? lexically_before(arena, vars, in_b) : lexically_before(arena, in_b, vars);
}

/* Updates commute, but not with the init that starts another reduction into the same cell: one at
 * other spatial axes, or in another round of a loop that no axis uses. */
static const Expr *in_different_reductions(Arena *arena, Dependence *m, Exprs vars)
{
    const Access *access = dependence_side(m, 0);
    const Block *block = access->block->block;
    Exprs identity = {0};
    for (int i = 0; block->init && i < block->axes.count; i++)
        if (block->axes.items[i].kind != AXIS_REDUCE)
            PUSH(arena, identity, access->axes.items[i]);
    for (int i = 0; block->init && i < vars.count; i++)
        if (!access_reduces_over(access, vars.items[i]))
            PUSH(arena, identity, vars.items[i]);
    return dependence_differs(m, identity);
}

static bool is_remainder(const Expr *e)
{
    return expr_is_op(e, OP_FLOORMOD);
}

/* A loop that was fused with one that no axis uses comes to the start of its axis several times. */
static bool starts_again(Arena *arena, const Access *init)
{
    bool wraps = false;
    EACH (i, init->first)
        wraps |= expr_has(init->first.items[i], is_remainder);
    if (!wraps)
        return false;
    Access start = *init;
    start.guards = access_conditions(arena, init);
    Dependence *m = dependence_new(arena, &start, &start, 0);
    const Expr *others_agree = expr_bool(arena, true), *differs = expr_bool(arena, false);
    EACH (i, init->domain) {
        const Expr *var = init->domain.items[i].var;
        if (dependence_agrees(m, var))
            continue;
        const Expr *same = expr_eq(arena, var, dependence_in_b(m, var));
        if (access_reduces_over(init, var))
            differs = expr_or(arena, differs, expr_not(arena, same));
        else
            others_agree = expr_and(arena, others_agree, same);
    }
    return dependence_solve(m, expr_and(arena, others_agree, differs)).answer >= ANSWER_DATA;
}

/* Its loops serve reduce axes alone, which start where they do: so it comes first in any order. */
static bool init_always_leads(Arena *arena, const Access *init)
{
    Subst starts = {0};
    EACH (i, init->domain) {
        const VarRange loop = init->domain.items[i];
        if (!access_reduces_over(init, loop.var))
            continue;
        EACH (j, init->indices)
            if (expr_uses(init->indices.items[j], loop.var))
                return false;
        subst_add(arena, &starts, loop.var, loop.range.min);
    }
    Analyzer *an = analyzer_new(arena);
    EACH (i, init->first)
        if (!can_prove(an, expr_subst(arena, init->first.items[i], &starts)))
            return false;
    return !starts_again(arena, init);
}

/* The condition under which the two executions change places and that matters. */
static const Expr *swap_condition(Arena *arena, Dependence *m, Exprs old_order, Exprs new_order)
{
    const Access *a = dependence_side(m, 0), *b = dependence_side(m, 1);
    const Exprs before = differing(arena, m, old_order), after = differing(arena, m, new_order);
    if (exprs_equal(before, after))
        return expr_bool(arena, false);
    const bool is_start_and_update = a->in_init && !b->in_init && !init_always_leads(arena, a);
    const Expr *matters = !is_start_and_update && are_commuting_updates(arena, a, b)
                              ? in_different_reductions(arena, m, before)
                              : expr_bool(arena, true);
    if (expr_is_int(matters, 0))
        return matters;
    const Expr *swapped =
        expr_and(arena, runs_first(arena, m, before, true), runs_first(arena, m, after, false));
    if (a != b)
        swapped = expr_or(arena, swapped,
                          expr_and(arena, runs_first(arena, m, before, false),
                                   runs_first(arena, m, after, true)));
    return expr_and(arena, matters, swapped);
}

static bool keeps_every_order(const Carried *carried, Exprs old_order, Exprs new_order)
{
    Arena *arena = carried->s->arena;
    Accesses uses = {0};
    EACH (i, carried->uses) {
        const Access *init = &carried->uses.items[i];
        if (init->in_init && init->is_write && !init_always_leads(arena, init))
            PUSH(arena, uses, *init);
    }
    const Accesses distinct = distinct_accesses(arena, carried->uses);
    PUSH_ALL(arena, uses, distinct);
    EACH (i, uses)
        for (int j = i; j < uses.count; j++) {
            const Access *a = &uses.items[i], *b = &uses.items[j];
            if (!a->is_write && !b->is_write)
                continue;
            Dependence *m = dependence_new(arena, a, b, carried->outer);
            if (dependence_solve(m, swap_condition(arena, m, old_order, new_order)).answer !=
                ANSWER_NEVER)
                return false;
        }
    return true;
}

static void require_order_kept(const Carried *carried, Exprs old_order, Exprs new_order)
{
    Arena *arena = carried->s->arena;
    const Accesses uses = carried->uses;
    if (keeps_every_order(carried, old_order, new_order) || carried_is_recomputed(carried, true))
        return;
    EACH (i, uses)
        for (int j = i; j < uses.count; j++) {
            const Access *a = &uses.items[i], *b = &uses.items[j];
            if (!a->is_write && !b->is_write)
                continue;
            Dependence *m = dependence_new(arena, a, b, carried->outer);
            require_no_dependence(
                carried->s, m, swap_condition(arena, m, old_order, new_order),
                "the new order would swap two iterations that depend on each other");
        }
}

void require_reorderable(Schedule *s, Stmts nest, Stmts reordered)
{
    const Footprint footprint = sch_footprint(s, nest.items[0]);
    const Exprs old_order = loop_vars(s->arena, nest), new_order = loop_vars(s->arena, reordered);
    const Buffers written = accesses_written(s->arena, footprint.list);
    EACH (i, written) {
        const Accesses uses = accesses_to(s->arena, footprint.list, written.items[i]);
        const int outer = domain_find(LAST(uses).domain, old_order.items[0]);
        if (LAST(uses).lifetime <= outer)
            require_order_kept(
                &(Carried){s, &footprint, LAST(nest), outer, outer + nest.count, uses}, old_order,
                new_order);
    }
    warn_of_blind_spots(s, &footprint);
}

static bool defines_what_is_used(const Stmt *definition, const Stmt *user)
{
    if (definition->kind == STMT_BIND)
        return stmt_uses(user, definition->bind.var);
    return (definition->kind == STMT_ALLOC || definition->kind == STMT_DECL) &&
           stmt_uses_buffer(user, definition->buffer);
}

void require_passable(Schedule *s, const Stmt *parent, const Stmt *moved, const Stmt *crossed)
{
    if (defines_what_is_used(crossed, moved) || crossed->holds & HAS_JUMP)
        refuse_unsafe(s, NODES(moved, crossed),
                      "{0} would move past a statement that it depends on");
    const char *problem = arena_printf(s->arena, "%s would move past %s",
                                       stmt_label(s->arena, moved), stmt_label(s->arena, crossed));
    require_independent(s, sch_footprint_in(s, parent, moved), sch_footprint_in(s, parent, crossed),
                        loops_down_to(s, parent), problem);
}

typedef struct {
    Stmts loops;
    int position; /* among its siblings */
    Footprint footprint;
    Mentions used, written;
} Merged;

static Merged merged_nest(Schedule *s, Stmts loops)
{
    const Stmt *top = loops.items[0];
    Merged nest = {loops, stmts_find(stmt_parts(s->arena, stmt_body(sch_parent(s, top))), top),
                   sch_footprint(s, top), 0, 0};
    EACH (i, nest.footprint.list) {
        const Access *access = &nest.footprint.list.items[i];
        nest.used |= access->buffer->mention;
        nest.written |= access->is_write ? access->buffer->mention : 0;
    }
    return nest;
}

static void require_same_order(Schedule *s, const Merged *first, const Merged *second)
{
    Arena *arena = s->arena;
    EACH (i, first->footprint.list)
        EACH (j, second->footprint.list) {
            const Access *x = &first->footprint.list.items[i],
                         *y = &second->footprint.list.items[j];
            if (x->buffer != y->buffer || !(x->is_write || y->is_write))
                continue;
            const Expr *second_is_earlier = lexically_before(arena, loop_vars(arena, second->loops),
                                                             loop_vars(arena, first->loops));
            const int outer = domain_find(x->domain, first->loops.items[0]->loop.var);
            require_no_dependence(s, dependence_new(arena, x, y, outer),
                                  first->position < second->position
                                      ? second_is_earlier
                                      : expr_not(arena, second_is_earlier),
                                  "merging would swap two accesses that depend on each other");
        }
}

void require_mergeable(Schedule *s, const Stmts *nests, int count)
{
    Merged *merged = NEW_ARRAY(s->arena, Merged, count);
    for (int i = 0; i < count; i++) {
        merged[i] = merged_nest(s, nests[i]);
        for (int j = 0; j < i; j++)
            if ((merged[j].written & merged[i].used) | (merged[j].used & merged[i].written))
                require_same_order(s, &merged[j], &merged[i]);
    }
    for (int i = 0; i < count; i++)
        warn_of_blind_spots(s, &merged[i].footprint);
}
