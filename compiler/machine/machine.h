// The reference machine. It runs QIEC as it stands and shares nothing with lowering, which is what
// makes its log joints evidence about the generated models.
#pragma once

#include "machine/inputs.h"

// Past this many the trace ends with `trace.truncated`.
enum { LIMIT_TRACE_EVENTS = 500 * 1000 };

typedef struct Provider Provider; // see host.h

// Binds foreign handlers.
typedef struct Host Host;
struct Host {
    // What it gives lasts for the run. NULL if nothing binds the handler, whether or not it has
    // reported why.
    const Provider *(*bind)(Host *host, const QiecHandler *handler, Span span,
                            Diagnostics *diagnostics);
};

typedef struct {
    Host *host;          // or NULL
    const json_t *sites; // an object of values by address, or NULL; other sites are drawn
    uint64_t seed;
    uint64_t fuel; // the most steps to take; 0 for no bound
    bool trace;
    bool bounds; // record them for each site
    bool terms;  // record those of the log joint
} RunOptions;

typedef struct {
    const char *address; // the label; `label@n` if the run reaches the label more than once
    const Family *family;
    Tensor value;
    // The ends of the support, for each entry of the value; infinite where it has none.
    const double *lower, *upper;
} RunSite;

typedef struct {
    const char *event;       // `call.entered`, `operation.requested`, ...
    const char *computation; // or the handler, within a clause
    // Each is NULL where the event has none.
    const char *operation; // `random.sample`
    const char *address;   // of the site or the observation
    const char *handler, *instance, *grade;
    size_t serial; // of a call or an instance, from 1; the shot or class, for `resumption.invoked`
} RunEvent;

typedef enum { RUN_TERMS_LATENT, RUN_TERMS_OBSERVATION, RUN_TERMS_SCORE } RunTermsKind;

// What one step has added to the log joint. An observation in a `marginalize` has a term for each
// group, given the block's scores and earlier observations; those scores go by the block's name.
typedef struct {
    RunTermsKind kind;
    const char *label;   // which other steps may have too
    Tensor terms;        // one for each row or group
    bool follows_others; // it is given an earlier observation of its block
} RunTerms;

// The sites that one scan reached, in all its visits.
typedef struct {
    size_t first_site, site_count;
    size_t length;
} RunScan;

typedef struct {
    Tensor value;
    double log_joint;       // with every constant, and no Jacobian
    VECTOR(RunSite) sites;  // the latents, in the order that they were reached
    VECTOR(RunScan) scans;  // those with sites, in the order that they ended
    VECTOR(RunTerms) terms; // in the order that they were added; the latents' in that of `sites`
    VECTOR(RunEvent) trace;
    // A failure was seen at a probability so near 1 that rounding shows in its term.
    bool lost_digits;
} Run;

// Runs the inputs' entry. If that fails, it reports why and gives NULL.
const Run *machine_run(Arena *arena, const Inputs *inputs, RunOptions options,
                       Diagnostics *diagnostics);

// A new object of the run's latents, fit to be another run's `sites`.
json_t *run_sites_to_json(Arena *arena, const Run *run);
