// Makes up values that meet a want.
#include <math.h>

#include "machine/special.h"
#include "machine/wants.h"

// How many values an Int takes where nothing limits it.
static const double INTEGER_SPAN = 10;

static double draw_real(Random *random, Interval range, double spread) {
    double free = random_between(random, -spread, spread);
    if (isfinite(range.lower) && isfinite(range.upper)) {
        return range.lower + (range.upper - range.lower) * special_sigmoid(free);
    }
    if (isfinite(range.lower) || isfinite(range.upper)) {
        return isfinite(range.lower) ? range.lower + exp(free) : range.upper - exp(free);
    }
    return free;
}

// Deals the values out in turn from the top, and shuffles them. So every group has rows if there
// are enough, and the largest index always tells the extent.
static void fill_integers(Random *random, Interval range, Tensor tensor) {
    range = interval_narrow(range, (Interval){-0x1p53, 0x1p53});
    double lowest = range.lower > -0x1p53 ? ceil(range.lower) : fmin(0, floor(range.upper));
    double highest = range.upper < 0x1p53 ? floor(range.upper) : lowest + INTEGER_SPAN - 1;
    double span = fmax(highest - lowest + 1, 1);
    for (size_t i = 0; i < tensor.count; i++) {
        bool dealt = span <= (double)tensor.count ? (double)i < span : i == 0 && tensor.count > 1;
        double below_top = dealt ? (double)i : floor(random_between(random, 0, span));
        size_t other = random_bits(random) % (i + 1);
        tensor.entries[i] = tensor.entries[other];
        tensor.entries[other].integer = (int64_t)(highest - below_top);
    }
}

// Divides each row by a reduction of it.
static void normalize_rows(Tensor tensor, Primitive reduction) {
    for (size_t i = 0; i < tensor.count / tensor_block(tensor, 1, 0).count; i++) {
        Tensor row = tensor_block(tensor, 1, i);
        double total = reduce_reals(reduction, row);
        for (size_t j = 0; j < row.count; j++) {
            row.entries[j].real /= total;
        }
    }
}

// Sorts each row, and moves it to run from 0 to 1.
static void space_rows(Tensor tensor) {
    tensor_sort_rows(tensor);
    size_t width = tensor_block(tensor, 1, 0).count;
    for (size_t i = tensor.count; i-- > 0;) {
        tensor.entries[i].real -= tensor.entries[i - i % width].real;
    }
    normalize_rows(tensor, PRIMITIVE_GREATEST);
}

// A correlation factor; or a symmetric matrix, which a dominant diagonal makes positive definite.
static void fill_matrix(Random *random, Pattern pattern, Tensor matrix) {
    size_t side = matrix.shape.extents[0];
    for (size_t row = 0; row < side; row++) {
        double squares = 0;
        for (size_t column = 0; column < row; column++) {
            double entry = random_between(random, -1, 1) / (double)side;
            matrix.entries[row * side + column].real = entry;
            matrix.entries[column * side + row].real = pattern == PATTERN_TRIANGULAR ? 0 : entry;
            squares += entry * entry;
        }
        matrix.entries[row * side + row].real =
            pattern == PATTERN_TRIANGULAR ? sqrt(1 - squares) : random_between(random, 1, 2);
    }
}

static void fill_reals(Random *random, Want want, double spread, Tensor tensor) {
    for (size_t i = 0; i < tensor.count; i++) {
        tensor.entries[i].real = draw_real(random, want.range, spread);
    }
    size_t rank = tensor.shape.rank;
    if (want.pattern == PATTERN_INCREASING) {
        tensor_sort_rows(tensor);
    } else if (want.pattern == PATTERN_UNIT_BREAKS && rank >= 1) {
        space_rows(tensor);
    } else if (want.pattern == PATTERN_UNIT_MEAN && rank >= 1) {
        normalize_rows(tensor, PRIMITIVE_MEAN);
    } else if (want.pattern == PATTERN_SIMPLEX && rank >= 1) {
        normalize_rows(tensor, PRIMITIVE_SUM);
    } else if (want.pattern >= PATTERN_POSITIVE_DEFINITE && rank >= 2 &&
               tensor.shape.extents[rank - 1] == tensor.shape.extents[rank - 2]) {
        for (size_t i = 0; i < tensor.count / tensor_block(tensor, 2, 0).count; i++) {
            fill_matrix(random, want.pattern, tensor_block(tensor, 2, i));
        }
    }
}

void want_fill(Random *random, Want want, double spread, Tensor tensor) {
    if (element_is_real(tensor.element)) {
        fill_reals(random, want, spread, tensor);
    } else if (tensor.element == ELEMENT_STRING) {
        for (size_t i = 0; i < tensor.count; i++) {
            tensor.entries[i].string = random_bits(random) % 2 == 0 ? "a" : "b";
        }
    } else {
        fill_integers(random, tensor.element == ELEMENT_BOOL ? (Interval){0, 1} : want.range,
                      tensor);
    }
}
