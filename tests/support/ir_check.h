// Holds the IR against the reference machine: after lowering, and after every pass for a target
// that has everything, one that has only what it must, and each way of supplying a missing family,
// counting from 0 and from 1.
#pragma once

#include "ir/lower.h"
#include "ir/prepare.h"
#include "tests/support/ir_evaluate.h"

// All count from 0. The last two have every primitive, and few families or none.
extern const IrProfile RICH_PROFILE, BARE_PROFILE, STAND_IN_PROFILE, DEFINING_PROFILE;
// It has everything, and takes every fused form.
extern const IrProfile FUSING_PROFILE;

// For one that asks for all of `generate`: a target that spells it out, and one that has sites.
extern const IrProfile SPELLING_PROFILE, PREDICTING_PROFILE;

// The default entry, lowered and validated. Fails the test on a refusal.
const IrModel *test_ir_lower(Arena *arena, const char *source);
// Likewise prepared, and validated after each pass.
const IrModel *test_ir_prepare(Arena *arena, const IrModel *model, const IrProfile *profile);
const char *test_ir_text(Arena *arena, const IrModel *model);
// The diagnostics of a source that lowering or the passes must refuse.
const char *test_ir_refusal(Arena *arena, const char *source, const IrProfile *profile);

// With all of `generate`, and validated after each pass. Its warnings go to `diagnostics`.
const IrModel *test_ir_generating(Arena *arena, const QiecComputation *entry,
                                  const IrProfile *profile, Diagnostics *diagnostics);

// Checks that every form of the entry gives the run's log joint, results and pointwise terms. Gives
// what the lowered model came to.
IrEvaluation test_ir_agrees_with_run(Arena *arena, const Inputs *inputs, const Run *run);
// The same for the default entry. Data and sites are JSON in which ' stands for ". The machine
// draws the sites that are left out.
IrEvaluation test_ir_agrees_at(Arena *arena, const char *source, const char *data,
                               const char *sites);
// The same at several points; without data, on simulated inputs.
void test_ir_agrees(Arena *arena, const char *source, const char *data);
// The same at one point, for one profile. Gives the log joint there.
double test_ir_agrees_for(Arena *arena, const char *source, const char *data,
                          const IrProfile *profile);

// Where the machine has no answer: what every form comes to, which must be one outcome.
IrEvaluation test_ir_outcome(Arena *arena, const char *source, const char *data);
