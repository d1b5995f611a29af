// The seeded generator, and the noises from which the catalogue's recipes draw every family.
#pragma once

#include "machine/tensor.h"
#include "qiec/formula.h"

// Start with `Random random = {seed};`. Any seed will do.
typedef struct {
    uint64_t state;
} Random;

uint64_t random_bits(Random *random);
// Strictly between 0 and 1.
double random_uniform(Random *random);
double random_between(Random *random, double low, double high);

// Fills `result`, which has the noise's type.
void random_noise(Random *random, Noise noise, const Tensor *operands, Tensor result);
