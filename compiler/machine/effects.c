// Handlers, requests and resumptions. Handlers are deep, and a clause runs outside its own.
#include "machine/state.h"

static const QiecHandler *handler_of(const Segment *segment) {
    return segment->installer->handle->handler;
}

bool run_with(Machine *machine, const QiecTerm *term) {
    RunEvent event = {.event = "instance.allocated",
                      .instance = term->instance->name,
                      .serial = ++machine->instance_count};
    machine_drop_tail(machine);
    machine_push_body(machine, &term->scope->body, term->scope->result)->exit =
        machine_trace_entry(machine, event, "instance.released");
    return true;
}

bool run_handle(Machine *machine, const QiecTerm *term) {
    Arena *heap = &machine->heap;
    const QiecHandle *handle = term->handle;
    const QiecHandler *handler = handle->handler;
    const Meaning *statics = environment_statics(machine->top->environment, heap, handle->statics);
    Segment segment = {.installer = term,
                       .statics = bindings_add(heap, NULL, &handler->binders, statics),
                       .parameters = machine_evaluate_each(machine, handle->arguments),
                       .parameter_count = handle->arguments.count};
    if (segment.parameters == NULL || (handler->is_foreign && !host_install(machine, &segment))) {
        return false;
    }
    machine_trace(machine, (RunEvent){.event = "handler.entered",
                                      .handler = handler->name,
                                      .instance = term->instance->name});
    machine_drop_tail(machine);
    stack_install(&machine->stack, segment);
    machine_push_body(machine, &handle->block.body, handle->block.result);
    return true;
}

// A frame for a clause of the segment's handler, which is off the stack. `clause` is NULL for a
// return clause that only the provider has.
static Frame *enter_clause(Machine *machine, const Segment *segment, const QiecClause *clause,
                           const Meaning *statics, const Tensor *arguments) {
    Arena *heap = &machine->heap;
    const QiecHandler *handler = handler_of(segment);
    const QiecSignature *operation = clause != NULL ? clause->operation : NULL;
    Environment *environment = ARENA_MAKE(heap, Environment, .statics = segment->statics);
    bool is_in_scan = operation != NULL && machine->top->is_in_scan;
    Frame *frame = stack_push(
        &machine->stack,
        (Frame){.owner = handler->name, .environment = environment, .is_in_scan = is_in_scan});
    if (operation != NULL) {
        const QiecTelescope *binders = handler->is_foreign ? &operation->binders : &clause->binders;
        environment->statics = bindings_add(heap, segment->statics, binders, statics);
    }
    if (handler->is_foreign) {
        host_prepare(machine, frame, segment, arguments,
                     operation != NULL ? operation->parameters.count : 1);
        return frame;
    }
    environment->slot_count = handler->slot_count;
    environment->slots = ARENA_ARRAY(heap, Tensor, handler->slot_count);
    for (size_t i = 0; i < handler->parameters.count; i++) {
        environment->slots[handler->parameters.items[i]->slot] = segment->parameters[i];
    }
    for (size_t i = 0; i < clause->parameters.count; i++) {
        environment->slots[clause->parameters.items[i]->slot] = arguments[i];
    }
    frame->body = &clause->block.body;
    frame->result = clause->block.result;
    return frame;
}

bool machine_leave_handler(Machine *machine, Tensor value) {
    const Segment *segment = stack_uninstall(&machine->stack);
    const QiecHandler *handler = handler_of(segment);
    const QiecClause *clause = qiec_find_clause(handler, NULL);
    machine_trace(machine, (RunEvent){.event = "handler.returned",
                                      .computation = handler->name,
                                      .handler = handler->name,
                                      .instance = segment->installer->instance->name});
    if (clause == NULL && !handler->is_foreign) {
        return false;
    }
    enter_clause(machine, segment, clause, NULL, &value);
    return true;
}

static Segment *find_handler(Segment *segment, const QiecInstance *instance) {
    while (segment->installer != NULL && segment->installer->instance != instance) {
        segment = segment->outer;
    }
    return segment->installer != NULL ? segment : NULL;
}

bool machine_handles(const Machine *machine, const QiecInstance *instance) {
    return find_handler(machine->stack.innermost, instance) != NULL;
}

static const char *operation_name(Machine *machine, const QiecInstance *instance,
                                  const QiecSignature *operation) {
    return machine->options.trace
               ? text_format(machine->arena, "%s.%s", instance->name, operation->name)
               : NULL;
}

static void take_request(Machine *machine, Segment *segment, const QiecClause *clause,
                         Request request, RunEvent event) {
    Resumption *resumption = stack_capture(&machine->stack, segment, clause, request.term);
    Frame *frame = enter_clause(machine, segment, clause, request.statics, request.arguments);
    frame->resumption = resumption;
    event.event = "operation.handled";
    machine_trace(machine, event);
    event.event = "clause.entered";
    event.computation = frame->owner;
    frame->exit = machine_trace_entry(machine, event, "clause.answered");
}

bool machine_request(Machine *machine, Request request) {
    Segment *segment = find_handler(machine->stack.innermost, request.instance);
    RunEvent event = {.event = "operation.requested", .instance = request.instance->name};
    if (segment != NULL) {
        event.operation = operation_name(machine, request.instance, request.operation);
        machine_trace(machine, event);
    }
    for (; segment != NULL; segment = find_handler(segment->outer, request.instance)) {
        const QiecHandler *handler = handler_of(segment);
        const QiecClause *clause = qiec_find_clause(handler, request.operation);
        event.handler = handler->name;
        if (clause != NULL) {
            take_request(machine, segment, clause, request, event);
            return true;
        }
        if (!handler->forwards) {
            return evaluator_fail(&machine->evaluator, request.term->span,
                                  "`%s.%s` reaches the handler `%s`, which has no clause for it; "
                                  "`forwards=unknown` would pass it on",
                                  request.instance->name, request.operation->name, handler->name);
        }
        event.event = "operation.forwarded";
        machine_trace(machine, event);
    }
    return answer_outermost(machine, request);
}

bool run_perform(Machine *machine, const QiecTerm *term) {
    const QiecRequest *written = term->request;
    Request request = {
        term, term->instance, written->operation,
        environment_statics(machine->top->environment, &machine->heap, written->statics),
        machine_evaluate_each(machine, written->arguments)};
    if (request.arguments == NULL) {
        return false;
    }
    machine_drop_tail(machine);
    return machine_request(machine, request);
}

void machine_resume(Machine *machine, Resumption *resumption, Tensor value,
                    const Tensor *parameters) {
    const QiecInstance *instance = resumption->outermost->installer->instance;
    machine_trace(machine, (RunEvent){.event = "resumption.invoked",
                                      .operation = operation_name(machine, instance,
                                                                  resumption->clause->operation),
                                      .grade = qiec_grade_name(resumption->clause->grade),
                                      .serial = resumption->shots++});
    stack_reinstate(&machine->stack, resumption, parameters);
    machine_deliver(machine, value);
}

bool run_resume(Machine *machine, const QiecTerm *term) {
    const QiecResume *resume = term->resume;
    Tensor value;
    if (!machine_evaluate(machine, resume->value, &value)) {
        return false;
    }
    const Tensor *parameters = machine_evaluate_each(machine, resume->parameters);
    if (parameters == NULL) {
        return false;
    }
    machine_drop_tail(machine);
    machine_resume(machine, machine->top->resumption, value,
                   resume->parameters.count > 0 ? parameters : NULL);
    return true;
}
