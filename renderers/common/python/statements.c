// A function's body: an assignment for each definition. The dialect writes sites and scores.
#include <string.h>

#include "renderers/common/forward.h"
#include "renderers/common/python/renderer.h"

const char *python_name(const PythonRenderer *renderer, const IrVariable *variable) {
    return renderer->model->variable_names[variable->id];
}

// Like a sub-program's site, its `theta$z` is `theta__z`.
const char *python_kept_name(const PythonRenderer *renderer, const IrVariable *variable) {
    return strchr(variable->name, '$') != NULL ? python_name(renderer, variable) : variable->name;
}

static const char *take_trace_name(PythonRenderer *renderer, const char *wanted,
                                   const char *suffix) {
    Arena *arena = renderer->arena;
    const char *name = wanted;
    for (size_t attempt = 1; map_get(&renderer->trace_names, name) != NULL; attempt++) {
        name = attempt == 1 ? text_format(arena, "%s%s", wanted, suffix)
                            : text_format(arena, "%s%s%zu", wanted, suffix, attempt);
    }
    map_put(arena, &renderer->trace_names, name, name);
    return name;
}

Code python_new_trace_name(PythonRenderer *renderer, const char *wanted, const char *suffix) {
    return python_string(renderer->arena, take_trace_name(renderer, wanted, suffix));
}

Code python_new_kept_name(PythonRenderer *renderer, const IrVariable *variable,
                          const char *wanted) {
    const char *name = take_trace_name(renderer, wanted, "_value");
    draws_add(renderer->arena, &renderer->draws, name, variable->shape);
    return python_string(renderer->arena, name);
}

Code python_aligned(PythonRenderer *renderer, const IrExpression *expression, IrIndices frame) {
    return array_align(&renderer->printer, array_print(&renderer->printer, expression), frame);
}

static void write_assignment(PythonRenderer *renderer, const IrVariable *variable, Code value,
                             bool is_final) {
    if (is_final && renderer->is_kept[variable->id] && renderer->dialect->keep != NULL) {
        value = renderer->dialect->keep(renderer, variable, value);
    }
    const char *name = python_name(renderer, variable);
    if (!text_equal(name, value.text)) {
        writer_line(renderer->writer, "%s = %s", name, value.text);
    }
}

void python_write_kept(PythonRenderer *renderer, const IrVariable *variable) {
    write_assignment(renderer, variable, code_atom(python_name(renderer, variable)), true);
}

// Until end_parts, long parts of what is printed get names that are made from the subject's.
static void start_parts(PythonRenderer *renderer, const char *subject) {
    renderer->printer.subject = text_copy(renderer->arena, subject, strcspn(subject, "@"));
}

static void end_parts(PythonRenderer *renderer) {
    ArrayPrinter *printer = &renderer->printer;
    printer->subject = NULL;
    if (printer->assignments.size > 0) {
        writer_line(renderer->writer, "%s", buffer_text(&printer->assignments));
        buffer_truncate(&printer->assignments, 0);
    }
}

static void write_definition(PythonRenderer *renderer, const IrStatement *statement,
                             bool is_final) {
    start_parts(renderer, python_name(renderer, statement->variable));
    Code value = array_definition(&renderer->printer, statement);
    end_parts(renderer);
    write_assignment(renderer, statement->variable, value, is_final);
}

static void write_score(PythonRenderer *renderer, const IrStatement *score) {
    start_parts(renderer, score->label);
    ArrayCode terms = array_print(&renderer->printer, score->value);
    end_parts(renderer);
    renderer->dialect->write_score(renderer, score, terms);
}

static void write_noise(PythonRenderer *renderer, const IrStatement *site) {
    Code law = python_site_law(renderer, site, python_site_operands(renderer, site));
    write_assignment(renderer, site->variable, renderer->dialect->noise(renderer, site, law), true);
}

static void enter(PythonRenderer *renderer, const IrStatement *statement) {
    if (renderer->dialect->enter != NULL && !renderer->is_inner) {
        renderer->dialect->enter(renderer, statement);
    }
}

// `is_final` is false for the first state of a fold.
static void write_statement(PythonRenderer *renderer, const IrStatement *statement, bool is_final) {
    writer_origin(renderer->writer, statement->span);
    enter(renderer, statement);
    writer_comment(renderer->writer, statement->doc);
    array_bind(&renderer->printer, statement->indices);
    switch (statement->kind) {
    case IR_DEFINE:
    case IR_STACK:
    case IR_TRANSFORM:
    case IR_SCATTER:
        write_definition(renderer, statement, is_final);
        break;
    case IR_FOLD:
        python_write_loop(renderer, statement);
        break;
    case IR_CALL:
        write_assignment(renderer, statement->variable, python_call(renderer, statement), is_final);
        break;
    case IR_KEEP:   // it is written with its loop
    case IR_BRANCH: // it ends a block, and is written with its function
    case IR_DRAW:   // the sites predict
    case IR_NOTE:
        break;
    case IR_SAMPLE:
        (renderer->is_inner ? write_noise : renderer->dialect->write_sample)(renderer, statement);
        break;
    case IR_OBSERVE:
        renderer->dialect->write_observation(renderer, statement);
        break;
    case IR_SCORE:
        write_score(renderer, statement);
        break;
    }
}

static void write_forward_call(PythonRenderer *renderer, const ForwardAlgorithm *forward) {
    writer_origin(renderer->writer, forward->score->span);
    enter(renderer, forward->score);
    writer_comment(renderer->writer, forward->score->doc);
    Code transition = array_print(&renderer->printer, forward->transition).code;
    Code emission = array_print(&renderer->printer, forward->emission).code;
    Code total = CODE_FILL(renderer->arena, renderer->dialect->forward,
                           code_atom(python_name(renderer, forward->start)), transition, emission);
    if (forward->score->kind == IR_DEFINE) {
        writer_line(renderer->writer, "%s = %s", python_name(renderer, forward->score->variable),
                    total.text);
    } else {
        renderer->dialect->write_score(renderer, forward->score, (ArrayCode){.code = total});
    }
}

void python_write_block(PythonRenderer *renderer, const IrBlock *block) {
    for (size_t i = 0; i < block->count; i++) {
        const IrStatement *statement = &block->items[i];
        ForwardAlgorithm forward;
        if (renderer->dialect->forward != NULL &&
            forward_algorithm_at(renderer->arena, block, i, &forward)) {
            write_forward_call(renderer, &forward);
            i++;
        } else {
            write_statement(renderer, statement, !ir_starts_fold(block, i));
        }
    }
    enter(renderer, NULL);
}

void python_write_return(PythonRenderer *renderer) {
    const IrModel *model = renderer->model;
    Code *results = ARENA_ARRAY(renderer->arena, Code, model->results.count);
    for (size_t i = 0; i < model->results.count; i++) {
        results[i] = code_atom(python_name(renderer, model->results.items[i].variable));
    }
    if (model->results.count > 0) {
        writer_line(renderer->writer, "return %s",
                    code_list(renderer->arena, results, model->results.count));
    }
}
