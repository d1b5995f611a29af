// A data set from the model itself: each latent from its prior, and then each observation from its
// law. Unlike those of simulate.h, these draws are neither steered nor chosen among.
#pragma once

#include "machine/machine.h"

// A model does not say why a row is censored, so this does: a draw beyond an end is recorded there.
typedef struct {
    const char *label; // of the observation
    double below, above;
} Censoring;

typedef struct {
    uint64_t seed;
    const json_t *sites; // the latents that are not to be drawn, or NULL
    VECTOR(Censoring) censorings;
} AncestralOptions;

// Fills the drafts among the inputs: those that are observed by draws, and the others with made-up
// values. Gives the run that has the latents; or NULL, after reporting why.
const Run *ancestral_draw(Arena *arena, const Inputs *inputs, AncestralOptions options,
                          Diagnostics *diagnostics);
