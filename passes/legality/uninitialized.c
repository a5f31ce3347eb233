/* Whether a cell that nothing writes makes its way into a parameter.
 *
 * Tiles often compute more than is used, from cells that hold nothing. So the search starts at the
 * stores to parameters, and goes back through temporaries to just the executions that they need. */
#include "passes/legality/internal.h"

#include "ir/query.h"
#include "ir/subst.h"

enum { MOST_TEMPORARIES = 8, MOST_READS = 200 };

typedef struct {
    Schedule *s;
    Accesses all;
    int reads_left;
    UnwrittenRead found;
} Search;

/* The reads that come before a store in one execution of its block, or else of its statement. */
static Accesses operands_of(const Search *search, int store)
{
    const Access *write = &search->all.items[store];
    Accesses reads = {0};
    for (int i = store - 1; i >= 0; i--) {
        const Access *read = &search->all.items[i];
        if (read->stmt != write->stmt && (!write->block || read->block != write->block))
            break;
        const bool is_named = read->stmt->kind == STMT_BIND && read->in_init == write->in_init &&
                              read->loops.count == write->loops.count &&
                              access_shared_loops(read, write) == write->loops.count;
        if (!read->is_write && !read->is_opaque && (read->stmt == write->stmt || is_named) &&
            read->buffer != write->buffer && expr_uses_buffer(write->value, read->buffer))
            PUSH(search->s->arena, reads, *read);
    }
    return reads;
}

/* No later execution replaces what an earlier one stored; the terms of a reduction all count. */
static bool stores_once(Arena *arena, const Access *write)
{
    Dependence *m = dependence_new(arena, write, write, write->lifetime);
    for (int i = write->lifetime; i < write->domain.count; i++) {
        const Expr *var = write->domain.items[i].var;
        if (!dependence_agrees(m, var) &&
            !(access_accumulates(write) && access_reduces_over(write, var)))
            return false;
    }
    return true;
}

/* `operand`, in those executions of `write` that store a cell which `reader` reads. */
static Access needed_by(Arena *arena, Access operand, const Access *write, Access reader)
{
    Subst apart = {0};
    for (int i = write->lifetime; i < reader.domain.count; i++) {
        const VarRange loop = reader.domain.items[i];
        const Expr *var = expr_var_with_suffix(arena, loop.var, "");
        subst_add(arena, &apart, loop.var, var);
        PUSH(arena, operand.domain, (VarRange){var, range_subst(arena, loop.range, &apart)});
    }
    const Exprs conditions = exprs_subst(arena, access_conditions(arena, &reader), &apart);
    PUSH_ALL(arena, operand.guards, conditions);
    EACH (d, write->indices)
        PUSH(arena, operand.guards,
             expr_eq(arena, write->indices.items[d],
                     expr_subst(arena, reader.indices.items[d], &apart)));
    return operand;
}

/* An execution of `read` at a cell that no store reaches, even later. */
static Solution never_written(Arena *arena, Access read, Accesses uses)
{
    Accesses writes = {0};
    EACH (i, uses)
        if (uses.items[i].is_write) {
            PUSH(arena, writes, uses.items[i]);
            detach_loops(arena, &LAST(writes), read.lifetime);
            LAST(writes).order = -1;
        }
    return read_uncovered(arena, &read, writes, read.lifetime);
}

/* The first store and the updates that build on it; none, if one store may replace another. */
static Accesses lasting_writes(Arena *arena, Accesses uses)
{
    Accesses writes = {0};
    EACH (i, uses) {
        const Access *write = &uses.items[i];
        if (!write->is_write)
            continue;
        if (writes.count && !access_accumulates(write))
            return (Accesses){0};
        PUSH(arena, writes, *write);
    }
    return writes;
}

static bool follow(Search *search, Access read, bool is_final, int depth)
{
    Arena *arena = search->s->arena;
    if (func_has_param(search->s->state.func, read.buffer) || read.buffer->data ||
        access_depends_on_data(&read) || search->reads_left-- <= 0)
        return false;
    const Accesses uses = accesses_to(arena, search->all, read.buffer);
    EACH (i, uses)
        if (uses.items[i].is_opaque)
            return false;
    Solution missed = read_uncovered(arena, &read, uses, read.lifetime);
    if (missed.answer == ANSWER_EXAMPLE && !is_final)
        missed = never_written(arena, read, uses);
    if (missed.answer == ANSWER_EXAMPLE) {
        search->found = (UnwrittenRead){read, missed};
        return true;
    }
    const Accesses writers = depth < MOST_TEMPORARIES ? lasting_writes(arena, uses) : (Accesses){0};
    EACH (w, writers) {
        const Access *writer = &writers.items[w];
        if (writer->order > read.order)
            break;
        const Accesses operands = operands_of(search, writer->order);
        EACH (i, operands)
            if (follow(search, needed_by(arena, operands.items[i], writer, read),
                       is_final && stores_once(arena, writer), depth + 1))
                return true;
    }
    return false;
}

UnwrittenRead find_unwritten_operand(Schedule *s, Accesses all, int store)
{
    Search search = {s, all, MOST_READS, {.example.answer = ANSWER_NEVER}};
    const Access *write = &all.items[store];
    if (!write->value || !func_has_param(s->state.func, write->buffer))
        return search.found;
    const Accesses operands = operands_of(&search, store);
    EACH (i, operands)
        if (follow(&search, with_positive_sizes(s, operands.items[i]), stores_once(s->arena, write),
                   0))
            break;
    return search.found;
}
