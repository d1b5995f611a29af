// Run-time values. Each is a tensor: a scalar has rank 0, and so has one tuple, distribution or
// constructed value, whose entry points at a node that holds other tensors.
#pragma once

#include "qiec/value.h"

typedef struct Node Node;

// A Bool is the integer 0 or 1, a LogWeight is a real, and a Site is its label.
typedef union {
    double real;
    int64_t integer;
    const char *string;
    const Node *node;
} Entry;

typedef struct {
    const size_t *extents;
    size_t rank;
} Extents;

// Passed by value. Tensors share their entries freely, so those never change once made.
typedef struct {
    QiecElement element;
    bool is_draft; // the exception: an input that simulation may still overwrite
    bool is_kept;  // it came from tensor_keep, so it outlasts the step and the collector moves it
    Extents shape;
    size_t count;
    Entry *entries; // row-major
} Tensor;

// All that a run needs of a static: a type's element and shape, a `Shape`, or a `Nat` as one
// extent.
typedef struct {
    QiecElement element;
    Extents shape;
} Meaning;

struct Node {
    const Family *family;             // of a distribution
    const QiecSignature *constructor; // of a constructed value
    const Meaning *statics;           // one for each of the constructor's own binders
    size_t count;
    Tensor fields[]; // or the parts of a tuple, or a distribution's arguments
};

// The product of the extents, or SIZE_MAX if that is past it.
size_t extents_count(Extents shape);
// The axes from `start` up to, but without, `end`.
Extents extents_slice(Extents shape, size_t start, size_t end);
Extents extents_join(Arena *arena, Extents leading, Extents trailing);
bool extents_equal(Extents left, Extents right);
// `2 x 3`; "" at rank 0.
const char *extents_text(Arena *arena, Extents shape);
// The index along each axis, for a row-major position.
Extents extents_indices(Arena *arena, Extents shape, size_t position);
// `[2][0]` for a row-major position; "" at rank 0.
const char *extents_position_text(Arena *arena, Extents shape, size_t position);

// Filled with zeros. The caller has checked its size against the limit.
Tensor tensor_make(Arena *arena, QiecElement element, Extents shape);
Tensor tensor_of_integer(Arena *arena, int64_t number);
Tensor tensor_of_real(Arena *arena, QiecElement element, double number);
// It borrows the text.
Tensor tensor_of_string(Arena *arena, QiecElement element, const char *text);
Tensor tensor_of_parts(Arena *arena, const Tensor *parts, size_t count);
Tensor tensor_of_distribution(Arena *arena, const Family *family, const Tensor *arguments,
                              size_t count);
// It keeps the fields, and borrows the statics. In a run, both arenas must be the heap.
Tensor tensor_construct(Arena *arena, const QiecSignature *constructor, const Meaning *statics,
                        const Tensor *fields);

// A copy with entries of its own, and with its own parts if it is one tuple or distribution. Only
// those two can be in a step's scratch arena: strings and other nodes never are.
Tensor tensor_copy(Arena *arena, Tensor tensor);
// The tensor itself if it is kept already, or else a copy that is.
Tensor tensor_keep(Arena *arena, Tensor tensor);
// A view of the last `rank` axes, at a row-major position among the others.
Tensor tensor_block(Tensor tensor, size_t rank, size_t position);
// Copies all of `block` to that position among the blocks of its size. A tuple or a distribution
// must have been kept.
void tensor_put(Tensor tensor, size_t position, Tensor block);
// The entries as doubles, in a new array.
double *tensor_numbers(Arena *arena, Tensor tensor);
// Puts each row of the last axis of a Real tensor in ascending order, with NaN last.
void tensor_sort_rows(Tensor tensor);

static inline bool element_is_real(QiecElement element) {
    return element == ELEMENT_REAL || element == ELEMENT_LOG_WEIGHT;
}

static inline bool element_is_text(QiecElement element) {
    return element == ELEMENT_STRING || element == ELEMENT_SITE;
}

static inline bool element_has_parts(QiecElement element) {
    return element == ELEMENT_TUPLE || element == ELEMENT_DISTRIBUTION;
}

static inline bool element_is_node(QiecElement element) {
    return element_has_parts(element) || element == ELEMENT_DATA;
}

// Of one tuple, distribution or constructed value.
static inline const Node *tensor_node(Tensor tensor) {
    return tensor.entries->node;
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
