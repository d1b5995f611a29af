// `composition NAME [level=L]`. The rule governs tensor morphisms only, so it is checked here and
// leaves no trace in a program's density.
#include "base/suggestion.h"
#include "elab/morphism/morphism.h"

// Every built-in rule also has the level `rule`.
static const struct {
    const char *names;
    const char *levels;
} BUILT_IN[] = {
    {"boolean godel markov real counting log_prob max_plus tropical", "algebra semigroupoid"},
    {"product_fuzzy lukasiewicz probability reichenbach boolean_dual dual_lukasiewicz dual_godel",
     "algebra"},
    {"material_impl", "magmoid"},
};

void declare_composition(Declarations *declarations, const Syntax *syntax) {
    const Syntax *name = syntax->composition.name;
    if (syntax->composition.laws != NULL) {
        diagnose_error(declarations->diagnostics, name->span, "not-supported-yet",
                       "a `composition` with laws of its own is not supported yet");
        return;
    }
    const char *rule = text_lower(declarations->arena, name->text);
    const Syntax *level = options_find(syntax->composition.options, "level");
    Suggestion suggestion = {.typed = rule};
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++) {
        if (!text_among(rule, BUILT_IN[i].names)) {
            suggestion_offer_words(declarations->arena, &suggestion, BUILT_IN[i].names);
            continue;
        }
        if (level != NULL && level->kind == SYNTAX_NAME && !text_equal(level->text, "rule") &&
            !text_among(level->text, BUILT_IN[i].levels)) {
            diagnose_error(declarations->diagnostics, level->span, "composition-level",
                           "`%s` does not have the level `%s`; it has: %s rule", name->text,
                           level->text, BUILT_IN[i].levels);
        }
        return;
    }
    diagnose_error(declarations->diagnostics, name->span, "unknown-composition",
                   "there is no built-in composition rule `%s`%s", name->text,
                   suggestion_hint(declarations->arena, &suggestion));
}
