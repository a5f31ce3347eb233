/* Lists in an arena, passed by value; `{0}` is the empty list.
 *
 * PUSH is safe on a copy of any list, a node's included: it grows the storage in place only when
 * nobody else has, and otherwise moves. Assigning to an item is not safe; UNSHARE first. */
#ifndef IR_BASE_LIST_H
#define IR_BASE_LIST_H

#include "ir/base/arena.h"

#include <string.h>

#define LIST_OF(Type)                                                                              \
    struct {                                                                                       \
        Type *items;                                                                               \
        int count, capacity;                                                                       \
    }

typedef LIST_OF(int64_t) Ints;
typedef LIST_OF(const char *) Strings;
typedef LIST_OF(Arena *) Arenas;

/* What precedes storage with a capacity. */
typedef struct {
    int used;     /* by whichever copy is longest */
    int promoted; /* the items that promote.c has seen to */
} ListHeader;
static inline ListHeader *list_header(void *items)
{
    return (ListHeader *)items - 1;
}
void *list_move(Arena *arena, const void *items, int count, int capacity, size_t item_size);
static inline void *list_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size)
{
    if (count >= *capacity || list_header(items)->used != count) {
        *capacity = count < 2 ? 4 : count * 2;
        items = list_move(arena, items, count, *capacity, item_size);
    }
    list_header(items)->used = count + 1;
    return items;
}
void list_forget_tail(void *items, int count, int capacity);

/* The item is evaluated after the list has grown: it must not itself push to that list. */
#define PUSH(arena, list, ...)                                                                     \
    do {                                                                                           \
        (list).items =                                                                             \
            list_grow(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items);  \
        (list).items[(list).count] = (__VA_ARGS__);                                                \
        (list).count++;                                                                            \
    } while (0)

#define PUSH_ALL(arena, list, more)                                                                \
    for (int pushed_ = 0; pushed_ < (more).count; pushed_++)                                       \
    PUSH(arena, list, (more).items[pushed_])

/* Gives `list` storage of its own. */
#define UNSHARE(arena, list)                                                                       \
    ((list).items =                                                                                \
         arena_copy(arena, (list).items, sizeof *(list).items * (unsigned)(list).count),           \
     (list).capacity = 0)

/* Leaves the other copies of the list as they are. */
#define REMOVE(arena, list, index)                                                                 \
    (UNSHARE(arena, list), (list).count--,                                                         \
     memmove(&(list).items[index], &(list).items[(index) + 1],                                     \
             sizeof *(list).items * (size_t)((list).count - (index))))

/* For a stack that has no copies: later pushes overwrite the dropped items. */
#define TRUNCATE(list, length)                                                                     \
    ((list).count = (length), list_forget_tail((list).items, (list).count, (list).capacity))

#define LAST(list) ((list).items[(list).count - 1])

/* Items [from, to) of `list`, which has the type `Type`. */
#define SLICE(Type, list, from, to)                                                                \
    ((to) > (from) ? (Type){(list).items + (from), (to) - (from), 0} : (Type){0})

/* A list on the stack, valid until the end of the enclosing C block. Constructors copy it. */
#define LIST_LITERAL(Type, Item, ...)                                                              \
    ((Type){(Item[]){__VA_ARGS__}, (int)(sizeof((Item[]){__VA_ARGS__}) / sizeof(Item)), 0})

/* EACH (i, list) use(list.items[i]); */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is being declared */
#define EACH(index, list) for (int index = 0; (index) < (list).count; (index)++)

#endif
