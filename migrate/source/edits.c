#include "migrate/source/edits.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

// Where one edit lies, in the text before a round and in the text after it.
typedef struct {
    Span before, after, origin;
} Shift;

struct OffsetMap {
    const OffsetMap *earlier;
    const Shift *shifts; // in the order of the text
    size_t count;
};

PRINTF_LIKE(3, 0)
static void add_edit(Edits *edits, Span span, const char *format, va_list arguments) {
    VECTOR_PUSH(edits->arena, &edits->list,
                (Edit){span, text_format_list(edits->arena, format, arguments), span});
}

void edits_replace(Edits *edits, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_edit(edits, span, format, arguments);
    va_end(arguments);
}

void edits_insert(Edits *edits, uint32_t offset, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_edit(edits, (Span){offset, offset}, format, arguments);
    va_end(arguments);
}

void edits_delete(Edits *edits, Span span) {
    VECTOR_PUSH(edits->arena, &edits->list, (Edit){span, "", span});
}

void edits_insert_from(Edits *edits, uint32_t offset, Span origin, const char *text) {
    VECTOR_PUSH(edits->arena, &edits->list, (Edit){{offset, offset}, text, origin});
}

static int compare_edits(const void *left_item, const void *right_item) {
    const Edit *left = *(const Edit *const *)left_item;
    const Edit *right = *(const Edit *const *)right_item;
    if (left->span.start != right->span.start) {
        return left->span.start < right->span.start ? -1 : 1;
    }
    if (left->span.end != right->span.end) {
        return left->span.end < right->span.end ? -1 : 1;
    }
    return (left > right) - (left < right);
}

static const Edit **in_order(const Edits *edits) {
    const Edit **ordered = ARENA_ARRAY(edits->arena, const Edit *, edits->list.count);
    for (size_t i = 0; i < edits->list.count; i++) {
        ordered[i] = &edits->list.items[i];
    }
    qsort((void *)ordered, edits->list.count, sizeof *ordered, compare_edits);
    return ordered;
}

const Edit *edits_find_misfit(const Edits *edits, Bytes text) {
    const Edit **ordered = in_order(edits);
    uint32_t done = 0;
    for (size_t i = 0; i < edits->list.count; i++) {
        Span span = ordered[i]->span;
        if (span.start < done || span.end < span.start || span.end > text.size) {
            return ordered[i];
        }
        done = span.end;
    }
    return NULL;
}

// Asked about places in rising order, it reads the text once.
typedef struct {
    Bytes text;
    size_t line_after; // the start of the line after the last one looked at
    bool has_return;
} LineEnds;

// A last line with no end takes that of the line before it.
static const char *line_end_at(LineEnds *ends, size_t offset) {
    if (offset >= ends->line_after) {
        const char *data = ends->text.data;
        const char *feed = memchr(data + offset, '\n', ends->text.size - offset);
        ends->line_after = feed != NULL ? (size_t)(feed - data) + 1 : SIZE_MAX;
        for (size_t i = offset; feed == NULL && i > 0; i--) {
            feed = data[i - 1] == '\n' ? data + i - 1 : NULL;
        }
        ends->has_return = feed != NULL && feed != data && feed[-1] == '\r';
    }
    return ends->has_return ? "\r\n" : "\n";
}

static void add_replacement(Buffer *out, const Edit *edit, LineEnds *ends) {
    const char *rest = edit->replacement;
    for (const char *feed; (feed = strchr(rest, '\n')) != NULL; rest = feed + 1) {
        buffer_add_bytes(out, rest, (size_t)(feed - rest));
        // A line end that was copied from the text is right already.
        bool is_copied = out->size > 0 && out->data[out->size - 1] == '\r';
        buffer_add(out, is_copied ? "\n" : line_end_at(ends, edit->span.start));
    }
    buffer_add(out, rest);
}

Bytes edits_apply(const Edits *edits, Bytes text, const OffsetMap **map) {
    size_t count = edits->list.count;
    if (count == 0) {
        return text;
    }
    const Edit **ordered = in_order(edits);
    Shift *shifts = ARENA_ARRAY(edits->arena, Shift, count);
    LineEnds ends = {.text = text};
    Buffer out = {.arena = edits->arena};
    uint32_t done = 0;
    for (size_t i = 0; i < count; i++) {
        Span span = ordered[i]->span;
        buffer_add_bytes(&out, text.data + done, span.start - done);
        uint32_t start = (uint32_t)out.size;
        add_replacement(&out, ordered[i], &ends);
        shifts[i] = (Shift){span, {start, (uint32_t)out.size}, ordered[i]->origin};
        done = span.end;
    }
    buffer_add_bytes(&out, text.data + done, text.size - done);
    *map = ARENA_MAKE(edits->arena, OffsetMap, .earlier = *map, .shifts = shifts, .count = count);
    return buffer_bytes(&out);
}

// What the byte at `offset` came from: itself, or all that its edit replaced.
static Span byte_back(const OffsetMap *round, uint32_t offset) {
    size_t low = 0;
    for (size_t high = round->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (round->shifts[middle].after.start <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low > 0) {
        const Shift *shift = &round->shifts[low - 1];
        if (offset < shift->after.end) {
            return shift->origin;
        }
        offset = shift->before.end + (offset - shift->after.end);
    }
    return (Span){offset, offset + 1};
}

Span offset_map_back(const OffsetMap *map, Span span) {
    for (; map != NULL; map = map->earlier) {
        uint32_t start = byte_back(map, span.start).start;
        uint32_t end = span.end > span.start ? byte_back(map, span.end - 1).end : start;
        span = (Span){start, end > start ? end : start}; // moved text can end before it starts
    }
    return span;
}
