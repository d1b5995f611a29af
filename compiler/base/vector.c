#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

void *vector_grow(Arena *arena, const void *items, size_t count, size_t *capacity, size_t size) {
    *capacity = count < 2 ? 4 : 2 * count;
    void *larger = arena_allocate(arena, *capacity, size);
    return count == 0 ? larger : memcpy(larger, items, count * size);
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void texts_sort(Texts *texts) {
    if (texts->count > 1) {
        qsort(texts->items, texts->count, sizeof *texts->items, compare_texts);
    }
}
