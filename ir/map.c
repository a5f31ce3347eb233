/* Open addressing with linear probing, at most half full. */
#include "ir/map.h"

#include "ir/text.h"

struct MapSlot {
    const void *key, *value;
};

static struct MapSlot *find_slot(const Map *map, const void *key, bool by_text)
{
    const uint32_t hash =
        by_text ? text_hash(key) : (uint32_t)((uintptr_t)key * 0x9E3779B97F4A7C15U >> 32);
    for (uint32_t at = hash;; at++) {
        struct MapSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || slot->key == key || (by_text && same_text(slot->key, key)))
            return slot;
    }
}

static void put(Arena *arena, Map *map, const void *key, const void *value, bool by_text)
{
    if (map->count * 2 >= map->capacity) {
        const Map old = *map;
        map->capacity = old.capacity ? old.capacity * 2 : 16;
        map->slots = NEW_ARRAY(arena, struct MapSlot, map->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.slots[i].key)
                *find_slot(map, old.slots[i].key, by_text) = old.slots[i];
    }
    struct MapSlot *slot = find_slot(map, key, by_text);
    map->count += !slot->key;
    *slot = (struct MapSlot){key, value};
}

void *map_get(const Map *map, const void *key)
{
    return map->count ? (void *)find_slot(map, key, false)->value : NULL;
}

void map_put(Arena *arena, Map *map, const void *key, const void *value)
{
    put(arena, map, key, value, false);
}

void *map_get_text(const Map *map, const char *key)
{
    return map->count ? (void *)find_slot(map, key, true)->value : NULL;
}

void map_put_text(Arena *arena, Map *map, const char *key, const void *value)
{
    put(arena, map, key, value, true);
}
