// WebPPL compiles each statement into a function inside the one before it, and runs out of stack at
// some hundreds. So a long model checks its inputs from one table, and runs its body in parts:
//
//     var part$1 = (function() { ...; return [mu, scale]; })();
//     var mu = part$1[0];
#include "renderers/webppl/renderer.h"

enum { MOST_SEPARATE_INPUTS = 32, LONGEST_WHOLE_BODY = 100, STATEMENTS_IN_A_PART = 50 };

// Whether checking it gives it back as it was.
static bool is_only_checked(const IrInput *input) {
    return !input->shareable && input->variable->element != ELEMENT_BOOL;
}

static void write_table(FunctionalPrinter *printer) {
    writer_open(&printer->writer, "qvr_check_inputs([");
    VECTOR_EACH (input, &printer->scalar.model->inputs) {
        if (is_only_checked(input)) {
            functional_write(printer, CODE_FILL(printer->scalar.arena, "[$1],",
                                                functional_input_check(printer, input)));
        }
    }
    writer_close(&printer->writer, "]);");
}

// WebPPL compiles a `var` whose value is a call into a new function, so the call still sees the
// parameter of the same name.
void webppl_write_inputs(FunctionalPrinter *printer) {
    const IrModel *model = printer->scalar.model;
    bool has_table = model->inputs.count > MOST_SEPARATE_INPUTS;
    FunctionalBindings bindings = functional_inputs(printer);
    for (size_t i = 0; i < bindings.count; i++) {
        if (!has_table || i < model->extents.count ||
            !is_only_checked(&model->inputs.items[i - model->extents.count])) {
            functional_define(printer,
                              scalar_variable(&printer->scalar, bindings.items[i].variable),
                              bindings.items[i].value);
        }
    }
    if (has_table) {
        write_table(printer);
    }
}

typedef struct {
    size_t *last_reads; // by variable id: the position in the body of the last statement to read it
    size_t position;
} Reading;

static bool note_read(const IrExpression *expression, void *context) {
    Reading *reading = context;
    if (expression->kind == IR_READ) {
        reading->last_reads[expression->variable->id] = reading->position;
    }
    return true;
}

static const size_t *find_last_reads(Arena *arena, const IrModel *model) {
    Reading reading = {.last_reads = ARENA_ARRAY(arena, size_t, model->variable_count)};
    for (; reading.position < model->body.count; reading.position++) {
        ir_walk_statement(&model->body.items[reading.position], note_read, &reading);
    }
    VECTOR_EACH (result, &model->results) {
        reading.last_reads[result->variable->id] = reading.position;
    }
    VECTOR_EACH (saved, &model->saved) {
        reading.last_reads[(*saved)->id] = reading.position;
    }
    return reading.last_reads;
}

static void write_part(FunctionalPrinter *printer, size_t number, size_t start, size_t end,
                       const size_t *last_reads) {
    Arena *arena = printer->scalar.arena;
    IrBlock part = {.items = printer->scalar.model->body.items + start, .count = end - start};
    Codes needed = {0};
    IrStatements all = ir_all_statements(arena, &part);
    VECTOR_EACH (statement, &all) {
        const IrVariable *variable = (*statement)->variable;
        // A fold's state is also its first state's variable.
        if (variable != NULL && (*statement)->kind != IR_FOLD && last_reads[variable->id] >= end) {
            VECTOR_PUSH(arena, &needed, scalar_variable(&printer->scalar, variable));
        }
    }
    writer_open(&printer->writer, "var part$%zu = (function() {", number);
    functional_write_block(printer, &part);
    functional_write(printer, CODE_FILL(arena, "return $1;",
                                        functional_list(printer, needed.items, needed.count)));
    writer_close(&printer->writer, "})();");
    for (size_t i = 0; i < needed.count; i++) {
        writer_line(&printer->writer, "var %s = part$%zu[%zu];", needed.items[i].text, number, i);
    }
    writer_blank(&printer->writer);
}

void webppl_write_statements(FunctionalPrinter *printer) {
    const IrBlock *body = &printer->scalar.model->body;
    if (body->count <= LONGEST_WHOLE_BODY) {
        functional_write_block(printer, body);
        return;
    }
    const size_t *last_reads = find_last_reads(printer->scalar.arena, printer->scalar.model);
    for (size_t number = 1, start = 0, end; start < body->count; number++, start = end) {
        end = start + STATEMENTS_IN_A_PART;
        end = end >= body->count ? body->count : end + ir_starts_fold(body, end - 1);
        write_part(printer, number, start, end, last_reads);
    }
}
