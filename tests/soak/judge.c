/* Runs one case: tries its steps on one schedule, ends it as `apply` does, and has the interpreter
 * compare the kernel with what the printed result reads as. */
#include "tests/soak/judge.h"

#include "parser/module/print.h"
#include "passes/script/recipe/recipe.h"

#include <stdio.h>

enum { MAX_KEPT = 8, MAX_KERNEL_NODES = 2500 };

static const Target *target_named(Arena *arena, const char *name)
{
    return target_parse(arena, name, (Span){0}, &(Diags){.arena = arena});
}

/* NULL after noting a finding of that code. */
static const Func *read_text(Judge *j, const char *text, const char *code)
{
    Diags diags = {.arena = j->arena};
    j->report->phase = "reader";
    const Func *func = read_func(j->arena, text, &diags);
    if (!func)
        note_finding(j, code, diags.list.items[0].message);
    return func;
}

static const char *printed(Judge *j, const Func *func)
{
    j->report->phase = "printer";
    return func_module_text(j->arena, func);
}

static void start_schedule(Judge *j, const Func *func, const char *text)
{
    j->start = text;
    j->s = sch_new(j->arena, func);
    j->s->target = target_named(j->arena, "llvm");
    j->s->intrinsics = j->settings->intrinsics;
}

static void collect_warnings(Judge *j)
{
    EACH (i, j->s->state.warnings)
        if (warning_excuses(&j->s->state.warnings.items[i]))
            PUSH(j->arena, j->earlier_warnings, j->s->state.warnings.items[i]);
}

/* Ends the schedule, and starts another on the printed result. */
static bool reload(Judge *j)
{
    const Func *result;
    const Ending ending = end_schedule(j, &result);
    if (ending == ENDS_REFUSED || (ending == ENDS_WARNED && j->policy == KEEP_PROVED))
        return false;
    const char *text = printed(j, result);
    result = read_text(j, text, "unreadable");
    if (!result)
        return false;
    collect_warnings(j);
    start_schedule(j, result, text);
    return true;
}

static bool apply_rules(Judge *j, const char *target)
{
    const Target *own = j->s->target;
    j->s->target = target_named(j->arena, target);
    const bool is_taken = rules_apply(j->s, (RuleList){&(RuleCall){0}, 1, 0}).taken_by;
    j->s->target = own;
    return is_taken;
}

static bool apply_lines(Judge *j, const char *lines)
{
    const Source source = {"soak.yaml", lines, .length = strlen(lines)};
    PlanInput input = {0};
    PUSH(j->arena, input.scripts, (Script){.source = arena_copy(j->arena, &source, sizeof source)});
    Diags diags = {.arena = j->arena};
    const Plan *plan = plan_read(j->arena, &input, &diags);
    if (!plan)
        note_finding(j, "generator", diags.list.items[0].message);
    Runner runner = runner_new(j->s);
    return plan && runner_run(&runner, &plan->sections.items[0]);
}

/* transform_layout changes the meaning of a parameter. */
static bool keeps_signature(const Func *before, const Func *after)
{
    EACH (i, before->params)
        if (before->params.items[i].buffer != after->params.items[i].buffer)
            return false;
    return true;
}

static void require_harmless(Schedule *s, void *before)
{
    sch_require_harmless_since(s, before);
}

static bool policy_keeps(Judge *j, ScheduleState *before)
{
    Schedule *s = j->s;
    j->report->phase = "validator";
    if (j->policy != KEEP_PROVED)
        return j->policy == KEEP_ALL || sch_try(s, require_harmless, before);
    for (int i = before->warnings.count; i < s->state.warnings.count; i++)
        if (warning_excuses(&s->state.warnings.items[i]))
            return false;
    return sch_is_proved_since(s, before);
}

static bool apply_step(Judge *j, const char *text, const char *lines, ScheduleState *before)
{
    static const char rules[] = "rules: ";
    j->report->phase = "step";
    if (starts_with(text, "reload"))
        return j->kinds.count && reload(j);
    if (starts_with(text, rules)) /* which try their own steps */
        return apply_rules(j, text + strlen(rules));
    return apply_lines(j, lines) && j->s->state.func != before->func &&
           keeps_signature(before->func, j->s->state.func) && policy_keeps(j, before);
}

