/* Each write is turned into a condition on the read's variables under which it surely came first.
 * If the read can escape them all, single executions of it are put to the exact test: all of them
 * in small loops. */
#include "ir/analysis/uncovered.h"

#include "ir/analysis/coverage.h"
#include "ir/analysis/dependence.h"
#include "ir/analysis/enumerate.h"
#include "ir/base/map.h"
#include "ir/base/text.h"
#include "ir/query.h"
#include "ir/subst.h"

enum { SAMPLES = 12, FAIR_SIZE = 32 };

static Exprs substituted(Arena *arena, Exprs list, const Subst *subst)
{
    Exprs parts = {0};
    EACH (i, list)
        expr_conjuncts(arena, expr_subst(arena, list.items[i], subst), &parts);
    return parts;
}

/* The body of a reduction reads what its init wrote, if the whole reduction is inside the loops. */
static bool follows_own_init(Arena *arena, const Access *read, const Access *write, int shared)
{
    if (!write->in_init || read->in_init || write->block != read->block ||
        !exprs_equal(read->indices, write->indices) || write->guards.count > read->guards.count)
        return false;
    const Axes axes = write->block->block->axes;
    EACH (i, axes)
        if (axes.items[i].kind == AXIS_REDUCE && expr_uses(write->spelled, axes.items[i].var))
            return false;
    Subst starts = {0};
    for (int i = shared; i < write->loops.count; i++)
        subst_add(arena, &starts, write->domain.items[i].var, write->domain.items[i].range.min);
    Analyzer *an = access_analyzer(arena, read);
    EACH (i, write->first)
        if (!can_prove(an, expr_subst(arena, write->first.items[i], &starts)))
            return false;
    Subst first_round = {0};
    Exprs mixed = {0}; /* loops that serve both kinds of axis */
    EACH (i, starts.vars) {
        if (!exprs_use(write->first, starts.vars.items[i]))
            continue;
        const bool is_mixed = exprs_use(write->indices, starts.vars.items[i]);
        if (is_mixed && !expr_is_int(starts.values.items[i], 0))
            return false; /* it has left out the first round of some cells */
        if (is_mixed)
            PUSH(arena, mixed, starts.vars.items[i]);
        else
            subst_add(arena, &first_round, starts.vars.items[i], starts.values.items[i]);
    }
    EACH (i, write->guards) {
        const Expr *guard = write->guards.items[i], *then = expr_subst(arena, guard, &first_round);
        if (exprs_find(read->guards, guard) < 0 || expr_uses_any(guard, mixed) ||
            (then != guard && !can_prove(an, then) &&
             access_solve(arena, read, expr_not(arena, then)).answer != ANSWER_NEVER))
            return false;
    }
    return true;
}

/* The conditions under which `write` has stored the cell of `read`, in this iteration of the loops
 * around both. An init has done so in the first round of its reduce loops. */
static bool write_covers(Arena *arena, const Access *read, Access write, int shared,
                         Exprs *conditions)
{
    const int level = access_shared_loops(read, &write);
    Subst starts = {0};
    UNSHARE(arena, write.domain);
    for (int i = shared; i < write.domain.count; i++) {
        VarRange *loop = &write.domain.items[i];
        loop->range = range_subst(arena, loop->range, &starts);
        if (i < level && exprs_use(write.first, loop->var) && !exprs_use(write.indices, loop->var))
            subst_add(arena, &starts, loop->var, loop->range.min);
    }
    write.guards = substituted(arena, access_conditions(arena, &write), &starts);
    write.first = (Exprs){0};
    Exprs cell = {0};
    EACH (i, read->indices)
        PUSH(arena, cell, expr_var(arena, "x", read->indices.items[i]->dtype));
    if (!cover_conditions(arena, &write, level, cell, conditions))
        return false;
    const Subst at_read = subst_of(arena, cell, read->indices);
    *conditions = substituted(arena, *conditions, &at_read);
    return true;
}

