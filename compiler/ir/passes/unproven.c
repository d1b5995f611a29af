// Marks the reads whose subscripts range analysis cannot show to be in range.
#include "ir/pass.h"
#include "ir/range.h"

typedef struct {
    IrPass pass;
    IrRanges ranges;
} Marking;

static const IrExpression *rewrite(IrPass *pass, const IrExpression *expression) {
    expression = ir_rewrite_operands(pass, expression);
    if (expression->kind != IR_READ) {
        return expression;
    }
    bool unproven = false;
    for (size_t i = 0; !unproven && i < expression->operands.count; i++) {
        IrRange range = ir_range(&((Marking *)pass)->ranges, expression->operands.items[i]);
        unproven = !ir_range_fits(range, expression->variable->shape.items[i]);
    }
    if (unproven == expression->unproven) {
        return expression;
    }
    IrExpression *marked = arena_copy(pass->builder->arena, expression, 1, sizeof *marked);
    marked->unproven = unproven;
    return marked;
}

void ir_mark_unproven(IrBuilder *builder) {
    Marking marking = {.pass = {.builder = builder, .rewrite = rewrite},
                       .ranges = ir_ranges_find(builder->arena, builder->model)};
    ir_pass_run(&marking.pass);
}
