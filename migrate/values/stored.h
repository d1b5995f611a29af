// The values that users keep for one version of a model.
#pragma once

#include "migrate/schema/contract.h"
#include "migrate/values/carry.h"
#include "migrate/values/ties.h"

typedef enum {
    STORED_DATA,
    STORED_WEIGHT,
    STORED_SITE,
    STORED_SIZE,
    STORED_GENERATED, // from the others, for each draw
} StoredKind;

enum { STORED_KIND_COUNT = STORED_GENERATED + 1 };

typedef struct Stored Stored;

struct Stored {
    StoredKind kind;
    const char *name;
    const char *stan_name; // or NULL
    size_t dense_rank;
    const QiecType *type; // NULL for a weight that is asked for by its name
    Digest form;          // of such a weight
    ValueSupport support;
    bool is_shareable;
    bool is_optional;  // a file is whole without it
    size_t visit_rank; // its leading axes that count the visits of scans
    Positions *axes;
    Positions codes;        // of a size, the positions that it counts
    bool is_traced;         // else an axis or a code may have levels that are not known
    const Spelling *asked;  // for what `generate` asks for; else NULL
    const IrVariable *from; // what a generated value is a copy of, or NULL
    // A callee's site may be labelled as an input is named. It then goes by `name@0` here.
    Stored *namesake;  // of such an input
    const char *label; // of such a site, as files have it; else NULL
};

typedef struct {
    CarryVersion version;
    Contract contract;
    Ties *ties;
    VECTOR(Stored *) list;
    VECTOR(Stored *) columns; // of Stan's draws, in order
    Map by_name, by_stan_name;
} Inventory;

Inventory inventory_of(Arena *arena, CarryVersion version);

static inline size_t stored_rank(const Stored *stored) {
    return stored->type != NULL ? stored->type->shape.rank : 0;
}

// Whether draws have it, and not the data.
static inline bool stored_is_drawn(const Stored *stored) {
    return stored->kind == STORED_SITE || stored->kind == STORED_GENERATED;
}

// Whether it is a number, a truth or a string, or an array of them.
static inline bool stored_is_tensor(const Stored *stored) {
    return stored->type != NULL && stored->type->element <= ELEMENT_STRING &&
           qiec_shape_has_rank(stored->type->shape);
}

// How many of its last axes its support ties together, as that of a simplex.
size_t stored_event_rank(const Stored *stored);
// The observation that a replica, or a part of the terms, belongs to.
const char *generated_subject(Arena *arena, const Spelling *spelling, size_t part);
const char *stored_noun(const Stored *stored);
