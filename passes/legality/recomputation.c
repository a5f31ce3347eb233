/* Cells that hold one value after another, like those of a ring or a per-iteration temporary. Who
 * reads such a cell is tied to the iteration in which it does so. */
#include "passes/legality/legality.h"

#include "ir/query.h"

/* Both executions are one instance, reduce axes aside, and agree in any loop that the value uses
 * without going through an axis. */
static bool axes_agree(Dependence *m)
{
    const Access *write = dependence_side(m, 0);
    EACH (i, write->domain) {
        const Expr *var = write->domain.items[i].var;
        bool is_bound = false;
        EACH (j, write->axes)
            is_bound |= expr_uses(write->axes.items[j], var);
        if (!is_bound && expr_uses(write->value, var) && !dependence_agrees(m, var))
            return false;
    }
    EACH (i, write->axes)
        if (write->block->block->axes.items[i].kind != AXIS_REDUCE &&
            !dependence_agrees(m, write->axes.items[i]))
            return false;
    return true;
}

static bool cell_decides_value(Dependence *m)
{
    const Access *write = dependence_side(m, 0);
    return (!access_accumulates(write) && dependence_agrees(m, write->value)) || axes_agree(m);
}

bool cells_decide_values(Arena *arena, Accesses accesses)
{
    EACH (i, accesses) {
        const Access *write = &accesses.items[i];
        if (write->value &&
            !cell_decides_value(dependence_new(arena, write, write, write->lifetime)))
            return false;
    }
    return true;
}

/* The outermost loop, from `outer` on, of which several iterations may store to one cell. */
static const Stmt *repeating_loop(Dependence *m, int outer)
{
    const Access *write = dependence_side(m, 0);
    for (int i = outer; i < write->loops.count; i++)
        if (!dependence_agrees(m, write->domain.items[i].var) &&
            !access_reduces_over(write, write->domain.items[i].var))
            return write->loops.items[i];
    return NULL;
}

/* Two stores, neither an update of what the other left, may reach one cell in different iterations.
 */
static bool take_turns(Arena *arena, const Access *a, const Access *b, int outer)
{
    const int shared = access_shared_loops(a, b);
    if (shared <= outer || access_accumulates(a) || access_accumulates(b))
        return false;
    Dependence *m = dependence_new(arena, a, b, outer);
    Exprs vars = {0};
    for (int i = outer; i < shared; i++)
        PUSH(arena, vars, a->domain.items[i].var);
    return dependence_solve(m, dependence_differs(m, vars)).answer != ANSWER_NEVER;
}

/* The store's block may read cells of an operand before `loop` replaces what they held. */
static bool sees_old_contents(Schedule *s, const Access *write, const Buffer *operand,
                              const Stmt *loop)
{
    const Accesses uses = sch_accesses_to(s, operand);
    Accesses inside = {0};
    bool had_contents = func_has_param(s->state.func, operand);
    EACH (i, uses)
        if (stmts_find(uses.items[i].loops, loop) >= 0)
            PUSH(s->arena, inside, uses.items[i]);
        else
            had_contents |= uses.items[i].is_write;
    for (int i = 0; had_contents && operand != write->buffer && i < inside.count; i++) {
        const Access *read = &inside.items[i];
        if (!read->is_write && read->block == write->block &&
            read_uncovered(s->arena, read, inside, 0).answer != ANSWER_NEVER)
            return true;
    }
    return false;
}

static bool is_recomputable(Schedule *s, const Buffer *buffer, int outer, Buffers *seen)
{
    Arena *arena = s->arena;
    if (buffers_find(*seen, buffer) >= 0)
        return true;
    PUSH(arena, *seen, buffer);
    const Accesses uses = sch_accesses_to(s, buffer);
    EACH (i, uses) {
        const Access *write = &uses.items[i];
        if (!write->value || write->loops.count <= outer)
            continue;
        for (int j = 0; j < i; j++)
            if (uses.items[j].value && take_turns(arena, &uses.items[j], write, outer))
                return false;
        Dependence *m = dependence_new(arena, write, write, outer);
        if (!cell_decides_value(m))
            return false;
        const Stmt *loop = repeating_loop(m, outer);
        Exprs loads = {0};
        if (loop)
            expr_collect_loads(arena, write->value, &loads);
        EACH (j, loads)
            if (stmt_really_writes(loop, loads.items[j]->buffer) &&
                (sees_old_contents(s, write, loads.items[j]->buffer, loop) ||
                 !is_recomputable(s, loads.items[j]->buffer, outer, seen)))
                return false;
    }
    return true;
}

bool recomputes_same_values(Schedule *s, const Buffer *buffer, int outer)
{
    return is_recomputable(s, buffer, outer, &(Buffers){0});
}
