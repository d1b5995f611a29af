#include "migrate/values/carrier.h"

#include "elab/outline.h"

static void add_move(Carrier *carrier, const Stored *old, const Stored *new) {
    Arena *arena = carrier->arena;
    Move *move = move_of(carrier, old, new);
    VECTOR_PUSH(arena, &carrier->moves, move);
    if (old != NULL) {
        map_put(arena, &carrier->by_old, old->name, move);
    }
    if (new != NULL) {
        map_put(arena, &carrier->by_new, new->name, move);
    }
}

// So that a change is known even if no value has the enumeration for an axis.
static void compare_objects(Carrier *carrier) {
    const Outline *old = carrier->old.version.outline;
    const Outline *new = carrier->new.version.outline;
    if (old == NULL || new == NULL) {
        return;
    }
    VECTOR_EACH (each, &new->objects) {
        map_put(carrier->arena, &carrier->objects, each->name, each->object->axis);
    }
    VECTOR_EACH (each, &old->objects) {
        const QiecAxis *axis = map_get(&carrier->objects, each->name);
        if (axis != NULL && each->object->axis != NULL) {
            map_levels(carrier, each->object->axis, axis);
        }
    }
}

static void compare_positions(Carrier *carrier, Positions before, Positions after) {
    for (size_t i = 0; before.factors.rank == after.factors.rank && i < before.factors.rank; i++) {
        map_levels(carrier, before.factors.items[i], after.factors.items[i]);
    }
}

// An enumeration that was renamed is known by the values that have it.
static void compare_axes(Carrier *carrier) {
    VECTOR_EACH (each, &carrier->old.list) {
        const Stored *old = *each;
        const Stored *new = partner_of(carrier, old);
        if (new == NULL || stored_rank(old) != stored_rank(new)) {
            continue;
        }
        compare_positions(carrier, old->codes, new->codes);
        for (size_t i = 0; i < stored_rank(old); i++) {
            compare_positions(carrier, old->axes[i], new->axes[i]);
        }
    }
}

Carrier *carrier_make(Arena *arena, CarryVersion old, CarryVersion new, Policies *policies) {
    Carrier *carrier = ARENA_MAKE(arena, Carrier, arena, inventory_of(arena, old),
                                  inventory_of(arena, new), .policies = policies);
    policies_index(carrier);
    pair_values(carrier);
    compare_objects(carrier);
    compare_axes(carrier);
    VECTOR_EACH (value, &carrier->old.list) {
        add_move(carrier, *value, partner_of(carrier, *value));
    }
    VECTOR_EACH (value, &carrier->new.list) {
        if (map_get(&carrier->by_new, (*value)->name) == NULL) {
            add_move(carrier, NULL, *value);
        }
    }
    return carrier;
}

#define STARTING_VALUES                                                                            \
    "refit, since carried draws are only starting values, and their `lp__` and generated columns " \
    "are the old model's"

bool carrier_needs_refit(const Carrier *carrier, Diagnostics *diagnostics) {
    const QiecComputation *entry = carrier->new.version.entry;
    bool needs_refit = !carrier->is_same;
    if (needs_refit) {
        diagnose_warning(diagnostics, entry->span, "carry-refit",
                         "`%s` is not shown to have its old density and results: " STARTING_VALUES,
                         entry->name);
    }
    VECTOR_EACH (change, &carrier->changed) {
        const char *name = change->new->name;
        if (carrier->new.version.model != NULL && !ties_reach(carrier->new.ties, change->new)) {
            diagnose_warning(diagnostics, entry->span, "carry-levels-unread",
                             "the levels of `%s` changed, but no axis or index of `%s` is tied to "
                             "them, so no value follows them",
                             name, entry->name);
            continue;
        }
        const Span *use = ties_positional_use(carrier->new.ties, change->new);
        if (use != NULL) {
            diagnose_warning(diagnostics, *use, "carry-refit",
                             "the levels of `%s` changed, and this may tell them apart by their "
                             "positions: " STARTING_VALUES,
                             name);
        }
        needs_refit |= use != NULL;
    }
    return needs_refit;
}
