// A plain interpreter of the IR, as the judge of what lowering and the passes mean. It takes both
// arms of every choice, as an array target does. Scalar functions and native families are the
// reference machine's; all structure is its own.
#pragma once

#include "ir/ir.h"
#include "machine/machine.h"
#include "machine/random.h"

typedef enum {
    OUTCOME_SCORED,
    OUTCOME_DATA_REFUSED,   // an input is outside its declared bounds
    OUTCOME_GUARD_FAILED,   // an unproven subscript is out of range
    OUTCOME_LATENT_OUTSIDE, // of its declared support
} IrOutcome;

typedef VECTOR(double) Doubles;

typedef struct {
    IrOutcome outcome;
    double log_joint;
    double stand_in_size;      // of the densities that were added only to be taken out again
    size_t infinite_measures;  // each would spoil a gradient, even in an arm that is not chosen
    size_t undefined_measures; // each would make some target throw
    Doubles results;           // the entries of each in turn
    Doubles terms;             // of each site that observes, row by row
    Doubles generated[IR_GENERATE_KIND_COUNT];
} IrEvaluation;

// Fails the test if a subscript that is not marked unproven, or a key, is out of range.
IrEvaluation test_ir_evaluate(Arena *arena, const IrModel *model, const Inputs *inputs,
                              const Run *run);
// The same with other noise. A site under a path also draws its input if it can, and adds it to
// what is generated.
IrEvaluation test_ir_predict(Arena *arena, const IrModel *model, const Inputs *inputs,
                             const Run *run, Random *noise);
// Draws every latent instead, a defined law's with its own sampler.
IrEvaluation test_ir_simulate(Arena *arena, const IrModel *model, const Inputs *inputs,
                              Random *random);
