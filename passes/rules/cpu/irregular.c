/* Blocks of any form get a parallel loop, where that is shown safe. */
#include "passes/rules/cpu/plan.h"

#include "passes/schedule/scope.h"

/* The outermost loop around the block that can be parallel; else those of its children. */
void schedule_irregular(Plan *p, Value block)
{
    Schedule *s = p->s;
    const ScheduleState before = s->state;
    const Stmts around = sch_loops(s, sch_stmt(s, block));
    EACH (i, around)
        if (around.items[i]->loop.kind == LOOP_PARALLEL ||
            around.items[i]->loop.kind == LOOP_THREAD)
            return;
    const Values loops = around.count ? loops_of(s, block) : (Values){0};
    EACH (i, loops)
        if (around.items[i]->loop.kind == LOOP_SERIAL && loop_size(s, loops.items[i]) != 1 &&
            try_surely(s, I_parallel, loops.items[i]))
            return;
    sch_restore(s, before);
    if (!(block_of(s, block)->body->holds & HAS_BLOCK))
        return;
    const Values children = DO(s, get_child_blocks, block).list;
    EACH (i, children)
        schedule_irregular(p, children.items[i]);
    if (s->state.func == before.func)
        sch_restore(s, before);
}
