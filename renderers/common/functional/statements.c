// The statements of a model, and the frame around them.
#include <inttypes.h>
#include <string.h>

#include "renderers/common/frame.h"
#include "renderers/common/functional/functional.h"

enum { LINE_WIDTH = 100 };

static const int64_t LARGEST_WHOLE_DOUBLE = INT64_C(1) << 53;

static bool find_long_integer(const IrExpression *expression, void *found) {
    if (expression->kind == IR_CONSTANT && expression->element == ELEMENT_INT &&
        (expression->constant.integer > LARGEST_WHOLE_DOUBLE ||
         expression->constant.integer < -LARGEST_WHOLE_DOUBLE)) {
        *(int64_t *)found = expression->constant.integer;
    }
    return true;
}

void functional_refuse_long_integers(const FunctionalPrinter *printer, Diagnostics *diagnostics) {
    const IrModel *model = printer->scalar.model;
    VECTOR_EACH (statement, &model->body) {
        int64_t found = 0;
        ir_walk_statement(statement, find_long_integer, &found);
        if (found != 0) {
            diagnose_error(
                diagnostics, statement->span,
                text_format(diagnostics->arena, "qiec:capability:integer-range:%s", model->name),
                "%s's integers are exact up to %" PRId64 ", but this needs %" PRId64
                "; write it as a Real, with a decimal point",
                printer->spellings->name, LARGEST_WHOLE_DOUBLE, found);
        }
    }
}

void functional_write(FunctionalPrinter *printer, Code line) {
    Writer *writer = &printer->writer;
    size_t margin = writer->depth * writer->indent;
    size_t width = margin < LINE_WIDTH / 2 ? LINE_WIDTH - margin : LINE_WIDTH / 2;
    writer_line(writer, "%s",
                strlen(line.text) <= width
                    ? line.text
                    : printer->spellings->break_line(printer->scalar.arena, line.text, width));
}

const char *functional_skip(const char *at) {
    size_t depth = 0;
    do {
        depth += *at == '(' || *at == '[' || *at == '{';
        depth -= *at == ')' || *at == ']' || *at == '}';
        at++;
    } while (depth > 0);
    return at;
}

static bool is_weight(const IrStatement *statement) {
    return statement->kind == IR_OBSERVE || statement->kind == IR_SCORE;
}

static void introduce(FunctionalPrinter *printer, const IrStatement *statement) {
    writer_origin(&printer->writer, statement->span);
    writer_comment(&printer->writer, statement->doc);
    if (statement->stands_in_for != NULL) {
        writer_comment(&printer->writer,
                       text_format(printer->scalar.arena,
                                   "This only stands in for %s, whose density a factor restores.",
                                   statement->stands_in_for->name));
    }
}

static void write_weight(FunctionalPrinter *printer, const IrStatement *statement) {
    introduce(printer, statement);
    functional_write(printer, printer->spellings->weigh(printer, statement));
}

// No name is defined twice, so the state that a fold starts from is `state$0`.
static Code defined_name(FunctionalPrinter *printer, const IrBlock *block, size_t position) {
    Code name = scalar_variable(&printer->scalar, block->items[position].variable);
    return ir_starts_fold(block, position)
               ? code_atom(text_format(printer->scalar.arena, "%s$0", name.text))
               : name;
}

void functional_define(FunctionalPrinter *printer, Code name, Code value) {
    functional_write(printer,
                     CODE_FILL(printer->scalar.arena, printer->spellings->definition, name, value));
}

void functional_write_block(FunctionalPrinter *printer, const IrBlock *block) {
    for (size_t i = 0; i < block->count; i++) {
        const IrStatement *statement = &block->items[i];
        if (is_weight(statement)) {
            if (printer->spellings->mixes_weights) {
                write_weight(printer, statement);
            }
        } else if (statement->kind == IR_FOLD) {
            introduce(printer, statement);
            functional_write_fold(printer, statement, defined_name(printer, block, i - 1));
        } else if (statement->kind != IR_KEEP) {
            introduce(printer, statement);
            functional_define(printer, defined_name(printer, block, i),
                              functional_value(printer, statement));
        }
    }
}

Code functional_function_parameters(FunctionalPrinter *printer) {
    Codes names = frame_parameters(printer->scalar.arena, printer->scalar.model);
    return functional_items(printer, names.items, names.count);
}

void functional_write_weights(FunctionalPrinter *printer) {
    VECTOR_EACH (statement, &printer->scalar.model->body) {
        if (is_weight(statement)) {
            write_weight(printer, statement);
        }
    }
}

Code functional_results(FunctionalPrinter *printer) {
    ScalarPrinter *scalar = &printer->scalar;
    const IrModel *model = scalar->model;
    Codes values = {0};
    VECTOR_EACH (result, &model->results) {
        VECTOR_PUSH(scalar->arena, &values, scalar_variable(scalar, result->variable));
    }
    VECTOR_EACH (saved, &model->saved) {
        VECTOR_PUSH(scalar->arena, &values, scalar_variable(scalar, *saved));
    }
    return values.count == 1 ? values.items[0]
                             : functional_list(printer, values.items, values.count);
}

void functional_finish(FunctionalPrinter *printer, Buffer *out, Prelude prelude) {
    frame_add_heading(out, printer->writer.comment, printer->scalar.model);
    Bytes code = buffer_bytes(printer->writer.out);
    prelude_add_needed(out, prelude, code.data);
    buffer_add_bytes(out, code.data, code.size);
}
