// Changes to a text, as byte ranges. What lies outside them stays as it is, line ends included.
#pragma once

#include "base/span.h"

typedef struct {
    Span span; // of the text before; empty for an insertion
    const char *replacement;
    Span origin; // where a place in the replacement goes back to
} Edit;

// Start with `Edits edits = {.arena = arena};`. They may come in any order, but must not overlap.
// Insertions at one place keep the order in which they were made.
typedef struct {
    Arena *arena;
    VECTOR(Edit) list;
} Edits;

void edits_replace(Edits *edits, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
void edits_insert(Edits *edits, uint32_t offset, const char *format, ...) PRINTF_LIKE(3, 4);
void edits_delete(Edits *edits, Span span);
// Inserts text that stands for what was at `origin`, so that diagnostics about it point there.
void edits_insert_from(Edits *edits, uint32_t offset, Span origin, const char *text);
// An edit that overlaps another or lies outside the text, or NULL.
const Edit *edits_find_misfit(const Edits *edits, Bytes text);

// From places in an edited text back to the first text, through any number of rounds of edits.
// NULL stands for a text that was never edited.
typedef struct OffsetMap OffsetMap;

// Gives the edited text, and adds a round to `*map`. A `\n` in a replacement becomes the line end
// that the text has at that place.
Bytes edits_apply(const Edits *edits, Bytes text, const OffsetMap **map);
// A place inside a replacement goes back to what was replaced.
Span offset_map_back(const OffsetMap *map, Span span);
