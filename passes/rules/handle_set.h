/* Blocks in the order in which they were added, with a test of membership in constant time.
 *
 * A set is a value, so a rule undoes additions by going back to an earlier copy. The copies share
 * the index, whose entries count only where the list bears them out. */
#ifndef PASSES_RULES_HANDLE_SET_H
#define PASSES_RULES_HANDLE_SET_H

#include "ir/base/map.h"
#include "passes/schedule/schedule.h"

typedef struct {
    Values list;
    Map *index; /* an id -> its place, from 1 */
} HandleSet;

static inline int handle_set_find(HandleSet set, uint32_t id) /* its place in the list, or -1 */
{
    const int at = set.index ? (int)(uintptr_t)map_get(set.index, id_key(id)) - 1 : -1;
    return at >= 0 && at < set.list.count && set.list.items[at].id == id ? at : -1;
}

static inline bool handle_set_has(HandleSet set, Value handle)
{
    return handle_set_find(set, handle.id) >= 0;
}

static inline void handle_set_add(Arena *arena, HandleSet *set, Value handle)
{
    if (handle_set_has(*set, handle))
        return;
    set->index = set->index ? set->index : NEW(arena, Map);
    PUSH(arena, set->list, handle);
    map_put(arena, set->index, id_key(handle.id), id_key((uint32_t)set->list.count));
}

#endif
