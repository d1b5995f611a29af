// Whether the point of a density can leave the law's support. Targets' own densities often fail
// there, or give a finite number, where the language has minus infinity.
#pragma once

#include "ir/range.h"

typedef struct {
    const IrExpression *bound; // NULL if there is none to cross
    bool open;
} SupportEnd;

typedef struct {
    SupportEnd lower, upper;
} SupportEnds;

// The ends of the support that the point of an IR_MEASURE was not shown to lie within. Each bound
// of the family must be a number or one of its parameters.
SupportEnds support_unproven_ends(Arena *arena, const IrModel *model, const IrRanges *ranges,
                                  const IrExpression *measure);
