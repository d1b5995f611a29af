// The data that an output's runtime reads.
#pragma once

#include "renderers/probe.h"

typedef struct {
    // The job has no points, and lacks the inputs that are left out.
    const char *(*print)(Arena *arena, const ProbeJob *job);
    // Whether the runtime predicts from a fit's draws without fitting again, so that any values
    // will do for the observations.
    bool takes_placeholders;
    bool has_short_integers; // of 32 bits
} DataFormat;

// One object, as renderers/probe.h describes it.
const char *data_json_object(Arena *arena, ProbeValues values);
// The inputs, and the extents that their shapes do not give.
const char *data_json(Arena *arena, const ProbeJob *job);
const char *data_json_with_extents(Arena *arena, const ProbeJob *job);
