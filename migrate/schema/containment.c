// The proof that one support contains another.
#include "migrate/schema/support.h"

// Whether what is within `known` is within `limit`. With `strictly`, it may not be on it.
static bool implies(const Limit *known, const Limit *limit, bool is_upper, bool strictly) {
    double room = is_upper ? limit->least - known->most : known->least - limit->most;
    return room > 0 || (!strictly && (room == 0 || digest_equal(known->digest, limit->digest)));
}

static bool end_contains(const SupportEnd *wider, const SupportEnd *narrower, bool is_upper,
                         bool has_atoms) {
    bool strictly = has_atoms && wider->is_open && !narrower->is_open;
    VECTOR_EACH (limit, &wider->limits) {
        bool is_implied = false;
        VECTOR_EACH (known, &narrower->limits) {
            is_implied |= implies(known, limit, is_upper, strictly);
        }
        if (!is_implied) {
            return false;
        }
    }
    return true;
}

// What holds of each entry on its own.
static ValueSupport entrywise(Arena *arena, const ValueSupport *support) {
    ValueSupport entries = {.kind = SUPPORT_INTERVAL};
    switch (support->kind) {
    case SUPPORT_SIMPLEX:
    case SUPPORT_CORRELATION_FACTOR:
        support_add_bound(arena, &entries.lower, support->kind == SUPPORT_SIMPLEX ? 0 : -1);
        support_add_bound(arena, &entries.upper, 1);
        entries.has_atoms = support->kind == SUPPORT_CORRELATION_FACTOR;
        return entries;
    case SUPPORT_COMPOSITION:
        entries = (ValueSupport){SUPPORT_COUNT, .upper = support->upper};
        support_add_bound(arena, &entries.lower, 0);
        return entries;
    case SUPPORT_POSITIVE_DEFINITE:
        return entries;
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_CLASSES:
        break;
    }
    return *support;
}

static bool hull_contains(Arena *arena, const ValueSupport *wider, const ValueSupport *narrower) {
    if (wider->kind != SUPPORT_INTERVAL && wider->kind != SUPPORT_COUNT) {
        // The upper end of a composition is its total, which may not move either way.
        return wider->kind == narrower->kind &&
               (wider->kind != SUPPORT_COMPOSITION ||
                (end_contains(&wider->upper, &narrower->upper, true, false) &&
                 end_contains(&narrower->upper, &wider->upper, true, false)));
    }
    ValueSupport entries = entrywise(arena, narrower);
    bool has_atoms = entries.has_atoms || entries.kind == SUPPORT_COUNT;
    return (entries.kind == SUPPORT_COUNT || entries.kind == wider->kind) &&
           end_contains(&wider->lower, &entries.lower, false, has_atoms) &&
           end_contains(&wider->upper, &entries.upper, true, has_atoms);
}

// Whether one component does, all by itself.
static bool part_contains(Arena *arena, const Composition *part, const ValueSupport *narrower) {
    if (part->kind == COMPOSITION_ROW) {
        ValueSupport own = support_of_family(arena, part->row);
        return support_is_fixed(part->row) && hull_contains(arena, &own, narrower);
    }
    bool contains = false;
    for (size_t i = 0; i < part->part_count; i++) {
        contains |= part->kind != COMPOSITION_RESTRICT && part->kind != COMPOSITION_TRANSFORM &&
                    part_contains(arena, part->parts[i], narrower);
    }
    return contains;
}

bool support_contains(Arena *arena, const ValueSupport *wider, const ValueSupport *narrower) {
    if (wider->gaps == NULL) {
        return hull_contains(arena, wider, narrower);
    }
    return (narrower->gaps != NULL && digest_equal(wider->pieces, narrower->pieces)) ||
           part_contains(arena, wider->gaps, narrower);
}
