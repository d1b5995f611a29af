// The variables and statics of one call, and the limits on the sizes that they lead to.
#pragma once

#include "base/diagnostic.h"
#include "base/map.h"
#include "machine/tensor.h"
#include "qiec/module.h"

// Past these, a run is refused before it asks for the memory.
enum {
    LIMIT_TENSOR_ENTRIES = 50 * 1000 * 1000, // in one value
    LIMIT_RUN_ENTRIES = 250 * 1000 * 1000,   // in all the inputs; and in all that a run holds
};

// The statics that one telescope is given, and those around it.
typedef struct Bindings Bindings;
struct Bindings {
    const Bindings *outer;
    const QiecTelescope *binders;
    const Meaning *meanings;
};

typedef struct {
    Tensor *slots;
    size_t slot_count;
    const Bindings *statics;
    Map extents; // an entry's open axes, from each binder to a size_t
} Environment;

// Its slots are empty. It borrows `extents`, which has one for each of the computation's.
Environment environment_open(Arena *arena, const QiecComputation *computation,
                             const size_t *extents);
// That of the callee, with the statics that the call gives it. Its slots are empty.
Environment environment_of_call(Arena *arena, const Environment *caller, const QiecCall *call);
// The same statics and values, in slots of its own, of which it has `more`.
Environment *environment_copy(Arena *arena, const Environment *environment, size_t more);
const Bindings *bindings_add(Arena *arena, const Bindings *outer, const QiecTelescope *binders,
                             const Meaning *meanings);

// Where the extent of an open axis is kept; NULL for any other.
size_t *environment_open_extent(const Environment *environment, const QiecAxis *axis);
// SIZE_MAX if it is past that, and 0 for a binder that is not in scope.
size_t environment_extent(const Environment *environment, const QiecAxis *axis);
Extents environment_shape(const Environment *environment, Arena *arena, QiecShape shape);
Meaning environment_type(const Environment *environment, Arena *arena, const QiecType *type);
// NULL if there are no statics.
const Meaning *environment_statics(const Environment *environment, Arena *arena,
                                   QiecStatics statics);

// Each reports what is past its limit, and then gives false.
bool extents_allowed(Extents shape, Span span, Diagnostics *diagnostics);
bool entries_allowed(size_t total, Span span, Diagnostics *diagnostics);
bool parameters_allowed(const Environment *environment, const QiecComputation *computation,
                        Diagnostics *diagnostics);
