#include "renderers/stan/interface.h"

#include "renderers/stan/printer.h"

static StanVariable declared(const Printer *printer, const IrVariable *variable,
                             const char *source) {
    const Storage *storage = stan_storage(printer, variable);
    return (StanVariable){storage->name, source, variable, .dense_rank = storage->dense_rank};
}

StanVariables stan_interface(Arena *arena, const IrModel *model) {
    Printer printer = {.arena = arena, .model = model};
    stan_plan_storage(&printer);
    StanVariables variables = {0};
    VECTOR_EACH (extent, &model->extents) {
        VECTOR_PUSH(arena, &variables,
                    declared(&printer, extent->variable, extent->variable->name));
    }
    VECTOR_EACH (input, &model->inputs) {
        VECTOR_PUSH(arena, &variables, declared(&printer, input->variable, input->variable->name));
    }
    VECTOR_EACH (sample, &model->body) {
        if (sample->kind == IR_SAMPLE) {
            const char *site =
                sample->respelled_from != NULL ? sample->respelled_from : sample->label;
            VECTOR_PUSH(arena, &variables, declared(&printer, sample->variable, site));
        }
    }
    Outputs outputs = stan_plan_outputs(&printer);
    if (stan_needs_join(&printer)) {
        StanVariable terms = declared(&printer, model->log_lik, model->log_lik->name);
        terms.is_generated = true;
        VECTOR_PUSH(arena, &variables, terms);
    }
    VECTOR_EACH (output, &outputs) {
        VECTOR_PUSH(arena, &variables,
                    (StanVariable){output->name, output->source->name, output->source,
                                   .is_generated = true});
    }
    return variables;
}
