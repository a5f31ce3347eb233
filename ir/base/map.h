/* Hash maps in an arena; `{0}` is empty. They cannot be iterated, so no output depends on
 * addresses. */
#ifndef IR_BASE_MAP_H
#define IR_BASE_MAP_H

#include "ir/base/arena.h"

/* A map is keyed either by addresses or by texts, never by both. Absent keys read as NULL. */
typedef struct Map {
    struct MapSlot *slots;
    uint32_t count, capacity;
} Map;

void *map_get(const Map *map, const void *key);
void map_put(Arena *arena, Map *map, const void *key, const void *value);

/* The map keeps the key's address, not a copy. */
void *map_get_text(const Map *map, const char *key);
void map_put_text(Arena *arena, Map *map, const char *key, const void *value);

/* A nonzero number, as an address to key a map by. */
static inline const void *id_key(uint32_t id)
{
    return (const void *)(uintptr_t)id; // NOLINT(performance-no-int-to-ptr)
}

#endif
