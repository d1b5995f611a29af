// The evaluation of pure values. A function that gives false has reported why.
#pragma once

#include "machine/environment.h"

typedef struct {
    Arena *arena; // takes the results, and is often rewound
    Arena *heap;  // takes what outlasts the step: strings, constructed values, and what is kept
    Diagnostics *diagnostics;
    Environment *environment;
    bool lenient; // in a formula, where NaN and division by zero are no failures
} Evaluator;

bool evaluate(Evaluator *evaluator, const QiecValue *value, Tensor *result);
// An array of the results, or NULL.
Tensor *evaluate_each(Evaluator *evaluator, QiecValues values);

// Reports a failure of the run, and gives false.
bool evaluator_fail(Evaluator *evaluator, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
// A tensor of zeros, if it is within the limit.
bool evaluator_make(Evaluator *evaluator, Span span, QiecElement element, Extents shape,
                    Tensor *result);
// Whether every entry of `indices`, which is what `source` came to, is below the extent.
bool evaluator_check_indices(Evaluator *evaluator, const QiecValue *source, Tensor indices,
                             size_t extent);
// For messages: "`x[3]`" if the source names the value, else "the value at [3]".
const char *evaluator_entry_name(Evaluator *evaluator, const QiecValue *source, Extents shape,
                                 size_t position);

// entrywise.c. `result` has its element and shape, and may be one of the operands.
bool apply_entrywise(Evaluator *evaluator, const QiecValue *value, const Tensor *operands,
                     Tensor result);
// array.c: reductions, row-wise primitives, and those of matrices.
bool apply_to_arrays(Evaluator *evaluator, const QiecValue *value, const Tensor *operands,
                     Tensor *result);
// A reduction of a Real vector.
double reduce_reals(Primitive reduction, Tensor row);
