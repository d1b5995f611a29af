#include "migrate/values/json_text.h"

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

static Span value_at(Bytes text, uint32_t start) {
    uint32_t at = start;
    for (size_t depth = 0; at < text.size; at++) {
        char character = text.data[at];
        bool closes = character == ']' || character == '}';
        if (depth == 0 && (closes || is_between(character))) {
            break;
        }
        if (character == '"') {
            for (at++; text.data[at] != '"'; at++) {
                at += text.data[at] == '\\';
            }
        }
        depth += character == '[' || character == '{';
        depth -= closes;
    }
    return (Span){start, at};
}

Span json_text_whole(Bytes text) {
    return value_at(text, skip_between(text, (uint32_t)byte_order_mark_size(text)));
}

Spans json_text_parts(Arena *arena, Bytes text, Span container) {
    Spans parts = {0};
    for (uint32_t at = container.start + 1; (at = skip_between(text, at)) < container.end - 1;) {
        VECTOR_PUSH(arena, &parts, value_at(text, at));
        at = parts.items[parts.count - 1].end;
    }
    return parts;
}

size_t json_text_depth(Bytes text, Span value) {
    size_t depth = 0;
    for (uint32_t at = value.start; text.data[at] == '['; at = skip_between(text, at + 1)) {
        depth++;
    }
    return depth;
}
