// Finds the open extents: from what the data states, from the shapes of its arrays, from the
// largest index, and last, if the request allows it, by choosing.
#include <inttypes.h>

#include "machine/binder.h"
#include "machine/json.h"
#include "machine/wants.h"

// Learns what it can from the axis having this extent. A product fixes its one unknown factor.
static void learn_extent(Binder *binder, const QiecAxis *axis, size_t extent, const char *origin) {
    size_t *unknown = environment_open_extent(&binder->environment, axis);
    for (size_t i = 0; i < axis->factors.rank; i++) {
        size_t factor = environment_extent(&binder->environment, axis->factors.items[i]);
        if (factor == 0 ? unknown != NULL : extent % factor != 0) {
            return;
        }
        extent /= factor == 0 ? 1 : factor;
        unknown = factor == 0
                      ? environment_open_extent(&binder->environment, axis->factors.items[i])
                      : unknown;
    }
    if (unknown != NULL && *unknown == 0) {
        *unknown = extent;
        binder->origins[unknown - binder->extents] = origin;
    }
}

static Extents given_shape(const Binder *binder, const QiecVariable *variable) {
    const Tensor *tensor = given_tensor(binder, variable);
    return tensor != NULL ? tensor->shape : json_shape(binder->arena, given_json(binder, variable));
}

bool is_given_once(const Binder *binder, const QiecParameter *parameter) {
    const QiecVariable *variable = parameter->variable;
    return parameter->shareable &&
           given_shape(binder, variable).rank + 1 == variable->type->shape.rank;
}

static void learn_from_shape(Binder *binder, QiecShape axes, Extents shape, const char *origin) {
    for (size_t i = 0; i < axes.rank && i < shape.rank && shape.extents[i] > 0; i++) {
        learn_extent(binder, axes.items[i], shape.extents[i], origin);
    }
}

static void learn_from_parts(Binder *binder, const QiecType *type, const json_t *json,
                             const char *origin) {
    for (size_t i = 0; i < type->shape.rank; i++) {
        json = json_array_get(json, 0);
    }
    for (size_t i = 0; type->element == ELEMENT_TUPLE && i < type->part_count; i++) {
        const json_t *part = json_array_get(json, i);
        learn_from_shape(binder, type->parts[i]->shape, json_shape(binder->arena, part), origin);
        learn_from_parts(binder, type->parts[i], part, origin);
    }
}

static void learn_from_shapes(Binder *binder) {
    VECTOR_EACH (parameter, &binder->entry->parameters) {
        const QiecVariable *variable = parameter->variable;
        QiecShape axes = variable->type->shape;
        const char *origin = text_format(binder->arena, "the shape of `%s`", variable->name);
        learn_from_shape(binder,
                         qiec_shape_slice(axes, is_given_once(binder, parameter), axes.rank),
                         given_shape(binder, variable), origin);
        learn_from_parts(binder, variable->type, given_json(binder, variable), origin);
    }
}

typedef struct {
    int64_t least, largest;
} IndexRange;

static void widen(IndexRange *range, int64_t index) {
    range->least = index < range->least ? index : range->least;
    range->largest = index > range->largest ? index : range->largest;
}

static void widen_by_json(IndexRange *range, const json_t *json) {
    if (json != NULL && !json_is_array(json) && !json_is_null(json)) {
        widen(range, json_integer_value(json));
    }
    for (size_t i = 0; i < json_array_size(json); i++) {
        widen_by_json(range, json_array_get(json, i));
    }
}

static void learn_from_indices(Binder *binder, const QiecExtent *extent) {
    const QiecVariable *widest = NULL;
    IndexRange range = {INT64_MAX, -1};
    VECTOR_EACH (index, &extent->indexed_by) {
        int64_t before = range.largest;
        const Tensor *tensor = given_tensor(binder, *index);
        for (size_t i = 0; tensor != NULL && i < tensor->count; i++) {
            widen(&range, tensor->entries[i].integer);
        }
        widen_by_json(&range, given_json(binder, *index));
        widest = range.largest > before ? *index : widest;
    }
    const size_t *size = environment_open_extent(&binder->environment, extent->axis);
    if (widest == NULL || size == NULL || *size > 0) {
        return;
    }
    // No axis is long enough for the largest Int, which is then refused as out of range.
    learn_extent(binder, extent->axis, (size_t)range.largest + (range.largest < INT64_MAX),
                 text_format(binder->arena, "the largest entry of `%s`", widest->name));
    // No later check could notice: the model would only have one more group, with no rows.
    if (range.least == 1 && range.largest > 1) {
        binder_warn(
            binder, widest->name, widest->span, "indices-from-one",
            text_format(binder->arena,
                        "`%s` runs from 1 to %" PRId64
                        " and seems to count from 1, but data counts "
                        "from 0; if position 0 of `%s` is meant to be unused, state its size",
                        widest->name, range.largest, extent->axis->binder));
    }
}

// The member that gives the extent outright, or NULL. An input of that name comes first.
static const json_t *stated_extent(const Binder *binder, const char *name) {
    return map_get(&binder->parameters, name) == NULL ? json_object_get(binder->request.data, name)
                                                      : NULL;
}

