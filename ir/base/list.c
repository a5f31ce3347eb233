/* The slow paths of list.h: moving a list to larger storage, and dropping its tail. */
#include "ir/base/list.h"

void *list_move(Arena *arena, const void *items, int count, int capacity, size_t item_size)
{
    ListHeader *storage = arena_alloc_raw(arena, sizeof *storage + item_size * (size_t)capacity);
    *storage = (ListHeader){count, 0};
    return count ? memcpy(storage + 1, items, item_size * (size_t)count) : storage + 1;
}

void list_forget_tail(void *items, int count, int capacity)
{
    if (capacity)
        list_header(items)->used = count;
}
