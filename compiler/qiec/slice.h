// One entry as a module of its own.
#pragma once

#include "qiec/module.h"

// The entry, which is its default, and just the declarations that it leads to, in their order.
const QiecModule *qiec_slice(Arena *arena, const QiecModule *module, const QiecComputation *entry);
