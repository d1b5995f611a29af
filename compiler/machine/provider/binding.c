// The checks and steps that several kinds of provider have in common.
#include "machine/json.h"
#include "machine/provider/kinds.h"

bool binding_require(Binding *binding, bool holds, const char *format, ...) {
    if (!holds && binding->fault == NULL) {
        va_list arguments;
        va_start(arguments, format);
        binding->fault = text_format_list(binding->arena, format, arguments);
        va_end(arguments);
    }
    return holds;
}

bool binding_is_for(Binding *binding, const char *name) {
    const QiecEffect *effect = binding->handler->interface.effect;
    return binding_require(binding, effect->is_prelude && text_equal(effect->name, name),
                           "must be for the prelude's `%s`", name);
}

bool binding_resumes(Binding *binding, bool many) {
    VECTOR_EACH (clause, &binding->handler->clauses) {
        if (clause->operation != NULL &&
            !binding_require(
                binding, many ? clause->grade == GRADE_OMEGA : clause->grade != GRADE_ZERO,
                "must say `%s resumes %s`", clause->operation->name, many ? "omega" : "1")) {
            return false;
        }
    }
    return true;
}

static bool is_pair(const QiecType *type) {
    return qiec_type_is_scalar(type, ELEMENT_TUPLE) && type->part_count == 2;
}

bool binding_answers(Binding *binding, const QiecType *extra, bool *is_paired) {
    Arena *arena = binding->arena;
    const QiecType *input = binding->handler->input;
    const QiecType *answer = binding->handler->answer;
    const QiecType *pair = ARENA_MAKE(arena, QiecType, ELEMENT_TUPLE,
                                      .parts = (const QiecType *[]){input, extra}, .part_count = 2);
    bool may_be_bare = extra == NULL || is_paired != NULL;
    bool has_pair = extra != NULL && qiec_type_equal(answer, pair);
    if (is_paired != NULL) {
        *is_paired = has_pair;
    }
    return binding_require(binding, has_pair || (may_be_bare && qiec_type_equal(answer, input)),
                           "must answer with `%s%s%s`, and not `%s`",
                           may_be_bare ? qiec_type_source(arena, input) : "",
                           may_be_bare && extra != NULL ? "` or `" : "",
                           extra != NULL ? qiec_type_source(arena, pair) : "",
                           qiec_type_source(arena, answer));
}

const QiecType *binding_body_weight(Binding *binding) {
    const QiecType *input = binding->handler->input;
    return binding_require(binding, is_pair(input),
                           "must take a body that gives a pair of a value and its weight")
               ? input->parts[1]
               : NULL;
}

const char *binding_word(Binding *binding, const char *key, const char *words,
                         const char *fallback) {
    const json_t *given = json_object_get(binding->options, key);
    const char *word = given != NULL ? json_string_value(given) : fallback;
    return binding_require(binding, word != NULL && text_among(word, words),
                           "needs a `%s` that is one of: %s", key, words)
               ? word
               : NULL;
}

bool binding_flag(Binding *binding, const char *key, bool *flag) {
    const json_t *given = json_object_get(binding->options, key);
    *flag = json_is_true(given);
    return binding_require(binding, given == NULL || json_is_boolean(given),
                           "needs true or false for `%s`", key);
}

bool binding_values(Binding *binding, const json_t **values) {
    *values = json_object_get(binding->options, "values");
    return binding_require(binding, *values == NULL || json_is_object(*values),
                           "needs an object for `values`");
}

const Bindings *provider_statics(const Activation *activation) {
    const Bindings *statics = activation->evaluator->environment->statics;
    return activation->statics != NULL ? statics->outer : statics;
}

bool provider_resume(Activation *activation, Tensor value) {
    return host_resume_last(activation, value, activation->state);
}

bool provider_return(Activation *activation, bool is_paired) {
    Tensor parts[] = {*activation->arguments, activation->state};
    return host_answer(
        activation, is_paired ? tensor_of_parts(activation->evaluator->arena, parts, 2) : *parts);
}

Tensor provider_unit(const Activation *activation) {
    return tensor_make(activation->evaluator->arena, ELEMENT_UNIT, (Extents){0});
}

bool provider_read(Activation *activation, const json_t *json, const char *name,
                   const QiecType *type, Tensor *value) {
    const Evaluator *evaluator = activation->evaluator;
    const char *problem =
        value_from_json(evaluator->heap, evaluator->environment, json, name, type, value);
    if (problem != NULL) {
        diagnose_error(evaluator->diagnostics, activation->span, "qiec-run-provider",
                       "in what the runtime file gives `%s`: %s", activation->handler->name,
                       problem);
    }
    return problem == NULL;
}

bool provider_read_static(Activation *activation, const json_t *json, const char *name,
                          Tensor *value) {
    const QiecStatic *variable =
        qiec_static_variable(activation->evaluator->arena, *activation->operation->binders.items);
    return provider_read(activation, json, name, variable->type, value);
}
