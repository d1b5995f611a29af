// The reference machine's inputs and points, as an output's runtime or checker is given them.
#pragma once

#include "machine/machine.h"
#include "renderers/probe.h"

typedef struct {
    const Inputs *inputs;
    const Run *points; // with the bounds of each site
    size_t point_count;
} Reference;

// Seeded points over the interior of the supports. If there are none, it reports why, and gives a
// reference without any.
Reference reference_simulate(Arena *arena, const Inputs *inputs, size_t count, uint64_t seed,
                             Diagnostics *diagnostics);
// The same at each of an array of objects of sites. A latent that one leaves out is drawn.
Reference reference_at(Arena *arena, const Inputs *inputs, const json_t *points, uint64_t seed,
                       Diagnostics *diagnostics);

// Values come from the machine alone. The model supplies only the names that the output knows them
// by, and which part of a site each latent holds.
ProbeJob reference_job(Arena *arena, Reference reference, const IrModel *model, const Probe *probe);
// A job with no points, which lacks the inputs that are drafts.
ProbeJob reference_data(Arena *arena, const Inputs *inputs, const IrModel *model);
