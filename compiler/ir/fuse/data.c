// Names the work on whole arrays that depends on no latent, so that a target does it only once. The
// arms of a choice are left alone, since what they compute may fail where they are not taken.
#include "ir/fuse/fuse.h"

typedef struct {
    IrPass pass;
    IrFacts facts;
    bool changed;
} Hoisting;

static bool is_work(const IrBuilder *builder, const IrExpression *expression) {
    bool computes = expression->kind == IR_APPLY && expression->primitive != PRIMITIVE_REAL &&
                    expression->primitive != PRIMITIVE_REAL_OF_BOOL;
    IrIndices scope = {builder->scope.items, builder->scope.count};
    bool is_whole =
        expression->kind == IR_REDUCE || (computes && ir_reads_any_index(expression, scope));
    return is_whole && expression->element == ELEMENT_REAL;
}

static const IrExpression *rewrite(IrPass *pass, const IrExpression *expression) {
    if (is_work(pass->builder, expression) && !ir_varies(expression)) {
        ((Hoisting *)pass)->changed = true;
        return ir_hoist(pass->builder, "data", expression);
    }
    return ir_is_lazy(expression) ? expression : ir_rewrite_operands(pass, expression);
}

static void replace(IrPass *pass, IrStatement *statement) {
    if (ir_is_outside_loops(pass->builder) &&
        ir_feeds_density(&((Hoisting *)pass)->facts, statement) &&
        (statement->kind != IR_DEFINE || statement->variable->varies)) {
        ir_rewrite_statement(pass, statement);
    }
    ir_emit(pass->builder, *statement);
}

bool ir_hoist_data(IrBuilder *builder) {
    Hoisting hoisting = {{builder, rewrite, replace}, .facts = ir_facts_find(builder)};
    ir_pass_run(&hoisting.pass);
    return hoisting.changed;
}
