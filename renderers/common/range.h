// What is known about the values of an expression, so that a renderer can leave out a guard or use
// a plainer spelling. The answers err only toward knowing less.
#pragma once

#include "ir/ir.h"

typedef struct {
    double bound; // infinite where there is none
    bool open;    // the bound itself is not reached
} RangeEnd;

typedef struct {
    RangeEnd lower, upper;
} Range;

typedef struct {
    Range range;
    bool is_simplex; // each row along the last axis is positive and sums to 1
} VariableRange;

typedef struct {
    VariableRange *variables; // by id
} Ranges;

// Takes the inputs to be inside their bounds, so the rendered model must check that they are.
Ranges ranges_find(Arena *arena, const IrModel *model);

Range range_of(const Ranges *ranges, const IrExpression *expression);
// Whether every value of the range is on the allowed side of that end.
bool range_is_above(Range range, RangeEnd end);
bool range_is_below(Range range, RangeEnd end);
bool range_is_positive(Range range);
bool range_is_nonnegative(Range range);
// Whether an IR_ARRAY is a row of a simplex variable. Its body is then an IR_READ.
bool range_is_simplex(const Ranges *ranges, const IrExpression *array);

// The end that a catalogue row's `lower` or `upper` gives, if it is a plain number.
bool range_end_of_formula(const char *formula, bool open, RangeEnd *end);
// The input that an IR_OBSERVE sees whole and in its own order, or NULL.
const IrVariable *observed_input(Arena *arena, const IrStatement *statement);
