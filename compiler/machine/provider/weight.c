// `score`, `collect` and `search`, which join weights.
#include <math.h>

#include "machine/provider/kinds.h"

// Joins

enum {
    OF_BOOL = 1 << ELEMENT_BOOL,
    OF_REAL = 1 << ELEMENT_REAL | 1 << ELEMENT_LOG_WEIGHT,
    OF_NUMBER = OF_REAL | 1 << ELEMENT_INT,
};

struct Join {
    const char *names;
    Primitive reduction;
    unsigned elements;
    double identity;
};

static const Join JOINS[] = {
    {"add sum", PRIMITIVE_SUM, OF_NUMBER, 0},
    {"mul", PRIMITIVE_PROD, OF_NUMBER & ~(1U << ELEMENT_LOG_WEIGHT), 1},
    {"and", PRIMITIVE_PROD, OF_BOOL, 1},
    {"or", PRIMITIVE_GREATEST, OF_BOOL, 0},
    {"max", PRIMITIVE_GREATEST, OF_REAL, -INFINITY},
    {"logsumexp", PRIMITIVE_LOGSUMEXP, OF_REAL, -INFINITY},
};

const Join *join_named(const char *name) {
    const Join *join = JOINS;
    while (!text_among(name, join->names)) {
        join++;
    }
    return join;
}

// The type may be a variable of the handler's, so only now is its element known.
bool join_identity(Activation *activation, const Join *join, const QiecType *type, Tensor *result) {
    Evaluator *evaluator = activation->evaluator;
    Meaning weight = environment_type(&(Environment){.statics = provider_statics(activation)},
                                      evaluator->arena, type);
    if ((join->elements & 1U << weight.element) == 0) {
        diagnose_error(evaluator->diagnostics, activation->span, "qiec-run-provider",
                       "the weights of `%s` are of type %s, which its provider's way to join them "
                       "does not take",
                       activation->handler->name, qiec_element_name(weight.element));
        return false;
    }
    if (!evaluator_make(evaluator, activation->span, weight.element, weight.shape, result)) {
        return false;
    }
    for (size_t i = 0; i < result->count; i++) {
        result->entries[i] = element_is_real(weight.element)
                                 ? (Entry){.real = join->identity}
                                 : (Entry){.integer = (int64_t)join->identity};
    }
    return true;
}

// False on overflow.
static bool join_integers(Primitive reduction, int64_t left, int64_t right, int64_t *result) {
    *result = left > right ? left : right;
    return reduction == PRIMITIVE_GREATEST ||
           !(reduction == PRIMITIVE_SUM ? __builtin_add_overflow(left, right, result)
                                        : __builtin_mul_overflow(left, right, result));
}

// False if it makes a NaN.
static bool join_reals(Primitive reduction, Entry left, Entry right, double *result) {
    size_t two = 2;
    *result = reduce_reals(reduction, (Tensor){ELEMENT_REAL, .shape = {&two, 1}, .count = two,
                                               .entries = (Entry[]){left, right}});
    return !isnan(*result) || isnan(left.real) || isnan(right.real);
}

bool join_weights(Activation *activation, const Join *join, Tensor left, Tensor right,
                  Tensor *result) {
    Tensor joined = tensor_make(activation->evaluator->arena, left.element, left.shape);
    bool is_real = element_is_real(left.element);
    for (size_t i = 0; i < left.count; i++) {
        Entry *entry = &joined.entries[i];
        if (is_real ? !join_reals(join->reduction, left.entries[i], right.entries[i], &entry->real)
                    : !join_integers(join->reduction, left.entries[i].integer,
                                     right.entries[i].integer, &entry->integer)) {
            return evaluator_fail(activation->evaluator, activation->span,
                                  "joining the weights of `%s` %s", activation->handler->name,
                                  is_real ? "makes a NaN" : "overflows an Int");
        }
    }
    *result = joined;
    return true;
}

// The providers. The state of each starts as the identity.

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
    return binding_answers(binding, weight, NULL)
               ? &ARENA_MAKE(binding->arena, Joiner, {install, collect}, join_named(combine),
                             weight, .shows_total = true)
                      ->provider
               : NULL;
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
    return binding_require(binding, qiec_type_equal(handler->answer, weight),
                           "must answer with the body's weight, `%s`",
                           qiec_type_source(arena, weight))
               ? &ARENA_MAKE(arena, Joiner, {install, search}, join_named(reduction),
                             .weight = weight)
                      ->provider
               : NULL;
}
