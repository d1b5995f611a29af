// Index notation, as nested `factor`s. The indices that are reduced become one axis, along which
// the operands are gathered, so that the machine works on whole vectors.
#include <string.h>

#include "base/limits.h"
#include "elab/tensor/writer.h"

enum { FIRST_INDEX = '0' };

const char *tensor_indices(Arena *arena, size_t start, size_t end) {
    char *indices = ARENA_ARRAY(arena, char, end - start + 1);
    for (size_t i = start; i < end; i++) {
        indices[i - start] = (char)(FIRST_INDEX + i);
    }
    return indices;
}

const char *tensor_select_indices(Arena *arena, const char *indices, const char *among,
                                  bool are_among) {
    char *selected = ARENA_ARRAY(arena, char, LIMIT_FACTORS + 1);
    size_t count = 0;
    for (const char *index = indices; *index != '\0'; index++) {
        if ((strchr(among, *index) != NULL) == are_among && strchr(selected, *index) == NULL) {
            selected[count++] = *index;
        }
    }
    return selected;
}

// Positions

static const QiecValue *apply(TensorWriter *writer, Primitive primitive, const QiecValue *left,
                              const QiecValue *right) {
    return qiec_apply(writer->builder, writer->span, primitive, QIEC_VALUES(left, right));
}

static const QiecValue *extent(TensorWriter *writer, const QiecAxis *axis) {
    return qiec_extent(writer->builder, writer->span, axis);
}

static const QiecValue *open_loop(TensorWriter *writer, const char *name, const QiecAxis *axis) {
    return qiec_reference(writer->builder, writer->span,
                          qiec_index_variable(writer->builder, writer->span, name, axis));
}

static QiecValues open_loops(TensorWriter *writer, QiecShape shape) {
    const QiecValue **positions = ARENA_ARRAY(writer->arena, const QiecValue *, shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        positions[i] = open_loop(writer, "i", shape.items[i]);
    }
    return (QiecValues){positions, shape.rank};
}

static const QiecValue *close_loops(TensorWriter *writer, QiecValues positions,
                                    const QiecValue *body) {
    for (size_t i = positions.count; i-- > 0;) {
        body = qiec_factor(writer->builder, writer->span, positions.items[i]->variable, body);
    }
    return body;
}

static const QiecValue *entry_at(TensorWriter *writer, const QiecValue *tensor,
                                 QiecValues positions) {
    return positions.count > 0 ? qiec_subscript(writer->builder, writer->span, tensor, positions)
                               : tensor;
}

// How many entries of the shape come before that one.
static const QiecValue *flatten(TensorWriter *writer, QiecShape shape,
                                const QiecValue *const *positions) {
    const QiecValue *flat =
        shape.rank > 0 ? positions[0] : qiec_integer(writer->builder, writer->span, 0);
    for (size_t i = 1; i < shape.rank; i++) {
        flat = apply(writer, PRIMITIVE_ADD,
                     apply(writer, PRIMITIVE_MULTIPLY, flat, extent(writer, shape.items[i])),
                     positions[i]);
    }
    return flat;
}

// The inverse, for one position or a vector of them.
static QiecValues unflatten(TensorWriter *writer, QiecShape shape, const QiecValue *flat) {
    const QiecValue **positions = ARENA_ARRAY(writer->arena, const QiecValue *, shape.rank);
    for (size_t i = shape.rank; i-- > 0;) {
        const QiecValue *size = extent(writer, shape.items[i]);
        positions[i] = i > 0 ? apply(writer, PRIMITIVE_REMAINDER, flat, size) : flat;
        flat = apply(writer, PRIMITIVE_QUOTIENT, flat, size);
    }
    return (QiecValues){positions, shape.rank};
}

const QiecValue *tensor_reshape(TensorWriter *writer, const QiecValue *tensor, QiecShape shape) {
    if (tensor == NULL || qiec_shape_equal(tensor->type->shape, shape)) {
        return tensor;
    }
    tensor = tensor_bind(writer, "tensor", tensor);
    QiecValues positions = open_loops(writer, shape);
    QiecValues source =
        unflatten(writer, tensor->type->shape, flatten(writer, shape, positions.items));
    return tensor_bind(writer, "reshaped",
                       close_loops(writer, positions, entry_at(writer, tensor, source)));
}

const QiecValue *tensor_diagonal(TensorWriter *writer, const CompositionRule *rule,
                                 QiecShape shape) {
    const QiecValue *unit =
        tensor_bind(writer, "unit", tensor_rule(writer, rule, RULE_UNIT, (QiecValues){0}));
    const QiecValue *zero =
        tensor_bind(writer, "zero", tensor_rule(writer, rule, RULE_ZERO, (QiecValues){0}));
    QiecValues positions = open_loops(writer, qiec_shape_join(writer->arena, shape, shape));
    const QiecValue *agree = apply(writer, PRIMITIVE_EQUAL, flatten(writer, shape, positions.items),
                                   flatten(writer, shape, positions.items + shape.rank));
    return close_loops(writer, positions,
                       qiec_apply(writer->builder, writer->span, PRIMITIVE_SELECT,
                                  QIEC_VALUES(agree, unit, zero)));
}

// Indices

// What each index ranges over, and what it stands for at the moment.
typedef struct {
    const QiecAxis *axes[LIMIT_FACTORS];
    const QiecValue *positions[LIMIT_FACTORS];
} Indexing;

// False if the operand has failed.
static bool learn_axes(Indexing *indexing, TensorOperand operand) {
    for (size_t i = 0; operand.tensor != NULL && operand.indices[i] != '\0'; i++) {
        indexing->axes[operand.indices[i] - FIRST_INDEX] = operand.tensor->type->shape.items[i];
    }
    return operand.tensor != NULL;
}

