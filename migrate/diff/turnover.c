// Reports the declarations and exports that came, went or were renamed, and explains the rest.
#include "migrate/diff/declarations.h"
#include "migrate/diff/wording.h"

const char *export_text(Arena *arena, const Version *version, const Declaration *export) {
    return wording_quote(arena, version->syntax->source, export->syntax->export.value);
}

// An entry's coming and going has been reported with the entries.
static void report_removed(Comparison *comparison, const Declaration *old) {
    Change change = {"declaration-removed", IMPACT_NONE, .old_value = old->name, .span = old->span,
                     .is_in_old = true};
    if (old->syntax->kind == SYNTAX_EXPORT) {
        change.rule = "export-removed";
        change.impact = IMPACT_BREAKING;
        change.old_value = export_text(comparison->arena, &comparison->before, old);
        change_add(comparison, change, "its users break", "`%s` is no longer exported",
                   change.old_value);
    } else if (old->entry == NULL) {
        change_add(comparison, change, NULL, "the %s `%s` was removed", wording_noun(old->syntax),
                   old->name);
    }
}

static void report_added(Comparison *comparison, const Declaration *new) {
    Change change = {"declaration-added", IMPACT_COMPATIBLE, .new_value = new->name,
                     .span = new->span};
    if (new->syntax->kind == SYNTAX_EXPORT) {
        change.rule = "export-added";
        change.new_value = export_text(comparison->arena, &comparison->after, new);
        change_add(comparison, change, NULL, "`%s` is now exported", change.new_value);
    } else if (new->entry == NULL) {
        change_add(comparison, change, NULL, "the %s `%s` is new", wording_noun(new->syntax),
                   new->name);
    }
}

// Data may hold the codes of an enumeration that is the axis of nothing.
static void compare_levels(Comparison *comparison, Declaration *declaration) {
    const Syntax *old = declaration->match->syntax;
    if (old->kind != SYNTAX_OBJECT) {
        return;
    }
    const Syntax *value = declaration->syntax->object.value;
    if (old->object.value->kind != SYNTAX_ENUMERATION) {
        if (value->kind == SYNTAX_ENUMERATION) {
            const char *levels =
                wording_quote(comparison->arena, comparison->after.syntax->source, value);
            change_add(comparison,
                       (Change){"levels-added", IMPACT_COMPATIBLE, .new_value = levels,
                                .span = value->span},
                       NULL, "the object `%s` now has levels", declaration->name);
        }
        return;
    }
    if (map_get(&comparison->levels_changed, declaration->name) == NULL) {
        VECTOR_EACH (explanation, &declaration->explanations) {
            Change change = explanation->change;
            change.rule = "levels-changed";
            change.impact = IMPACT_BREAKING;
            change_add(comparison, change, "old codes and positions stand for other levels", "%s",
                       change.message);
        }
    }
    declaration->explanations.count = 0;
}

static void compare_matched(Comparison *comparison, Declaration *declaration) {
    const Declaration *old = declaration->match;
    SyntaxKind kind = declaration->syntax->kind;
    if (declaration->entry == NULL && kind != SYNTAX_EXPORT && kind != SYNTAX_COMPOSITION &&
        !text_equal(old->name, declaration->name)) {
        change_add(comparison,
                   (Change){"declaration-renamed", IMPACT_COMPATIBLE, .old_value = old->name,
                            declaration->name, .span = declaration->span},
                   NULL, "the %s `%s` is now `%s`", wording_noun(declaration->syntax), old->name,
                   declaration->name);
    }
    explain_declaration(comparison, declaration);
    compare_levels(comparison, declaration);
}

void report_turnover(Comparison *comparison, const Declarations *before,
                     const Declarations *after) {
    VECTOR_EACH (old, &before->list) {
        if ((*old)->match == NULL) {
            report_removed(comparison, *old);
        }
    }
    VECTOR_EACH (new, &after->list) {
        if ((*new)->match == NULL) {
            report_added(comparison, *new);
        } else {
            compare_matched(comparison, *new);
        }
    }
}
