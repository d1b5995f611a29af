// The evaluation of a deduction by a tabulated chart. docs/internals/chart.md describes the method.
#pragma once

#include "machine/evaluate.h"
#include "qiec/term.h"

// Where learned weights come from. The name is valid only during the call.
typedef struct {
    double (*read)(void *context, const char *name);
    void *context;
    // The caller wants only to learn the names: all that any weights could lead the chart to read.
    // What `read` gives is ignored, nothing is summed, and the result is the semiring's zero.
    bool only_names;
} WeightSource;

// Evaluates a TERM_DERIVE, operands included, and reads each learned name at most once. `fuel` is
// NULL for no bound, or the steps left, which it lowers. False once it has reported why.
bool chart_derive(Evaluator *evaluator, const QiecTerm *term, WeightSource weights, uint64_t *fuel,
                  Tensor *result);
