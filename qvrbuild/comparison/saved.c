// The rules for `save`. A saved let is in the draws, though neither the contract nor the
// fingerprint covers it.
#include "migrate/schema/fingerprint/normal.h"
#include "qvrbuild/comparison/judge.h"

// By name. A returned value is in the draws whether it is saved or not.
static Map lets_in_draws(Arena *arena, const IrModel *model) {
    Map lets = {0};
    VECTOR_EACH (result, &model->results) {
        map_put(arena, &lets, result->variable->name, result->variable);
    }
    VECTOR_EACH (saved, &model->saved) {
        map_put(arena, &lets, (*saved)->name, *saved);
    }
    return lets;
}

static Digest form_of(const Fingerprint *fingerprint, const IrVariable *let) {
    Hasher hasher = hasher_of("form");
    hash_number(&hasher, let->element);
    hash_shape(&hasher, fingerprint->naming, let->shape);
    return hash_finish(&hasher);
}

static const char *type_of(Arena *arena, const IrVariable *let) {
    return qiec_type_text(arena, &(QiecType){.element = let->element, .shape = let->shape});
}

static void compare(Judge *judge, const Fingerprint *before, const IrVariable *old,
                    const Fingerprint *after, const IrVariable *new) {
    Arena *arena = judge->arena;
    Change change = {.entry = judge->new.work.entry->name, .span = new->span};
    if (!digest_equal(form_of(before, old), form_of(after, new))) {
        change.rule = "save-reshaped";
        change.impact = IMPACT_BREAKING;
        change.old_value = type_of(arena, old);
        change.new_value = type_of(arena, new);
        change.message =
            text_format(arena, "the saved `%s` went from `%s` to `%s`: stored draws no longer fit",
                        new->name, change.old_value, change.new_value);
        judge_add(judge, change);
    } else if (!digest_equal(normal_whole(before->normaliser, old).digest,
                             normal_whole(after->normaliser, new).digest)) {
        change.rule = "save-changed";
        change.impact = IMPACT_REFIT;
        change.message = text_format(
            arena, "the saved `%s` is not shown to have its old value: refit", new->name);
        judge_add(judge, change);
    }
}

static void judge_old_lets(Judge *judge) {
    Arena *arena = judge->arena;
    const Compilation *old = &judge->old.work;
    const Compilation *new = &judge->new.work;
    Fingerprint before = fingerprint_take(arena, old->entry, old->model, NULL);
    Fingerprint after = fingerprint_take(arena, new->entry, new->model, NULL);
    Map lets = lets_in_draws(arena, new->model);
    VECTOR_EACH (saved, &old->model->saved) {
        const char *name = (*saved)->name;
        if (map_get(&lets, name) != NULL) {
            compare(judge, &before, *saved, &after, map_get(&lets, name));
            continue;
        }
        const char *message = text_format(
            arena, "`%s` is no longer saved: what reads it from the draws breaks", name);
        judge_add_setting(
            judge, "save",
            (Change){"save-removed", IMPACT_BREAKING, .message = message, .old_value = name});
    }
}

static void judge_new_lets(Judge *judge) {
    Map lets = lets_in_draws(judge->arena, judge->old.work.model);
    VECTOR_EACH (saved, &judge->new.work.model->saved) {
        const char *name = (*saved)->name;
        if (map_get(&lets, name) == NULL) {
            const char *message =
                text_format(judge->arena, "`%s` is now saved: older draws do not have it", name);
            judge_add_setting(
                judge, "save",
                (Change){"save-added", IMPACT_COMPATIBLE, .message = message, .new_value = name});
        }
    }
}

// Without a model there are no draws, and judge_targets tells of one that is lost.
void judge_saved(Judge *judge) {
    if (judge->old.work.model == NULL || judge->new.work.model == NULL) {
        return;
    }
    if (judge->old.work.model->saved.count > 0) {
        judge_old_lets(judge);
    }
    judge_new_lets(judge);
}
