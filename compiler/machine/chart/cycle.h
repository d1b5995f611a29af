// The least solution of x = f(x), where f is a polynomial whose unknowns all depend on one another.
// Every number is a log weight.
#pragma once

#include "machine/chart/budget.h"
#include "machine/chart/tuples.h"

typedef struct {
    double coefficient;
    const Id *unknowns; // one may be there more than once
    size_t degree;
} Monomial;

typedef VECTOR(Monomial) Polynomial;

typedef struct {
    const Polynomial *sides; // the right-hand side for each unknown
    size_t size;
    Budget *budget; // its scratch arena is left to the caller to free
} Cycle;

typedef enum {
    CYCLE_SOLVED,
    CYCLE_DIVERGES,
    CYCLE_OVERFLOWS,
    CYCLE_OVER_BUDGET, // which has been reported
} CycleOutcome;

// cycle_best.c, where a sum is the greatest of its terms.
CycleOutcome cycle_solve_best(Cycle cycle, double *solution);
// cycle_sum.c
CycleOutcome cycle_solve_sum(Cycle cycle, double *solution);
