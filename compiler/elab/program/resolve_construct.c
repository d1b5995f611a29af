// The values that belong to the authored core: `construct` and `site`.
#include "elab/program/resolve.h"

Scope resolve_scope(const Resolver *resolver) {
    Program *program = resolver->program;
    return program->scope != NULL
               ? *program->scope
               : (Scope){program->declarations, &resolver->frame->statics, .program = program};
}

// Its statics are its family's parameters, and then its own.
static const WrittenConstruct *read_construct(Resolver *resolver, const Syntax *syntax) {
    Arena *arena = resolver->arena;
    const Syntax *call = syntax->construct.call;
    const QiecSignature *constructor =
        core_find(resolver->program->declarations, SPACE_CONSTRUCTOR, call->call.name);
    if (constructor == NULL) {
        return NULL;
    }
    const QiecData *data = constructor->result->data;
    QiecTelescope binders = {0};
    VECTOR_EACH (binder, &data->parameters) {
        VECTOR_PUSH(arena, &binders, *binder);
    }
    VECTOR_EACH (binder, &constructor->binders) {
        VECTOR_PUSH(arena, &binders, *binder);
    }
    Scope scope = resolve_scope(resolver);
    QiecStatics statics;
    const QiecType *stated = scope_read_type(&scope, syntax->construct.type);
    if (stated == NULL ||
        !scope_read_statics(&scope, call->call.name, call->call.statics, binders, &statics)) {
        return NULL;
    }
    QiecStatics own = qiec_statics_slice(statics, data->parameters.count, statics.count);
    QiecUse use = qiec_use_constructor(arena, &(QiecType){.data = data, .statics = statics},
                                       constructor, own);
    if (!qiec_type_equal(use.result, stated)) {
        diagnose_error(resolver->diagnostics, syntax->construct.type->span, "constructor-type",
                       "`%s` makes %s here, not %s", constructor->name,
                       qiec_type_source(arena, use.result), qiec_type_source(arena, stated));
        return NULL;
    }
    return resolve_count_fits(resolver, call->call.name, "field", use.parameters.count,
                              syntax_count(call->call.arguments))
               ? ARENA_MAKE(arena, WrittenConstruct, {constructor, own}, use, stated)
               : NULL;
}

Expression *resolve_construct(Resolver *resolver, const Syntax *syntax) {
    const WrittenConstruct *written = read_construct(resolver, syntax);
    Expression *value = expression_make(
        resolver, written != NULL ? EXPRESSION_CONSTRUCT : EXPRESSION_FAILED, syntax->span, 0);
    value->construct = written;
    value->operands = resolve_values(resolver, syntax->construct.call->call.arguments);
    return value;
}

Expression *resolve_site(Resolver *resolver, const Syntax *call) {
    const Syntax *label =
        syntax_count(call->call.arguments) == 1 ? call->call.arguments->items[0] : NULL;
    if (label == NULL || label->kind != SYNTAX_STRING || label->text[0] == '\0') {
        diagnose_error(resolver->diagnostics, call->span, "site-form",
                       "`site` takes one string literal, which is not empty");
        return NULL;
    }
    Expression *value = expression_make(resolver, EXPRESSION_SITE, call->span, 0);
    value->spelling = label->text;
    return value;
}
