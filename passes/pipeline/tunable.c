/* What a tuner is told about the schedule of a function. */
#include "passes/pipeline/job.h"

#include "ir/query.h"
#include "passes/tune/hash.h"

static int position_of_block(Arena *arena, const Func *func, uint32_t id)
{
    const Stmts blocks = stmt_blocks(arena, func->body);
    EACH (i, blocks)
        if (blocks.items[i]->id == id)
            return i;
    return -1;
}

Tunable *tunable_new(const Schedule *s, const ScheduleState *start, const Map *changes)
{
    Tunable *tunable = NEW(s->arena, Tunable);
    *tunable = (Tunable){
        func_hash(start->func), .draws = s->state.guide ? s->state.guide->made : (Draws){0},
        .steps = SLICE(Steps, s->state.trace, start->trace.count, s->state.trace.count)};
    const Func *func = start->func;
    EACH (i, tunable->steps) {
        const Step *step = &tunable->steps.items[i];
        const Change *change = map_get(changes, step->args);
        func = change ? change->after : func;
        if (step->instr == &instrs[I_get_sblock])
            PUSH(s->arena, tunable->blocks, position_of_block(s->arena, func, step->result.id));
    }
    return tunable;
}
