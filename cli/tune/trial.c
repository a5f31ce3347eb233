/* A candidate takes the lead only by winning a race against the leader, and its line is written
 * when that is decided. A final race checks the outcome. */
#include "cli/tune/tune.h"

#include <math.h>

/* Ratios of times. */
static const double hopeless_first_call = 2, worth_a_race = 1.3, clear_win = 0.9, narrow_win = 0.99,
                    close_loss = 1.03, beyond_doubt = 3;
static const double cold_slack = 1e-3; /* seconds: a first call also takes its page faults */
enum { RUNNERS_UP = 2, FINAL_STARTS = 3, FINAL_ROUNDS = 2 };

/* For each round of a race, the ratios beyond which it is decided on a quiet machine. */
static const struct {
    double won_below, lost_above;
} verdicts[] = {{0, 1.06}, {0.8, 1.02}, {0.9, 1.005}, {0.9, 1}, {0.9, 1}, {0.9, 1}};
enum { ROUNDS = COUNT_OF(verdicts) };

/* It stays if it is among the best, and else is freed. */
static void retire(Task *task, Candidate *c)
{
    if (c->worker)
        worker_stop(c->worker);
    if (c == task->untuned)
        return;
    if (candidate_error(c) || c->ratio > task->leader->ratio * close_loss) {
        candidate_free(c);
        return;
    }
    PUSH(task->search.arena, task->runners_up, c);
    if (task->runners_up.count <= RUNNERS_UP)
        return;
    int worst = 0;
    EACH (i, task->runners_up)
        worst = task->runners_up.items[i]->ratio > task->runners_up.items[worst]->ratio ? i : worst;
    candidate_free(task->runners_up.items[worst]);
    task->runners_up.items[worst] = LAST(task->runners_up);
    TRUNCATE(task->runners_up, RUNNERS_UP);
}

/* Where its arrays happen to lie makes a program a little faster or slower for as long as it runs,
 * so both start anew halfway. The challenger has had its first turn. */
static double race(Session *session, Task *task, Candidate *c)
{
    Candidate *leader = task->leader;
    double ratio = INFINITY;
    leader->turns = (Times){0};
    for (int round = 0; round < ROUNDS; round++) {
        if (round == ROUNDS / 2) {
            worker_stop(c->worker);
            worker_stop(leader->worker);
        }
        if ((round && !candidate_turn(session, task, c)) || !candidate_turn(session, task, leader))
            return INFINITY;
        ratio = race_ratio(c, leader);
        const double doubt = task->noise / (round + 1);
        if (ratio < verdicts[round].won_below - doubt ||
            ratio > verdicts[round].lost_above + doubt ||
            (round && seconds_now() > session->deadline))
            break;
    }
    return ratio;
}

/* Its time over the leader's. */
static double measure(Session *session, Task *task, Candidate *c, bool *wins)
{
    const Candidate *leader = task->leader;
    if (!candidate_start(session, task, c))
        return INFINITY;
    if (c->first_call > leader->first_call * hopeless_first_call + cold_slack) {
        PUSH(c->cli.arena, c->turns, c->first_call);
        return c->first_call / leader->first_call;
    }
    if (!candidate_turn(session, task, c))
        return INFINITY;
    const double glance = c->turns.items[0] / least_time(leader->turns);
    const double ratio = glance > worth_a_race + 2 * task->noise ? glance : race(session, task, c);
    *wins = ratio < (c->turns.count < ROUNDS ? clear_win : narrow_win);
    return ratio;
}

bool task_resume(Session *session, Task *task)
{
    task->leader->turns = (Times){0};
    if (!task_load_data(session, task) || !candidate_turn(session, task, task->leader))
        return check_leader(session, task);
    task->untuned_seconds = task->leader->best_call / task->leader->ratio;
    return true;
}

