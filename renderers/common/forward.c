#include "renderers/common/forward.h"

#include "ir/expression.h"

static bool is_scored_at_once(const IrBlock *block, size_t position) {
    const IrStatement *fold = &block->items[position];
    return fold->kind == IR_FOLD && fold->sums_out && position + 1 < block->count &&
           fold[1].kind != IR_FOLD && fold[1].sums_out &&
           ir_reads_variable(fold[1].value, fold->variable);
}

bool forward_algorithm_at(Arena *arena, const IrBlock *block, size_t position,
                          ForwardAlgorithm *found) {
    const IrStatement *fold = &block->items[position];
    if (!is_scored_at_once(block, position) || !fold->variable->varies || fold->body.count != 1) {
        return false;
    }
    const IrStatement *next = &fold->body.items[0];
    if (next->kind != IR_DEFINE || !ir_applies(next->value, PRIMITIVE_ADD)) {
        return false;
    }
    const IrExpression *total = next->value->operands.items[0];
    if (total->kind != IR_REDUCE || !ir_applies(total->operands.items[0], PRIMITIVE_ADD)) {
        return false;
    }
    const IrExpression *transition = total->operands.items[0]->operands.items[1];
    *found = (ForwardAlgorithm){
        .score = fold + 1,
        .start = fold->variable,
        .transition =
            ir_array(arena, ir_indices_join(arena, total->indices, next->indices), transition),
        .emission = ir_array(arena, ir_indices_join(arena, fold->indices, next->indices),
                             next->value->operands.items[1])};
    return !ir_reads_index(transition, fold->indices.items[0]);
}
