// The files that a probe reads, as renderers/probe.h describes them.
#pragma once

#include "machine/machine.h"
#include "qvrbuild/verify/trial.h"

// What the reference machine made of a module.
typedef struct {
    const Inputs *inputs;
    const Run *points;
    size_t point_count;
} Reference;

// Fills the trial's folder, and records in the trial what the runtime should answer; or else fails
// the trial. That record is made in `lasting`, so the module can be freed before it is scored.
void job_write(Arena *lasting, Arena *arena, Trial *trial, Rendering rendering,
               Reference reference);
