/* Whether a cell that nothing writes makes its way into a parameter.
 *
 * Tiles often compute more than is used, from cells that hold nothing. So the search starts at the
 * stores to parameters, and goes back through temporaries to just the executions that they need. */
#include "passes/validate/built.h"

#include "ir/analysis/uncovered.h"
#include "ir/query.h"

enum { MOST_TEMPORARIES = 8, MOST_READS = 200 };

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
static Solution never_written(Arena *arena, const Access *read, Accesses writes)
{
    UNSHARE(arena, writes);
    EACH (i, writes) {
        detach_loops(arena, &writes.items[i], read->lifetime);
        writes.items[i].order = -1;
    }
    return read_uncovered(arena, read, writes, read->lifetime);
}

/* It waits for all the threads around it, and so sees what the later ones write. */
static bool is_cooperative_copy(const Access *read)
{
    EACH (i, read->loops) {
        const ThreadAxis axis = stmt_thread_axis(read->loops.items[i]);
        if (axis && (i >= read->lifetime || is_thread_axis(axis)))
            return has_annotation(read, "auto_copy");
    }
    return false;
}

typedef struct {
    Program *program;
    int reads_left;
    Findings *findings;
} Search;

static bool follow_store(Search *search, const Access *write, const Access *reader, bool is_final,
                         int depth);

static bool follow_read(Search *search, const Access *read, bool is_final, int depth)
{
    Arena *arena = search->program->arena;
    const Usage *usage = usage_of(search->program, read->buffer);
    if (usage->is_param || read->buffer->data || access_depends_on_data(read) ||
        is_cooperative_copy(read) || search->reads_left-- <= 0)
        return false;
    Accesses writes = {0};
    bool is_replaced = false;
    const AccessRefs near = writes_near(search->program, read);
    EACH (i, near) {
        if (near.items[i]->is_opaque)
            return false;
        is_replaced |= i && !access_accumulates(near.items[i]);
        PUSH(arena, writes, *near.items[i]);
    }
    Solution missed = read_uncovered(arena, read, writes, read->lifetime);
    if (missed.answer == ANSWER_EXAMPLE && !is_final)
        missed = never_written(arena, read, writes);
    if (missed.answer == ANSWER_EXAMPLE) {
        findings_add(arena, search->findings,
                     finding_new(arena, FINDING_DOUBT, "unwritten", read, NULL,
                                 "%s%s sees a cell that nothing has written",
                                 access_text(arena, read),
                                 iteration_text(arena, access_loop_vars(arena, read), &missed)));
        return true;
    }
    for (int i = 0; i < writes.count && writes.items[i].order < read->order && !is_replaced &&
                    depth < MOST_TEMPORARIES;
         i++)
        if (follow_store(search, &writes.items[i], read, is_final, depth + 1))
            return true;
    return false;
}

/* With a `reader`, only the executions that store a cell which it reads. */
static bool follow_store(Search *search, const Access *write, const Access *reader, bool is_final,
                         int depth)
{
    Arena *arena = search->program->arena;
    EACH (i, write->operands) {
        const Access *operand = &search->program->footprint.list.items[write->operands.items[i]];
        const Usage *usage = usage_of(search->program, operand->buffer);
        const bool has_start =
            operand->buffer == write->buffer && usage->writes.items[0]->order != write->order;
        if (!usage || usage->is_param || has_start || operand->is_opaque ||
            operand->loops.count != write->loops.count ||
            !expr_uses_buffer(write->stored, operand->buffer))
            continue;
        const Access needed = reader ? needed_by(arena, *operand, write, *reader) : *operand;
        if (follow_read(search, &needed, is_final && stores_once(arena, write),
                        operand->buffer == write->buffer ? MOST_TEMPORARIES : depth))
            return true;
    }
    return false;
}

void find_uninitialized(Program *program, Findings *findings)
{
    EACH (i, program->footprint.list) {
        const Access *write = &program->footprint.list.items[i];
        if (write->value && usage_of(program, write->buffer)->is_param)
            follow_store(&(Search){program, MOST_READS, findings}, write, NULL, true, 0);
    }
}
