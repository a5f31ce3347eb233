/* One batch of a task: proposing candidates, building them all, and then trying each. */
#include "cli/tune/tune.h"

#include "passes/tune/hash.h"

#include <math.h>

enum {
    MOST_RESTORED = 64, /* records that the model learns again, each at the cost of scheduling it */
    PATIENCE = 300,     /* so many points in a row without new code mean that none is left */
};

void candidates_build(Session *session, Candidates candidates, double limit)
{
    Arena *arena = arena_new();
    Workers workers = {0};
    EACH (i, candidates)
        if (candidates.items[i]->worker)
            PUSH(arena, workers, candidates.items[i]->worker);
    workers_build_each(&session->shop, workers, limit);
    arena_free(arena);
}

static Candidate *candidate_at(Session *session, const Task *task, Draws point, bool is_by_position)
{
    return candidate_new(session, task,
                         &(Guide){point, is_by_position, .rule = task->tunable->rule}, NULL);
}

static const double *known_ratio(Arena *arena, const Task *task, uint64_t code)
{
    return map_get_text(&task->known, hash_digits(arena, code));
}

/* A record whose choices no longer give its code is of another space, and teaches nothing. */
static void restore_samples(Session *session, Task *task, Arena *arena)
{
    const Records records = task->earlier ? task->earlier->records : (Records){0};
    const int stride = 1 + records.count / MOST_RESTORED * 2;
    for (int i = 0; i < records.count && seconds_now() < session->deadline;
         i += i < MOST_RESTORED / 2 ? 1 : stride) {
        const Record *record = records.items[i];
        Candidate *c = candidate_at(session, task, record_choices(arena, record), true);
        if (c->tunable && c->code == record->code)
            search_add(&task->search, c->tunable->draws, *known_ratio(arena, task, c->code));
        candidate_free(c);
    }
}

typedef struct {
    Arena *arena;
    Candidates candidates;
    int misses;
} Batch;

/* Code belongs to one shard, whatever decisions lead to it. */
static void consider(Session *session, Task *task, Batch *batch, Draws point, Candidate *c)
{
    search_exclude(&task->search, point);
    const double *known = c->tunable ? known_ratio(batch->arena, task, c->code) : NULL;
    if (!c->tunable)
        search_add(&task->search, point, INFINITY);
    else if (known && !isnan(*known))
        search_add(&task->search, c->tunable->draws, *known);
    else
        search_exclude(&task->search, c->tunable->draws);
    const bool is_new = c->tunable && !known;
    batch->misses = is_new ? 0 : batch->misses + 1;
    if (is_new)
        task_know(task, c->code, NAN);
    if (is_new && c->code % (uint64_t)session->shards == (uint64_t)session->shard) {
        candidate_print(session, task, c);
        PUSH(batch->arena, batch->candidates, c);
    } else {
        candidate_free(c);
    }
}

/* The search starts where every draw takes its usual value. That is nearly always the untuned code.
 */
static void start_search(Session *session, Task *task, Batch *batch)
{
    restore_samples(session, task, batch->arena);
    Candidate *c = candidate_at(session, task, (Draws){0}, false);
    if (c->tunable && !known_ratio(batch->arena, task, c->code))
        search_add(&task->search, c->tunable->draws, 1);
    consider(session, task, batch, (Draws){0}, c);
}

static void fill(Session *session, Task *task, Batch *batch, int size, double deadline)
{
    if (!task->search.samples.count)
        start_search(session, task, batch);
    while (batch->candidates.count < size && !task->is_exhausted && seconds_now() < deadline) {
        Arena *arena = arena_new();
        const int64_t wanted = (size - batch->candidates.count) * int_min(session->shards, 8);
        const Points points = search_propose(&task->search, arena, (int)int_min(wanted + 2, 64));
        for (int i = 0;
             i < points.count && batch->candidates.count < size && seconds_now() < deadline; i++)
            consider(session, task, batch, points.items[i],
                     candidate_at(session, task, points.items[i], false));
        task->is_exhausted = !points.count || batch->misses >= PATIENCE;
        arena_free(arena);
    }
}

bool task_run_batch(Session *session, Task *task, int size, double deadline)
{
    Batch batch = {.arena = arena_new()};
    const double start = seconds_now(), overtime = (session->deadline - session->start) / 50;
    fill(session, task, &batch, size, deadline);
    /* One that is stopped for lack of time is not tried, and so not recorded as failed. */
    candidates_build(
        session, batch.candidates,
        fmin(fmax(3, 10 * task->build_seconds), fmax(0, deadline - seconds_now()) + overtime));
    bool is_sound =
        !batch.candidates.count || seconds_now() > deadline || task_resume(session, task);
    EACH (i, batch.candidates) {
        session_show(session, task);
        if (is_sound && seconds_now() < deadline)
            is_sound = task_try(session, task, batch.candidates.items[i]);
        else
            candidate_free(batch.candidates.items[i]);
    }
    task->spent += seconds_now() - start;
    if (batch.candidates.count)
        task->trial_seconds = (seconds_now() - start) / batch.candidates.count;
    arena_free(batch.arena);
    return is_sound;
}
