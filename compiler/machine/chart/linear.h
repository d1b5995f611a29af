// The least solution of x = Ax + b, for a sparse A, with every number a log weight. The rows are
// eliminated as they arrive. Nothing is subtracted but on the diagonal, so nothing else cancels.
#pragma once

#include "machine/chart/cycle.h"
#include "machine/chart/log_sum.h"

typedef struct {
    Id column;
    double weight;
} Coefficient;

// An unknown in terms of later ones.
typedef struct {
    const Coefficient *items;
    size_t count;
    double constant;
} SolvedRow;

typedef struct {
    Budget *budget;
    VECTOR(SolvedRow) rows;
    // The row at hand.
    LogSum *sums; // by column
    Ids earlier;  // its columns before the diagonal, as a heap with the least on top
    Ids later;    // and those after
} Elimination;

// It lives in the budget's scratch arena.
Elimination elimination_open(Budget *budget, size_t size);
// Adds to an entry of the row at hand.
void elimination_add(Elimination *elimination, Id column, double weight);
CycleOutcome elimination_end_row(Elimination *elimination, double constant);
// Once every row has ended.
void elimination_solve(const Elimination *elimination, double *solution);
