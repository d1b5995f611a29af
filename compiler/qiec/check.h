// The checker. It trusts nothing in a module: it derives every type, scope and effect row again.
#pragma once

#include "base/diagnostic.h"
#include "qiec/module.h"

bool qiec_check(Arena *arena, const QiecModule *module, Diagnostics *diagnostics);
