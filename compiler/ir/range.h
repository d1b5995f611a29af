// Interval analysis: where the values of an expression lie, given the bounds of the inputs and the
// supports of the latents. An open extent is taken to be at least 1.
#pragma once

#include "ir/ir.h"

// Silent about NaN.
typedef struct {
    double low, high;
    // If not NULL, an open axis such that no value is above its extent plus `offset`.
    const QiecAxis *axis;
    double offset;
    // Whether that end is never reached, but by rounding or with probability 0.
    bool low_open, high_open;
} IrRange;

// With only the arena set, it knows no variable.
typedef struct {
    Arena *arena;
    IrRange *by_variable;
    bool *is_simplex;       // by variable: each row along its last axis is positive and sums to 1
    size_t count, capacity; // of variables
    size_t statement_count; // those of the model's body that it has learned from
    int index_base;
} IrRanges;

IrRanges ir_ranges_find(Arena *arena, const IrModel *model);
// Learns from the statements that the model's body has gained since the last call.
void ir_ranges_update(IrRanges *ranges, const IrModel *model);
// Likewise, and from a statement of a scan that is not in the model's body yet.
void ir_ranges_learn(IrRanges *ranges, const IrModel *model, const IrStatement *statement);
IrRange ir_range(const IrRanges *ranges, const IrExpression *expression);
// Whether every value is a position on the axis, counted from 0.
bool ir_range_fits(IrRange range, const QiecAxis *axis);
// Whether every value is above the bound; or at it, unless `strictly`. Likewise below.
bool ir_range_is_above(IrRange range, double bound, bool strictly);
bool ir_range_is_below(IrRange range, double bound, bool strictly);

// Whether the expression is an IR_ARRAY of one row of a simplex.
bool ir_is_simplex(const IrRanges *ranges, const IrExpression *array);
// Whether every row of what the statement defines is one.
bool ir_gives_simplex(const IrRanges *ranges, const IrStatement *statement);
