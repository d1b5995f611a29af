// Makes indices, subscripts and keys count from 1. An index that is used as a number loses 1, and
// every subscript gains 1; where both happen they cancel. Any other subscript is computed once,
// into a variable, so that a target can gather by it.
#include "ir/pass.h"

static const IrExpression *from_one(IrBuilder *builder, const IrExpression *position) {
    int64_t offset;
    const IrExpression *shifted = ir_plus(builder->arena, position, 1);
    if (shifted->kind == IR_CONSTANT || ir_split_offset(shifted, &offset)->kind == IR_INDEX) {
        return shifted;
    }
    // The shifted copy of `group` is named after it, whichever step needs it first.
    const char *subject = builder->subject;
    builder->subject = position->kind == IR_READ ? position->variable->name : subject;
    const IrExpression *read = ir_hoist(builder, "index", shifted);
    builder->subject = subject;
    return read;
}

static const IrExpression *rewrite(IrPass *pass, const IrExpression *expression) {
    Arena *arena = pass->builder->arena;
    if (expression->kind == IR_INDEX) {
        return ir_plus(arena, expression, -1);
    }
    const IrIndex *mirrored = ir_running_index(expression);
    if (mirrored != NULL) {
        return IR_APPLY_TO(arena, SUBTRACT, ir_extent(arena, pass->builder->model, mirrored->axis),
                           ir_position(arena, mirrored));
    }
    if (expression->kind != IR_READ) {
        return ir_rewrite_operands(pass, expression);
    }
    size_t count = expression->operands.count;
    const IrExpression **subscripts = ARENA_ARRAY(arena, const IrExpression *, count);
    for (size_t i = 0; i < count; i++) {
        const IrExpression *subscript = expression->operands.items[i];
        subscripts[i] = subscript->kind == IR_INDEX
                            ? subscript
                            : from_one(pass->builder, rewrite(pass, subscript));
    }
    return ir_with_operands(arena, expression, (IrExpressions){subscripts, count});
}

static void replace(IrPass *pass, IrStatement *statement) {
    ir_rewrite_statement(pass, statement);
    if (statement->key != NULL) {
        ir_bind(pass->builder, statement->indices);
        statement->key = from_one(pass->builder, statement->key);
        ir_unbind(pass->builder, statement->indices);
    }
    ir_emit(pass->builder, *statement);
}

void ir_count_from_one(IrBuilder *builder) {
    ir_pass_run(&(IrPass){builder, rewrite, replace});
    builder->model->index_base = 1;
}
