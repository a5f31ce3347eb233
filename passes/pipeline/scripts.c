/* The plan's Python. It runs in order and on one thread, before the jobs that it has started are
 * finished on any.
 *
 * Under -f, steps that name no function are for each that is chosen. The scripts then run once for
 * each, in a lane of its own; only the first lane takes the steps that do name theirs. */
#include "passes/pipeline/job.h"
#include "passes/script/python.h"
#include "passes/script/trace/read.h"

typedef struct Scripts Scripts;

typedef struct {
    ScriptInput input;
    Scripts *scripts;
    Job *meant; /* where no function is named; NULL without -f */
    ScriptHost *host;
    int sections_done;
} Lane;

struct Scripts {
    Arena *arena;
    Run *run;
    Worker *worker;
    const Section *section;
    LIST_OF(Lane) lanes;
    LIST_OF(Job *) started;
    bool needs_lanes, has_left_out;
    Job *failed;
};

static void book_steps(Scripts *scripts)
{
    if (scripts->run->pipeline->measure)
        timings_add(scripts->arena, &scripts->worker->timings,
                    (Timing){"steps", worker_lap(scripts->worker), 0});
}

static Runner *advance(Scripts *scripts, Job *job)
{
    if (!job->work) {
        PUSH(scripts->arena, scripts->started, job);
        if (scripts->worker->timings.count) /* they are listed in the order of their first laps */
            book_steps(scripts);
    }
    Runner *runner = job_advance(scripts->run, job, scripts->worker, scripts->section);
    scripts->failed = runner ? scripts->failed : job;
    return runner;
}

static Runner *open_function(ScriptInput *input, Py *py, const char *name)
{
    const Lane *lane = (const Lane *)input;
    Scripts *scripts = lane->scripts;
    Run *run = scripts->run;
    const bool may_mean_any = !name || same_text(name, "main");
    Job *job = name || !lane->meant ? job_named(run, name ? name : "main") : NULL;
    if (!job && may_mean_any) {
        job = lane->meant ? lane->meant : run->jobs.count == 1 ? run->jobs.items : NULL;
        scripts->needs_lanes = true;
    } else if (lane != scripts->lanes.items) {
        return NULL;
    }
    if (!job)
        py_fail_diag(py,
                     unmatched_function(py->arena, run, may_mean_any ? NULL : name, py_here(py)));
    run->is_any_chosen |= job->is_chosen;
    scripts->has_left_out |= !job->is_chosen;
    Runner *runner = job->is_chosen ? advance(scripts, job) : NULL;
    if (runner && trace_signature(scripts->section->python))
        job_expect_signature(job, scripts->section);
    if (scripts->failed)
        py_fail(py, "", "the function has failed, and says why");
    return runner;
}

static void make_lanes(Scripts *scripts)
{
    const Run *run = scripts->run;
    Lane lane = {{run->pipeline->module, open_function}, .scripts = scripts};
    for (int i = 0; run->pipeline->chosen && i < run->jobs.count; i++)
        if ((lane.meant = &run->jobs.items[i])->is_chosen)
            PUSH(scripts->arena, scripts->lanes, lane);
    if (!run->pipeline->chosen)
        PUSH(scripts->arena, scripts->lanes, lane);
}

static void blame(Scripts *scripts, const Runner *culprit, const Diag *error, Diags *diags)
{
    for (int i = 0; !scripts->failed && i < scripts->started.count; i++)
        if (job_runner(scripts->started.items[i]) == culprit)
            job_fail(scripts->failed = scripts->started.items[i], error);
    if (!scripts->failed)
        diag_adopt(diags, error);
}

/* A lane that starts late runs the earlier scripts too, for their names. */
static bool run_lane(Scripts *scripts, Lane *lane, Diags *diags)
{
    const Pipeline *pipeline = scripts->run->pipeline;
    const Sections sections = pipeline->plan->sections;
    if (!lane->host) {
        PUSH(scripts->arena, *scripts->run->arenas, arena_new());
        lane->host = script_host_new(LAST(*scripts->run->arenas), &lane->input,
                                     pipeline->plan->python, pipeline->intrinsics);
    }
    for (; sections.items + lane->sections_done <= scripts->section; lane->sections_done++) {
        const Section *section = &sections.items[lane->sections_done];
        Diags errors = {.arena = scripts->arena};
        const Runner *culprit;
        if (section->python &&
            !script_run(lane->host, section, section < &LAST(sections), &errors, &culprit)) {
            blame(scripts, culprit, errors.list.items, diags);
            return false;
        }
    }
    return true;
}

static bool run_section(Scripts *scripts, Diags *diags)
{
    EACH (i, scripts->started)
        if (!advance(scripts, scripts->started.items[i]))
            return false;
    for (int i = 0; i < scripts->lanes.count && (!i || scripts->needs_lanes); i++)
        if (!run_lane(scripts, &scripts->lanes.items[i], diags))
            return false;
    book_steps(scripts);
    return true;
}

bool scripts_run(Arena *arena, Run *run, Worker *worker, Job **failed, Diags *diags)
{
    const Sections sections = run->pipeline->plan->sections;
    Scripts scripts = {arena, run, .worker = worker};
    bool is_done = true, has_recipe = false;
    for (int i = 0; i < sections.count && is_done; i++) {
        scripts.section = &sections.items[i];
        has_recipe |= !scripts.section->python;
        if (scripts.section->python && !scripts.lanes.count) {
            make_lanes(&scripts);
            worker_lap(worker);
        }
        is_done = !scripts.section->python || run_section(&scripts, diags);
    }
    run->is_any_chosen |= !has_recipe && !scripts.has_left_out;
    *failed = scripts.failed;
    return is_done;
}
