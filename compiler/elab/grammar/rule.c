// The rules of a deduction, with their keys and parents.
#include <stdlib.h>
#include <string.h>

#include "elab/grammar/reader.h"

typedef struct {
    const Syntax *syntax;
    size_t position;
    RuleVariables variables;
} WrittenRule;

static void read_rule(Reader *reader, WrittenRule *written) {
    Draft *draft = &reader->draft;
    const Syntax *syntax = written->syntax;
    const Syntax *pragmas = syntax->rule.options;
    QiecRule rule = {.name = syntax->rule.name->text,
                     .span = syntax->rule.name->span,
                     .is_learnable = pragma_is_set(pragmas, "learnable"),
                     .is_bounded = pragma_is_set(pragmas, "bounded")};
    bool is_read = true;
    SYNTAX_EACH (premise, syntax->rule.premises) {
        size_t pattern = 0;
        is_read = is_read && read_pattern(reader, premise, &written->variables, &pattern);
        VECTOR_PUSH(draft->arena, &rule.premises, pattern);
    }
    written->variables.is_closed = true;
    if (is_read) {
        read_pattern(reader, syntax->rule.conclusion, &written->variables, &rule.conclusion);
    }
    rule.variable_count = written->variables.list.count;
    VECTOR_PUSH(draft->arena, &draft->deduction->rules, rule);
}

static int compare_names(const void *left, const void *right) {
    const RuleVariable *first = *(RuleVariable *const *)left;
    const RuleVariable *second = *(RuleVariable *const *)right;
    int order = strcmp(first->name, second->name);
    return order != 0 ? order : (first->number > second->number) - (first->number < second->number);
}

static QiecNumbers find_key(Arena *arena, RuleVariables *variables) {
    QiecNumbers key = {0};
    if (variables->list.count > 1) {
        qsort(variables->list.items, variables->list.count, sizeof(RuleVariable *), compare_names);
    }
    VECTOR_EACH (variable, &variables->list) {
        if (slot_holds(&(*variable)->slot) != HOLDS_POSITION) {
            VECTOR_PUSH(arena, &key, (*variable)->number);
        }
    }
    return key;
}

static void read_parent(const Reader *reader, const Map *by_name, const Syntax *pragmas,
                        QiecRule *rule) {
    const Syntax *name = options_find(pragmas, "parent");
    if (!pragmas_check(reader, pragmas, "a rule", "learnable bounded parent") || name == NULL) {
        return;
    }
    const WrittenRule *parent = name->kind == SYNTAX_NAME ? map_get(by_name, name->text) : NULL;
    if (parent == NULL) {
        diagnose_error(reader->draft.diagnostics, name->span, "rule-parent",
                       "`parent` must name a rule of `%s`", reader->draft.deduction->name);
        return;
    }
    rule->has_parent = true;
    rule->parent = parent->position;
}

void read_rules(Reader *reader) {
    Draft *draft = &reader->draft;
    QiecDeduction *deduction = draft->deduction;
    VECTOR(WrittenRule *) rules = {0};
    Map by_name = {0};
    SYNTAX_EACH (syntax, reader->syntax->deduction.entries) {
        if (syntax->kind != SYNTAX_RULE) {
            continue;
        }
        const Syntax *name = syntax->rule.name;
        WrittenRule *written =
            ARENA_MAKE(draft->arena, WrittenRule, syntax, .position = rules.count);
        if (map_get(&by_name, name->text) != NULL) {
            diagnose_warning(draft->diagnostics, name->span, "repeated-rule",
                             "an earlier rule is also named `%s`, so the two share their weights",
                             name->text);
        } else {
            map_put(draft->arena, &by_name, name->text, written);
        }
        read_rule(reader, written);
        VECTOR_PUSH(draft->arena, &rules, written);
    }
    // A later rule may show that a variable is a position, and may be a parent.
    for (size_t i = 0; i < rules.count; i++) {
        QiecRule *rule = &deduction->rules.items[i];
        rule->key = find_key(draft->arena, &rules.items[i]->variables);
        read_parent(reader, &by_name, rules.items[i]->syntax->rule.options, rule);
    }
    const QiecRule *cyclic = qiec_find_parent_cycle(draft->arena, deduction);
    if (cyclic != NULL) {
        diagnose_error(draft->diagnostics, cyclic->span, "rule-parent",
                       "following `parent` from `%s` leads back to it", cyclic->name);
    }
}
