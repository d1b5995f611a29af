// What the constraints on parameters allow.
#include <math.h>

#include "qiec/family.h"

// How far a matrix may be from symmetric, relative to its diagonal.
static const double SYMMETRY_TOLERANCE = 1e-6;

static bool admits_entry(Constraint constraint, double entry) {
    switch (constraint) {
    case CONSTRAINT_POSITIVE:
        return entry > 0 && isfinite(entry);
    case CONSTRAINT_NONNEGATIVE:
    case CONSTRAINT_WEIGHTS:
        return entry >= 0 && isfinite(entry);
    case CONSTRAINT_PROBABILITY:
        return entry >= 0 && entry <= 1;
    case CONSTRAINT_OPEN_UNIT:
        return entry > 0 && entry < 1;
    case CONSTRAINT_BELOW_ONE:
        return entry >= 0 && entry < 1;
    case CONSTRAINT_ABOVE_ZERO:
        return entry > 0 && entry <= 1;
    case CONSTRAINT_COUNT:
        return entry >= 0 && entry <= 0x1p53 && entry == floor(entry);
    case CONSTRAINT_LOGITS:
        return entry < INFINITY;
    case CONSTRAINT_FINITE:
    case CONSTRAINT_INCREASING:
    case CONSTRAINT_POSITIVE_DEFINITE:
    case CONSTRAINT_LOWER_TRIANGULAR:
        break;
    }
    return isfinite(entry);
}

static bool any_above(const double *entries, size_t count, double least) {
    for (size_t i = 0; i < count; i++) {
        if (entries[i] > least) {
            return true;
        }
    }
    return false;
}

static bool is_increasing(const double *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (entries[i] <= entries[i - 1]) {
            return false;
        }
    }
    return true;
}

static bool is_lower_triangular(const double *matrix, size_t side) {
    for (size_t row = 0; row < side; row++) {
        for (size_t column = row; column < side; column++) {
            double entry = matrix[row * side + column];
            if (column == row ? entry <= 0 : entry != 0) {
                return false;
            }
        }
    }
    return true;
}

static bool is_symmetric(const double *matrix, size_t side) {
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < row; column++) {
            double size = sqrt(matrix[row * side + row]) * sqrt(matrix[column * side + column]);
            double gap = fabs(matrix[row * side + column] - matrix[column * side + row]);
            if (gap > SYMMETRY_TOLERANCE * size) {
                return false;
            }
        }
    }
    return true;
}

bool matrix_cholesky(double *matrix, size_t side) {
    for (size_t row = 0; row < side; row++) {
        double *entries = matrix + row * side;
        for (size_t column = 0; column <= row; column++) {
            const double *earlier = matrix + column * side;
            for (size_t k = 0; k < column; k++) {
                entries[column] -= entries[k] * earlier[k];
            }
            entries[column] =
                column < row ? entries[column] / earlier[column] : sqrt(entries[column]);
        }
        if (!(entries[row] > 0)) {
            return false;
        }
        for (size_t column = row + 1; column < side; column++) {
            entries[column] = 0;
        }
    }
    return true;
}

static bool is_positive_definite(const double *matrix, size_t side) {
    Arena scratch = {0};
    bool factors = matrix_cholesky(arena_copy(&scratch, matrix, side * side, sizeof *matrix), side);
    arena_free(&scratch);
    return factors && is_symmetric(matrix, side);
}

static size_t side_of(size_t count) {
    return (size_t)lround(sqrt((double)count));
}

bool constraint_admits(Constraint constraint, const double *entries, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!admits_entry(constraint, entries[i])) {
            return false;
        }
    }
    switch (constraint) {
    case CONSTRAINT_LOGITS:
        return any_above(entries, count, -INFINITY);
    case CONSTRAINT_WEIGHTS:
        return any_above(entries, count, 0);
    case CONSTRAINT_INCREASING:
        return is_increasing(entries, count);
    case CONSTRAINT_POSITIVE_DEFINITE:
        return is_positive_definite(entries, side_of(count));
    case CONSTRAINT_LOWER_TRIANGULAR:
        return is_lower_triangular(entries, side_of(count));
    case CONSTRAINT_FINITE:
    case CONSTRAINT_POSITIVE:
    case CONSTRAINT_NONNEGATIVE:
    case CONSTRAINT_PROBABILITY:
    case CONSTRAINT_OPEN_UNIT:
    case CONSTRAINT_BELOW_ONE:
    case CONSTRAINT_ABOVE_ZERO:
    case CONSTRAINT_COUNT:
        break;
    }
    return true;
}

const char *constraint_text(Constraint constraint) {
    static const char *const TEXTS[] = {
        [CONSTRAINT_FINITE] = "finite",
        [CONSTRAINT_POSITIVE] = "positive and finite",
        [CONSTRAINT_NONNEGATIVE] = "finite and not negative",
        [CONSTRAINT_PROBABILITY] = "between 0 and 1",
        [CONSTRAINT_OPEN_UNIT] = "strictly between 0 and 1",
        [CONSTRAINT_BELOW_ONE] = "at least 0 and below 1",
        [CONSTRAINT_ABOVE_ZERO] = "above 0 and at most 1",
        [CONSTRAINT_COUNT] = "a whole number from 0 to 2^53",
        [CONSTRAINT_LOGITS] = "finite or minus infinity, and not all minus infinity",
        [CONSTRAINT_WEIGHTS] = "finite, not negative and not all zero",
        [CONSTRAINT_INCREASING] = "finite and strictly increasing",
        [CONSTRAINT_POSITIVE_DEFINITE] = "symmetric and positive definite",
        [CONSTRAINT_LOWER_TRIANGULAR] = "lower triangular with a positive diagonal",
    };
    return TEXTS[constraint];
}
