// A list of rows of words that only grows. A chart has one or more for each item, some with one
// row and some with thousands, so they lie in blocks that start small and are never copied.
#pragma once

#include "machine/chart/tuples.h"

typedef struct RowBlock RowBlock;

struct RowBlock {
    const RowBlock *previous;
    uint32_t used, capacity;
    Id words[];
};

// Zero is an empty list.
typedef struct {
    RowBlock *newest;
} Rows;

// The reader must know each row's width, perhaps from its first word.
typedef struct {
    const RowBlock *block;
    uint32_t at;
} RowCursor;

// Room for one more row.
Id *rows_add(Arena *arena, Rows *rows, size_t width);

static inline RowCursor rows_open(Rows rows) {
    return (RowCursor){rows.newest, 0};
}

// NULL after the last.
static inline const Id *rows_peek(RowCursor cursor) {
    return cursor.block != NULL ? cursor.block->words + cursor.at : NULL;
}

static inline void rows_skip(RowCursor *cursor, size_t width) {
    cursor->at += (uint32_t)width;
    if (cursor->at == cursor->block->used) {
        *cursor = (RowCursor){cursor->block->previous, 0};
    }
}
