// Copies statements of a model into a new one. Whatever they read from outside becomes its inputs
// and extents, in an order that depends only on the statements.
#pragma once

#include "ir/builder.h"
#include "ir/range.h"

typedef struct {
    IrBuilder builder;                // of the new model
    VECTOR(const IrVariable *) given; // for each of its inputs, the outer variable
    const IrRanges *ranges;           // of the outer model
    Map variables, indices;           // from an outer id to the copy
} IrExtract;

void ir_extract(IrExtract *extract, const IrBuilder *outer, const IrRanges *ranges, IrBlock block);
// Gives the builder's model an extent for each open axis in the shape that it lacks.
void ir_add_extents(IrBuilder *builder, QiecShape shape);
// An input that takes any value of its type.
IrInput *ir_add_input(IrBuilder *builder, const char *name, QiecElement element, QiecShape shape);
