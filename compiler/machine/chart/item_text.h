// Items from their display text, such as `Road(3,Fwd(S,NP))`, for the arguments of a run.
#pragma once

#include "base/map.h"
#include "machine/tensor.h"
#include "qiec/declaration.h"

// From each symbol to its constructor. It is empty unless the family has the form that a deduction
// `D` gives its items: `D__Item`, with a `D__<symbol>` of Ints and items for each symbol.
Map item_symbols(Arena *arena, const QiecData *family);

// Gives NULL, or else what is wrong with the text. In a run, the arena must be the heap.
const char *item_from_text(Arena *arena, const Map *symbols, Bytes text, Tensor *item);
