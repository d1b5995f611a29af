// A handler whose requests are answered from outside the machine. Each clause resumes once, with
// the answer.
#include "machine/json.h"
#include "machine/provider/kinds.h"
#include "qiec/typing.h"

// A seed is exact as a double, for the languages whose JSON has no other number.
enum { SEED_BITS = 53 };

typedef struct {
    Provider provider;
    Remote *remote;
    const char *attachment; // or NULL
} Messenger;

// The operation's result. Its binders are renamed, since the handler's may have the same names.
static const QiecType *result_type(const Activation *activation, Environment *environment) {
    Arena *arena = activation->evaluator->arena;
    QiecTelescope *renamed = ARENA_NEW(arena, QiecTelescope);
    VECTOR_EACH (binder, &activation->operation->binders) {
        VECTOR_PUSH(arena, renamed,
                    (QiecBinder){text_format(arena, "%s'", binder->name), binder->sort});
    }
    environment->statics =
        bindings_add(arena, provider_statics(activation), renamed, activation->statics);
    return qiec_use_operation(arena, activation->handler->interface, activation->operation,
                              qiec_static_variables(arena, *renamed))
        .result;
}

static json_t *describe_result(Meaning result) {
    json_t *shape = json_array();
    for (size_t i = 0; i < result.shape.rank; i++) {
        json_array_append_new(shape, json_integer((json_int_t)result.shape.extents[i]));
    }
    return json_pack("{ss so}", "element", qiec_element_name(result.element), "shape", shape);
}

// NULL after an error.
static json_t *make_request(const Messenger *messenger, Activation *activation, Meaning result) {
    Arena *arena = activation->evaluator->arena;
    const QiecSignature *operation = activation->operation;
    Tensor arguments = tensor_of_parts(arena, activation->arguments, operation->parameters.count);
    const char *obstacle = tensor_json_obstacle(arena, arguments);
    if (obstacle != NULL) {
        evaluator_fail(activation->evaluator, activation->span, "the request for %s %s",
                       messenger->remote->name, obstacle);
        return NULL;
    }
    const char *origin =
        messenger->attachment != NULL ? activation->handler->provider_option : NULL;
    return json_pack("{ss ss ss ss? ss? so so sI}", "handler", activation->handler->name,
                     "instance", activation->instance->name, "operation", operation->name,
                     "attachment", messenger->attachment, "origin", origin, "arguments",
                     tensor_to_json(arena, arguments), "result", describe_result(result), "seed",
                     (json_int_t)(random_bits(activation->random) >> (64 - SEED_BITS)));
}

static bool ask(const Provider *provider, Activation *activation) {
    if (activation->operation == NULL) {
        return provider_return(activation, false);
    }
    const Messenger *messenger = (const Messenger *)provider;
    const Evaluator *evaluator = activation->evaluator;
    Arena *arena = evaluator->arena;
    Remote *remote = messenger->remote;
    Environment environment = {0};
    const QiecType *type = result_type(activation, &environment);
    json_t *request =
        make_request(messenger, activation, environment_type(&environment, arena, type));
    if (request == NULL) {
        return false;
    }
    const char *subject =
        messenger->attachment != NULL
            ? messenger->attachment
            : text_format(arena, "%s.%s", activation->instance->name, activation->operation->name);
    const char *fault = NULL;
    json_t *answer = remote->ask(remote, arena, request, &fault);
    json_decref(request);
    if (answer == NULL) {
        diagnose_error(evaluator->diagnostics, activation->span, "qiec-run-provider",
                       "`%s` has no answer: %s %s", subject, remote->name, fault);
        return false;
    }
    Tensor value;
    fault = value_from_json(evaluator->heap, &environment, answer, "value", type, &value);
    json_decref(answer);
    if (fault != NULL) {
        diagnose_error(evaluator->diagnostics, activation->span, "qiec-run-result",
                       "%s answers `%s` with the wrong type: %s", remote->name, subject, fault);
        return false;
    }
    return provider_resume(activation, value);
}

const Provider *bind_remote(Binding *binding, Remote *remote) {
    if (!binding_resumes(binding, false) || !binding_answers(binding, NULL, NULL)) {
        return NULL;
    }
    const char *attachment = attachment_name(binding->arena, binding->handler);
    return &ARENA_MAKE(binding->arena, Messenger, {.step = ask}, remote, attachment)->provider;
}
