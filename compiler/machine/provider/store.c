// `param` and `state`, which hold values from the runtime file.
#include "machine/provider/kinds.h"
#include "qiec/typing.h"

typedef struct {
    Provider provider;
    const json_t *given; // the values by name, or the first state
    const QiecType *state;
    bool shows_state;
} Store;

static bool look_up(const Provider *provider, Activation *activation) {
    if (activation->operation == NULL) {
        return provider_return(activation, false);
    }
    Evaluator *evaluator = activation->evaluator;
    const char *name = activation->arguments->entries->string;
    const json_t *given = json_object_get(((const Store *)provider)->given, name);
    Meaning type = *activation->statics;
    if (given == NULL && !element_is_real(type.element) && type.element != ELEMENT_INT) {
        return evaluator_fail(evaluator, activation->span,
                              "`%s` is given no value for `%s`, and a %s has no zero",
                              activation->handler->name, name, qiec_element_name(type.element));
    }
    Tensor value;
    return (given != NULL
                ? provider_read_static(activation, given, name, &value)
                : evaluator_make(evaluator, activation->span, type.element, type.shape, &value)) &&
           provider_resume(activation, value);
}

const Provider *bind_param(Binding *binding) {
    Store *store = ARENA_MAKE(binding->arena, Store, .provider.step = look_up);
    return binding_values(binding, &store->given) && binding_is_for(binding, "Param") &&
                   binding_resumes(binding, false) && binding_answers(binding, NULL, NULL)
               ? &store->provider
               : NULL;
}

static bool fill_cell(const Provider *provider, Activation *activation, Tensor *state) {
    const Store *store = (const Store *)provider;
    return provider_read(activation, store->given, "initial", store->state, state);
}

static bool use_cell(const Provider *provider, Activation *activation) {
    if (activation->operation == NULL) {
        return provider_return(activation, ((const Store *)provider)->shows_state);
    }
    return text_equal(activation->operation->name, "get")
               ? provider_resume(activation, activation->state)
               : host_resume_last(activation, provider_unit(activation), *activation->arguments);
}

// The type of the cell, if the effect has just the two operations of `State`; else NULL.
static const QiecType *cell_type(Arena *arena, QiecInterface interface) {
    QiecSignatures operations = interface.effect->operations;
    const QiecSignature *get = qiec_find_signature(operations, "get");
    const QiecSignature *put = qiec_find_signature(operations, "put");
    if (operations.count != 2 || get == NULL || put == NULL ||
        get->binders.count + put->binders.count > 0) {
        return NULL;
    }
    QiecUse got = qiec_use_operation(arena, interface, get, (QiecStatics){0});
    QiecUse set = qiec_use_operation(arena, interface, put, (QiecStatics){0});
    return got.parameters.count == 0 && set.parameters.count == 1 &&
                   qiec_type_equal(*set.parameters.items, got.result) &&
                   qiec_type_is_scalar(set.result, ELEMENT_UNIT)
               ? got.result
               : NULL;
}

const Provider *bind_state(Binding *binding) {
    Store *store = ARENA_MAKE(binding->arena, Store, {fill_cell, use_cell},
                              json_object_get(binding->options, "initial"),
                              .state = cell_type(binding->arena, binding->handler->interface));
    return binding_require(binding, store->given != NULL, "needs an `initial`") &&
                   binding_require(
                       binding, store->state != NULL,
                       "must be for an effect of just `get : S` and `put : S -> Unit`") &&
                   binding_resumes(binding, false) &&
                   binding_answers(binding, store->state, &store->shows_state)
               ? &store->provider
               : NULL;
}
