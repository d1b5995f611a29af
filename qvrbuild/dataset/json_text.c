#include "qvrbuild/dataset/json_text.h"

#include <jansson.h>
#include <string.h>

static size_t skip_among(Bytes text, size_t at, const char *characters) {
    while (at < text.size && strchr(characters, text.data[at]) != NULL) {
        at++;
    }
    return at;
}

// Past the spaces and punctuation between two values.
static size_t next_start(Bytes text, size_t at) {
    return skip_among(text, at, " \t\r\n,:");
}

static size_t value_end(Bytes text, size_t at) {
    size_t depth = 0;
    bool is_in_string = false;
    for (; at < text.size; at++) {
        char character = text.data[at];
        if (is_in_string) {
            at += character == '\\';
            is_in_string = character != '"';
        } else if (depth == 0 && strchr(" \t\r\n,:]}", character) != NULL) {
            break;
        } else {
            is_in_string = character == '"';
            depth += character == '[' || character == '{';
            depth -= character == ']' || character == '}';
        }
    }
    return at;
}

static Span value_at(Bytes text, size_t at) {
    return (Span){(uint32_t)at, (uint32_t)value_end(text, at)};
}

static Span value_after(Bytes text, Span before) {
    return value_at(text, next_start(text, before.end));
}

static bool is_key(Bytes text, Span span, const char *name) {
    json_t *key = json_loadb(text.data + span.start, span.end - span.start, JSON_DECODE_ANY, NULL);
    bool is = text_equal(json_string_value(key), name);
    json_decref(key);
    return is;
}

Span json_text_find(Bytes text, const char *member, Extents indices) {
    size_t brace = next_start(text, byte_order_mark_size(text));
    Span span = value_at(text, next_start(text, brace + 1));
    while (span.end > span.start && !is_key(text, span, member)) {
        span = value_after(text, value_after(text, span));
    }
    if (indices.rank > 0) {
        span = value_after(text, span);
    }
    for (size_t i = 0; i < indices.rank && span.end > span.start && text.data[span.start] == '[';
         i++) {
        Span item = value_at(text, next_start(text, span.start + 1));
        for (size_t skipped = 0; skipped < indices.extents[i] && item.end > item.start; skipped++) {
            item = value_after(text, item);
        }
        if (item.end == item.start) {
            break;
        }
        span = item;
    }
    return span;
}
