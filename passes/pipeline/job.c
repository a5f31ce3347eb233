/* One function from text to result: read it, run its hook, its steps and the rules, hand it over,
 * and keep only what the module's trace and messages need. */
#include "passes/pipeline/job.h"

#include "ir/query.h"
#include "passes/pipeline/outcome.h"
#include "passes/script/trace/read.h"
#include "passes/script/trace/records.h"
#include "passes/tune/hash.h"
#include "targets/limits.h"
#include "targets/scalar_calls.h"

#include <time.h>

typedef struct Work {
    const Run *run;
    const Pipeline *pipeline;
    Job *job;
    Worker *worker;
    Arena *arena;
    Diags diags;
    const Func *original; /* NULL if it cannot be read */
    Schedule *s;          /* NULL if it is not needed */
    Outcome outcome;
    Runner runner;
    const Target *own_target; /* the function's attribute, or NULL */
    ScheduleState hooked;     /* before the steps */
    const struct Rule *rule;  /* that took it, or NULL */
    const Tunable *tunable;
    int sections_done;
    const Section *expected; /* the last whose signature was compared */
    bool earns_mark, has_failed;
    Map changes; /* by a step's arguments, so that a step which is undone leaves none */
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

int64_t worker_lap(Worker *worker)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int64_t start = worker->lap_start;
    worker->lap_start = (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
    return worker->lap_start - start;
}

/* Books the time since the last lap; `name` is NULL for the first. */
static void lap(Work *w, const char *name, const char *rule)
{
    if (!w->pipeline->measure)
        return;
    const int64_t time = worker_lap(w->worker);
    if (name)
        timings_add(w->worker->keeper, &w->worker->timings, (Timing){name, time, 1});
    if (rule)
        timings_add(w->worker->keeper, &w->worker->timings,
                    (Timing){text_concat(w->arena, "rule ", rule), time, 1});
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
    return job->is_chosen && (job->is_scripted || job->sections.count || run->rules.count ||
                              pipeline->lookup.database || pipeline->only || run->fast_math ||
                              pipeline->require_scheduled ||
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

static void mark_scheduled(Schedule *s)
{
    if (!func_is_scheduled(s->state.func))
        sch_set_func(
            s, func_with_attr(s->arena, s->state.func, SCHEDULED_MARK, attr_bool(s->arena, true)));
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
    w->rule = outcome.call.rule;
    if (w->pipeline->report && !w->job->report)
        w->job->report = arena_strdup(w->worker->keeper, rules_report(s, &outcome));
    lap(w, "rules", outcome.taken_by);
    return true;
}

static bool run_section(Work *w, Runner *runner, const Section *section)
{
    const bool is_done = runner_run(runner, section);
    if (!is_done)
        outcome_fail(&w->outcome, NULL);
    return is_done;
}

static bool run_hook(Work *w, const Hook *hook)
{
    Schedule *s = w->s;
    choose_target(w, hook);
    s->keep_signature = true;
    w->outcome.hook = hook->kind;
    Runner runner = runner_new(s);
    if (!run_section(w, &runner, &hook->steps))
        return false;
    runner_warn_of_stages(&runner);
    lap(w, "hooks", NULL);
    if ((hook->rules.count && !run_rules(w, hook->rules, hook->span)) ||
        !outcome_validate(&w->outcome))
        return false;
    w->outcome.hook = NULL;
    s->keep_signature = false;
    mark_scheduled(s);
    return true;
}

/* Up to `end`, which is a section of the plan; or all, if that is NULL. */
static bool run_sections(Work *w, const Section *end)
{
    for (; w->sections_done < w->job->sections.count; w->sections_done++) {
        const Section *section = w->job->sections.items[w->sections_done];
        const Func *before = w->s->state.func;
        if (end && section > end)
            break;
        if (section->when && !condition_holds(w->s, section->when))
            continue;
        if (!run_section(w, &w->runner, section))
            return false;
        w->earns_mark |= section->marks && w->s->state.func != before;
    }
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

static bool start_schedule(Work *w)
{
    const Pipeline *pipeline = w->pipeline;
    Schedule *s = w->s = sch_new(w->arena, w->original);
    s->state.random = pipeline->seed;
    s->intrinsics = pipeline->intrinsics;
    s->prepacks = pipeline->prepack;
    s->fast_math = w->run->fast_math;
    s->on_change = pipeline->keep_changes || pipeline->describes ? note_change : NULL;
    s->observer = w;
    w->outcome = (Outcome){s, pipeline->module->dialect, .diags = &w->diags};
    w->runner = runner_new(s);
    if (!target_of_func(w->arena, w->original, &w->own_target, &w->diags))
        return false;
    if (w->job->hook) {
        if (!run_hook(w, w->job->hook))
            return false;
        w->job->hook_trace = trace_part(w, 0, true);
    }
    s->state.guide = pipeline->guide;
    w->hooked = s->state;
    choose_target(w, NULL);
    return true;
}

static void report_scalar_calls(Work *w)
{
    const ScalarCalls calls = find_scalar_calls(w->arena, w->s->state.func, w->s->target);
    if (calls.message)
        w->job->report = arena_printf(w->worker->keeper, "%s [%s]", w->job->report, calls.message);
}

static bool apply_record(Work *w)
{
    Lookup lookup = w->pipeline->lookup;
    lookup.rules = w->run->rules;
    if (!lookup.database && !lookup.only)
        return false;
    Text report = {.arena = w->worker->keeper};
    const bool is_applied =
        lookup_apply(&lookup, w->s, &w->hooked, w->pipeline->report ? &report : NULL, &w->diags);
    if (is_applied)
        mark_scheduled(w->s);
    w->job->record_report = report.length ? text_string(&report) : NULL;
    lap(w, "records", NULL);
    return is_applied;
}

static bool is_declined(const Work *w)
{
    return w->pipeline->guide && w->pipeline->guide->rule && !w->rule;
}

/* Steps that draw samples are part of the space, and others of the kernel. */
static void describe(Work *w, const ScheduleState *after_steps, bool has_drawn)
{
    Tunable *tunable = tunable_new(w->s, has_drawn ? &w->hooked : after_steps, &w->changes);
    tunable->recipe = has_drawn ? func_hash(after_steps->func) : 0;
    tunable->rule = w->rule;
    w->tunable = tunable;
}

static bool finish_schedule(Work *w)
{
    Schedule *s = w->s;
    Job *job = w->job;
    const Func *original = w->original;
    if (!run_sections(w, NULL))
        return false;
    runner_warn_of_stages(&w->runner);
    if (w->earns_mark)
        mark_scheduled(s);
    if (job->sections.count || job->is_scripted)
        lap(w, "steps", NULL);
    const ScheduleState after_steps = s->state;
    const bool has_drawn = has_drawn_since(s, &w->hooked), has_record = apply_record(w);
    if (!has_record && w->run->rules.count &&
        !run_rules(w, w->run->rules, w->pipeline->plan->rules_span))
        return false;
    if (s->state.func != w->hooked.func && !outcome_validate(&w->outcome))
        return false;
    if (w->pipeline->describes && !func_is_scheduled(w->hooked.func) &&
        (w->pipeline->lookup.only ? has_record : w->rule || (has_drawn && !is_declined(w))))
        describe(w, &after_steps, has_drawn);
    if (w->run->fast_math && !outcome_approximate(&w->outcome))
        return false;
    outcome_warn(&w->outcome);
    outcome_seal(&w->outcome, original);
    lap(w, "validate", NULL);
    job->trace = trace_part(w, w->hooked.trace.count, false);
    choose_target(w, job->hook);
    if (s->state.func != original)
        warn_of_misfits(w->arena, s->state.func, s->target, sch_exceeded_limits(s), &w->diags);
    if (job->report)
        report_scalar_calls(w);
    if (w->pipeline->require_scheduled && !func_is_scheduled(s->state.func))
        diag_add(&w->diags, DIAG_REFUSED, "unscheduled", original->span,
                 "'%s' is left unscheduled; --report says why each rule declined", original->name);
    outcome_report_bug(&w->outcome, original);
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

static Work *work_of(const Run *run, Job *job, Worker *worker)
{
    if (job->work) {
        job->work->worker = worker;
        return job->work;
    }
    Arena *arena = arena_new();
    Work *w = job->work = NEW(arena, Work);
    *w = (Work){run, run->pipeline, job, worker, arena, .diags = {.arena = arena}};
    lap(w, NULL, NULL);
    w->original = module_read_func(arena, w->pipeline->module, job->item, &w->diags);
    lap(w, "read", NULL);
    if (w->original && w->pipeline->plan->has_hooks)
        note_tag(w, w->original);
    w->has_failed = is_needed(run, job) && (!w->original || !start_schedule(w));
    return w;
}

Runner *job_advance(const Run *run, Job *job, Worker *worker, const Section *section)
{
    job->is_scripted = true;
    Work *w = work_of(run, job, worker);
    w->has_failed = w->has_failed || !run_sections(w, section);
    return w->has_failed ? NULL : &w->runner;
}

Runner *job_runner(const Job *job)
{
    return &job->work->runner;
}

void job_expect_signature(Job *job, const Section *section)
{
    Work *w = job->work;
    if (w->expected == section)
        return;
    w->expected = section;
    const char *recorded = trace_signature(section->python),
               *own = func_signature(w->arena, w->s->state.func);
    if (!same_text(recorded, own))
        diag_add(&w->diags, DIAG_WARNING, "other-arguments", w->original->span,
                 "the record of '%s' was tuned for the arguments %s, but '%s' has %s",
                 section->span.source->name, recorded, w->original->name, own);
}

void job_fail(Job *job, const Diag *error)
{
    outcome_fail(&job->work->outcome, error);
    job->work->has_failed = true;
}

void job_drop(Job *job)
{
    arena_free(job->work->arena);
    job->work = NULL;
}

static void hand_over(Work *w)
{
    const Pipeline *pipeline = w->pipeline;
    Scheduled *scheduled = &w->job->scheduled;
    *scheduled = (Scheduled){(int)(w->job->item - pipeline->module->items.items),
                             w->arena,
                             w->original,
                             w->s->state.func,
                             w->s->target,
                             w->s->intrinsics,
                             .has_failed = w->has_failed,
                             .tunable = w->tunable};
    if (pipeline->keep_changes)
        list_changes(w, scheduled);
    if (pipeline->finish)
        pipeline->finish(pipeline->context, scheduled, w->worker->keeper);
    lap(w, "finish", NULL);
}

void job_run(const Run *run, Job *job, Worker *worker)
{
    const Pipeline *pipeline = run->pipeline;
    Work *w = work_of(run, job, worker);
    lap(w, NULL, NULL);
    if (is_needed(run, job)) {
        job->scheduled.has_failed = w->has_failed = w->has_failed || !finish_schedule(w);
        if (w->s)
            hand_over(w);
        job->diags.arena = worker->keeper;
        EACH (i, w->diags.list)
            diag_adopt(&job->diags, &w->diags.list.items[i]);
    }
    arena_free_scratch(w->arena);
    if (!job->scheduled.arena || !(pipeline->keep_functions || pipeline->trace == TRACE_JSON)) {
        job_drop(job);
        job->scheduled.arena = NULL;
    }
    job->work = NULL;
}
