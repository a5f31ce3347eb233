/* A long reduction to one value gets a first stage that threads share. */
#include "passes/rules/cpu/plan.h"

enum { FEWEST_SHARED_TERMS = PARALLEL_WORK * 16, RUN = 1024 /* terms that a task takes in turn */ };

/* The tasks take runs in turn, so that only the last round has a guard. */
static void share_runs(Plan *p, Value block, Value loop)
{
    Schedule *s = p->s;
    const int64_t width = MOST_VECTORS * plan_lanes(p, block_of(s, block));
    const Value partial =
        DO(s, rfactor, SPLIT(s, loop, NONE, INT((int64_t)WANTED_TASKS * RUN))[1], INT(-1));
    const Values loops = loops_of(s, partial);
    int last = loops.count - 1;
    while (loop_size(s, loops.items[last]) == 1)
        last--;
    const Value rounds = loops.items[last - 1];
    const Value *parts = SPLIT(s, loops.items[last], INT(WANTED_TASKS), NONE, INT(width));
    REORDER(s, parts[0], rounds, parts[1], parts[2]);
    DO(s, parallel, parts[0]);
    vectorize_or_unroll(s, partial, parts[2]);
    if (expr_is_int(block_of(s, partial)->predicate, 1))
        plan_hoist_init(p, partial, rounds);
    else
        cut_loop_last(p, rounds, INTS(loop_size(s, rounds) - 1));
}

void schedule_total(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const AxisSet terms = axes_of_kind(b, AXIS_REDUCE);
    if (axes_of_kind(b, AXIS_SPATIAL) || (terms & ~static_axes(b)) ||
        expected_points(p, b, terms) < FEWEST_SHARED_TERMS || !reduces_along_rows(p, block))
        refuse(s, NO_NODES, "it is no long reduction to one value");
    const Value first = loop_at(s, block, __builtin_ctzll(terms));
    if (axes_count(terms) > 1) { /* its rows are the partial results */
        schedule_own_rows(p, DO(s, rfactor, first, INT(0)));
        return;
    }
    share_runs(p, block, first);
    plan_try(p, schedule_own_rows, block);
}
