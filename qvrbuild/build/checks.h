// Has outputs checked by their targets' own tools, once for each text and version of the tool.
#pragma once

#include "base/map.h"
#include "cache/cache.h"
#include "qvrbuild/build/queue.h"
#include "qvrbuild/build/records.h"
#include "qvrbuild/project/project.h"

typedef enum { CHECK_SKIPPED, CHECK_PASSED, CHECK_FAILED } CheckStatus;

typedef struct {
    CheckStatus status; // skipped, until a verdict comes
    CacheKey key;
    Verdict verdict;
    Bytes text;            // that failed
    const char *breakdown; // why the checker gave no verdict, or NULL
    const char *omission;  // why it could not be asked for one, or NULL
} Check;

// A checker, as found on this machine.
typedef struct {
    const Checker *checker;
    Targets targets;     // that have asked for it
    const char *program; // NULL if it cannot be used
    const char *absence; // then why
    bool absence_reported;
    const char *version;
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
    unsigned time_limit;

    VECTOR(Examiner *) examiners; // those that were asked for
    Map queued;                   // checks by key
} Checks;

// NULL if none has asked for that checker yet.
Examiner *checks_known_examiner(const Checks *checks, const Checker *checker);
// NULL if the policy is off or the checker is absent. That is reported if checks are required.
Examiner *checks_examiner(Checks *checks, const ModuleSettings *settings, const Target *target);
// The check of the text with that digest, which is complete once checks_run has returned. NULL if
// it needs a text that the cache has lost.
const Check *checks_request(Checks *checks, Arena *scratch, Examiner *examiner,
                            const Target *target, CacheKey digest, Sample sample);
void checks_run(Checks *checks);
// A note for each checker that was asked for and is absent.
void checks_report_absences(const Checks *checks);
