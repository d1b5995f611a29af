// The catalogue's families as Church's draws. Church has no distribution objects, so data is scored
// by a `factor` of a density that the output itself holds.
#include "renderers/church/renderer.h"
#include "renderers/common/native.h"

// The patterns take the family's arguments in order, and a score then takes its point.
typedef struct {
    const char *name, *keywords; // see native.h
    const char *draw;
    const char *score; // NULL to have it written out from the catalogue
} NativeFamily;

// webchurch's `binomial` is left out, since its score is an approximation.
static const NativeFamily FAMILIES[] = {
    {"Normal", .draw = "(gaussian $1 $2)", .score = "(qvr-normal-score $3 $1 $2)"},
    {"Exponential", .draw = "(exponential $1)"},
    {"Gamma", .draw = "(gamma $1 (/ 1.0 $2))"},
    {"Chi2", .draw = "(gamma (/ $1 2.0) 2.0)"},
    {"Uniform", .draw = "(uniform $1 $2)"},
    {"Beta", .draw = "(beta $1 $2)"},

    {"Bernoulli", "probs", .draw = "(flip $1)"},
    {"Bernoulli", "logits", .draw = "(= (qvr-draw-class (list 0.0 $1)) 1)"},
    {"Categorical", "probs", .draw = "(qvr-discrete $1)"},
    {"Categorical", "logits", .draw = "(qvr-draw-class $1)"},
    {"Poisson", .draw = "(qvr-poisson $1)"},

    {"Dirichlet", .draw = "(dirichlet $1)"},
    {"MultivariateNormal", "scale_tril", .draw = "(qvr-draw-normals $1 $2)"},
    {"MultivariateNormal", "covariance_matrix", .draw = "(qvr-draw-normals $1 (qvr-cholesky $2))"},
};

static const NativeFamily *native_family(const Family *family) {
    return NATIVE_ROW(family, FAMILIES);
}

bool church_has_family(const Family *family, IrMeasure measure) {
    const NativeFamily *native = native_family(family);
    return measure == MEASURE_LOG_DENSITY && native != NULL && native->score != NULL;
}

bool church_has_site(const IrStatement *site, const IrRanges *ranges) {
    (void)ranges;
    return site->kind == IR_SAMPLE ? native_family(site->law->family) != NULL
                                   : church_has_family(site->law->family, MEASURE_LOG_DENSITY);
}

// webchurch's `poisson` draws too low above a rate of 10, and no score would correct that.
bool church_has_draw(const Family *family) {
    return native_family(family) != NULL && !family_is(family, "Poisson", NULL);
}

Code church_measure(ScalarPrinter *printer, const IrExpression *measure) {
    const IrExpression *law = measure->operands.items[0];
    Code *operands = ARENA_ARRAY(printer->arena, Code, law->operands.count + 1);
    operands[law->operands.count] = scalar_print(printer, measure->operands.items[1]);
    for (size_t i = 0; i < law->operands.count; i++) {
        operands[i] = scalar_print(printer, law->operands.items[i]);
    }
    return code_fill(printer->arena, native_family(law->family)->score, operands);
}

// webchurch takes a scale of 0 for a constant, and draws from a gamma of any shape.
Code church_draw(FunctionalPrinter *printer, const IrStatement *site) {
    Arena *arena = printer->scalar.arena;
    const IrExpression *law = site->law;
    Code *arguments = functional_print_each(printer, law->operands);
    for (size_t i = 0; i < law->operands.count; i++) {
        const IrExpression *argument = law->operands.items[i];
        if (law->family->parameters[i].constraint == CONSTRAINT_POSITIVE &&
            argument->kind != IR_ARRAY &&
            !ir_range_is_above(ir_range(&printer->ranges, argument), 0, true)) {
            arguments[i] = CODE_FILL(arena, "(qvr-positive $1)", arguments[i]);
        }
    }
    return code_fill(arena, native_family(law->family)->draw, arguments);
}

Code church_weigh(FunctionalPrinter *printer, const IrStatement *statement) {
    Arena *arena = printer->scalar.arena;
    const IrExpression *total = statement->value;
    if (statement->kind == IR_OBSERVE) {
        total = ir_measure(arena, MEASURE_LOG_DENSITY, statement->law, total);
    }
    for (size_t i = statement->indices.count; i-- > 0;) {
        total = ir_reduce(arena, PRIMITIVE_SUM, statement->indices.items[i], total);
    }
    return CODE_FILL(arena, "(factor $1)", functional_print(printer, total));
}
