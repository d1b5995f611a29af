// `log_lik`, as the one vector that loo and ArviZ read. The terms of several observations follow
// one another, and those with several axes come row by row.
#include "renderers/stan/printer.h"

void stan_mark_joined(Printer *printer) {
    VECTOR_EACH (part, &printer->model->generated) {
        if (part->kind == GENERATE_LOG_LIK && part->variable != printer->model->log_lik) {
            stan_storage(printer, part->variable)->is_joined = true;
        }
    }
}

bool stan_needs_join(const Printer *printer) {
    const IrModel *model = printer->model;
    return model->log_lik != NULL && model->generated.items[0].variable != model->log_lik;
}

// Where the terms of that part end, if they start after `start`.
static const IrExpression *end_of(Printer *printer, const IrExpression *start, QiecShape shape) {
    Arena *arena = printer->arena;
    const IrExpression *size = ir_integer(arena, 1);
    for (size_t i = 0; i < shape.rank; i++) {
        size = IR_APPLY_TO(arena, MULTIPLY, size, ir_extent(arena, printer->model, shape.items[i]));
    }
    return IR_APPLY_TO(arena, ADD, start, size);
}

void stan_declare_log_lik(Printer *printer) {
    const IrExpression *size = ir_integer(printer->arena, 0);
    VECTOR_EACH (part, &printer->model->generated) {
        if (part->kind == GENERATE_LOG_LIK) {
            size = end_of(printer, size, part->variable->shape);
            slicer_want_variable(&printer->slicer, part->variable);
        }
    }
    writer_line(printer->writer, "vector[%s] %s;", stan_term(printer, size, NULL).code.text,
                stan_storage(printer, printer->model->log_lik)->name);
}

// A vector is copied whole, and anything else entry by entry.
static void write_part(Printer *printer, const IrVariable *part, const char *filled) {
    const char *all = stan_storage(printer, printer->model->log_lik)->name;
    const char *name = stan_storage(printer, part)->name;
    if (part->shape.rank == 1) {
        const char *size = stan_extent(printer, part->shape.items[0]).text;
        writer_line(printer->writer, "%s[(%s + 1):(%s + %s)] = %s;", all, filled, filled, size,
                    name);
        writer_line(printer->writer, "%s += %s;", filled, size);
        return;
    }
    Buffer subscripts = {.arena = printer->arena};
    for (size_t i = 0; i < part->shape.rank; i++) {
        const char *index = stan_fresh_name(printer, "at");
        stan_open_loop(printer, index, part->shape.items[i]);
        buffer_format(&subscripts, "%s%s%s", i == 0 ? "[" : ", ", index,
                      i + 1 == part->shape.rank ? "]" : "");
    }
    writer_line(printer->writer, "%s += 1;", filled);
    writer_line(printer->writer, "%s[%s] = %s%s;", all, filled, name, buffer_text(&subscripts));
    stan_close_loops(printer, part->shape.rank);
}

void stan_fill_log_lik(Printer *printer) {
    const char *filled = stan_fresh_name(printer, "filled");
    writer_line(printer->writer, "int %s = 0;", filled);
    VECTOR_EACH (part, &printer->model->generated) {
        if (part->kind == GENERATE_LOG_LIK) {
            write_part(printer, part->variable, filled);
        }
    }
}
