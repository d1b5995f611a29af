#include "base/map.h"

#include <string.h>
// Keys are short, so a call would cost as much as the hash.
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_CAPACITY = 16 };

struct MapEntry {
    const char *key; // NULL in a free entry
    const void *value;
    uint64_t hash;
};

static uint64_t hash_of(const char *key) {
    return XXH3_64bits(key, strlen(key));
}

static MapEntry *find_entry(const Map *map, const char *key, uint64_t hash) {
    size_t mask = map->capacity - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        MapEntry *entry = &map->entries[at];
        if (entry->key == NULL || (entry->hash == hash && strcmp(entry->key, key) == 0)) {
            return entry;
        }
    }
}

static void grow(Arena *arena, Map *map) {
    Map larger = {.count = map->count,
                  .capacity = map->capacity == 0 ? FIRST_CAPACITY : 2 * map->capacity};
    larger.entries = ARENA_ARRAY(arena, MapEntry, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        const MapEntry *entry = &map->entries[i];
        if (entry->key != NULL) {
            *find_entry(&larger, entry->key, entry->hash) = *entry;
        }
    }
    *map = larger;
}

void *map_get(const Map *map, const char *key) {
    return map->count == 0 ? NULL : (void *)find_entry(map, key, hash_of(key))->value;
}

void map_put(Arena *arena, Map *map, const char *key, const void *value) {
    if (2 * map->count >= map->capacity) {
        grow(arena, map);
    }
    uint64_t hash = hash_of(key);
    MapEntry *entry = find_entry(map, key, hash);
    map->count += entry->key == NULL;
    *entry = (MapEntry){key, value, hash};
}
