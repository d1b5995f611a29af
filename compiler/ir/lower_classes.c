// The log mass of one class. Asking a Categorical law for it would cost a pass over all classes
// for each of them, so it is read from the weights, which are divided by their sum unless they
// evidently sum to 1.
#include <float.h>
#include <math.h>

#include "ir/lowering.h"
#include "ir/range.h"

void lower_mark_simplex(Lowerer *lowerer, const IrVariable *variable) {
    while (lowerer->simplexes.count <= variable->id) {
        VECTOR_PUSH(lowerer->builder->arena, &lowerer->simplexes, false);
    }
    lowerer->simplexes.items[variable->id] = true;
}

static bool sums_to_one(const Lowerer *lowerer, const IrExpression *entry, const IrIndex *index) {
    if (entry->kind == IR_CONSTANT && entry->element == ELEMENT_REAL) {
        return entry->constant.real * (double)index->axis->size == 1;
    }
    const IrVariable *variable = ir_row_read(entry, index);
    return variable != NULL && variable->id < lowerer->simplexes.count &&
           lowerer->simplexes.items[variable->id];
}

static bool rows_sum_to_one(const IrStatement *stack) {
    QiecShape shape = stack->variable->shape;
    size_t width = (size_t)shape.items[shape.rank - 1]->size;
    double sum = 0;
    for (size_t i = 0; i < stack->values.count; i++) {
        double number;
        if (!ir_is_constant(stack->values.items[i], &number)) {
            return false;
        }
        sum += number;
        if ((i + 1) % width == 0) {
            if (fabs(sum - 1) > 2 * DBL_EPSILON) {
                return false;
            }
            sum = 0;
        }
    }
    return true;
}

void lower_notice_simplex(Lowerer *lowerer, const IrStatement *statement) {
    IrIndices indices = statement->indices;
    bool is_simplex = false;
    if (statement->kind == IR_DEFINE && indices.count > 0) {
        is_simplex = sums_to_one(lowerer, statement->value, indices.items[indices.count - 1]);
    } else if (statement->kind == IR_STACK && statement->position == indices.count) {
        is_simplex = rows_sum_to_one(statement);
    } else if (statement->kind == IR_TRANSFORM) {
        is_simplex = statement->primitive == PRIMITIVE_SOFTMAX ||
                     statement->primitive == PRIMITIVE_NORMALIZE;
    }
    if (is_simplex) {
        lower_mark_simplex(lowerer, statement->variable);
    }
}

const IrExpression *lower_density_within(Lowerer *lowerer, const IrExpression *law,
                                         const IrExpression *point) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    const FamilyParameter *parameter = &law->family->parameters[0];
    if (!text_equal(law->family->name, "Categorical")) {
        return ir_measure(arena, MEASURE_LOG_DENSITY, law, point);
    }
    const IrExpression *row = ir_reusable(builder, parameter->name, law->operands.items[0]);
    const IrExpression *chosen = ir_entry(arena, row, IR_LIST(point));
    const IrIndex *index = row->indices.items[0];
    const IrExpression *entry = ir_array_body(row);
    if (parameter->constraint == CONSTRAINT_LOGITS) {
        return IR_APPLY_TO(arena, SUBTRACT, chosen,
                           ir_reduce(arena, PRIMITIVE_LOGSUMEXP, index, entry));
    }
    const IrExpression *log_weight = IR_APPLY_TO(arena, LOG, chosen);
    if (sums_to_one(lowerer, entry, index)) {
        return log_weight;
    }
    return IR_APPLY_TO(arena, SUBTRACT, log_weight,
                       IR_APPLY_TO(arena, LOG, ir_reduce(arena, PRIMITIVE_SUM, index, entry)));
}
