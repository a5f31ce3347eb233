/* Running a candidate's program: its inputs, its outputs and its turns. All times are in seconds.
 */
#include "cli/tune/tune.h"

#include <math.h>

static const double shortest_sample = 2e-4, turn_length = 5e-3, least_patience = 1;
static const double disturbed = 1.25; /* times the best call: a turn no faster than that goes on */
static const double most_noise = 0.2;
enum {
    NOISE_MEMORY = 8,
    RETRIES = 2,
    MOST_CALLS = 1 << 20,
    MOST_RESTING_BYTES = 128 << 20,
    NARROWINGS = 12
};

static bool is_trusted(const Task *task, const Candidate *c)
{
    return !task->leader || c == task->untuned || c == task->leader || c->turns.count;
}

/* A new candidate that takes several times as long as the leader is of no interest. */
static double patience(const Session *session, const Task *task, const Candidate *c)
{
    const Candidate *leader = task->leader;
    const double limit =
        !leader || c == task->untuned || c == leader
            ? INFINITY
            : (least_patience + 4 * leader->start_seconds) * (is_trusted(task, c) ? 4 : 1);
    return fmin(session->shop.timeout, limit);
}

static Attempt first_call(Session *session, Task *task, Candidate *c, Arena *arena, Arrays *outputs)
{
    const double start = seconds_now();
    const Attempt call = worker_run(c->worker, arena, task->reference.arguments,
                                    patience(session, task, c), outputs);
    c->start_seconds = seconds_now() - start;
    c->first_call = call.ending ? c->first_call : fmin(c->first_call, call.own_seconds);
    c->best_call = fmin(c->best_call, c->first_call);
    return call;
}

static bool check_call(Candidate *c, Attempt call)
{
    if (call.ending)
        worker_report(c->worker, call);
    if (call.ending && !candidate_error(c))
        cli_error(&c->cli, "io", "the program of %s cannot be started", c->worker->label);
    return !call.ending;
}

static void free_data(Session *session, Task *task)
{
    arena_free(task->data);
    session->data_size -= task->data_size;
    task->data = NULL;
    task->data_size = 0;
}

static Attempt run_on_inputs(Session *session, Task *task, Arrays described, const Inputs *inputs)
{
    Candidate *c = task->untuned;
    free_data(session, task);
    task->data = arena_new();
    UNSHARE(task->data, described);
    arguments_fill(task->data, c->kernels.items[0], described, inputs, false);
    task->reference = (Reference){task->data, c->worker, .arguments = described};
    const Attempt call = first_call(session, task, c, task->data, &task->reference.outputs);
    task->data_size = task->data->reserved;
    session->data_size += task->data_size;
    return call;
}

/* Integers that the kernel cannot take are narrowed. A NaN would equal whatever a candidate makes
 * of it, so after one the inputs are positive. */
bool task_load_data(Session *session, Task *task)
{
    if (task->data)
        return true;
    Candidate *c = task->untuned;
    const Kernel *kernel = c->kernels.items[0];
    Bindings bindings;
    Arrays described;
    if (!bindings_read(&c->cli, kernel->scheduled, &bindings) ||
        !bindings_finish(&c->cli, kernel, &bindings) ||
        !arguments_describe(&c->cli, kernel, &bindings, &described))
        return false;
    if (!task->inputs.spans)
        task->inputs =
            (Inputs){session->pipeline.seed, DATA_SPREAD, bindings.values,
                     NEW_ARRAY(c->cli.arena, IntSpan, described.count + 1), .distinct = true};
    Attempt call = run_on_inputs(session, task, described, &task->inputs);
    for (int i = 0; (call.ending == CALL_FAILED || call.ending == CALL_CRASHED) && i < NARROWINGS &&
                    narrow_spans(task->inputs.spans, kernel->scheduled->params.count,
                                 (Fault){FAULT_DIVISION, .sources = ~(ParamSet)0});
         i++)
        call = run_on_inputs(session, task, described, &task->inputs);
    if (!call.ending && task->inputs.kind != DATA_POSITIVE &&
        arrays_have_nan(task->reference.outputs)) {
        task->inputs.kind = DATA_POSITIVE;
        call = run_on_inputs(session, task, described, &task->inputs);
    }
    return check_call(c, call);
}

void task_rest(Session *session, Task *task)
{
    if (task->untuned && task->untuned->worker)
        worker_stop(task->untuned->worker);
    if (task->leader)
        worker_stop(task->leader->worker);
    EACH (i, task->runners_up)
        worker_stop(task->runners_up.items[i]->worker);
    if (session->data_size > task->data_size && session->data_size > MOST_RESTING_BYTES)
        free_data(session, task);
}

bool candidate_start(Session *session, Task *task, Candidate *c)
{
    if (candidate_error(c))
        return false;
    Arena *arena = arena_new();
    Arrays outputs;
    worker_stop(c->worker);
    const char *difference = check_call(c, first_call(session, task, c, arena, &outputs))
                                 ? reference_difference(&task->reference, arena, outputs)
                                 : NULL;
    if (difference)
        cli_error(&c->cli, "different", "%s", difference);
    arena_free(arena);
    return !candidate_error(c);
}

/* The first sample finds the caches as another program left them, which only a long call can
 * ignore. */
bool candidate_turn(Session *session, Task *task, Candidate *c)
{
    if (candidate_error(c) || (!c->worker->child.pid && !candidate_start(session, task, c)))
        return false;
    const double start = seconds_now();
    double least = INFINITY, spent = 0;
    for (int retries = 0;
         spent < turn_length || (least > disturbed * c->best_call && retries++ < RETRIES);) {
        const Attempt call = worker_repeat(c->worker, c->batch, patience(session, task, c));
        if (!check_call(c, call))
            return false;
        if (call.own_seconds * (double)c->batch < shortest_sample && c->batch < MOST_CALLS) {
            c->batch *= 2;
            continue;
        }
        least = fmin(least, fmax(call.own_seconds, 1e-12));
        spent += fmax(call.own_seconds * (double)c->batch, shortest_sample);
    }
    c->best_call = fmin(c->best_call, least);
    if (c == task->leader && c->last_turn > 0)
        task->noise +=
            (fmin(fabs(log(least / c->last_turn)), most_noise) - task->noise) / NOISE_MEMORY;
    c->last_turn = least;
    c->turn_seconds = seconds_now() - start;
    PUSH(c->cli.arena, c->turns, least);
    return true;
}

double least_time(Times times)
{
    double least = INFINITY;
    EACH (i, times)
        least = fmin(least, times.items[i]);
    return least;
}

/* The least times ignore interruptions, and the median round a quiet moment that only one had. */
double race_ratio(const Candidate *c, const Candidate *base)
{
    const int rounds = (int)int_min(c->turns.count, base->turns.count);
    double middle = 0;
    for (int i = 0; i < rounds; i++) {
        const double ratio = c->turns.items[i] / base->turns.items[i];
        int rank = 0;
        for (int k = 0; k < rounds; k++) {
            const double other = c->turns.items[k] / base->turns.items[k];
            rank += other < ratio || (other == ratio && k < i);
        }
        middle += ratio * ((rank == rounds / 2) + (rank == (rounds - 1) / 2)) / 2;
    }
    return sqrt(middle * least_time(c->turns) / least_time(base->turns));
}
