// Cuts an expression that is higher than IR_MOST_HEIGHT into temporaries. The order of its
// operations stays as it is, and so does its rounding.
#include "ir/pass.h"

// An array, a law and a measure can stand on one another, and only the last can be moved.
enum { MOST_MOVABLE_HEIGHT = IR_MOST_HEIGHT - 3 };

typedef struct {
    IrPass pass;
    size_t tallest; // among the operands rewritten so far of the expression at hand
    size_t depth;
} Splitting;

static const IrExpression *rewrite(IrPass *pass, const IrExpression *expression) {
    Splitting *splitting = (Splitting *)pass;
    size_t siblings = splitting->tallest;
    splitting->tallest = 0;
    splitting->depth++;
    expression = ir_rewrite_operands(pass, expression);
    splitting->depth--;
    size_t height = splitting->tallest + 1;
    if (height >= MOST_MOVABLE_HEIGHT && splitting->depth > 0 && expression->kind != IR_ARRAY &&
        expression->kind != IR_LAW) {
        expression = ir_hoist(pass->builder, "part", expression);
        height = 2;
    }
    splitting->tallest = height > siblings ? height : siblings;
    return expression;
}

void ir_split_deep(IrBuilder *builder) {
    Splitting splitting = {.pass = {.builder = builder, .rewrite = rewrite}};
    ir_pass_run(&splitting.pass);
}
