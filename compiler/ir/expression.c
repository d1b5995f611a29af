// Constructors for every kind of expression but IR_APPLY, lists of indices, and substitution.
#include "ir/expression.h"

#include <string.h>

static const IrExpression *constant(Arena *arena, QiecElement element, QiecLiteral literal) {
    return ARENA_MAKE(arena, IrExpression, .kind = IR_CONSTANT, .element = element,
                      .constant = literal);
}

static IrExpressions keep(Arena *arena, IrExpressions list) {
    return (IrExpressions){arena_copy(arena, list.items, list.count, sizeof *list.items),
                           list.count};
}

const IrExpression *ir_boolean(Arena *arena, bool truth) {
    return constant(arena, ELEMENT_BOOL, (QiecLiteral){.boolean = truth});
}

const IrExpression *ir_integer(Arena *arena, int64_t number) {
    return constant(arena, ELEMENT_INT, (QiecLiteral){.integer = number});
}

const IrExpression *ir_real(Arena *arena, double number) {
    return constant(arena, ELEMENT_REAL, (QiecLiteral){.real = number});
}

const IrExpression *ir_position(Arena *arena, const IrIndex *index) {
    return ARENA_MAKE(arena, IrExpression, .kind = IR_INDEX, .element = ELEMENT_INT,
                      .index = index);
}

IrExpressions ir_positions(Arena *arena, IrIndices indices) {
    const IrExpression **items = ARENA_ARRAY(arena, const IrExpression *, indices.count);
    for (size_t i = 0; i < indices.count; i++) {
        items[i] = ir_position(arena, indices.items[i]);
    }
    return (IrExpressions){items, indices.count};
}

const IrExpression *ir_read(Arena *arena, const IrVariable *variable, IrExpressions subscripts) {
    return ARENA_MAKE(arena, IrExpression, .kind = IR_READ, .element = variable->element,
                      .operands = keep(arena, subscripts), .variable = variable);
}

const IrExpression *ir_read_at(Arena *arena, const IrVariable *variable, IrIndices indices) {
    return ir_read(arena, variable, ir_positions(arena, indices));
}

const IrExpression *ir_reduce(Arena *arena, Primitive reduction, const IrIndex *index,
                              const IrExpression *body) {
    return ARENA_MAKE(arena, IrExpression, .kind = IR_REDUCE, .element = body->element,
                      .operands = keep(arena, IR_LIST(body)),
                      .indices = ir_indices_of(arena, index), .primitive = reduction);
}

const IrExpression *ir_reduce_over(Arena *arena, Primitive reduction, IrIndices indices,
                                   const IrExpression *body) {
    for (size_t i = indices.count; i-- > 0;) {
        body = ir_reduce(arena, reduction, indices.items[i], body);
    }
    return body;
}

const IrExpression *ir_array(Arena *arena, IrIndices indices, const IrExpression *body) {
    if (indices.count == 0) {
        return body;
    }
    return ARENA_MAKE(arena, IrExpression, .kind = IR_ARRAY, .element = body->element,
                      .operands = keep(arena, IR_LIST(body)), .indices = indices);
}

const IrExpression *ir_law(Arena *arena, const Family *family, IrExpressions arguments) {
    return ARENA_MAKE(arena, IrExpression, .kind = IR_LAW, .element = family_element(family),
                      .operands = keep(arena, arguments), .family = family);
}

const IrExpression *ir_measure(Arena *arena, IrMeasure measure, const IrExpression *law,
                               const IrExpression *point) {
    return ARENA_MAKE(arena, IrExpression, .kind = IR_MEASURE, .element = ELEMENT_REAL,
                      .operands = keep(arena, IR_LIST(law, point)), .measure = measure);
}

const IrExpression *ir_as_total(Arena *arena, const IrExpression *sum) {
    if (!ir_applies(sum, PRIMITIVE_ADD) && !ir_applies(sum, PRIMITIVE_SUBTRACT)) {
        return sum;
    }
    IrExpression *total = arena_copy(arena, sum, 1, sizeof *sum);
    total->is_total = true;
    return total;
}

const IrExpression *ir_with_operands(Arena *arena, const IrExpression *expression,
                                     IrExpressions operands) {
    size_t bytes = operands.count * sizeof *operands.items;
    if (bytes == 0 || memcmp(operands.items, expression->operands.items, bytes) == 0) {
        return expression;
    }
    if (expression->kind == IR_APPLY) {
        const IrExpression *applied = ir_apply(arena, expression->primitive, operands);
        return expression->is_total ? ir_as_total(arena, applied) : applied;
    }
    IrExpression *copy = arena_copy(arena, expression, 1, sizeof *copy);
    copy->operands = keep(arena, operands);
    return copy;
}

IrIndices ir_indices_of(Arena *arena, const IrIndex *index) {
    return (IrIndices){arena_copy(arena, &index, 1, sizeof index), 1};
}

IrIndices ir_indices_join(Arena *arena, IrIndices leading, IrIndices trailing) {
    size_t count = leading.count + trailing.count;
    const IrIndex **items = ARENA_ARRAY(arena, const IrIndex *, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = i < leading.count ? leading.items[i] : trailing.items[i - leading.count];
    }
    return (IrIndices){items, count};
}

IrIndices ir_indices_slice(IrIndices indices, size_t start, size_t end) {
    return start < end ? (IrIndices){indices.items + start, end - start} : (IrIndices){0};
}

size_t ir_indices_find(IrIndices indices, const IrIndex *index) {
    size_t position = 0;
    while (position < indices.count && indices.items[position] != index) {
        position++;
    }
    return position;
}

QiecShape ir_indices_shape(Arena *arena, IrIndices indices) {
    const QiecAxis **axes = ARENA_ARRAY(arena, const QiecAxis *, indices.count);
    for (size_t i = 0; i < indices.count; i++) {
        axes[i] = indices.items[i]->axis;
    }
    return (QiecShape){axes, indices.count};
}

const IrExpression *ir_substitute(Arena *arena, const IrExpression *expression, IrIndices indices,
                                  IrExpressions values) {
    if (expression->kind == IR_INDEX) {
        size_t position = ir_indices_find(indices, expression->index);
        return position < indices.count ? values.items[position] : expression;
    }
    size_t count = expression->operands.count;
    const IrExpression **operands = ARENA_ARRAY(arena, const IrExpression *, count);
    for (size_t i = 0; i < count; i++) {
        operands[i] = ir_substitute(arena, expression->operands.items[i], indices, values);
    }
    return ir_with_operands(arena, expression, (IrExpressions){operands, count});
}

const IrExpression *ir_entry(Arena *arena, const IrExpression *array, IrExpressions subscripts) {
    if (subscripts.count == 0) {
        return array;
    }
    IrIndices taken = ir_indices_slice(array->indices, 0, subscripts.count);
    IrIndices left = ir_indices_slice(array->indices, subscripts.count, array->indices.count);
    return ir_array(arena, left, ir_substitute(arena, ir_array_body(array), taken, subscripts));
}

const IrExpression *ir_array_body(const IrExpression *expression) {
    return expression->kind == IR_ARRAY ? expression->operands.items[0] : expression;
}

IrIndices ir_array_indices(const IrExpression *expression) {
    return expression->kind == IR_ARRAY ? expression->indices : (IrIndices){0};
}
