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

bool extents_equal(Extents left, Extents right) {
    bool equal = left.rank == right.rank;
    for (size_t i = 0; equal && i < left.rank; i++) {
        equal = left.extents[i] == right.extents[i];
    }
    return equal;
}

const char *extents_text(Arena *arena, Extents shape) {
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < shape.rank; i++) {
        buffer_format(&out, "%s%zu", i > 0 ? " x " : "", shape.extents[i]);
    }
    return buffer_text(&out);
}

Extents extents_indices(Arena *arena, Extents shape, size_t position) {
    size_t *indices = ARENA_ARRAY(arena, size_t, shape.rank);
    for (size_t i = shape.rank; i-- > 0; position /= shape.extents[i]) {
        indices[i] = position % shape.extents[i];
    }
    return (Extents){indices, shape.rank};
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

static Tensor scalar(Arena *arena, QiecElement element, Entry entry) {
    return (Tensor){
        .element = element, .count = 1, .entries = arena_copy(arena, &entry, 1, sizeof entry)};
}

Tensor tensor_of_integer(Arena *arena, int64_t number) {
    return scalar(arena, ELEMENT_INT, (Entry){.integer = number});
}

Tensor tensor_of_real(Arena *arena, QiecElement element, double number) {
    return scalar(arena, element, (Entry){.real = number});
}

Tensor tensor_of_string(Arena *arena, QiecElement element, const char *text) {
    return scalar(arena, element, (Entry){.string = text});
}

static Node *make_node(Arena *arena, const Tensor *fields, size_t count) {
    Node *node = arena_allocate(arena, 1, sizeof *node + count * sizeof *fields);
    for (; node->count < count; node->count++) {
        node->fields[node->count] = fields[node->count];
    }
    return node;
}

Tensor tensor_of_parts(Arena *arena, const Tensor *parts, size_t count) {
    return scalar(arena, ELEMENT_TUPLE, (Entry){.node = make_node(arena, parts, count)});
}

Tensor tensor_of_distribution(Arena *arena, const Family *family, const Tensor *arguments,
                              size_t count) {
    Node *node = make_node(arena, arguments, count);
    node->family = family;
    return scalar(arena, ELEMENT_DISTRIBUTION, (Entry){.node = node});
}

Tensor tensor_construct(Arena *arena, const QiecSignature *constructor, const Meaning *statics,
                        const Tensor *fields) {
    Node *node = make_node(arena, fields, constructor->parameters.count);
    node->constructor = constructor;
    node->statics = statics;
    for (size_t i = 0; i < node->count; i++) {
        node->fields[i] = tensor_keep(arena, fields[i]);
    }
    Tensor value = scalar(arena, ELEMENT_DATA, (Entry){.node = node});
    value.is_kept = true;
    return value;
}

static Tensor duplicate(Arena *arena, Tensor tensor, bool keeps) {
    Tensor copy = tensor_make(arena, tensor.element, tensor.shape);
    copy.is_kept = keeps;
    tensor_put(copy, 0, tensor);
    if (element_has_parts(tensor.element) && tensor.shape.rank == 0) {
        const Node *original = tensor_node(tensor);
        Node *node = make_node(arena, original->fields, original->count);
        node->family = original->family;
        for (size_t i = 0; i < node->count; i++) {
            Tensor part = node->fields[i];
            node->fields[i] = part.is_kept ? part : duplicate(arena, part, keeps);
        }
        copy.entries->node = node;
    }
    return copy;
}

Tensor tensor_copy(Arena *arena, Tensor tensor) {
    return duplicate(arena, tensor, false);
}

Tensor tensor_keep(Arena *arena, Tensor tensor) {
    return tensor.is_kept ? tensor : duplicate(arena, tensor, true);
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
