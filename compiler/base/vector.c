#include "base/vector.h"

#include <string.h>

void *vector_grow(Arena *arena, const void *items, size_t count, size_t *capacity, size_t size) {
    *capacity = count < 2 ? 4 : 2 * count;
    void *larger = arena_allocate(arena, *capacity, size);
    return count == 0 ? larger : memcpy(larger, items, count * size);
}
