#include "base/json_text.h"

#include <jansson.h>
#include <string.h>

static bool is_between(char character) {
    return character == ' ' || character == ',' || character == ':' || character == '\n' ||
           character == '\r' || character == '\t';
}

static uint32_t skip_between(Bytes text, uint32_t at) {
    while (at < text.size && is_between(text.data[at])) {
        at++;
    }
    return at;
}

static uint32_t closing_quote(Bytes text, uint32_t at) {
    for (at++; text.data[at] != '"'; at++) {
        at += text.data[at] == '\\';
    }
    return at;
}

static Span value_at(Bytes text, uint32_t start) {
    uint32_t at = start;
    for (size_t depth = 0; at < text.size; at++) {
        char character = text.data[at];
        bool closes = character == ']' || character == '}';
        if (depth == 0 && (closes || is_between(character))) {
            break;
        }
        if (character == '"') {
            at = closing_quote(text, at);
        }
        depth += character == '[' || character == '{';
        depth -= closes;
    }
    return (Span){start, at};
}

// These two give an empty span past the last part.
static Span first_part(Bytes text, Span container) {
    return value_at(text, skip_between(text, container.start + 1));
}

static Span part_after(Bytes text, Span part) {
    return value_at(text, skip_between(text, part.end));
}

static uint32_t start_of(Bytes text) {
    return skip_between(text, (uint32_t)byte_order_mark_size(text));
}

bool json_text_opens(Bytes text) {
    uint32_t at = start_of(text);
    return at < text.size && (text.data[at] == '{' || text.data[at] == '[');
}

Span json_text_whole(Bytes text) {
    return value_at(text, start_of(text));
}

Spans json_text_parts(Arena *arena, Bytes text, Span container) {
    Spans parts = {0};
    for (Span part = first_part(text, container); part.end > part.start;
         part = part_after(text, part)) {
        VECTOR_PUSH(arena, &parts, part);
    }
    return parts;
}

const char *json_text_string(Arena *arena, Bytes text, Span quoted) {
    json_t *string =
        json_loadb(text.data + quoted.start, quoted.end - quoted.start, JSON_DECODE_ANY, NULL);
    const char *kept = text_keep(arena, json_string_value(string));
    json_decref(string);
    return kept;
}

Span json_text_find(Bytes text, const char *member, const size_t *indices, size_t count) {
    Arena scratch = {0};
    Span span = first_part(text, (Span){.start = start_of(text)});
    while (span.end > span.start && !text_equal(json_text_string(&scratch, text, span), member)) {
        span = part_after(text, part_after(text, span));
    }
    arena_free(&scratch);
    span = count > 0 ? part_after(text, span) : span;
    for (size_t i = 0; i < count && json_text_is_array(text, span); i++) {
        Span item = first_part(text, span);
        for (size_t skipped = 0; skipped < indices[i] && item.end > item.start; skipped++) {
            item = part_after(text, item);
        }
        if (item.end == item.start) {
            break;
        }
        span = item;
    }
    return span;
}

Span json_text_head(Bytes text, uint32_t container, size_t position) {
    uint32_t at = skip_between(text, container + 1);
    for (; position > 0; position--) {
        at = skip_between(text, value_at(text, at).end);
    }
    return strchr("{}[]", text.data[at]) != NULL ? (Span){at, at + 1} : value_at(text, at);
}

uint32_t json_text_next_object(Bytes text, uint32_t from) {
    while (text.data[from] != '{') {
        from = 1 + (text.data[from] == '"' ? closing_quote(text, from) : from);
    }
    return from;
}

size_t json_text_depth(Bytes text, Span value) {
    size_t depth = 0;
    for (uint32_t at = value.start; text.data[at] == '['; at = skip_between(text, at + 1)) {
        depth++;
    }
    return depth;
}
