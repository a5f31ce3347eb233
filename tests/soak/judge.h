/* One case while it is judged. */
#ifndef TESTS_SOAK_JUDGE_H
#define TESTS_SOAK_JUDGE_H

#include "ir/interp/verify.h"
#include "passes/schedule/schedule.h"
#include "tests/soak/soak.h"

typedef struct {
    Arena *arena;
    const Settings *settings;
    Report *report;
    Tally *tally;
    Policy policy;
    const Func *kernel;
    const char *start; /* the text that `s` began with: the kernel, or the last reload's */
    Schedule *s;
    const char *steps;                  /* those kept so far, as a recipe */
    LIST_OF(int) kinds;                 /* of those */
    LIST_OF(StepDiag) earlier_warnings; /* of the schedules before the last reload */
} Judge;

/* outcome.c */
void note_finding(Judge *j, const char *code, const char *message);
bool warning_excuses(const StepDiag *warning);
/* Ends the schedule as `apply` does. `result` gets the function that the validator saw. */
Ending end_schedule(Judge *j, const Func **result);
/* Runs `func` against the kernel. A fault of the kernel itself is noted as a finding. */
Comparison compare_with_kernel(Judge *j, const Func *func, Verdict *verdict);

/* replay.c */
void judge_replay(Judge *j);

/* emit_case.c */
void emit_case(Judge *j, const Func *func);

/* mutation.c. Leaves the schedule as it is. */
void judge_mutants(Judge *j, const Func *before_step, Tape tape);

#endif
