// Finds the rows that evidently are positive and sum to 1, and so need no normalising.
#include <float.h>
#include <math.h>

#include "ir/expression.h"
#include "ir/range.h"

static bool is_one_but_for_rounding(double sum) {
    return fabs(sum - 1) <= 2 * DBL_EPSILON;
}

static bool is_simplex_row(const IrRanges *ranges, const IrExpression *entry, IrIndices indices) {
    if (indices.count == 0 || entry->element != ELEMENT_REAL) {
        return false;
    }
    const IrIndex *index = indices.items[indices.count - 1];
    if (entry->kind == IR_CONSTANT) {
        return is_one_but_for_rounding(entry->constant.real * (double)index->axis->size);
    }
    const IrVariable *variable = ir_row_read(entry, index);
    return variable != NULL && variable->id < ranges->count && ranges->is_simplex[variable->id];
}

bool ir_is_simplex(const IrRanges *ranges, const IrExpression *array) {
    return is_simplex_row(ranges, ir_array_body(array), ir_array_indices(array));
}

static bool lists_simplexes(const IrStatement *stack) {
    QiecShape shape = stack->variable->shape;
    size_t width = (size_t)shape.items[shape.rank - 1]->size;
    bool holds = stack->position == stack->indices.count;
    double sum = 0;
    for (size_t i = 0; holds && i < stack->values.count; i++) {
        double number = 0;
        holds = ir_is_constant(stack->values.items[i], &number) && number > 0;
        sum = i % width == 0 ? number : sum + number;
        holds = holds && ((i + 1) % width != 0 || is_one_but_for_rounding(sum));
    }
    return holds;
}

bool ir_gives_simplex(const IrRanges *ranges, const IrStatement *statement) {
    switch (statement->kind) {
    case IR_DEFINE:
    case IR_KEEP:
        return is_simplex_row(ranges, statement->value, statement->indices);
    case IR_STACK:
        return lists_simplexes(statement);
    case IR_TRANSFORM:
        return statement->primitive == PRIMITIVE_SOFTMAX ||
               (statement->primitive == PRIMITIVE_NORMALIZE &&
                ir_range_is_above(ir_range(ranges, statement->values.items[0]), 0, true));
    case IR_SAMPLE:
        return statement->support.kind == SUPPORT_SIMPLEX;
    case IR_SCATTER:
    case IR_FOLD:
    case IR_CALL:
    case IR_BRANCH:
    case IR_OBSERVE:
    case IR_SCORE:
    case IR_DRAW:
    case IR_NOTE:
        break;
    }
    return false;
}
