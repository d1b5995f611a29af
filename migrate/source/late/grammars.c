// Deductions and parsers. Every change to them mended a fault, so none needs an edit.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"

static bool is_deduction_rule(const Statement *statement) {
    return statement->form == FORM_RULE && statement->parent != NULL;
}

static bool has_line(const Statement *deduction, Form form) {
    LATE_EACH (line, deduction->body) {
        if (line->form == form) {
            return true;
        }
    }
    return false;
}

static bool is_span(const Node *pattern) {
    return late_count(late_arguments(pattern)) >= 3 && late_is_name(pattern->left, "span");
}

static Map atoms_of(Module *module, const Statement *deduction) {
    Map atoms = {0};
    LATE_EACH (line, deduction->body) {
        for (size_t i = 0; line->form == FORM_ATOMS && i < line->names.count; i++) {
            map_put(module->arena, &atoms, line->names.items[i]->text, line);
        }
    }
    return atoms;
}

void late_warn_of_bounded_rules(Crossing *crossing) {
    Module *module = late_read(crossing);
    const Statement *bounded = NULL;
    LATE_EACH (rule, module->statements) {
        const Node *flag = is_deduction_rule(rule) ? late_pair(rule->options, "bounded") : NULL;
        if (flag != NULL && bounded != NULL && bounded->parent == rule->parent) {
            late_warn(module, flag->span, "bounded-rules-share-cap",
                      "the bounded rules of `%s` share one cap; before 0.15 each had its own",
                      rule->parent->name->text);
        }
        bounded = flag != NULL ? rule : bounded;
    }
}

// An atom that is not applied, in a pattern.
static const Node *find_constant(const Map *atoms, const Node *node) {
    if (node->kind == NODE_NAME) {
        return map_get(atoms, node->text) != NULL ? node : NULL;
    }
    LATE_EACH_ITEM (argument, late_arguments(node)) {
        const Node *found = find_constant(atoms, argument);
        if (found != NULL) {
            return found;
        }
    }
    return NULL;
}

static void warn_of_form_constants(Module *module, const Statement *deduction) {
    Map atoms = atoms_of(module, deduction);
    LATE_EACH (rule, deduction->body) {
        LATE_EACH (premise, rule->names) {
            const Node *constant = is_span(premise) && late_count(premise->right) == 4
                                       ? find_constant(&atoms, late_item(premise->right, 3))
                                       : NULL;
            if (constant != NULL) {
                late_warn(module, constant->span, "constants-now-match",
                          "`%s` matches the same constant in a form from the lexicon; before 0.21 "
                          "it did not, so this rule may now fire",
                          constant->text);
            }
        }
    }
}

void late_warn_of_lexicon_constants(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (deduction, module->statements) {
        if (deduction->form == FORM_DEDUCTION && has_line(deduction, FORM_LEXICON)) {
            warn_of_form_constants(module, deduction);
        }
    }
}

void late_warn_of_rule_weights(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (deduction, module->statements) {
        if (deduction->form != FORM_DEDUCTION || !has_line(deduction, FORM_LEXICON)) {
            continue;
        }
        LATE_EACH (rule, deduction->body) {
            const Node *flag = late_pair(rule->options, "learnable");
            if (rule->form == FORM_RULE && flag != NULL && rule->names.count > 0 &&
                is_span(rule->names.items[0])) {
                late_warn(module, flag->span, "rule-weights-rekeyed",
                          "a learnable rule has one weight for each binding of its categories; "
                          "before 0.26 positions counted too, so stored weights do not carry over");
            }
        }
    }
}

// 0.57

static bool occurs_in(const Node *variable, const Node *node) {
    LATE_EACH_ITEM (argument, late_arguments(node)) {
        if (late_is_name(argument, variable->text) || occurs_in(variable, argument)) {
            return true;
        }
    }
    return false;
}

// Whether one item could match both patterns. What each variable is bound to is not followed.
static bool can_overlap(const Map *atoms, const Node *left, const Node *right) {
    if (left->kind == NODE_NAME && map_get(atoms, left->text) == NULL) {
        return !occurs_in(left, right);
    }
    if (right->kind == NODE_NAME && map_get(atoms, right->text) == NULL) {
        return !occurs_in(right, left);
    }
    if (left->kind != right->kind || left->kind != NODE_CALL) {
        return left->kind == right->kind && late_same(left->text, right->text);
    }
    bool overlaps =
        late_same(left->text, right->text) && late_count(left->right) == late_count(right->right);
    for (size_t i = 0; overlaps && i < late_count(left->right); i++) {
        overlaps = can_overlap(atoms, late_item(left->right, i), late_item(right->right, i));
    }
    return overlaps;
}

