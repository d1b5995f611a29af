// Has outputs checked by their targets' own tools, once for each text and version of the tool.
#pragma once

#include "base/map.h"
#include "cache/cache.h"
#include "qvrbuild/build/queue.h"
#include "qvrbuild/project/project.h"

typedef enum { CHECK_SKIPPED, CHECK_PASSED, CHECK_FAILED } CheckStatus;

typedef struct {
    CheckStatus status; // skipped, until a verdict comes
    CacheKey key;
    Verdict verdict;
    Bytes text;            // that failed
    const char *breakdown; // why the checker gave no verdict, or NULL
} Check;

// A target's checker, as found on this machine.
typedef struct {
    const Target *target;
    const char *program; // NULL if it cannot be used
    const char *absence; // then why
    bool absence_reported;
    CacheKey key;
    Lane lane;
} Examiner;

// Set the first group of fields.
typedef struct {
    Arena *arena;
    Report *report;
    const Project *project;
    Cache *cache;
    Queue queue;

    VECTOR(Examiner *) examiners; // those that were asked for
    Map queued;                   // checks by key
} Checks;

// NULL if the policy is off or the checker is absent. That is reported if checks are required.
Examiner *checks_examiner(Checks *checks, const ModuleSettings *settings, const Target *target);
// A check that needs no more work and no text, or NULL.
const Check *checks_recall(Checks *checks, Arena *scratch, const Examiner *examiner,
                           CacheKey digest);
// The check is complete once checks_run has returned.
const Check *checks_request(Checks *checks, Arena *scratch, Examiner *examiner, Bytes text);
void checks_run(Checks *checks);

// Reports a check that failed, at its place in the output.
void checks_report(const Checks *checks, const Check *check, const Target *target,
                   const char *path);
