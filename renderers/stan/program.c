// Sorts a model's statements into Stan's blocks.
//
// What does not vary goes in `transformed data`. Lets that vary are locals of `model`, so that they
// stay out of the draws. Those that are returned or saved are computed again in `generated
// quantities`, once per draw and without gradients.
#include "renderers/stan/printer.h"

#include "renderers/common/forward.h"

typedef enum {
    BLOCK_FUNCTIONS,
    BLOCK_DATA,
    BLOCK_TRANSFORMED_DATA,
    BLOCK_PARAMETERS,
    BLOCK_MODEL,
    BLOCK_GENERATED,
    BLOCK_COUNT,
} Block;

static const char *const HEADINGS[BLOCK_COUNT] = {
    "functions", "data", "transformed data", "parameters", "model", "generated quantities",
};

void stan_refuse(Printer *printer, const char *feature, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(printer->arena, format, arguments);
    va_end(arguments);
    const char *code =
        text_format(printer->arena, "qiec:capability:%s:%s", feature, printer->model->name);
    diagnose_error(printer->diagnostics, printer->span, code, "%s", message);
}

static Writer block_writer(Arena *arena) {
    return (Writer){
        .out = ARENA_MAKE(arena, Buffer, .arena = arena), .indent = 2, .comment = "//", .depth = 1};
}

static void write_data(Printer *printer) {
    VECTOR_EACH (extent, &printer->model->extents) {
        stan_introduce(printer, extent->variable->span, extent->variable->doc);
        writer_line(printer->writer, "int<lower=1> %s;",
                    stan_storage(printer, extent->variable)->name);
    }
    VECTOR_EACH (input, &printer->model->inputs) {
        stan_declare_input(printer, input);
    }
}

static void write_transformed_data(Printer *printer) {
    printer->only_data = true;
    VECTOR_EACH (statement, &printer->model->body) {
        if (statement_defines(statement) && !statement->variable->varies) {
            stan_write_definition(printer, statement, true);
        }
    }
    printer->only_data = false;
}

static void write_late_data(Printer *printer) {
    VECTOR_EACH (copy, &printer->copies) {
        stan_assign(printer, *copy);
    }
    VECTOR_EACH (line, &printer->constants) {
        writer_line(printer->writer, "%s", *line);
    }
}

static void write_parameters(Printer *printer, Writer *functions) {
    VECTOR_EACH (statement, &printer->model->body) {
        if (statement->kind == IR_SAMPLE) {
            stan_declare_parameter(printer, statement, functions);
        }
    }
}

static void write_forward_call(Printer *printer, const ForwardAlgorithm *forward) {
    stan_introduce(printer, forward->score->span, forward->score->doc);
    Code transition = stan_whole(printer, forward->transition, NULL).code;
    Code emission = stan_whole(printer, forward->emission, NULL).code;
    writer_line(printer->writer, "target += forward_algorithm(%s, %s, %s);",
                stan_storage(printer, forward->start)->name, transition.text, emission.text);
}

static void write_model(Printer *printer) {
    VECTOR_EACH (statement, &printer->model->body) {
        if (!statement_defines(statement)) {
            slicer_want(&printer->slicer, statement->law);
            slicer_want(&printer->slicer, statement->value);
        }
    }
    Slice slice = slicer_take(&printer->slicer);
    size_t next = 0;
    const IrBlock *body = &printer->model->body;
    for (size_t i = 0; i < body->count; i++) {
        const IrStatement *statement = &body->items[i];
        bool is_wanted =
            next < slice.definitions.count && slice.definitions.items[next] == statement;
        next += is_wanted;
        ForwardAlgorithm forward;
        if (forward_algorithm_at(printer->arena, body, i, &forward)) {
            write_forward_call(printer, &forward);
            i++;
        } else if (!statement_defines(statement)) {
            stan_write_density(printer, statement);
        } else if (is_wanted) {
            stan_write_definition(printer, statement, true);
        }
    }
}

static void write_blocks(Buffer *out, const IrModel *model, const Writer *blocks) {
    const char *texts[BLOCK_COUNT];
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        texts[i] = buffer_text(blocks[i].out);
    }
    Writer functions = block_writer(out->arena);
    stan_write_helpers(&functions, texts, BLOCK_COUNT);
    buffer_add(functions.out, functions.has_lines && blocks[BLOCK_FUNCTIONS].has_lines ? "\n" : "");
    buffer_add(functions.out, texts[BLOCK_FUNCTIONS]);
    texts[BLOCK_FUNCTIONS] = buffer_text(functions.out);

    Writer heading = {.out = out, .comment = "//"};
    writer_comment(
        &heading,
        text_format(out->arena, "The program `%s`, compiled from QVR by qvrbuild.", model->name));
    writer_fingerprint(&heading, model->fingerprint);
    if (model->doc != NULL) {
        writer_line(&heading, "//");
        writer_comment(&heading, model->doc);
    }
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        // stanc warns of a program without blocks, so `model` is there even if it is empty.
        if (texts[i][0] != '\0' || i == BLOCK_MODEL) {
            buffer_format(out, "%s {\n%s}\n", HEADINGS[i], texts[i]);
        }
    }
}

Draws stan_render(Buffer *out, const IrModel *model, Diagnostics *diagnostics) {
    Arena *arena = out->arena;
    Printer printer = {.arena = arena,
                       .model = model,
                       .diagnostics = diagnostics,
                       .ranges = ir_ranges_find(arena, model),
                       .slicer = slicer_start(arena, model)};
    Writer blocks[BLOCK_COUNT];
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        blocks[i] = block_writer(arena);
    }
    stan_plan_storage(&printer);
    Outputs outputs = stan_plan_outputs(&printer);
    Draws draws = stan_list_draws(&printer, &outputs);
    stan_plan_inlining(&printer);

    printer.writer = &blocks[BLOCK_FUNCTIONS];
    stan_write_functions(&printer);
    printer.writer = &blocks[BLOCK_DATA];
    write_data(&printer);
    printer.writer = &blocks[BLOCK_TRANSFORMED_DATA];
    write_transformed_data(&printer);
    printer.writer = &blocks[BLOCK_PARAMETERS];
    write_parameters(&printer, &blocks[BLOCK_FUNCTIONS]);
    printer.writer = &blocks[BLOCK_MODEL];
    write_model(&printer);
    printer.writer = &blocks[BLOCK_GENERATED];
    stan_write_outputs(&printer, &outputs);
    printer.writer = &blocks[BLOCK_TRANSFORMED_DATA];
    write_late_data(&printer);
    write_blocks(out, model, blocks);
    return draws;
}
