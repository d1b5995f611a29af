// Run-time values. A scalar is a tensor of rank 0; tuples and distributions hold other tensors.
#pragma once

#include "qiec/value.h"

// A Bool is the integer 0 or 1, and a LogWeight is a real.
typedef union {
    double real;
    int64_t integer;
    const char *string;
} Entry;

typedef struct {
    const size_t *extents;
    size_t rank;
} Extents;

typedef struct Tensor Tensor;

// Passed by value. Tensors share their entries freely, so those never change once made.
struct Tensor {
    QiecElement element;
    bool is_draft; // the exception: an input that simulation may still overwrite
    Extents shape;
    size_t count; // of entries, or of parts
    union {
        Entry *entries;      // row-major
        const Tensor *parts; // of a tuple; a distribution's arguments
    };
    const Family *family; // of a distribution
};

// The product of the extents, or SIZE_MAX if that is past it.
size_t extents_count(Extents shape);
// The axes from `start` up to, but without, `end`.
Extents extents_slice(Extents shape, size_t start, size_t end);
Extents extents_join(Arena *arena, Extents leading, Extents trailing);
// `[2][0]` for a row-major position; "" at rank 0.
const char *extents_position_text(Arena *arena, Extents shape, size_t position);

// Filled with zeros. The caller has checked its size against the limit.
Tensor tensor_make(Arena *arena, QiecElement element, Extents shape);
Tensor tensor_of_integer(Arena *arena, int64_t number);
// A copy that shares nothing with the original.
Tensor tensor_copy(Arena *arena, Tensor tensor);
// A view of the last `rank` axes, at a row-major position among the others.
Tensor tensor_block(Tensor tensor, size_t rank, size_t position);
// Copies all of `block` to that position among the blocks of its size.
void tensor_put(Tensor tensor, size_t position, Tensor block);
// The entries as doubles, in a new array.
double *tensor_numbers(Arena *arena, Tensor tensor);
// Puts each row of the last axis of a Real tensor in ascending order, with NaN last.
void tensor_sort_rows(Tensor tensor);

static inline bool element_is_real(QiecElement element) {
    return element == ELEMENT_REAL || element == ELEMENT_LOG_WEIGHT;
}

// The entry at that position, or the only one of a scalar.
static inline Entry tensor_entry(Tensor tensor, size_t position) {
    return tensor.entries[tensor.shape.rank == 0 ? 0 : position];
}

// The same for a Bool, Int, Real or LogWeight tensor, as a double.
static inline double tensor_number(Tensor tensor, size_t position) {
    Entry entry = tensor_entry(tensor, position);
    return element_is_real(tensor.element) ? entry.real : (double)entry.integer;
}
