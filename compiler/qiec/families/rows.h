// The catalogue's tables, one for each kind of support, and the shorthand that their rows share.
#pragma once

#include "qiec/family.h"

// Each ends with a row that has no name.
extern const Family REAL_FAMILIES[], POSITIVE_FAMILIES[], BOUNDED_FAMILIES[], COUNT_FAMILIES[],
    CLASS_FAMILIES[], VECTOR_FAMILIES[];

// clang-format off
#define SCALAR(name, constraint) {name, CONSTRAINT_##constraint, ""}
#define TENSOR(name, constraint, axes) {name, CONSTRAINT_##constraint, axes}
// clang-format on

#define LOG_ROOT_TWO_PI "0.9189385332046728"
#define NORMAL_DENSITY(z, scale) "-0.5 * square(" z ") - log(" scale ") - " LOG_ROOT_TWO_PI

// These read `df` and `z`. The second binds `beyond` to log P(|T| > |z|), taken from whichever
// side of the incomplete beta function keeps its digits.
#define STUDENT_DENSITY                                                                            \
    "-log_beta(df / 2, 0.5) - 0.5 * log(df) - log(scale) - (df + 1) / 2 * log1p(square(z) / df)"
#define STUDENT_BEYOND                                                                             \
    "near = min(square(z), 1); far = max(square(z), 1);"                                           \
    "beyond = select(square(z) < 1, log1mexp(log_beta_inc(0.5, df / 2, near / (df + near))),"      \
    "                log_beta_inc(df / 2, 0.5, df / (df + far)));"
#define STUDENT_DRAW "e ~ normal(0); g ~ log_gamma(df / 2); t = e * sqrt(df / 2) * exp(-g / 2);"

// Binds `beyond` to P(|C| > |z|) for a standard Cauchy variable.
#define CAUCHY_BEYOND                                                                              \
    "beyond = 2 / pi * select(abs(z) < 1, pi / 2 - atan(abs(z)), atan(1 / max(abs(z), 1)));"

// log P(low < Z <= high) for a standard normal, mirrored so that it is taken in the lower tail.
#define NORMAL_MASS(low, high)                                                                     \
    "log_diff_exp(log_ndtr(min(" high ", -" low ")), log_ndtr(min(" low ", -" high ")))"
