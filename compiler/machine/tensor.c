#include "machine/tensor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t extents_count(Extents shape) {
    size_t count = 1;
    for (size_t i = 0; i < shape.rank; i++) {
        if (__builtin_mul_overflow(count, shape.extents[i], &count)) {
            return SIZE_MAX;
        }
    }
    return count;
}

Extents extents_slice(Extents shape, size_t start, size_t end) {
    return start < end ? (Extents){shape.extents + start, end - start} : (Extents){0};
}

Extents extents_join(Arena *arena, Extents leading, Extents trailing) {
    size_t rank = leading.rank + trailing.rank;
    size_t *extents = ARENA_ARRAY(arena, size_t, rank);
    for (size_t i = 0; i < rank; i++) {
        extents[i] = i < leading.rank ? leading.extents[i] : trailing.extents[i - leading.rank];
    }
    return (Extents){extents, rank};
}

const char *extents_position_text(Arena *arena, Extents shape, size_t position) {
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < shape.rank; i++) {
        size_t stride = extents_count(extents_slice(shape, i + 1, shape.rank));
        buffer_format(&out, "[%zu]", position / stride % shape.extents[i]);
    }
    return buffer_text(&out);
}

Tensor tensor_make(Arena *arena, QiecElement element, Extents shape) {
    size_t count = extents_count(shape);
    return (Tensor){.element = element,
                    .shape =
                        shape.rank > 0 ? extents_join(arena, shape, (Extents){0}) : (Extents){0},
                    .count = count,
                    .entries = ARENA_ARRAY(arena, Entry, count)};
}

Tensor tensor_of_integer(Arena *arena, int64_t number) {
    return (Tensor){
        .element = ELEMENT_INT, .count = 1, .entries = ARENA_MAKE(arena, Entry, .integer = number)};
}

Tensor tensor_copy(Arena *arena, Tensor tensor) {
    if (tensor.element != ELEMENT_TUPLE && tensor.element != ELEMENT_DISTRIBUTION) {
        Tensor copy = tensor_make(arena, tensor.element, tensor.shape);
        tensor_put(copy, 0, tensor);
        return copy;
    }
    Tensor *parts = ARENA_ARRAY(arena, Tensor, tensor.count);
    for (size_t i = 0; i < tensor.count; i++) {
        parts[i] = tensor_copy(arena, tensor.parts[i]);
    }
    tensor.parts = parts;
    return tensor;
}

Tensor tensor_block(Tensor tensor, size_t rank, size_t position) {
    tensor.shape = extents_slice(tensor.shape, tensor.shape.rank - rank, tensor.shape.rank);
    tensor.count = extents_count(tensor.shape);
    tensor.entries += position * tensor.count;
    return tensor;
}

void tensor_put(Tensor tensor, size_t position, Tensor block) {
    memcpy(tensor.entries + position * block.count, block.entries, block.count * sizeof(Entry));
}

double *tensor_numbers(Arena *arena, Tensor tensor) {
    double *numbers = ARENA_ARRAY(arena, double, tensor.count);
    for (size_t i = 0; i < tensor.count; i++) {
        numbers[i] = tensor_number(tensor, i);
    }
    return numbers;
}

static int compare_reals(const void *left_entry, const void *right_entry) {
    double left = ((const Entry *)left_entry)->real;
    double right = ((const Entry *)right_entry)->real;
    if (isnan(left) || isnan(right)) {
        return (isnan(left) != 0) - (isnan(right) != 0);
    }
    return (left > right) - (left < right);
}

void tensor_sort_rows(Tensor tensor) {
    size_t width = tensor.shape.rank == 0 ? 1 : tensor.shape.extents[tensor.shape.rank - 1];
    for (size_t start = 0; start < tensor.count; start += width) {
        qsort(tensor.entries + start, width, sizeof(Entry), compare_reals);
    }
}
