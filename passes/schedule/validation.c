/* Hands the versions that steps have made to the validator, and its findings back to those steps.
 */
#include "ir/allocations.h"
#include "passes/schedule/internal.h"

void sch_claim(Schedule *s, const void *old, const void *new)
{
    PUSH(s->lasting, s->state.claims, (Claim){old, new});
}

void sch_claim_all(Schedule *s, const Subst *values)
{
    EACH (i, values->vars)
        sch_claim(s, values->vars.items[i], values->values.items[i]);
}

static Revision current_revision(const Schedule *s)
{
    const bool rebuilds = s->running && s->running->flags & INSTR_REBUILDS;
    return (Revision){
        {s->state.func, s->state.is_step_trusted, rebuilds}, s->running, s->span, s->use};
}

void record_revision(Schedule *s)
{
    PUSH(s->lasting, s->state.revisions, current_revision(s));
    s->state.is_step_trusted = false;
}

/* A step that is still running, or an edit outside all steps, has no revision yet. */
static Revision revision_at(const Schedule *s, int index)
{
    return index < s->state.revisions.count ? s->state.revisions.items[index] : current_revision(s);
}

typedef struct {
    FindingKind kind;
    StepDiag diag;
    bool is_about_table;
} Verdict;
typedef LIST_OF(Verdict) Verdicts;

static Verdict verdict_of(Schedule *s, const Finding *finding, Revision revision,
                          const Arena *scratch, const ArenaMark *mark)
{
    const bool is_fault = finding->kind == FINDING_FAULT;
    StepDiag diag = {is_fault ? DIAG_REFUSED : DIAG_WARNING,
                     is_fault ? "changes-result" : finding->code,
                     arena_printf(s->arena, "%s%s%s",
                                  finding->kind == FINDING_UNFINISHED
                                      ? "assuming that later steps finish the kernel: "
                                      : "",
                                  finding->message,
                                  is_fault && revision.use && !s->use ? revision.use : ""),
                     revision.instr,
                     revision.span,
                     revision.version.func,
                     NO_NODES};
    EACH (i, finding->culprits) /* but for those of an intrinsic's description */
        if (!arena_gave_since(scratch, mark, finding->culprits.items[i]))
            PUSH(s->arena, diag.culprits, finding->culprits.items[i]);
    return (Verdict){finding->kind, diag, finding->is_about_table};
}

/* On the steps since `before`, in their order. */
static Verdicts judge(Schedule *s, const ScheduleState *before, History history)
{
    Verdicts verdicts = {0};
    if (before->func->body == s->state.func->body)
        return verdicts;
    Arena *scratch = arena_scratch(s->arena);
    const ArenaMark mark = arena_mark(scratch, 0);
    const int first = before->revisions.count;
    history.claims = SLICE(Claims, s->state.claims, before->claims.count, s->state.claims.count);
    history.intrinsics = s->state.intrinsics;
    history.own_intrinsics = s->intrinsics;
    history.will_be_protected = s->state.has_own_step;
    PUSH(scratch, history.versions, (FuncVersion){.func = before->func});
    for (int i = first;
         i < s->state.revisions.count || LAST(history.versions).func->body != s->state.func->body;
         i++)
        PUSH(scratch, history.versions, revision_at(s, i).version);
    const Findings findings = validate(scratch, &history);
    for (int version = 0; findings.count && version < history.versions.count; version++)
        EACH (i, findings)
            if (findings.items[i].version == version)
                PUSH(s->arena, verdicts,
                     verdict_of(s, &findings.items[i],
                                revision_at(s, first + (int)int_max(version - 1, 0)), scratch,
                                &mark));
    arena_release(scratch, &mark);
    return verdicts;
}

static bool lacks_proof(const Verdict *verdict)
{
    return verdict->kind == FINDING_FAULT ||
           (verdict->kind == FINDING_DOUBT && starts_with(verdict->diag.code, "assumes-"));
}

/* A user may know that a step is right, or that some sizes never come. A rule does not; but it
 * leaves it to the caller to keep a table of indices in range. */
static bool is_unacceptable(const Schedule *s, const Verdict *verdict)
{
    return verdict->kind == FINDING_FAULT ||
           (s->scrutiny >= SCRUTINY_HARMLESS &&
            same_text(verdict->diag.code, "assumes-arguments")) ||
           (s->scrutiny == SCRUTINY_PROVED && lacks_proof(verdict) && !verdict->is_about_table);
}

static void refuse_first_fault(Schedule *s, Verdicts verdicts)
{
    EACH (i, verdicts)
        if (is_unacceptable(s, &verdicts.items[i])) {
            s->refusal = verdicts.items[i].diag;
            s->refusal.kind = DIAG_REFUSED;
            sch_rethrow(s);
        }
}

/* Partial results that a guard leaves unset are set only after the last step. */
static Verdicts try_since(Schedule *s, const ScheduleState *before, History history)
{
    return s->state.has_guarded_parts && !before->has_guarded_parts ? (Verdicts){0}
                                                                    : judge(s, before, history);
}

void sch_require_harmless_since(Schedule *s, const ScheduleState *before)
{
    /* Where a doubt is enough to refuse, no time goes into a counterexample. */
    const bool needs_proof = s->scrutiny == SCRUTINY_PROVED;
    Verdicts verdicts = try_since(s, before, (History){.wants_proof_only = needs_proof});
    refuse_first_fault(s, verdicts);
    if (verdicts.count && needs_proof) {
        verdicts = try_since(s, before, (History){0});
        refuse_first_fault(s, verdicts);
    }
    s->state.doubts += verdicts.count > 0;
}

bool sch_is_proved_since(Schedule *s, const ScheduleState *before)
{
    return !try_since(s, before, (History){.wants_proof_only = true}).count;
}

Misfits sch_exceeded_limits(Schedule *s)
{
    struct Facts *facts = s->facts;
    if (facts->fitting == s->state.func->body && facts->fitting_target == s->target)
        return (Misfits){0};
    const Misfits misfits = exceeded_limits(s->arena, s->state.func, s->target);
    facts->fitting = misfits.count ? NULL : s->state.func->body;
    facts->fitting_target = s->target;
    return misfits;
}

static void settle_allocations(Schedule *s)
{
    const Stmt *root = s->state.func->body;
    if (root->kind != STMT_BLOCK || !root->block->retired.count)
        return;
    Block block = *root->block;
    block_settle_allocs(s->arena, &block);
    sch_replace(s, root, stmt_with_block(s->arena, root, block));
}

static void mark_validated(Schedule *s)
{
    settle_allocations(s);
    s->state.validated = s->state.func;
    TRUNCATE(s->state.revisions, 0);
    TRUNCATE(s->state.claims, 0);
}

Standing sch_accept_if_proved(Schedule *s, const ScheduleState *before)
{
    const Verdicts verdicts =
        judge(s, before, (History){.is_final = true, .wants_proof_only = true});
    if (!verdicts.count && before->func->body == before->validated->body)
        mark_validated(s);
    EACH (i, verdicts)
        if (lacks_proof(&verdicts.items[i]))
            return STEPS_IN_DOUBT;
    return verdicts.count ? STEPS_WARNED : STEPS_PROVED;
}

void sch_validate(Schedule *s, bool is_final)
{
    const ScheduleState start = {.func = s->state.validated};
    const Verdicts verdicts = is_final ? judge(s, &start, (History){.is_final = true})
                                       : try_since(s, &start, (History){0});
    refuse_first_fault(s, verdicts);
    EACH (i, verdicts)
        add_warning(s, verdicts.items[i].diag);
    mark_validated(s);
}
