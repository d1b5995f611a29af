// The types of a declaration at one use of it.
#include "qiec/typing.h"

static void add_parameter(Arena *arena, QiecUse *use, const Map *statics, const QiecType *type) {
    VECTOR_PUSH(arena, &use->parameters, qiec_substitute_type(arena, statics, type));
}

QiecUse qiec_use_computation(Arena *arena, const QiecComputation *callee, QiecStatics statics) {
    Map given = {0};
    qiec_bind_statics(arena, &given, callee->binders, statics);
    QiecUse use = {callee->name,
                   .result = qiec_substitute_type(arena, &given, callee->result_type)};
    VECTOR_EACH (parameter, &callee->parameters) {
        add_parameter(arena, &use, &given, parameter->variable->type);
    }
    return use;
}

static QiecUse use_signature(Arena *arena, Map *given, const QiecSignature *signature,
                             QiecStatics statics) {
    qiec_bind_statics(arena, given, signature->binders, statics);
    QiecUse use = {signature->name,
                   .result = qiec_substitute_type(arena, given, signature->result)};
    VECTOR_EACH (parameter, &signature->parameters) {
        add_parameter(arena, &use, given, *parameter);
    }
    return use;
}

QiecUse qiec_use_operation(Arena *arena, QiecInterface interface, const QiecSignature *operation,
                           QiecStatics statics) {
    Map given = {0};
    qiec_bind_statics(arena, &given, interface.effect->parameters, interface.arguments);
    return use_signature(arena, &given, operation, statics);
}

QiecUse qiec_use_constructor(Arena *arena, const QiecType *whole, const QiecSignature *constructor,
                             QiecStatics statics) {
    Map given = {0};
    qiec_bind_statics(arena, &given, whole->data->parameters, whole->statics);
    return use_signature(arena, &given, constructor, statics);
}

QiecUse qiec_use_handler(Arena *arena, const QiecHandler *handler, QiecStatics statics,
                         const QiecType **input, QiecInterface *interface) {
    Map given = {0};
    qiec_bind_statics(arena, &given, handler->binders, statics);
    QiecUse use = {handler->name, .result = qiec_substitute_type(arena, &given, handler->answer)};
    VECTOR_EACH (parameter, &handler->parameters) {
        add_parameter(arena, &use, &given, (*parameter)->type);
    }
    *input = qiec_substitute_type(arena, &given, handler->input);
    *interface =
        (QiecInterface){handler->interface.effect,
                        qiec_substitute_statics(arena, &given, handler->interface.arguments)};
    return use;
}

static QiecStatics indices_of(const QiecType *whole) {
    return qiec_statics_slice(whole->statics, whole->data->parameters.count, whole->statics.count);
}

const QiecType *qiec_motive_at(Arena *arena, const QiecCase *match, const QiecType *whole) {
    Map given = {0};
    qiec_bind_statics(arena, &given, match->indices, indices_of(whole));
    return qiec_substitute_type(arena, &given, match->motive);
}

bool qiec_constructor_is_impossible(const QiecType *whole, const QiecSignature *constructor) {
    return qiec_statics_are_apart(indices_of(whole), indices_of(constructor->result));
}

bool qiec_statics_fit(QiecTelescope binders, QiecStatics statics) {
    bool fit = binders.count == statics.count;
    for (size_t i = 0; fit && i < statics.count; i++) {
        fit = qiec_static_has_sort(statics.items[i], binders.items[i].sort);
    }
    return fit;
}

bool qiec_arguments_fit(QiecUse use, QiecValues arguments) {
    bool fit = use.parameters.count == arguments.count;
    for (size_t i = 0; fit && i < arguments.count; i++) {
        fit = qiec_type_equal(use.parameters.items[i], arguments.items[i]->type);
    }
    return fit;
}

const QiecType *qiec_construction_type(Arena *arena, const QiecValue *value,
                                       Diagnostics *diagnostics) {
    const QiecSignature *constructor = value->construction->constructor;
    QiecStatics statics = value->construction->statics;
    const QiecType *made = constructor->result;
    bool fits = value->type->data == made->data && qiec_statics_fit(constructor->binders, statics);
    if (fits) {
        QiecUse use = qiec_use_constructor(arena, value->type, constructor, statics);
        made = use.result;
        fits = qiec_arguments_fit(use, value->operands) && qiec_type_equal(made, value->type);
    }
    if (!fits) {
        diagnose_error(diagnostics, value->span, "constructor-type", "`%s` makes %s here, not %s",
                       constructor->name, qiec_type_source(arena, made),
                       qiec_type_source(arena, value->type));
    }
    return fits ? value->type : NULL;
}
