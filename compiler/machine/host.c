// A provider's clause is a routine, whose slots are its arguments, then these.
#include "machine/host.h"

#include "machine/state.h"

enum { STATE_SLOT = HOST_LOCALS, RECEIVED_SLOT, OWN_SLOTS };

static Tensor *own_slots(const Frame *frame) {
    return frame->environment->slots + frame->environment->slot_count - OWN_SLOTS;
}

static Activation activate(Machine *machine, const QiecTerm *installer) {
    return (Activation){.machine = machine,
                        .evaluator = &machine->evaluator,
                        .random = &machine->random,
                        .span = installer->span,
                        .handler = installer->handle->handler,
                        .instance = installer->instance};
}

// A tensor that a provider has not set has no entries.
static Tensor keep(Machine *machine, Tensor tensor) {
    return tensor.entries != NULL ? tensor_keep(&machine->heap, tensor) : tensor;
}

static const Tensor *keep_state(Machine *machine, Tensor state) {
    state = keep(machine, state);
    return arena_copy(&machine->heap, &state, 1, sizeof state);
}

static const Provider *bind(Machine *machine, const QiecTerm *installer) {
    const QiecHandler *handler = installer->handle->handler;
    Diagnostics *diagnostics = machine->evaluator.diagnostics;
    Host *host = machine->options.host;
    size_t errors_before = diagnostics->error_count;
    const Provider *provider =
        host != NULL ? host->bind(host, handler, installer->span, diagnostics) : NULL;
    if (provider == NULL && diagnostics->error_count == errors_before) {
        evaluator_fail(&machine->evaluator, installer->span,
                       "the handler `%s` is foreign, and nothing provides it; bind it with "
                       "`--runtime`",
                       handler->name);
    }
    return provider;
}

bool host_install(Machine *machine, Segment *segment) {
    const Provider *provider = bind(machine, segment->installer);
    Activation activation = activate(machine, segment->installer);
    machine->evaluator.environment =
        ARENA_MAKE(&machine->scratch, Environment, .statics = segment->statics);
    Tensor state = {0};
    if (provider == NULL ||
        (provider->install != NULL && !provider->install(provider, &activation, &state))) {
        return false;
    }
    segment->provider = provider;
    segment->parameters = keep_state(machine, state);
    segment->parameter_count = 1;
    return true;
}

static bool step(Machine *machine, Frame *frame) {
    const Tensor *own = own_slots(frame);
    Activation activation = activate(machine, frame->term);
    if (frame->resumption != NULL) {
        activation.span = frame->resumption->request->span;
        activation.operation = frame->resumption->clause->operation;
        activation.statics =
            activation.operation->binders.count > 0 ? frame->environment->statics->meanings : NULL;
    }
    activation.arguments = frame->environment->slots;
    activation.state = own[STATE_SLOT];
    activation.step = frame->next++;
    activation.received = own[RECEIVED_SLOT];
    for (size_t i = 0; i < HOST_LOCALS; i++) {
        activation.locals[i] = own[i];
    }
    return frame->provider->step(frame->provider, &activation);
}

void host_prepare(Machine *machine, Frame *frame, const Segment *segment, const Tensor *arguments,
                  size_t count) {
    Environment *environment = frame->environment;
    environment->slot_count = count + OWN_SLOTS;
    environment->slots = ARENA_ARRAY(&machine->heap, Tensor, environment->slot_count);
    for (size_t i = 0; i < count; i++) {
        environment->slots[i] = arguments[i];
    }
    own_slots(frame)[STATE_SLOT] = *segment->parameters;
    frame->routine = step;
    frame->term = segment->installer;
    frame->provider = segment->provider;
}

static void suspend(const Activation *activation) {
    Machine *machine = activation->machine;
    for (size_t i = 0; i < HOST_LOCALS; i++) {
        own_slots(machine->top)[i] = keep(machine, activation->locals[i]);
    }
}

bool host_answer(Activation *activation, Tensor value) {
    machine_return(activation->machine, keep(activation->machine, value));
    return true;
}

static bool resume(Activation *activation, Tensor value, Tensor state, bool is_last) {
    Machine *machine = activation->machine;
    Resumption *resumption = machine->top->resumption;
    QiecGrade grade = resumption != NULL ? resumption->clause->grade : GRADE_ZERO;
    if (grade == GRADE_ZERO || resumption->innermost == NULL) {
        return evaluator_fail(activation->evaluator, activation->span,
                              "the provider of `%s` resumes more often than the grade `%s` allows",
                              activation->handler->name, qiec_grade_name(grade));
    }
    suspend(activation);
    if (is_last) {
        machine_leave_frame(machine);
    }
    machine_resume(machine, resumption, keep(machine, value), keep_state(machine, state));
    return true;
}

bool host_resume(Activation *activation, Tensor value, Tensor state) {
    return resume(activation, value, state, false);
}

bool host_resume_last(Activation *activation, Tensor value, Tensor state) {
    return resume(activation, value, state, true);
}

bool host_request(Activation *activation, const QiecInstance *instance,
                  const QiecSignature *operation, const Meaning *statics, const Tensor *arguments) {
    Machine *machine = activation->machine;
    const Frame *frame = machine->top;
    Meaning *meanings =
        arena_copy(&machine->heap, statics, operation->binders.count, sizeof *statics);
    for (size_t i = 0; i < operation->binders.count; i++) {
        meanings[i].shape = extents_join(&machine->heap, statics[i].shape, (Extents){0});
    }
    Tensor *kept = ARENA_ARRAY(&machine->scratch, Tensor, operation->parameters.count);
    for (size_t i = 0; i < operation->parameters.count; i++) {
        kept[i] = keep(machine, arguments[i]);
    }
    suspend(activation);
    const QiecTerm *place = frame->resumption != NULL ? frame->resumption->request : frame->term;
    return machine_request(machine, (Request){place, instance, operation, meanings, kept});
}
