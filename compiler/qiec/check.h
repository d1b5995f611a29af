// The checker. It derives every type, scope and effect row again. All that it trusts is what
// reading JSON shows: no pointer is missing, and each declaration that is named is among the
// module's.
#pragma once

#include "base/diagnostic.h"
#include "qiec/module.h"

bool qiec_check(Arena *arena, const QiecModule *module, Diagnostics *diagnostics);
