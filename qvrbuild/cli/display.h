// Users' text as a terminal may safely show it.
#pragma once

#include "base/buffer.h"
#include "base/span.h"

#define REPLACEMENT_TEXT "\xEF\xBF\xBD"

typedef struct {
    uint32_t code; // U+FFFD for a byte that is not UTF-8
    size_t size;
} Character;

// The first character of text that is not empty.
Character character_first(Bytes text);

// Replaces whatever could move the cursor, reorder the line or is not UTF-8, one for one.
const char *display_text(Arena *arena, const char *text);
// Spoils each `mark` in the text, by replacing its first character, which is ASCII.
const char *display_without(Arena *arena, const char *text, const char *mark);
// Lines in which GitHub's runner finds no command: it obeys `::` at the start of one, and `##[`
// anywhere.
const char *display_for_github(Arena *arena, const char *lines);
// Adds the line, or of a long one the part around the position, and under it a caret that is
// drawn out over `size` bytes.
void display_excerpt(Buffer *out, Position position, size_t size);
