// The families whose densities Stan has, and how each is called.
#pragma once

#include "qiec/family.h"

typedef struct {
    const char *name, *keywords; // see native.h
    // See code_fill. $1 is the point, and the parameters follow in the catalogue's order. Given
    // vectors, the call sums over them.
    const char *call;
    // Some calls take less than the language allows: no scalar of zero, and only vectors that sum
    // to 1. This is what to write for one point when the arguments cannot be shown to suit.
    const char *general_call;
    // Where the last parameter is at an end of its range, the call may have the right value and an
    // infinite gradient, which a mixture turns into NaN. This tests for that, and gives the value.
    const char *edge_test, *edge_value;
    // The logs of the two tails at one point inside a half-line, or NULL.
    const char *lower_tail, *upper_tail;
    bool is_folded;      // it is twice the density of `call`, on the half-line
    bool overflows;      // `call` does, far out in a tail, and `general_call` does not
    bool scores_outside; // the call gives a finite number at some point outside the support
} StanFamily;

// NULL if the density is to be written out from the catalogue.
const StanFamily *stan_family(const Family *family);
