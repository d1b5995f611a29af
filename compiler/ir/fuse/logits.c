// Turns `Bernoulli(probs=sigmoid(x))` into `Bernoulli(logits=x)`, which saves an exponential and
// keeps its digits where the probability would round to 1.
#include "ir/fuse/fuse.h"

typedef struct {
    IrPass pass;
    IrFacts facts;
    bool has_link;
} Linking;

static bool takes_chance(const IrExpression *expression) {
    return expression->kind == IR_LAW && family_is(expression->family, "Bernoulli", "probs");
}

static bool find_link(const IrExpression *expression, void *context) {
    Linking *linking = context;
    if (takes_chance(expression)) {
        if (linking->facts.by_variable == NULL) {
            linking->facts = ir_facts_find(linking->pass.builder);
        }
        linking->has_link |=
            ir_want_link(&linking->facts, PRIMITIVE_SIGMOID, expression->operands.items[0]);
    }
    return true;
}

static const IrExpression *rewrite(IrPass *pass, const IrExpression *expression) {
    Arena *arena = pass->builder->arena;
    expression = ir_rewrite_operands(pass, expression);
    if (!takes_chance(expression)) {
        return expression;
    }
    const IrExpression *logit = ir_under_link(arena, &((Linking *)pass)->facts, PRIMITIVE_SIGMOID,
                                              expression->operands.items[0]);
    return logit != NULL ? ir_law(arena, family_next_variant(expression->family), IR_LIST(logit))
                         : expression;
}

static void replace(IrPass *pass, IrStatement *statement) {
    ir_rewrite_statement(pass, statement);
    ir_split_link(pass->builder, &((Linking *)pass)->facts, "logit", statement);
    ir_emit(pass->builder, *statement);
}

bool ir_take_logits(IrBuilder *builder) {
    Linking linking = {.pass = {builder, rewrite, replace}};
    VECTOR_EACH (statement, &builder->model->body) {
        ir_walk_statement(statement, find_link, &linking);
    }
    if (linking.has_link) {
        ir_pass_run(&linking.pass);
    }
    return linking.has_link;
}
