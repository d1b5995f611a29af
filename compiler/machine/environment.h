// The variables and open extents of one call, and the limits on the sizes that they lead to.
#pragma once

#include "base/diagnostic.h"
#include "base/map.h"
#include "machine/tensor.h"
#include "qiec/module.h"

// Past these, a run is refused before it asks for the memory.
enum {
    LIMIT_TENSOR_ENTRIES = 50 * 1000 * 1000, // in one value
    LIMIT_RUN_ENTRIES = 250 * 1000 * 1000,   // in all the inputs; and in all that a run has bound
};

typedef struct {
    Tensor *slots;
    Map extents; // from each open axis's binder to a size_t
} Environment;

// Its slots are empty. It borrows `extents`, which has one for each of the computation's.
Environment environment_open(Arena *arena, const QiecComputation *computation,
                             const size_t *extents);
// Where the extent of a binder is kept; NULL for a fixed axis or a product.
size_t *environment_open_extent(const Environment *environment, const QiecAxis *axis);
// SIZE_MAX if a product is past that.
size_t environment_extent(const Environment *environment, const QiecAxis *axis);
Extents environment_shape(const Environment *environment, Arena *arena, QiecShape shape);

QiecShape call_extents(Arena *arena, const QiecCall *call);
// Each reports what is past its limit, and then gives false.
bool extents_allowed(Extents shape, Span span, Diagnostics *diagnostics);
bool entries_allowed(size_t total, Span span, Diagnostics *diagnostics);
bool parameters_allowed(const Environment *environment, const QiecComputation *computation,
                        Diagnostics *diagnostics);
