// The catalogue's formulas as IR: what a law's support is, and what its measures come to.
#pragma once

#include "ir/builder.h"
#include "ir/range.h"
#include "qiec/formula.h"

// A formula's entry at the indices, which are bound already. An argument with axes is an IR_ARRAY.
const IrExpression *ir_instantiate(IrBuilder *builder, const Formula *formula,
                                   IrExpressions arguments, IrIndices at);
// The types that formula.h wants for these arguments.
const QiecType *const *ir_argument_types(Arena *arena, IrExpressions arguments);

// One of the formulas of the law's family, at a point.
const IrExpression *ir_law_formula(IrBuilder *builder, const IrExpression *law, const char *text,
                                   const IrExpression *point);
// The point gives only the shape of a draw. The bounds have the element of the draws.
IrSupport ir_law_support(IrBuilder *builder, const IrExpression *law, const IrExpression *point);
// A point of a scalar support at which densities and tails are finite; NULL if every point is one.
const IrExpression *ir_interior_point(Arena *arena, const Family *family, IrSupport support);
// Of a formula in a Support, or NULL: whether some arguments leave that end open.
bool ir_bound_may_be_infinite(const char *bound);

// Where every entry of a parameter lies.
IrRange ir_constraint_range(Constraint constraint);
