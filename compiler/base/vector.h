// Growable arrays in an arena. Zero is an empty vector. The macros may evaluate `vector` several
// times, and a push may move the items.
#pragma once

#include "base/arena.h"

#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

typedef VECTOR(const char *) Texts;

// The item is evaluated first, so computing it may itself push to the vector.
#define VECTOR_PUSH(arena, vector, ...)                                                            \
    do {                                                                                           \
        __typeof__(*(vector)->items) pushed_ = (__VA_ARGS__);                                      \
        if ((vector)->count >= (vector)->capacity) {                                               \
            (vector)->items = vector_grow(arena, (vector)->items, (vector)->count,                 \
                                          &(vector)->capacity, sizeof pushed_);                    \
        }                                                                                          \
        (vector)->items[(vector)->count++] = pushed_;                                              \
    } while (0)

// Declares `item` as a pointer to each entry in turn. The body must not push to the vector.
#define VECTOR_EACH(item, vector)                                                                  \
    for (__typeof__(*(vector)->items) *item = (vector)->items;                                     \
         item != NULL && item != (vector)->items + (vector)->count; item++)

void *vector_grow(Arena *arena, const void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

// In the order of their bytes, whatever the locale.
void texts_sort(Texts *texts);
