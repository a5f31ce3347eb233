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

/* Its lists must be its own. */
static void rescue_value(const Rescue *r, Value *value)
{
    if (value->kind == V_STRING) {
        value->string = rescue_text(r, value->string);
    } else if (value->kind == V_INDEX_MAP) {
        value->index_map = rescue_index_map(r, value->index_map);
    } else if (value->kind == V_LIST || value->kind == V_MAP) {
        EACH (i, value->list)
            rescue_value(r, &value->list.items[i]);
    }
}

void workspace_leave(Schedule *s, Values args, Value *result)
{
    Arena *scratch = s->arena;
    const Rescue rescue = rescue_begin(s->lasting, scratch, s->step_start);
    s->arena = s->lasting;
    *result = value_copy(s->arena, *result);
    EACH (i, args)
        args.items[i] = value_copy(s->arena, args.items[i]);
    /* A warning points at a version of the function from the middle of the step. */
    if (s->state.warnings.count != s->warnings_before_step)
        return;

    rescue_value(&rescue, result);
    EACH (i, args)
        rescue_value(&rescue, &args.items[i]);
    s->state.func = rescue_func(&rescue, s->state.func);
    places_rescue(s, &rescue);
    arena_release(scratch, &rescue.mark);
}
