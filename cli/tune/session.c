/* The course of a run: every task's untuned time, then batches where the module spends its time,
 * and at last a final for each task, whose time is set aside from the start. */
#include "cli/tune/tune.h"

#include "passes/tune/hash.h"

#include <math.h>

enum {
    BATCH_PER_JOB = 4,
    LARGEST_BATCH = 64,
    MOST_LEADERS = 8,  /* that are taken up from merged databases */
    STALE_TRIALS = 48, /* after so many without a gain, a task's claim to time is halved */
    COMPILER_PATIENCE = 120,
};
static const double most_for_finals = 0.08; /* of the time */

static double tuned_seconds(const Task *task)
{
    return task->untuned_seconds * task->leader->ratio;
}

void session_show(const Session *session, const Task *task)
{
    Arena *arena = arena_new();
    const char *left =
        isfinite(session->deadline)
            ? arena_printf(arena, "%.0f s left", fmax(0, session->deadline - seconds_now()))
            : arena_printf(arena, "%lld to go",
                           (long long)int_max(0, session->most_trials - session->trials));
    progress_show("%.24s: trial %d, best %s, %s", task->kernel->emitted.name, task->trials + 1,
                  task->leader ? time_text(arena, tuned_seconds(task)) : "-", left);
    arena_free(arena);
}

/* Makes its untuned candidate, and returns those that lead in the database. */
static Candidates prepare(Session *session, Task *task, Arena *arena, Candidates *to_build)
{
    const uint64_t seed = hash_mix(session->pipeline.seed, task->tunable->kernel);
    task->earlier = database_series(session->database, arena, task->tunable->kernel,
                                    task->kernel->target, task->conditions);
    task->search = (Search){
        arena_new(),
        .random = hash_mix(seed, task->earlier ? (uint64_t)task->earlier->records.count : 0)};
    task->untuned = candidate_new(session, task, NULL, NULL);
    Candidates leaders = {0};
    if (!task->untuned->tunable)
        return leaders;
    candidate_print(session, task, task->untuned);
    PUSH(arena, *to_build, task->untuned);
    for (int i = 0; task->earlier && task->earlier->has_leaders &&
                    i < task->earlier->ranked.count && i < MOST_LEADERS;
         i++) {
        const Record *record = task->earlier->ranked.items[i];
        Candidate *c = record->code == task->untuned->code
                           ? task->untuned
                           : candidate_new(session, task, NULL, record);
        PUSH(arena, leaders, c);
        if (c == task->untuned || !c->tunable)
            continue;
        candidate_print(session, task, c);
        PUSH(arena, *to_build, c);
    }
    return leaders;
}

static bool start_tasks(Session *session, TaskList tasks)
{
    Arena *arena = arena_new();
    Candidates to_build = {0}, *leaders = NEW_ARRAY(arena, Candidates, tasks.count);
    EACH (i, tasks)
        leaders[i] = prepare(session, tasks.items[i], arena, &to_build);
    session_show(session, tasks.items[0]);
    const double start = seconds_now();
    candidates_build(session, to_build, fmax(session->shop.timeout, COMPILER_PATIENCE));
    const double each = (seconds_now() - start) / fmax(1, (double)to_build.count / session->jobs);
    bool is_sound = true;
    EACH (i, tasks) {
        Task *task = tasks.items[i];
        task->build_seconds = task->trial_seconds = each;
        session_show(session, task);
        if (is_sound)
            is_sound = task_start(session, task, leaders[i]);
        else
            leaders_free(task, leaders[i]);
        if (session->tasks.count > 1)
            task_rest(session, task);
    }
    arena_free(arena);
    return is_sound;
}

/* Each gets time in proportion to its share, and less while it brings nothing. */
static Task *next_task(const Session *session)
{
    Task *best = NULL;
    double most = 0;
    EACH (i, session->tasks) {
        Task *task = session->tasks.items[i];
        const double claim = task->leader && !task->is_exhausted
                                 ? task->weight * tuned_seconds(task) / (task->spent + 0.5) /
                                       (1 + (double)task->trials_since_gain / STALE_TRIALS)
                                 : 0;
        if (claim > most)
            best = task, most = claim;
    }
    return best;
}

static double finals_seconds(const Session *session)
{
    double sum = 0;
    EACH (i, session->tasks)
        sum += task_finish_seconds(session->tasks.items[i]);
    return sum;
}

/* The first are small, since the model then has most to learn from each. */
static int64_t batch_size(const Session *session, const Task *task)
{
    const int64_t full = int_min((int64_t)BATCH_PER_JOB * session->jobs, LARGEST_BATCH);
    return int_min(full, (int64_t)session->jobs * (1 + task->trials / session->jobs));
}

static bool run_batches(Session *session)
{
    Task *last = NULL;
    bool is_sound = true;
    for (Task *task;
         is_sound && session->trials < session->most_trials && (task = next_task(session));
         last = task) {
        const double deadline =
            session->deadline -
            fmin(finals_seconds(session), (session->deadline - session->start) * most_for_finals);
        const double fitting = (deadline - seconds_now()) / task->trial_seconds;
        if (fitting < 1)
            break;
        if (last && last != task)
            task_rest(session, last);
        const int64_t size =
            int_min(batch_size(session, task), session->most_trials - session->trials);
        session_show(session, task);
        is_sound = task_run_batch(session, task, (int)fmin((double)size, fitting), deadline);
    }
    if (last)
        task_rest(session, last);
    return is_sound;
}

/* If time is short, each has its part of what is left. */
static bool run_finals(Session *session)
{
    const double end = session->deadline + (session->deadline - session->start) / 25;
    double wanted = finals_seconds(session);
    EACH (i, session->tasks) {
        Task *task = session->tasks.items[i];
        const double own = task_finish_seconds(task), now = seconds_now();
        if (own <= 0 || now > end)
            continue;
        session_show(session, task);
        const bool is_sound =
            task_finish(session, task, now + (end - now) * own / fmax(own, wanted));
        task_rest(session, task);
        if (!is_sound)
            return false;
        wanted -= own;
    }
    return true;
}

bool session_run(Session *session)
{
    const TaskList tasks = session->tasks;
    const int step = 2 * session->jobs;
    int started = 0;
    for (; started < tasks.count && (!started || seconds_now() < session->deadline);
         started += step)
        if (!start_tasks(session, SLICE(TaskList, tasks, started,
                                        (int)int_min(started + step, tasks.count))))
            return false;
    if (started < tasks.count)
        diag_add(&session->cli->diags, DIAG_WARNING, "out-of-time", (Span){0},
                 "the time ran out before %d of the %d kernels were built; --seconds gives more",
                 tasks.count - started, tasks.count);
    bool has_leader = false;
    EACH (i, tasks)
        has_leader |= tasks.items[i]->leader != NULL;
    if (!has_leader)
        return !cli_error(session->cli, "no-function",
                          "there is no function that can be built and run");
    return run_batches(session) && run_finals(session);
}
