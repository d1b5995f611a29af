// What a runtime's draws of an output hold, under the names that the output gave them, and what
// ArviZ should call their dimensions.
#pragma once

#include <jansson.h>

#include "base/map.h"
#include "base/vector.h"
#include "qiec/axis.h"

typedef struct {
    const char *name;
    QiecShape shape;
} DrawnValue;

typedef struct {
    const char *name;
    const QiecAxis *axis;
} Dimension;

typedef struct {
    VECTOR(DrawnValue) values;
    VECTOR(Dimension) dimensions; // those that have been named
    Map dimension_names;
    Map optional; // the names of the observations that it draws if its data lacks them
} Draws;

// ArviZ has dimensions of these names, and PyMC ends the names of transformed values so.
bool draws_reserve(const char *name);

void draws_add(Arena *arena, Draws *draws, const char *name, QiecShape shape);
// A distinct name for each dimension. One that is new is not among `taken`, and is added to it.
const char **draws_dimensions(Arena *arena, Draws *draws, Map *taken, QiecShape shape);
// A new object with `dims` and `coords`, which are keywords of each of ArviZ's converters.
json_t *draws_for_arviz(Arena *arena, Draws *draws);
