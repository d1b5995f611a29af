// The primitives from Reals to a Real, as C functions. None reads a primitive's `definition`,
// which is thus checked whenever a target that uses it agrees with the machine.
#pragma once

#include "qiec/primitive.h"

// One of the three is set; or none, for a primitive that is not such a function.
typedef struct {
    double (*unary)(double);
    double (*binary)(double, double);
    double (*ternary)(double, double, double);
    const char *guard; // what it demands of its operands; it gives NaN for others
} RealFunction;

const RealFunction *real_function(Primitive primitive);