bool task_try(Session *session, Task *task, Candidate *c)
{
    Candidate *leader = task->leader;
    bool wins = false;
    c->ratio = measure(session, task, c, &wins) * leader->ratio;
    /* A runner that still starts the leader is not at fault. */
    const bool is_to_blame = !must_end_run(c) || (same_text(candidate_error(c)->code, "runner") &&
                                                  candidate_start(session, task, leader));
    if (candidate_error(leader) || !is_to_blame) { /* there is no measurement to record */
        const bool goes_on = is_to_blame ? check_leader(session, task) : end_run_for(session, c);
        candidate_free(c);
        return goes_on;
    }
    count_trial(session, task, c);
    task_know(task, c->code, c->ratio);
    if (c->tunable->draws.count)
        search_add(&task->search, c->tunable->draws, c->ratio);
    const bool is_written = wins ? record_leader(session, task, c, (Candidates){&leader, 1, 0})
                                 : record_measurement(session, task, c, (Measurement){0});
    if (wins) {
        task->leader = c;
        task->trials_since_gain = 0;
    }
    retire(task, wins ? leader : c);
    return is_written;
}

/* The leader comes first. */
static Candidates finalists(Arena *arena, const Task *task)
{
    Candidates list = {0};
    PUSH(arena, list, task->leader);
    if (task->leader != task->untuned && task->leader->ratio * beyond_doubt > 1)
        PUSH(arena, list, task->untuned);
    EACH (i, task->runners_up)
        if (task->runners_up.items[i]->ratio <= task->leader->ratio * close_loss ||
            task->standing.count > 1)
            PUSH(arena, list, task->runners_up.items[i]);
    return list;
}

double task_finish_seconds(const Task *task)
{
    const Candidate *c = task->leader;
    const int count = c ? 1 + (c != task->untuned) + task->runners_up.count : 0;
    return count > 1 ? count * FINAL_STARTS * (c->start_seconds + FINAL_ROUNDS * c->turn_seconds)
                     : 0;
}

/* False if the leader or the untuned candidate fails. */
static bool race_all(Session *session, Task *task, Candidates list, double deadline)
{
    EACH (i, list)
        list.items[i]->turns = (Times){0};
    for (int round = 0; round < FINAL_STARTS * FINAL_ROUNDS; round++) {
        if (round % FINAL_ROUNDS == 0 && round && seconds_now() > deadline)
            break;
        EACH (i, list) {
            Candidate *c = list.items[(i + round) % list.count];
            if (round % FINAL_ROUNDS == 0)
                worker_stop(c->worker);
            if (!candidate_turn(session, task, c) && (c == task->leader || c == task->untuned))
                return false;
        }
    }
    return true;
}

/* A leader that is no faster than the untuned schedule gives way to it. */
bool task_finish(Session *session, Task *task, double deadline)
{
    Candidate *leader = task->leader, *untuned = task->untuned, *best = leader;
    const Candidates list = finalists(task->search.arena, task);
    if (list.count == 1)
        return true;
    if (!task_load_data(session, task) || !race_all(session, task, list, deadline))
        return check_leader(session, task);
    double least = narrow_win;
    bool has_untuned = false;
    EACH (i, list) {
        const double ratio =
            candidate_error(list.items[i]) ? INFINITY : race_ratio(list.items[i], leader);
        has_untuned |= list.items[i] == untuned;
        if (ratio < least && list.items[i]->turns.count == FINAL_STARTS * FINAL_ROUNDS)
            best = list.items[i], least = ratio;
    }
    best->ratio =
        has_untuned ? race_ratio(best, untuned) : leader->ratio * race_ratio(best, leader);
    task->untuned_seconds = least_time(best->turns) / best->ratio;
    if (best->ratio >= 1) {
        best = untuned;
        task->untuned_seconds = least_time(untuned->turns);
    }
    if (best == leader)
        return true;
    task->leader = best;
    EACH (i, task->runners_up)
        if (task->runners_up.items[i] == best)
            REMOVE(task->search.arena, task->runners_up, i);
    if (leader != untuned)
        PUSH(task->search.arena, task->runners_up, leader);
    return record_leader(session, task, best, list);
}
