// The model's functions, and calls of them. What they take and return is held in the usual way,
// whatever suits the code on either side.
#include "renderers/stan/printer.h"

#include "ir/pass.h"
#include "renderers/common/choice.h"

// These endings make a function a density, a sampler or one that changes the target.
bool stan_is_reserved_function(const char *name) {
    static const char *const ENDINGS[] = {"_cdf", "_jacobian", "_lccdf", "_lcdf", "_log",
                                          "_lp",  "_lpdf",     "_lpmf",  "_rng"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        if (text_ends_with(name, ENDINGS[i])) {
            return true;
        }
    }
    return stan_is_reserved(name);
}

// An array goes by name. Given an expression, C++ would compile the function anew for its type.
static Code argument_of(Printer *printer, const IrExpression *value, const IrVariable *parameter) {
    Arena *arena = printer->arena;
    if (value->kind != IR_ARRAY) {
        return stan_term(printer, value, NULL).code;
    }
    const IrExpression *entry = ir_array_body(value);
    const IrVariable *held = ir_whole_read(entry, value->indices);
    if (held == NULL || !stan_is_held_as_usual(printer, held)) {
        const char *stem = text_format(arena, "%s_argument", parameter->name);
        held = stan_new_variable(printer, ir_legal_name(arena, stem, stan_is_reserved),
                                 value->element, ir_indices_shape(arena, value->indices));
        stan_assign(printer, (Assignment){ir_read_at(arena, held, value->indices), entry,
                                          value->indices, .declares = true});
    }
    return code_atom(stan_storage(printer, held)->name);
}

static Code call_of(Printer *printer, const IrStatement *call) {
    IrFunction callee = printer->model->functions.items[call->callee];
    Code *arguments = ARENA_ARRAY(printer->arena, Code, call->values.count);
    for (size_t i = 0; i < call->values.count; i++) {
        arguments[i] =
            argument_of(printer, call->values.items[i], ir_function_parameter(callee.model, i));
    }
    return code_call(printer->arena, callee.name, arguments, call->values.count);
}

void stan_write_call(Printer *printer, const IrStatement *call, bool declares) {
    const IrVariable *variable = call->variable;
    IrIndices indices = call->indices;
    if (indices.count == 0) {
        stan_write_whole(printer, variable, declares, call_of(printer, call));
        return;
    }
    if (declares) {
        stan_declare(printer, variable);
    }
    Code *subscripts = ARENA_ARRAY(printer->arena, Code, indices.count);
    for (size_t i = 0; i < indices.count; i++) {
        subscripts[i] = code_atom(printer->model->index_names[indices.items[i]->id]);
    }
    Code place = code_subscript(printer->arena, code_atom(stan_storage(printer, variable)->name),
                                subscripts, indices.count);
    stan_open_loops(printer, indices);
    writer_line(printer->writer, "%s = %s;", place.text, call_of(printer, call).text);
    stan_close_loops(printer, indices.count);
}

static Code result_of(Printer *printer, const IrStatement *last) {
    if (last->kind == IR_CALL) {
        return call_of(printer, last);
    }
    const IrExpression *value = choice_without_repeats(&printer->ranges, last->value);
    if (last->indices.count == 1) {
        return stan_whole(printer, ir_array(printer->arena, last->indices, value), NULL).code;
    }
    return argument_of(printer, ir_array(printer->arena, last->indices, value), last->variable);
}

static void write_returning(Printer *printer, IrBlock block) {
    IrBlock leading = ir_block_leading(&block);
    VECTOR_EACH (statement, &leading) {
        stan_write_definition(printer, statement, true);
    }
    const IrStatement *last = ir_block_last(&block);
    stan_introduce(printer, last->span, NULL);
    if (last->kind != IR_BRANCH) {
        writer_line(printer->writer, "return %s;", result_of(printer, last).text);
        return;
    }
    writer_open(printer->writer, "if (%s) {", stan_term(printer, last->value, NULL).code.text);
    write_returning(printer, ir_branch_arm(last, true));
    writer_close(printer->writer, NULL);
    writer_open(printer->writer, "} else {");
    write_returning(printer, ir_branch_arm(last, false));
    writer_close(printer->writer, "}");
}

static void write_function(const Printer *outer, IrFunction function) {
    Arena *arena = outer->arena;
    const IrModel *model = function.model;
    Printer printer = {.arena = arena,
                       .model = model,
                       .diagnostics = outer->diagnostics,
                       .ranges = ir_ranges_find(arena, model),
                       .writer = outer->writer};
    stan_plan_storage(&printer);
    size_t count = ir_function_arity(model);
    Code *parameters = ARENA_ARRAY(arena, Code, count);
    for (size_t i = 0; i < count; i++) {
        parameters[i] = stan_parameter(&printer, ir_function_parameter(model, i));
    }
    writer_blank(printer.writer);
    writer_origin(printer.writer, model->span);
    writer_comment(printer.writer, model->doc);
    writer_open(printer.writer, "%s %s(%s) {",
                stan_unsized_type(&printer, model->results.items[0].variable), function.name,
                code_list(arena, parameters, count));
    write_returning(&printer, model->body);
    writer_close(printer.writer, "}");
}

void stan_write_functions(Printer *printer) {
    VECTOR_EACH (function, &printer->model->functions) {
        write_function(printer, *function);
    }
}
