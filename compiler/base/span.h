// Places in a source file. They are byte offsets, so they hold no path and can be cached.
#pragma once

#include <stdint.h>

#include "base/text.h"
#include "base/vector.h"

typedef struct {
    uint32_t start;
    uint32_t end; // one past the last byte
} Span;

// From the start of one to the end of the other.
static inline Span span_join(Span first, Span last) {
    return (Span){first.start, last.end};
}

typedef struct {
    size_t line;   // from 1
    size_t column; // from 1, in characters
    Bytes text;    // the whole line, without its line end or a byte-order mark
    size_t offset; // of the place within `text`, in bytes
} Position;

// Where each line starts, so that many positions cost one pass over the text.
typedef struct {
    Bytes source;
    VECTOR(size_t) starts;
    VECTOR(size_t) counts; // of the characters before evenly spaced offsets, for long lines
} LineTable;

LineTable line_table_build(Arena *arena, Bytes source);
Position line_table_find(const LineTable *table, size_t offset);

// The size of the byte-order mark that `text` starts with, or 0.
size_t byte_order_mark_size(Bytes text);
size_t character_count(Bytes text);

static inline Bytes span_bytes(Bytes text, Span span) {
    return (Bytes){text.data + span.start, span.end - span.start};
}
