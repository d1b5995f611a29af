// Writes out a law's measures from the catalogue. A formula takes its point to be in the support
// and its parameters to be allowed, so whatever the ranges do not show of that is tested: a point
// outside scores minus infinity, and a bad parameter gives NaN.
#pragma once

#include "ir/builder.h"
#include "ir/range.h"

typedef struct {
    IrMeasure measure; // the family must have a formula for it
    const IrExpression *law, *point;
    bool is_inside; // the point is known to be in the support
} IrMeasurement;

// NULL if the family has none.
const char *ir_measure_formula(const Family *family, IrMeasure measure);
const IrExpression *ir_write_measure(IrBuilder *builder, const IrRanges *ranges,
                                     IrMeasurement measurement);
// The log of the whole mass of a reusable law that has a formula for it; NaN for bad parameters.
const IrExpression *ir_write_log_mass(IrBuilder *builder, const IrExpression *law,
                                      const IrExpression *point);
