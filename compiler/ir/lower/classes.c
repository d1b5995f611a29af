// The log mass of one class. Asking a Categorical law for it would cost a pass over all classes
// for each of them, so it is read from the weights, which are divided by their sum unless they
// evidently sum to 1.
#include <math.h>

#include "ir/lower/lowering.h"

// A class of weight 0 adds nothing to a mixture, but the slope of `log` there would put a NaN into
// the gradient.
const IrExpression *lower_log_of_weight(Lowerer *lowerer, const IrExpression *weight) {
    Arena *arena = lowerer->builder->arena;
    if (!ir_varies(weight) || ir_range_is_above(ir_range(lower_ranges(lowerer), weight), 0, true)) {
        return IR_APPLY_TO(arena, LOG, weight);
    }
    const IrExpression *is_zero = IR_APPLY_TO(arena, EQUAL, weight, ir_real(arena, 0));
    const IrExpression *harmless = IR_APPLY_TO(arena, SELECT, is_zero, ir_real(arena, 1), weight);
    return IR_APPLY_TO(arena, SELECT, is_zero, ir_real(arena, -INFINITY),
                       IR_APPLY_TO(arena, LOG, harmless));
}

// A sequence looks up the same few entries again and again, so their logs are taken beforehand.
static bool is_looked_up_often(const Lowerer *lowerer, const IrExpression *entry,
                               const IrExpression *point) {
    return lowerer->in_scan && point->kind == IR_READ && entry->kind == IR_READ &&
           entry->variable->origin == ORIGIN_LATENT;
}

static const IrExpression *log_of_entry(Lowerer *lowerer, const IrExpression *row,
                                        const IrExpression *point) {
    Arena *arena = lowerer->builder->arena;
    const IrExpression *entry = ir_array_body(row);
    if (!is_looked_up_often(lowerer, entry, point)) {
        return lower_log_of_weight(lowerer, ir_entry(arena, row, IR_LIST(point)));
    }
    const IrExpression *logs = ir_array(arena, row->indices, lower_log_of_weight(lowerer, entry));
    return ir_entry(arena, ir_reusable(lowerer->builder, "log_probs", logs), IR_LIST(point));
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
    const IrIndex *index = row->indices.items[0];
    const IrExpression *entry = ir_array_body(row);
    if (parameter->constraint == CONSTRAINT_LOGITS) {
        return IR_APPLY_TO(arena, SUBTRACT, ir_entry(arena, row, IR_LIST(point)),
                           ir_reduce(arena, PRIMITIVE_LOGSUMEXP, index, entry));
    }
    const IrExpression *log_weight = log_of_entry(lowerer, row, point);
    if (ir_is_simplex(lower_ranges(lowerer), row)) {
        return log_weight;
    }
    return IR_APPLY_TO(arena, SUBTRACT, log_weight,
                       IR_APPLY_TO(arena, LOG, ir_reduce(arena, PRIMITIVE_SUM, index, entry)));
}
