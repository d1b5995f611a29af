// The primitives that see a whole row or matrix at once.
#include <math.h>
#include <string.h>

#include "machine/evaluate.h"
#include "machine/functions.h"

typedef struct {
    Evaluator *evaluator;
    const QiecValue *value;
    const Tensor *operands;
    size_t width;   // of the first operand's last axis
    Extents others; // its other axes
} Application;

static bool fail(const Application *applied, const char *problem) {
    return evaluator_fail(applied->evaluator, applied->value->span, "`%s` %s",
                          primitive_info(applied->value->primitive)->spelling, problem);
}

static bool make(const Application *applied, Extents last, Tensor *result) {
    Extents shape = extents_join(applied->evaluator->arena, applied->others, last);
    return evaluator_make(applied->evaluator, applied->value->span, applied->value->type->element,
                          shape, result);
}

static double fold_reals(Primitive step, Tensor row) {
    double (*combine)(double, double) = real_function(step)->binary;
    double result = row.entries[0].real;
    for (size_t i = 1; i < row.count; i++) {
        result = combine(result, row.entries[i].real);
    }
    return result;
}

// The log of the sum of exp(entry - greatest). The greatest's own 1 is left to log1p.
static double log_sum_past_greatest(Tensor row, double greatest) {
    double rest = 0;
    bool passed = false;
    for (size_t i = 0; i < row.count; i++) {
        if (!passed && row.entries[i].real == greatest) {
            passed = true;
        } else {
            rest += exp(row.entries[i].real - greatest);
        }
    }
    return log1p(rest);
}

double reduce_reals(Primitive reduction, Tensor row) {
    if (reduction == PRIMITIVE_LOGSUMEXP) {
        double greatest = fold_reals(PRIMITIVE_MAX, row);
        return isfinite(greatest) ? greatest + log_sum_past_greatest(row, greatest) : greatest;
    }
    Primitive step = reduction == PRIMITIVE_PROD       ? PRIMITIVE_MULTIPLY
                     : reduction == PRIMITIVE_LEAST    ? PRIMITIVE_MIN
                     : reduction == PRIMITIVE_GREATEST ? PRIMITIVE_MAX
                                                       : PRIMITIVE_ADD;
    return fold_reals(step, row) / (reduction == PRIMITIVE_MEAN ? (double)row.count : 1);
}

// False on overflow.
static bool reduce_integers(Primitive reduction, Tensor row, int64_t *result) {
    *result = row.entries[0].integer;
    bool overflows = false;
    for (size_t i = 1; i < row.count && !overflows; i++) {
        int64_t next = row.entries[i].integer;
        if (reduction == PRIMITIVE_SUM) {
            overflows = __builtin_add_overflow(*result, next, result);
        } else if (reduction == PRIMITIVE_PROD) {
            overflows = __builtin_mul_overflow(*result, next, result);
        } else if ((reduction == PRIMITIVE_LEAST) == (next < *result)) {
            *result = next;
        }
    }
    return !overflows;
}

static bool reduce(const Application *applied, Tensor *result) {
    Primitive reduction = applied->value->primitive;
    *result = tensor_make(applied->evaluator->arena, applied->operands->element, applied->others);
    for (size_t i = 0; i < result->count; i++) {
        Tensor row = tensor_block(applied->operands[0], 1, i);
        if (row.element == ELEMENT_REAL) {
            result->entries[i].real = reduce_reals(reduction, row);
        } else if (!reduce_integers(reduction, row, &result->entries[i].integer)) {
            return fail(applied, "overflows a 64-bit Int");
        }
    }
    return true;
}

static void shift_and_divide(Tensor row, double shift, double divisor) {
    for (size_t i = 0; i < row.count; i++) {
        row.entries[i].real = (row.entries[i].real - shift) / divisor;
    }
}

static double mean_square(Tensor row) {
    double total = 0;
    for (size_t i = 0; i < row.count; i++) {
        total += row.entries[i].real * row.entries[i].real;
    }
    return total / (double)row.count;
}