/* Can any write precede the execution of `read` whose variables have the values in `point`? */
static bool may_be_preceded(Arena *arena, const Access *read, Accesses writes, int shared,
                            const Subst *point)
{
    EACH (i, writes) {
        const Access *write = &writes.items[i];
        if (!write->is_write || write->buffer != read->buffer)
            continue;
        const int level = access_shared_loops(read, write), fixed = level < shared ? level : shared;
        Subst outer = {0};
        EACH (j, point->vars)
            if (domain_find(write->domain, point->vars.items[j]) < fixed)
                subst_add(arena, &outer, point->vars.items[j], point->values.items[j]);
        Domain domain = {0};
        for (int j = fixed; j < write->domain.count; j++)
            PUSH(arena, domain,
                 (VarRange){write->domain.items[j].var,
                            range_subst(arena, write->domain.items[j].range, &outer)});

        Exprs conditions = substituted(arena, access_conditions(arena, write), &outer), then = {0},
              now = {0};
        EACH (j, write->indices)
            PUSH(arena, conditions,
                 expr_eq(arena, expr_subst(arena, write->indices.items[j], &outer),
                         expr_subst(arena, read->indices.items[j], point)));
        for (int j = fixed; j < level; j++) {
            PUSH(arena, then, write->domain.items[j].var);
            PUSH(arena, now, expr_subst(arena, read->domain.items[j].var, point));
        }
        PUSH(arena, then, expr_int(arena, DT_INT32, write->order));
        PUSH(arena, now, expr_int(arena, DT_INT32, read->order));
        PUSH(arena, conditions, lexically_before(arena, then, now));
        if (solve(arena, domain, conditions).answer != ANSWER_NEVER)
            return true;
    }
    return false;
}

static Subst point_of(Arena *arena, const Solution *solution)
{
    Subst point = {0};
    EACH (i, solution->vars)
        subst_add(arena, &point, solution->vars.items[i],
                  expr_int(arena, DT_INT64, solution->values.items[i]));
    return point;
}

/* Pushes some of the variables towards the ends of their ranges, and the sizes up, where the
 * solver, which prefers small values, would not look. */
static const Expr *bias(Arena *arena, const Access *read, int sample)
{
    const Expr *condition = expr_bool(arena, true);
    Exprs sizes = {0};
    if (sample % 2)
        access_collect_symbols(arena, read, &sizes);
    EACH (i, sizes)
        if (dtype_is_index(sizes.items[i]->dtype) && sizes.items[i]->dtype.bits >= 32)
            condition =
                expr_and(arena, condition, expr_op_int(arena, OP_GE, sizes.items[i], FAIR_SIZE));
    uint32_t bits = sample == 1 ? UINT32_MAX : (uint32_t)sample * 2654435761U;
    EACH (i, read->domain) {
        const VarRange *v = &read->domain.items[i];
        const Expr *last = expr_op_int(arena, OP_SUB, v->range.extent, 1);
        if (bits >> (31 - i % 32) & 1)
            condition = expr_and(
                arena, condition,
                expr_ge(arena, expr_sub(arena, v->var, v->range.min),
                        sample % 2 ? last : expr_op_int(arena, OP_FLOORDIV, v->range.extent, 2)));
    }
    return condition;
}

/* The cell of an execution, within one iteration of its first `fixed` loops. */
static const char *cell_key(Arena *arena, const Access *access, Point point, int fixed)
{
    Text key = {.arena = arena};
    for (int i = 0; i < fixed + access->indices.count; i++) {
        text_add_int(&key, point[i < fixed ? i : i - fixed + access->domain.count]);
        text_add_char(&key, ' ');
    }
    return text_string(&key);
}

/* Drops the executions in `*reads` that one of `write` precedes. */
static bool drop_covered(Arena *scratch, const Access *read, const Access *write, int shared,
                         const Solution *sizes, Points *reads)
{
    const int level = access_shared_loops(read, write), fixed = level < shared ? level : shared;
    Points writes;
    if (!access_points(scratch, write, sizes->vars, sizes->values.items, &writes))
        return false;
    Map earliest = {0};
    for (int i = writes.count - 1; i >= 0; i--)
        map_put_text(scratch, &earliest, cell_key(scratch, write, writes.items[i], fixed),
                     writes.items[i]);
    int kept = 0;
    EACH (i, *reads) {
        const Point now = reads->items[i];
        const Point then = map_get_text(&earliest, cell_key(scratch, read, now, fixed));
        int at = fixed;
        while (then && at < level && then[at] == now[at])
            at++;
        if (!then || (at < level ? then[at] > now[at] : write->order >= read->order))
            reads->items[kept++] = now;
    }
    reads->count = kept;
    return true;
}

