// Binding takes two passes over the data: one finds the open extents, and one reads each input at
// the shape that they give it.
#include "machine/inputs.h"

#include <inttypes.h>

#include "base/suggestion.h"
#include "machine/environment.h"
#include "machine/json.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const QiecComputation *entry;
    const json_t *data;
    Environment environment; // its extents point into the next field, and are 0 while unknown
    size_t *extents;
    const char **origins; // of each extent, completing "taken from"
    Map parameters;
} Binder;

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

static size_t json_depth(const json_t *json) {
    size_t depth = 0;
    for (; json_is_array(json); json = json_array_get(json, 0)) {
        depth++;
    }
    return depth;
}

// Whether it is given as one value for every row.
static bool is_shared(const QiecParameter *parameter, const json_t *json) {
    return parameter->shareable && json_depth(json) + 1 == parameter->variable->type->shape.rank;
}

static void learn_from_value(Binder *binder, const QiecType *type, size_t first_axis,
                             const json_t *json, const char *origin) {
    for (size_t i = 0; type->element == ELEMENT_TUPLE && i < type->part_count; i++) {
        learn_from_value(binder, type->parts[i], 0, json_array_get(json, i), origin);
    }
    for (size_t i = first_axis; i < type->shape.rank && json_array_size(json) > 0; i++) {
        learn_extent(binder, type->shape.items[i], json_array_size(json), origin);
        json = json_array_get(json, 0);
    }
}

static void learn_from_shapes(Binder *binder) {
    VECTOR_EACH (parameter, &binder->entry->parameters) {
        const char *name = parameter->variable->name;
        const json_t *json = json_object_get(binder->data, name);
        learn_from_value(binder, parameter->variable->type, is_shared(parameter, json), json,
                         text_format(binder->arena, "the shape of `%s`", name));
    }
}

static json_int_t largest_integer(const json_t *json) {
    json_int_t largest = json_integer_value(json);
    for (size_t i = 0; i < json_array_size(json); i++) {
        json_int_t item = largest_integer(json_array_get(json, i));
        largest = item > largest ? item : largest;
    }
    return largest;
}

static void learn_from_indices(Binder *binder, const QiecExtent *extent) {
    const char *name = NULL;
    json_int_t largest = -1;
    VECTOR_EACH (index, &extent->indexed_by) {
        const json_t *json = json_object_get(binder->data, (*index)->name);
        if (json != NULL && largest_integer(json) > largest) {
            largest = largest_integer(json);
            name = (*index)->name;
        }
    }
    if (name != NULL) {
        learn_extent(binder, extent->axis, (size_t)largest + 1,
                     text_format(binder->arena, "the largest entry of `%s`", name));
    }
}

// The member that gives the extent outright, or NULL. An input of that name comes first.
static const json_t *stated_extent(const Binder *binder, const char *name) {
    return map_get(&binder->parameters, name) == NULL ? json_object_get(binder->data, name) : NULL;
}

static void learn_from_statement(Binder *binder, const QiecAxis *axis) {
    const json_t *json = stated_extent(binder, axis->binder);
    if (json_integer_value(json) > 0) {
        learn_extent(binder, axis, (size_t)json_integer_value(json), "the size that is given");
    } else if (json != NULL) {
        diagnose_error(binder->diagnostics, binder->entry->span, "qiec-run-static",
                       "the size of `%s` must be an integer of at least 1, but is %s", axis->binder,
                       json_description(binder->arena, json));
    }
}

static void find_extents(Binder *binder) {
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
}

static void require_extents(const Binder *binder) {
    for (size_t i = 0; i < binder->entry->extents.count; i++) {
        const char *name = binder->entry->extents.items[i].axis->binder;
        if (binder->extents[i] == 0) {
            diagnose_error(binder->diagnostics, binder->entry->span, "qiec-run-static",
                           "the size of `%s` must be at least 1, but no array in the data gives "
                           "one; state it under the name `%s`",
                           name, name);
        }
    }
}

static bool is_known_name(const Binder *binder, const char *name) {
    return map_get(&binder->parameters, name) != NULL ||
           map_get(&binder->environment.extents, name) != NULL;
}

// A member that nothing reads is most often a missing input, misspelt.
static void check_names(const Binder *binder) {
    enum { MOST_SUGGESTIONS = 20 }; // each takes a pass over the data's names
    size_t missing = 0;
    const char *key;
    json_t *value;
    VECTOR_EACH (parameter, &binder->entry->parameters) {
        const QiecVariable *variable = parameter->variable;
        if (json_object_get(binder->data, variable->name) != NULL) {
            continue;
        }
        Suggestion stray = {.typed = variable->name};
        json_object_foreach(missing < MOST_SUGGESTIONS ? (json_t *)binder->data : NULL, key,
                            value) {
            if (!is_known_name(binder, key)) {
                suggestion_offer(&stray, key);
            }
        }
        missing++;
        diagnose_error(
            binder->diagnostics, variable->span, "qiec-run-arity",
            "`%s` needs the input `%s`, of type %s, but the data has none%s", binder->entry->name,
            variable->name, qiec_type_text(binder->arena, variable->type),
            stray.best != NULL ? text_format(binder->arena, "; is it `%s`?", stray.best) : "");
    }
    json_object_foreach((json_t *)binder->data, key, value) {
        if (!is_known_name(binder, key)) {
            diagnose_warning(binder->diagnostics, binder->entry->span, "unused-data",
                             "the data has `%s`, which is no input or open size of `%s`", key,
                             binder->entry->name);
        }
    }
}

