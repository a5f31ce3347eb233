/* All times are in seconds. */
#include "cli/native/measure.h"

#include <math.h>
#include <stdlib.h>

static const double least_limit = 1, hopeless_factor = 5, shortest_sample = 1e-3, turn = 0.05,
                    most_spent = 0.6;
enum { TURNS = 6 };

static bool call_once(Arena *arena, Contender *c, double limit, double *best)
{
    progress_show("running %s", c->worker->label);
    const Attempt call = worker_run(c->worker, arena, c->arguments, limit, &c->outputs);
    c->has_run = !call.ending;
    c->limit = c->has_run ? 0 : call.seconds;
    c->seconds = call.seconds;
    *best = c->has_run ? fmin(*best, call.seconds) : *best;
    return c->has_run || call.ending == CALL_TIMED_OUT || !worker_report(c->worker, call);
}

bool contenders_start(Arena *arena, Contenders contenders)
{
    const Worker *first = contenders.items[0]->worker;
    const double timeout = first->shop->timeout;
    double best = INFINITY, patience = contenders.count > 1 ? least_limit : timeout;
    for (bool has_tried = true; has_tried; patience *= 4) {
        has_tried = false;
        for (int i = contenders.count - 1; i >= 0; i--) {
            Contender *c = contenders.items[i];
            const double limit = fmin(
                timeout, isfinite(best) ? fmax(least_limit, best * hopeless_factor) : patience);
            if (c->has_run || (c->limit && c->limit * (isfinite(best) ? 2 : 1) >= limit))
                continue;
            has_tried = true;
            if (!call_once(arena, c, limit, &best))
                return false;
        }
    }
    return isfinite(best) || !worker_report(first, (Attempt){CALL_TIMED_OUT, .seconds = timeout});
}

/* The first call pays for cold caches and new pages, which only a long one can ignore. */
static bool take_turn(Arena *arena, Contender *c)
{
    if (!c->batch && c->seconds > most_spent / 3) {
        PUSH(arena, c->samples, c->seconds);
        c->spent = c->seconds;
    }
    c->batch = c->batch ? c->batch : 1;
    for (const double end = fmin(c->spent + turn, most_spent); c->spent < end;) {
        const Attempt call = worker_repeat(c->worker, c->batch, c->worker->shop->timeout);
        if (call.ending)
            return !worker_report(c->worker, call);
        const double taken = call.seconds * (double)c->batch;
        c->spent += fmax(taken, shortest_sample / 100);
        if (taken < shortest_sample && !c->samples.count)
            c->batch *= 2;
        else
            PUSH(arena, c->samples, call.seconds);
    }
    return true;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const Contender *c, double share)
{
    const double at = share * (c->samples.count - 1);
    return (c->samples.items[(int)floor(at)] + c->samples.items[(int)ceil(at)]) / 2;
}

bool contenders_time(Arena *arena, Contenders contenders)
{
    for (int round = 0; round < TURNS; round++)
        EACH (i, contenders) {
            progress_show("timing %s", contenders.items[i]->worker->label);
            if (contenders.items[i]->has_run && !take_turn(arena, contenders.items[i]))
                return false;
        }
    EACH (i, contenders) {
        Contender *c = contenders.items[i];
        if (!c->samples.count)
            continue;
        qsort(c->samples.items, (size_t)c->samples.count, sizeof(double), compare_times);
        c->seconds = quantile(c, 0.5);
        c->spread = (c->samples.items[(c->samples.count * 3) / 4] -
                     c->samples.items[(c->samples.count - 1) / 4]) /
                    c->seconds;
    }
    return true;
}
