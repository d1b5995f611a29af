// A program's `sample` is a request on `random`, and what it observes, scores or sums out is one on
// `score`. They are made as requests only under a handler that a computation has installed.
#include "machine/state.h"

// The running program's instance of that effect, if a handler would take a request on it.
static const QiecInstance *handled_instance(const Machine *machine, const char *effect) {
    if (machine->stack.innermost->installer == NULL) {
        return NULL;
    }
    VECTOR_EACH (instance, &machine->top->computation->row.listed) {
        if (qiec_instance_is(*instance, effect) && machine_handles(machine, *instance)) {
            return *instance;
        }
    }
    return NULL;
}

static bool request(Machine *machine, const QiecTerm *term, const QiecInstance *instance,
                    const Meaning *statics, const Tensor *arguments) {
    const QiecSignature *only = *instance->interface.effect->operations.items;
    return machine_request(machine, (Request){term, instance, only, statics, arguments});
}

bool run_scoring(Machine *machine, const QiecTerm *term, Scoring *add, const void *subject) {
    const QiecInstance *instance =
        machine->top->block == NULL ? handled_instance(machine, "Score") : NULL;
    if (instance == NULL) {
        return add(machine, subject);
    }
    Tensor weight =
        tensor_keep(&machine->heap, tensor_of_real(&machine->scratch, ELEMENT_LOG_WEIGHT, 0));
    machine->total = &weight.entries->real;
    bool added = add(machine, subject);
    machine->total = &machine->run->log_joint;
    return added && request(machine, term, instance, NULL, &weight);
}

static bool add_value(Machine *machine, const void *step) {
    const QiecTerm *term = step;
    Tensor *slot = machine_slot(machine, term->variable);
    machine_trace_request(machine, "score.add", term->variable->name);
    tally_start(machine, RUN_TERMS_SCORE, term->variable->name, (Extents){0}, 1);
    return machine_evaluate(machine, term->value, slot) &&
           machine_add(machine, term->span, 0, slot->entries->real);
}

bool run_score(Machine *machine, const QiecTerm *term) {
    return run_scoring(machine, term, add_value, term);
}

bool run_sample(Machine *machine, const QiecTerm *term) {
    Arena *heap = &machine->heap;
    Arena *scratch = &machine->scratch;
    const QiecVariable *variable = term->variable;
    const QiecInstance *instance = handled_instance(machine, "Random");
    Law law;
    if (!law_of_draw(&law, &machine->evaluator, term->sample)) {
        return false;
    }
    if (instance == NULL) {
        return visit_site(machine, term->span, variable->name, &law, variable->type,
                          machine_slot(machine, variable));
    }
    Tensor arguments[] = {
        tensor_keep(heap, tensor_of_string(scratch, ELEMENT_SITE, variable->name)),
        tensor_keep(heap, tensor_of_distribution(scratch, law.family, law.arguments,
                                                 term->sample->arguments.count)),
    };
    const Meaning *drawn = ARENA_MAKE(heap, Meaning, family_element(law.family),
                                      extents_join(heap, law.plate, law.event));
    return request(machine, term, instance, drawn, arguments);
}
