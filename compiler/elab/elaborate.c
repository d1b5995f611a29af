// Takes the declarations in order; each sees only those before it. Exports come last.
#include "elab/elaborate.h"

#include "base/suggestion.h"
#include "elab/morphism/morphism.h"

void declarations_excuse(Declarations *declarations, const char *name) {
    if (name != NULL) {
        map_put(declarations->arena, &declarations->excused, name, name);
    }
}

bool declarations_claim(Declarations *declarations, const Syntax *name, const char *noun) {
    const char *earlier = map_get(&declarations->nouns, name->text);
    if (earlier != NULL) {
        diagnose_error(declarations->diagnostics, name->span, "repeated-declaration",
                       "the %s `%s` is already declared", earlier, name->text);
    } else {
        map_put(declarations->arena, &declarations->nouns, name->text, noun);
    }
    return earlier == NULL;
}

void declarations_refuse(Declarations *declarations, const Syntax *syntax) {
    const Syntax *names = syntax->slots[0];
    Span span = syntax->span;
    if (names != NULL && names->kind == SYNTAX_NAME) {
        declarations_excuse(declarations, names->text);
        span.end = names->span.end;
    } else if (names != NULL && names->kind == SYNTAX_LIST) {
        SYNTAX_EACH (name, names) {
            declarations_excuse(declarations, name->text);
            span.end = name->span.end;
        }
    }
    diagnose_error(declarations->diagnostics, span, "not-supported-yet",
                   "`%s` declarations are not supported yet", syntax->text);
}

static void declare(Declarations *declarations, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_OBJECT) {
        declare_objects(declarations, syntax);
    } else if (syntax->kind == SYNTAX_COMPOSITION) {
        declare_composition(declarations, syntax);
    } else if (syntax->kind == SYNTAX_PROGRAM) {
        declare_program(declarations, syntax);
    } else if (syntax->kind == SYNTAX_MORPHISM || syntax->kind == SYNTAX_CONTRACTION ||
               syntax->kind == SYNTAX_DEFINE) {
        declare_morphism(declarations, syntax);
    } else if (syntax->kind == SYNTAX_ERROR) {
        declarations_excuse(declarations, syntax->text);
        SYNTAX_EACH (name, syntax->error.names) {
            declarations_excuse(declarations, name->text);
        }
    } else if (syntax->kind != SYNTAX_EXPORT) {
        declarations_refuse(declarations, syntax);
    }
}

// The entry that an export names, if it names one.
static const QiecComputation *exported_entry(Declarations *declarations, const Syntax *value) {
    if (export_morphism(declarations, value)) {
        return NULL;
    }
    const ProgramSymbol *symbol = map_get(&declarations->programs, value->text);
    if (symbol != NULL) {
        return symbol->computation;
    }
    if (map_get(&declarations->excused, value->text) == NULL) {
        Suggestion suggestion = {.typed = value->text};
        suggestion_offer_last(&suggestion, declarations->program_names.items,
                              declarations->program_names.count);
        diagnose_error(declarations->diagnostics, value->span, "unknown-export",
                       "there is no program or morphism `%s` to export%s", value->text,
                       suggestion_hint(declarations->arena, &suggestion));
    }
    return NULL;
}

static void choose_default_entry(Declarations *declarations, const SyntaxFile *file) {
    QiecModule *module = declarations->module;
    SYNTAX_EACH (syntax, file->declarations) {
        if (syntax->kind == SYNTAX_EXPORT) {
            const QiecComputation *entry = exported_entry(declarations, syntax->export.value);
            module->default_entry = module->default_entry != NULL ? module->default_entry : entry;
        }
    }
    if (module->default_entry == NULL && module->computations.count > 0) {
        module->default_entry = module->computations.items[module->computations.count - 1];
    }
}

const QiecModule *elaborate(Arena *arena, const SyntaxFile *file, Diagnostics *diagnostics) {
    Declarations declarations = {
        .arena = arena,
        .diagnostics = diagnostics,
        .module = ARENA_NEW(arena, QiecModule),
        .random = ARENA_MAKE(arena, QiecInstance, .name = "random", .interface = "Random"),
        .score = ARENA_MAKE(arena, QiecInstance, .name = "score", .interface = "Score"),
    };
    VECTOR_PUSH(arena, &declarations.module->instances, declarations.random);
    VECTOR_PUSH(arena, &declarations.module->instances, declarations.score);
    inlining_look_ahead(&declarations, file);
    SYNTAX_EACH (syntax, file->declarations) {
        declare(&declarations, syntax);
    }
    choose_default_entry(&declarations, file);
    return diagnostics->error_count == 0 ? declarations.module : NULL;
}
