// The names of morphisms: `define`, `export`, and looking one up.
#include "base/suggestion.h"
#include "elab/grammar/grammar.h"
#include "elab/morphism/checker.h"

Morphisms *morphisms_of(Declarations *declarations) {
    if (declarations->morphisms == NULL) {
        declarations->morphisms = ARENA_MAKE(declarations->arena, Morphisms,
                                             .rule = composition_built_in("product_fuzzy"));
    }
    return declarations->morphisms;
}

const Morphism *morphism_find(const Declarations *declarations, const char *name) {
    const Morphisms *morphisms = declarations->morphisms;
    return morphisms != NULL ? map_get(&morphisms->by_name, name) : NULL;
}

const MorphismList *morphism_find_replicas(const Declarations *declarations, const char *name) {
    const Morphisms *morphisms = declarations->morphisms;
    return morphisms != NULL ? map_get(&morphisms->replicas, name) : NULL;
}

void morphism_refuse_replicas(Diagnostics *diagnostics, const char *name, Span span) {
    diagnose_error(diagnostics, span, "morphism-kind",
                   "`%s` stands for all its replicas, which only `fan` takes; one is `%s_0`", name,
                   name);
}

TensorEntries morphism_entries(const Declarations *declarations) {
    return declarations->morphisms != NULL ? declarations->morphisms->entries : (TensorEntries){0};
}

static const TensorEntry *add_entry(Declarations *declarations, TensorEntry entry) {
    Arena *arena = declarations->arena;
    TensorEntries *entries = &morphisms_of(declarations)->entries;
    const TensorEntry *added = arena_copy(arena, &entry, 1, sizeof entry);
    if (map_get(&entries->by_name, entry.name) == NULL) {
        map_put(arena, &entries->by_name, entry.name, added);
        VECTOR_PUSH(arena, &entries->list, added);
    }
    return added;
}

void morphism_bind(Declarations *declarations, const Syntax *name, const char *noun,
                   const Morphism *morphism) {
    Arena *arena = declarations->arena;
    if (!declarations_claim(declarations, name, noun)) {
        return;
    }
    if (morphism == NULL) {
        declarations_excuse(declarations, name->text);
        return;
    }
    // It hides the builtin, which an earlier program may have called, and may yet be inlined.
    if (morphism->kind == MORPHISM_FUNCTION && fragment_is_built_in(name->text) &&
        declarations->program_names.count > 0) {
        diagnose_error(declarations->diagnostics, name->span, "repeated-declaration",
                       "a function with the name of a builtin must come before every program");
    }
    Morphisms *morphisms = morphisms_of(declarations);
    map_put(arena, &morphisms->by_name, name->text, morphism);
    VECTOR_PUSH(arena, &morphisms->names, name->text);
    if (morphism->rule != NULL) {
        add_entry(declarations, (TensorEntry){name->text, name->span, .morphism = morphism});
    }
}

void morphism_refuse_name(Declarations *declarations, const Syntax *name, const char *wanted) {
    const char *text = name->text;
    const char *noun = map_get(&declarations->nouns, text);
    if (declarations_is_excused(declarations, text)) {
        return;
    }
    if (morphism_find_replicas(declarations, text) != NULL) {
        morphism_refuse_replicas(declarations->diagnostics, text, name->span);
    } else if (noun != NULL || map_get(&declarations->objects, text) != NULL) {
        diagnose_error(declarations->diagnostics, name->span, "morphism-kind",
                       "%s is wanted here, but this is the %s `%s`", wanted,
                       noun != NULL ? noun : "object", text);
    } else {
        const Morphisms *morphisms = morphisms_of(declarations);
        Suggestion suggestion = {.typed = text};
        suggestion_offer_last(&suggestion, morphisms->names.items, morphisms->names.count);
        suggestion_offer_last(&suggestion, declarations->program_names.items,
                              declarations->program_names.count);
        diagnose_error(declarations->diagnostics, name->span, "unknown-morphism",
                       "%s is wanted here, but no `%s` is declared before this%s", wanted, text,
                       suggestion_hint(declarations->arena, &suggestion));
    }
}

static void define_morphism(Declarations *declarations, const Syntax *name, const Syntax *value,
                            const char *doc) {
    const Morphism *morphism = morphism_check(declarations, value);
    bool is_new = map_get(&declarations->nouns, name->text) == NULL;
    morphism_bind(declarations, name, "morphism", morphism);
    if (!is_new || morphism == NULL || morphism->kind != MORPHISM_CHART) {
        return;
    }
    const QiecComputation *inside = declare_fold(declarations, name, morphism, doc);
    if (inside != NULL) {
        add_entry(declarations, (TensorEntry){name->text, name->span, morphism, inside});
    }
}

static void define_transformation(Declarations *declarations, const Syntax *name,
                                  const Syntax *value) {
    const Transformation *transformation = transformation_check(declarations, value);
    if (transformation == NULL) {
        morphism_bind(declarations, name, "transformation", NULL);
    } else if (declarations_claim(declarations, name, "transformation")) {
        map_put(declarations->arena, &morphisms_of(declarations)->transformations, name->text,
                transformation);
    }
}

// The names of a `where` block come first, and belong to the module like any other.
static void declare_definition(Declarations *declarations, const Syntax *syntax) {
    const Syntax *name = syntax->define.name;
    const Syntax *value = syntax->define.value;
    SYNTAX_EACH (inner, syntax->define.where) {
        if (inner->kind == SYNTAX_DEFINE) {
            declare_definition(declarations, inner);
        } else {
            declarations_excuse(declarations, inner->text);
        }
    }
    if (declare_parser(declarations, name, value, syntax->doc)) {
        return;
    }
    if (is_transformation(declarations, value)) {
        define_transformation(declarations, name, value);
    } else {
        define_morphism(declarations, name, value, syntax->doc);
    }
}

void declare_morphism(Declarations *declarations, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_MORPHISM) {
        declare_replicated(declarations, syntax);
    } else if (syntax->kind == SYNTAX_CONTRACTION) {
        declare_contraction(declarations, syntax);
    } else {
        declare_definition(declarations, syntax);
    }
}

static bool is_named_here(Declarations *declarations, const char *name) {
    const Morphisms *morphisms = morphisms_of(declarations);
    return map_get(&morphisms->by_name, name) != NULL ||
           map_get(&morphisms->replicas, name) != NULL ||
           map_get(&morphisms->transformations, name) != NULL ||
           map_get(&morphisms->contractions, name) != NULL;
}

bool export_morphism(Declarations *declarations, const Syntax *value) {
    if (value->kind == SYNTAX_NAME && !is_named_here(declarations, value->text)) {
        return false;
    }
    const Morphism *morphism = morphism_check(declarations, value);
    TensorEntries *entries = &morphisms_of(declarations)->entries;
    if (entries->exported == NULL && value->kind == SYNTAX_NAME) {
        entries->exported = map_get(&entries->by_name, value->text);
    } else if (entries->exported == NULL && morphism != NULL && morphism->rule != NULL) {
        entries->exported =
            add_entry(declarations, (TensorEntry){"export", value->span, .morphism = morphism});
    }
    return true;
}
