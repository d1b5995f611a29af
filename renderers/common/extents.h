// Where the shapes of a model's inputs show its open extents.
#pragma once

#include "ir/ir.h"

typedef struct {
    const IrInput *input;
    size_t dimension;
} Showing;

typedef VECTOR(Showing) Showings;

typedef struct {
    Map by_binder;
} ExtentIndex;

ExtentIndex extent_index(Arena *arena, const IrModel *model);
// In the order of the inputs, and then of their dimensions.
Showings extent_showings(const ExtentIndex *index, const IrExtent *extent);
