// The families as they stood when their arguments went by position, up to 0.23. The table is
// frozen: it must not follow the compiler's catalogue.
#pragma once

#include "base/text.h"

// What a parameter takes, or what a draw gives.
typedef enum {
    RANGE_REAL,
    RANGE_POSITIVE,
    RANGE_PROBABILITY,
    RANGE_BETWEEN, // the family's last two arguments
    RANGE_SIMPLEX,
    RANGE_COUNT,
    RANGE_CLASS, // a count that numbers classes
    RANGE_TRUTH,
    RANGE_OTHER, // a law or a bijector; for a draw, whatever its base gives
} OldRange;

typedef struct {
    const char *name;
    OldRange range;
    int rank;
} OldParameter;

enum { OLD_PARAMETER_LIMIT = 4 };

typedef struct {
    const char *name;
    OldRange support;
    int event_rank;
    bool is_learned; // whether a bare kernel of it still has a network after 0.18
    OldParameter parameters[OLD_PARAMETER_LIMIT + 1]; // one with no name ends them
} OldFamily;

// NULL for any other name.
const OldFamily *late_family(const char *name);
size_t late_parameter_count(const OldFamily *family);
