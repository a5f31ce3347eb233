/* What is kept of a task's trials. It has one leader at any time, and so has its series in the
 * database. */
#include "cli/tune/tune.h"

#include "passes/tune/hash.h"

#include <math.h>

bool record_measurement(Session *session, Task *task, const Candidate *c, Measurement m)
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
    /* Else a program that an interrupt has ended might be recorded as a crash. */
    workshop_hold(&session->shop);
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

bool record_leader(Session *session, Task *task, Candidate *c, Candidates raced)
{
    Rivals beaten = {0};
    EACH (i, raced)
        add_rival(c->cli.arena, &beaten, c,
                  (Rival){raced.items[i]->code, least_time(raced.items[i]->turns)});
    EACH (i, task->standing)
        add_rival(c->cli.arena, &beaten, c, task->standing.items[i]);
    task->standing = (Rivals){0};
    PUSH(task->search.arena, task->standing, (Rival){c->code, NAN});
    return record_measurement(session, task, c, (Measurement){.leads = true, .beaten = beaten});
}

bool end_run_for(Session *session, const Candidate *c)
{
    diag_adopt(&session->cli->diags, candidate_error(c));
    return false;
}

bool must_end_run(const Candidate *c)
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
bool check_leader(Session *session, Task *task)
{
    Candidate *leader = task->leader, *untuned = task->untuned;
    if (candidate_error(untuned) || must_end_run(leader))
        return end_run_for(session, candidate_error(untuned) ? untuned : leader);
    if (!candidate_error(leader))
        return true;
    warn_of_difference(session, task, leader);
    task->failures++;
    task->leader = untuned;
    candidate_free(leader);
    untuned->turns = (Times){0};
    return candidate_turn(session, task, untuned)
               ? record_leader(session, task, untuned, (Candidates){0})
               : end_run_for(session, untuned);
}

void count_trial(Session *session, Task *task, const Candidate *c)
{
    session->trials++;
    task->trials++;
    task->trials_since_gain++;
    task->failures += candidate_error(c) != NULL;
    warn_of_difference(session, task, c);
}

void task_know(Task *task, uint64_t code, double ratio)
{
    Arena *arena = task->search.arena;
    map_put_text(arena, &task->known, hash_digits(arena, code),
                 arena_copy(arena, &ratio, sizeof ratio));
}
