/* A step's working memory. Its analyses allocate ten times what it builds, so it runs in a scratch
 * arena, and only what it built is kept. The next step then works in the same, cached, memory. */
#include "passes/schedule/internal.h"

enum { USUAL_STEP = 64 << 10 };

void scratch_enter(Schedule *s)
{
    s->arena = arena_scratch(s->lasting);
    s->step_start = arena_mark(s->arena, USUAL_STEP);
    s->warnings_before_step = s->state.warnings.count;
}

bool scratch_holds(const Schedule *s, const void *address)
{
    return s->arena != s->lasting && arena_gave_since(s->arena, &s->step_start, address);
}

static const IndexMap *promote_index_map(const Promotion *r, const IndexMap *old)
{
    if (!needs_promotion(r, old))
        return old;
    IndexMap *map = arena_copy(r->to, old, sizeof *old);
    PROMOTE_LIST(r, map->params);
    PROMOTE_LIST(r, map->results);
    map->inverse = promote_index_map(r, map->inverse);
    return map;
}

/* Lists are always copied, since they may stand on the stack. */
static Value promote_value(const Promotion *r, Value value)
{
    if (value.kind == V_STRING) {
        value.string = promote_text(r, value.string);
    } else if (value.kind == V_INDEX_MAP) {
        value.index_map = promote_index_map(r, value.index_map);
    } else if (value.kind == V_LIST || value.kind == V_MAP) {
        UNSHARE(r->to, value.list);
        EACH (i, value.list)
            value.list.items[i] = promote_value(r, value.list.items[i]);
    }
    return value;
}

static void promote_diag(const Promotion *r, StepDiag *diag)
{
    diag->message = promote_text(r, diag->message);
    diag->func = promote_func(r, diag->func);
    PROMOTE_LIST(r, diag->culprits);
    EACH (i, diag->culprits)
        diag->culprits.items[i] = promote_stmt(r, diag->culprits.items[i]);
}

static void release(Schedule *s, const Promotion *promotion)
{
    node_table_promote(s, promotion);
    arena_release(s->arena, &s->step_start);
    s->arena = s->lasting;
}

void scratch_leave(Schedule *s, Values args, Value *result)
{
    const Promotion promotion = promotion_begin(s->lasting, s->arena, s->step_start);
    *result = promote_value(&promotion, *result);
    EACH (i, args)
        args.items[i] = promote_value(&promotion, args.items[i]);
    s->state.func = promote_func(&promotion, s->state.func);
    PROMOTE_LIST(&promotion, s->state.warnings);
    for (int i = s->warnings_before_step; i < s->state.warnings.count; i++)
        promote_diag(&promotion, &s->state.warnings.items[i]);
    release(s, &promotion);
}

void scratch_abandon(Schedule *s)
{
    const Promotion promotion = promotion_begin(s->lasting, s->arena, s->step_start);
    promote_diag(&promotion, &s->refusal);
    release(s, &promotion);
}
