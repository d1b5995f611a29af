// Samples and observations.
#include <string.h>

#include "ir/laws/law.h"
#include "ir/lower/bounds.h"
#include "ir/lower/lowering.h"

const IrExpression *lower_law(Lowerer *lowerer, const QiecDraw *draw, IrIndices plate) {
    const IrExpression **arguments =
        ARENA_ARRAY(lowerer->builder->arena, const IrExpression *, draw->arguments.count);
    for (size_t i = 0; i < draw->arguments.count; i++) {
        const FamilyParameter *parameter = &draw->family->parameters[i];
        const QiecValue *argument = draw->arguments.items[i];
        size_t plated = argument->type->shape.rank - strlen(parameter->axes);
        arguments[i] = lower_rest(lowerer, argument,
                                  ir_indices_slice(plate, plate.count - plated, plate.count));
        IrRange allowed = ir_constraint_range(parameter->constraint);
        ir_require_interval(lowerer->builder, arguments[i], allowed.low, allowed.high);
    }
    return ir_law(lowerer->builder->arena, draw->family,
                  (IrExpressions){arguments, draw->arguments.count});
}

void lower_sample(Lowerer *lowerer, const QiecTerm *term) {
    IrBuilder *builder = lowerer->builder;
    const QiecDraw *draw = term->sample;
    const QiecVariable *source = term->variable;
    IrIndices plate = ir_new_indices(builder, draw->plate);
    ir_bind(builder, plate);
    const IrExpression *law = lower_law(lowerer, draw, plate);
    const IrVariable *variable =
        ir_declare(builder, (IrName){source->name, source->doc, ORIGIN_LATENT}, law->element,
                   source->type->shape, true);
    IrSupport support = ir_law_support(builder, law, ir_view(builder, variable, plate));
    ir_unbind(builder, plate);
    ir_emit(builder, (IrStatement){.kind = IR_SAMPLE,
                                   .doc = source->doc,
                                   .variable = variable,
                                   .indices = plate,
                                   .label = source->name,
                                   .support = support,
                                   .batch_rank = draw->batch_rank,
                                   .law = law});
    lowerer->slots[source->slot].view = ir_view(builder, variable, (IrIndices){0});
}

static bool has_options(const QiecObserveOptions *options) {
    return options->truncate_lower != NULL || options->truncate_upper != NULL ||
           options->censor != NULL || options->weights != NULL;
}

void lower_observe(Lowerer *lowerer, const QiecTerm *term) {
    IrBuilder *builder = lowerer->builder;
    const QiecObserve *observe = term->observe;
    const QiecDraw *draw = &observe->draw;
    IrIndices plate = lower_rows(lowerer, draw->plate, observe->via);
    ir_bind(builder, plate);
    const IrExpression *law = lower_law(lowerer, draw, plate);
    const IrExpression *point = lower_rest(lowerer, observe->value, plate);
    const IrExpression *log_term = NULL;
    IrSupport truncation = {0};
    if (has_options(&observe->options)) {
        log_term = lower_options(lowerer, &observe->options, law, point,
                                 ir_indices_slice(plate, 0, draw->batch_rank), &truncation);
    } else {
        bool within = !lowerer->is_collecting &&
                      ir_require_support(builder, point, ir_law_support(builder, law, point));
        if (lowerer->marginal != NULL) {
            log_term = within ? lower_density_within(lowerer, law, point)
                              : ir_measure(builder->arena, MEASURE_LOG_DENSITY, law, point);
        }
    }
    ir_unbind(builder, plate);
    if (log_term != NULL) {
        size_t note = lower_note(
            lowerer, (IrStatement){
                         .label = observe->label,
                         .indices = plate,
                         .value = log_term,
                         .values = {arena_copy(builder->arena, &point, 1, sizeof point), 1},
                         .support = truncation,
                         .batch_rank = draw->batch_rank,
                         .law = law,
                         .note = {NOTE_OBSERVATION, .is_weighted = observe->options.weights != NULL,
                                  .is_censored = observe->options.censor != NULL}});
        const IrExpression *key =
            lower_add(lowerer, (IrName){.text = observe->label}, plate, observe->via, log_term);
        if (key != NULL) {
            lowerer->notes.items[note].key = key;
        }
        return;
    }
    ir_emit(builder, (IrStatement){.kind = IR_OBSERVE,
                                   .indices = plate,
                                   .value = point,
                                   .label = observe->label,
                                   .batch_rank = draw->batch_rank,
                                   .law = law});
}
