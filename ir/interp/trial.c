/* Runs a function on one set of inputs, and again in other orders, to expose races and unwritten
 * reads. */
#include "ir/interp/trial.h"

Run run_once(const Func *func, const Inputs *inputs, RunMode mode, Garbage garbage)
{
    Run run = {.arena = arena_new(), .rounding = mode.rounding};
    mode.as_written = inputs->as_written;
    run.program = program_compile(run.arena, func, inputs->symbols, mode);
    if (!run.program->fault.kind && run.program->least_iterations <= (double)inputs->budget)
        fill_inputs(run.program, inputs);
    run.result = program_run(run.arena, run.program, inputs->budget, garbage);
    return run;
}

void run_free(Run *run)
{
    if (run->arena)
        arena_free(run->arena);
    run->arena = NULL;
}

/* Garbage that becomes an index or a divisor is the cause of the fault that follows. */
static Fault cause_of(RunResult result)
{
    const bool follows = result.fault.kind && result.fault.kind < FAULT_OPAQUE;
    return follows && result.suspect.kind ? result.suspect : result.fault;
}

static Fault order_dependence(const Run *first, const Run *other, Difference difference)
{
    Arena *arena = first->arena;
    const ProgramParam *param = &first->program->params.items[difference.param];
    const char *message =
        arena_printf(arena, "%s is in a race: it is %s, but %s when concurrent loops run backwards",
                     element_text(arena, param, difference.offset),
                     value_text(arena, first, difference), value_text(arena, other, difference));
    return (Fault){.kind = FAULT_RACE, .message = message};
}

/* Faults `first` unless this other way to run gives the same; true if that way read garbage. */
static bool confirm(Run *first, const Func *func, const Inputs *inputs, RunMode mode,
                    Garbage garbage)
{
    Run other = run_once(func, inputs, mode, garbage);
    Fault fault = cause_of(other.result);
    const Fault suspect = other.result.suspect;
    if (!fault.kind) {
        const Difference difference = first_difference(first, &other, (Tolerance){0});
        if (difference.param >= 0)
            fault = suspect.kind && (suspect.kind == FAULT_RACE || !mode.reversed)
                        ? suspect
                        : order_dependence(first, &other, difference);
    }
    fault.message = fault.message ? arena_strdup(first->arena, fault.message) : NULL;
    first->result.fault = fault;
    run_free(&other);
    return suspect.kind != FAULT_NONE;
}

Run run_checked(const Func *func, const Inputs *inputs)
{
    const RunMode forwards = {0}, backwards = {.reversed = true};
    Run run = run_once(func, inputs, forwards, GARBAGE_NAN);
    const Fault *fault = &run.result.fault;
    run.result.fault = cause_of(run.result);
    if (!fault->kind && run.result.suspect.kind)
        confirm(&run, func, inputs, forwards, GARBAGE_NOISE);
    if (!fault->kind && run.program->is_concurrent &&
        confirm(&run, func, inputs, backwards, GARBAGE_NAN) && !fault->kind)
        confirm(&run, func, inputs, backwards, GARBAGE_NOISE);
    return run;
}
