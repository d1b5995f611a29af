// The machine's loop. Each step runs one term of the top frame, or pops a frame that has no more.
#include <inttypes.h>
#include <math.h>

#include "machine/state.h"

void machine_trace(Machine *machine, RunEvent event) {
    if (machine->options.trace) {
        event.computation = machine->top->computation->name;
        VECTOR_PUSH(machine->arena, &machine->run->trace, event);
    }
}

void machine_trace_request(Machine *machine, const char *operation, const char *address) {
    RunEvent event = {.event = "operation.requested", .operation = operation, .address = address};
    machine_trace(machine, event);
    event.event = "operation.handled";
    machine_trace(machine, event);
}

bool machine_hold(Machine *machine, Span span, size_t count) {
    machine->held += count;
    return entries_allowed(machine->held, span, machine->evaluator.diagnostics);
}

bool machine_add(Machine *machine, Span span, size_t group, double weight) {
    const Block *block = machine->top->block;
    double *total = block != NULL
                        ? &block->totals.entries[group * block->class_count + block->class].real
                        : &machine->run->log_joint;
    if (isnan(*total + weight)) {
        Buffer sum = {.arena = &machine->scratch};
        buffer_add_real(&sum, *total);
        buffer_add(&sum, " + ");
        buffer_add_real(&sum, weight);
        return evaluator_fail(&machine->evaluator, span,
                              "the log joint has no value, as this makes it %s", buffer_text(&sum));
    }
    *total += weight;
    return true;
}

Frame *machine_push(Machine *machine, const QiecTerm *opener, const QiecBody *body) {
    Frame *frame = arena_copy(&machine->heap, machine->top, 1, sizeof *frame);
    frame->below = machine->top;
    frame->opener = opener;
    frame->body = body;
    frame->next = 0;
    return machine->top = frame;
}

static size_t entry_count(Tensor tensor) {
    if (tensor.element != ELEMENT_TUPLE && tensor.element != ELEMENT_DISTRIBUTION) {
        return tensor.count;
    }
    size_t count = 0;
    for (size_t i = 0; i < tensor.count; i++) {
        count += entry_count(tensor.parts[i]);
    }
    return count;
}

// Evaluates to a tensor that outlasts the step.
static bool evaluate_lasting(Machine *machine, const QiecValue *value, Tensor *result) {
    if (!evaluate(&machine->evaluator, value, result)) {
        return false;
    }
    if (value->kind == VALUE_VARIABLE) {
        return true;
    }
    if (!machine_hold(machine, value->span, entry_count(*result))) {
        return false;
    }
    *result = tensor_copy(&machine->heap, *result);
    return true;
}

static void enter(Machine *machine, const QiecTerm *opener, const QiecComputation *computation,
                  const size_t *extents, const Tensor *arguments) {
    Arena *heap = &machine->heap;
    Environment *environment = ARENA_NEW(heap, Environment);
    *environment = environment_open(heap, computation, extents);
    for (size_t i = 0; i < computation->parameters.count; i++) {
        environment->slots[computation->parameters.items[i].variable->slot] = arguments[i];
    }
    machine->top = ARENA_MAKE(heap, Frame, .below = machine->top, .opener = opener,
                              .computation = computation, .environment = environment,
                              .body = &computation->body, .serial = machine->call_count++);
}

static bool run_call(Machine *machine, const QiecTerm *term) {
    const QiecCall *call = term->call;
    Tensor *arguments = ARENA_ARRAY(&machine->scratch, Tensor, call->arguments.count);
    for (size_t i = 0; i < call->arguments.count; i++) {
        const QiecValue *argument = call->arguments.items[i];
        const QiecParameter *parameter = &call->callee->parameters.items[i];
        if (!evaluate_lasting(machine, argument, &arguments[i])) {
            return false;
        }
        if (parameter->nonnegative && arguments[i].entries->integer < 0) {
            return evaluator_fail(&machine->evaluator, argument->span,
                                  "`%s` is a Nat and must not be negative, but is given %" PRId64,
                                  parameter->variable->name, arguments[i].entries->integer);
        }
    }
    Extents extents = environment_shape(machine->top->environment, &machine->heap,
                                        call_extents(&machine->heap, call));
    enter(machine, term, call->callee, extents.extents, arguments);
    machine_trace(machine, (RunEvent){.event = "call.entered", .serial = machine->top->serial});
    return true;
}

