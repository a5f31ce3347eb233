/* One function from text to result: read it, run its hook, its steps and the rules, hand it over,
 * and keep only what the module's trace and messages need. */
#include "passes/pipeline/job.h"

#include "ir/query.h"
#include "passes/directives/tvm_workarounds.h"
#include "passes/primitives/rfactor.h"
#include "targets/limits.h"

#include <time.h>

typedef struct {
    const Run *run;
    const Pipeline *pipeline;
    Job *job;
    Worker *worker;
    Arena *arena;
    Schedule *s;
    Diags diags;
    const Target *own_target; /* the function's attribute, or NULL */
    int warnings_reported;
    Map changes; /* by a step's arguments, so that a step which is undone leaves none */
    int64_t lap_start;
} Work;

void timings_add(Arena *arena, Timings *timings, Timing timing)
{
    EACH (i, *timings) {
        if (same_text(timings->items[i].name, timing.name)) {
            timings->items[i].nanoseconds += timing.nanoseconds;
            timings->items[i].count += timing.count;
            return;
        }
    }
    timing.name = arena_strdup(arena, timing.name);
    PUSH(arena, *timings, timing);
}

/* Books the time since the last lap; `name` is NULL for the first. */
static void lap(Work *w, const char *name, const char *rule)
{
    if (!w->pipeline->measure)
        return;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int64_t now = (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
    if (name)
        timings_add(w->worker->keeper, &w->worker->timings, (Timing){name, now - w->lap_start, 1});
    if (rule)
        timings_add(w->worker->keeper, &w->worker->timings,
                    (Timing){text_concat(w->arena, "rule ", rule), now - w->lap_start, 1});
    w->lap_start = now;
}

static bool item_mentions(const ModuleItem *item, const char *word)
{
    const char *at = item->span.source->text + item->span.offset;
    const char *end = at + item->span.length;
    const size_t length = strlen(word);
    for (; (at = memchr(at, word[0], (size_t)(end - at))) && length <= (size_t)(end - at); at++)
        if (memcmp(at, word, length) == 0)
            return true;
    return false;
}

/* If not, it is read only for its calls or its tag, and may be unreadable. */
static bool is_needed(const Run *run, const Job *job)
{
    const Pipeline *pipeline = run->pipeline;
    return job->is_chosen &&
           (job->sections.count || run->rules.count || pipeline->require_scheduled ||
            (pipeline->plan->has_hooks && item_mentions(job->item, "Compiler")));
}

bool job_has_work(const Run *run, const Job *job)
{
    return run->pipeline->plan->has_hooks || is_needed(run, job);
}

static void note_change(Schedule *s, const Step *step, const Func *before)
{
    Work *w = s->observer;
    const Change change = {step->instr->name, NULL, before, s->state.func};
    map_put(w->arena, &w->changes, step->args, arena_copy(w->arena, &change, sizeof change));
}

static void list_changes(Work *w, Scheduled *scheduled)
{
    EACH (i, w->s->state.trace) {
        const Step *step = &w->s->state.trace.items[i];
        Change *change = map_get(&w->changes, step->args);
        if (!change)
            continue;
        Text line = {.arena = w->arena};
        trace_add_step(&line, step, w->job->style);
        change->line = text_string(&line);
        PUSH(w->arena, scheduled->changes, *change);
    }
}

static void report(Work *w, const StepDiag *diag, const Hook *hook)
{
    sch_report(w->s, diag, w->pipeline->module->dialect, &w->diags);
    if (hook)
        LAST(w->diags.list).message =
            arena_printf(w->arena, "hook '%s': %s", hook->kind, LAST(w->diags.list).message);
}

/* Reports the new warnings, and the refusal unless `is_done`; returns that. */
static bool conclude(Work *w, bool is_done, const Hook *hook)
{
    for (; w->warnings_reported < w->s->state.warnings.count; w->warnings_reported++)
        report(w, &w->s->state.warnings.items[w->warnings_reported], hook);
    if (!is_done)
        report(w, &w->s->refusal, hook);
    return is_done;
}

static void mark_scheduled(Schedule *s)
{
    if (!func_is_scheduled(s->state.func))
        sch_set_func(
            s, func_with_attr(s->arena, s->state.func, SCHEDULED_MARK, attr_bool(s->arena, true)));
}

static void finish_steps(Schedule *s, void *context)
{
    (void)context;
    finish_partial_results(s);
    sch_validate(s, true);
}

static void validate_so_far(Schedule *s, void *context)
{
    (void)context;
    sch_validate(s, false);
}

/* A step before the refused one may have changed the result, and then that is the news. */
static bool conclude_refused(Work *w, const Hook *hook)
{
    const StepDiag refusal = w->s->refusal;
    if (refusal.kind != DIAG_REFUSED || sch_try(w->s, validate_so_far, NULL))
        w->s->refusal = refusal;
    return conclude(w, false, hook);
}

static void choose_target(Work *w, const Hook *hook)
{
    const Target *const choices[] = {w->own_target, hook ? hook->target : NULL, w->pipeline->target,
                                     w->pipeline->plan->target};
    w->s->target = NULL;
    for (int i = 0; i < COUNT_OF(choices) && !w->s->target; i++)
        w->s->target = choices[i];
}

static bool run_rules(Work *w, RuleList rules, Span span)
{
    Schedule *s = w->s;
    if (!s->target && !func_is_scheduled(s->state.func)) {
        diag_add(&w->diags, DIAG_BAD_INPUT, "no-target", span.source ? span : s->state.func->span,
                 "default rules need a target, and '%s' has none; pass one with -t, such as -t "
                 "cuda or -t llvm",
                 s->state.func->name);
        return false;
    }
    s->span = span.source ? span : s->state.func->span;
    const RuleOutcome outcome = rules_apply(s, rules);
    if (w->pipeline->report && !w->job->report)
        w->job->report = arena_strdup(w->worker->keeper, rules_report(s, &outcome));
    lap(w, "rules", outcome.taken_by);
    return true;
}

static bool run_hook(Work *w, const Hook *hook)
{
    Schedule *s = w->s;
    choose_target(w, hook);
    s->keep_signature = true;
    Runner runner = runner_new(s);
    if (!runner_run(&runner, &hook->steps))
        return conclude_refused(w, hook);
    runner_warn_of_stages(&runner);
    lap(w, "hooks", NULL);
    if (hook->rules.count && !run_rules(w, hook->rules, hook->span))
        return false;
    if (!conclude(w, sch_try(s, finish_steps, NULL), hook))
        return false;
    s->keep_signature = false;
    mark_scheduled(s);
    return true;
}

static bool run_sections(Work *w)
{
    Runner runner = runner_new(w->s);
    bool earns_mark = false;
    EACH (i, w->job->sections) {
        const Section *section = w->job->sections.items[i];
        const Func *before = w->s->state.func;
        if (section->when && !condition_holds(w->s, section->when))
            continue;
        if (!runner_run(&runner, section))
            return conclude_refused(w, NULL);
        earns_mark |= section->marks && w->s->state.func != before;
    }
    runner_warn_of_stages(&runner);
    if (earns_mark)
        mark_scheduled(w->s);
    lap(w, "steps", NULL);
    return true;
}

static TracePart trace_part(Work *w, int from, bool is_hook)
{
    const Steps all = w->s->state.trace;
    TracePart part = {SLICE(Steps, all, from, all.count), ""};
    if (w->pipeline->trace != TRACE_PYTHON)
        return part;
    TraceStyle style = w->job->style;
    Text lines = {.arena = w->arena};
    if (is_hook) {
        trace_add_opening(&lines, style);
        style.is_among_others = false;
    }
    trace_add_lines(&lines, part.steps, style);
    part.lines = arena_strdup(w->worker->keeper, text_string(&lines));
    lap(w, "trace", NULL);
    return part;
}

static bool schedule(Work *w)
{
    Schedule *s = w->s;
    Job *job = w->job;
    const Func *original = s->state.func;
    if (!target_of_func(w->arena, original, &w->own_target, &w->diags))
        return false;
    if (job->hook) {
        if (!run_hook(w, job->hook))
            return false;
        job->hook_trace = trace_part(w, 0, true);
    }
    const Func *hooked = s->state.func;
    const int hook_steps = s->state.trace.count;
    choose_target(w, NULL);
    if (job->sections.count && !run_sections(w))
        return false;
    if (w->run->rules.count && !run_rules(w, w->run->rules, w->pipeline->plan->rules_span))
        return false;
    if (!conclude(w, s->state.func == hooked || sch_try(s, finish_steps, NULL), NULL))
        return false;
    const Findings narrow =
        s->state.func->body == original->body ? (Findings){0} : find_undeclared(w->arena, original);
    EACH (i, narrow)
        finding_report(&narrow.items[i], original, w->pipeline->module->dialect, &w->diags);
    lap(w, "validate", NULL);
    protect_from_lowering(s);
    job->trace = trace_part(w, hook_steps, false);
    choose_target(w, job->hook);
    if (s->state.func != original)
        warn_of_misfits(w->arena, s->state.func, s->target, &w->diags);
    if (w->pipeline->require_scheduled && !func_is_scheduled(s->state.func))
        diag_add(&w->diags, DIAG_REFUSED, "unscheduled", original->span,
                 "'%s' is left unscheduled; --report says why each rule declined", original->name);
    return true;
}

static void note_tag(Work *w, const Func *func)
{
    Job *job = w->job;
    const char *tag = attr_as_string(attrs_find(func->attrs, "Compiler"));
    job->span = func->span;
    job->callees = func_callees(w->worker->keeper, func);
    job->tag = tag ? arena_strdup(w->worker->keeper, tag) : NULL;
    if (tag && job->is_chosen && !func_is_scheduled(func))
        job->hook = map_get_text(&w->run->hooks, tag);
}

static void schedule_and_hand_over(Work *w, const Func *func)
{
    const Pipeline *pipeline = w->pipeline;
    Scheduled *scheduled = &w->job->scheduled;
    Schedule *s = w->s = sch_new(w->arena, func);
    s->state.random = pipeline->seed;
    s->intrinsics = pipeline->intrinsics;
    s->on_change = pipeline->keep_changes ? note_change : NULL;
    s->observer = w;
    *scheduled = (Scheduled){.item = (int)(w->job->item - pipeline->module->items.items),
                             .arena = w->arena,
                             .before = func};
    scheduled->has_failed = !schedule(w);
    if (s->broken_ir)
        diag_add(&w->diags, DIAG_BUG, "internal", func->span, "a bug in tirsched: %s",
                 s->broken_ir);
    scheduled->after = s->state.func;
    scheduled->target = s->target;
    if (pipeline->keep_changes)
        list_changes(w, scheduled);
    if (pipeline->finish)
        pipeline->finish(pipeline->context, scheduled, w->worker->keeper);
    lap(w, "finish", NULL);
}

void job_run(const Run *run, Job *job, Worker *worker)
{
    const Pipeline *pipeline = run->pipeline;
    Arena *arena = arena_new();
    Work w = {run, pipeline, job, worker, arena, .diags = {.arena = arena}};
    lap(&w, NULL, NULL);
    const Func *func = module_read_func(arena, pipeline->module, job->item, &w.diags);
    lap(&w, "read", NULL);
    if (func && pipeline->plan->has_hooks)
        note_tag(&w, func);
    if (is_needed(run, job)) {
        if (func)
            schedule_and_hand_over(&w, func);
        job->scheduled.has_failed |= !func;
        job->diags.arena = worker->keeper;
        EACH (i, w.diags.list)
            diag_adopt(&job->diags, &w.diags.list.items[i]);
    }
    arena_free_scratch(arena);
    if (!job->scheduled.arena || !(pipeline->keep_functions || pipeline->trace == TRACE_JSON)) {
        arena_free(arena);
        job->scheduled.arena = NULL;
    }
}
