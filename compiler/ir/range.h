// Interval analysis: where the values of an expression lie, given the bounds of the inputs and the
// supports of the latents. An open extent is taken to be at least 1.
#pragma once

#include "ir/ir.h"

// Closed, and silent about NaN.
typedef struct {
    double low, high;
    // If not NULL, an open axis such that no value is above its extent plus `offset`.
    const QiecAxis *axis;
    double offset;
} IrRange;

// With only the arena set, it knows no variable.
typedef struct {
    Arena *arena;
    IrRange *by_variable;
    size_t count;
} IrRanges;

IrRanges ir_ranges_find(Arena *arena, const IrModel *model);
IrRange ir_range(const IrRanges *ranges, const IrExpression *expression);
// Whether every value is a position on the axis, counted from 0.
bool ir_range_fits(IrRange range, const QiecAxis *axis);
