#include "machine/chart/rows.h"

enum { MOST_BLOCK_ROWS = 64 };

Id *rows_add(Arena *arena, Rows *rows, size_t width) {
    RowBlock *block = rows->newest;
    if (block == NULL || block->used + width > block->capacity) {
        size_t count = block == NULL ? 1 : 1 + 2 * (block->capacity / width);
        size_t capacity = width * (count < MOST_BLOCK_ROWS ? count : MOST_BLOCK_ROWS);
        block = arena_allocate(arena, 1, sizeof *block + capacity * sizeof(Id));
        block->previous = rows->newest;
        block->capacity = (uint32_t)capacity;
        rows->newest = block;
    }
    block->used += (uint32_t)width;
    return block->words + block->used - width;
}
