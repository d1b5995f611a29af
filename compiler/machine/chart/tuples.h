// A table that numbers sequences of words, from 0 and in the order of their first sight.
#pragma once

#include <stdint.h>

#include "base/vector.h"

// The limits on a chart keep every count of its parts well inside this.
typedef uint32_t Id;
#define NO_ID UINT32_MAX

typedef VECTOR(Id) Ids;

typedef struct {
    Id start; // in `words`
    uint32_t hash;
} TupleHead;

// Start with `Tuples tuples = {.arena = arena};`.
typedef struct {
    Arena *arena;
    Ids words;
    VECTOR(TupleHead) heads;
    Id *slots;       // each is a number plus one, or 0 if it is free
    size_t capacity; // zero or a power of two
} Tuples;

// A tuple has at least one word. It is new if its number is the count that the table had before.
Id tuples_add(Tuples *tuples, const Id *words, size_t count);
// NO_ID if it is absent.
Id tuples_find(const Tuples *tuples, const Id *words, size_t count);
// Forgets all but the first `count`.
void tuples_truncate(Tuples *tuples, size_t count);

static inline const Id *tuples_words(const Tuples *tuples, Id tuple) {
    return tuples->words.items + tuples->heads.items[tuple].start;
}

static inline size_t tuples_width(const Tuples *tuples, Id tuple) {
    const TupleHead *head = &tuples->heads.items[tuple];
    return (tuple + 1 < tuples->heads.count ? head[1].start : tuples->words.count) - head->start;
}