/* The exact answer at the sizes in `*example`, to which it adds the execution that it finds. */
static Answer test_every_execution(Arena *arena, const Access *read, Accesses writes, int shared,
                                   Solution *example)
{
    Arena *scratch = arena_new();
    Points reads;
    bool is_known = access_points(scratch, read, example->vars, example->values.items, &reads);
    for (int i = 0; i < writes.count && is_known && reads.count; i++)
        is_known = drop_covered(scratch, read, &writes.items[i], shared, example, &reads);
    for (int i = 0; is_known && reads.count && i < read->domain.count; i++) {
        PUSH(arena, example->vars, read->domain.items[i].var);
        PUSH(arena, example->values, reads.items[0][i]);
    }
    arena_free(scratch);
    return !is_known ? ANSWER_UNDECIDED : reads.count ? ANSWER_EXAMPLE : ANSWER_NEVER;
}

static Solution search_small_loops(Arena *arena, Access read, Accesses all, int shared)
{
    static const int64_t trials[][3] = {{1, 1, 1}, {2, 3, 2}, {4, 1, 3}, {7, 5, 4}, {13, 13, 13}};
    const Exprs inside = access_in_bounds(arena, &read);
    PUSH_ALL(arena, read.guards, inside);
    Exprs symbols = {0};
    Accesses writes = {0};
    access_collect_symbols(arena, &read, &symbols);
    EACH (i, all)
        if (all.items[i].is_write && all.items[i].buffer == read.buffer) {
            PUSH(arena, writes, all.items[i]);
            access_collect_symbols(arena, &all.items[i], &symbols);
        }
    for (int t = 0; t < COUNT_OF(trials); t++) {
        Solution found = {.vars = symbols};
        EACH (i, symbols)
            PUSH(arena, found.values, trials[t][i % COUNT_OF(trials[t])]);
        found.answer = test_every_execution(arena, &read, writes, shared, &found);
        if (found.answer != ANSWER_NEVER || !symbols.count)
            return found;
    }
    return (Solution){.answer = ANSWER_UNDECIDED};
}

static Solution find_uncovered(Arena *arena, const Access *read, Accesses writes, int shared,
                               const Expr *escapes)
{
    for (int sample = 0; sample < SAMPLES; sample++) {
        const Solution found =
            access_solve(arena, read, expr_and(arena, escapes, bias(arena, read, sample)));
        const Subst point = point_of(arena, &found);
        if (found.answer >= ANSWER_DATA ? !may_be_preceded(arena, read, writes, shared, &point)
                                        : !sample && found.answer == ANSWER_NEVER)
            return found;
        if (sample)
            continue;
        const Solution exact = search_small_loops(arena, *read, writes, shared);
        if (exact.answer != ANSWER_UNDECIDED || found.answer == ANSWER_UNDECIDED)
            return exact;
    }
    return (Solution){.answer = ANSWER_UNDECIDED};
}

Solution read_uncovered(Arena *arena, const Access *read, Accesses writes, int shared)
{
    const Solution never = {.answer = ANSWER_NEVER};
    EACH (i, writes)
        if (writes.items[i].is_write && writes.items[i].buffer == read->buffer &&
            follows_own_init(arena, read, &writes.items[i], shared))
            return never;

    Analyzer *an = access_analyzer(arena, read);
    const Exprs inside = access_in_bounds(arena, read);
    const Expr *escapes = expr_bool(arena, true);
    EACH (i, writes) {
        const Access *write = &writes.items[i];
        Exprs conditions = {0};
        if (!write->is_write || write->buffer != read->buffer || write->order >= read->order ||
            access_shared_loops(read, write) < shared ||
            !write_covers(arena, read, *write, shared, &conditions))
            continue;
        const Expr *covers = expr_bool(arena, true);
        EACH (j, conditions)
            if (exprs_find(inside, conditions.items[j]) < 0 && !can_prove(an, conditions.items[j]))
                covers = expr_and(arena, covers, conditions.items[j]);
        if (expr_is_int(covers, 1))
            return never;
        escapes = expr_and(arena, escapes, expr_not(arena, covers));
    }
    EACH (i, inside)
        escapes = expr_and(arena, escapes, inside.items[i]);
    return find_uncovered(arena, read, writes, shared, escapes);
}
