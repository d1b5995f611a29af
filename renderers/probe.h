// How a target's real runtime is asked for log densities. This only describes it; qvrbuild/verify/
// starts it.
//
// A probe is a script, started as `INTERPRETER SCRIPT RUNTIME KEPT JOB...`. KEPT is a folder whose
// contents outlast the run. Each job is a folder that holds:
//
//     model.<extension>   the output, exactly as `all` writes it
//     data.json           the inputs, by the names that the output gives them
//     point-<n>.json      the latents in constrained space, for each n from 0
//
// Arrays are nested row by row, a Bool is 0 or 1, and Infinity and NaN are bare words. The probe
// adds to each job:
//
//     sites               the latents that the runtime found in the model, one on a line
//     densities           the log joint at each point in turn, with constants and no Jacobian
//     log                 why it stopped short, if it did
//
// If the runtime turns out not to be installed, the probe says why in a file `absent` beside the
// jobs, and does nothing more.
#pragma once

#include "ir/ir.h"
#include "renderers/checker.h"

typedef struct Probe {
    const Tool *runtime;
    const char *interpreter; // an absolute path, or NULL if the runtime reads the script itself
    const char *script;
    size_t jobs_per_start;
    size_t job_bytes; // an output counts as one more job for each time it is this long
    // Whether every open extent is an input. Otherwise the output reads those that it can from
    // the shapes of its arrays.
    bool takes_every_extent;
    // Whether the runtime knows a latent by its site's label, rather than by its variable.
    bool sites_by_label;
} Probe;

extern const Probe STAN_PROBE, NUMPYRO_PROBE;
