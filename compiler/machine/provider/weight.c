// `score`, `collect` and `search`, which join weights. The state of each starts as the identity.
#include "machine/provider/kinds.h"

typedef struct {
    Provider provider;
    const Join *join;
    const QiecType *weight;
    bool shows_total;
} Joiner;

static bool install(const Provider *provider, Activation *activation, Tensor *state) {
    const Joiner *joiner = (const Joiner *)provider;
    return join_identity(activation, joiner->join, joiner->weight, state);
}

static bool collect(const Provider *provider, Activation *activation) {
    const Joiner *joiner = (const Joiner *)provider;
    if (activation->operation == NULL) {
        return provider_return(activation, joiner->shows_total);
    }
    Tensor total;
    return join_weights(activation, joiner->join, activation->state, *activation->arguments,
                        &total) &&
           host_resume_last(activation, provider_unit(activation), total);
}

const Provider *bind_score(Binding *binding) {
    Joiner *joiner = ARENA_MAKE(binding->arena, Joiner, {install, collect}, join_named("add"),
                                .weight = qiec_scalar_type(ELEMENT_LOG_WEIGHT));
    return binding_is_for(binding, "Score") && binding_resumes(binding, false) &&
                   binding_answers(binding, joiner->weight, &joiner->shows_total)
               ? &joiner->provider
               : NULL;
}

// Every value can be copied here, so `forkable` changes nothing.
const Provider *bind_collect(Binding *binding) {
    const char *combine = binding_word(binding, "combine", "add and mul", "add");
    if (combine == NULL || !binding_flag(binding, "forkable", &(bool){false}) ||
        !binding_is_for(binding, "Weight") || !binding_resumes(binding, false)) {
        return NULL;
    }
    const QiecType *weight = binding->handler->interface.arguments.items[0]->type;
    if (!binding_answers(binding, weight, NULL)) {
        return NULL;
    }
    return &ARENA_MAKE(binding->arena, Joiner, {install, collect}, join_named(combine), weight,
                       .shows_total = true)
                ->provider;
}

static bool search(const Provider *provider, Activation *activation) {
    Tensor given = *activation->arguments;
    if (activation->operation == NULL) {
        return host_answer(activation, tensor_node(given)->fields[1]);
    }
    Tensor *total = &activation->locals[0];
    if (activation->step == 0) {
        *total = activation->state;
    } else if (!join_weights(activation, ((const Joiner *)provider)->join, *total,
                             activation->received, total)) {
        return false;
    }
    if (activation->step == given.shape.extents[0]) {
        return host_answer(activation, *total);
    }
    return host_resume(activation, tensor_block(given, given.shape.rank - 1, activation->step),
                       activation->state);
}

static bool chooses_an_entry(Arena *arena, const QiecSignature *operation) {
    const QiecType *choices =
        operation->parameters.count == 1 ? *operation->parameters.items : NULL;
    if (choices == NULL || choices->shape.rank == 0) {
        return false;
    }
    QiecShape rest = {choices->shape.items + 1, choices->shape.rank - 1};
    return qiec_type_equal(qiec_type_reshape(arena, choices, rest), operation->result);
}

const Provider *bind_search(Binding *binding) {
    Arena *arena = binding->arena;
    const QiecHandler *handler = binding->handler;
    const char *reduction = binding_word(binding, "reduction", "logsumexp max or sum", NULL);
    const QiecType *weight = binding_body_weight(binding);
    if (reduction == NULL || weight == NULL || !binding_resumes(binding, true)) {
        return NULL;
    }
    VECTOR_EACH (clause, &handler->clauses) {
        if (clause->operation != NULL &&
            !binding_require(binding, chooses_an_entry(arena, clause->operation),
                             "has the operation `%s`, which must take one tensor and give an entry "
                             "of it",
                             clause->operation->name)) {
            return NULL;
        }
    }
    if (!binding_require(binding, qiec_type_equal(handler->answer, weight),
                         "must answer with the body's weight, `%s`",
                         qiec_type_source(arena, weight))) {
        return NULL;
    }
    return &ARENA_MAKE(arena, Joiner, {install, search}, join_named(reduction), .weight = weight)
                ->provider;
}
