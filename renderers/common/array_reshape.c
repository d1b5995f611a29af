// Reads that only regroup a variable's entries, as the heads of attention do:
//
//     x[n, i * 4 + j]          x.reshape((N, 2, 4))
//     y[n, k / 4, k % 4]       y.reshape((N, 8))
#include "renderers/common/array.h"

// The index, if the expression is one that is a dimension; else NULL.
static const IrIndex *dimension_of(const ArrayPrinter *printer, const IrExpression *expression) {
    return expression->kind == IR_INDEX && printer->order[expression->index->id] > 0
               ? expression->index
               : NULL;
}

// The index of `index <operation> size`, or NULL.
static const IrIndex *operand_of(const ArrayPrinter *printer, const IrExpression *expression,
                                 Primitive operation, int64_t size) {
    if (!ir_applies(expression, operation)) {
        return NULL;
    }
    const IrExpression *right = expression->operands.items[1];
    return right->kind == IR_CONSTANT && right->constant.integer == size && size > 0
               ? dimension_of(printer, expression->operands.items[0])
               : NULL;
}

static bool is_product(int64_t whole, int64_t outer, int64_t inner) {
    return whole > 0 && inner > 0 && whole % inner == 0 && whole / inner == outer;
}

// Adds the dimensions that a subscript runs through, if those cover its axis in order.
static bool add_dimensions(const ArrayPrinter *printer, const IrExpression *subscript,
                           const QiecAxis *axis, IrIndices *indices) {
    Arena *arena = printer->arena;
    const IrIndex *inner = dimension_of(printer, subscript);
    if (inner != NULL) {
        *indices = ir_indices_join(arena, *indices, ir_indices_of(arena, inner));
        return qiec_axis_same_extent(inner->axis, axis);
    }
    inner = ir_applies(subscript, PRIMITIVE_ADD)
                ? dimension_of(printer, subscript->operands.items[1])
                : NULL;
    const IrIndex *outer = inner != NULL ? operand_of(printer, subscript->operands.items[0],
                                                      PRIMITIVE_MULTIPLY, inner->axis->size)
                                         : NULL;
    if (outer == NULL || !is_product(axis->size, outer->axis->size, inner->axis->size)) {
        return false;
    }
    *indices = ir_indices_join(arena, *indices, (IrIndices){(const IrIndex *[]){outer, inner}, 2});
    return true;
}

// `m[i, i]` is a diagonal, which no reshaping gives.
static ArrayCode reshaped(ArrayPrinter *printer, Code array, IrIndices indices) {
    Arena *arena = printer->arena;
    if (array_join_indices(arena, (IrIndices){0}, indices).count < indices.count) {
        return (ArrayCode){0};
    }
    return (ArrayCode){.code = CODE_FILL(arena, printer->spellings->reshape, array,
                                         array_shape(printer, ir_indices_shape(arena, indices))),
                       .indices = indices};
}

// The last subscript is a remainder. Its quotient's axis is first moved next to it.
static ArrayCode join_axes(ArrayPrinter *printer, const IrExpression *read, Code base) {
    Arena *arena = printer->arena;
    QiecShape shape = read->variable->shape;
    size_t last = shape.rank - 1;
    int64_t size = shape.items[last]->size;
    const IrIndex *joined =
        operand_of(printer, read->operands.items[last], PRIMITIVE_REMAINDER, size);
    if (joined == NULL) {
        return (ArrayCode){0};
    }
    const IrIndex **held = ARENA_ARRAY(arena, const IrIndex *, shape.rank);
    const IrIndex *parts[] = {NULL, joined};
    IrIndices others = {0};
    for (size_t i = 0; i < last; i++) {
        const IrExpression *subscript = read->operands.items[i];
        if (parts[0] == NULL &&
            operand_of(printer, subscript, PRIMITIVE_QUOTIENT, size) == joined &&
            is_product(joined->axis->size, shape.items[i]->size, size)) {
            held[i] = parts[0] = ARENA_MAKE(arena, IrIndex, .axis = shape.items[i]);
            continue;
        }
        held[i] = dimension_of(printer, subscript);
        if (held[i] == NULL || !add_dimensions(printer, subscript, shape.items[i], &others)) {
            return (ArrayCode){0};
        }
    }
    held[last] = joined;
    if (parts[0] == NULL) {
        return (ArrayCode){0};
    }
    Code moved = array_align(printer, (ArrayCode){.code = base, .indices = {held, shape.rank}},
                             array_join_indices(arena, others, (IrIndices){parts, 2}));
    return reshaped(printer, moved, ir_indices_join(arena, others, ir_indices_of(arena, joined)));
}

ArrayCode array_reshape(ArrayPrinter *printer, const IrExpression *read) {
    Code base = code_atom(printer->model->variable_names[read->variable->id]);
    QiecShape shape = read->variable->shape;
    bool computes = false;
    for (size_t i = 0; i < shape.rank; i++) {
        computes |= read->operands.items[i]->kind == IR_APPLY;
    }
    IrIndices indices = {0};
    for (size_t i = 0; computes && i < shape.rank; i++) {
        if (!add_dimensions(printer, read->operands.items[i], shape.items[i], &indices)) {
            return join_axes(printer, read, base);
        }
    }
    return indices.count > shape.rank ? reshaped(printer, base, indices) : (ArrayCode){0};
}
