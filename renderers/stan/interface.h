// The variables of a Stan program that files of data, inits and draws name.
#pragma once

#include "ir/ir.h"

typedef struct {
    const char *name;
    const char *source; // the name of the size, input, site or let
    const IrVariable *variable;
    bool is_generated;
    size_t dense_rank; // how many of its last axes form a vector or a matrix
} StanVariable;

typedef VECTOR(StanVariable) StanVariables;

// In the order of their declarations, for a model that is prepared for Stan.
StanVariables stan_interface(Arena *arena, const IrModel *model);
