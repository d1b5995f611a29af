// Why `all` has work to do. What is stale comes from the build's own plan, and the reasons from
// comparing each part of a module's keys with the history.
#pragma once

#include "qvrbuild/build/build.h"

typedef struct {
    const char *part;   // the word that JSON gives
    const char *output; // its name in the output folder; NULL if it is about the module
    const char *message;
} Reason;

typedef VECTOR(Reason) Reasons;

typedef struct {
    Reasons reasons; // none if it is up to date
    bool compiles;   // a worker would be started for it
} Explanation;

// reasons.c. The build must be a dry run that has been planned.
Explanation explain_unit(Build *build, Arena *arena, const History *history, const Unit *unit);

// show.c: reports on all that was planned, as a build's `conclude`.
void explanation_show(Build *build, void *context);
