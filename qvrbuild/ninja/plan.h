// What a manifest must say of a project.
//
// Ninja runs a step for ever if one of its outputs is missing, and only compiling a module shows
// whether it is a library or is refused. So a plan comes from a build that writes no output, and
// is made again whenever a source changes. The steps then find their results in the cache.
#pragma once

#include "qvrbuild/build/build.h"

// Paths can be opened from the current folder.
typedef struct {
    const ProjectModule *module;
    Texts inputs;    // its source, lexicons and data, where they exist
    Texts outputs;   // from the output folder; with those that it would have, if it fails
    Texts owned;     // the folders of those that it does produce
    Targets checked; // whose outputs have a checker
    bool is_stale;   // an output differs from what the module gives
    // It fails in a way that only the whole project explains, as with a name that two modules want.
    bool needs_project;
} PlannedModule;

typedef struct {
    const Project *project;
    VECTOR(PlannedModule) modules;
    VECTOR(const Examiner *) examiners; // those that were found
    Texts watched; // files and folders whose change may change the plan; some more than once
} Plan;

typedef struct {
    size_t workers;
    unsigned time_limit;
    bool run_checks;
    // Is called with the output folder locked, unless the plan could not be made.
    void (*use)(const Plan *plan, void *context);
    void *context;
} PlanRequest;

// Plans the project of the current folder. Outputs that nothing produces now are removed, and those
// to come are listed. The faults of a module are left for its step to report.
void plan_project(const Invocation *invocation, PlanRequest request);
