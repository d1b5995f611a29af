// Binds an entry's parameters and open extents to data.
#pragma once

#include <jansson.h>

#include "base/diagnostic.h"
#include "machine/tensor.h"
#include "qiec/module.h"

// What `Param` answers for a name.
typedef struct {
    const char *name;
    Tensor value; // Real
} Learned;

typedef struct {
    const QiecComputation *entry;
    const size_t *extents; // one for each of the entry's extents
    const Tensor *values;  // one for each of its parameters; a shared value is repeated per row
    QiecStatics statics;   // see inputs_bind_at
    VECTOR(Learned) learned;
    Map learned_by_name;
} Inputs;

// `data` is an object with a member for each parameter; NULL stands for an empty one. An open
// extent is read from the arrays, or from a member named as its binder, or from index data.
// If the entry has `Param` in its row, each other member is a learned value.
// Reports every input that does not fit, at its place in the source, and then gives NULL.
const Inputs *inputs_bind(Arena *arena, const QiecComputation *entry, const json_t *data,
                          Diagnostics *diagnostics);

// The same, with a static for each of the entry's binders. Each is closed, except that a `Nat` may
// be the binder's own variable, which leaves it open. The inputs' entry has them in its types.
const Inputs *inputs_bind_at(Arena *arena, const QiecComputation *entry, QiecStatics statics,
                             const json_t *data, Diagnostics *diagnostics);

// A new object with every open extent under its binder, and then every parameter in full shape.
json_t *inputs_to_json(Arena *arena, const Inputs *inputs);
