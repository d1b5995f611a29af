// Seeded data and points at which to compare a model's density in two places.
#pragma once

#include "machine/machine.h"

// Valid inputs for a model that has no data, with the observations drawn forward from the model.
// If none are found that give a finite log joint, it reports why and gives NULL.
const Inputs *simulate_inputs(Arena *arena, const QiecComputation *entry, uint64_t seed,
                              Diagnostics *diagnostics);

// An array of `count` runs with a finite log joint, whose latents are well spread over the
// interior of their supports. If they are not found, it reports why and gives NULL.
const Run *simulate_points(Arena *arena, const Inputs *inputs, size_t count, uint64_t seed,
                           Diagnostics *diagnostics);

// Whether each draft among the inputs is of a type that can be made up. If not, it reports that.
bool simulate_can_make_drafts(const Inputs *inputs, Diagnostics *diagnostics);
// Fills each draft with values in the range that its uses ask for.
void simulate_drafts(Arena *arena, const Inputs *inputs, uint64_t seed);
// Fills the drafts, which are observations, with any values in their supports. If none are found,
// it reports why and gives false.
bool simulate_placeholders(Arena *arena, const Inputs *inputs, Diagnostics *diagnostics);

// Fills `entries` for a site that has its shape and bounds but no value yet. False stops the run.
typedef bool (*Supplier)(void *context, const RunSite *site, double *entries);

// Runs as far as it can with the latents that `supply` gives, and without the observations. The
// sites are those of `pattern`, a run with the same inputs.
void simulate_replay(const Inputs *inputs, const Run *pattern, Supplier supply, void *context);
