// Source of any release as rough tokens and comments. It never fails, and knows no grammar.
#pragma once

#include <string.h>

#include "base/span.h"
#include "migrate/source/release.h"

typedef enum { SCANNED_NAME, SCANNED_NUMBER, SCANNED_STRING, SCANNED_SYMBOL } ScannedKind;

typedef struct {
    Span span;
    ScannedKind kind;
    bool starts_line;
    uint32_t column; // in bytes, from 0
    uint32_t closer; // of an opening bracket, as a position among the tokens; else 0
} Scanned;

typedef struct {
    Bytes text;
    VECTOR(Scanned) tokens;
    VECTOR(Span) comments;
} Scan;

// The release matters only for what `#` opens.
Scan scan_source(Arena *arena, Bytes text, Release release);

static inline Bytes scan_bytes(const Scan *scan, Span span) {
    return span_bytes(scan->text, span);
}

// False past the last token.
static inline bool scan_is(const Scan *scan, size_t at, const char *text) {
    if (at >= scan->tokens.count) {
        return false;
    }
    Bytes token = scan_bytes(scan, scan->tokens.items[at].span);
    return token.data[0] == text[0] && token.size == strlen(text) &&
           memcmp(token.data, text, token.size) == 0;
}

// Whether two texts of the current release differ in more than comments and the spaces within
// lines. If so, `place` is the first token at which the left one does.
bool scan_texts_differ(Arena *arena, Bytes left, Bytes right, Span *place);
