#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// GCC defines a macro for AddressSanitizer, and Clang has a feature.
#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define POISONS
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define POISONS
#endif

// Under AddressSanitizer, free room is poisoned and allocations are kept apart, so that an
// overrun inside a block is still caught.
#ifdef POISONS
#include <sanitizer/asan_interface.h>
enum { RED_ZONE = 16, MOST_SPARES = 0 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum { RED_ZONE = 0, MOST_SPARES = 1024 };
#endif

enum { BLOCK_SIZE = 64 * 1024, ALIGNMENT = 8 };

struct ArenaBlock {
    ArenaBlock *previous;
    size_t capacity;
    size_t taken_before; // from the earlier blocks
    alignas(ALIGNMENT) unsigned char bytes[];
};

// free() would give these back to the kernel, and a third of the next module's time would go on
// page faults.
static _Thread_local struct {
    ArenaBlock *last;
    int count;
} spares;

static ArenaBlock *obtain_block(size_t capacity) {
    ArenaBlock *block = spares.last;
    if (block == NULL || capacity != BLOCK_SIZE) {
        return malloc(sizeof *block + capacity);
    }
    spares.last = block->previous;
    spares.count--;
    return block;
}

static void release_block(ArenaBlock *block) {
    if (spares.count == MOST_SPARES || block->capacity != BLOCK_SIZE) {
        free(block);
        return;
    }
    block->previous = spares.last;
    spares.last = block;
    spares.count++;
}

__attribute__((noinline)) static void add_block(Arena *arena, size_t needed) {
    size_t capacity = needed > BLOCK_SIZE ? needed : BLOCK_SIZE;
    ArenaBlock *block = obtain_block(capacity);
    if (block == NULL) {
        abort();
    }
    block->previous = arena->block;
    block->capacity = capacity;
    block->taken_before = arena_size(arena);
    ASAN_POISON_MEMORY_REGION(block->bytes, capacity);
    *arena = (Arena){.block = block};
}

static inline void *take(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX) {
        abort();
    }
    size_t padded = (bytes + RED_ZONE + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (arena->block == NULL || padded > arena->block->capacity - arena->used) {
        add_block(arena, padded);
    }
    void *room = arena->block->bytes + arena->used;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(room, bytes);
    return room;
}

void *arena_take(Arena *arena, size_t count, size_t size) {
    return take(arena, count, size);
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    return memset(take(arena, count, size), 0, count * size);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *room = take(arena, count, size);
    return count == 0 ? room : memcpy(room, items, count * size);
}

ArenaMark arena_mark(const Arena *arena) {
    return *arena;
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    while (arena->block != mark.block) {
        ArenaBlock *block = arena->block;
        arena->block = block->previous;
        release_block(block);
    }
    arena->used = mark.used;
    if (mark.block != NULL) {
        ASAN_POISON_MEMORY_REGION(mark.block->bytes + mark.used, mark.block->capacity - mark.used);
    }
}

void arena_free(Arena *arena) {
    arena_rewind(arena, (ArenaMark){0});
}

size_t arena_size(const Arena *arena) {
    return arena->block != NULL ? arena->block->taken_before + arena->used : 0;
}
