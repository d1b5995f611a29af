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
    for (size_t i = first_axis; i < type->shape.rank && json_array_size(json) > 0; i++) {
        learn_extent(binder, type->shape.items[i], json_array_size(json), origin);
        json = json_array_get(json, 0);
    }
    for (size_t i = 0; type->element == ELEMENT_TUPLE && i < type->part_count; i++) {
        learn_from_value(binder, type->parts[i], 0, json_array_get(json, i), origin);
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

// A program's plates may not be empty, but a sentence or a computation's vector may.
static bool is_given_empty(const Binder *binder, const char *extent) {
    VECTOR_EACH (parameter, &binder->entry->parameters) {
        const QiecType *type = parameter->variable->type;
        const json_t *json = json_object_get(binder->data, parameter->variable->name);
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
        const json_t *json = json_object_get(binder->data, parameter->variable->name);
        for (size_t i = is_shared(parameter, json); i < shape.rank && json_is_array(json); i++) {
            if (json_array_size(json) == 0 && text_equal(shape.items[i]->binder, extent)) {
                return parameter->variable;
            }
            json = json_array_get(json, 0);
        }
    }
    return NULL;
}

static void require_extents(const Binder *binder) {
    for (size_t i = 0; i < binder->entry->extents.count; i++) {
        const char *name = binder->entry->extents.items[i].axis->binder;
        if (binder->extents[i] > 0) {
            continue;
        }
        const QiecVariable *empty = find_empty_input(binder, name);
        if (is_given_empty(binder, name)) {
            binder->origins[i] = "an empty array";
        } else if (empty != NULL) {
            diagnose_error(
                binder->diagnostics, empty->span, "qiec-run-static",
                "the input `%s` must be %s, where `%s` is at least 1, but that axis is empty",
                empty->name, qiec_type_text(binder->arena, empty->type), name);
        } else {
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
}

static bool asks_for_learned_values(const QiecComputation *entry) {
    bool asks = false;
    VECTOR_EACH (instance, &entry->row.listed) {
        asks = asks || qiec_instance_is(*instance, "Param");
    }
    return asks;
}

// Its shape is that of its first items.
static void read_learned_value(const Binder *binder, const char *key, const json_t *json,
                               Inputs *inputs) {
    Arena *arena = binder->arena;
    VECTOR(size_t) extents = {0};
    for (const json_t *item = json; json_is_array(item); item = json_array_get(item, 0)) {
        VECTOR_PUSH(arena, &extents, json_array_size(item));
    }
    Extents shape = {extents.items, extents.count};
    if (!extents_allowed(shape, binder->entry->span, binder->diagnostics)) {
        return;
    }
    Learned learned = {.name = text_format(arena, "%s", key)};
    const char *problem = tensor_from_json(arena, json, key, ELEMENT_REAL, shape, &learned.value);
    if (problem != NULL) {
        diagnose_error(binder->diagnostics, binder->entry->span, "qiec-run-argument",
                       "the learned value %s", problem);
    }
    VECTOR_PUSH(arena, &inputs->learned, learned);
}

static void read_other_members(const Binder *binder, Inputs *inputs) {
    bool are_learned = asks_for_learned_values(binder->entry);
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)binder->data, key, value) {
        if (is_known_name(binder, key)) {
            continue;
        }
        if (are_learned) {
            read_learned_value(binder, key, value, inputs);
        } else {
            diagnose_warning(binder->diagnostics, binder->entry->span, "unused-data",
                             "the data has `%s`, which is no input or open size of `%s`", key,
                             binder->entry->name);
        }
    }
    VECTOR_EACH (learned, &inputs->learned) {
        map_put(binder->arena, &inputs->learned_by_name, learned->name, learned);
    }
}

// Gives NULL, or else what is wrong.
static const char *read_parameter(const Binder *binder, const QiecParameter *parameter,
                                  Tensor *value) {
    const char *name = parameter->variable->name;
    const QiecType *type = parameter->variable->type;
    const json_t *json = json_object_get(binder->data, name);
    if (!is_shared(parameter, json)) {
        const char *problem =
            value_from_json(binder->arena, &binder->environment, json, name, type, value);
        return problem == NULL && parameter->nonnegative
                   ? tensor_range_problem(binder->arena, name, *value, SIZE_MAX)
                   : problem;
    }
    QiecType row_type = *type;
    row_type.shape = qiec_shape_slice(type->shape, 1, type->shape.rank);
    Tensor row = {0};
    const char *problem =
        value_from_json(binder->arena, &binder->environment, json, name, &row_type, &row);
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

// The same body, under a header in which the statics stand for their binders.
static const QiecComputation *specialise(Arena *arena, const QiecComputation *entry,
                                         QiecStatics statics) {
    Map given = {0};
    qiec_bind_statics(arena, &given, entry->binders, statics);
    QiecComputation *special = arena_copy(arena, entry, 1, sizeof *entry);
    special->result_type = qiec_substitute_type(arena, &given, entry->result_type);
    special->parameters.items =
        arena_copy(arena, entry->parameters.items, entry->parameters.count, sizeof(QiecParameter));
    VECTOR_EACH (parameter, &special->parameters) {
        QiecVariable *variable = arena_copy(arena, parameter->variable, 1, sizeof *variable);
        variable->type = qiec_substitute_type(arena, &given, variable->type);
        parameter->variable = variable;
    }
    special->extents = (QiecComputation){0}.extents;
    VECTOR_EACH (extent, &entry->extents) {
        if (qiec_substitute_axis(arena, &given, extent->axis)->binder != NULL) {
            VECTOR_PUSH(arena, &special->extents, *extent);
        }
    }
    return special;
}

const Inputs *inputs_bind(Arena *arena, const QiecComputation *entry, const json_t *data,
                          Diagnostics *diagnostics) {
    return inputs_bind_at(arena, entry, (QiecStatics){0}, data, diagnostics);
}

const Inputs *inputs_bind_at(Arena *arena, const QiecComputation *entry, QiecStatics statics,
                             const json_t *data, Diagnostics *diagnostics) {
    entry = statics.count > 0 ? specialise(arena, entry, statics) : entry;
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
    Inputs *inputs = ARENA_MAKE(arena, Inputs, entry, binder.extents, .statics = statics);
    check_names(&binder);
    read_other_members(&binder, inputs);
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
    inputs->values = values;
    return diagnostics->error_count > errors_before ? NULL : inputs;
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