static QiecShape shape_of(TensorWriter *writer, const Indexing *indexing, const char *indices) {
    size_t rank = strlen(indices);
    const QiecAxis **axes = ARENA_ARRAY(writer->arena, const QiecAxis *, rank);
    for (size_t i = 0; i < rank; i++) {
        axes[i] = indexing->axes[indices[i] - FIRST_INDEX];
    }
    return (QiecShape){axes, rank};
}

static QiecValues positions_of(TensorWriter *writer, const Indexing *indexing,
                               const char *indices) {
    size_t count = strlen(indices);
    const QiecValue **positions = ARENA_ARRAY(writer->arena, const QiecValue *, count);
    for (size_t i = 0; i < count; i++) {
        positions[i] = indexing->positions[indices[i] - FIRST_INDEX];
    }
    return (QiecValues){positions, count};
}

static void assign(Indexing *indexing, const char *indices, QiecValues positions) {
    for (size_t i = 0; i < positions.count; i++) {
        indexing->positions[indices[i] - FIRST_INDEX] = positions.items[i];
    }
}

static QiecValues range_over(TensorWriter *writer, Indexing *indexing, const char *indices) {
    QiecValues positions = open_loops(writer, shape_of(writer, indexing, indices));
    assign(indexing, indices, positions);
    return positions;
}

static const QiecValue *read_operand(TensorWriter *writer, const Indexing *indexing,
                                     TensorOperand operand) {
    return entry_at(writer, operand.tensor, positions_of(writer, indexing, operand.indices));
}

// Makes one loop of the indices, and gives its position. If `at_once`, each index then stands for
// the vector of its values in that loop; if not, for its value at the position.
static const QiecValue *merge(TensorWriter *writer, Indexing *indexing, const char *indices,
                              bool at_once) {
    QiecShape shape = shape_of(writer, indexing, indices);
    const QiecAxis *axis = shape.rank > 0 ? qiec_axis_product(writer->arena, shape)
                                          : qiec_axis_unnamed(writer->arena, 1);
    if (axis == NULL) {
        diagnose_error(writer->plan->diagnostics, writer->span, "object-size",
                       "the number of terms in each entry of this does not fit 64 bits");
        return NULL;
    }
    const QiecValue *position = open_loop(writer, "k", axis);
    const QiecValue *flat =
        at_once ? tensor_bind(writer, "range", close_loops(writer, QIEC_VALUES(position), position))
                : position;
    QiecValues positions = unflatten(writer, shape, flat);
    for (size_t i = 0; i < positions.count; i++) {
        indexing->positions[indices[i] - FIRST_INDEX] =
            at_once ? tensor_bind(writer, "positions", positions.items[i]) : positions.items[i];
    }
    return position;
}

const QiecValue *tensor_contract(TensorWriter *writer, const CompositionRule *rule,
                                 const TensorOperand *operands, size_t count, const char *output,
                                 bool joins) {
    Indexing indexing = {0};
    for (size_t i = 0; i < count; i++) {
        if (!learn_axes(&indexing, operands[i])) {
            return NULL;
        }
    }
    char reduced[LIMIT_FACTORS + 1] = {0};
    size_t reduced_count = 0;
    for (int i = 0; i < LIMIT_FACTORS; i++) {
        if (indexing.axes[i] != NULL && strchr(output, FIRST_INDEX + i) == NULL) {
            reduced[reduced_count++] = (char)(FIRST_INDEX + i);
        }
    }
    // An author's `tensor_op` is typed for two numbers, and need not work entry by entry.
    bool at_once = reduced_count > 0 && rule->definitions == NULL;
    const QiecValue *position = joins ? merge(writer, &indexing, reduced, at_once) : NULL;
    if (joins && position == NULL) {
        return NULL;
    }
    QiecValues loops = range_over(writer, &indexing, output);
    const QiecValue *entry = read_operand(writer, &indexing, operands[0]);
    for (size_t i = 1; i < count; i++) {
        entry = tensor_rule(writer, rule, RULE_TENSOR_OP,
                            QIEC_VALUES(entry, read_operand(writer, &indexing, operands[i])));
    }
    if (joins) {
        entry = at_once ? entry : close_loops(writer, QIEC_VALUES(position), entry);
        entry = tensor_rule(writer, rule, RULE_JOIN, QIEC_VALUES(entry));
    }
    return close_loops(writer, loops, entry);
}

const QiecValue *tensor_along(TensorWriter *writer, TensorOperand operand, const char *along,
                              const char *formula) {
    Indexing indexing = {0};
    const QiecValue *position =
        learn_axes(&indexing, operand) ? merge(writer, &indexing, along, false) : NULL;
    if (position == NULL) {
        return NULL;
    }
    const char *others = tensor_select_indices(writer->arena, operand.indices, along, false);
    QiecValues loops = range_over(writer, &indexing, others);
    const QiecValue *row =
        close_loops(writer, QIEC_VALUES(position), read_operand(writer, &indexing, operand));
    const QiecValue *rows =
        close_loops(writer, loops, tensor_formula(writer, formula, QIEC_VALUES(row)));
    if (strlen(along) == 1 && text_ends_with(operand.indices, along)) {
        return rows;
    }
    rows = tensor_bind(writer, "rows", rows);
    loops = range_over(writer, &indexing, operand.indices);
    const QiecValue *column = flatten(writer, shape_of(writer, &indexing, along),
                                      positions_of(writer, &indexing, along).items);
    row = read_operand(writer, &indexing, (TensorOperand){rows, others});
    return close_loops(writer, loops, entry_at(writer, row, QIEC_VALUES(column)));
}
