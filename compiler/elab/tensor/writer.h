// Writes the body of a tensor's computation. A tensor is a value with an axis for each factor of
// its sides. As with the constructors of values, whatever fails is NULL, and NULL is passed on.
#pragma once

#include "elab/generated.h"
#include "elab/tensor/plan.h"

typedef struct {
    Plan *plan;
    Arena *arena;
    QiecBuilder *builder;
    QiecBody *body;
    Span span; // of the operation at hand
} TensorWriter;

// formula.c

// Gives the value a term of its own, so that reading it again costs nothing.
const QiecValue *tensor_bind(TensorWriter *writer, const char *name, const QiecValue *value);
// A formula of qiec/formula.h over `t`, or over `a` and `b`.
const QiecValue *tensor_formula(TensorWriter *writer, const char *text, QiecValues arguments);
// Only a built-in rule's `tensor_op` takes tensors as well as numbers.
const QiecValue *tensor_rule(TensorWriter *writer, const CompositionRule *rule,
                             RuleOperation operation, QiecValues arguments);

// index.c: index notation, in which a list of indices is a string with a character for each.

typedef struct {
    const QiecValue *tensor; // a variable
    const char *indices;
} TensorOperand;

// The indices numbered from `start` up to, but without, `end`. The numbers are below LIMIT_FACTORS.
const char *tensor_indices(Arena *arena, size_t start, size_t end);
// Those of `indices` that are, or else are not, `among` the others. None is repeated.
const char *tensor_select_indices(Arena *arena, const char *indices, const char *among,
                                  bool are_among);

// The same entries, in row-major order, over another shape.
const QiecValue *tensor_reshape(TensorWriter *writer, const QiecValue *tensor, QiecShape shape);
// Over the shape twice: the rule's unit where the two positions agree, and its zero elsewhere.
const QiecValue *tensor_diagonal(TensorWriter *writer, const CompositionRule *rule,
                                 QiecShape shape);
// Folds the operands from the left with the rule's `tensor_op`. If `joins`, it then takes one
// `join` over the indices that the output lacks, in the order of their numbers; if not, there are
// none.
const QiecValue *tensor_contract(TensorWriter *writer, const CompositionRule *rule,
                                 const TensorOperand *operands, size_t count, const char *output,
                                 bool joins);
// Applies a formula from vectors to vectors along those indices, taken as one axis.
const QiecValue *tensor_along(TensorWriter *writer, TensorOperand operand, const char *along,
                              const char *formula);

// operation.c

// The tensor of a step whose operands have their values. `input` is its data, if it reads some.
const QiecValue *tensor_of_step(TensorWriter *writer, const PlanStep *step, const QiecValue *input);
