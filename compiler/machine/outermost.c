// What lies outside every handler. A program's draws and scores make its log joint, and any entry
// may ask for a learned value. No other request may get this far.
#include "machine/state.h"

bool read_learned(Machine *machine, Span span, const char *name, Meaning type, Tensor *value) {
    const Learned *given = map_get(&machine->inputs->learned_by_name, name);
    if (!element_is_real(type.element)) {
        return evaluator_fail(&machine->evaluator, span,
                              "a learned value is made of Reals, but `%s` is asked for as %s", name,
                              qiec_element_name(type.element));
    }
    if (given == NULL) {
        return evaluator_make(&machine->evaluator, span, type.element, type.shape, value);
    }
    map_put(machine->arena, &machine->learned_read, given->name, given);
    *value = given->value;
    value->element = type.element;
    if (!extents_equal(value->shape, type.shape)) {
        diagnose_error(machine->evaluator.diagnostics, span, "qiec-run-argument",
                       "the learned value `%s` must have the shape [%s], but has [%s]", name,
                       extents_text(&machine->scratch, type.shape),
                       extents_text(&machine->scratch, value->shape));
        return false;
    }
    return true;
}

// A misspelt name would else weigh 0 in silence.
void finish_learned(Machine *machine) {
    const Inputs *inputs = machine->inputs;
    size_t unread = inputs->learned.count - machine->learned_read.count;
    VECTOR_EACH (learned, &inputs->learned) {
        if (map_get(&machine->learned_read, learned->name) == NULL) {
            diagnose_warning(
                machine->evaluator.diagnostics, inputs->entry->span, "unused-data",
                "the data has `%s`%s, which this run of `%s` never asks for", learned->name,
                unread > 1 ? text_format(&machine->scratch, " and %zu more", unread - 1) : "",
                inputs->entry->name);
            return;
        }
    }
}

static bool draw(Machine *machine, Request request, Tensor *value) {
    Span span = request.term->span;
    Law law;
    return law_of_value(&law, &machine->evaluator, span, request.arguments[1],
                        request.statics->shape) &&
           visit_site(machine, span, request.arguments[0].entries->string, &law, NULL, value);
}

static bool answer(Machine *machine, Request request, Tensor *value) {
    Span span = request.term->span;
    bool is_program = machine->inputs->entry->kind == COMPUTATION_PROGRAM;
    if (qiec_instance_is(request.instance, "Param")) {
        return read_learned(machine, span, request.arguments->entries->string, *request.statics,
                            value);
    }
    if (is_program && qiec_instance_is(request.instance, "Random")) {
        return draw(machine, request, value);
    }
    if (is_program && qiec_instance_is(request.instance, "Score")) {
        *value = tensor_make(&machine->scratch, ELEMENT_UNIT, (Extents){0});
        machine_trace_request(machine, "score.add", NULL);
        tally_start(machine, RUN_TERMS_SCORE, request.instance->name, (Extents){0}, 1);
        return machine_add(machine, span, 0, request.arguments->entries->real);
    }
    return evaluator_fail(&machine->evaluator, span, "no handler takes the request `%s.%s`%s",
                          request.instance->name, request.operation->name,
                          is_program ? "" : "; unlike a program, a computation runs under none");
}

bool answer_outermost(Machine *machine, Request request) {
    Tensor value = {0};
    if (!answer(machine, request, &value)) {
        return false;
    }
    machine_deliver(machine, tensor_keep(&machine->heap, value));
    return true;
}
