// Runs a rewrite over every expression of a model, keeping the builder's place and scope in step.
#include "ir/pass.h"

static IrExpressions rewrite_each(IrPass *pass, IrExpressions list) {
    const IrExpression **copy = NULL;
    for (size_t i = 0; i < list.count; i++) {
        const IrExpression *item = pass->rewrite(pass, list.items[i]);
        if (copy == NULL && item != list.items[i]) {
            copy = arena_copy(pass->builder->arena, list.items, list.count, sizeof *copy);
        }
        if (copy != NULL) {
            copy[i] = item;
        }
    }
    return copy != NULL ? (IrExpressions){copy, list.count} : list;
}

const IrExpression *ir_rewrite_operands(IrPass *pass, const IrExpression *expression) {
    if (expression->operands.count == 0) {
        return expression;
    }
    ir_bind(pass->builder, expression->indices);
    IrExpressions operands = rewrite_each(pass, expression->operands);
    ir_unbind(pass->builder, expression->indices);
    return ir_with_operands(pass->builder->arena, expression, operands);
}

void ir_rewrite_statement(IrPass *pass, IrStatement *statement) {
    const IrExpression **fields[] = {&statement->support.lower, &statement->support.upper,
                                     &statement->law, &statement->key, &statement->value};
    ir_bind(pass->builder, statement->indices);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (*fields[i] != NULL) {
            *fields[i] = pass->rewrite(pass, *fields[i]);
        }
    }
    statement->values = rewrite_each(pass, statement->values);
    ir_unbind(pass->builder, statement->indices);
}

static void rewrite_block(IrPass *pass, IrBlock block);

static void rewrite_into(IrPass *pass, IrBlock block, IrBlock *body) {
    IrBuilder *builder = pass->builder;
    Span span = builder->span;
    IrOuterBlock outer = ir_enter_body(builder, body);
    rewrite_block(pass, block);
    ir_leave_body(builder, outer);
    builder->span = span;
}

static void rewrite_statement(IrPass *pass, IrStatement *statement) {
    if (pass->replace != NULL) {
        pass->replace(pass, statement);
    } else {
        ir_rewrite_statement(pass, statement);
        ir_emit(pass->builder, *statement);
    }
}

// The pass sees it without its arms, which are then filled in.
static void rewrite_branch(IrPass *pass, const IrStatement *old) {
    IrStatement branch = *old;
    branch.body = (IrBlock){0};
    rewrite_statement(pass, &branch);
    const IrBlock *block = pass->builder->block;
    IrStatement *emitted = &block->items[block->count - 1];
    rewrite_into(pass, ir_branch_arm(old, true), &emitted->body);
    emitted->position = emitted->body.count;
    rewrite_into(pass, ir_branch_arm(old, false), &emitted->body);
}

static void rewrite_block(IrPass *pass, IrBlock block) {
    IrBuilder *builder = pass->builder;
    VECTOR_EACH (statement, &block) {
        builder->span = statement->span;
        builder->subject = statement->label != NULL ? statement->label : statement->variable->name;
        if (statement->kind == IR_FOLD) {
            IrStatement loop = *statement;
            loop.body = (IrBlock){0};
            rewrite_into(pass, statement->body, &loop.body);
            ir_emit(builder, loop);
        } else if (statement->kind == IR_BRANCH) {
            rewrite_branch(pass, statement);
        } else {
            rewrite_statement(pass, statement);
        }
    }
}

// Two blocks take turns as source and destination, so that more passes take no more memory.
void ir_pass_run(IrPass *pass) {
    IrBuilder *builder = pass->builder;
    IrBlock old = builder->model->body;
    if (builder->spare.capacity < old.count) {
        size_t wanted = old.count + old.count / 4 + 4; // with room for a few temporaries
        builder->spare = (IrBlock){ARENA_ARRAY(builder->arena, IrStatement, wanted), 0, wanted};
    }
    builder->model->body = builder->spare;
    builder->model->body.count = 0;
    builder->block = &builder->model->body;
    ir_table_truncate(&builder->temporaries, 0);
    rewrite_block(pass, old);
    builder->spare = old;
}
