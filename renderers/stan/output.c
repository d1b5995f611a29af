// The `generated quantities` block. A saved let is there under its own name, and a returned `v` as
// `v_value`. Whatever else they need is local to an inner block, and so stays out of the draws.
#include "renderers/stan/printer.h"

// Whether the block computes it. Anything else is in sight already, and is copied.
static bool is_computed(const IrVariable *variable) {
    return variable->varies && variable->origin != ORIGIN_LATENT;
}

static void add_output(Printer *printer, Outputs *outputs, const IrVariable *source,
                       const char *name) {
    stan_storage(printer, source)->is_output = true;
    VECTOR_PUSH(printer->arena, outputs, (Output){source, name, .is_copy = !is_computed(source)});
}

static const char *suffixed(Printer *printer, const char *name, const char *suffix) {
    return stan_fresh_name(printer, text_format(printer->arena, "%s_%s", name, suffix));
}

Outputs stan_plan_outputs(Printer *printer) {
    const IrModel *model = printer->model;
    Outputs outputs = {0};
    stan_mark_joined(printer);
    VECTOR_EACH (saved, &model->saved) {
        const IrVariable *variable = *saved;
        Storage *storage = stan_storage(printer, variable);
        // A latent is in the draws as it is, and an input cannot give up its name.
        bool is_let = variable->origin == ORIGIN_LET || variable->origin == ORIGIN_TEMPORARY;
        if (is_let && !storage->is_output && !storage->is_joined) {
            add_output(printer, &outputs, variable, storage->name);
            storage->name =
                variable->varies ? storage->name : suffixed(printer, storage->name, "data");
        }
    }
    VECTOR_EACH (result, &model->results) {
        const Storage *storage = stan_storage(printer, result->variable);
        if (!storage->is_output) {
            add_output(printer, &outputs, result->variable,
                       suffixed(printer, storage->name, "value"));
        }
    }
    return outputs;
}

Draws stan_list_draws(Printer *printer, const Outputs *outputs) {
    Draws draws = {0};
    VECTOR_EACH (statement, &printer->model->body) {
        if (statement->kind == IR_SAMPLE) {
            const IrVariable *latent = statement->variable;
            draws_add(printer->arena, &draws, stan_storage(printer, latent)->name, latent->shape);
        }
    }
    VECTOR_EACH (output, outputs) {
        draws_add(printer->arena, &draws, output->name, output->source->shape);
    }
    VECTOR_EACH (input, &printer->model->inputs) {
        if (input->role == ROLE_OBSERVATION) {
            const IrVariable *seen = input->variable;
            draws_add(printer->arena, &draws, printer->model->variable_names[seen->id],
                      seen->shape);
        }
    }
    return draws;
}

static bool declares_only_outputs(const Printer *printer, const IrStatement *definition) {
    VECTOR_EACH (inner, &definition->body) {
        if (inner->kind == IR_KEEP && !stan_storage(printer, inner->variable)->is_output) {
            return false;
        }
    }
    const Storage *storage = stan_storage(printer, definition->variable);
    return storage->is_output || storage->is_inlined;
}

// Writes the definitions with nothing around them. False if that declared more than outputs.
static bool write_in_the_open(Printer *printer, const Slice *slice) {
    size_t variables_before = printer->storage.count;
    VECTOR_EACH (definition, &slice->definitions) {
        if (!declares_only_outputs(printer, *definition)) {
            return false;
        }
        stan_write_definition(printer, *definition, true);
    }
    return printer->storage.count == variables_before;
}

static void write_in_a_block(Printer *printer, const Outputs *outputs, const Slice *slice) {
    VECTOR_EACH (output, outputs) {
        if (!output->is_copy) {
            stan_introduce(printer, output->source->span, output->source->doc);
            stan_declare(printer, output->source);
        }
    }
    printer->outputs_are_declared = true;
    writer_open(printer->writer, "{");
    VECTOR_EACH (definition, &slice->definitions) {
        bool is_local = !stan_storage(printer, (*definition)->variable)->is_output;
        stan_write_definition(printer, *definition, is_local);
    }
    if (stan_needs_join(printer)) {
        stan_fill_log_lik(printer);
    }
    writer_close(printer->writer, "}");
}

static void write_copy(Printer *printer, const Output *output) {
    Storage *storage = stan_storage(printer, output->source);
    const char *source = storage->name;
    storage->name = output->name;
    const char *declaration = stan_declaration(printer, output->source, SUPPORT_INTERVAL, "");
    storage->name = source;
    writer_line(printer->writer, "%s = %s;", declaration, source);
}

void stan_write_outputs(Printer *printer, const Outputs *outputs) {
    VECTOR_EACH (output, outputs) {
        if (!output->is_copy) {
            stan_storage(printer, output->source)->name = output->name;
            slicer_want_variable(&printer->slicer, output->source);
        }
    }
    if (stan_needs_join(printer)) {
        stan_declare_log_lik(printer);
    }
    Slice slice = slicer_take(&printer->slicer);
    Writer untouched = *printer->writer;
    size_t untouched_size = untouched.out->size;
    if (stan_needs_join(printer) || !write_in_the_open(printer, &slice)) {
        *printer->writer = untouched;
        buffer_truncate(untouched.out, untouched_size);
        write_in_a_block(printer, outputs, &slice);
    }
    VECTOR_EACH (output, outputs) {
        if (output->is_copy) {
            write_copy(printer, output);
        }
    }
}
