// Which value of the new version is which of the old. A rename stands if the user states it, or if
// the fingerprint is the same under all the renames.
#include "migrate/diff/diff.h"
#include "migrate/schema/fingerprint/normal.h"
#include "migrate/values/carrier.h"

typedef struct {
    Carrier *carrier;
    Map claimed; // the new names that have an old one
} Pairing;

static bool is_alike(const Stored *old, const Stored *new) {
    bool is_either_apart = old->kind >= STORED_SIZE || new->kind >= STORED_SIZE;
    return !is_either_apart || old->kind == new->kind;
}

// False if either has a partner already. `name` may be NULL.
static bool pair(Pairing *pairing, const Stored *old, const char *name) {
    Carrier *carrier = pairing->carrier;
    const Stored *new = name != NULL ? map_get(&carrier->new.by_name, name) : NULL;
    if (new == NULL || !is_alike(old, new) || map_get(&carrier->renames, old->name) != NULL ||
        map_get(&pairing->claimed, name) != NULL) {
        return false;
    }
    map_put(carrier->arena, &carrier->renames, old->name, new->name);
    map_put(carrier->arena, &pairing->claimed, new->name, new);
    return true;
}

const Stored *partner_of(const Carrier *carrier, const Stored *old) {
    const char *name = map_get(&carrier->renames, old->name);
    return name != NULL ? map_get(&carrier->new.by_name, name) : NULL;
}

static void pair_stated(Pairing *pairing) {
    Carrier *carrier = pairing->carrier;
    VECTOR_EACH (policy, carrier->policies) {
        const Stored *old = map_get(&carrier->old.by_name, policy->name);
        if (policy->kind == POLICY_RENAME && old != NULL) {
            policy->is_used |= pair(pairing, old, policy->value);
        }
    }
}

// Gives the old fingerprint, under the new names.
static Fingerprint pair_interface(Pairing *pairing) {
    Carrier *carrier = pairing->carrier;
    Arena *arena = carrier->arena;
    CarryVersion old = carrier->old.version;
    CarryVersion new = carrier->new.version;
    Map found = diff_find_renames(arena, old.entry, old.model, new.entry, new.model);
    Map doubts = {0};
    VECTOR_EACH (value, &carrier->old.list) {
        if ((*value)->kind != STORED_GENERATED && !pair(pairing, *value, (*value)->name) &&
            pair(pairing, *value, map_get(&found, (*value)->name))) {
            map_put(arena, &doubts, (*value)->name, *value);
        }
    }
    Fingerprint before = fingerprint_take(arena, old.entry, old.model, &carrier->renames);
    carrier->is_same = digest_equal(before.whole, carrier->new.contract.fingerprint.whole);
    carrier->doubts = carrier->is_same ? (Map){0} : doubts;
    return before;
}

static void pair_axes(Pairing *pairing, const QiecAxis *before, const QiecAxis *after) {
    if (before == NULL || after == NULL) {
        return;
    }
    const Stored *size =
        before->binder != NULL ? map_get(&pairing->carrier->old.by_name, before->binder) : NULL;
    if (size != NULL && size->kind == STORED_SIZE) {
        pair(pairing, size, after->binder);
    }
    for (size_t i = 0; before->factors.rank == after->factors.rank && i < before->factors.rank;
         i++) {
        pair_axes(pairing, before->factors.items[i], after->factors.items[i]);
    }
}

// An open size goes with the arrays that have it, or else with the indices into it.
static void pair_sizes(Pairing *pairing) {
    const Carrier *carrier = pairing->carrier;
    VECTOR_EACH (each, &carrier->old.list) {
        const Stored *old = *each;
        const Stored *new = partner_of(carrier, old);
        if (new == NULL || old->type == NULL || new->type == NULL) {
            continue;
        }
        for (size_t i = 0; stored_rank(old) == stored_rank(new) && i < stored_rank(old); i++) {
            pair_axes(pairing, old->type->shape.items[i], new->type->shape.items[i]);
        }
        pair_axes(pairing, old->type->classes, new->type->classes);
    }
}

static const char *value_key(Arena *arena, const Fingerprint *fingerprint, const Stored *copy) {
    return digest_text(arena, normal_whole(fingerprint->normaliser, copy->from).digest);
}

// By name and value, then by value, then by name.
static void pair_copies(Pairing *pairing, const Fingerprint *before) {
    Carrier *carrier = pairing->carrier;
    Arena *arena = carrier->arena;
    Map keys = {0};
    Map by_key = {0};
    VECTOR_EACH (new, &carrier->new.list) {
        if ((*new)->from != NULL) {
            const char *key = value_key(arena, &carrier->new.contract.fingerprint, *new);
            map_put(arena, &keys, (*new)->name, key);
            bool is_new = map_get(&carrier->old.by_name, (*new)->name) == NULL;
            if (is_new || map_get(&by_key, key) == NULL) {
                map_put(arena, &by_key, key, (*new)->name);
            }
        }
    }
    VECTOR_EACH (old, &carrier->old.list) {
        if ((*old)->from != NULL) {
            const char *key = value_key(arena, before, *old);
            bool is_unchanged = text_equal(map_get(&keys, (*old)->name), key);
            pair(pairing, *old, is_unchanged ? (*old)->name : map_get(&by_key, key));
        }
    }
    VECTOR_EACH (old, &carrier->old.list) {
        if ((*old)->from != NULL && pair(pairing, *old, (*old)->name)) {
            carrier->is_same = false;
        }
    }
}

// The only one of its version that has no partner yet, or NULL.
static const Stored *lone_classes(const Inventory *inventory, const Map *paired) {
    const Stored *lone = NULL;
    size_t count = 0;
    VECTOR_EACH (each, &inventory->list) {
        if ((*each)->asked != NULL && (*each)->asked->kind == SPELLED_CLASSES &&
            map_get(paired, (*each)->name) == NULL) {
            lone = *each;
            count++;
        }
    }
    return count == 1 ? lone : NULL;
}

// A replica goes with its observation. The name of a latent that is summed out is in no contract.
static void pair_asked(Pairing *pairing) {
    Carrier *carrier = pairing->carrier;
    Arena *arena = carrier->arena;
    VECTOR_EACH (each, &carrier->old.list) {
        const Spelling *asked = (*each)->asked;
        const char *seen = asked != NULL && asked->kind == SPELLED_REPLICA
                               ? map_get(&carrier->renames, generated_subject(arena, asked, 0))
                               : NULL;
        if (seen != NULL && !text_equal(seen, generated_subject(arena, asked, 0))) {
            bool is_doubted = map_get(&carrier->doubts, generated_subject(arena, asked, 0)) != NULL;
            if (pair(pairing, *each, text_format(arena, "%s_rep", seen)) && is_doubted) {
                map_put(arena, &carrier->doubts, (*each)->name, *each);
            }
        } else if (asked != NULL) {
            pair(pairing, *each, (*each)->name);
        }
    }
    const Stored *old = lone_classes(&carrier->old, &carrier->renames);
    const Stored *new = lone_classes(&carrier->new, &pairing->claimed);
    if (carrier->is_same && old != NULL && new != NULL) {
        pair(pairing, old, new->name);
    }
}

void pair_values(Carrier *carrier) {
    Pairing pairing = {carrier, .claimed = {0}};
    pair_stated(&pairing);
    Fingerprint before = pair_interface(&pairing);
    pair_sizes(&pairing);
    pair_asked(&pairing);
    pair_copies(&pairing, &before);
}
