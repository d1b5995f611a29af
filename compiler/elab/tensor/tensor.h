// The values of tensors. One becomes a pure computation over the tensors that it reads, but only
// when it is asked for: a module pays nothing for the others, and cannot fail because of them.
#pragma once

#include "base/diagnostic.h"
#include "qiec/module.h"

typedef struct Morphism Morphism;

// A tensor, or a `chart_fold`, that can be run.
typedef struct {
    const char *name;
    Span span;
    const Morphism *morphism;
    const QiecComputation *inside; // of a chart: what scores a sentence, given the tensors
} TensorEntry;

typedef struct {
    VECTOR(const TensorEntry *) list;
    Map by_name;
    const TensorEntry *exported; // the first; or NULL
} TensorEntries;

// Its computation, without a body. NULL after an error.
const QiecComputation *tensor_header(Arena *arena, const TensorEntry *entry,
                                     Diagnostics *diagnostics);
// A module whose default entry is its computation, with what that calls in `whole`. NULL after an
// error.
const QiecModule *tensor_module(Arena *arena, const QiecModule *whole, const TensorEntry *entry,
                                Diagnostics *diagnostics);
