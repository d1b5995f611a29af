// The parts of functions and of their branches.
#include "ir/expression.h"

void ir_share_functions(IrModel *entry) {
    VECTOR_EACH (function, &entry->functions) {
        // The entry's maker has made these too, so they are its to change.
        ((IrModel *)function->model)->functions = entry->functions;
    }
}

size_t ir_function_arity(const IrModel *function) {
    return function->extents.count + function->inputs.count;
}

const IrVariable *ir_function_parameter(const IrModel *function, size_t position) {
    size_t extent_count = function->extents.count;
    return position < extent_count ? function->extents.items[position].variable
                                   : function->inputs.items[position - extent_count].variable;
}

IrBlock ir_branch_arm(const IrStatement *branch, bool holds) {
    size_t start = holds ? 0 : branch->position;
    size_t end = holds ? branch->position : branch->body.count;
    return (IrBlock){.items = branch->body.items + start, .count = end - start};
}

const IrStatement *ir_block_last(const IrBlock *block) {
    return &block->items[block->count - 1];
}

IrBlock ir_block_leading(const IrBlock *block) {
    return (IrBlock){.items = block->items, .count = block->count - 1};
}

const IrVariable *ir_block_result(const IrBlock *block) {
    return ir_block_last(block)->variable;
}
