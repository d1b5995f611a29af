// How a target's real runtime is asked about an output. This only describes it; qvrbuild/verify/
// starts it.
//
// A probe is a script, started as `INTERPRETER SCRIPT RUNTIME KEPT JOB...`. KEPT is a folder whose
// contents outlast the run. Each job is a folder that holds:
//
//     model.<extension>   the output, exactly as `all` writes it
//     data.json           the inputs, by the names that the output gives them
//     point-<n>.json      the latents in constrained space, for each n from 0
//     description         what the probe's `describe` gave, if it has one
//
// Arrays are nested row by row, a Bool is 0 or 1, and Infinity and NaN are bare words. The probe
// adds to each job:
//
//     sites               the latents that the runtime found in the model, one on a line
//     densities           the log joint at each point in turn, with constants and no Jacobian
//     gradient            its gradient at point 0, for each Real latent
//     draw                each latent, as the runtime's own samplers draw it with no point given
//     log                 why it stopped short, if it did
//
// A line of `gradient` or `draw` is a latent's name and then its entries, row by row, with spaces
// between them. Numbers are as strtod reads them, and class codes count from 0.
//
// The probe starts in the folder that holds the jobs. It must end with status 0, and leave
// `densities` or `log` in every job; otherwise its jobs are tried again in smaller groups.
//
// If the runtime turns out not to be installed, the probe says why in a file `absent` beside the
// jobs, and does nothing more.
#pragma once

#include "ir/ir.h"
#include "renderers/checker.h"

// An extent, an input or a latent, with a value from the reference machine.
typedef struct {
    const char *name; // as in the JSON files
    const IrVariable *variable;
    const IrStatement *site; // for a latent; its `part` has been taken already
    // One for each scan that a latent is drawn in, and then one for each of the variable's axes.
    const size_t *extents;
    size_t rank;
    const double *entries; // row by row
    size_t count;
} ProbeValue;

typedef VECTOR(ProbeValue) ProbeValues;

struct ProbeJob {
    const IrModel *model;      // as prepared
    ProbeValues extents;       // all of them, in the model's order
    ProbeValues inputs;        // likewise
    const ProbeValues *points; // each in the order of the model's statements
    size_t point_count;
};

typedef enum {
    GRADIENT_NONE,
    GRADIENT_CONSTRAINED,   // with respect to the entries of the point
    GRADIENT_UNCONSTRAINED, // with respect to the runtime's own transform of them
} ProbeGradient;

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

    ProbeGradient gradient;
    bool draws;
    // What to call a pass that the target's own runtime did not give: "evaluated in Scheme".
    const char *evidence;
    // Optional: the job in a form that the script can read, where the JSON files will not do.
    const char *(*describe)(Arena *arena, const ProbeJob *job);
    // Optional: the constant that the output adds to the log joint. Without it, that is zero.
    double (*offset)(const ProbeJob *job);
} Probe;
