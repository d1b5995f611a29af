#include "elab/outline.h"

#include "elab/grammar/grammar.h"
#include "elab/morphism/checker.h"

static void add_objects(Outline *outline, const Declarations *declarations) {
    while (outline->objects.count < declarations->object_names.count) {
        const char *name = declarations->object_names.items[outline->objects.count];
        VECTOR_PUSH(declarations->arena, &outline->objects,
                    (OutlinedObject){name, map_get(&declarations->objects, name)});
    }
}

static void add_morphisms(Outline *outline, Declarations *declarations) {
    const Morphisms *morphisms = morphisms_of(declarations);
    while (outline->named_morphisms < morphisms->names.count) {
        const char *name = morphisms->names.items[outline->named_morphisms++];
        const Morphism *morphism = morphism_find(declarations, name);
        VECTOR_PUSH(declarations->arena, &outline->morphisms,
                    (OutlinedMorphism){name, morphism->kind, morphism->rule != NULL,
                                       &morphism->domain, &morphism->codomain});
    }
}

// The program's own elaboration has reported any fault in it.
static const Side *header_side(Declarations *declarations, const Syntax *syntax) {
    Diagnostics *diagnostics = declarations->diagnostics;
    declarations->diagnostics = &(Diagnostics){.arena = declarations->arena};
    Side *side = ARENA_NEW(declarations->arena, Side);
    bool is_resolved = side_resolve(declarations, &(Map){0}, syntax, side);
    declarations->diagnostics = diagnostics;
    return is_resolved ? side : NULL;
}

static void add_program(Outline *outline, Declarations *declarations, const Syntax *syntax) {
    const char *name = syntax->program.name->text;
    const ProgramSymbol *symbol = map_get(&declarations->programs, name);
    if (symbol == NULL || symbol->syntax != syntax || syntax_typed_parameters(syntax) != NULL ||
        syntax_count(syntax->program.statics) > 0) {
        return;
    }
    const Side *domain = header_side(declarations, syntax->program.domain);
    const Side *codomain = header_side(declarations, syntax->program.codomain);
    VECTOR_PUSH(declarations->arena, &outline->morphisms,
                (OutlinedMorphism){name, MORPHISM_PROGRAM, false, domain, codomain});
}

static void add_deduction(Outline *outline, const Declarations *declarations,
                          const Syntax *syntax) {
    const Syntax *name = syntax->deduction.name;
    const Grammar *grammar = grammar_find(declarations, name->text);
    // A name that is declared twice belongs to the first.
    if (grammar != NULL && grammar->deduction->span.start == name->span.start) {
        VECTOR_PUSH(declarations->arena, &outline->deductions,
                    (OutlinedDeduction){syntax, grammar->deduction});
    }
}

void outline_add(Outline *outline, Declarations *declarations, const Syntax *syntax) {
    add_objects(outline, declarations);
    add_morphisms(outline, declarations);
    if (syntax->kind == SYNTAX_PROGRAM) {
        add_program(outline, declarations, syntax);
    } else if (syntax->kind == SYNTAX_DEDUCTION) {
        add_deduction(outline, declarations, syntax);
    }
}

void outline_finish(Outline *outline, Declarations *declarations, const SyntaxFile *whole) {
    SYNTAX_EACH (syntax, whole->declarations) {
        if (syntax->kind == SYNTAX_EXPORT) {
            VECTOR_PUSH(declarations->arena, &outline->exports, syntax->export.value);
        }
    }
    outline->rule = morphisms_of(declarations)->rule;
}
