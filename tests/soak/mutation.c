/* The test of the validator itself. A mutant takes the place of what the last step made, with that
 * step's claims; if the interpreter shows it to be wrong, the validator must not be silent. */
#include "parser/module/print.h"
#include "passes/primitives/rfactor.h"
#include "tests/soak/judge.h"

#include <stdio.h>

/* The start of a tape has gone into the step. */
enum { MUTANTS_A_STEP = 4, FIRST_NUMBER = 16 };

static void put_in_place(Schedule *s, const Func *mutant)
{
    if (s->state.revisions.count &&
        LAST(s->state.revisions).version.func->body == s->state.func->body) {
        UNSHARE(s->lasting, s->state.revisions);
        LAST(s->state.revisions).version.func = mutant;
    }
    sch_set_func(s, mutant);
}

static void complete(Schedule *s, void *context)
{
    (void)context;
    finish_partial_results(s);
}

static void judge_mutant(Judge *j, Mutant mutant)
{
    KindCounts *counts = &j->tally->damages[mutant.kind];
    counts->tried++;
    put_in_place(j->s, mutant.func);
    snprintf(j->report->mutant, sizeof j->report->mutant, "# The mutant (%s):\n%s",
             damage_kind_name(mutant.kind), func_module_text(j->arena, mutant.func));
    const ScheduleState damaged = j->s->state;
    Verdict verdict;
    if (!sch_try(j->s, complete, NULL) ||
        compare_with_kernel(j, j->s->state.func, &verdict) != RUNS_DIFFERENT)
        return;
    sch_restore(j->s, damaged);
    const Func *result;
    const Ending ending = end_schedule(j, &result);
    counts->endings[ending]++;
    if (ending == ENDS_SILENT)
        note_finding(
            j, text_concat(j->arena, "mutant-", verdict.code),
            arena_printf(j->arena, "%s: %s", damage_kind_name(mutant.kind), verdict.message));
}

void judge_mutants(Judge *j, const Func *before_step, Tape tape)
{
    const ScheduleState intact = j->s->state;
    const Func *result;
    Verdict verdict;
    /* Otherwise the damage would not be what either judge speaks of. */
    const bool is_sound = end_schedule(j, &result) == ENDS_SILENT &&
                          compare_with_kernel(j, result, &verdict) == RUNS_SAME;
    sch_restore(j->s, intact);
    tape.next = FIRST_NUMBER;
    for (int i = 0; is_sound && i < MUTANTS_A_STEP && !*j->report->finding; i++) {
        j->report->phase = "mutation";
        const Mutant mutant = random_mutant(j->arena, before_step, intact.func, &tape);
        if (mutant.func)
            judge_mutant(j, mutant);
        sch_restore(j->s, intact);
    }
    if (!*j->report->finding)
        *j->report->mutant = '\0';
}
