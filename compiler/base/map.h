// A hash table from strings to pointers. Zero is an empty map. It cannot be iterated, so no
// output can come to depend on its order.
#pragma once

#include "base/arena.h"

typedef struct MapEntry MapEntry;

typedef struct {
    MapEntry *entries;
    size_t count;
    size_t capacity; // zero or a power of two
} Map;

// NULL if the key is absent.
void *map_get(const Map *map, const char *key);
// The key is borrowed, not copied. Putting NULL hides an entry.
void map_put(Arena *arena, Map *map, const char *key, const void *value);
