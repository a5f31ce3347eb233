/* When TVM lowers `Q[i] = f(P[i])` and nothing reads P afterwards, it gives Q the memory of P. It
 * does not ask whether a cell is computed twice, as where shifted tiles overlap; the second time
 * then yields f(f(P[i])). A read of P outside the store keeps the two apart, and TVM removes that
 * read later. */
#include "passes/directives/in_place.h"

#include "ir/query.h"
#include "ir/subst.h"
#include "passes/legality/legality.h"

/* The number of loops around `write` that also hold a read of its buffer or a write of `input`. */
static int loops_with_other_side(const Access *write, Accesses outputs, Accesses inputs)
{
    int depth = 0;
    for (int side = 0; side < 2; side++) {
        const Accesses accesses = side ? inputs : outputs;
        EACH (i, accesses) {
            const int shared = access_shared_loops(write, &accesses.items[i]);
            if (accesses.items[i].is_write == side && shared > depth)
                depth = shared;
        }
    }
    return depth;
}

/* Whether the store is the last use of the input, at a single index. */
static bool consumes(const Access *write, Accesses inputs, int depth)
{
    const Access *last = &LAST(inputs);
    EACH (i, inputs)
        if (access_shared_loops(write, &inputs.items[i]) > depth &&
            !exprs_equal(inputs.items[i].indices, last->indices))
            return false;
    return !last->is_write && access_shared_loops(write, last) > depth &&
           last->stmt->kind == STMT_STORE;
}

static bool repeats_a_cell(Arena *arena, const Access *write, int depth)
{
    Meeting *m = meeting_new(arena, write, write, depth);
    Exprs first = {0}, second = {0};
    for (int i = depth; i < write->loops.count; i++) {
        PUSH(arena, first, write->domain.items[i].var);
        PUSH(arena, second, meeting_in_b(m, write->domain.items[i].var));
    }
    return meeting_solve(m, lexically_before(arena, first, second)).answer != ANSWER_NEVER;
}

static bool is_at_risk(Schedule *s, const Access *write, Accesses all)
{
    Arena *arena = s->arena;
    const Buffer *output = write->buffer;
    Exprs loads = {0};
    expr_collect_loads(arena, write->stmt->store.value, &loads);
    EACH (i, loads) {
        const Buffer *input = loads.items[i]->buffer;
        if (func_has_param(s->state.func, input) || !dtype_equal(input->dtype, output->dtype) ||
            !same_text(input->scope, output->scope))
            continue;
        const Accesses inputs = accesses_to(arena, all, input);
        const int depth = loops_with_other_side(write, accesses_to(arena, all, output), inputs);
        if (inputs.count && consumes(write, inputs, depth) && repeats_a_cell(arena, write, depth))
            return true;
    }
    return false;
}

static bool has_own_step(Steps trace)
{
    EACH (i, trace)
        if (trace.items[i].instr->flags & INSTR_OWN)
            return true;
    return false;
}

void keep_repeats_out_of_place(Schedule *s)
{
    static const Comments reason = {.beside = "# keeps TVM from computing this in place"};
    Arena *arena = s->arena;
    if (!has_own_step(s->state.trace))
        return;
    const Accesses all = footprint_of(arena, (Stmts){0}, s->state.func->body, NULL).list;
    const Stmt *body = s->state.func->body;
    EACH (i, all) {
        const Access *write = &all.items[i];
        if (!write->value || write->stmt->kind != STMT_STORE || write->stmt->holds & HAS_EFFECT ||
            func_has_param(s->state.func, write->buffer) || !is_at_risk(s, write, all))
            continue;
        const Stmt *read = stmt_new(
            arena,
            (Stmt){.kind = STMT_EVALUATE, .comments = &reason, .value = write->stmt->store.value});
        body = stmt_replace(arena, body, write->stmt, stmt_seq(arena, STMTS(write->stmt, read)));
    }
    if (body != s->state.func->body)
        sch_set_func(s, func_with_body(arena, s->state.func, body));
}