// Transforms the row in place, and gives what it divided by.
static double transform_row(const Application *applied, Tensor row) {
    Primitive primitive = applied->value->primitive;
    double divisor = 1;
    if (primitive == PRIMITIVE_SOFTMAX || primitive == PRIMITIVE_LOG_SOFTMAX) {
        shift_and_divide(row, reduce_reals(PRIMITIVE_GREATEST, row), 1);
        shift_and_divide(row, log_sum_past_greatest(row, 0), 1);
        for (size_t i = 0; i < row.count && primitive == PRIMITIVE_SOFTMAX; i++) {
            row.entries[i].real = exp(row.entries[i].real);
        }
    } else if (primitive == PRIMITIVE_CUMSUM) {
        for (size_t i = 1; i < row.count; i++) {
            row.entries[i].real += row.entries[i - 1].real;
        }
    } else if (primitive == PRIMITIVE_SORT) {
        tensor_sort_rows(row);
    } else if (primitive == PRIMITIVE_NORMALIZE) {
        divisor = reduce_reals(PRIMITIVE_SUM, row);
    } else {
        if (primitive == PRIMITIVE_LAYER_NORM) {
            shift_and_divide(row, reduce_reals(PRIMITIVE_MEAN, row), 1);
        }
        divisor = sqrt(mean_square(row) + applied->operands[1].entries->real);
    }
    shift_and_divide(row, 0, divisor);
    return divisor;
}

static bool transform_rows(const Application *applied, Tensor *result) {
    *result = tensor_copy(applied->evaluator->arena, applied->operands[0]);
    for (size_t i = 0; i < result->count / applied->width; i++) {
        if (transform_row(applied, tensor_block(*result, 1, i)) == 0 &&
            !applied->evaluator->lenient) {
            return fail(applied, "divides by zero");
        }
    }
    return true;
}

static bool concatenate(const Application *applied, Tensor *result) {
    size_t count = applied->value->operands.count;
    size_t rows = extents_count(applied->others);
    size_t width = 0;
    for (size_t i = 0; i < count; i++) {
        Extents shape = applied->operands[i].shape;
        width += shape.extents[shape.rank - 1];
    }
    if (!make(applied, (Extents){&width, 1}, result)) {
        return false;
    }
    Entry *next = result->entries;
    for (size_t i = 0; i < rows * count; i++) {
        Tensor piece = tensor_block(applied->operands[i % count], 1, i / count);
        memcpy(next, piece.entries, piece.count * sizeof *next);
        next += piece.count;
    }
    return true;
}

static bool slice(const Application *applied, Tensor *result) {
    size_t start = (size_t)applied->operands[1].entries->integer;
    size_t length = (size_t)applied->operands[2].entries->integer;
    if (!make(applied, (Extents){&length, 1}, result)) {
        return false;
    }
    for (size_t i = 0; i < result->count; i++) {
        result->entries[i] =
            applied->operands[0].entries[i / length * applied->width + start + i % length];
    }
    return true;
}

// False on overflow.
static bool add_product(QiecElement element, Entry left, Entry right, Entry *total) {
    if (element == ELEMENT_REAL) {
        total->real += left.real * right.real;
        return true;
    }
    int64_t product;
    return !__builtin_mul_overflow(left.integer, right.integer, &product) &&
           !__builtin_add_overflow(total->integer, product, &total->integer);
}

static bool multiply_matrices(const Application *applied, Tensor *result) {
    Tensor left = applied->operands[0];
    Tensor right = applied->operands[1];
    if (!make(applied, extents_slice(right.shape, 1, right.shape.rank), result)) {
        return false;
    }
    size_t columns = right.count / applied->width;
    for (size_t i = 0; i < left.count; i++) {
        const Entry *factors = right.entries + i % applied->width * columns;
        Entry *totals = result->entries + i / applied->width * columns;
        for (size_t column = 0; column < columns; column++) {
            if (!add_product(left.element, left.entries[i], factors[column], &totals[column])) {
                return fail(applied, "overflows a 64-bit Int");
            }
        }
    }
    return true;
}

