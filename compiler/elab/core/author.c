// Locals and values.
#include "elab/core/author.h"

#include "elab/program/emit.h"

Author *author_open(Declarations *declarations, const Symbol *symbol, QiecTelescope binders,
                    uint32_t slot_count) {
    // Unlike a program, it sees all programs.
    static const ProgramSymbol LAST = {.position = SIZE_MAX};
    Arena *arena = declarations->arena;
    Diagnostics *diagnostics = declarations->diagnostics;
    Author *author = ARENA_MAKE(arena, Author, declarations, arena, diagnostics,
                                .frame = {.symbol = &LAST, .prefix = ""},
                                .builder = {arena, diagnostics, slot_count});
    author->scope =
        (Scope){declarations, &author->frame.statics, .is_generated = symbol->is_generated};
    author->program = (Program){declarations,
                                arena,
                                diagnostics,
                                &author->builder,
                                .errors_before = diagnostics->error_count,
                                .scope = &author->scope};
    author->resolver = (Resolver){&author->program, arena, diagnostics, .frame = &author->frame};
    VECTOR_EACH (binder, &binders) {
        scope_bind(&author->scope, binder->name, binder->sort);
    }
    return author;
}

static bool annotation_fits(Author *author, const Syntax *name, const Syntax *annotation,
                            const QiecType *type) {
    const QiecType *stated = scope_read_type(&author->scope, annotation);
    if (stated != NULL && !qiec_type_equal(stated, type)) {
        diagnose_error(author->diagnostics, annotation->span, "type-mismatch", "`%s` is %s, not %s",
                       name->text, qiec_type_source(author->arena, type),
                       qiec_type_source(author->arena, stated));
        return false;
    }
    return stated != NULL;
}

static Name *add_local(Author *author, const Syntax *syntax) {
    if (resolve_lookup(&author->resolver, syntax->text) == NULL) {
        VECTOR_PUSH(author->arena, &author->locals, syntax->text);
    }
    return resolve_bind(&author->resolver, syntax, NAME_VALUE);
}

const QiecVariable *author_bind(Author *author, const Syntax *name, const Syntax *annotation,
                                const QiecType *type) {
    Name *local = add_local(author, name);
    local->has_failed =
        type == NULL || (annotation != NULL && !annotation_fits(author, name, annotation, type));
    return local->has_failed ? NULL : name_define(&author->program, local, type);
}

void author_recall(Author *author, const QiecVariable *variable) {
    add_local(author, &(Syntax){.text = variable->name, .span = variable->span})->variable =
        (QiecVariable *)variable;
}

void author_restore(Author *author, size_t count) {
    while (author->locals.count > count) {
        map_put(author->arena, &author->frame.names, author->locals.items[--author->locals.count],
                NULL);
    }
}

bool author_read_parameters(Author *author, const Syntax *list, QiecVariables *parameters) {
    size_t errors_before = author->diagnostics->error_count;
    SYNTAX_EACH (pair, list) {
        const QiecVariable *variable = author_bind(
            author, pair->pair.name, NULL, scope_read_type(&author->scope, pair->pair.value));
        if (variable == NULL) {
            return false;
        }
        VECTOR_PUSH(author->arena, parameters, variable);
    }
    return author->diagnostics->error_count == errors_before;
}

bool author_bind_all(Author *author, const Syntax *owner, const Syntax *list, QiecUse use,
                     QiecVariables *variables) {
    bool is_bound = resolve_count_fits(&author->resolver, owner, "name", use.parameters.count,
                                       syntax_count(list));
    for (size_t i = 0; is_bound && i < use.parameters.count; i++) {
        const Syntax *item = list->items[i];
        bool is_pair = item->kind == SYNTAX_PAIR;
        const QiecVariable *variable =
            author_bind(author, is_pair ? item->pair.name : item, is_pair ? item->pair.value : NULL,
                        use.parameters.items[i]);
        is_bound = variable != NULL;
        VECTOR_PUSH(author->arena, variables, variable);
    }
    return is_bound;
}

const QiecValue *author_value(Author *author, const Syntax *syntax, const QiecType *wanted,
                              const char *what) {
    const Expression *value = resolve_value(&author->resolver, syntax);
    return wanted != NULL ? emit_typed(&author->program, value, wanted, what)
                          : emit_value(&author->program, value, NULL);
}

bool author_arguments(Author *author, const Syntax *owner, const Syntax *list, QiecUse use,
                      QiecValues *arguments) {
    size_t count = use.parameters.count;
    const QiecValue **items = ARENA_ARRAY(author->arena, const QiecValue *, count);
    bool fit = resolve_count_fits(&author->resolver, owner, "argument", count, syntax_count(list));
    for (size_t i = 0; fit && i < count; i++) {
        items[i] =
            author_value(author, list->items[i], use.parameters.items[i],
                         text_format(author->arena, "argument %zu of `%s`", i + 1, use.name));
        fit = items[i] != NULL;
    }
    *arguments = (QiecValues){items, count};
    return fit;
}

const QiecValue *author_emit(Author *author, QiecTerm term, const char *name,
                             const QiecType *type) {
    return generated_term(&author->builder, author->body, term, name, type);
}

const QiecInstance *author_find_instance(Author *author, const Syntax *name) {
    const QiecInstance *local = map_get(&author->instances, name->text);
    return local != NULL ? local : core_find(author->declarations, SPACE_INSTANCE, name);
}
