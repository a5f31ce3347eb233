/* Bump allocation from a chain of chunks, which go back to the system only together or by a mark.
 */
#include "ir/base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CHUNK = 32 << 10, LARGEST_CHUNK = 1 << 20 };

struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t size;
    char memory[];
};

__attribute__((weak)) void arena_exhausted(void)
{
    abort();
}

static struct ArenaChunk *new_chunk(size_t size, struct ArenaChunk *previous)
{
    struct ArenaChunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk)
        arena_exhausted();
    chunk->previous = previous;
    chunk->size = size;
    return chunk;
}

/* The arena stands at the start of its own first chunk. */
Arena *arena_new(void)
{
    struct ArenaChunk *chunk = new_chunk(FIRST_CHUNK, NULL);
    Arena *arena = (Arena *)(void *)chunk->memory;
    *arena = (Arena){.next = chunk->memory + sizeof *arena,
                     .end = chunk->memory + FIRST_CHUNK,
                     .chunks = chunk,
                     .reserved = FIRST_CHUNK,
                     .home = arena};
    return arena;
}

static void free_chunks(struct ArenaChunk *chunk, const struct ArenaChunk *first_kept)
{
    for (struct ArenaChunk *previous; chunk != first_kept; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
}

void arena_free(Arena *arena)
{
    if (!arena)
        return;
    arena_free(arena->scratch);
    free_chunks(arena->chunks, NULL);
}

Arena *arena_scratch(Arena *arena)
{
    if (!arena->scratch) {
        arena->scratch = arena_new();
        arena->scratch->home = arena->home;
    }
    return arena->scratch;
}

void arena_free_scratch(Arena *arena)
{
    arena_free(arena->scratch);
    arena->scratch = NULL;
}

ArenaMark arena_mark(Arena *arena, size_t room)
{
    if ((size_t)(arena->end - arena->next) < room) {
        arena->chunks = new_chunk(4 * room, arena->chunks);
        arena->reserved += 4 * room;
        arena->next = arena->chunks->memory;
        arena->end = arena->next + 4 * room;
    }
    return (ArenaMark){arena->next, arena->end, arena->chunks, arena->reserved};
}

static bool lies_in(const void *address, const char *start, size_t size)
{
    return (uintptr_t)address - (uintptr_t)start < size;
}

bool arena_gave_since(const Arena *arena, const ArenaMark *mark, const void *address)
{
    for (const struct ArenaChunk *c = arena->chunks; c != mark->chunks; c = c->previous)
        if (lies_in(address, c->memory, c->size))
            return true;
    return lies_in(address, mark->next, (size_t)(mark->end - mark->next));
}

void arena_release(Arena *arena, const ArenaMark *mark)
{
    free_chunks(arena->chunks, mark->chunks);
#ifdef __SANITIZE_ADDRESS__ /* so that a stale pointer does not go on working by luck */
    memset(mark->next, 0xDD, (size_t)(mark->end - mark->next));
#endif
    arena->next = mark->next;
    arena->end = mark->end;
    arena->chunks = mark->chunks;
    arena->reserved = mark->reserved;
}

void *arena_refill(Arena *arena, size_t size)
{
    const size_t usual = arena->reserved < LARGEST_CHUNK ? arena->reserved : LARGEST_CHUNK;
    const bool alone = size > usual / 4; /* then the current chunk stays in use */
    arena->chunks = new_chunk(alone ? size : usual, arena->chunks);
    arena->reserved += alone ? size : usual;
    if (!alone) {
        arena->next = arena->chunks->memory + size;
        arena->end = arena->chunks->memory + usual;
    }
    return arena->chunks->memory;
}

void *arena_alloc(Arena *arena, size_t size)
{
    return memset(arena_alloc_raw(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc_raw(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc_raw(arena, length + 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_strdup(Arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_vprintf(Arena *arena, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    char line[256];
    const int written = vsnprintf(line, sizeof line, format, args);
    const size_t size = written < 0 ? 1 : (size_t)written + 1;
    char *text = arena_alloc_raw(arena, size);
    if (size <= sizeof line)
        memcpy(text, line, size);
    else
        vsnprintf(text, size, format, again);
    text[size - 1] = '\0';
    va_end(again);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}
