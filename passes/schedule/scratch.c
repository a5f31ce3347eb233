/* A step's working memory. Its analyses allocate ten times what it builds, so it runs in a scratch
 * arena, and only what it built is kept. The next step then works in the same, cached, memory. */
#include "passes/schedule/internal.h"

enum { USUAL_STEP = 64 << 10 };

void workspace_enter(Schedule *s)
{
    s->arena = arena_scratch(s->lasting);
    s->step_start = arena_mark(s->arena, USUAL_STEP);
    s->warnings_before_step = s->state.warnings.count;
}

bool workspace_holds(const Schedule *s, const void *address)
{
    return s->arena != s->lasting && arena_gave_since(s->arena, &s->step_start, address);
}

static const IndexMap *rescue_index_map(const Rescue *r, const IndexMap *old)
{
    if (!rescue_is_needed(r, old))
        return old;
    IndexMap *map = arena_copy(r->to, old, sizeof *old);
    RESCUE_LIST(r, map->params);
    RESCUE_LIST(r, map->results);
    map->inverse = rescue_index_map(r, map->inverse);
    return map;
}

/* Lists are always copied, since they may stand on the stack. */
static Value rescue_value(const Rescue *r, Value value)
{
    if (value.kind == V_STRING) {
        value.string = rescue_text(r, value.string);
    } else if (value.kind == V_INDEX_MAP) {
        value.index_map = rescue_index_map(r, value.index_map);
    } else if (value.kind == V_LIST || value.kind == V_MAP) {
        UNSHARE(r->to, value.list);
        EACH (i, value.list)
            value.list.items[i] = rescue_value(r, value.list.items[i]);
    }
    return value;
}

static void rescue_complaint(const Rescue *r, Complaint *complaint)
{
    complaint->message = rescue_text(r, complaint->message);
    complaint->func = rescue_func(r, complaint->func);
    RESCUE_LIST(r, complaint->culprits);
    EACH (i, complaint->culprits)
        complaint->culprits.items[i] = rescue_stmt(r, complaint->culprits.items[i]);
}

static void release(Schedule *s, const Rescue *rescue)
{
    places_rescue(s, rescue);
    arena_release(s->arena, &s->step_start);
    s->arena = s->lasting;
}

void workspace_leave(Schedule *s, Values args, Value *result)
{
    const Rescue rescue = rescue_begin(s->lasting, s->arena, s->step_start);
    *result = rescue_value(&rescue, *result);
    EACH (i, args)
        args.items[i] = rescue_value(&rescue, args.items[i]);
    s->state.func = rescue_func(&rescue, s->state.func);
    RESCUE_LIST(&rescue, s->state.warnings);
    for (int i = s->warnings_before_step; i < s->state.warnings.count; i++)
        rescue_complaint(&rescue, &s->state.warnings.items[i]);
    release(s, &rescue);
}

void workspace_abandon(Schedule *s)
{
    const Rescue rescue = rescue_begin(s->lasting, s->arena, s->step_start);
    rescue_complaint(&rescue, &s->refusal);
    release(s, &rescue);
}
