// Region allocation. Everything made for one module lives in one arena and is freed with it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct ArenaBlock ArenaBlock;

// Zero is an empty arena.
typedef struct {
    ArenaBlock *block; // the newest; each links to the one before
    size_t used;       // bytes taken from it
} Arena;

// A point to rewind to, for scratch work.
typedef Arena ArenaMark;

// Zeroed room for `count` items, never NULL. Running out of memory aborts: inputs are limited in
// size before they get here, so no caller could do better.
void *arena_allocate(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));
// Room that is not zeroed, for what is about to be filled.
void *arena_take(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

ArenaMark arena_mark(const Arena *arena);
// Frees all that was allocated since the mark.
void arena_rewind(Arena *arena, ArenaMark mark);
void arena_free(Arena *arena);
// The bytes that are taken.
size_t arena_size(const Arena *arena);

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate(arena, 1, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, count, sizeof(Type)))
// A lasting copy of a compound literal: ARENA_MAKE(arena, Point, .x = 1, .y = 2).
#define ARENA_MAKE(arena, Type, ...)                                                               \
    ((Type *)arena_copy(arena, &(Type){__VA_ARGS__}, 1, sizeof(Type)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
