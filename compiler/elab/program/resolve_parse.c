// `let c = parse(D, sentence)`, with a corpus and probabilities if any, and `c.goal_weight()`.
#include "elab/program/resolve.h"

// Only the other engine of Quivers has these.
static const char AGENDA_METHODS[] = "weight try_weight enumerate embedding";

bool resolve_is_parse(const Resolver *resolver, const Syntax *value) {
    const Name *bound = resolve_lookup(resolver, "parse");
    return syntax_is_call_of(value, "parse") && (bound == NULL || bound->kind != NAME_LAMBDA);
}

static Grammar *resolve_grammar(Resolver *resolver, const Syntax *name) {
    const Declarations *declarations = resolver->program->declarations;
    Grammar *grammar = name->kind == SYNTAX_NAME ? grammar_find(declarations, name->text) : NULL;
    if (grammar != NULL && !grammar->deduction->has_lexicon) {
        diagnose_error(resolver->diagnostics, name->span, "parse-form",
                       "`%s` has no lexicon, so it cannot parse; call `%s__run` with its axioms",
                       name->text, name->text);
        return NULL;
    }
    if (grammar == NULL &&
        (name->kind != SYNTAX_NAME || !declarations_is_excused(declarations, name->text))) {
        diagnose_error(resolver->diagnostics, name->span, "parse-form",
                       "the name of an earlier deduction or parser is wanted here");
    }
    return grammar;
}

// Labels are compared without their spaces.
static const char *label_key(Arena *arena, const char *label) {
    Buffer key = {.arena = arena};
    for (; *label != '\0'; label++) {
        buffer_add_repeated(&key, *label, *label != ' ');
    }
    return buffer_text(&key);
}

static bool resolve_binding(Resolver *resolver, const Map *groups, const Syntax *pair,
                            WrittenParse *parse) {
    const QiecDeduction *deduction = parse->grammar->deduction;
    if (pair->kind != SYNTAX_TUPLE || pair->count != 2 || pair->items[0]->kind != SYNTAX_STRING) {
        diagnose_error(
            resolver->diagnostics, pair->span, "parse-form",
            "a group's label and its probabilities are wanted here, as in `(\"NP\", p)`");
        return false;
    }
    const Syntax *label = pair->items[0];
    const QiecProductionGroup *group = map_get(groups, label_key(resolver->arena, label->text));
    Expression **given = group != NULL ? &parse->given[group - deduction->groups.items] : NULL;
    const char *fault = deduction->groups.count == 0    ? "needs `normalize=lhs` to have the group"
                        : group == NULL                 ? "has no group"
                        : group->productions.count == 1 ? "has only one production for"
                        : *given != NULL                ? "is already given the probabilities of"
                                                        : NULL;
    if (fault != NULL) {
        diagnose_error(resolver->diagnostics, label->span, "parse-groups", "`%s` %s `%s`",
                       deduction->name, fault, label->text);
        return false;
    }
    *given = resolve_value(resolver, pair->items[1]);
    return true;
}

static bool resolve_bindings(Resolver *resolver, const Syntax *call, size_t first,
                             WrittenParse *parse) {
    const QiecDeduction *deduction = parse->grammar->deduction;
    const Syntax *arguments = call->call.arguments;
    Map groups = {0};
    VECTOR_EACH (group, &deduction->groups) {
        map_put(resolver->arena, &groups, label_key(resolver->arena, group->label), group);
    }
    parse->given = ARENA_ARRAY(resolver->arena, Expression *, deduction->groups.count);
    for (size_t i = first; i < arguments->count; i++) {
        if (!resolve_binding(resolver, &groups, arguments->items[i], parse)) {
            return false;
        }
    }
    for (size_t i = 0; i < deduction->groups.count; i++) {
        const QiecProductionGroup *group = &deduction->groups.items[i];
        if (group->productions.count > 1 && parse->given[i] == NULL) {
            diagnose_error(resolver->diagnostics, call->call.name->span, "parse-groups",
                           "the %zu productions of `%s` need their probabilities too",
                           group->productions.count, group->label);
            return false;
        }
    }
    return true;
}

static bool resolve_arguments(Resolver *resolver, const Syntax *call, WrittenParse *parse) {
    const Syntax *arguments = call->call.arguments;
    size_t count = syntax_count(arguments);
    if (count < 2) {
        return resolve_count_fits(resolver, call->call.name, "argument", 2, count);
    }
    parse->grammar = resolve_grammar(resolver, arguments->items[0]);
    parse->sentences = resolve_value(resolver, arguments->items[1]);
    bool has_corpus = count > 2 && arguments->items[2]->kind == SYNTAX_NAME;
    parse->corpus = has_corpus ? resolve_axis(resolver, arguments->items[2]) : NULL;
    size_t first = has_corpus ? 3 : 2;
    return parse->grammar != NULL && has_corpus == (parse->corpus != NULL) &&
           (first == count || resolve_bindings(resolver, call, first, parse));
}

void resolve_parse(Resolver *resolver, const Syntax *step) {
    WrittenParse *parse = ARENA_NEW(resolver->arena, WrittenParse);
    if (resolve_arguments(resolver, step->binding.value, parse)) {
        Name *name = resolve_bind(resolver, step->binding.name, NAME_VALUE);
        resolve_add_step(resolver, STEP_PARSE, step, name)->parse = parse;
    } else {
        resolve_bind_failed(resolver, step->binding.name);
    }
}

// What converts the chart's result to a Real; NULL after an error.
static const char *find_conversion(Resolver *resolver, const Syntax *syntax, const Name *chart) {
    const Syntax *method = syntax->method.name;
    if (chart == NULL || chart->step == NULL || chart->step->kind != STEP_PARSE) {
        diagnose_error(resolver->diagnostics, syntax->method.receiver->span, "chart-method",
                       "only a name that `parse` binds has methods");
        return NULL;
    }
    if (!text_equal(method->text, "goal_weight")) {
        diagnose_error(resolver->diagnostics, method->span, "chart-method",
                       "`%s` %s; the one method of a chart is `goal_weight()`", method->text,
                       text_among(method->text, AGENDA_METHODS)
                           ? "has no meaning in a checked program"
                           : "is unknown");
        return NULL;
    }
    QiecSemiring semiring = chart->step->parse->grammar->deduction->semiring;
    if (semiring == SEMIRING_BOOLEAN) {
        diagnose_error(resolver->diagnostics, method->span, "chart-method",
                       "a `Boolean` chart has no weight; `%s` itself is its Bool",
                       syntax->method.receiver->text);
        return NULL;
    }
    if (!resolve_count_fits(resolver, method, "argument", 0,
                            syntax_count(syntax->method.arguments))) {
        return NULL;
    }
    return semiring == SEMIRING_COUNTING ? "real" : "weight_value";
}

Expression *resolve_method(Resolver *resolver, const Syntax *syntax) {
    Expression *receiver = resolve_value(resolver, syntax->method.receiver);
    const Name *chart = receiver->kind == EXPRESSION_NAME ? receiver->name : NULL;
    bool has_failed = receiver->kind == EXPRESSION_FAILED || (chart != NULL && chart->has_failed);
    const char *conversion = has_failed ? NULL : find_conversion(resolver, syntax, chart);
    if (conversion == NULL) {
        return expression_failed(resolver, syntax->span);
    }
    return expression_of_builtin(resolver, conversion, (Expressions){&receiver, 1}, syntax->span);
}
