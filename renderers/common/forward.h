// Finds the marginal scans that are plain hidden Markov models, for a target that has something
// faster for those than a loop in logs.
#pragma once

#include "ir/ir.h"

// The loop is `next[after] = logsumexp(before: state[before] + transition) + emission`, with the
// same transition at every visit. The score adds the logsumexp of its last state.
typedef struct {
    const IrStatement *score; // in the density of a path, the IR_DEFINE of its result
    const IrVariable *start;
    const IrExpression *transition; // an IR_ARRAY over `before` and `after`
    const IrExpression *emission;   // an IR_ARRAY over the visits and `after`
} ForwardAlgorithm;

// Whether that statement of the block is such a loop, with its score right after it.
bool forward_algorithm_at(Arena *arena, const IrBlock *block, size_t position,
                          ForwardAlgorithm *found);
