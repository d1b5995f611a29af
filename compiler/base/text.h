// Strings. Names and messages are NUL-terminated UTF-8; file contents are Bytes.
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#include "base/arena.h"

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

// Borrowed bytes, which may hold NULs.
typedef struct {
    const char *data;
    size_t size;
} Bytes;

Bytes bytes_of(const char *text);
Bytes bytes_copy(Arena *arena, Bytes bytes);
bool bytes_equal(Bytes left, Bytes right);
bool bytes_start_with(Bytes bytes, const char *prefix);

char *text_copy(Arena *arena, const char *start, size_t size);
// A copy of all of it; NULL for NULL.
char *text_keep(Arena *arena, const char *text);
// With its ASCII letters in lower case.
char *text_lower(Arena *arena, const char *text);
char *text_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *text_format_list(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

// NULL equals only NULL.
bool text_equal(const char *left, const char *right);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
// Whether `word` is one of the space-separated `words`.
bool text_among(const char *word, const char *words);
bool bytes_among(Bytes word, const char *words);
// "" for one, else "s".
const char *text_plural(size_t count);

// Unlike isdigit, it takes any char.
static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline bool is_line_end(char character) {
    return character == '\n' || character == '\r';
}
