// The families whose densities Stan has, and how each is called.
#pragma once

#include "qiec/family.h"

typedef struct {
    const char *name;
    const char *keyword; // that tells this row of the catalogue from its variants, or NULL
    // See code_fill. $1 is the point, and the parameters follow in the catalogue's order. Given
    // vectors, the call sums over them.
    const char *call;
    // Some calls take less than the language allows: only positive scalars, and only vectors that
    // sum to 1. This is what to write for one point when the arguments cannot be shown to be so.
    const char *general_call;
    bool is_folded;      // it is twice the density of `call`, on the half-line
    bool scores_outside; // the call gives a finite number at some point outside the support
} StanFamily;

// NULL if the density is to be written out from the catalogue.
const StanFamily *stan_family(const Family *family);
