/* Storage with a capacity is preceded by the number of items in use, by whichever copy is longest.
 */
#include "ir/list.h"

#include <string.h>

static int64_t *used(void *items)
{
    return (int64_t *)items - 1;
}

void *list_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size)
{
    if (count >= *capacity || *used(items) != count) {
        *capacity = count < 2 ? 4 : count * 2;
        int64_t *storage = arena_alloc_raw(arena, sizeof *storage + item_size * (size_t)*capacity);
        if (count)
            memcpy(storage + 1, items, item_size * (size_t)count);
        items = storage + 1;
    }
    *used(items) = count + 1;
    return items;
}

void list_forget_tail(void *items, int count, int capacity)
{
    if (capacity)
        *used(items) = count;
}
