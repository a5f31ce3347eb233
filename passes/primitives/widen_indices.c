/* widen_indices: int64 throughout, as TVM's own operators have it. */
#include "passes/rewrite/index_types.h"
#include "passes/schedule/schedule.h"

Value prim_widen_indices(Schedule *s, Value *arg)
{
    (void)arg;
    Claims successors = {0};
    const Stmt *body = with_index_type(s->arena, s->state.func->body, DT_INT64, &successors);
    EACH (i, successors)
        sch_claim(s, successors.items[i].old, successors.items[i].new);
    sch_set_func(s, func_with_body(s->arena, s->state.func, body));
    return NONE;
}
