// Ground terms, each stored once, so that two are equal just if their numbers are. A position is
// a term too. A term may be millions deep, and nothing here recurses over one.
#pragma once

#include "base/buffer.h"
#include "machine/chart/tuples.h"
#include "qiec/deduction.h"

typedef struct {
    Id depth;
    Id item; // NO_ID unless the chart has derived it
} TermFacts;

typedef struct {
    const QiecDeduction *deduction;
    Tuples table; // a constructor's position and its fields; or NO_ID and an integer's halves
    VECTOR(TermFacts) facts;
    Ids stack;
    Id *of_pattern; // the term that each pattern is, or NO_ID if it has a variable
} Terms;

// With the deduction's ground patterns.
Terms terms_open(Arena *arena, const QiecDeduction *deduction);
// Forgets all but the first `count`.
void terms_truncate(Terms *terms, size_t count);

Id term_of_integer(Terms *terms, int64_t number);
// The words are a constructor's position and then its fields.
Id term_of_words(Terms *terms, const Id *words, size_t count);
// `values` has a term for each variable.
Id term_of_pattern(Terms *terms, size_t pattern, const Id *values);

// Adds its display text. Stops and gives false once `out` has more than `limit` bytes.
bool term_show(Terms *terms, Id term, size_t limit, Buffer *out);
// For messages, so cut short if it is long.
const char *term_text(Terms *terms, Id term);

// Its constructor's position, or NO_ID for an integer.
static inline Id term_head(const Terms *terms, Id term) {
    return tuples_words(&terms->table, term)[0];
}

static inline const Id *term_fields(const Terms *terms, Id term) {
    return tuples_words(&terms->table, term) + 1;
}

// Not for an integer.
static inline size_t term_arity(const Terms *terms, Id term) {
    return tuples_width(&terms->table, term) - 1;
}

// The constructor may be NULL.
static inline bool term_is(const Terms *terms, Id term, const QiecSignature *constructor) {
    return constructor != NULL && term_head(terms, term) == constructor->position;
}
