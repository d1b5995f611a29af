// The PyMC renderer: a dialect of common/python/. spellings.c and laws.c hold its tables, and
// statements.c writes the model's block and the variables in it.
#pragma once

#include "renderers/common/python/renderer.h"

typedef struct {
    const char *predicts; // the flag that says that an observation is left out; or NULL
} PymcState;

// spellings.c
extern const ArraySpellings PYMC_SPELLINGS;

// laws.c
extern const PythonDialect PYMC_DIALECT;

// statements.c
void pymc_open_body(PythonRenderer *renderer);
void pymc_close_body(PythonRenderer *renderer);
void pymc_write_sample(PythonRenderer *renderer, const IrStatement *site);
void pymc_write_observation(PythonRenderer *renderer, const IrStatement *site);
void pymc_write_score(PythonRenderer *renderer, const IrStatement *score, ArrayCode terms);
Code pymc_noise(PythonRenderer *renderer, const IrStatement *site, Code law);
