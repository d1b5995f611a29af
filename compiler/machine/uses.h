// How an entry uses each of its inputs, as far as whoever supplies them needs to know.
#pragma once

#include "qiec/module.h"

typedef struct {
    // The enumeration whose positions its entries are, as subscripts or classes; or NULL.
    const QiecAxis *levels;
    bool is_observed;
    bool is_read; // other than as the value of an observation
} InputUse;

// One for each parameter.
const InputUse *uses_find(Arena *arena, const QiecComputation *entry);
