// Formulas: the small language in which the catalogue gives densities and supports, and in which
// primitives are defined from simpler ones. One is parsed only when it is needed.
//
//     formula = (name '=' value ';')* value
//
// A value has QVR's operators, builtins and subscripts, and the internal primitives. Every number
// is a Real, an Int is converted wherever a Real is wanted, and `pi`, `inf` and `nan` are known.
#pragma once

#include "qiec/value.h"

// A closed function. Its parameters have the slots 0, 1, ... of a frame of its own.
typedef struct {
    const QiecVariable *const *parameters;
    size_t parameter_count;
    size_t slot_count;
    const QiecValue *body; // its spans are all empty
} Formula;

// One of a family's formulas. `types` has the type of each parameter, with its own axes only, and
// then that of `x`: the formula takes all of these, whether it reads them or not.
const Formula *formula_of_family(Arena *arena, const Family *family, const char *text,
                                 const QiecType *const *types);

// The definition of a primitive at these operand types, or NULL if it has none. A LogWeight
// operand or result is a Real in it.
const Formula *formula_of_primitive(Arena *arena, Primitive primitive,
                                    const QiecType *const *types);
