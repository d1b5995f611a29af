#include "base/buffer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64, NUMBER_ROOM = 32 };

__attribute__((noinline)) static void make_room(Buffer *buffer, size_t size) {
    buffer->capacity = size < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * size;
    char *larger = arena_take(buffer->arena, buffer->capacity, 1);
    buffer->data = buffer->size == 0 ? larger : memcpy(larger, buffer->data, buffer->size);
}

// Lengthens the buffer and returns the new part, for the caller to fill.
static inline char *extend(Buffer *buffer, size_t extra) {
    size_t size = buffer->size + extra;
    if (size >= buffer->capacity) {
        make_room(buffer, size);
    }
    buffer->data[size] = '\0';
    buffer->size = size;
    return buffer->data + size - extra;
}

void buffer_add_bytes(Buffer *buffer, const void *data, size_t size) {
    if (size > 0) {
        memcpy(extend(buffer, size), data, size);
    }
}

int buffer_take_piece(const char *piece, size_t size, void *buffer) {
    buffer_add_bytes(buffer, piece, size);
    return 0;
}

void buffer_add_repeated(Buffer *buffer, char character, size_t count) {
    memset(extend(buffer, count), character, count);
}

void buffer_add_integer(Buffer *buffer, int64_t number) {
    char digits[NUMBER_ROOM];
    char *first = digits + sizeof digits;
    uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        *--first = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude > 0);
    if (number < 0) {
        *--first = '-';
    }
    buffer_add_bytes(buffer, first, (size_t)(digits + sizeof digits - first));
}

// Most numbers have few decimals, and printf is slow to find that out. Division rounds as reading
// does, so the test is exact.
static bool add_short_real(Buffer *buffer, double number) {
    enum { SCALE = 10000, LARGEST = 1000 * 1000 * 1000 };
    double scaled = round(fabs(number) * SCALE);
    if (fabs(number) > LARGEST || scaled / SCALE != fabs(number)) {
        return false;
    }
    buffer_add(buffer, signbit(number) ? "-" : "");
    buffer_add_integer(buffer, (int64_t)scaled / SCALE);
    buffer_add_character(buffer, '.');
    int64_t rest = (int64_t)scaled % SCALE;
    do {
        buffer_add_character(buffer, (char)('0' + rest * 10 / SCALE));
        rest = rest * 10 % SCALE;
    } while (rest > 0);
    return true;
}

void buffer_add_number(Buffer *buffer, double number) {
    if (isnan(number)) {
        buffer_add(buffer, "nan");
        return;
    }
    // Fifteen digits always survive a round trip, and %g drops the zeros that pad them.
    char digits[NUMBER_ROOM];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtod(digits, NULL) == number) {
            break;
        }
    }
    buffer_add(buffer, digits);
}

void buffer_add_real(Buffer *buffer, double number) {
    if (add_short_real(buffer, number)) {
        return;
    }
    size_t start = buffer->size;
    buffer_add_number(buffer, number);
    if (isfinite(number) && strpbrk(buffer->data + start, ".e") == NULL) {
        buffer_add(buffer, ".0");
    }
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_add(buffer, text_format_list(buffer->arena, format, arguments));
    va_end(arguments);
}

void buffer_truncate(Buffer *buffer, size_t size) {
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

const char *buffer_text(const Buffer *buffer) {
    return buffer->data != NULL ? buffer->data : "";
}

Bytes buffer_bytes(const Buffer *buffer) {
    return (Bytes){buffer_text(buffer), buffer->size};
}
