// Gives a chart its learned weights. They come straight from the inputs, unless a handler is
// installed for them: then the chart is built once to learn their names, each is requested in turn,
// and it is built again with the answers.
#include "machine/chart/chart.h"
#include "machine/state.h"

// The routine's slots, after those of the term's own frame. The answers are nested pairs, newest
// first, as a second shot must not see the first one's.
enum { NAMES_SLOT, ANSWERS_SLOT, RECEIVED_SLOT, OWN_SLOTS };

static const Meaning ONE_REAL = {.element = ELEMENT_REAL};

typedef struct {
    Machine *machine;
    Span span;
    bool failed;
    VECTOR(Entry) names;
    Map answers;
} Weights;

static double read_input(void *context, const char *name) {
    Weights *weights = context;
    Tensor value;
    weights->failed =
        weights->failed || !read_learned(weights->machine, weights->span, name, ONE_REAL, &value);
    return weights->failed ? 0 : value.entries->real;
}

static double note_name(void *context, const char *name) {
    Weights *weights = context;
    Arena *heap = &weights->machine->heap;
    VECTOR_PUSH(heap, &weights->names, (Entry){.string = text_keep(heap, name)});
    return 0;
}

static double read_answer(void *context, const char *name) {
    const Weights *weights = context;
    return *(const double *)map_get(&weights->answers, name);
}

static bool derive(const QiecTerm *term, WeightSource source, Tensor *result) {
    const Weights *weights = source.context;
    Machine *machine = weights->machine;
    uint64_t *fuel = machine->options.fuel > 0 ? &machine->fuel_left : NULL;
    if (!chart_derive(&machine->evaluator, term, source, fuel, result) || weights->failed) {
        return false;
    }
    *result = tensor_keep(&machine->heap, *result);
    return true;
}

static bool finish(Machine *machine, const QiecTerm *term, Tensor names, Tensor answers) {
    Weights weights = {.machine = machine};
    for (size_t i = names.count; i-- > 0; answers = tensor_node(answers)->fields[1]) {
        map_put(&machine->scratch, &weights.answers, names.entries[i].string,
                &tensor_node(answers)->fields[0].entries->real);
    }
    Tensor result;
    if (!derive(term, (WeightSource){read_answer, &weights, false}, &result)) {
        return false;
    }
    machine_return(machine, result);
    return true;
}

static bool request_weights(Machine *machine, Frame *frame) {
    Tensor *own = frame_received(frame) - RECEIVED_SLOT;
    size_t answered = frame->next++;
    if (answered > 0) {
        const Tensor pair[] = {own[RECEIVED_SLOT], own[ANSWERS_SLOT]};
        own[ANSWERS_SLOT] =
            tensor_keep(&machine->heap, tensor_of_parts(&machine->scratch, pair, 2));
    }
    if (answered == own[NAMES_SLOT].count) {
        return finish(machine, frame->term, own[NAMES_SLOT], own[ANSWERS_SLOT]);
    }
    const QiecInstance *instance = frame->term->instance;
    Tensor name = tensor_block(own[NAMES_SLOT], 0, answered);
    return machine_request(machine, (Request){frame->term, instance,
                                              *instance->interface.effect->operations.items,
                                              &ONE_REAL, &name});
}

static bool start_requests(Machine *machine, const QiecTerm *term) {
    if (machine->top->block != NULL) {
        return evaluator_fail(&machine->evaluator, term->span,
                              "a handler cannot give learned weights inside a `marginalize`");
    }
    Weights weights = {.machine = machine};
    Tensor unused;
    if (!derive(term, (WeightSource){note_name, &weights, true}, &unused)) {
        return false;
    }
    Arena *heap = &machine->heap;
    Environment *environment = environment_copy(heap, machine->top->environment, OWN_SLOTS);
    Tensor *own = environment->slots + environment->slot_count - OWN_SLOTS;
    own[NAMES_SLOT] = tensor_keep(heap, (Tensor){.element = ELEMENT_STRING,
                                                 .shape = {&weights.names.count, 1},
                                                 .count = weights.names.count,
                                                 .entries = weights.names.items});
    own[ANSWERS_SLOT] = tensor_keep(heap, unused);
    stack_push(&machine->stack, (Frame){.owner = machine->top->owner,
                                        .environment = environment,
                                        .routine = request_weights,
                                        .term = term});
    return true;
}

bool run_derive(Machine *machine, const QiecTerm *term) {
    if (term->instance != NULL && machine_handles(machine, term->instance)) {
        return start_requests(machine, term);
    }
    Weights weights = {.machine = machine, .span = term->span};
    return derive(term, (WeightSource){read_input, &weights, false},
                  machine_slot(machine, term->variable));
}
