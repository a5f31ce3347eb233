/* A task has one leader at any time, and so has its series in the database. A candidate takes the
 * lead only by winning a race against it, and its line is written when that is decided. */
#include "cli/tune/tune.h"

#include "passes/tune/hash.h"

#include <math.h>

/* Ratios of times. */
static const double hopeless_first_call = 2, worth_a_race = 1.3, clear_win = 0.9, narrow_win = 0.99,
                    close_loss = 1.03, beyond_doubt = 3;
static const double cold_slack = 1e-3; /* seconds: a first call also takes its page faults */
enum { RUNNERS_UP = 2, FINAL_STARTS = 3, FINAL_ROUNDS = 2 };

/* For each round of a race, the ratio above which the challenger has lost. */
static const double lost_above[] = {1.06, 1.02, 1.005, 1, 1, 1};
enum { ROUNDS = COUNT_OF(lost_above) };

static bool append(Session *session, Task *task, const Candidate *c, Measurement m)
{
    Arena *arena = arena_new();
    const Diag *error = candidate_error(c);
    Text line = {.arena = arena};
    m.head = record_head(arena, task->tunable, task->kernel->emitted.name, task->kernel->target,
                         task->conditions);
    m.tail = record_tail(arena, c->tunable);
    m.code = c->code;
    m.times = error ? (Times){0} : c->turns;
    m.error = error ? arena_printf(arena, "%s: %s", error->code, error->message) : NULL;
    record_add_line(&line, &m);
    workshop_hold(
        &session->shop); /* or a program that an interrupt has ended would count as a crash */
    const bool is_written = journal_append(session->cli, &session->journal, &line);
    workshop_release(&session->shop);
    arena_free(arena);
    return is_written;
}

static void add_rival(Arena *arena, Rivals *rivals, const Candidate *winner, Rival rival)
{
    bool is_new = rival.code != winner->code;
    EACH (i, *rivals)
        is_new &= rivals->items[i].code != rival.code;
    if (is_new)
        PUSH(arena, *rivals, rival);
}

static bool append_leader(Session *session, Task *task, Candidate *c, Candidates raced)
{
    Rivals beaten = {0};
    EACH (i, raced)
        add_rival(c->cli.arena, &beaten, c,
                  (Rival){raced.items[i]->code, least_time(raced.items[i]->turns)});
    EACH (i, task->standing)
        add_rival(c->cli.arena, &beaten, c, task->standing.items[i]);
    task->standing = (Rivals){0};
    PUSH(task->search.arena, task->standing, (Rival){c->code, NAN});
    return append(session, task, c, (Measurement){.leads = true, .beaten = beaten});
}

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

static bool fail_run(Session *session, const Candidate *c)
{
    diag_adopt(&session->cli->diags, candidate_error(c));
    return false;
}

/* Such a failure says nothing about the candidate. */
static bool ends_run(const Candidate *c)
{
    return candidate_error(c) &&
           lists_word(" io no-compiler no-device runner ", candidate_error(c)->code);
}

static void warn_of_difference(Session *session, Task *task, const Candidate *c)
{
    const Diag *error = candidate_error(c);
    if (!error || !same_text(error->code, "different") || task->has_differed)
        return;
    task->has_differed = true;
    diag_add(&session->cli->diags, DIAG_WARNING, "different", task->kernel->original->span,
             "a candidate for '%s' is passed over, since its outputs are not the untuned ones: %s",
             task->kernel->emitted.name, error->message);
}

/* One that fails only now and then may have taken the lead. The untuned schedule takes it back. */
static bool check_leader(Session *session, Task *task)
{
    Candidate *leader = task->leader, *untuned = task->untuned;
    if (candidate_error(untuned) || ends_run(leader))
        return fail_run(session, candidate_error(untuned) ? untuned : leader);
    if (!candidate_error(leader))
        return true;
    warn_of_difference(session, task, leader);
    task->failures++;
    task->leader = untuned;
    candidate_free(leader);
    untuned->turns = (Times){0};
    return candidate_turn(session, task, untuned)
               ? append_leader(session, task, untuned, (Candidates){0})
               : fail_run(session, untuned);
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
        if (ratio > lost_above[round] || (round && ratio < clear_win - 0.1 * (round < 2)) ||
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
    const double ratio = glance > worth_a_race ? glance : race(session, task, c);
    *wins = ratio < (c->turns.count < ROUNDS ? clear_win : narrow_win);
    return ratio;
}

static void count_trial(Session *session, Task *task, const Candidate *c)
{
    session->trials++;
    task->trials++;
    task->trials_since_gain++;
    task->failures += candidate_error(c) != NULL;
    warn_of_difference(session, task, c);
}

bool task_try(Session *session, Task *task, Candidate *c)
{
    Candidate *leader = task->leader;
    bool wins = false;
    c->ratio = measure(session, task, c, &wins) * leader->ratio;
    /* A runner that still starts the leader is not at fault. */
    const bool is_to_blame = !ends_run(c) || (same_text(candidate_error(c)->code, "runner") &&
                                              candidate_start(session, task, leader));
    if (candidate_error(leader) || !is_to_blame) { /* there is no measurement to record */
        const bool goes_on = is_to_blame ? check_leader(session, task) : fail_run(session, c);
        candidate_free(c);
        return goes_on;
    }
    count_trial(session, task, c);
    task_know(task, c->code, c->ratio);
    if (c->tunable->draws.count)
        search_add(&task->search, c->tunable->draws, c->ratio);
    const bool is_written = wins ? append_leader(session, task, c, (Candidates){&leader, 1, 0})
                                 : append(session, task, c, (Measurement){0});
    if (wins) {
        task->leader = c;
        task->trials_since_gain = 0;
    }
    retire(task, wins ? leader : c);
    return is_written;
}

void task_know(Task *task, uint64_t code, double ratio)
{
    Arena *arena = task->search.arena;
    map_put_text(arena, &task->known, hash_digits(arena, code),
                 arena_copy(arena, &ratio, sizeof ratio));
}

static bool leave_out(Session *session, Task *task)
{
    if (ends_run(task->untuned) || session->tasks.count == 1)
        return fail_run(session, task->untuned);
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
 * final.
 */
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
        return append(session, task, untuned, (Measurement){0});
    task->leader = untuned;
    return append_leader(session, task, untuned, (Candidates){0});
}

bool task_resume(Session *session, Task *task)
{
    task->leader->turns = (Times){0};
    if (!task_load_data(session, task) || !candidate_turn(session, task, task->leader))
        return check_leader(session, task);
    task->untuned_seconds = task->leader->best_call / task->leader->ratio;
    return true;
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
    return append_leader(session, task, best, list);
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
