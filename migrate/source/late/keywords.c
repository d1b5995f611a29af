// 0.24: the arguments of a family are named, in a draw, inside another argument and after `~`.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/families.h"
#include "migrate/source/late/rewrite.h"

// `Dirichlet(1.0, 2.0)`. The list that they become may not be spread over lines.
static void gather_entries(Module *module, const Statement *statement, const Node *list,
                           const char *keyword) {
    Edits *edits = module->crossing->edits;
    edits_insert(edits, late_item(list, 0)->span.start, "%s=[", keyword);
    for (size_t i = 1; i < late_count(list); i++) {
        if (late_starts_line(module, late_item(list, i)->first)) {
            Span gap = {late_item(list, i - 1)->span.end, late_item(list, i)->span.start};
            late_replace(module, statement, gap, ", ");
        }
    }
    edits_insert(edits, late_item(list, late_count(list) - 1)->span.end, "]");
}

// A file that was partly converted has some names already. `logits` stands for `probs`.
static bool is_given(const Node *list, const char *keyword) {
    return late_pair(list, keyword) != NULL ||
           (late_same(keyword, "probs") && late_pair(list, "logits") != NULL);
}

static void name_in_order(Module *module, const Node *call, const OldFamily *family) {
    const OldParameter *next = family->parameters;
    LATE_EACH_ITEM (argument, call->right) {
        if (argument->kind == NODE_PAIR) {
            continue;
        }
        while (next->name != NULL && is_given(call->right, next->name)) {
            next++;
        }
        if (next->name == NULL) {
            size_t count = late_parameter_count(family);
            diagnose_error(module->crossing->diagnostics, argument->span, "argument-count",
                           "`%s` takes %zu argument%s, but is given %zu", family->name, count,
                           text_plural(count), late_count(call->right));
            return;
        }
        edits_insert(module->crossing->edits, argument->span.start, "%s=", next++->name);
    }
}

static bool is_positional(const Node *list) {
    LATE_EACH_ITEM (argument, list) {
        if (argument->kind == NODE_PAIR) {
            return false;
        }
    }
    return late_count(list) > 0;
}

// Two forms that only draws of literals had: a name that was never a family, and defaults.
static bool spell_out(Module *module, const Node *call, bool is_nested) {
    Edits *edits = module->crossing->edits;
    size_t count = is_positional(call->right) ? late_count(call->right) : 0;
    if (late_is_name(call->left, "HalfLaplace") && count == 1) {
        const Node *scale = late_item(call->right, 0);
        edits_replace(edits, call->left->span, "Restrict");
        edits_insert(edits, scale->span.start, "base=Laplace(loc=0.0, scale=");
        edits_insert(edits, scale->span.end, ")");
        late_append_item(module, call->right, "low=0.0");
        return true;
    }
    if (is_nested && late_is_name(call->left, "StudentT") && (count == 1 || count == 2)) {
        late_append_item(module, call->right, count == 1 ? "loc=0.0, scale=1.0" : "scale=1.0");
    }
    return false;
}

// A morphism of the user's own may have the name of a family.
static bool is_users_own(const Module *module, const Statement *statement, const Node *name) {
    const Statement *declared = map_get(&module->callees, name->text);
    return declared != NULL && declared->first < statement->declaration->first;
}

static void name_call(Module *module, const Statement *statement, const Node *call) {
    if (is_users_own(module, statement, call->left) ||
        spell_out(module, call, call != statement->value)) {
        return;
    }
    const OldFamily *family = late_family(call->left->text);
    if (family == NULL) {
        return;
    }
    if (late_parameter_count(family) == 1 && family->parameters[0].rank == 1 &&
        late_count(call->right) > 1 && is_positional(call->right)) {
        gather_entries(module, statement, call->right, family->parameters[0].name);
    } else {
        name_in_order(module, call, family);
    }
}

static void name_arguments(Module *module, const Statement *statement, const Node *node) {
    if (node->kind == NODE_CALL) {
        name_call(module, statement, node);
    }
    if (node->kind == NODE_CALL || node->kind == NODE_PAIR) {
        name_arguments(module, statement, node->right);
    }
    LATE_EACH (item, node->items) {
        name_arguments(module, statement, item);
    }
}

void late_name_family_arguments(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (statement, module->statements) {
        if ((late_is_draw(statement) || statement->form == FORM_MORPHISM) &&
            statement->value != NULL) {
            name_arguments(module, statement, statement->value);
        }
    }
}
