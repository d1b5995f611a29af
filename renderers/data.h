// The data that an output's runtime reads.
#pragma once

#include "renderers/probe.h"

// Which observations an output draws if they are left out of its data. Each must be observed whole.
typedef enum {
    OMISSION_NONE,
    // None, but the runtime can predict from a fit's draws without fitting again, so any values do.
    OMISSION_STAND_IN,
    OMISSION_UNREAD,     // one that nothing but its site reads
    OMISSION_READ_LATER, // also one that later steps read
} Omission;

typedef struct {
    // The job has no points, and lacks the inputs that are left out.
    const char *(*print)(Arena *arena, const ProbeJob *job);
    Omission omission;
    bool needs_classes;      // since it shifts observed ones before it runs
    bool has_short_integers; // of 32 bits
} DataFormat;

// One object, as renderers/probe.h describes it.
const char *data_json_object(Arena *arena, ProbeValues values);
// The inputs, and the extents that their shapes do not give.
const char *data_json(Arena *arena, const ProbeJob *job);
const char *data_json_with_extents(Arena *arena, const ProbeJob *job);

// Whether the prepared model draws that input if it is left out.
bool data_may_omit(Arena *arena, const DataFormat *format, const IrModel *model, const char *name);
