/* A reduction along long rows that rfactor does not take, such as one that starts from a bias. Its
 * terms keep their order, and a few rows run side by side to hide the latency of each update. */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"

enum { JOINT_ROWS = 8, FEWEST_TERMS = 32 };

void schedule_joint_rows(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const int row = last_long_axis(b, AXIS_SPATIAL);
    const char *kinds = stage_kinds(s, block);
    /* An argmax's choice seldom changes, so one row at a time runs ahead on a predicted branch. */
    if (row < 0 || strspn(kinds, "S") <= (size_t)row || !reduces_along_rows(p, block) ||
        expected_points(p, b, axes_of_kind(b, AXIS_REDUCE)) < FEWEST_TERMS ||
        stmt_has(b->body, NULL, expr_is_choice))
        refuse(s, NODES(sch_stmt(s, block)), "{0} does not reduce along long rows");
    const Value height =
        choose_divisor(p, axis_size(b, row), JOINT_ROWS / b->writes.count, 2L * JOINT_ROWS);
    if (height.integer == 1)
        refuse(s, NODES(sch_stmt(s, block)), "the rows of {0} make no equal groups");
    const Values loops = loops_of(s, block), terms = loops_of_kind(s, loops, kinds, 'R');
    const Value *rows = SPLIT(s, loops.items[row], NONE, height);
    reorder_loops(s, values_join(s, terms, VALUES(rows[1])));
    if (expected_points(p, b, ALL_AXES) >= PARALLEL_WORK)
        run_in_parallel(p, values_join(s, SLICE(Values, loops, 0, row), VALUES(rows[0])));
    DO(s, unroll, rows[1]);
    plan_hoist_init(p, block, terms.items[0]);
}