// Each of the next three gives NULL, or else what is wrong.
static const char *check_range(const Binder *binder, const char *name, Tensor tensor,
                               size_t limit) {
    for (size_t i = 0; i < tensor.count; i++) {
        int64_t entry = tensor.entries[i].integer;
        if (entry < 0 || (uint64_t)entry >= limit) {
            return text_format(binder->arena, "`%s%s` must be %s, but is %" PRId64, name,
                               extents_position_text(binder->arena, tensor.shape, i),
                               limit == SIZE_MAX
                                   ? "at least 0"
                                   : text_format(binder->arena, "from 0 to %zu", limit - 1),
                               entry);
        }
    }
    return NULL;
}

static const char *read_value(const Binder *binder, const char *name, const QiecType *type,
                              const json_t *json, Tensor *value) {
    Arena *arena = binder->arena;
    if (type->element != ELEMENT_TUPLE) {
        Extents shape = environment_shape(&binder->environment, arena, type->shape);
        const char *problem = tensor_from_json(arena, json, name, type->element, shape, value);
        return problem != NULL || type->classes == NULL
                   ? problem
                   : check_range(binder, name, *value,
                                 environment_extent(&binder->environment, type->classes));
    }
    if (json_array_size(json) != type->part_count) {
        return text_format(arena, "`%s` must be an array of %zu, but is %s", name, type->part_count,
                           json_description(arena, json));
    }
    Tensor *parts = ARENA_ARRAY(arena, Tensor, type->part_count);
    *value = (Tensor){.element = ELEMENT_TUPLE, .count = type->part_count, .parts = parts};
    const char *problem = NULL;
    for (size_t i = 0; i < type->part_count && problem == NULL; i++) {
        problem = read_value(binder, text_format(arena, "%s[%zu]", name, i), type->parts[i],
                             json_array_get(json, i), &parts[i]);
    }
    return problem;
}

static const char *read_parameter(const Binder *binder, const QiecParameter *parameter,
                                  Tensor *value) {
    const char *name = parameter->variable->name;
    const QiecType *type = parameter->variable->type;
    const json_t *json = json_object_get(binder->data, name);
    if (!is_shared(parameter, json)) {
        const char *problem = read_value(binder, name, type, json, value);
        return problem == NULL && parameter->nonnegative
                   ? check_range(binder, name, *value, SIZE_MAX)
                   : problem;
    }
    QiecType row_type = *type;
    row_type.shape = qiec_shape_slice(type->shape, 1, type->shape.rank);
    Tensor row = {0};
    const char *problem = read_value(binder, name, &row_type, json, &row);
    *value = tensor_make(binder->arena, type->element,
                         environment_shape(&binder->environment, binder->arena, type->shape));
    for (size_t i = 0; problem == NULL && i < value->shape.extents[0]; i++) {
        tensor_put(*value, i, row);
    }
    return problem;
}

static void refuse_parameter(const Binder *binder, const QiecVariable *variable,
                             const char *problem) {
    Buffer out = {.arena = binder->arena};
    buffer_format(&out, "the input %s; its type is %s", problem,
                  qiec_type_text(binder->arena, variable->type));
    for (size_t i = 0; i < variable->type->shape.rank; i++) {
        const QiecAxis *axis = variable->type->shape.items[i];
        const size_t *extent = environment_open_extent(&binder->environment, axis);
        if (extent != NULL) {
            buffer_format(&out, ", and `%s` is %zu from %s", axis->binder, *extent,
                          binder->origins[extent - binder->extents]);
        }
    }
    diagnose_error(binder->diagnostics, variable->span, "qiec-run-argument", "%s",
                   buffer_text(&out));
}

const Inputs *inputs_bind(Arena *arena, const QiecComputation *entry, const json_t *data,
                          Diagnostics *diagnostics) {
    Binder binder = {.arena = arena,
                     .diagnostics = diagnostics,
                     .entry = entry,
                     .data = data,
                     .extents = ARENA_ARRAY(arena, size_t, entry->extents.count),
                     .origins = ARENA_ARRAY(arena, const char *, entry->extents.count)};
    binder.environment = environment_open(arena, entry, binder.extents);
    VECTOR_EACH (parameter, &entry->parameters) {
        map_put(arena, &binder.parameters, parameter->variable->name, parameter);
    }
    size_t errors_before = diagnostics->error_count;
    check_names(&binder);
    find_extents(&binder);
    if (diagnostics->error_count == errors_before) {
        require_extents(&binder);
    }
    if (diagnostics->error_count > errors_before ||
        !parameters_allowed(&binder.environment, entry, diagnostics)) {
        return NULL;
    }
    Tensor *values = ARENA_ARRAY(arena, Tensor, entry->parameters.count);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const char *problem = read_parameter(&binder, &entry->parameters.items[i], &values[i]);
        if (problem != NULL) {
            refuse_parameter(&binder, entry->parameters.items[i].variable, problem);
        }
    }
    return diagnostics->error_count > errors_before
               ? NULL
               : ARENA_MAKE(arena, Inputs, entry, binder.extents, values);
}

json_t *inputs_to_json(Arena *arena, const Inputs *inputs) {
    const QiecComputation *entry = inputs->entry;
    json_t *data = json_object();
    for (size_t i = 0; i < entry->extents.count; i++) {
        json_object_set_new(data, entry->extents.items[i].axis->binder,
                            json_integer((json_int_t)inputs->extents[i]));
    }
    for (size_t i = 0; i < entry->parameters.count; i++) {
        json_object_set_new(data, entry->parameters.items[i].variable->name,
                            tensor_to_json(arena, inputs->values[i]));
    }
    return data;
}
