#include "migrate/diff/comparison.h"

const char *impact_name(Impact impact) {
    static const char *const NAMES[] = {[IMPACT_NONE] = "none",
                                        [IMPACT_COMPATIBLE] = "compatible",
                                        [IMPACT_REFIT] = "refit",
                                        [IMPACT_BREAKING] = "breaking"};
    return NAMES[impact];
}

Change change_of_lone(const char *rule, Impact impact, const char *entry, const char *name,
                      Span span, bool is_old) {
    return (Change){rule,
                    impact,
                    entry,
                    .old_value = is_old ? name : NULL,
                    .new_value = is_old ? NULL : name,
                    .span = span,
                    .is_in_old = is_old};
}

void change_add(Comparison *comparison, Change change, const char *consequence, const char *format,
                ...) {
    Arena *arena = comparison->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *what = text_format_list(arena, format, arguments);
    va_end(arguments);
    if (consequence == NULL && change.impact != IMPACT_NONE) {
        consequence = impact_name(change.impact);
    }
    change.message = consequence != NULL ? text_format(arena, "%s: %s", what, consequence) : what;
    change.entry = text_keep(arena, change.entry);
    change.old_value = text_keep(arena, change.old_value);
    change.new_value = text_keep(arena, change.new_value);
    VECTOR_PUSH(arena, &comparison->changes, change);
}

void comparison_alias(Comparison *comparison, const char *old_name, const char *new_name) {
    Arena *arena = comparison->arena;
    map_put(arena, &comparison->aliases, text_keep(arena, old_name), text_keep(arena, new_name));
}

const char *comparison_new_name(const Comparison *comparison, const char *old_name) {
    const char *alias = map_get(&comparison->aliases, old_name);
    return alias != NULL ? alias : old_name;
}

Changes diff_versions(Arena *arena, Version before, Version after) {
    Comparison comparison = {arena, before, .after = after};
    compare_entries(&comparison);
    compare_declarations(&comparison);
    compare_graphs(&comparison);
    Changes gravest_first = {0};
    for (int impact = IMPACT_BREAKING; impact >= IMPACT_NONE; impact--) {
        VECTOR_EACH (change, &comparison.changes) {
            if ((int)change->impact == impact) {
                VECTOR_PUSH(arena, &gravest_first, *change);
            }
        }
    }
    return gravest_first;
}
