// One run of `all`.
//
// Each module is settled from the cache's records alone. Where some are missing, a worker makes
// them and the module is settled again by the same code, so a cached build equals a clean one.
#pragma once

#include "qvrbuild/build/checks.h"
#include "qvrbuild/build/history.h"
#include "qvrbuild/build/outputs.h"
#include "qvrbuild/build/records.h"
#include "qvrbuild/caching/policy.h"

typedef struct Build Build;

typedef struct {
    ProjectModules modules;
    Targets targets; // if not empty, only these
    bool is_full;    // outputs that nothing produces are to go
    bool run_checks;
    bool dry_run;
    size_t workers;
    unsigned time_limit; // in seconds, for each start of a checker
    bool only_plans;     // a dry run that starts no work, and ends with `conclude`

    // If set, it is called in place of the reports of modules and totals, with the lock still held.
    void (*conclude)(Build *build, void *context);
    void *context;

    // For a manifest of Ninja and its steps. The first two are as in OutputFolder.
    bool only_lists;
    const Texts *listed;
    Report *module_report; // if set, it hears of the files that modules cannot read
} BuildRequest;

typedef enum {
    OUTPUT_PENDING,
    OUTPUT_PRODUCED,
    OUTPUT_REFUSED,
    OUTPUT_FAILED,
    OUTPUT_NONE, // the module is a library
} OutputState;

typedef struct {
    const Target *target;
    OutputFile *file;
    OutputState state;
    const Check *check; // NULL if it is skipped
} Output;

// A module on its way through the build.
typedef struct {
    const ProjectModule *module;
    VECTOR(Output) outputs;
    OutputFile *schema;
    bool wants_schema; // until it is written, or the module is known to fail
    CacheKey entry_key;
    CacheKey data_key;      // the entry key, if there is no data
    const Summary *summary; // NULL until it is known
    Diagnostics rendering;  // from every target
    bool wants_data_verdict;
    DataVerdict *data_verdict; // NULL if there is none
    Source source, data;       // their texts are kept only if a diagnostic needs them
    bool compiled;             // by a worker, in this run
    const char *failure;       // of that worker, or NULL
    bool is_retried;           // with a job that needs nothing from the cache
    FileMarks files;
} Unit;

struct Build {
    Arena *arena;
    Report *report;
    const Project *project;
    BuildRequest request;
    Cache *cache;
    CachePolicy policy;
    OutputFolder folder;
    Queue compiles;
    Lane lane;
    Checks checks;
    VECTOR(Unit) units; // in the order of their names
    size_t settled_since_flush;
};

// Builds, and reports what came of it.
void build_run(const Invocation *invocation, const Project *project, BuildRequest request);

// unit.c: reads a module, and settles it or queues a job for it.
void unit_plan(Build *build, Unit *unit);
// unit.c: takes the results of those jobs, with the build as its context.
void unit_collect(void *context, Delivery delivery);

// unit.c: whether some of it still waits for a worker.
bool unit_is_pending(const Unit *unit);

// history.c: notes what the modules were built from.
void history_save(const Build *build);

// complaint.c: reports the check of an output, unless it passed.
void complaint_report(const Build *build, const Unit *unit, const Output *output);

// cases.c: what is reported between the two calls of a pair belongs to that case.
void case_open_module(const Build *build, const Unit *unit);
void case_close_module(const Build *build, const Unit *unit);
void case_open_check(const Build *build, const Unit *unit, const Output *output);
void case_close_check(const Build *build, const Unit *unit, const Output *output);

// summary.c: every module's diagnostics in order, then the totals.
void build_report_units(Build *build);
void build_report_totals(const Build *build);
