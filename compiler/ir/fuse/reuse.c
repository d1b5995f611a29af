// Computes once a function or reduction of whole arrays that several statements of the density
// would compute. Densities are left in place, where a target can sum them in one call.
#include "ir/fuse/fuse.h"

typedef struct {
    IrPass pass;
    IrFacts facts;
    IrTable seen;
    bool repeats;
} Reusing;

// The expression as an array over the indices that it reads, or NULL if it is not worth a name.
static const IrExpression *as_array(IrBuilder *builder, const IrExpression *expression) {
    if (!ir_is_costly_node(expression) || expression->element != ELEMENT_REAL ||
        builder->scope.count == 0 || !ir_varies(expression) || ir_has_measure(expression)) {
        return NULL;
    }
    IrIndices indices = ir_free_indices(builder, IR_LIST(expression));
    return indices.count == 0 ? NULL : ir_array(builder->arena, indices, expression);
}

// The parts of a repeated expression are counted only once, since it will be computed once.
static const IrExpression *count_uses(IrPass *pass, const IrExpression *expression) {
    Reusing *reusing = (Reusing *)pass;
    const IrExpression *array = as_array(pass->builder, expression);
    if (array != NULL && ++ir_table_enter(pass->builder->arena, &reusing->seen, array)->uses > 1) {
        reusing->repeats = true;
    } else if (!ir_is_lazy(expression)) {
        ir_rewrite_operands(pass, expression);
    }
    return expression;
}

static bool is_repeated(Reusing *reusing, const IrExpression *expression) {
    IrBuilder *builder = reusing->pass.builder;
    const IrExpression *array = as_array(builder, expression);
    return array != NULL && ir_table_enter(builder->arena, &reusing->seen, array)->uses > 1;
}

static const IrExpression *rewrite(IrPass *pass, const IrExpression *expression) {
    if (ir_is_lazy(expression)) {
        return expression;
    }
    bool repeated = is_repeated((Reusing *)pass, expression);
    expression = ir_rewrite_operands(pass, expression);
    return repeated ? ir_hoist(pass->builder, "shared", expression) : expression;
}

// A definition of just the repeated expression serves as its name, unless it has one already.
static bool lends_name(Reusing *reusing, IrStatement *definition) {
    IrBuilder *builder = reusing->pass.builder;
    ir_bind(builder, definition->indices);
    bool lends =
        is_repeated(reusing, definition->value) &&
        ir_free_indices(builder, IR_LIST(definition->value)).count == definition->indices.count;
    if (lends) {
        const IrExpression *value = ir_rewrite_operands(&reusing->pass, definition->value);
        IrTableEntry *entry = ir_table_enter(builder->arena, &builder->temporaries,
                                             ir_array(builder->arena, definition->indices, value));
        definition->value = entry->variable == NULL
                                ? value
                                : ir_read_at(builder->arena, entry->variable, definition->indices);
        entry->variable = entry->variable == NULL ? definition->variable : entry->variable;
    }
    ir_unbind(builder, definition->indices);
    return lends;
}

static void replace(IrPass *pass, IrStatement *statement) {
    Reusing *reusing = (Reusing *)pass;
    if (ir_is_outside_loops(pass->builder) && ir_feeds_density(&reusing->facts, statement) &&
        (statement->kind != IR_DEFINE || !lends_name(reusing, statement))) {
        ir_rewrite_statement(pass, statement);
    }
    ir_emit(pass->builder, *statement);
}

bool ir_reuse_arrays(IrBuilder *builder) {
    Reusing reusing = {{builder, count_uses, replace}, .facts = ir_facts_find(builder)};
    VECTOR_EACH (statement, &builder->model->body) {
        if (ir_feeds_density(&reusing.facts, statement)) {
            ir_rewrite_statement(&reusing.pass, statement);
        }
    }
    if (reusing.repeats) {
        reusing.pass.rewrite = rewrite;
        ir_pass_run(&reusing.pass);
    }
    return reusing.repeats;
}
