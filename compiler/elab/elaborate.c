// Takes the declarations in order; each sees only those before it, and the whole of the authored
// core. Exports come last.
#include "elab/elaborate.h"

#include "elab/core/scope.h"
#include "elab/grammar/grammar.h"
#include "elab/morphism/morphism.h"
#include "elab/outline.h"
#include "elab/program/cell.h"
#include "elab/structural/structural.h"
#include "elab/unreleased.h"
#include "syntax/parser.h"

static void declare(Declarations *declarations, const Syntax *syntax) {
    switch (syntax->kind) {
    case SYNTAX_OBJECT:
        declare_objects(declarations, syntax);
        break;
    case SYNTAX_COMPOSITION:
        declare_composition(declarations, syntax);
        break;
    case SYNTAX_PROGRAM:
        declare_program(declarations, syntax);
        break;
    case SYNTAX_MORPHISM:
    case SYNTAX_CONTRACTION:
    case SYNTAX_DEFINE:
        declare_morphism(declarations, syntax);
        break;
    case SYNTAX_DEDUCTION:
        declare_deduction(declarations, syntax);
        break;
    case SYNTAX_CATEGORY:
        declare_categories(declarations, syntax);
        break;
    case SYNTAX_RULE:
    case SYNTAX_SCHEMA:
    case SYNTAX_BUNDLE:
        declare_schema(declarations, syntax);
        break;
    case SYNTAX_SIGNATURE:
    case SYNTAX_ENCODER:
    case SYNTAX_DECODER:
    case SYNTAX_LOSS:
        structures_claim(declarations, syntax);
        break;
    default: // the authored core and the exports come last
        break;
    }
}

static void enter_names(Declarations *declarations, const SyntaxFile *file) {
    SYNTAX_EACH (syntax, file->declarations) {
        if (!core_enter(declarations, syntax) && syntax->kind == SYNTAX_ERROR) {
            declarations_excuse(declarations, syntax->text);
            SYNTAX_EACH (name, syntax->error.names) {
                declarations_excuse(declarations, name->text);
            }
        }
    }
}

static void enter_standard_instances(Declarations *declarations, const SyntaxFile *file) {
    // A withheld deduction would have brought this one, which others may use.
    VECTOR_EACH (entry, &declarations->module->withheld) {
        if (text_ends_with(entry->name, "__run") &&
            core_lookup(declarations, SPACE_INSTANCE, "params") == NULL) {
            core_standard_instance(declarations, "params", "Param");
        }
    }
    SYNTAX_EACH (syntax, file->declarations) {
        if (syntax->kind == SYNTAX_PROGRAM) {
            declarations->random = core_standard_instance(declarations, "random", "Random");
            declarations->score = core_standard_instance(declarations, "score", "Score");
            return;
        }
    }
}

// The entry that an export names, if it names one.
static const QiecComputation *exported_entry(Declarations *declarations, const Syntax *value) {
    if (declare_parser(declarations, NULL, value, NULL) || export_morphism(declarations, value)) {
        return NULL;
    }
    const ProgramSymbol *symbol = map_get(&declarations->programs, value->text);
    if (symbol != NULL) {
        cell_release_errors(declarations, symbol);
        return symbol->computation;
    }
    if (!declarations_is_excused(declarations, value->text) &&
        core_lookup(declarations, SPACE_COMPUTATION, value->text) == NULL) {
        diagnose_error(declarations->diagnostics, value->span, "unknown-export",
                       "there is no program or morphism `%s` to export%s", value->text,
                       declarations_hint(declarations, value->text, declarations->program_names));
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
    if (module->default_withheld != NULL) {
        module->default_entry = NULL;
    } else if (module->default_entry == NULL && module->computations.count > 0) {
        module->default_entry = module->computations.items[module->computations.count - 1];
    }
}

static Declarations open_module(Arena *arena, Diagnostics *diagnostics) {
    return (Declarations){arena, diagnostics, ARENA_NEW(arena, QiecModule),
                          .core = ARENA_NEW(arena, Core)};
}

const QiecModule *elaborate(Arena *arena, const SyntaxFile *whole, LexiconFiles lexicons,
                            TensorEntries *tensors, const Outline **outline,
                            Diagnostics *diagnostics) {
    Declarations declarations = open_module(arena, diagnostics);
    const SyntaxFile *file = unreleased_withhold(&declarations, whole);
    enter_names(&declarations, file);
    enter_standard_instances(&declarations, whole);
    structures_enter(&declarations, file);
    grammars_enter(&declarations, file, lexicons);
    inlining_look_ahead(&declarations, file);
    cells_look_ahead(&declarations, file);
    Outline *declared = ARENA_NEW(arena, Outline);
    SYNTAX_EACH (syntax, file->declarations) {
        declare(&declarations, syntax);
        outline_add(declared, &declarations, syntax);
    }
    outline_finish(declared, &declarations, whole);
    *outline = declared;
    cells_finish(&declarations);
    // So far the module's only computations are its programs.
    choose_default_entry(&declarations, file);
    core_finish(&declarations);
    review_latent_weights(&declarations);
    *tensors = morphism_entries(&declarations);
    return diagnostics->error_count == 0 ? declarations.module : NULL;
}

const QiecStatic *elaborate_static(Arena *arena, const QiecModule *module, const char *text,
                                   QiecSort sort, Diagnostics *diagnostics) {
    const Syntax *syntax = syntax_parse_static(arena, bytes_of(text), diagnostics);
    Declarations declarations = open_module(arena, diagnostics);
    core_enter_module(&declarations, module);
    Scope scope = scope_of(&declarations, &(Symbol){0});
    return syntax != NULL ? scope_read_static(&scope, syntax, sort) : NULL;
}
