/* The two opinions of a schedule: the validator's, and the interpreter's. */
#include "passes/directives/tvm_workarounds.h"
#include "passes/primitives/rfactor.h"
#include "tests/soak/judge.h"

#include <stdio.h>

enum { ITERATION_BUDGET = 400000 };

void note_finding(Judge *j, const char *code, const char *message)
{
    snprintf(j->report->finding, sizeof j->report->finding, "%s", code);
    snprintf(j->report->message, sizeof j->report->message, "%s", message);
}

/* These say nothing of the result, so a schedule that has only them counts as silent. */
bool warning_excuses(const StepDiag *warning)
{
    const Strings remarks =
        LIST_LITERAL(Strings, const char *, "no-slide", "already-wrapped", "note-only",
                     "nested-parallel", "unknown-cpu", "no-threads", "selector-kept");
    return strings_find(remarks, warning->code) < 0;
}

static void finish(Schedule *s, void *context)
{
    const Func **result = context;
    finish_partial_results(s);
    *result = s->state.func;
    sch_validate(s, true);
    protect_from_lowering(s);
    *result = s->state.func;
}

Ending end_schedule(Judge *j, const Func **result)
{
    j->report->phase = "validator";
    *result = j->s->state.func;
    if (!sch_try(j->s, finish, (void *)result))
        return ENDS_REFUSED;
    EACH (i, j->s->state.warnings)
        if (warning_excuses(&j->s->state.warnings.items[i]))
            return ENDS_WARNED;
    return j->earlier_warnings.count ? ENDS_WARNED : ENDS_SILENT;
}

/* The interpreter's own choice of sizes would take most of the search's time. At the first of
 * these, n - 2 and m - 2 are both negative. */
static Verdict verify_at_small_sizes(Arena *arena, const Func *before, const Func *after,
                                     bool as_written)
{
    static const int sizes[][2] = {{1, 1}, {4, 2}, {13, 5}};
    const Exprs symbols = func_symbols(arena, before);
    Verdict verdict = {.outcome = VERIFY_UNDECIDED, .code = "assertion"};
    for (int run = 0; run < (symbols.count ? COUNT_OF(sizes) : 1); run++) {
        VerifyOptions options = {.seed = 1, .budget = ITERATION_BUDGET, .as_written = as_written};
        EACH (i, symbols)
            PUSH(arena, options.sizes, (SizeBinding){symbols.items[i]->name, sizes[run][i]});
        const Verdict next = verify_funcs(arena, before, after, &options);
        if (same_text(next.code, "assertion"))
            continue; /* `bound` has fixed a size, as it was asked to */
        verdict = next;
        if (verdict.outcome != VERIFY_SAME)
            break;
    }
    return verdict;
}

static bool is_right_only_as_text(const Judge *j)
{
    const Findings findings = validate_alone(j->arena, j->kernel);
    EACH (i, findings)
        if (same_text(findings.items[i].code, "lost-cells"))
            return true;
    return false;
}

Comparison compare_with_kernel(Judge *j, const Func *func, Verdict *verdict)
{
    const Strings limits = LIST_LITERAL(Strings, const char *, "opaque", "budget", "too-large");
    j->report->phase = "interpreter";
    *verdict = verify_at_small_sizes(j->arena, j->kernel, func, false);
    if (verdict->outcome != VERIFY_SAME && is_right_only_as_text(j))
        *verdict = verify_at_small_sizes(j->arena, j->kernel, func, true);
    /* `apply` warns of a kernel that declares too little. */
    if (same_text(verdict->code, "undeclared-region") && find_undeclared(j->arena, j->kernel).count)
        return RUNS_UNDECIDED;
    if (verdict->culprit != j->kernel || strings_find(limits, verdict->code) >= 0)
        return verdict->outcome == VERIFY_SAME        ? RUNS_SAME
               : verdict->outcome == VERIFY_DIFFERENT ? RUNS_DIFFERENT
                                                      : RUNS_UNDECIDED;
    /* Some kernels declare too little on purpose, and built code may then lose cells. */
    if (!find_undeclared(j->arena, j->kernel).count)
        note_finding(j, "generator", verdict->message);
    return RUNS_UNDECIDED;
}
