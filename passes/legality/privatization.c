/* When two iterations may touch one cell and yet run in any order. */
#include "passes/legality/internal.h"

#include "ir/analysis/reducer.h"
#include "ir/query.h"
#include "passes/schedule/scope.h"

Accesses distinct_accesses(Arena *arena, Accesses uses)
{
    Accesses distinct = {0};
    EACH (i, uses) {
        const Access *access = &uses.items[i];
        Access *twin = NULL;
        for (int j = 0; j < distinct.count && !twin; j++) {
            Access *other = &distinct.items[j];
            if (other->domain.items == access->domain.items &&
                other->domain.count == access->domain.count &&
                exprs_equal(other->indices, access->indices) &&
                exprs_equal(other->guards, access->guards))
                twin = other;
        }
        if (!twin)
            PUSH(arena, distinct, *access);
        else if (access->is_write && (!twin->is_write || twin->in_init))
            *twin = *access;
    }
    return distinct;
}

bool are_commuting_updates(Arena *arena, const Access *a, const Access *b)
{
    Reducer reducer;
    if (!a->block || a->block != b->block || !exprs_equal(a->indices, b->indices) ||
        !reducer_recognise(arena, a->block->block->body, &reducer) || reducer.order_matters)
        return false;
    /* Regrouping a float sum changes its rounding, which only a reduce axis permits. */
    bool declared = !dtype_is_float(a->buffer->dtype);
    EACH (i, a->block->block->axes)
        declared |= a->block->block->axes.items[i].kind == AXIS_REDUCE;
    return declared;
}

static bool is_used_only_here(const Carried *carried)
{
    const Buffer *buffer = carried->uses.items[0].buffer;
    return !func_has_param(carried->s->state.func, buffer) &&
           sch_accesses_to(carried->s, buffer).count == carried->uses.count;
}

/* A match-buffer is other cells in each instance of its block, though its indices do not show it.
 */
static bool is_matched(Schedule *s, const Access *access, const Buffer *buffer)
{
    const Stmt *owner = access->block ? sch_buffer_owner(s, access->block, buffer) : NULL;
    return owner && buffers_find(owner->block->allocs, buffer) < 0;
}

/* Whichever iteration writes a cell of the buffer, it writes the same value. */
static bool has_one_value_a_cell(const Carried *carried, const Buffer *buffer, int depth)
{
    enum { LONGEST_CHAIN = 16 };
    Arena *arena = carried->s->arena;
    const Accesses uses = accesses_to(arena, carried->footprint->list, buffer);
    EACH (i, uses) {
        const Access *write = &uses.items[i];
        if (!write->is_write)
            continue;
        if (!write->value || depth > LONGEST_CHAIN ||
            !dependence_agrees(dependence_new(arena, write, write, carried->outer), write->value))
            return false;
        for (int j = 0; j < i; j++)
            if (uses.items[j].is_write &&
                dependence_solve(dependence_new(arena, &uses.items[j], write, carried->outer), NULL)
                        .answer != ANSWER_NEVER)
                return false;
        Exprs loads = {0};
        expr_collect_loads(arena, write->value, &loads);
        EACH (j, loads)
            if (loads.items[j]->buffer == buffer ||
                is_matched(carried->s, write, loads.items[j]->buffer) ||
                !has_one_value_a_cell(carried, loads.items[j]->buffer, depth + 1))
                return false;
    }
    return true;
}

bool carried_is_recomputed(const Carried *carried, bool may_be_private)
{
    Schedule *s = carried->s;
    const Buffer *buffer = carried->uses.items[0].buffer;
    if (!has_one_value_a_cell(carried, buffer, 0) &&
        !(may_be_private && is_used_only_here(carried)))
        return false;
    const Access *unproven = NULL;
    EACH (i, carried->uses) {
        const Access *read = &carried->uses.items[i];
        const Answer answer =
            read->is_write ? ANSWER_NEVER
                           : read_uncovered(s->arena, read, carried->uses, carried->level).answer;
        if ((answer >= ANSWER_DATA ||
             (answer == ANSWER_UNDECIDED && access_depends_on_data(read))) &&
            !read->is_opaque)
            return false;
        unproven = answer == ANSWER_NEVER ? unproven : read;
    }
    if (unproven)
        sch_warn(s, "assumes-recomputed", NODES(carried->loop, unproven->stmt),
                 "assuming that each iteration of {0} itself writes every cell of %s that it reads",
                 buffer->name);
    return true;
}
