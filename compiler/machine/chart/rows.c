#include "machine/chart/rows.h"

enum { MOST_BLOCK_ROWS = 64 };

Id *rows_add(Arena *arena, Rows *rows, size_t width) {
    if (rows->used + width > rows->capacity) {
        size_t count = 1 + 2 * (rows->capacity / width);
        size_t capacity = width * (count < MOST_BLOCK_ROWS ? count : MOST_BLOCK_ROWS);
        RowBlock *block = arena_allocate(arena, 1, sizeof *block + capacity * sizeof(Id));
        block->earlier = *rows;
        *rows = (Rows){block, 0, (uint32_t)capacity};
    }
    rows->used += (uint32_t)width;
    return rows->block->words + rows->used - width;
}
