/* Runs the jobs, and puts what they leave in order. */
#include "ir/base/tasks.h"
#include "passes/pipeline/job.h"

typedef struct {
    const Run *run;
    LIST_OF(Job *) jobs;
    Worker *workers;
} Queue;

static bool run_job(void *context, int task, int thread, Arena *keeper)
{
    const Queue *queue = context;
    queue->workers[thread].keeper = keeper;
    job_run(queue->run, queue->jobs.items[task], &queue->workers[thread]);
    return !queue->jobs.items[task]->scheduled.has_failed;
}

/* With `only`, the others are left undone. */
static void run_jobs(Arena *arena, const Run *run, const Job *only, PipelineResult *result)
{
    enum { RULES_COST = 6 }; /* against that of reading a function */
    Queue queue = {.run = run};
    Tasks tasks = {.run = run_job, .context = &queue};
    EACH (i, run->jobs) {
        Job *job = &run->jobs.items[i];
        if (only ? job != only : !job_has_work(run, job))
            continue;
        PUSH(arena, queue.jobs, job);
        tasks.bytes += (int64_t)job->item->span.length * (run->rules.count ? RULES_COST : 1);
    }
    tasks.count = queue.jobs.count;
    result->threads = tasks_threads(&tasks, run->pipeline->jobs);
    queue.workers = NEW_ARRAY(arena, Worker, result->threads);
    tasks_run(arena, &tasks, result->threads, &result->arenas);
    for (int i = 0; i < result->threads; i++)
        EACH (k, queue.workers[i].timings)
            timings_add(arena, &result->timings, queue.workers[i].timings.items[k]);
}

/* False if Python failed, and no function is to blame. */
static bool run_all(Arena *arena, Run *run, PipelineResult *result, Diags *diags)
{
    const Plan *plan = run->pipeline->plan;
    Worker worker = {.keeper = arena};
    Job *failed;
    const bool is_done = scripts_run(arena, run, &worker, &failed, diags);
    result->timings = worker.timings;
    if (is_done && !run->is_any_chosen && !run->rules.count && !run->fast_math &&
        !run->pipeline->lookup.database && !run->pipeline->only && !plan->hooks.count)
        diag_add(diags, DIAG_WARNING, "nothing-chosen", plan->sections.items[0].span,
                 "-f leaves out every function that the steps are for");
    if (is_done || failed)
        run_jobs(arena, run, failed, result);
    EACH (i, run->jobs)
        if (run->jobs.items[i].work)
            job_drop(&run->jobs.items[i]);
    return is_done || failed;
}

/* False if a job failed. */
static bool gather(Arena *arena, const Run *run, PipelineResult *result, Diags *diags)
{
    bool has_failed = false;
    Map said = {0}; /* a fault of the target is said once for all its functions */
    EACH (i, run->jobs) {
        const Job *job = &run->jobs.items[i];
        if (job->scheduled.arena)
            PUSH(arena, result->arenas, job->scheduled.arena);
        if (has_failed)
            continue;
        has_failed = job->scheduled.has_failed;
        EACH (k, job->diags.list) {
            const Diag *diag = &job->diags.list.items[k];
            if (lists_word(" unknown-cpu other-target other-rounding not-prepacked ", diag->code)) {
                if (map_get_text(&said, diag->message))
                    continue;
                map_put_text(arena, &said, diag->message, diag);
            }
            diag_adopt(diags, diag);
        }
        if (job->record_report)
            text_add(&result->report, job->record_report);
        if (job->report)
            text_printf(&result->report, "%s\n", job->report);
        if (job->scheduled.arena && run->pipeline->keep_functions)
            PUSH(arena, result->functions, job->scheduled);
    }
    return !has_failed;
}

static void write_python_trace(Arena *arena, const Run *run, JobOrder hooked, Text *out)
{
    Text lines = {.arena = arena};
    EACH (i, hooked) {
        const Hook *hook = hooked.items[i]->hook;
        if (i == 0 || hook != hooked.items[i - 1]->hook) {
            text_add(&lines, "  # hook: ");
            if (strpbrk(hook->kind, "\r\n"))
                print_quoted(&lines, hook->kind);
            else
                text_add(&lines, hook->kind);
            text_add_char(&lines, '\n');
        }
        text_add(&lines, hooked.items[i]->hook_trace.lines);
    }
    EACH (i, run->jobs)
        if (run->jobs.items[i].trace.lines)
            text_add(&lines, run->jobs.items[i].trace.lines);
    trace_add_python(out, text_string(&lines), run->pipeline->dialect);
}

static void write_json_trace(Arena *arena, const Run *run, JobOrder hooked, Text *out)
{
    FunctionTraces traces = {0};
    EACH (i, hooked)
        PUSH(arena, traces,
             (FunctionTrace){hooked.items[i]->hook_trace.steps, hooked.items[i]->style});
    EACH (i, run->jobs)
        PUSH(arena, traces,
             (FunctionTrace){run->jobs.items[i].trace.steps, run->jobs.items[i].style});
    trace_add_json(out, traces);
}

bool pipeline_has_fast_math(const Pipeline *pipeline)
{
    return pipeline->fast_math || pipeline->plan->fast_math;
}

PipelineResult pipeline_run(Arena *arena, const Pipeline *pipeline, Diags *diags)
{
    const Plan *plan = pipeline->plan;
    PipelineResult result = {.trace = {.arena = arena}, .report = {.arena = arena}};
    Run run = {.pipeline = pipeline,
               .rules = plan->rules,
               .fast_math = pipeline_has_fast_math(pipeline),
               .arenas = &result.arenas};
    PUSH_ALL(arena, run.rules, pipeline->rules);
    EACH (i, plan->hooks)
        map_put_text(arena, &run.hooks, plan->hooks.items[i].kind, &plan->hooks.items[i]);
    if (!jobs_assign(arena, &run, diags) || !run_all(arena, &run, &result, diags) ||
        !gather(arena, &run, &result, diags))
        return result;
    if (plan->has_hooks)
        hooks_warn(arena, &run, diags);
    if (pipeline->trace == TRACE_PYTHON)
        write_python_trace(arena, &run, hooks_order(arena, &run), &result.trace);
    else if (pipeline->trace == TRACE_JSON)
        write_json_trace(arena, &run, hooks_order(arena, &run), &result.trace);
    return result;
}
