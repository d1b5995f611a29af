// Matches the entries of two versions, and compares the contracts and fingerprints of each pair.
#include <string.h>

#include "ir/lower.h"
#include "migrate/diff/comparison.h"
#include "migrate/diff/matching.h"

// Of what a deduction generates, its `run` speaks for the rest. `p__given_weights` is `p` again.
static bool is_companion(Arena *arena, const Map *names, const char *name) {
    const char *suffix = NULL;
    for (const char *at = strstr(name, "__"); at != NULL; at = strstr(at + 1, "__")) {
        suffix = at;
    }
    if (suffix == NULL || text_among(suffix, "__run __nll")) {
        return false;
    }
    const char *owner = text_copy(arena, name, (size_t)(suffix - name));
    const QiecComputation *own = map_get(names, name);
    const QiecComputation *head = map_get(names, text_format(arena, "%s__run", owner));
    head = head != NULL ? head : map_get(names, owner);
    return head != NULL && head->span.start == own->span.start;
}

static void add_entry(Arena *arena, Entries *entries, Entry entry) {
    if (map_get(&entries->by_name, entry.name) == NULL) {
        Entry *added = arena_copy(arena, &entry, 1, sizeof entry);
        map_put(arena, &entries->by_name, entry.name, added);
        VECTOR_PUSH(arena, &entries->list, added);
    }
}

static Entries entries_of(Arena *arena, const Version *version) {
    Map names = {0};
    VECTOR_EACH (computation, &version->module->computations) {
        map_put(arena, &names, (*computation)->name, *computation);
    }
    Entries entries = {0};
    VECTOR_EACH (each, &version->module->computations) {
        const QiecComputation *computation = *each;
        if (computation->kind != COMPUTATION_HELPER &&
            !is_companion(arena, &names, computation->name)) {
            add_entry(arena, &entries,
                      (Entry){computation->name, computation->span, .computation = computation});
        }
    }
    VECTOR_EACH (tensor, &version->tensors.list) {
        add_entry(arena, &entries, (Entry){(*tensor)->name, (*tensor)->span, .tensor = *tensor});
    }
    return entries;
}

static const char *noun_of(const Entry *entry) {
    return entry->tensor != NULL                             ? "tensor"
           : entry->computation->kind == COMPUTATION_PROGRAM ? "program"
                                                             : "computation";
}

// NULL for a tensor that cannot be run.
static const QiecComputation *computation_of(Arena *arena, const Version *version,
                                             const Entry *entry) {
    if (entry->tensor == NULL) {
        return entry->computation;
    }
    const QiecModule *module =
        tensor_module(arena, version->module, entry->tensor, &(Diagnostics){.arena = arena});
    return module != NULL ? module->default_entry : NULL;
}

static const IrModel *model_of(Arena *arena, const Entry *entry) {
    return entry->tensor != NULL ? NULL
                                 : ir_lower(arena, entry->computation, (LowerOptions){0},
                                            &(Diagnostics){.arena = arena});
}

static Candidates unmatched(Arena *arena, const Version *version, const Entries *entries) {
    Candidates candidates = {0};
    VECTOR_EACH (each, &entries->list) {
        Entry *entry = *each;
        Arena scratch = {0};
        const QiecComputation *computation =
            entry->match == NULL ? computation_of(&scratch, version, entry) : NULL;
        if (computation != NULL) {
            Fingerprint fingerprint =
                fingerprint_take(&scratch, computation, model_of(&scratch, entry), NULL);
            VECTOR_PUSH(arena, &candidates, (Candidate){fingerprint.whole, entry});
        }
        arena_free(&scratch);
    }
    return candidates;
}

static void match_entries(Comparison *comparison) {
    Arena *arena = comparison->arena;
    size_t count = 0;
    VECTOR_EACH (old, &comparison->old_entries.list) {
        Entry *new = map_get(&comparison->entries.by_name, (*old)->name);
        if (new != NULL) {
            (*old)->match = new;
            new->match = *old;
            count++;
        }
    }
    if (count == comparison->old_entries.list.count || count == comparison->entries.list.count) {
        return;
    }
    Candidates lost = unmatched(arena, &comparison->before, &comparison->old_entries);
    Matches matches =
        match_uniquely(arena, lost, unmatched(arena, &comparison->after, &comparison->entries));
    VECTOR_EACH (match, &matches) {
        Entry *old = match->old;
        Entry *new = match->new;
        old->match = new;
        new->match = old;
        comparison_alias(comparison, old->name, new->name);
        change_add(comparison,
                   (Change){"computation-renamed", IMPACT_BREAKING, new->name,
                            .old_value = old->name, new->name, new->span, .rename = RENAME_ENTRY,
                            .is_exact = true},
                   "its callers use the old name", "the %s `%s` is now `%s`", noun_of(new),
                   old->name, new->name);
    }
}

static void report_removed(Comparison *comparison, const Entry *old, const char *fate) {
    change_add(comparison,
               change_of_lone("computation-removed", IMPACT_BREAKING, old->name, old->name,
                              old->span, true),
               "its callers break", "the %s `%s` %s", noun_of(old), old->name, fate);
}

