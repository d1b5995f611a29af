// Up to Quivers 0.25, targets that count from 1 took index data and class codes from 1. No edit to
// the source can mend the data that a driver script passes.
#pragma once

#include "migrate/source/release.h"
#include "qiec/module.h"

#define RELEASE_ZERO_BASED RELEASE(26, 0)

// Warns of each such input of the module's programs.
void index_data_warn(Arena *arena, const QiecModule *module, Diagnostics *diagnostics);