static bool factor_matrices(const Application *applied, Tensor *result) {
    Arena *arena = applied->evaluator->arena;
    size_t size = applied->width * applied->width;
    double *numbers = tensor_numbers(arena, applied->operands[0]);
    *result = tensor_make(arena, ELEMENT_REAL, applied->operands[0].shape);
    for (size_t start = 0; start < result->count; start += size) {
        bool factors = matrix_cholesky(numbers + start, applied->width);
        for (size_t i = start; i < start + size; i++) {
            result->entries[i].real = factors ? numbers[i] : NAN;
        }
    }
    return true;
}

static bool solve_lower(const Application *applied, Tensor *result) {
    *result = tensor_copy(applied->evaluator->arena, applied->operands[1]);
    Entry *solution = result->entries;
    for (size_t row = 0; row < applied->width; row++) {
        const Entry *entries = applied->operands[0].entries + row * applied->width;
        for (size_t column = 0; column < row; column++) {
            solution[row].real -= entries[column].real * solution[column].real;
        }
        solution[row].real /= entries[row].real;
    }
    return true;
}

static bool holds_nan(Tensor tensor) {
    for (size_t i = 0; i < tensor.count && element_is_real(tensor.element); i++) {
        if (isnan(tensor.entries[i].real)) {
            return true;
        }
    }
    return false;
}

static bool makes_nan(const Application *applied, Tensor result) {
    bool made = !applied->evaluator->lenient && holds_nan(result);
    for (size_t i = 0; made && i < applied->value->operands.count; i++) {
        made = !holds_nan(applied->operands[i]);
    }
    return made;
}

static bool has_empty_operand(const Application *applied) {
    bool found = false;
    for (size_t i = 0; i < applied->value->operands.count; i++) {
        found = found || applied->operands[i].count == 0;
    }
    return found;
}

// An extent of zero comes only from a static.
static bool apply_to_nothing(const Application *applied, Tensor *result) {
    Primitive primitive = applied->value->primitive;
    if (primitive == PRIMITIVE_CONCAT) {
        return concatenate(applied, result);
    }
    if (primitive != PRIMITIVE_SUM && primitive != PRIMITIVE_PROD) {
        return fail(applied, "needs at least one entry");
    }
    if (!make(applied, (Extents){0}, result)) {
        return false;
    }
    Entry one = result->element == ELEMENT_REAL ? (Entry){.real = 1} : (Entry){.integer = 1};
    for (size_t i = 0; primitive == PRIMITIVE_PROD && i < result->count; i++) {
        result->entries[i] = one;
    }
    return true;
}

bool apply_to_arrays(Evaluator *evaluator, const QiecValue *value, const Tensor *operands,
                     Tensor *result) {
    static bool (*const SPECIAL[PRIMITIVE_COUNT])(const Application *, Tensor *) = {
        [PRIMITIVE_CONCAT] = concatenate,       [PRIMITIVE_SLICE] = slice,
        [PRIMITIVE_MATMUL] = multiply_matrices, [PRIMITIVE_CHOLESKY] = factor_matrices,
        [PRIMITIVE_SOLVE_LOWER] = solve_lower,
    };
    Extents shape = operands[0].shape;
    const Application applied = {.evaluator = evaluator,
                                 .value = value,
                                 .operands = operands,
                                 .width = shape.extents[shape.rank - 1],
                                 .others = extents_slice(shape, 0, shape.rank - 1)};
    if (has_empty_operand(&applied)) {
        return apply_to_nothing(&applied, result);
    }
    PrimitiveForm form = primitive_info(value->primitive)->form;
    bool done = form == FORM_REDUCTION ? reduce(&applied, result)
                : form == FORM_ROWWISE ? transform_rows(&applied, result)
                                       : SPECIAL[value->primitive](&applied, result);
    if (done && makes_nan(&applied, *result)) {
        return fail(&applied, value->primitive == PRIMITIVE_CHOLESKY
                                  ? "needs a positive definite matrix, but this is not one"
                                  : "has no value for these numbers");
    }
    return done;
}
