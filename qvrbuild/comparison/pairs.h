// Which module of the new side is which of the old, and which of them need a closer look.
#pragma once

#include "qvrbuild/comparison/side.h"

typedef struct {
    const ProjectModule *old, *new; // one is NULL for a module that is added or removed
} Pair;

typedef VECTOR(Pair) Pairs;

// By name, then by path, then by content.
Pairs pairs_match(Arena *arena, const Sides *sides);
// Those that differ in anything that a build reads, but for their data.
Pairs pairs_changed(Arena *arena, const Sides *sides, Pairs pairs);