static void learn_from_statement(Binder *binder, const QiecAxis *axis) {
    const json_t *json = stated_extent(binder, axis->binder);
    if (json_integer_value(json) > 0) {
        learn_extent(binder, axis, (size_t)json_integer_value(json), "the size that is given");
    } else if (json != NULL) {
        binder_refuse(binder, axis->binder, (Extents){0}, binder->entry->span, "qiec-run-static",
                      text_format(binder->arena,
                                  "the size of `%s` must be an integer of at least 1, but is %s",
                                  axis->binder, json_description(binder->arena, json)));
    }
}

// Many rows, some groups and a few columns.
static void choose_extents(Binder *binder) {
    enum { ROWS = 100, GROUPS = 8, COLUMNS = 3 };
    const char *origin = "the default";
    VECTOR_EACH (extent, &binder->entry->extents) {
        if (extent->indexed_by.count > 0) {
            learn_extent(binder, extent->axis, GROUPS, origin);
        }
    }
    VECTOR_EACH (parameter, &binder->entry->parameters) {
        QiecShape axes = parameter->variable->type->shape;
        for (size_t i = 1; i < axes.rank; i++) {
            learn_extent(binder, axes.items[i], COLUMNS, origin);
        }
    }
    VECTOR_EACH (extent, &binder->entry->extents) {
        learn_extent(binder, extent->axis, ROWS, origin);
    }
    // A subscript may need an axis to be longer or shorter.
    size_t count = binder->entry->extents.count;
    size_t *fitted = arena_copy(binder->arena, binder->extents, count, sizeof *fitted);
    wants_find(binder->arena, binder->entry, fitted);
    for (size_t i = 0; i < count; i++) {
        binder->extents[i] = binder->origins[i] == origin ? fitted[i] : binder->extents[i];
    }
}

static void learn_extents(Binder *binder) {
    VECTOR_EACH (extent, &binder->entry->extents) {
        learn_from_statement(binder, extent->axis);
    }
    // A product may have to wait for its other factors.
    learn_from_shapes(binder);
    learn_from_shapes(binder);
    VECTOR_EACH (extent, &binder->entry->extents) {
        learn_from_indices(binder, extent);
    }
    learn_from_shapes(binder);
    if (binder->request.chooses_extents) {
        choose_extents(binder);
    }
}

// A program's plates may not be empty, but a sentence or a computation's vector may.
static bool is_given_empty(const Binder *binder, const char *extent) {
    VECTOR_EACH (parameter, &binder->entry->parameters) {
        const QiecType *type = parameter->variable->type;
        const json_t *json = given_json(binder, parameter->variable);
        if ((binder->entry->kind != COMPUTATION_PROGRAM || type->element == ELEMENT_STRING) &&
            type->shape.rank == 1 && text_equal(type->shape.items[0]->binder, extent) &&
            json_is_array(json) && json_array_size(json) == 0) {
            return true;
        }
    }
    return false;
}

// The first input that has an empty array along the extent, or NULL.
static const QiecVariable *find_empty_input(const Binder *binder, const char *extent) {
    VECTOR_EACH (parameter, &binder->entry->parameters) {
        QiecShape shape = parameter->variable->type->shape;
        const json_t *json = given_json(binder, parameter->variable);
        for (size_t i = is_given_once(binder, parameter); i < shape.rank && json_is_array(json);
             i++) {
            if (json_array_size(json) == 0 && text_equal(shape.items[i]->binder, extent)) {
                return parameter->variable;
            }
            json = json_array_get(json, 0);
        }
    }
    return NULL;
}

static void refuse_unknown_extent(Binder *binder, const char *name) {
    const QiecVariable *empty = find_empty_input(binder, name);
    if (empty != NULL) {
        binder_refuse(
            binder, empty->name, (Extents){0}, empty->span, "qiec-run-static",
            text_format(
                binder->arena,
                "the input `%s` must be %s, where `%s` is at least 1, but that axis is empty",
                empty->name, qiec_type_text(binder->arena, empty->type), name));
    } else {
        diagnose_error(binder->diagnostics, binder->entry->span, "qiec-run-static",
                       "the size of `%s` must be at least 1, but no array in the data gives "
                       "one; state it under the name `%s`",
                       name, name);
    }
}

// A size that a missing input would have given is not reported again.
static bool require_extents(Binder *binder) {
    bool is_explained = binder->has_misfits;
    bool all_known = true;
    for (size_t i = 0; i < binder->entry->extents.count; i++) {
        const char *name = binder->entry->extents.items[i].axis->binder;
        if (binder->extents[i] > 0) {
            continue;
        }
        if (is_given_empty(binder, name)) {
            binder->origins[i] = "an empty array";
            continue;
        }
        all_known = false;
        if (!is_explained) {
            refuse_unknown_extent(binder, name);
        }
    }
    return all_known;
}

bool binder_find_extents(Binder *binder) {
    learn_extents(binder);
    return require_extents(binder);
}
