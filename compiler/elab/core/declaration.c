// Index sorts, families, effects and instances.
#include "base/suggestion.h"
#include "elab/core/scope.h"

QiecIndexSort *core_read_sort(Declarations *declarations, const Symbol *symbol) {
    const Syntax *syntax = symbol->syntax;
    const Syntax *name = syntax->index.name;
    QiecIndexSort *sort =
        ARENA_MAKE(declarations->arena, QiecIndexSort, name->text, syntax->doc, .span = name->span);
    Map seen = {0};
    SYNTAX_EACH (constructor, syntax->index.constructors) {
        const char *text = applied_name(constructor)->text;
        if (map_get(&seen, text) != NULL) {
            diagnose_error(declarations->diagnostics, constructor->span, "repeated-declaration",
                           "`%s` already has the constructor `%s`", name->text, text);
            return NULL;
        }
        SYNTAX_EACH (argument, applied_indices(constructor)) {
            if (argument->kind != SYNTAX_NAME || !text_equal(argument->text, name->text)) {
                diagnose_error(declarations->diagnostics, argument->span, "static-sort",
                               "the arguments of a constructor of `%s` must be of that sort itself",
                               name->text);
                return NULL;
            }
        }
        map_put(declarations->arena, &seen, text, constructor);
        VECTOR_PUSH(declarations->arena, &sort->constructors,
                    (QiecIndexConstructor){text, syntax_count(applied_indices(constructor))});
    }
    return sort;
}

QiecData *core_read_family(Declarations *declarations, const Symbol *symbol) {
    const Syntax *syntax = symbol->syntax;
    const Syntax *name = syntax->family.name;
    QiecData *data =
        ARENA_MAKE(declarations->arena, QiecData, name->text, syntax->doc, .span = name->span);
    Scope scope = scope_of(declarations, symbol);
    if (!scope_read_binders(&scope, syntax->family.binders, &data->parameters) ||
        !scope_read_binders(&scope, syntax->family.indices, &data->indices)) {
        return NULL;
    }
    for (size_t i = 0; i < data->indices.count; i++) {
        QiecSortKind kind = data->indices.items[i].sort.kind;
        if (kind == SORT_TYPE || kind == SORT_EFFECT) {
            diagnose_error(declarations->diagnostics, syntax->family.indices->items[i]->span,
                           "static-sort",
                           "an index needs a sort such as `Nat`; a type or an effect is a "
                           "parameter, in square brackets");
            return NULL;
        }
    }
    return data;
}

static Scope scope_with(Declarations *declarations, const Symbol *symbol, QiecTelescope binders) {
    Scope scope = scope_of(declarations, symbol);
    VECTOR_EACH (binder, &binders) {
        scope_bind(&scope, binder->name, binder->sort);
    }
    return scope;
}

static QiecSignature *read_signature(Scope *scope, const Syntax *syntax, size_t position) {
    Arena *arena = scope->declarations->arena;
    const Syntax *name = syntax->operation.name;
    QiecSignature *signature =
        ARENA_MAKE(arena, QiecSignature, name->text, name->span, .position = position);
    if (!scope_read_binders(scope, syntax->operation.binders, &signature->binders)) {
        return NULL;
    }
    SYNTAX_EACH (argument, syntax->operation.arguments) {
        const QiecType *type = scope_read_type(scope, argument);
        if (type == NULL) {
            return NULL;
        }
        VECTOR_PUSH(arena, &signature->parameters, type);
    }
    signature->result = scope_read_type(scope, syntax->operation.result);
    return signature->result != NULL ? signature : NULL;
}

static bool reuses_index(Declarations *declarations, const QiecData *data,
                         const QiecSignature *constructor) {
    VECTOR_EACH (own, &constructor->binders) {
        VECTOR_EACH (index, &data->indices) {
            if (text_equal(own->name, index->name)) {
                diagnose_error(declarations->diagnostics, constructor->span, "repeated-name",
                               "`%s` already names an index of `%s`", own->name, data->name);
                return true;
            }
        }
    }
    return false;
}

