// A trial compares one output, in its real runtime, with the reference machine.
#pragma once

#include "qvrbuild/project/project.h"
#include "qvrbuild/reference.h"

typedef enum {
    TRIAL_PENDING, // its job is written, and has yet to be scored
    TRIAL_PASS,
    TRIAL_FAIL,
    TRIAL_REFUSED,
    TRIAL_SKIPPED,
} TrialStatus;

typedef VECTOR(double) Numbers;

// A latent that we supply.
typedef struct {
    const char *name; // as the runtime should call it
    Texts addresses;  // of the machine's site, or its site at each visit of a scan
    IrPart part;
    bool stands_in; // is drawn from another family than the source's
    bool is_real;
    size_t count; // of entries
} Latent;

typedef struct {
    const ProjectModule *module;
    const Target *target;
    TrialStatus status;
    const char *reason;  // for any status but a pass
    const char *job;     // its folder
    size_t load;         // how many jobs it counts as
    const char *trouble; // how its runtime broke down, or NULL

    VECTOR(Latent) latents;
    Reference origin; // the inputs, and the first point alone
    uint64_t seed;
    Numbers reference; // one for each point
    Numbers runtime;   // as many as the runtime gave

    // Of the differences, runtime less reference: the range and the mean. NaN until they are known.
    double spread, offset;
    double predicted_offset;
    // What was shown of each, as docs/commands/verify.md lists it; or NULL.
    const char *gradient, *draw;
} Trial;

typedef VECTOR(Trial) Trials;

// What the probe left in a job, as renderers/probe.h describes it. A missing file is "".
typedef struct {
    const char *sites, *densities, *gradient, *draw, *log;
} Scores;

void trial_close(Trial *trial, TrialStatus status, const char *reason);
// Passes the trial only if the runtime found exactly our latents, agrees at every point, and gave
// whatever gradient and draw its probe promises.
void trial_judge(Arena *arena, Trial *trial, Scores scores);
const char *trial_status_name(TrialStatus status);
