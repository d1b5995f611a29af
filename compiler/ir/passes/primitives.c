// Writes out from its definition each primitive that the target lacks. A definition may use others
// that it lacks too, so the pass is run until it changes nothing.
#include "ir/laws/law.h"
#include "ir/pass.h"

typedef struct {
    IrPass pass;
    const IrProfile *profile;
    const Formula *definitions[PRIMITIVE_COUNT]; // of entrywise primitives, once parsed
    bool expanded;
} Expansion;

// NULL if the target has the primitive, or after a refusal.
static const Formula *definition(Expansion *expansion, Primitive primitive,
                                 IrExpressions operands) {
    IrBuilder *builder = expansion->pass.builder;
    if (expansion->profile->has_primitive(primitive)) {
        return NULL;
    }
    const Formula *formula = expansion->definitions[primitive];
    if (formula == NULL) {
        formula = formula_of_primitive(builder->arena, primitive,
                                       ir_argument_types(builder->arena, operands));
    }
    if (formula == NULL) {
        const char *spelling = primitive_info(primitive)->spelling;
        ir_refuse(builder, text_format(builder->arena, "primitive:%s", spelling),
                  "`%s` needs `%s`, which %s does not have; write it with other functions, or "
                  "choose another target",
                  builder->subject, spelling, expansion->profile->name);
        return NULL;
    }
    expansion->definitions[primitive] = primitive_is_entrywise(primitive) ? formula : NULL;
    expansion->expanded = true;
    return formula;
}

static const IrExpression *rewrite(IrPass *pass, const IrExpression *expression) {
    expression = ir_rewrite_operands(pass, expression);
    if (expression->kind != IR_APPLY && expression->kind != IR_REDUCE) {
        return expression;
    }
    const Formula *formula =
        definition((Expansion *)pass, expression->primitive, expression->operands);
    return formula == NULL
               ? expression
               : ir_instantiate(pass->builder, formula, expression->operands, (IrIndices){0});
}

static void replace(IrPass *pass, IrStatement *statement) {
    IrBuilder *builder = pass->builder;
    ir_rewrite_statement(pass, statement);
    const Formula *formula =
        statement->kind == IR_TRANSFORM
            ? definition((Expansion *)pass, statement->primitive, statement->values)
            : NULL;
    if (formula != NULL) {
        IrIndices row = ir_new_indices(builder, ir_trailing_shape(statement));
        statement->indices = ir_indices_join(builder->arena, statement->indices, row);
        ir_bind(builder, statement->indices);
        statement->value = ir_instantiate(builder, formula, statement->values, row);
        ir_unbind(builder, statement->indices);
        statement->kind = IR_DEFINE;
        statement->values = (IrExpressions){0};
    }
    ir_emit(builder, *statement);
}

bool ir_expand_primitives(IrBuilder *builder, const IrProfile *profile) {
    Expansion expansion = {.pass = {builder, rewrite, replace}, .profile = profile};
    ir_pass_run(&expansion.pass);
    return expansion.expanded;
}
