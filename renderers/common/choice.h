// Simplifies choices for a target that computes only the branch that it takes. Lowering feeds a
// branch harmless values where it is not taken, which such a target has no use for.
#pragma once

#include "ir/range.h"

// The expression without the tests that the choices around them have decided already.
const IrExpression *choice_without_repeats(const IrRanges *ranges, const IrExpression *expression);
bool expression_is_choice(const IrExpression *expression);
