/* The end of a schedule: its proof, its warnings, and the reason for a failure. */
#include "passes/pipeline/outcome.h"

#include "ir/lets.h"
#include "ir/query.h"
#include "passes/directives/tvm_workarounds.h"
#include "passes/primitives/rfactor.h"

static void report(Outcome *o, const StepDiag *diag)
{
    sch_report(o->s, diag, o->dialect, o->diags);
    if (o->hook)
        LAST(o->diags->list).message =
            arena_printf(o->diags->arena, "hook '%s': %s", o->hook, LAST(o->diags->list).message);
}

void outcome_warn(Outcome *o)
{
    for (; o->warnings_reported < o->s->state.warnings.count; o->warnings_reported++)
        report(o, &o->s->state.warnings.items[o->warnings_reported]);
}

static void finish_steps(Schedule *s, void *context)
{
    (void)context;
    finish_partial_results(s);
    sch_validate(s, true);
}

bool outcome_validate(Outcome *o)
{
    const bool is_valid = sch_try(o->s, finish_steps, NULL);
    outcome_warn(o);
    if (!is_valid)
        report(o, &o->s->refusal);
    return is_valid;
}

bool outcome_approximate(Outcome *o)
{
    const ScheduleState before = o->s->state;
    const bool is_done = TRY(o->s, approximate, NONE);
    if (!is_done)
        report(o, &o->s->refusal);
    else if (o->s->state.func == before.func)
        sch_restore(o->s, before);
    return is_done;
}

static void validate_so_far(Schedule *s, void *context)
{
    (void)context;
    sch_validate(s, false);
}

void outcome_fail(Outcome *o, const Diag *error)
{
    const StepDiag refusal = o->s->refusal;
    const bool is_earlier = (error ? error->kind : refusal.kind) == DIAG_REFUSED &&
                            !sch_try(o->s, validate_so_far, NULL);
    outcome_warn(o);
    if (error && !is_earlier)
        diag_adopt(o->diags, error);
    else
        report(o, is_earlier ? &o->s->refusal : &refusal);
}

static bool is_let(const Expr *e)
{
    return e->kind == EXPR_LET;
}

void outcome_seal(Outcome *o, const Func *original)
{
    Schedule *s = o->s;
    const Findings narrow =
        s->state.func->body == original->body ? (Findings){0} : find_undeclared(s->arena, original);
    EACH (i, narrow)
        finding_report(&narrow.items[i], original, o->dialect, o->diags);
    protect_from_lowering(s);
    if (s->state.func->body == original->body ||
        !(s->state.has_own_step || stmt_has(original->body, NULL, is_let)))
        return;
    const Stmt *body = stmt_with_distinct_lets(s->arena, s->state.func->body);
    if (body != s->state.func->body)
        sch_set_func(s, func_with_body(s->arena, s->state.func, body));
}

void outcome_report_bug(Outcome *o, const Func *original)
{
    if (o->s->broken_ir)
        diag_add(o->diags, DIAG_BUG, "internal", original->span, "a bug in tirsched: %s",
                 o->s->broken_ir);
}
