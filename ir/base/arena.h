/* Region allocation. One arena owns a function's nodes, and everything computed about them. */
#ifndef IR_BASE_ARENA_H
#define IR_BASE_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int64_t int_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}
static inline int64_t int_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}
static inline bool is_power_of_two(int64_t positive)
{
    return !(positive & (positive - 1));
}

typedef struct Arena {
    char *next, *end;
    struct ArenaChunk *chunks;
    size_t reserved;       /* bytes taken from the system */
    struct Arena *home;    /* itself, unless it is a scratch arena */
    struct Arena *scratch; /* or NULL */

    /* Only those of a home count. */
    struct ExprPool *interned; /* see expr.h */
    struct Map *answers;       /* see analysis/answers.h */
    uint32_t last_serial; /* numbers variables and buffers, so that nothing depends on addresses */
    uint32_t buffer_count;
    uint32_t last_id; /* numbers loops and blocks */
} Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);

/* An arena for work whose memory is soon released; it is freed with `arena`. Expressions and
 * buffers made in it go to the home, names and all, so they are interned together and stay valid.
 */
Arena *arena_scratch(Arena *arena);
void arena_free_scratch(Arena *arena); /* for one that is kept when the work is over */

typedef struct {
    char *next, *end;
    struct ArenaChunk *chunks;
    size_t reserved;
} ArenaMark;
ArenaMark arena_mark(Arena *arena, size_t room); /* the next `room` bytes will be in one piece */
bool arena_gave_since(const Arena *arena, const ArenaMark *mark, const void *address);
void arena_release(Arena *arena, const ArenaMark *mark); /* all that it gave since */

/* Ends the process when memory runs out. A program may define its own, in place of abort. */
_Noreturn void arena_exhausted(void);

/* Memory is aligned for pointers and 64-bit numbers. */
void *arena_refill(Arena *arena, size_t size);
static inline void *arena_alloc_raw(Arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > (size_t)(arena->end - arena->next))
        return arena_refill(arena, size);
    void *memory = arena->next;
    arena->next += size;
    return memory;
}
void *arena_alloc(Arena *arena, size_t size); /* zeroed */
void *arena_copy(Arena *arena, const void *data, size_t size);
#define NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

char *arena_strdup(Arena *arena, const char *text);
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(Arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

#endif
