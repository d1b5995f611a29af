// Source text to a target's output.
#pragma once

#include "renderers/target.h"

// Of the default entry. Its model and text are NULL if the target refuses it. Fails the test if an
// earlier stage does.
Rendering test_try_render(const Target *target, const char *source, Diagnostics *diagnostics);
// Fails the test, showing the diagnostics, if the target refuses it too.
Rendering test_render(Arena *arena, const Target *target, const char *source);
