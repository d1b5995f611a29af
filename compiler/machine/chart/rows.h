// A list of rows of words that only grows. A chart has one or more for each item, some with one
// row and some with thousands, so they lie in blocks that start small and are never copied.
#pragma once

#include "machine/chart/tuples.h"

typedef struct RowBlock RowBlock;

// Zero is an empty list. The counts are kept out of the block, so that adding a row need not wait
// for that to come into the cache.
typedef struct {
    RowBlock *block; // the newest
    uint32_t used, capacity;
} Rows;

struct RowBlock {
    Rows earlier;
    Id words[];
};

// The reader must know each row's width, perhaps from its first word.
typedef struct {
    Rows left;
    uint32_t at;
} RowCursor;

// Room for one more row.
Id *rows_add(Arena *arena, Rows *rows, size_t width);

static inline RowCursor rows_open(Rows rows) {
    return (RowCursor){rows, 0};
}

// NULL after the last.
static inline const Id *rows_peek(RowCursor cursor) {
    return cursor.left.block != NULL ? cursor.left.block->words + cursor.at : NULL;
}

static inline void rows_skip(RowCursor *cursor, size_t width) {
    __builtin_prefetch(cursor->left.block->earlier.block);
    cursor->at += (uint32_t)width;
    if (cursor->at == cursor->left.used) {
        *cursor = rows_open(cursor->left.block->earlier);
    }
}
