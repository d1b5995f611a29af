// Only the first fault is reported: a file in the wrong encoding has one on every line.
#include "syntax/encoding.h"

#include <string.h>

size_t encoding_decode(Bytes text, uint32_t *character) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data;
    *character = bytes[0];
    if (bytes[0] < 0x80) {
        return 1;
    }
    size_t size = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || size > text.size) {
        return 0;
    }
    *character &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        *character = *character << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = *character >= 0xD800 && *character <= 0xDFFF;
    return *character < smallest[size] || *character > 0x10FFFF || is_surrogate ? 0 : size;
}

bool encoding_is_valid(Bytes text) {
    uint32_t character;
    for (size_t size = 1; text.size > 0 && size > 0;) {
        size = encoding_decode(text, &character);
        text = (Bytes){text.data + size, text.size - size};
    }
    return text.size == 0;
}

const char *encoding_wide(Bytes source) {
    const char *data = source.data;
    if (source.size < 2) {
        return NULL;
    }
    if (source.size >= 4 &&
        (memcmp(data, "\xFF\xFE\0\0", 4) == 0 || memcmp(data, "\0\0\xFE\xFF", 4) == 0)) {
        return "UTF-32";
    }
    bool has_mark = memcmp(data, "\xFF\xFE", 2) == 0 || memcmp(data, "\xFE\xFF", 2) == 0;
    bool alternates =
        source.size >= 4 && !data[0] != !data[1] && !data[0] == !data[2] && !data[1] == !data[3];
    return has_mark || alternates ? "UTF-16" : NULL;
}

// A carriage return beside a line feed or the end is only a space.
static bool is_lone_return(Bytes source, size_t at) {
    return at + 1 < source.size && source.data[at + 1] != '\n' && source.data[at + 1] != '\r' &&
           (at == 0 || source.data[at - 1] != '\n');
}

// The size of the character at `at`, or 0 once its fault is reported.
static size_t check_character(Bytes source, size_t at, Diagnostics *diagnostics) {
    Span span = {(uint32_t)at, (uint32_t)at + 1};
    uint32_t character;
    size_t size = encoding_decode((Bytes){source.data + at, source.size - at}, &character);
    if (size == 0) {
        diagnose_error(diagnostics, span, "source-encoding",
                       "expected UTF-8 text, found the byte 0x%02X; save the file as UTF-8",
                       (unsigned char)source.data[at]);
        return 0;
    }
    if (character == '\0') {
        diagnose_error(diagnostics, span, "source-encoding",
                       "expected UTF-8 text, found a NUL byte; the file is binary or damaged");
        return 0;
    }
    if (character == '\r' && is_lone_return(source, at)) {
        diagnose_error(diagnostics, span, "line-ending",
                       "expected lines that end in LF or CR LF, found a carriage return alone");
        return 0;
    }
    return size;
}

enum { RUN_SIZE = 16 };

// Nearly all source is ASCII. With no branch in the loop, the compiler tests a run at once.
static bool is_plain_run(const char *run) {
    unsigned char unusual = 0;
    for (size_t i = 0; i < RUN_SIZE; i++) {
        unusual |= ((signed char)run[i] <= 0) | (run[i] == '\r');
    }
    return unusual == 0;
}

bool encoding_check(Bytes source, Diagnostics *diagnostics) {
    const char *wide = encoding_wide(source);
    if (wide != NULL) {
        diagnose_error(diagnostics, (Span){0}, "source-encoding",
                       "expected UTF-8 text, found %s; save the file as UTF-8", wide);
        return false;
    }
    for (size_t at = 0; at < source.size;) {
        size_t size = at + RUN_SIZE <= source.size && is_plain_run(source.data + at)
                          ? RUN_SIZE
                          : check_character(source, at, diagnostics);
        if (size == 0) {
            return false;
        }
        at += size;
    }
    return true;
}
