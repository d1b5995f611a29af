// A plan as the text of `build.ninja`.
#pragma once

#include "qvrbuild/ninja/plan.h"
#include "qvrbuild/ninja/state.h"

#define NINJA_MANIFEST "build.ninja"
#define NINJA_MANIFEST_MARK "# Written by `qvrbuild ninja`"

typedef struct {
    const Invocation *invocation; // of `ninja`, whose options the manifest keeps
    const char *base;             // the resolved folder that Ninja runs in; NULL for any
    size_t check_depth;           // the most checks at once
} ManifestStyle;

// Reports what Ninja cannot express, and tells the state what the text relies on.
Bytes statements_write(const Plan *plan, ManifestStyle style, NinjaState *state);
