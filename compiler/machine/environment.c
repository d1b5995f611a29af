#include "machine/environment.h"

Environment environment_open(Arena *arena, const QiecComputation *computation,
                             const size_t *extents) {
    Environment environment = {.slots = ARENA_ARRAY(arena, Tensor, computation->slot_count)};
    for (size_t i = 0; i < computation->extents.count; i++) {
        map_put(arena, &environment.extents, computation->extents.items[i].axis->binder,
                &extents[i]);
    }
    return environment;
}

size_t *environment_open_extent(const Environment *environment, const QiecAxis *axis) {
    bool is_binder = axis->size == 0 && axis->factors.rank == 0;
    return is_binder ? map_get(&environment->extents, axis->binder) : NULL;
}

size_t environment_extent(const Environment *environment, const QiecAxis *axis) {
    if (axis->size > 0) {
        return (size_t)axis->size;
    }
    if (axis->factors.rank == 0) {
        return *environment_open_extent(environment, axis);
    }
    size_t product = 1;
    for (size_t i = 0; i < axis->factors.rank; i++) {
        size_t factor = environment_extent(environment, axis->factors.items[i]);
        product = extents_count((Extents){(size_t[]){product, factor}, 2});
    }
    return product;
}

Extents environment_shape(const Environment *environment, Arena *arena, QiecShape shape) {
    size_t *extents = ARENA_ARRAY(arena, size_t, shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        extents[i] = environment_extent(environment, shape.items[i]);
    }
    return (Extents){extents, shape.rank};
}

bool extents_allowed(Extents shape, Span span, Diagnostics *diagnostics) {
    if (extents_count(shape) <= LIMIT_TENSOR_ENTRIES) {
        return true;
    }
    Buffer sizes = {.arena = diagnostics->arena};
    for (size_t i = 0; i < shape.rank; i++) {
        buffer_format(&sizes, "%s%zu", i > 0 ? " x " : "", shape.extents[i]);
    }
    diagnose_error(diagnostics, span, "tensor-limit",
                   "the reference machine holds at most %d entries in a value, but this has %s",
                   LIMIT_TENSOR_ENTRIES, buffer_text(&sizes));
    return false;
}

bool entries_allowed(size_t total, Span span, Diagnostics *diagnostics) {
    if (total > LIMIT_RUN_ENTRIES) {
        diagnose_error(diagnostics, span, "tensor-limit",
                       "the reference machine holds at most %d entries in all, but this makes %zu",
                       LIMIT_RUN_ENTRIES, total);
    }
    return total <= LIMIT_RUN_ENTRIES;
}

static bool type_allowed(const Environment *environment, const QiecType *type, Span span,
                         size_t *total, Diagnostics *diagnostics) {
    for (size_t i = 0; type->element == ELEMENT_TUPLE && i < type->part_count; i++) {
        if (!type_allowed(environment, type->parts[i], span, total, diagnostics)) {
            return false;
        }
    }
    Extents shape = environment_shape(environment, diagnostics->arena, type->shape);
    return extents_allowed(shape, span, diagnostics) &&
           entries_allowed(*total += extents_count(shape), span, diagnostics);
}

bool parameters_allowed(const Environment *environment, const QiecComputation *computation,
                        Diagnostics *diagnostics) {
    size_t total = 0;
    VECTOR_EACH (parameter, &computation->parameters) {
        const QiecVariable *variable = parameter->variable;
        if (!type_allowed(environment, variable->type, variable->span, &total, diagnostics)) {
            return false;
        }
    }
    return true;
}

QiecShape call_extents(Arena *arena, const QiecCall *call) {
    VECTOR(const QiecAxis *) axes = {0};
    for (size_t i = 0; i < call->statics.count; i++) {
        if (call->statics.items[i]->sort.kind == SORT_NAT) {
            VECTOR_PUSH(arena, &axes, call->statics.items[i]->axis);
        }
    }
    return (QiecShape){axes.items, axes.count};
}
