#include "base/map.h"

#include <string.h>
#include <xxhash.h>

enum { FIRST_CAPACITY = 16 };

struct MapEntry {
    const char *key; // NULL in a free entry
    const void *value;
};

static MapEntry *find_entry(const Map *map, const char *key) {
    size_t mask = map->capacity - 1;
    size_t at = XXH3_64bits(key, strlen(key)) & mask;
    while (map->entries[at].key != NULL && strcmp(map->entries[at].key, key) != 0) {
        at = (at + 1) & mask;
    }
    return &map->entries[at];
}

static void grow(Arena *arena, Map *map) {
    Map larger = {.count = map->count,
                  .capacity = map->capacity == 0 ? FIRST_CAPACITY : 2 * map->capacity};
    larger.entries = ARENA_ARRAY(arena, MapEntry, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].key != NULL) {
            *find_entry(&larger, map->entries[i].key) = map->entries[i];
        }
    }
    *map = larger;
}

void *map_get(const Map *map, const char *key) {
    return map->count == 0 ? NULL : (void *)find_entry(map, key)->value;
}

void map_put(Arena *arena, Map *map, const char *key, const void *value) {
    if (2 * map->count >= map->capacity) {
        grow(arena, map);
    }
    MapEntry *entry = find_entry(map, key);
    map->count += entry->key == NULL;
    *entry = (MapEntry){key, value};
}