// Spans over words are not empty, so one that starts where another ends is a different item.
static bool are_adjacent(const Node *left, const Node *right) {
    return is_span(left) && is_span(right) &&
           (late_is_name(late_item(left->right, 1), late_item(right->right, 0)->text) ||
            late_is_name(late_item(right->right, 1), late_item(left->right, 0)->text));
}

static bool can_repeat_item(const Map *atoms, const Statement *rule, bool has_words) {
    enum { MOST_COMPARED = 8 };
    Nodes premises = rule->names;
    for (size_t i = 0; i < premises.count && premises.count <= MOST_COMPARED; i++) {
        for (size_t j = 0; j < i; j++) {
            if (!(has_words && are_adjacent(premises.items[i], premises.items[j])) &&
                can_overlap(atoms, premises.items[i], premises.items[j])) {
                return true;
            }
        }
    }
    return premises.count > MOST_COMPARED;
}

static void warn_of_repeated_items(Module *module, const Statement *deduction) {
    if (late_is_name(late_option(deduction, "semiring"), "Boolean") ||
        late_is_name(late_option(deduction, "semiring"), "Viterbi")) {
        return;
    }
    Map atoms = atoms_of(module, deduction);
    bool has_words = has_line(deduction, FORM_LEXICON);
    LATE_EACH (rule, deduction->body) {
        if (rule->form == FORM_RULE && can_repeat_item(&atoms, rule, has_words)) {
            late_warn(module, rule->name->span, "repeated-item-counts-once",
                      "one item may fill two premises of `%s`, which is one derivation; before "
                      "0.57 the runtime of Quivers counted it twice",
                      rule->name->text);
        }
    }
}

static bool names_unary_rule(const Map *unary, const Node *rules) {
    LATE_EACH_ITEM (name, rules) {
        if (map_get(unary, name->text) != NULL ||
            text_among(name->text, "adjunction_units tensor_projection unit_elimination "
                                   "modal_introduction modal_elimination")) {
            return true;
        }
    }
    return false;
}

static bool is_unary(const Map *unary, const Statement *statement) {
    if (statement->form == FORM_SCHEMA) {
        const Node *domain = statement->domain;
        while (domain->kind == NODE_LIST && late_count(domain) == 1) {
            domain = late_item(domain, 0);
        }
        return domain->kind != NODE_BINARY || !late_same(domain->text, "*") ||
               (domain->left->kind == NODE_BINARY && late_same(domain->left->text, "*"));
    }
    return statement->form == FORM_RULE
               ? statement->parent == NULL && statement->names.count == 1
               : statement->form == FORM_BUNDLE && names_unary_rule(unary, statement->value);
}

static void warn_of_unary_rules(Module *module, const Map *unary, const Node *node) {
    if (node == NULL) {
        return;
    }
    if (node->kind == NODE_PAIR &&
        (late_same(node->text, "unary") ||
         (late_same(node->text, "rules") && names_unary_rule(unary, node->right)))) {
        late_warn(module, node->span, "unary-rules-closed",
                  "each chain of unary rules counts once; before 0.57 Quivers counted them several "
                  "times, so the weights of sentences change");
    }
    warn_of_unary_rules(module, unary, node->left);
    warn_of_unary_rules(module, unary, node->right);
    LATE_EACH (item, node->items) {
        warn_of_unary_rules(module, unary, item);
    }
}

void late_warn_of_chart_weights(Crossing *crossing) {
    Module *module = late_read(crossing);
    Map unary = {0};
    LATE_EACH (statement, module->statements) {
        if (is_unary(&unary, statement)) {
            map_put(module->arena, &unary, statement->name->text, statement);
        } else if (statement->form == FORM_DEDUCTION) {
            warn_of_repeated_items(module, statement);
        } else if (statement->form == FORM_DEFINE || statement->form == FORM_EXPORT) {
            warn_of_unary_rules(module, &unary, statement->value);
        }
    }
}

// Only the machine stopped early.
void late_warn_of_convergence(Crossing *crossing) {
    if (crossing->written_for < RELEASE(19, 0)) {
        return;
    }
    Module *module = late_read(crossing);
    LATE_EACH (deduction, module->statements) {
        if (deduction->form == FORM_DEDUCTION && has_line(deduction, FORM_RULE) &&
            !has_line(deduction, FORM_LEXICON)) {
            late_warn(module, deduction->name->span, "deduction-now-converges",
                      "`%s` runs until its chart is complete; before 0.64 the reference machine of "
                      "Quivers stopped after as many steps as there are axioms and rules",
                      deduction->name->text);
        }
    }
}
