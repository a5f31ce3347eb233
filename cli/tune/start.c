/* A task's start, from its untuned schedule and from what earlier runs recorded; and its end. */
#include "cli/tune/tune.h"

#include <math.h>

static bool leave_out(Session *session, Task *task)
{
    if (must_end_run(task->untuned) || session->tasks.count == 1)
        return end_run_for(session, task->untuned);
    Diag why = *candidate_error(task->untuned);
    why.kind = DIAG_WARNING;
    why.message = arena_printf(session->cli->arena, "'%s' is not tuned: %s",
                               task->kernel->emitted.name, why.message);
    diag_adopt(&session->cli->diags, &why);
    return true;
}

/* True if the untuned candidate is among the records. */
static bool learn_records(Task *task)
{
    const Records records = task->earlier ? task->earlier->records : (Records){0};
    double untuned = INFINITY;
    EACH (i, records)
        untuned = records.items[i]->code == task->untuned->code
                      ? fmin(untuned, records.items[i]->seconds)
                      : untuned;
    for (int i = records.count - 1; i >= 0; i--)
        task_know(task, records.items[i]->code,
                  records.items[i]->seconds /
                      (isfinite(untuned) ? untuned : least_time(task->untuned->turns)));
    for (int i = 0; task->earlier && task->earlier->has_leaders && i < task->earlier->ranked.count;
         i++)
        PUSH(task->search.arena, task->standing,
             (Rival){task->earlier->ranked.items[i]->code, NAN});
    task_know(task, task->untuned->code, 1);
    return isfinite(untuned);
}

/* The first that still runs leads. The others, from databases that were merged, meet it in the
 * final. */
static void take_up_leaders(Session *session, Task *task, Candidates leaders)
{
    EACH (i, leaders) {
        Candidate *c = leaders.items[i];
        if (c != task->untuned && (!c->tunable || !candidate_turn(session, task, c))) {
            candidate_free(c);
            continue;
        }
        c->ratio = least_time(c->turns) / least_time(task->untuned->turns);
        task_know(task, c->code, c->ratio);
        if (!task->leader)
            task->leader = c;
        else if (c != task->untuned)
            PUSH(task->search.arena, task->runners_up, c);
    }
}

void leaders_free(const Task *task, Candidates leaders)
{
    EACH (i, leaders)
        candidate_free(leaders.items[i] == task->untuned ? NULL : leaders.items[i]);
}

bool task_start(Session *session, Task *task, Candidates leaders)
{
    Candidate *untuned = task->untuned;
    untuned->ratio = 1;
    if (candidate_error(untuned) || !task_load_data(session, task) ||
        !candidate_turn(session, task, untuned)) {
        leaders_free(task, leaders);
        return leave_out(session, task);
    }
    task->untuned_seconds = untuned->best_call;
    const bool is_recorded = learn_records(task);
    take_up_leaders(session, task, leaders);
    if (task->leader && is_recorded)
        return true;
    count_trial(session, task, untuned);
    if (task->leader && task->leader != untuned)
        return record_measurement(session, task, untuned, (Measurement){0});
    task->leader = untuned;
    return record_leader(session, task, untuned, (Candidates){0});
}

void task_free(Task *task)
{
    EACH (i, task->runners_up)
        candidate_free(task->runners_up.items[i]);
    candidate_free(task->leader == task->untuned ? NULL : task->leader);
    candidate_free(task->untuned);
    arena_free(task->data);
    arena_free(task->search.arena);
}
