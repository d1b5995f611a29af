// The memory and the steps of one evaluation, and the limits on them. A deduction may have
// infinitely many items, and only these stop it. docs/limits.md states them for users.
#pragma once

#include "base/diagnostic.h"

enum {
    LIMIT_CHART_ITEMS = 4 * 1000 * 1000,   // for one sentence
    LIMIT_CHART_STEPS = 500 * 1000 * 1000, // likewise
    LIMIT_CHART_MEBIBYTES = 2048,
    LIMIT_PREMISES = 100, // of one rule; it bounds the recursion of a join
    LIMIT_WEIGHT_NAME_BYTES = 64 * 1024,
};

typedef struct {
    Arena lasting;  // for all the sentences
    Arena sentence; // for the chart of one
    Arena scratch;  // for one of its cycles
    Diagnostics *diagnostics;
    const char *deduction; // its name
    Span place;            // what is being worked on, which a failure names
    uint64_t *fuel;        // NULL for no bound
    uint64_t steps;
} Budget;

// Each that gives false has reported why.
bool budget_spend(Budget *budget, size_t steps);
// "the chart of `D` " and then the rest, as a `chart-limit`.
bool budget_refuse(Budget *budget, const char *format, ...) PRINTF_LIKE(2, 3);
void budget_free(Budget *budget);
