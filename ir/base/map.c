/* Open addressing with linear probing, at most half full. */
#include "ir/base/map.h"

#include "ir/base/text.h"

struct MapSlot {
    const void *key, *value;
};

static struct MapSlot *slot_by_address(const Map *map, const void *key)
{
    for (uint32_t at = (uint32_t)((uintptr_t)key * 0x9E3779B97F4A7C15U >> 32);; at++) {
        struct MapSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->key == key || !slot->key)
            return slot;
    }
}

static struct MapSlot *slot_by_text(const Map *map, const char *key)
{
    for (uint32_t at = text_hash(key);; at++) {
        struct MapSlot *slot = &map->slots[at & (map->capacity - 1)];
        const char *other = slot->key;
        if (!other || (*other == *key && same_text(other, key)))
            return slot;
    }
}

static inline struct MapSlot *find_slot(const Map *map, const void *key, bool by_text)
{
    return by_text ? slot_by_text(map, key) : slot_by_address(map, key);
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