static bool try_step(Judge *j, RandomStep step)
{
    const char *lines = arena_printf(j->arena, "- %s\n", step.text);
    snprintf(j->report->recipe, sizeof j->report->recipe, "%s%s", j->steps, lines);
    Schedule *s = j->s;
    ScheduleState before = s->state;
    j->tally->steps[step.kind].tried++;
    const bool is_kept = apply_step(j, step.text, lines, &before);
    if (s->broken_ir && j->policy != KEEP_ALL && is_kept)
        note_finding(j, "broken-ir", s->broken_ir);
    if (!is_kept) {
        s->broken_ir = NULL;
        sch_restore(s, before);
        return false;
    }
    j->steps = text_concat(j->arena, j->steps, lines);
    PUSH(j->arena, j->kinds, step.kind);
    return true;
}

static bool needs_gpu(const char *step)
{
    return strstr(step, "bind:") || strstr(step, "shared") || strstr(step, "cuda") ||
           strstr(step, "metal");
}

static void explore(Judge *j, const Case *c)
{
    RandomStep previous = {0};
    for (int i = 0; i < c->try_count && j->kinds.count < MAX_KEPT && !*j->report->finding &&
                    j->s->state.func->body->size < MAX_KERNEL_NODES;
         i++) {
        const Func *before = j->s->state.func;
        const RandomStep step =
            random_step(j->arena, before, c->tries[i], previous, j->settings->language != LANG_C);
        if (!step.text || (j->settings->is_for_cpu && needs_gpu(step.text)) || !try_step(j, step))
            continue;
        previous = step;
        if (j->settings->mutates && j->s->state.trace.count && !*j->report->finding)
            judge_mutants(j, before, c->tries[i]);
    }
    if (!*j->report->finding)
        snprintf(j->report->recipe, sizeof j->report->recipe, "%s", j->steps);
}

static void note_if_wanted(Judge *j, const StepDiag *diag, Comparison comparison)
{
    const char *wanted = j->settings->wanted_code;
    if (wanted && comparison == RUNS_SAME && same_text(diag->code, wanted))
        note_finding(j, wanted,
                     arena_printf(j->arena, "%s: %s", diag->instr ? diag->instr->name : "the end",
                                  step_diag_text(j->arena, diag)));
}

static void count_warnings(Judge *j, Comparison comparison)
{
    Strings codes = {0};
    collect_warnings(j);
    EACH (i, j->earlier_warnings) {
        const StepDiag *warning = &j->earlier_warnings.items[i];
        if (strings_find(codes, warning->code) >= 0)
            continue;
        PUSH(j->arena, codes, warning->code);
        tally_code(&j->tally->warnings, warning->code, comparison);
        note_if_wanted(j, warning, comparison);
    }
}

static void conclude(Judge *j)
{
    const Func *result;
    const Ending ending = j->report->ending = end_schedule(j, &result);
    j->report->is_scheduled = true;
    if (ending != ENDS_REFUSED) {
        judge_replay(j);
        result = read_text(j, printed(j, result), "unreadable");
    }
    if (!result)
        return;
    if (j->settings->c_folder) {
        collect_warnings(j);
        if (ending != ENDS_REFUSED)
            emit_case(j, result);
        return;
    }
    Verdict verdict;
    const Comparison comparison = compare_with_kernel(j, result, &verdict);
    j->tally->schedules[ending][comparison]++;
    EACH (i, j->kinds)
        j->tally->steps[j->kinds.items[i]].endings[ending]++;
    if (ending == ENDS_REFUSED && j->kinds.count == 1 && starts_with(j->steps, "- rules:"))
        note_finding(j, "refused-rule", step_diag_text(j->arena, &j->s->refusal));
    else if (ending == ENDS_REFUSED)
        note_if_wanted(j, &j->s->refusal, comparison);
    else if (ending == ENDS_WARNED)
        count_warnings(j, comparison);
    else if (comparison == RUNS_DIFFERENT)
        note_finding(j, verdict.code, verdict.message);
}

void judge(const Case *c, const Settings *settings, Report *report, Tally *tally)
{
    Judge j = {arena_new(), settings, report, tally, settings->mutates ? KEEP_PROVED : c->policy,
               .steps = ""};
    *report->finding = *report->kernel = *report->recipe = *report->mutant = '\0';
    report->is_scheduled = false;
    report->phase = "generator";
    const char *text = kernel_text(j.arena, c);
    snprintf(report->kernel, sizeof report->kernel, "%s", text);
    j.kernel = read_text(&j, text, "generator");
    if (j.kernel) {
        start_schedule(&j, j.kernel, text);
        explore(&j, c);
        if (j.kinds.count && !*report->finding)
            conclude(&j);
    }
    arena_free(j.arena);
}
