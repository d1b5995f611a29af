// `composition NAME [level=L]`, which names or defines the rule of the tensors that follow it. A
// rule leaves no trace in a program's density.
#include "base/suggestion.h"
#include "elab/morphism/checker.h"

#define UNIT_INTERVAL(value) "min(max(" value ", 0), 1)"
#define SEMIRING(...) .formulas = {__VA_ARGS__}, .is_semiring = true

// The formulas are `tensor_op`, `join`, `unit` and `zero`. A rule clamps where Quivers does, which
// shows only for entries that are outside its range.
static const CompositionRule BUILT_IN[] = {
    {"product_fuzzy", "algebra",
     .formulas = {"a * b", "0 - expm1(sum(log1p(-" UNIT_INTERVAL("t") ")))", "1", "0"}},
    {"lukasiewicz", "algebra", .formulas = {"max(a + b - 1, 0)", "min(sum(t), 1)", "1", "0"}},
    {"probability", "algebra",
     .formulas = {UNIT_INTERVAL("a * b"), UNIT_INTERVAL("sum(t)"), "1", "0"}},
    {"boolean", "algebra semigroupoid", SEMIRING("a * b", "max(t)", "1", "0")},
    {"godel", "algebra semigroupoid", SEMIRING("min(a, b)", "max(t)", "1", "0")},
    {"markov", "algebra semigroupoid", SEMIRING("a * b", "sum(t)", "1", "0")},
    {"real", "algebra semigroupoid", SEMIRING("a * b", "sum(t)", "1", "0")},
    {"counting", "algebra semigroupoid", SEMIRING("a * b", "sum(t)", "1", "0")},
    {"log_prob", "algebra semigroupoid", SEMIRING("a + b", "logsumexp(t)", "0", "-inf")},
    {"max_plus", "algebra semigroupoid", SEMIRING("a + b", "max(t)", "0", "-inf")},
    {"tropical", "algebra semigroupoid", SEMIRING("a + b", "min(t)", "0", "inf")},
    {"reichenbach", "algebra",
     .formulas = {"p = " UNIT_INTERVAL("a") "; p + (1 - p) * " UNIT_INTERVAL("b"), "prod(t)", "0",
                  "1"}},
    {"boolean_dual", "algebra", .formulas = {"max(a, b)", "prod(t)", "0", "1"}},
    {"dual_lukasiewicz", "algebra",
     .formulas = {"min(a + b, 1)", "max(sum(t - 1) + 1, 0)", "0", "1"}},
    {"dual_godel", "algebra", SEMIRING("max(a, b)", "min(t)", "0", "1")},
    {"material_impl", "magmoid", .formulas = {"1 - a + a * b", "prod(t)"}},
};

static const struct {
    const char *name, *form;
    size_t parameter_count;
    bool takes_vector;
    const char *needed_by; // levels
} OPERATIONS[RULE_OPERATION_COUNT] = {
    [RULE_TENSOR_OP] = {"tensor_op", "tensor_op(a, b)", 2, false,
                        "algebra semigroupoid magmoid rule"},
    [RULE_JOIN] = {"join", "join(t)", 1, true, "algebra semigroupoid magmoid rule"},
    [RULE_UNIT] = {"unit", "unit", 0, false, "algebra"},
    [RULE_ZERO] = {"zero", "zero", 0, false, "algebra"},
    [RULE_NEGATION] = {"negation", "negation(a)", 1, false, ""},
    [RULE_MEET] = {"meet", "meet(t)", 1, true, ""},
};

const CompositionRule *composition_built_in(const char *name) {
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++) {
        if (text_equal(BUILT_IN[i].name, name)) {
            return &BUILT_IN[i];
        }
    }
    return NULL;
}

const CompositionRule *composition_resolve(Declarations *declarations, const Syntax *name) {
    Suggestion suggestion = {.typed = text_lower(declarations->arena, name->text)};
    const CompositionRule *rule = composition_built_in(suggestion.typed);
    if (rule != NULL) {
        return rule;
    }
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++) {
        suggestion_offer(&suggestion, BUILT_IN[i].name);
    }
    diagnose_error(declarations->diagnostics, name->span, "unknown-composition",
                   "there is no built-in composition rule `%s`%s", name->text,
                   suggestion_hint(declarations->arena, &suggestion));
    return NULL;
}

