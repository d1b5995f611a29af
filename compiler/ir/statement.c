// Questions about statements and blocks, and walks over them.
#include "ir/expression.h"

void ir_walk_statement(const IrStatement *statement, IrVisit *visit, void *context) {
    ir_walk(statement->support.lower, visit, context);
    ir_walk(statement->support.upper, visit, context);
    ir_walk(statement->law, visit, context);
    ir_walk(statement->key, visit, context);
    ir_walk(statement->value, visit, context);
    for (size_t i = 0; i < statement->values.count; i++) {
        ir_walk(statement->values.items[i], visit, context);
    }
    VECTOR_EACH (inner, &statement->body) {
        ir_walk_statement(inner, visit, context);
    }
}

void ir_mark_reads(const IrStatement *statement, bool *is_read) {
    ir_walk_statement(statement, ir_mark_read, is_read);
}

static bool count_read(const IrExpression *expression, void *counts) {
    if (expression->kind == IR_READ) {
        ((size_t *)counts)[expression->variable->id]++;
    }
    return true;
}

const size_t *ir_count_reads(Arena *arena, const IrModel *model, const IrBlock *block) {
    size_t *counts = ARENA_ARRAY(arena, size_t, model->variable_count);
    VECTOR_EACH (statement, block) {
        ir_walk_statement(statement, count_read, counts);
    }
    return counts;
}

static bool note_varying(const IrExpression *outermost, void *varies) {
    *(bool *)varies = *(bool *)varies || ir_varies(outermost);
    return false;
}

bool ir_statement_varies(const IrStatement *statement) {
    bool varies = false;
    ir_walk_statement(statement, note_varying, &varies);
    return varies;
}

QiecShape ir_trailing_shape(const IrStatement *statement) {
    QiecShape shape = statement->variable->shape;
    return qiec_shape_slice(shape, statement->indices.count, shape.rank);
}

const IrVariable *ir_shifted_variable(const IrStatement *statement) {
    if (!statement->is_shift || !ir_applies(statement->value, PRIMITIVE_SELECT)) {
        return NULL;
    }
    IrIndices indices = statement->indices;
    const IrExpression *earlier = statement->value->operands.items[2];
    bool is_whole = earlier->kind == IR_READ && earlier->operands.count == indices.count;
    for (size_t i = 0; is_whole && i < indices.count; i++) {
        is_whole =
            qiec_axis_same_extent(earlier->variable->shape.items[i], indices.items[i]->axis) &&
            (i == 0 || ir_is_position(earlier->operands.items[i], indices.items[i]));
    }
    return is_whole ? earlier->variable : NULL;
}

const IrVariable *ir_observed_input(Arena *arena, const IrStatement *statement) {
    if (statement->kind != IR_OBSERVE) {
        return NULL;
    }
    IrIndices indices =
        ir_indices_join(arena, statement->indices, ir_array_indices(statement->value));
    const IrVariable *variable = ir_whole_read(ir_array_body(statement->value), indices);
    return variable != NULL && variable->origin == ORIGIN_INPUT ? variable : NULL;
}

bool ir_starts_fold(const IrBlock *block, size_t position) {
    return position + 1 < block->count && block->items[position + 1].kind == IR_FOLD;
}

bool ir_is_pinned_to_loop(const IrStatement *statement) {
    return statement->kind == IR_FOLD || statement->kind == IR_SCATTER ||
           statement->kind == IR_CALL;
}

static void add_statements(Arena *arena, const IrBlock *block, IrStatements *all) {
    VECTOR_EACH (statement, block) {
        VECTOR_PUSH(arena, all, statement);
        add_statements(arena, &statement->body, all);
    }
}

IrStatements ir_all_statements(Arena *arena, const IrBlock *block) {
    IrStatements all = {ARENA_ARRAY(arena, IrStatement *, block->count), 0, block->count};
    add_statements(arena, block, &all);
    return all;
}
