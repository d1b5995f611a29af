// One attempt of a simulation: a run whose latents are kept moderate, and which may redraw the
// observations among its inputs.
#pragma once

#include "machine/machine.h"
#include "machine/wants.h"

typedef struct {
    double spread;    // see want_fill
    double trust;     // how far a central value's log density may be below that of a prior draw
    const Map *wants; // of the sites, or NULL to ignore them
} Style;

const Run *steer_latents(Arena *arena, const Inputs *inputs, Style style, Random *random,
                         Diagnostics *diagnostics);
// Also overwrites the draft inputs that are observed, with forward draws, and those that bound
// them. The run's log joint leaves the observations out.
const Run *steer_observations(Arena *arena, const Inputs *inputs, Style style, Random *random,
                              Diagnostics *diagnostics);
