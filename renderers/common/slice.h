// Finds the definitions that some values need, for targets whose programs come in separate blocks
// and must compute a value again where a block cannot see it.
#pragma once

#include "ir/ir.h"

typedef struct SliceEntry SliceEntry;

typedef struct {
    Arena *arena;
    const IrModel *model;
    SliceEntry *entries; // by variable id
    size_t round;        // counts the slices taken, so that starting one clears nothing
    VECTOR(const IrVariable *) met;
} Slicer;

typedef struct {
    // The statements that define what varies among the values wanted, in the model's order.
    VECTOR(const IrStatement *) definitions;
    // What they and the wanted expressions read besides: latents, and whatever does not vary.
    VECTOR(const IrVariable *) given;
} Slice;

// Whether it gives a variable its value, and does not add to the log joint.
bool statement_defines(const IrStatement *statement);

Slicer slicer_start(Arena *arena, const IrModel *model);
// The one statement that gives the variable its value; NULL for inputs, latents and folds.
const IrStatement *slicer_definition(const Slicer *slicer, const IrVariable *variable);

void slicer_want_variable(Slicer *slicer, const IrVariable *variable);
void slicer_want(Slicer *slicer, const IrExpression *expression);
// The slice for all that was wanted since the last one. It costs no more than its own size.
Slice slicer_take(Slicer *slicer);
