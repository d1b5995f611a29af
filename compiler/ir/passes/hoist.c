// Moves a reduction out of the indices that it does not read. In `x[n] / sum(m: x[m])`, a loop
// would otherwise take the sum again for every n.
#include "ir/pass.h"

static const IrExpression *rewrite(IrPass *pass, const IrExpression *expression) {
    IrBuilder *builder = pass->builder;
    if (expression->kind != IR_REDUCE) {
        return ir_rewrite_operands(pass, expression);
    }
    IrIndices read = ir_free_indices(builder, IR_LIST(expression));
    if (read.count == builder->scope.count) {
        return ir_rewrite_operands(pass, expression);
    }
    // What lies inside is judged by the indices that will be around it.
    IrScope around = builder->scope;
    builder->scope = (IrScope){0};
    ir_bind(builder, read);
    const IrExpression *hoisted = ir_hoist(builder, primitive_info(expression->primitive)->spelling,
                                           ir_rewrite_operands(pass, expression));
    builder->scope = around;
    return hoisted;
}

void ir_hoist_reductions(IrBuilder *builder) {
    ir_pass_run(&(IrPass){.builder = builder, .rewrite = rewrite});
}
