// Transformations, which take a tensor from one composition rule to another.
#include "base/limits.h"
#include "base/suggestion.h"
#include "elab/morphism/checker.h"

typedef enum { ARGUMENT_NONE, ARGUMENT_OBJECT, ARGUMENT_PRIOR } Argument;

typedef struct {
    const char *name, *source, *target;
    Argument argument;
    const char *formula; // with an argument, `t` is a row; one of zeros stays so
} BuiltIn;

static const char CLAMPED[] = "min(max(t, 0), 1)";
static const char LOGARITHM[] = "log(max(t, 1e-30))";

static const BuiltIn BUILT_IN[] = {
    {"expectation", "markov", "product_fuzzy", ARGUMENT_NONE, CLAMPED},
    {"material_implication", "product_fuzzy", "godel", ARGUMENT_NONE, CLAMPED},
    {"probability_clamp", "real", "probability", ARGUMENT_NONE, CLAMPED},
    {"log_prob", "product_fuzzy", "log_prob", ARGUMENT_NONE, LOGARITHM},
    {"max_plus", "product_fuzzy", "max_plus", ARGUMENT_NONE, LOGARITHM},
    {"threshold", "product_fuzzy", "boolean", ARGUMENT_NONE, "real(t > 0.5)"},
    {"boolean_embedding", "boolean", "product_fuzzy", ARGUMENT_NONE, "t"},
    {"probability_to_real", "probability", "real", ARGUMENT_NONE, "t"},
    {"counting_to_real", "counting", "real", ARGUMENT_NONE, "t"},
    {"counting_from_real", "real", "counting", ARGUMENT_NONE, "floor(max(t, 0))"},
    {"softmax", "product_fuzzy", "markov", ARGUMENT_OBJECT, "softmax(t)"},
    {"l1_normalize", "real", "markov", ARGUMENT_OBJECT,
     "u = max(t, 0); total = sum(u); u / select(total == 0, 1, total)"},
    {"l2_normalize", "real", "real", ARGUMENT_OBJECT,
     "most = max(abs(t)); u = t / select(most == 0, 1, most); u / max(sqrt(sum(square(u))), 1)"},
    {"bayes_invert", "markov", "markov", ARGUMENT_PRIOR,
     "total = sum(t); t / select(total == 0, 1, total)"},
};

static const BuiltIn *find_built_in(const char *name) {
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++) {
        if (text_equal(BUILT_IN[i].name, name)) {
            return &BUILT_IN[i];
        }
    }
    return NULL;
}

// Here a declared name hides a built-in one. Where only a transformation can stand, it does not.
bool is_transformation(Declarations *declarations, const Syntax *syntax) {
    const Syntax *name = syntax_head(syntax);
    if (name->kind != SYNTAX_NAME) {
        return syntax->kind == SYNTAX_BINARY && text_equal(syntax->text, ">>>");
    }
    const char *noun = map_get(&declarations->nouns, name->text);
    return noun != NULL ? map_get(&morphisms_of(declarations)->transformations, name->text) != NULL
                        : find_built_in(name->text) != NULL;
}

static void refuse_name(Declarations *declarations, const Syntax *name) {
    if (map_get(&declarations->nouns, name->text) != NULL ||
        declarations_is_excused(declarations, name->text)) {
        morphism_refuse_name(declarations, name, "a built-in transformation, or the name of one,");
        return;
    }
    Suggestion suggestion = {.typed = name->text};
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++) {
        suggestion_offer(&suggestion, BUILT_IN[i].name);
    }
    diagnose_error(declarations->diagnostics, name->span, "unknown-transformation",
                   "there is no transformation `%s`%s", name->text,
                   suggestion_hint(declarations->arena, &suggestion));
}

static const Transformation *check_built_in(Declarations *declarations, const Syntax *syntax) {
    bool is_call = syntax->kind == SYNTAX_CALL;
    const Syntax *name = syntax_head(syntax);
    const Syntax *arguments = is_call ? syntax->call.arguments : NULL;
    const BuiltIn *row = find_built_in(name->text);
    if (row == NULL) {
        refuse_name(declarations, name);
        return NULL;
    }
    if (!morphism_count_fits(declarations, name, "static argument", 0,
                             is_call ? syntax_count(syntax->call.statics) : 0) ||
        !morphism_count_fits(declarations, name, "argument", row->argument == ARGUMENT_NONE ? 0 : 1,
                             syntax_count(arguments))) {
        return NULL;
    }
    TransformationStep step = {.name = row->name, .span = syntax->span, .formula = row->formula};
    SYNTAX_EACH (argument, arguments) {
        if (row->argument == ARGUMENT_PRIOR) {
            step.prior = morphism_check_tensor(declarations, argument, row->name);
        }
        if (row->argument == ARGUMENT_PRIOR
                ? step.prior == NULL
                : !side_resolve_discrete(declarations, argument, "a normalisation", &step.along)) {
            return NULL;
        }
    }
    Transformation *made =
        ARENA_MAKE(declarations->arena, Transformation, .source = composition_built_in(row->source),
                   .target = composition_built_in(row->target));
    VECTOR_PUSH(declarations->arena, &made->steps, step);
    return made;
}

