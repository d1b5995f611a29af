#include "machine/chart/tuples.h"

#include <string.h>
#include <xxhash.h>

enum { FIRST_CAPACITY = 16 };

static uint32_t hash_of(const Id *words, size_t count) {
    return (uint32_t)XXH3_64bits(words, count * sizeof *words);
}

// The tuple's slot, or else the free one that it would take.
static Id *find_slot(const Tuples *tuples, const Id *words, size_t count, uint32_t hash) {
    size_t mask = tuples->capacity - 1;
    size_t at = hash & mask;
    for (; tuples->slots[at] != 0; at = (at + 1) & mask) {
        Id tuple = tuples->slots[at] - 1;
        if (tuples->heads.items[tuple].hash == hash && tuples_width(tuples, tuple) == count &&
            memcmp(tuples_words(tuples, tuple), words, count * sizeof *words) == 0) {
            break;
        }
    }
    return &tuples->slots[at];
}

// The first slot with that content, from where the tuple's search starts.
static Id *slot_holding(const Tuples *tuples, size_t tuple, Id content) {
    size_t mask = tuples->capacity - 1;
    size_t at = tuples->heads.items[tuple].hash & mask;
    while (tuples->slots[at] != content) {
        at = (at + 1) & mask;
    }
    return &tuples->slots[at];
}

static void grow(Tuples *tuples) {
    tuples->capacity = tuples->capacity == 0 ? FIRST_CAPACITY : 2 * tuples->capacity;
    tuples->slots = ARENA_ARRAY(tuples->arena, Id, tuples->capacity);
    for (Id tuple = 0; tuple < tuples->heads.count; tuple++) {
        *slot_holding(tuples, tuple, 0) = tuple + 1;
    }
}

Id tuples_add(Tuples *tuples, const Id *words, size_t count) {
    if (2 * tuples->heads.count >= tuples->capacity) {
        grow(tuples);
    }
    uint32_t hash = hash_of(words, count);
    Id *slot = find_slot(tuples, words, count, hash);
    if (*slot == 0) {
        VECTOR_PUSH(tuples->arena, &tuples->heads, (TupleHead){(Id)tuples->words.count, hash});
        for (size_t i = 0; i < count; i++) {
            VECTOR_PUSH(tuples->arena, &tuples->words, words[i]);
        }
        *slot = (Id)tuples->heads.count;
    }
    return *slot - 1;
}

Id tuples_find(const Tuples *tuples, const Id *words, size_t count) {
    return tuples->capacity == 0 ? NO_ID
                                 : *find_slot(tuples, words, count, hash_of(words, count)) - 1;
}

// No search for an older tuple passes the newest one's slot, so that can simply be freed.
void tuples_truncate(Tuples *tuples, size_t count) {
    while (tuples->heads.count > count) {
        Id newest = (Id)--tuples->heads.count;
        *slot_holding(tuples, newest, newest + 1) = 0;
        tuples->words.count = tuples->heads.items[newest].start;
    }
}