static void compare_pair(Pair *pair, Entry *entry, const QiecComputation *old,
                         const QiecComputation *new) {
    Arena *arena = pair->arena;
    const IrModel *old_model = model_of(arena, entry->match);
    const IrModel *model = model_of(arena, entry);
    // Supports are compared as they were found by one method.
    bool lower_alike = (old_model != NULL) == (model != NULL);
    pair->old_model = lower_alike ? old_model : NULL;
    pair->model = lower_alike ? model : NULL;
    pair->old = contract_of(arena, old, pair->old_model, NULL);
    pair->new = contract_of(arena, new, pair->model, NULL);
    entry->old_fingerprint = lower_alike ? pair->old.fingerprint.whole
                                         : fingerprint_take(arena, old, old_model, NULL).whole;
    entry->fingerprint =
        lower_alike ? pair->new.fingerprint.whole : fingerprint_take(arena, new, model, NULL).whole;
    if (find_renames(pair)) {
        pair->old = contract_of(arena, old, pair->old_model, &pair->aliases);
    }
    bool is_same = digest_equal(pair->old.fingerprint.whole, pair->new.fingerprint.whole);
    entry->verdict = is_same && lower_alike ? VERDICT_SAME : VERDICT_CHANGED;

    Changes *changes = &pair->comparison->changes;
    size_t first = changes->count;
    compare_interfaces(pair);
    compare_forms(pair);
    for (size_t i = first; i < changes->count; i++) {
        Change *change = &changes->items[i];
        change->is_exact = change->rename != RENAME_NONE && entry->verdict == VERDICT_SAME;
        entry->is_broken |= change->impact == IMPACT_BREAKING;
    }
}

// What the outputs are made from, and what `run` takes if it is given no name; or NULL.
static const char *chosen_name(const Version *version) {
    const QiecModule *module = version->module;
    return version->entry_name != NULL         ? version->entry_name
           : module->default_entry != NULL     ? module->default_entry->name
           : module->default_withheld != NULL  ? module->default_withheld
           : version->tensors.exported != NULL ? version->tensors.exported->name
                                               : NULL;
}

static void compare_entry(Comparison *comparison, Entry *entry) {
    if (entry->verdict == VERDICT_SAME) {
        return;
    }
    Arena scratch = {0};
    const QiecComputation *old = computation_of(&scratch, &comparison->before, entry->match);
    const QiecComputation *new = computation_of(&scratch, &comparison->after, entry);
    if (old != NULL && new != NULL) {
        // A generated model takes its inputs by name, whatever its entry is.
        bool is_chosen = text_equal(entry->name, chosen_name(&comparison->after));
        Pair pair = {comparison, &scratch, entry->name, .is_chosen = is_chosen,
                     .is_positional =
                         !is_chosen && entry->tensor == NULL && new->kind != COMPUTATION_PROGRAM};
        compare_pair(&pair, entry, old, new);
    } else if (old != NULL) {
        report_removed(comparison, entry->match, "can no longer be run");
    }
    arena_free(&scratch);
}

static void compare_choices(Comparison *comparison) {
    const char *old = chosen_name(&comparison->before);
    const char *new = chosen_name(&comparison->after);
    const Entry *old_entry = old != NULL ? map_get(&comparison->old_entries.by_name, old) : NULL;
    if (old_entry == NULL || old_entry->match == NULL || new == NULL ||
        text_equal(old_entry->match->name, new)) {
        return;
    }
    const Entry *entry = map_get(&comparison->entries.by_name, new);
    // A library that gains its first program had no outputs.
    if (old_entry->tensor != NULL && (entry == NULL || entry->tensor == NULL)) {
        return;
    }
    change_add(comparison,
               (Change){"entry-changed", IMPACT_BREAKING, new, .old_value = old, new,
                        .span = entry != NULL ? entry->span : (Span){0}},
               "its outputs hold another model", "the module's entry went from `%s` to `%s`", old,
               new);
}

static bool is_withheld(const QiecModule *module, const char *name) {
    bool is = false;
    VECTOR_EACH (withheld, &module->withheld) {
        is |= text_equal(withheld->name, name);
    }
    return is;
}

void compare_entries(Comparison *comparison) {
    comparison->old_entries = entries_of(comparison->arena, &comparison->before);
    comparison->entries = entries_of(comparison->arena, &comparison->after);
    match_entries(comparison);
    settle_untouched(comparison);
    compare_choices(comparison);
    VECTOR_EACH (old, &comparison->old_entries.list) {
        if ((*old)->match == NULL) {
            report_removed(comparison, *old,
                           is_withheld(comparison->after.module, (*old)->name)
                               ? "now reaches a form that is in no release"
                               : "was removed");
        }
    }
    VECTOR_EACH (each, &comparison->entries.list) {
        Entry *entry = *each;
        if (entry->match != NULL) {
            compare_entry(comparison, entry);
            continue;
        }
        change_add(comparison,
                   change_of_lone("computation-added", IMPACT_COMPATIBLE, entry->name, entry->name,
                                  entry->span, false),
                   NULL, "the %s `%s` is new", noun_of(entry), entry->name);
    }
}