static const Transformation *check_sequence(Declarations *declarations, const Syntax *syntax) {
    Arena *arena = declarations->arena;
    const Transformation *first = transformation_check(declarations, syntax->binary.left);
    const Transformation *second = transformation_check(declarations, syntax->binary.right);
    if (first == NULL || second == NULL) {
        return NULL;
    }
    Span span = syntax->binary.right->span;
    if (first->target != second->source) {
        diagnose_error(declarations->diagnostics, span, "rules-differ",
                       "the first transformation gives the rule `%s`, but the second takes `%s`",
                       first->target->name, second->source->name);
        return NULL;
    }
    if (first->steps.count + second->steps.count > LIMIT_TRANSFORMATION_STEPS) {
        diagnose_error(declarations->diagnostics, span, "transformation-limit",
                       "a transformation may have at most %d steps", LIMIT_TRANSFORMATION_STEPS);
        return NULL;
    }
    Transformation *made =
        ARENA_MAKE(arena, Transformation, .source = first->source, .target = second->target);
    VECTOR_EACH (step, &first->steps) {
        VECTOR_PUSH(arena, &made->steps, *step);
    }
    VECTOR_EACH (step, &second->steps) {
        VECTOR_PUSH(arena, &made->steps, *step);
    }
    return made;
}

const Transformation *transformation_check(Declarations *declarations, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_NAME || syntax->kind == SYNTAX_CALL) {
        const Transformation *defined =
            syntax->kind == SYNTAX_NAME
                ? map_get(&morphisms_of(declarations)->transformations, syntax->text)
                : NULL;
        return defined != NULL ? defined : check_built_in(declarations, syntax);
    }
    if (is_transformation(declarations, syntax)) {
        return check_sequence(declarations, syntax);
    }
    diagnose_error(declarations->diagnostics, syntax->span, "morphism-kind",
                   "a transformation is wanted here, but this is a morphism; `>>>` joins "
                   "transformations");
    return NULL;
}

static bool has_axis(Declarations *declarations, const TransformationStep *step, Span span,
                     const Morphism *changed) {
    Arena *arena = declarations->arena;
    for (size_t i = 0; i < step->along.count; i++) {
        if (!side_has(changed->domain, step->along.items[i]) &&
            !side_has(changed->codomain, step->along.items[i])) {
            diagnose_error(declarations->diagnostics, span, "method-sides",
                           "`%s` runs along `%s`, which is no factor of `%s`", step->name,
                           side_text(arena, step->along),
                           arrow_text(arena, changed->domain, changed->codomain));
            return false;
        }
    }
    return true;
}

static bool invert(Declarations *declarations, const Morphism *prior, Span span,
                   Morphism *changed) {
    Arena *arena = declarations->arena;
    Side domain = changed->domain;
    Side entries = prior->domain;
    if (!side_append(declarations, span, &entries, prior->codomain)) {
        return false;
    }
    if (!side_sizes_agree(entries, domain)) {
        diagnose_error(declarations->diagnostics, span, "morphism-size",
                       "the prior of `bayes_invert` needs one entry for each element of `%s`, but "
                       "it is `%s`",
                       side_text(arena, domain), arrow_text(arena, prior->domain, prior->codomain));
        return false;
    }
    changed->domain = changed->codomain;
    changed->codomain = domain;
    // As a part, it counts towards the height and the size.
    VECTOR_PUSH(arena, &changed->parts, prior);
    return true;
}

bool transformation_apply(Declarations *declarations, const Transformation *transformation,
                          Span span, Morphism *changed) {
    if (changed->rule != transformation->source) {
        diagnose_error(
            declarations->diagnostics, span, "rules-differ",
            "this transformation takes the built-in rule `%s`, but the morphism has `%s`",
            transformation->source->name, changed->rule->name);
        return false;
    }
    changed->rule = transformation->target;
    VECTOR_EACH (step, &transformation->steps) {
        if (step->prior != NULL ? !invert(declarations, step->prior, span, changed)
                                : !has_axis(declarations, step, span, changed)) {
            return false;
        }
    }
    return true;
}