QiecSignature *core_read_constructor(Declarations *declarations, const Symbol *symbol) {
    Arena *arena = declarations->arena;
    const QiecData *data = core_meaning(declarations, symbol->family);
    if (data == NULL) {
        return NULL;
    }
    Scope scope = scope_with(declarations, symbol, data->parameters);
    QiecSignature *constructor = read_signature(&scope, symbol->syntax, symbol->position);
    if (constructor == NULL || reuses_index(declarations, data, constructor)) {
        return NULL;
    }
    const QiecType *result = constructor->result;
    QiecStatics uniform = qiec_static_variables(arena, data->parameters);
    if (result->data != data || result->shape.rank > 0 ||
        !qiec_statics_equal(qiec_statics_slice(result->statics, 0, uniform.count), uniform)) {
        diagnose_error(declarations->diagnostics, symbol->syntax->operation.result->span,
                       "constructor-type",
                       "a constructor must make `%s%s`, at any indices, but this is %s", data->name,
                       qiec_statics_text(arena, "[]", uniform), qiec_type_source(arena, result));
        return NULL;
    }
    return constructor;
}

QiecEffect *core_read_effect(Declarations *declarations, const Symbol *symbol) {
    const Syntax *syntax = symbol->syntax;
    const Syntax *name = syntax->effect.name;
    QiecEffect *effect =
        ARENA_MAKE(declarations->arena, QiecEffect, name->text, syntax->doc, name->span,
                   .is_prelude = map_get(&declarations->core->prelude, name->text) == symbol);
    Scope scope = scope_of(declarations, symbol);
    return scope_read_binders(&scope, syntax->effect.binders, &effect->parameters) ? effect : NULL;
}

bool core_operations(Declarations *declarations, Symbol *symbol) {
    QiecEffect *effect = symbol->meaning;
    const Syntax *list = symbol->syntax->effect.operations;
    Map seen = {0};
    SYNTAX_EACH (syntax, symbol->has_operations ? NULL : list) {
        Scope scope = scope_with(declarations, symbol, effect->parameters);
        QiecSignature *operation = syntax->kind == SYNTAX_OPERATION
                                       ? read_signature(&scope, syntax, effect->operations.count)
                                       : NULL;
        if (operation == NULL) {
            continue;
        }
        if (map_get(&seen, operation->name) != NULL) {
            diagnose_error(declarations->diagnostics, operation->span, "repeated-declaration",
                           "`%s` already has the operation `%s`", effect->name, operation->name);
        }
        // `Unit -> R` is how an operation without arguments is written.
        if (operation->parameters.count == 1 &&
            qiec_type_is_scalar(operation->parameters.items[0], ELEMENT_UNIT)) {
            operation->parameters.count = 0;
        }
        map_put(declarations->arena, &seen, operation->name, operation);
        VECTOR_PUSH(declarations->arena, &effect->operations, operation);
    }
    symbol->has_operations = true;
    return effect->operations.count == syntax_count(list);
}

const QiecSignature *core_find_operation(Declarations *declarations, const QiecEffect *effect,
                                         const Syntax *name) {
    bool is_whole = core_operations(
        declarations, effect->is_prelude ? core_prelude(declarations, SPACE_EFFECT, effect->name)
                                         : core_lookup(declarations, SPACE_EFFECT, effect->name));
    const QiecSignature *operation = qiec_find_signature(effect->operations, name->text);
    if (operation == NULL && is_whole) {
        Suggestion suggestion = {.typed = name->text};
        VECTOR_EACH (known, &effect->operations) {
            suggestion_offer(&suggestion, (*known)->name);
        }
        diagnose_error(declarations->diagnostics, name->span, "unknown-operation",
                       "`%s` has no operation `%s`%s", effect->name, name->text,
                       suggestion_hint(declarations->arena, &suggestion));
    }
    return operation;
}

QiecInstance *core_read_instance(Declarations *declarations, const Symbol *symbol) {
    const Syntax *name = symbol->syntax->instance.name;
    QiecInstance *instance =
        ARENA_MAKE(declarations->arena, QiecInstance, name->text, .span = name->span);
    Scope scope = scope_of(declarations, symbol);
    return scope_read_interface(&scope, symbol->syntax->instance.effect, &instance->interface)
               ? instance
               : NULL;
}
