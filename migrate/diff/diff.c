#include "migrate/diff/diff.h"

#include "ir/lower.h"
#include "migrate/schema/contract.h"

const char *impact_name(Impact impact) {
    static const char *const NAMES[] = {"none", "compatible", "refit", "breaking"};
    return NAMES[impact];
}

static const char *fingerprint(Arena *arena, const QiecComputation *entry) {
    return fingerprint_of(
        arena, entry, ir_lower(arena, entry, (LowerOptions){0}, &(Diagnostics){.arena = arena}));
}

Changes diff_versions(Arena *arena, Version before, Version after) {
    Changes changes = {0};
    VECTOR_EACH (each, &before.module->computations) {
        const QiecComputation *old = *each;
        const QiecComputation *new = qiec_find_entry(after.module, old->name);
        if (new == NULL) {
            VECTOR_PUSH(arena, &changes,
                        (Change){"computation-removed", IMPACT_BREAKING, old->name,
                                 text_format(arena, "`%s` was removed: breaking", old->name),
                                 old->name, .span = old->span, .is_in_old = true});
        } else if (!text_equal(fingerprint(arena, old), fingerprint(arena, new))) {
            VECTOR_PUSH(arena, &changes,
                        (Change){"density-changed", IMPACT_REFIT, old->name,
                                 text_format(arena, "`%s` has changed: refit", old->name),
                                 fingerprint(arena, old), fingerprint(arena, new), .span = new->span});
        }
    }
    return changes;
}
