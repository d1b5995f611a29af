// Sums of log terms, as lowering and the `outcomes` pass both write them.
#include "ir/builder.h"

enum { MOST_CHAINED_TERMS = 16 };

static const IrExpression *add_terms(Arena *arena, const IrExpression *left,
                                     const IrExpression *right) {
    return ir_as_total(arena, IR_APPLY_TO(arena, ADD, left, right));
}

// A long sum is halved, so that its depth is the logarithm of its length.
const IrExpression *ir_sum(Arena *arena, IrExpressions terms) {
    size_t half = terms.count / 2;
    if (terms.count > MOST_CHAINED_TERMS) {
        return add_terms(arena, ir_sum(arena, (IrExpressions){terms.items, half}),
                         ir_sum(arena, (IrExpressions){terms.items + half, terms.count - half}));
    }
    const IrExpression *sum = terms.items[0];
    for (size_t i = 1; i < terms.count; i++) {
        sum = add_terms(arena, sum, terms.items[i]);
    }
    return sum;
}

// An observation of a `Real 1` has an axis of one entry, which is not worth a vector.
const IrExpression *ir_sum_over(Arena *arena, IrIndices indices, const IrExpression *term) {
    for (size_t i = indices.count; i > 0; i--) {
        const IrIndex *index = indices.items[i - 1];
        term = index->axis->size == 1 ? ir_substitute(arena, term, ir_indices_of(arena, index),
                                                      IR_LIST(ir_integer(arena, 0)))
                                      : ir_reduce(arena, PRIMITIVE_SUM, index, term);
    }
    return term;
}

const IrExpression *ir_scatter(IrBuilder *builder, IrIndices row, const IrExpression *key,
                               const IrIndex *group, const IrExpression *term) {
    Arena *arena = builder->arena;
    IrIndices classes = ir_free_indices(builder, IR_LIST(term));
    IrIndices at = ir_indices_join(arena, ir_indices_of(arena, group), classes);
    const IrVariable *variable =
        ir_declare(builder, ir_temporary("by_group"), ELEMENT_REAL, ir_indices_shape(arena, at),
                   ir_varies(term) || ir_varies(key));
    ir_emit(builder, (IrStatement){.kind = IR_SCATTER,
                                   .variable = variable,
                                   .indices = ir_indices_join(arena, row, classes),
                                   .value = term,
                                   .key = key});
    return ir_read_at(arena, variable, at);
}
