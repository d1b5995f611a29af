// A running log-sum-exp, at one exponential for each term.
#pragma once

#include <math.h>

typedef struct {
    double top;    // the greatest term
    double scaled; // the sum of all, over that one
} LogSum;

#define LOG_SUM_EMPTY ((LogSum){-INFINITY, 0})

static inline void log_sum_add(LogSum *sum, double term) {
    if (term > sum->top) {
        *sum = (LogSum){term, 1 + sum->scaled * exp(sum->top - term)};
    } else if (term != -INFINITY) {
        sum->scaled += exp(term - sum->top);
    }
}

static inline double log_sum_total(LogSum sum) {
    return sum.top + log(sum.scaled);
}
