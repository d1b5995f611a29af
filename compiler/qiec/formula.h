// Formulas: the small language in which the catalogue gives densities and supports, and in which
// primitives are defined from simpler ones. One is parsed only when it is needed.
//
//     formula = (name '=' value ';')* value
//     recipe  = (name '=' (value | '{' recipe '}') ';' | name '~' noise '(' values ')' ';')* value
//
// A value has QVR's operators, builtins, lists and subscripts, the internal primitives,
// `length(v)`, and these, where D is a letter of the family's axes or a literal count:
//
//     '(' formula ')'                            a block, whose names may hide others
//     factor k : D in value                      a tensor with an item for each k
//     repeat k : D from state = first in next    the last state, after a turn for each k
//
// A number is a Real, except in a subscript. An Int is converted wherever a Real is wanted, `/`
// always divides Reals, and `pi`, `inf`, `nan`, `true` and `false` are known. The result is not
// converted: the bound `total_count` is an Int.
//
// Arithmetic in a formula never fails. Both arms of a `select` are evaluated, so formulas clamp
// the operands of the arm that is not taken, which keeps NaN out of a target's gradients.
#pragma once

#include "base/vector.h"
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

// Any other formula. It has a parameter for each of the `letters`, with a type for each.
const Formula *formula_of_text(Arena *arena, const char *text, const char *letters,
                               const QiecType *const *types);

// The sources of randomness from which every family is drawn. The first six work entry by entry.
typedef enum {
    NOISE_UNIFORM,            // (): strictly between 0 and 1
    NOISE_NORMAL,             // (mean), with scale 1
    NOISE_TRUNCATED_NORMAL,   // (low, high), of a standard normal
    NOISE_LOG_GAMMA,          // (shape): the log of a gamma draw of rate 1, which cannot underflow
    NOISE_POISSON,            // (rate): a whole Real
    NOISE_BINOMIAL,           // (count, probability): a whole Real
    NOISE_CATEGORICAL,        // (weights): an Int position among them
    NOISE_MULTINOMIAL,        // (count, weights): a whole Real for each weight
    NOISE_CORRELATION_FACTOR, // (concentration): an LKJ factor of the event's shape
} Noise;

typedef struct {
    const QiecVariable *variable;
    bool is_random;
    Noise noise;
    QiecValues operands; // the noise's, all Real; or else the one value that is bound
} RecipeStep;

// How to draw from a family: run the steps in order, then evaluate the formula's body.
typedef struct {
    VECTOR(RecipeStep) steps;
    Formula formula; // the body has the type of a draw, and does not read `x`
} Recipe;

// `types` is as for formula_of_family.
const Recipe *recipe_of_family(Arena *arena, const Family *family, const QiecType *const *types);
