#include "base/span.h"

#include <string.h>

enum { COUNT_SPACING = 256 };

size_t byte_order_mark_size(Bytes text) {
    return bytes_start_with(text, "\xEF\xBB\xBF") ? 3 : 0;
}

size_t character_count(Bytes text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        count += ((unsigned char)text.data[i] & 0xC0) != 0x80;
    }
    return count;
}

LineTable line_table_build(Arena *arena, Bytes source) {
    LineTable table = {.source = source};
    VECTOR_PUSH(arena, &table.starts, byte_order_mark_size(source));
    // Some spreadsheets end their lines with a carriage return alone.
    char line_end = source.size > 0 && memchr(source.data, '\n', source.size) == NULL ? '\r' : '\n';
    // A final line end starts no line: a fault at the end of the file shows the last one.
    for (size_t start = 0; start + 1 < source.size;) {
        const char *end = memchr(source.data + start, line_end, source.size - 1 - start);
        if (end == NULL) {
            break;
        }
        start = (size_t)(end - source.data) + 1;
        VECTOR_PUSH(arena, &table.starts, start);
    }
    size_t count = 0;
    VECTOR_PUSH(arena, &table.counts, count);
    for (size_t at = 0; source.size - at >= COUNT_SPACING; at += COUNT_SPACING) {
        count += character_count((Bytes){source.data + at, COUNT_SPACING});
        VECTOR_PUSH(arena, &table.counts, count);
    }
    return table;
}

static size_t characters_before(const LineTable *table, size_t offset) {
    size_t rest = offset % COUNT_SPACING;
    return table->counts.items[offset / COUNT_SPACING] +
           character_count((Bytes){table->source.data + offset - rest, rest});
}

Position line_table_find(const LineTable *table, size_t offset) {
    size_t line = 0;
    size_t after = table->starts.count;
    while (after - line > 1) {
        size_t middle = line + (after - line) / 2;
        if (table->starts.items[middle] <= offset) {
            line = middle;
        } else {
            after = middle;
        }
    }
    size_t start = table->starts.items[line];
    size_t end = after < table->starts.count ? table->starts.items[after] : table->source.size;
    const char *data = table->source.data;
    while (end > start && (data[end - 1] == '\n' || data[end - 1] == '\r')) {
        end--;
    }
    size_t within = offset < start ? 0 : (offset < end ? offset : end) - start;
    size_t before = within <= COUNT_SPACING ? character_count((Bytes){data + start, within})
                                            : characters_before(table, start + within) -
                                                  characters_before(table, start);
    return (Position){.line = line + 1,
                      .column = before + 1,
                      .text = {data + start, end - start},
                      .offset = within};
}
