// Binds an entry's parameters and open extents to data.
#pragma once

#include <jansson.h>

#include "machine/blame.h"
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
    QiecStatics statics;   // see InputsRequest
    VECTOR(Learned) learned;
    Map learned_by_name;
    bool has_misfits; // see inputs_fit
} Inputs;

// `data` is an object with a member for each parameter; NULL stands for an empty one. An open
// extent is read from the arrays, or from a member named as its binder, or from index data.
// If the entry has `Param` in its row, each other member is a learned value.
// Reports every input that does not fit, at its place in the source, and then gives NULL.
const Inputs *inputs_bind(Arena *arena, const QiecComputation *entry, const json_t *data,
                          Diagnostics *diagnostics);

typedef struct {
    const json_t *data;
    // From a member's name to a Tensor, which is read in its place. It has the input's element. A
    // draft stands for a value whose fault has been reported.
    Map tensors;
    // None, or one for each of the entry's binders. Each is closed, except that a `Nat` may be the
    // binder's own variable, which leaves it open. The inputs' entry has them in its types.
    QiecStatics statics;
    const bool *may_omit; // for each parameter; or NULL
    bool chooses_extents; // those that the data does not give
    Blame *blame;         // or NULL
} InputsRequest;

// The same as inputs_bind, but NULL only if the extents are not known. An input that is left out or
// does not fit is a draft.
const Inputs *inputs_fit(Arena *arena, const QiecComputation *entry, InputsRequest request,
                         Diagnostics *diagnostics);

// A new object with every open extent under its binder, and then every parameter in full shape.
json_t *inputs_to_json(Arena *arena, const Inputs *inputs);
// The same as text, with a member on each line, and without the drafts.
const char *inputs_text(Arena *arena, const Inputs *inputs);
