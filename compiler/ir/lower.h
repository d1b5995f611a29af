// From one entry of a QIEC module to the IR, for every target alike: discharge/, and then lower/.
#pragma once

#include "base/diagnostic.h"
#include "ir/ir.h"

typedef struct {
    const char *const *save; // lets to keep in the draws
    size_t save_count;
    // Keeps no let that only renames a value. Such a let hides the bounds of an input behind it.
    bool drops_aliases;
    IrGenerate generate;
} LowerOptions;

// Discharges calls and handlers, writes each `marginalize` as a log-sum-exp score and each
// weighted, censored or truncated observation as a score, and finds the bounds of inputs. For what
// cannot be kept, it reports a refusal and gives NULL.
const IrModel *ir_lower(Arena *arena, const QiecComputation *entry, LowerOptions options,
                        Diagnostics *diagnostics);

enum { IR_INPUT_PLACE_COUNT = 6 };

// The place of a parameter's group in the order of inputs.
int ir_input_place(const QiecParameter *parameter);
