// Text or bytes built up piece by piece. Start with `Buffer out = {.arena = arena};`.
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/text.h"

typedef struct {
    Arena *arena;
    char *data; // NUL-terminated once anything has been added
    size_t size;
    size_t capacity;
} Buffer;

void buffer_add_bytes(Buffer *buffer, const void *data, size_t size);
// The same as a callback for `json_dump_callback`. It gives 0.
int buffer_take_piece(const char *piece, size_t size, void *buffer);
void buffer_add_repeated(Buffer *buffer, char character, size_t count);
void buffer_add_integer(Buffer *buffer, int64_t number);
// The fewest digits that read back as the same double. Non-finite numbers are `inf`, `-inf` and
// `nan`.
void buffer_add_number(Buffer *buffer, double number);
// The same, but a finite one always has a point or an exponent.
void buffer_add_real(Buffer *buffer, double number);
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_truncate(Buffer *buffer, size_t size);

// These two are most of what renderers do. Inline, a literal's length is a constant.
static inline void buffer_add(Buffer *buffer, const char *text) {
    if (text[0] != '\0') {
        buffer_add_bytes(buffer, text, strlen(text));
    }
}

static inline void buffer_add_character(Buffer *buffer, char character) {
    if (buffer->size + 1 < buffer->capacity) {
        char *end = buffer->data + buffer->size++;
        end[0] = character;
        end[1] = '\0';
    } else {
        buffer_add_repeated(buffer, character, 1);
    }
}

// Both stay valid until the buffer next changes.
const char *buffer_text(const Buffer *buffer);
Bytes buffer_bytes(const Buffer *buffer);
