// Source and JSON text to a run of the reference machine.
#pragma once

#include "machine/machine.h"

typedef struct {
    const Inputs *inputs; // NULL if the data does not fit
    const Run *run;       // NULL if the run failed too
    const char *said;     // as by test_diagnostics_text
} Outcome;

// JSON in which a single quote stands for a double one.
json_t *test_json(Arena *arena, const char *text);

// Runs the default entry. `data` and `sites` are read by test_json.
Outcome test_outcome(Arena *arena, const char *source, const char *data, const char *sites,
                     RunOptions options);
// Fails the test if the run does.
double test_log_joint(Arena *arena, const char *source, const char *data, const char *sites);
// What a failed run said. Fails the test if it succeeds.
const char *test_failure(Arena *arena, const char *source, const char *data, const char *sites);
