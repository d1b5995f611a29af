// The catalogue of distribution families. A family is data: one row for each set of keywords
// that it takes. Rows of one name are adjacent, and a positional call means the first of them.
#pragma once

#include "qiec/type.h"

typedef enum {
    CONSTRAINT_FINITE,
    CONSTRAINT_POSITIVE,
    CONSTRAINT_NONNEGATIVE,
    CONSTRAINT_PROBABILITY,       // [0, 1]
    CONSTRAINT_OPEN_UNIT,         // (0, 1)
    CONSTRAINT_BELOW_ONE,         // [0, 1)
    CONSTRAINT_ABOVE_ZERO,        // (0, 1]
    CONSTRAINT_COUNT,             // the only Int: 0 to 2^53
    CONSTRAINT_LOGITS,            // finite or minus infinity, and not all minus infinity
    CONSTRAINT_WEIGHTS,           // finite, not negative, and not all zero
    CONSTRAINT_INCREASING,        // finite and strictly so
    CONSTRAINT_POSITIVE_DEFINITE, // and symmetric
    CONSTRAINT_LOWER_TRIANGULAR,  // with a positive diagonal
} Constraint;

// Shapes are written with a letter per axis: "" is a scalar, "K" a vector and "DD" a square
// matrix. Equal letters are equal extents, and a small letter is one less than its capital.
typedef struct {
    const char *name;
    Constraint constraint;
    const char *axes;
    size_t extent; // of its last axis, if a mixture fixes that; else 0
} FamilyParameter;

typedef enum {
    SUPPORT_INTERVAL, // Real, between the bounds that it has
    SUPPORT_COUNT,    // Int, likewise
    SUPPORT_BOOLEAN,
    SUPPORT_CLASSES, // Int, below the extent K
    SUPPORT_SIMPLEX,
    SUPPORT_CORRELATION_FACTOR,
    SUPPORT_POSITIVE_DEFINITE, // and symmetric
    SUPPORT_COMPOSITION,       // Int entries that are not negative and sum to `upper`
} SupportKind;

typedef struct {
    SupportKind kind;
    const char *lower, *upper;   // formulas of the parameters; NULL where unbounded
    bool lower_open, upper_open; // whether the bound itself scores minus infinity
} Support;

typedef struct Composed Composed;

typedef struct {
    const char *name;
    const FamilyParameter *parameters;
    size_t parameter_count;
    const char *event; // the axes of one draw
    Support support;
    const char *condition; // a Bool formula that ties parameters together, or NULL
    // Formulas of the parameters and of `x`, which may take x to be in the support. The last two
    // are log P(X <= x) and log P(X > x); they are NULL if the family cannot be censored. For them
    // a count may come as an Int or as a whole Real.
    const char *log_density, *log_cdf, *log_ccdf;
    // For a Real family with point masses, a Bool formula of the same that holds at them; or NULL.
    // There the log density is the log of the mass.
    const char *atom;
    const char *draw; // a recipe: see formula.h
    // Only a family that combinators made has these: see combinator.h.
    const Composed *composed;
    const char *log_mass; // a formula of the parameters; NULL if the total mass is 1
    const char *demand;   // the condition in words
} Family;

// The first row of that name, or NULL.
const Family *family_find(const char *name);
// The next row of the same name, or NULL.
const Family *family_next_variant(const Family *family);
// Every row in turn; NULL past the last.
const Family *family_at(size_t index);

// Whether it has that name, and all of the space-separated keywords; NULL asks for none.
bool family_is(const Family *family, const char *name, const char *keywords);
// Unique to the row: `Bernoulli(logits)`, `Normal(loc, scale)`.
const char *family_signature(Arena *arena, const Family *family);
QiecElement family_element(const Family *family);

// Whether one value of a parameter, with its `count` entries in row-major order, is allowed.
bool constraint_admits(Constraint constraint, const double *entries, size_t count);
// What completes "must be": "positive", "between 0 and 1".
const char *constraint_text(Constraint constraint);
// Replaces a square matrix, of which it reads the lower triangle, by its lower Cholesky factor.
// False if it is not positive definite.
bool matrix_cholesky(double *matrix, size_t side);
