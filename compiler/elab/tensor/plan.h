// What computing one tensor takes: its operations in order, its inputs, and their shapes. Whatever
// fails is NULL or false, and has had its error.
#pragma once

#include "elab/morphism/morphism.h"

typedef struct PlanStep PlanStep;

struct PlanStep {
    const Morphism *morphism;
    // For its parts. A `stack` has one for each copy, or just one if the copies cannot differ.
    VECTOR(const PlanStep *) operands;
    const char *input; // the name of its data, if it reads some
    QiecShape domain, codomain;
    QiecShape indices;      // of a contraction
    const QiecValue *value; // once it is written
};

// The two have equally many elements.
typedef struct {
    Span span;
    Side given, wanted;
    const Object *columns; // of data that may be a vector; or NULL
} SizeEquation;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Span span; // of the entry
    size_t spent;
    VECTOR(PlanStep *) steps; // each comes after its operands, and the last is the result
    Map inputs;               // steps, by the name of their data
    VECTOR(SizeEquation) equations;
    Map solved;                    // the axis that an open size comes to, by its binder
    VECTOR(const QiecAxis *) open; // the sizes that are left for a run to read
    Map open_by_binder;
} Plan;

// plan.c

bool plan_make(Plan *plan, const Morphism *morphism);
// Counts operations. False, after one error, past the limit.
bool plan_spend(Plan *plan, size_t count);

// sizes.c

// Solves the equations for as many open sizes as they fix.
bool sizes_solve(Plan *plan);
// After that: an axis for each factor.
bool sizes_of_side(Plan *plan, Side side, Span span, QiecShape *shape);
