// An observation with its options, as runs, simulations and the audit of data all read it.
#pragma once

#include "machine/law.h"

enum { CENSOR_LEFT = -1, CENSOR_NONE, CENSOR_RIGHT, CENSOR_INTERVAL };

// An `observe`, evaluated. An option that it lacks has no entries.
typedef struct {
    const QiecObserve *term;
    Law law;
    Tensor value;
    Tensor truncate_lower, truncate_upper, censor, censor_upper, weights;
} Observation;

// Whether it is censored or truncated.
bool observation_is_cut(const Observation *seen);
double observation_option(Tensor option, size_t row, double absent);
Interval observation_truncation(const Observation *seen, size_t row);
// How many positions of its plate lie in one row.
size_t observation_row_size(const Observation *seen);
// log P(lower <= X and above < X <= up_to). A count or an atom at `lower` is inside.
double observation_log_mass(Law *law, size_t row, double lower, double above, double up_to);
