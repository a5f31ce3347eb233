/* Shares the jobs among threads, and puts what they leave in order. */
#include "passes/pipeline/job.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    STACK_BYTES = 256 << 20,  /* as deep as the reader's limits need */
    BYTES_PER_THREAD = 16384, /* less text than this is done sooner than a thread starts */
    MAX_THREADS = 64,
};

typedef struct {
    const Run *run;
    LIST_OF(Job *) jobs;
    atomic_int next;
    atomic_bool has_failed; /* jobs start in order, so all before a failed one do run */
} Queue;

typedef struct {
    Queue *queue;
    Worker worker;
    pthread_t thread;
    bool is_started;
} Thread;

static void *work(void *context)
{
    Thread *thread = context;
    Queue *queue = thread->queue;
    while (!queue->has_failed) {
        const int next = queue->next++;
        if (next >= queue->jobs.count)
            break;
        job_run(queue->run, queue->jobs.items[next], &thread->worker);
        if (queue->jobs.items[next]->scheduled.has_failed)
            queue->has_failed = true;
    }
    return NULL;
}

static int thread_count(const Queue *queue)
{
    int64_t count = queue->run->pipeline->jobs;
    if (!count) {
        int64_t bytes = 0;
        EACH (i, queue->jobs)
            bytes += queue->jobs.items[i]->item->span.length;
        count = queue->jobs.count > 1 ? bytes / BYTES_PER_THREAD : 1;
        const long processors = count > 1 ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
        count = count < processors ? count : processors;
    }
    count = count < queue->jobs.count ? count : queue->jobs.count;
    return count < 1 ? 1 : count > MAX_THREADS ? MAX_THREADS : (int)count;
}

/* A thread that cannot start leaves its share to the others. */
static void run_jobs(Arena *arena, const Run *run, PipelineResult *result)
{
    Queue queue = {.run = run};
    EACH (i, run->jobs)
        if (job_has_work(run, &run->jobs.items[i]))
            PUSH(arena, queue.jobs, &run->jobs.items[i]);
    const int count = result->threads = thread_count(&queue);
    Thread *threads = NEW_ARRAY(arena, Thread, count);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (int i = 0; i < count; i++) {
        threads[i] = (Thread){.queue = &queue, .worker = {.keeper = i ? arena_new() : arena}};
        if (i > 0)
            threads[i].is_started =
                pthread_create(&threads[i].thread, &attributes, work, &threads[i]) == 0;
    }
    pthread_attr_destroy(&attributes);
    work(&threads[0]);
    for (int i = 0; i < count; i++) {
        if (threads[i].is_started)
            pthread_join(threads[i].thread, NULL);
        if (i > 0)
            PUSH(arena, result->arenas, threads[i].worker.keeper);
        EACH (k, threads[i].worker.timings)
            timings_add(arena, &result->timings, threads[i].worker.timings.items[k]);
    }
}

/* False if a job failed. */
static bool gather(Arena *arena, const Run *run, PipelineResult *result, Diags *diags)
{
    bool has_failed = false;
    EACH (i, run->jobs) {
        const Job *job = &run->jobs.items[i];
        if (job->scheduled.arena)
            PUSH(arena, result->arenas, job->scheduled.arena);
        if (has_failed)
            continue;
        has_failed = job->scheduled.has_failed;
        EACH (k, job->diags.list)
            diag_adopt(diags, &job->diags.list.items[k]);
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

PipelineResult pipeline_run(Arena *arena, const Pipeline *pipeline, Diags *diags)
{
    const Plan *plan = pipeline->plan;
    PipelineResult result = {.trace = {.arena = arena}, .report = {.arena = arena}};
    Run run = {.pipeline = pipeline, .rules = plan->rules};
    PUSH_ALL(arena, run.rules, pipeline->rules);
    EACH (i, plan->hooks)
        map_put_text(arena, &run.hooks, plan->hooks.items[i].kind, &plan->hooks.items[i]);
    if (!jobs_assign(arena, &run, diags))
        return result;
    run_jobs(arena, &run, &result);
    if (!gather(arena, &run, &result, diags))
        return result;
    if (plan->has_hooks)
        hooks_warn(arena, &run, diags);
    if (pipeline->trace == TRACE_PYTHON)
        write_python_trace(arena, &run, hooks_order(arena, &run), &result.trace);
    else if (pipeline->trace == TRACE_JSON)
        write_json_trace(arena, &run, hooks_order(arena, &run), &result.trace);
    return result;
}
