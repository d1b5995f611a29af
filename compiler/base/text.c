#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

Bytes bytes_of(const char *text) {
    return (Bytes){text, strlen(text)};
}

bool bytes_equal(Bytes left, Bytes right) {
    return left.size == right.size &&
           (left.size == 0 || memcmp(left.data, right.data, left.size) == 0);
}

Bytes bytes_copy(Arena *arena, Bytes bytes) {
    return (Bytes){text_copy(arena, bytes.data, bytes.size), bytes.size};
}

bool bytes_start_with(Bytes bytes, const char *prefix) {
    size_t size = strlen(prefix);
    return bytes.size >= size && memcmp(bytes.data, prefix, size) == 0;
}

char *text_copy(Arena *arena, const char *start, size_t size) {
    char *copy = arena_take(arena, size + 1, 1);
    copy[size] = '\0';
    return size == 0 ? copy : memcpy(copy, start, size);
}

char *text_keep(Arena *arena, const char *text) {
    return text != NULL ? text_copy(arena, text, strlen(text)) : NULL;
}

char *text_lower(Arena *arena, const char *text) {
    char *lower = text_copy(arena, text, strlen(text));
    for (char *letter = lower; *letter != '\0'; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    return lower;
}

char *text_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

static bool takes_only_texts(const char *format) {
    while (*format != '\0' && (*format != '%' || format[1] == 's')) {
        format++;
    }
    return *format == '\0';
}

// Most formats are such, and this is several times as fast as vsnprintf. It adds no NUL.
static int splice_texts(char *out, size_t room, const char *format, va_list arguments) {
    size_t size = 0;
    while (*format != '\0') {
        Bytes piece = {format, 0};
        while (format[piece.size] != '%' && format[piece.size] != '\0') {
            piece.size++;
        }
        format += piece.size;
        if (piece.size == 0) {
            const char *text = va_arg(arguments, const char *);
            piece = bytes_of(text != NULL ? text : "(null)");
            format += strlen("%s");
        }
        if (size + piece.size < room) {
            memcpy(out + size, piece.data, piece.size);
        }
        size += piece.size;
    }
    return (int)size;
}

char *text_format_list(Arena *arena, const char *format, va_list arguments) {
    __typeof__(splice_texts) *print = takes_only_texts(format) ? splice_texts : vsnprintf;
    // Most results are short, and are then formatted only once.
    char attempt[256];
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)print(attempt, sizeof attempt, format, arguments);
    char *text = arena_take(arena, size + 1, 1);
    text[size] = '\0';
    if (size < sizeof attempt) {
        memcpy(text, attempt, size);
    } else {
        print(text, size + 1, format, again);
    }
    va_end(again);
    return text;
}

bool text_equal(const char *left, const char *right) {
    return left == right ||
           (left != NULL && right != NULL && *left == *right && strcmp(left, right) == 0);
}

bool text_starts_with(const char *text, const char *prefix) {
    while (*prefix != '\0' && *prefix == *text) {
        prefix++;
        text++;
    }
    return *prefix == '\0';
}

bool text_ends_with(const char *text, const char *suffix) {
    size_t size = strlen(text);
    size_t suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

bool bytes_among(Bytes word, const char *words) {
    if (word.size == 0 || *word.data == '\0') {
        return false;
    }
    for (const char *at = words; (at = strchr(at, *word.data)) != NULL; at++) {
        if ((at == words || at[-1] == ' ') && bytes_equal(word, (Bytes){at, strcspn(at, " ")})) {
            return true;
        }
    }
    return false;
}

bool text_among(const char *word, const char *words) {
    return bytes_among(bytes_of(word), words);
}

const char *text_plural(size_t count) {
    return count == 1 ? "" : "s";
}
