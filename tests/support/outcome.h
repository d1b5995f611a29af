// Source and JSON text to a run of the reference machine.
#pragma once

#include "machine/machine.h"

typedef struct {
    const Inputs *inputs; // NULL if the data does not fit
    const Run *run;       // NULL if the run failed too
    const char *said;     // as by test_diagnostics_text
} Outcome;

// Runs the default entry. In `data` and `sites`, a single quote stands for a double one.
Outcome test_outcome(Arena *arena, const char *source, const char *data, const char *sites,
                     RunOptions options);
// Fails the test if the run does.
double test_log_joint(Arena *arena, const char *source, const char *data, const char *sites);
// What a failed run said. Fails the test if it succeeds.
const char *test_failure(Arena *arena, const char *source, const char *data, const char *sites);
