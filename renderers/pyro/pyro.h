// The Pyro renderer: a dialect of renderers/common/python/.
#pragma once

#include "renderers/common/python/plated.h"

// spellings.c
extern const ArraySpellings PYRO_SPELLINGS;

// dialect.c
extern const PythonDialect PYRO_DIALECT;

// enumeration.c: whether the output stays right when each discrete latent comes with further
// dimensions in front, as it does while Pyro sums over its values.
bool pyro_can_enumerate(Arena *arena, const IrModel *model);
// Refuses a plate around a model that would not stay right inside one.
void pyro_open_body(PythonRenderer *renderer);
