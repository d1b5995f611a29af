// Lowers a family's recipe. Its noise becomes draws from a few families that every library has.
#include "ir/laws/law.h"
#include "ir/laws/missing.h"
#include "ir/lower/lowering.h"

typedef struct {
    Lowerer lowerer;
    IrIndices rows;
    size_t noise_count;
} Cooking;

// The standard normal between `low` and `high` whose share of their mass is x, by Newton's method
// on log_ndtr. That is concave, so the steps climb to the root from the start, which is below it.
static const char TRUNCATED_NORMAL_QUANTILE[] =
    "side = select(low > -high, -1, 1);"
    "first = min(side * low, side * high); last = max(side * low, side * high);"
    "goal = logsumexp([log1p(-x) + log_ndtr(max(first, -1e8)), log(x) + log_ndtr(min(last, 40))]);"
    "root = repeat k : 40 from t = -sqrt(-2 * min(goal, -0.01)) in"
    "    (below = log_ndtr(t); t - (below - goal) * exp(below + square(t) / 2) * sqrt(2 * pi));"
    "side * min(max(root, first), last)";

// Draws at each position of the indices, and gives the draw there.
static const IrExpression *sample(Cooking *cooking, const char *name, IrIndices indices,
                                  QiecShape event, const char *family, IrExpressions arguments) {
    IrBuilder *builder = cooking->lowerer.builder;
    Arena *arena = builder->arena;
    const IrExpression *law = ir_law(arena, family_find(family), arguments);
    const IrVariable *variable =
        ir_declare(builder, (IrName){name, .origin = ORIGIN_LATENT}, law->element,
                   qiec_shape_join(arena, ir_indices_shape(arena, indices), event), true);
    const IrExpression *drawn = ir_view(builder, variable, indices);
    const char *label = text_format(arena, "%s@%zu", name, ++cooking->noise_count);
    IrSupport support = ir_law_support(builder, law, drawn);
    ir_emit(builder, (IrStatement){.kind = IR_SAMPLE,
                                   .variable = variable,
                                   .indices = indices,
                                   .label = label,
                                   .address = label,
                                   .support = support,
                                   .batch_rank = indices.count,
                                   .law = law});
    return drawn;
}

// Libraries may draw the lower end itself, whose log is infinite.
static const IrExpression *uniform(Cooking *cooking, const char *name, IrIndices indices) {
    Arena *arena = cooking->lowerer.builder->arena;
    return sample(cooking, name, indices, (QiecShape){0}, "Uniform",
                  IR_LIST(ir_real(arena, 1e-30), ir_real(arena, 1)));
}

// A gamma draw of a small shape underflows, so it is boosted by 1 and scaled back in log space.
static const IrExpression *log_gamma(Cooking *cooking, IrIndices indices,
                                     const IrExpression *shape) {
    Arena *arena = cooking->lowerer.builder->arena;
    const IrExpression *one = ir_real(arena, 1);
    const IrExpression *boosted = sample(cooking, "boosted", indices, (QiecShape){0}, "Gamma",
                                         IR_LIST(IR_APPLY_TO(arena, ADD, shape, one), one));
    const IrExpression *share = IR_APPLY_TO(arena, LOG, uniform(cooking, "share", indices));
    return IR_APPLY_TO(arena, ADD, IR_APPLY_TO(arena, LOG, boosted),
                       IR_APPLY_TO(arena, DIVIDE, share, shape));
}

static const IrExpression *entrywise_noise(Cooking *cooking, const RecipeStep *step,
                                           IrIndices indices, IrExpressions operands) {
    IrBuilder *builder = cooking->lowerer.builder;
    Arena *arena = builder->arena;
    const char *name = step->variable->name;
    const QiecShape scalar = {0};
    switch (step->noise) {
    case NOISE_NORMAL:
        return sample(cooking, name, indices, scalar, "Normal",
                      IR_LIST(operands.items[0], ir_real(arena, 1)));
    case NOISE_TRUNCATED_NORMAL:
        return ir_law_formula(builder, ir_law(arena, family_find("Uniform"), operands),
                              TRUNCATED_NORMAL_QUANTILE, uniform(cooking, "share", indices));
    case NOISE_LOG_GAMMA:
        return log_gamma(cooking, indices, operands.items[0]);
    case NOISE_POISSON:
        return sample(cooking, name, indices, scalar, "Poisson", operands);
    case NOISE_BINOMIAL:
        return sample(
            cooking, name, indices, scalar, "Binomial",
            IR_LIST(ir_convert(arena, operands.items[0], ELEMENT_INT), operands.items[1]));
    case NOISE_UNIFORM:
    case NOISE_CATEGORICAL:
    case NOISE_MULTINOMIAL:
    case NOISE_CORRELATION_FACTOR:
        break;
    }
    return uniform(cooking, name, indices);
}