const CompositionRule *composition_algebra(Declarations *declarations, const Syntax *name) {
    const CompositionRule *rule = morphisms_of(declarations)->rule;
    if (rule == NULL || text_among("algebra", rule->levels)) {
        return rule;
    }
    diagnose_error(declarations->diagnostics, name->span, "algebra-wanted",
                   "`%s` needs a rule of the level `algebra`, but the module's is `%s`", name->text,
                   rule->name);
    return NULL;
}

static const CompositionRule *name_rule(Declarations *declarations, const Syntax *name,
                                        const Syntax *level) {
    const CompositionRule *rule = composition_resolve(declarations, name);
    if (rule != NULL && level != NULL && !text_equal(level->text, "rule") &&
        !text_among(level->text, rule->levels)) {
        diagnose_error(declarations->diagnostics, level->span, "composition-level",
                       "`%s` does not have the level `%s`; it has: %s rule", name->text,
                       level->text, rule->levels);
    }
    return rule;
}

static bool read_line(Declarations *declarations, const Syntax *line, RuleDefinition *definitions) {
    Diagnostics *diagnostics = declarations->diagnostics;
    const Syntax *name = line->entry.name;
    Suggestion suggestion = {.typed = name->text};
    for (size_t i = 0; i < RULE_OPERATION_COUNT; i++) {
        if (!text_equal(OPERATIONS[i].name, name->text)) {
            suggestion_offer(&suggestion, OPERATIONS[i].name);
            continue;
        }
        if (definitions[i].value != NULL) {
            diagnose_error(diagnostics, name->span, "repeated-declaration", "`%s` is defined twice",
                           name->text);
            return false;
        }
        if (syntax_count(line->entry.arguments) != OPERATIONS[i].parameter_count) {
            diagnose_error(diagnostics, name->span, "composition-body",
                           "`%s` is defined as `%s = ...`", name->text, OPERATIONS[i].form);
            return false;
        }
        return fragment_definition(declarations, line, OPERATIONS[i].takes_vector, &definitions[i]);
    }
    diagnose_error(diagnostics, name->span, "composition-body", "a rule has no operation `%s`%s",
                   name->text,
                   suggestion.best != NULL ? suggestion_hint(declarations->arena, &suggestion)
                                           : "; it has: tensor_op join unit zero negation meet");
    return false;
}

// The laws that the level claims are the author's word.
static const CompositionRule *define_rule(Declarations *declarations, const Syntax *syntax,
                                          const char *level) {
    const Syntax *name = syntax->composition.name;
    RuleDefinition *definitions =
        ARENA_ARRAY(declarations->arena, RuleDefinition, RULE_OPERATION_COUNT);
    bool is_whole = true;
    SYNTAX_EACH (line, syntax->composition.laws) {
        is_whole &= line->kind == SYNTAX_ENTRY && read_line(declarations, line, definitions);
    }
    for (size_t i = 0; is_whole && i < RULE_OPERATION_COUNT; i++) {
        if (definitions[i].value == NULL && text_among(level, OPERATIONS[i].needed_by)) {
            diagnose_error(declarations->diagnostics, name->span, "composition-body",
                           "the level `%s` needs a line `%s = ...`, which `%s` lacks", level,
                           OPERATIONS[i].form, name->text);
            is_whole = false;
        }
    }
    return is_whole ? ARENA_MAKE(declarations->arena, CompositionRule, name->text, level,
                                 .definitions = definitions)
                    : NULL;
}

void declare_composition(Declarations *declarations, const Syntax *syntax) {
    const Syntax *level = options_find(syntax->composition.options, "level");
    const CompositionRule *rule =
        syntax->composition.laws != NULL
            ? define_rule(declarations, syntax, level != NULL ? level->text : "rule")
            : name_rule(declarations, syntax->composition.name, level);
    morphisms_of(declarations)->rule = rule;
}
