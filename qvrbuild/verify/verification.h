// One run of `verify`. Each module is compiled and run on the reference machine, which leaves a
// job for each of its outputs; then the probes score all the jobs.
#pragma once

#include "qvrbuild/build/queue.h"
#include "qvrbuild/caching/policy.h"
#include "qvrbuild/project/project.h"
#include "qvrbuild/verify/trial.h"

typedef struct {
    Arena *arena;
    Report *report;
    const Project *project;

    Targets targets; // those asked for; empty for each module's own
    size_t point_count;
    uint64_t seed;
    const json_t *given_points; // by module, an array of objects of sites; or NULL
    bool as_written;            // score the files in the output folder, even if edited
    unsigned time_limit;        // in seconds, for each start of a runtime
    CachePolicy cache;

    Queue queue; // its scratch folder holds one for each target, and in that the jobs
    Trials trials;
} Verification;

// Adds a trial for each of the module's targets.
void verification_prepare(Verification *verification, const ProjectModule *module);
// Settles every trial that is pending.
void verification_score(Verification *verification);