// Some libraries take weights as they are.
static const IrExpression *shares_of(Cooking *cooking, const IrExpression *weights) {
    IrBuilder *builder = cooking->lowerer.builder;
    Arena *arena = builder->arena;
    const IrExpression *weight = ir_array_body(weights);
    const IrExpression *total = ir_hoist(
        builder, "total", ir_reduce(arena, PRIMITIVE_SUM, weights->indices.items[0], weight));
    return ir_array(arena, weights->indices, IR_APPLY_TO(arena, DIVIDE, weight, total));
}

static const IrExpression *whole_noise(Cooking *cooking, const RecipeStep *step,
                                       const IrExpression *const *operands) {
    Arena *arena = cooking->lowerer.builder->arena;
    const char *name = step->variable->name;
    QiecShape event = step->variable->type->shape;
    if (step->noise == NOISE_CATEGORICAL) {
        return sample(cooking, name, cooking->rows, event, "Categorical",
                      IR_LIST(shares_of(cooking, operands[0])));
    }
    if (step->noise == NOISE_MULTINOMIAL) {
        return sample(
            cooking, name, cooking->rows, event, "Multinomial",
            IR_LIST(ir_convert(arena, operands[0], ELEMENT_INT), shares_of(cooking, operands[1])));
    }
    return sample(cooking, name, cooking->rows, event, "LKJCholesky", IR_LIST(operands[0]));
}

static const IrExpression *noise(Cooking *cooking, const RecipeStep *step) {
    Lowerer *lowerer = &cooking->lowerer;
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    const IrExpression **operands = ARENA_ARRAY(arena, const IrExpression *, step->operands.count);
    for (size_t i = 0; i < step->operands.count; i++) {
        operands[i] = lower_binding(lowerer, step->operands.items[i], ir_temporary("operand")).view;
    }
    if (step->noise >= NOISE_CATEGORICAL) {
        return whole_noise(cooking, step, operands);
    }
    IrIndices own = ir_new_indices(builder, step->variable->type->shape);
    for (size_t i = 0; i < step->operands.count; i++) {
        if (operands[i]->kind == IR_ARRAY) {
            operands[i] = ir_entry(arena, operands[i], ir_positions(arena, own));
        }
    }
    ir_bind(builder, own);
    const IrExpression *entry =
        entrywise_noise(cooking, step, ir_indices_join(arena, cooking->rows, own),
                        (IrExpressions){operands, step->operands.count});
    ir_unbind(builder, own);
    return ir_array(arena, own, entry);
}

static Binding run_step(Cooking *cooking, const RecipeStep *step) {
    Lowerer *lowerer = &cooking->lowerer;
    Arena *arena = lowerer->builder->arena;
    IrName name = ir_temporary(step->variable->name);
    if (!step->is_random) {
        return lower_binding(lowerer, step->operands.items[0], name);
    }
    const IrExpression *drawn = noise(cooking, step);
    const IrExpression *entry =
        ir_convert(arena, ir_array_body(drawn), step->variable->type->element);
    return (Binding){
        .view = lower_keep(lowerer, ir_array(arena, ir_array_indices(drawn), entry), name)};
}

const IrExpression *ir_write_draw(IrBuilder *builder, const IrExpression *law, QiecShape event,
                                  IrIndices rows) {
    Arena *arena = builder->arena;
    size_t count = law->operands.count;
    const QiecType **types = ARENA_ARRAY(arena, const QiecType *, count + 1);
    const QiecType *const *parameter_types = ir_argument_types(arena, law->operands);
    for (size_t i = 0; i <= count; i++) {
        types[i] = i < count ? parameter_types[i] : qiec_tensor_type(arena, law->element, event);
    }
    const Recipe *recipe = recipe_of_family(arena, law->family, types);
    Cooking cooking = {
        .lowerer = {.builder = builder,
                    .in_formula = true,
                    .slots = ARENA_ARRAY(arena, Binding, recipe->formula.slot_count)},
        .rows = rows};
    for (size_t i = 0; i < rows.count; i++) {
        VECTOR_PUSH(arena, &cooking.lowerer.binders, rows.items[i]);
    }
    for (size_t i = 0; i < count; i++) {
        cooking.lowerer.slots[i].view = law->operands.items[i];
    }
    VECTOR_EACH (step, &recipe->steps) {
        Binding binding = run_step(&cooking, step);
        cooking.lowerer.slots[step->variable->slot] = binding;
    }
    return lower_rest(&cooking.lowerer, recipe->formula.body, (IrIndices){0});
}
