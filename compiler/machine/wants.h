// What a model wants of its inputs and latents, found by following each use back to them: an index
// must be on its axis, a scale positive, the operand of `log` too. Some are only guesses, so
// whoever follows them must still run the model to see.
#pragma once

#include <math.h>

#include "machine/law.h"

typedef enum {
    PATTERN_ANY,
    PATTERN_INCREASING,  // along the last axis, as for the next three
    PATTERN_UNIT_BREAKS, // increasing from 0 to 1
    PATTERN_UNIT_MEAN,
    PATTERN_SIMPLEX,
    PATTERN_POSITIVE_DEFINITE,
    PATTERN_TRIANGULAR, // met by a correlation factor
} Pattern;

typedef struct {
    Interval range; // of each entry
    Pattern pattern;
} Want;

#define WANT_ANY ((Want){.range = {-INFINITY, INFINITY}})

typedef struct {
    const Want *parameters; // one for each of the entry's
    Map sites;              // from a label to its Want
} Wants;

// Where a subscript needs an open axis to be longer or shorter, this sets its entry of `extents`;
// the ranges of other indices on it are then safe, but short.
Wants wants_find(Arena *arena, const QiecComputation *entry, size_t *extents);

Want want_between(double lower, double upper);
// False unless the value is an Int or Real literal.
bool want_read_literal(const QiecValue *value, double *number);
// What a primitive needs of one operand for its result to meet `want`; or, with `guessing`, what
// would probably do where that is not known.
Want want_of_operand(const QiecValue *value, size_t position, Want want, bool guessing);

// Their common part; or `first`, if they have none.
Interval interval_narrow(Interval first, Interval second);

// Fills a Bool, Int, Real or String tensor. A Real is strictly inside the range, placed by a
// uniform draw of at most `spread` in size, on the scale on which the range is the whole line.
void want_fill(Random *random, Want want, double spread, Tensor tensor);
