// One JSON object that is being carried. What does not change keeps its bytes: numbers, layout and
// line ends.
#pragma once

#include "base/json_text.h"
#include "migrate/values/carrier.h"

typedef struct {
    Span key, value;
    const char *name;
    const Move *move;  // NULL for one that the old version does not know
    const char *visit; // the `@3` of a site's address, or ""
    bool has_stan_name;
    size_t first_axis;    // the first of the type's that it has
    size_t draw_rank;     // its axes in front of those
    const char *new_name; // NULL if it is left out
} Member;

typedef struct {
    Carrier *carrier;
    Cargo *cargo;
    Bytes text;
    Arena *arena;
    Arena scratch; // for the items of the arrays in hand
    Buffer out;
    VECTOR(Member) members;
    bool has[STORED_KIND_COUNT];
    bool has_visits;
    bool is_for_stan;
    Map lengths;
    Map written, moved;  // the new names of members; those of the values that they belong to
    const Member *draws; // a site's with axes for chains or draws, or NULL
    size_t added;        // entries
} Document;

static inline void document_copy(Document *document, uint32_t start, uint32_t end) {
    buffer_add_bytes(&document->out, document->text.data + start, end - start);
}

// read.c

// Finds the members, and the old value that each is of.
void document_read(Document *document, Span whole);
// Finds which axes a member with a tensor has, and notes the lengths of the open ones.
void document_measure(Document *document, Member *member);
// The array itself if it is empty.
Span document_first_item(Document *document, Span array, int64_t *length);

// arrays.c. Those that give a truth give false after an error.

// The old value, which has `draw_rank` axes of draws and then its type's from `axis` on.
bool document_write_value(Document *document, const Move *move, Span value, size_t draw_rank,
                          size_t axis);
// A value that is set, once for each chain and draw that the file's sites have.
void document_write_given(Document *document, const Move *move);
// Nested arrays of those lengths. The entries are taken in turn from `*next`, over and over.
bool document_write_block(Document *document, const Move *move, const int64_t *lengths, size_t rank,
                          const Given *given, size_t *next);