static Tensor frame_result(Machine *machine) {
    const QiecComputation *computation = machine->top->computation;
    size_t count = computation->results.count;
    Tensor *parts = ARENA_ARRAY(&machine->heap, Tensor, count);
    for (size_t i = 0; i < count; i++) {
        parts[i] = machine->top->environment->slots[computation->results.items[i].variable->slot];
    }
    return count == 1 ? parts[0]
                      : (Tensor){.element = ELEMENT_TUPLE, .count = count, .parts = parts};
}

static bool run_term(Machine *machine, const QiecTerm *term) {
    Tensor *slots = machine->top->environment->slots;
    switch (term->kind) {
    case TERM_LET:
        return evaluate_lasting(machine, term->value, &slots[term->variable->slot]);
    case TERM_SAMPLE:
        return run_sample(machine, term);
    case TERM_OBSERVE:
        return run_observe(machine, term->observe);
    case TERM_SCORE:
        machine_trace_request(machine, "score.add", term->variable->name);
        return evaluate_lasting(machine, term->value, &slots[term->variable->slot]) &&
               machine_add(machine, term->span, 0, slots[term->variable->slot].entries->real);
    case TERM_MARGINALIZE:
        return open_block(machine, term);
    case TERM_CALL:
        return run_call(machine, term);
    }
    return false;
}

static bool leave(Machine *machine) {
    Frame *frame = machine->top;
    if (frame->opener == NULL) {
        machine->run->value = tensor_copy(machine->arena, frame_result(machine));
        machine_trace(machine, (RunEvent){.event = "run.completed"});
    } else if (frame->opener->kind == TERM_MARGINALIZE) {
        return continue_block(machine);
    } else {
        frame->below->environment->slots[frame->opener->variable->slot] = frame_result(machine);
        machine_trace(machine, (RunEvent){.event = "call.returned", .serial = frame->serial});
    }
    machine->top = frame->below;
    return true;
}

static bool run_steps(Machine *machine) {
    // Rewinding to here keeps the arena's first block.
    arena_allocate(&machine->scratch, 1, 1);
    ArenaMark empty = arena_mark(&machine->scratch);
    uint64_t fuel = machine->options.fuel;
    for (uint64_t steps = 0; machine->top != NULL; steps++) {
        Frame *frame = machine->top;
        const QiecTerm *term =
            frame->next < frame->body->count ? &frame->body->items[frame->next++] : NULL;
        if (fuel > 0 && steps == fuel) {
            diagnose_error(machine->evaluator.diagnostics,
                           term != NULL ? term->span : frame->computation->span, "qiec-run-fuel",
                           "the run has used its fuel of %" PRIu64 " step%s, and is not finished",
                           fuel, text_plural(fuel));
            return false;
        }
        machine->evaluator.environment = frame->environment;
        if (!(term != NULL ? run_term(machine, term) : leave(machine))) {
            return false;
        }
        arena_rewind(&machine->scratch, empty);
    }
    return true;
}

const Run *machine_run_steered(Arena *arena, const Inputs *inputs, RunOptions options,
                               Steering *steering, Diagnostics *diagnostics) {
    Machine machine = {
        .arena = arena,
        .evaluator = {.arena = &machine.scratch, .strings = arena, .diagnostics = diagnostics},
        .options = options,
        .steering = steering,
        .random = {options.seed},
        .run = ARENA_NEW(arena, Run),
    };
    enter(&machine, NULL, inputs->entry, inputs->extents, inputs->values);
    machine_trace(&machine, (RunEvent){.event = "run.started"});
    bool finished = run_steps(&machine) && finish_sites(&machine, inputs->entry->span);
    arena_free(&machine.heap);
    arena_free(&machine.scratch);
    return finished ? machine.run : NULL;
}

const Run *machine_run(Arena *arena, const Inputs *inputs, RunOptions options,
                       Diagnostics *diagnostics) {
    return machine_run_steered(arena, inputs, options, NULL, diagnostics);
}
