#include "machine/environment.h"

#include <stdlib.h>
#include <string.h>

#include "base/limits.h"

Environment environment_open(Arena *arena, const QiecComputation *computation,
                             const size_t *extents) {
    Environment environment = {.slots = ARENA_ARRAY(arena, Tensor, computation->slot_count),
                               .slot_count = computation->slot_count};
    for (size_t i = 0; i < computation->extents.count; i++) {
        map_put(arena, &environment.extents, computation->extents.items[i].axis->binder,
                &extents[i]);
    }
    return environment;
}

Environment environment_of_call(Arena *arena, const Environment *caller, const QiecCall *call) {
    const QiecComputation *callee = call->callee;
    const Meaning *statics = environment_statics(caller, arena, call->statics);
    return (Environment){ARENA_ARRAY(arena, Tensor, callee->slot_count), callee->slot_count,
                         .statics = bindings_add(arena, NULL, &callee->binders, statics)};
}

Environment *environment_copy(Arena *arena, const Environment *environment, size_t more) {
    Environment *copy = arena_copy(arena, environment, 1, sizeof *copy);
    copy->slot_count += more;
    copy->slots = ARENA_ARRAY(arena, Tensor, copy->slot_count);
    memcpy(copy->slots, environment->slots, environment->slot_count * sizeof(Tensor));
    return copy;
}

const Bindings *bindings_add(Arena *arena, const Bindings *outer, const QiecTelescope *binders,
                             const Meaning *meanings) {
    return binders->count > 0 ? ARENA_MAKE(arena, Bindings, outer, binders, meanings) : outer;
}

// An axis of a `Shape` of known rank is called `s[1]`, and finds the whole shape.
static const Meaning *find_meaning(const Environment *environment, const char *name) {
    size_t size = strcspn(name, "[");
    for (const Bindings *each = environment->statics; each != NULL; each = each->outer) {
        for (size_t i = 0; i < each->binders->count; i++) {
            const QiecBinder *binder = &each->binders->items[i];
            if (binder->sort.has_rank
                    ? strncmp(binder->name, name, size) == 0 && binder->name[size] == '\0'
                    : text_equal(binder->name, name)) {
                return &each->meanings[i];
            }
        }
    }
    return NULL;
}

size_t *environment_open_extent(const Environment *environment, const QiecAxis *axis) {
    bool is_binder = axis->size == 0 && axis->factors.rank == 0 && axis->binder != NULL;
    return is_binder ? map_get(&environment->extents, axis->binder) : NULL;
}

static size_t binder_extent(const Environment *environment, const QiecAxis *axis) {
    const Meaning *meaning = find_meaning(environment, axis->binder);
    if (meaning == NULL) {
        const size_t *open = environment_open_extent(environment, axis);
        return open != NULL ? *open : 0;
    }
    const char *subscript = meaning->shape.rank > 1 ? strchr(axis->binder, '[') : NULL;
    return meaning->shape.extents[subscript != NULL ? strtoul(subscript + 1, NULL, 10) : 0];
}

size_t environment_extent(const Environment *environment, const QiecAxis *axis) {
    if (axis->size > 0) {
        return (size_t)axis->size;
    }
    if (axis->factors.rank == 0 && axis->binder != NULL) {
        return binder_extent(environment, axis);
    }
    size_t extent = axis->factors.rank > 0 ? 1 : (size_t)axis->offset;
    for (size_t i = 0; i < axis->factors.rank; i++) {
        size_t factor = environment_extent(environment, axis->factors.items[i]);
        extent = extents_count((Extents){(size_t[]){extent, factor}, 2});
    }
    for (size_t i = 0; i < axis->addends.rank; i++) {
        size_t addend = environment_extent(environment, axis->addends.items[i]);
        extent = addend < SIZE_MAX - extent ? extent + addend : SIZE_MAX;
    }
    return extent;
}

static Extents hidden_axes(const Environment *environment, const char *binder) {
    const Meaning *meaning = find_meaning(environment, binder);
    return meaning != NULL ? meaning->shape : (Extents){0};
}

Extents environment_shape(const Environment *environment, Arena *arena, QiecShape shape) {
    size_t rank = 0;
    for (size_t i = 0; i < shape.rank; i++) {
        const QiecAxis *axis = shape.items[i];
        rank += axis->is_shape ? hidden_axes(environment, axis->binder).rank : 1;
    }
    size_t *extents = ARENA_ARRAY(arena, size_t, rank);
    size_t *next = extents;
    for (size_t i = 0; i < shape.rank; i++) {
        const QiecAxis *axis = shape.items[i];
        Extents hidden = axis->is_shape ? hidden_axes(environment, axis->binder) : (Extents){0};
        for (size_t j = 0; j < hidden.rank; j++) {
            *next++ = hidden.extents[j];
        }
        if (!axis->is_shape) {
            *next++ = environment_extent(environment, axis);
        }
    }
    return (Extents){extents, rank};
}

Meaning environment_type(const Environment *environment, Arena *arena, const QiecType *type) {
    Extents shape = environment_shape(environment, arena, type->shape);
    const Meaning *entry =
        type->element == ELEMENT_VARIABLE ? find_meaning(environment, type->binder) : NULL;
    return entry != NULL ? (Meaning){entry->element, extents_join(arena, shape, entry->shape)}
                         : (Meaning){type->element, shape};
}

const Meaning *environment_statics(const Environment *environment, Arena *arena,
                                   QiecStatics statics) {
    Meaning *meanings = statics.count > 0 ? ARENA_ARRAY(arena, Meaning, statics.count) : NULL;
    for (size_t i = 0; i < statics.count; i++) {
        const QiecStatic *term = statics.items[i];
        if (term->sort.kind == SORT_TYPE) {
            meanings[i] = environment_type(environment, arena, term->type);
        } else if (term->sort.kind == SORT_NAT) {
            meanings[i].shape = environment_shape(environment, arena, (QiecShape){&term->axis, 1});
        } else if (term->sort.kind == SORT_SHAPE) {
            meanings[i].shape = environment_shape(environment, arena, term->shape);
        }
    }
    return meanings;
}

bool extents_allowed(Extents shape, Span span, Diagnostics *diagnostics) {
    // Polymorphic recursion can add an axis with each call.
    if (shape.rank > LIMIT_RANK) {
        diagnose_error(diagnostics, span, "tensor-limit",
                       "a tensor may have at most %d axes, but this has %zu", LIMIT_RANK,
                       shape.rank);
        return false;
    }
    if (extents_count(shape) <= LIMIT_TENSOR_ENTRIES) {
        return true;
    }
    diagnose_error(diagnostics, span, "tensor-limit",
                   "the reference machine holds at most %d entries in a value, but this has %s",
                   LIMIT_TENSOR_ENTRIES, extents_text(diagnostics->arena, shape));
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
