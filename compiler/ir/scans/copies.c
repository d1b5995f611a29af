// When a draw leaves its loop, what the loop kept of it becomes a mere copy. Its readers are given
// the original, so that the copy is dead.
#include "ir/scans/plan.h"

typedef struct {
    IrPass pass;
    const IrVariable **originals; // by variable id
} Forwarding;

static const IrExpression *rewrite(IrPass *pass, const IrExpression *expression) {
    const IrVariable *original = expression->kind == IR_READ
                                     ? ((Forwarding *)pass)->originals[expression->variable->id]
                                     : NULL;
    expression = ir_rewrite_operands(pass, expression);
    if (original == NULL) {
        return expression;
    }
    IrExpression *read = arena_copy(pass->builder->arena, expression, 1, sizeof *read);
    read->variable = original;
    return read;
}

// A keep must read a variable of its own body.
static void replace(IrPass *pass, IrStatement *statement) {
    if (statement->kind != IR_KEEP) {
        ir_rewrite_statement(pass, statement);
    }
    ir_emit(pass->builder, *statement);
}

void scan_skip_copies(IrBuilder *builder) {
    const IrVariable **originals =
        ARENA_ARRAY(builder->arena, const IrVariable *, builder->model->variable_count);
    IrStatements all = ir_all_statements(builder->arena, &builder->model->body);
    VECTOR_EACH (each, &all) {
        const IrStatement *statement = *each;
        if (statement->kind == IR_FOLD) {
            originals[statement->variable->id] = NULL; // only its first state was a copy
        } else if (statement->kind == IR_DEFINE &&
                   statement->variable->origin == ORIGIN_TEMPORARY) {
            const IrVariable *read = ir_whole_read(statement->value, statement->indices);
            originals[statement->variable->id] =
                read != NULL && read->origin == ORIGIN_LATENT ? read : NULL;
        }
    }
    ir_pass_run(&(Forwarding){{builder, rewrite, replace}, originals}.pass);
}
