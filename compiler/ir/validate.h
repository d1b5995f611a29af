// Checks that a model is what ir.h and prepare.h say. A problem is a fault of the compiler, never
// of the source, so it is given as plain text: the first one found, or NULL.
#pragma once

#include "ir/prepare.h"

const char *ir_validate(Arena *arena, const IrModel *model);
// What ir_prepare promises besides. The model has passed ir_validate.
const char *ir_validate_prepared(Arena *arena, const IrModel *model, const IrProfile *profile);
