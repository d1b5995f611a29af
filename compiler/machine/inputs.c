// Binding takes two passes over the data: one finds the open extents, and one reads each input at
// the shape that they give it.
#include "machine/inputs.h"

#include <inttypes.h>

#include "base/suggestion.h"
#include "machine/environment.h"
#include "machine/json.h"
#include "machine/wants.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const QiecComputation *entry;
    const json_t *data;
    InputsRequest request;
    Environment environment; // its extents point into the next field, and are 0 while unknown
    size_t *extents;
    const char **origins; // of each extent, completing "taken from"
    Map parameters;
    bool has_misfits;
} Binder;

// Of missing inputs, and of stray members. Each takes a pass over the other kind.
enum { MOST_SUGGESTIONS = 20 };

static void refuse(Binder *binder, const char *member, Extents indices, Span span, const char *code,
                   const char *message) {
    blame_report(binder->request.blame, member, indices,
                 (Diagnostic){SEVERITY_ERROR, code, message, span}, binder->diagnostics);
    binder->has_misfits = true;
}

static void warn(const Binder *binder, const char *member, Span span, const char *code,
                 const char *message) {
    blame_report(binder->request.blame, member, (Extents){0},
                 (Diagnostic){SEVERITY_WARNING, code, message, span}, binder->diagnostics);
}

static const Tensor *given_tensor(const Binder *binder, const QiecVariable *variable) {
    return map_get(&binder->request.tensors, variable->name);
}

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

// That of its first items.
static Extents json_shape(Arena *arena, const json_t *json) {
    VECTOR(size_t) extents = {0};
    for (; json_is_array(json); json = json_array_get(json, 0)) {
        VECTOR_PUSH(arena, &extents, json_array_size(json));
    }
    return (Extents){extents.items, extents.count};
}

static Extents given_shape(const Binder *binder, const QiecVariable *variable) {
    const Tensor *tensor = given_tensor(binder, variable);
    return tensor != NULL
               ? tensor->shape
               : json_shape(binder->arena, json_object_get(binder->data, variable->name));
}

// Whether it is given as one value for every row.
static bool is_shared(const Binder *binder, const QiecParameter *parameter) {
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
        learn_from_shape(binder, qiec_shape_slice(axes, is_shared(binder, parameter), axes.rank),
                         given_shape(binder, variable), origin);
        learn_from_parts(binder, variable->type, json_object_get(binder->data, variable->name),
                         origin);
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
        widen_by_json(&range, json_object_get(binder->data, (*index)->name));
        widest = range.largest > before ? *index : widest;
    }
    const size_t *size = environment_open_extent(&binder->environment, extent->axis);
    if (widest == NULL || size == NULL || *size > 0) {
        return;
    }
    learn_extent(binder, extent->axis, (size_t)range.largest + 1,
                 text_format(binder->arena, "the largest entry of `%s`", widest->name));
    // No later check could notice: the model would only have one more group, with no rows.
    if (range.least == 1 && range.largest > 1) {
        warn(binder, widest->name, widest->span, "indices-from-one",
             text_format(binder->arena,
                         "`%s` runs from 1 to %" PRId64
                         " and seems to count from 1, but data counts "
                         "from 0; if position 0 of `%s` is meant to be unused, state its size",
                         widest->name, range.largest, extent->axis->binder));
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
        refuse(binder, axis->binder, (Extents){0}, binder->entry->span, "qiec-run-static",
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
    if (binder->request.chooses_extents) {
        choose_extents(binder);
    }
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
        for (size_t i = is_shared(binder, parameter); i < shape.rank && json_is_array(json); i++) {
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
        refuse(binder, empty->name, (Extents){0}, empty->span, "qiec-run-static",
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

static bool is_known_name(const Binder *binder, const char *name) {
    return map_get(&binder->parameters, name) != NULL ||
           map_get(&binder->environment.extents, name) != NULL;
}

static const char *nearest_stray(const Binder *binder, const char *name) {
    Suggestion stray = {.typed = name};
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)binder->data, key, value) {
        if (!is_known_name(binder, key)) {
            suggestion_offer(&stray, key);
        }
    }
    return stray.best;
}

// A member that nothing reads is most often a missing input, misspelt. So an input is not taken to
// be left out if there is such a member.
static void check_names(Binder *binder) {
    size_t missing = 0;
    for (size_t i = 0; i < binder->entry->parameters.count; i++) {
        const QiecVariable *variable = binder->entry->parameters.items[i].variable;
        if (json_object_get(binder->data, variable->name) != NULL) {
            continue;
        }
        const char *stray =
            missing++ < MOST_SUGGESTIONS ? nearest_stray(binder, variable->name) : NULL;
        if (stray == NULL && binder->request.may_omit != NULL && binder->request.may_omit[i]) {
            continue;
        }
        refuse(binder, variable->name, (Extents){0}, variable->span, "qiec-run-arity",
               text_format(
                   binder->arena, "`%s` needs the input `%s`, of type %s, but the data has none%s",
                   binder->entry->name, variable->name,
                   qiec_type_text(binder->arena, variable->type),
                   stray != NULL ? text_format(binder->arena, "; is it `%s`?", stray) : ""));
    }
}

static bool asks_for_learned_values(const QiecComputation *entry) {
    bool asks = false;
    VECTOR_EACH (instance, &entry->row.listed) {
        asks = asks || qiec_instance_is(*instance, "Param");
    }
    return asks;
}

static void read_learned_value(Binder *binder, const char *key, const json_t *json,
                               Inputs *inputs) {
    Arena *arena = binder->arena;
    Extents shape = json_shape(arena, json);
    if (!extents_allowed(shape, binder->entry->span, binder->diagnostics)) {
        binder->has_misfits = true;
        return;
    }
    Learned learned = {.name = text_keep(arena, key)};
    const char *problem = tensor_from_json(arena, json, key, ELEMENT_REAL, shape, &learned.value);
    if (problem != NULL) {
        refuse(binder, key, (Extents){0}, binder->entry->span, "qiec-run-argument",
               text_format(arena, "the learned value %s", problem));
    }
    VECTOR_PUSH(arena, &inputs->learned, learned);
}

static void warn_of_stray(const Binder *binder, const char *key, bool suggests) {
    const QiecComputation *entry = binder->entry;
    Suggestion meant = {.typed = key};
    for (size_t i = 0; suggests && i < entry->extents.count; i++) {
        suggestion_offer(&meant, entry->extents.items[i].axis->binder);
    }
    warn(binder, key, entry->span, "unused-data",
         text_format(binder->arena, "the data has `%s`, which is no input or open size of `%s`%s",
                     key, entry->name, suggestion_hint(binder->arena, &meant)));
}

static void read_other_members(Binder *binder, Inputs *inputs) {
    bool are_learned = asks_for_learned_values(binder->entry);
    size_t strays = 0;
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)binder->data, key, value) {
        if (is_known_name(binder, key)) {
            continue;
        }
        if (are_learned && !json_is_null(value)) {
            read_learned_value(binder, key, value, inputs);
        } else {
            warn_of_stray(binder, key, strays++ < MOST_SUGGESTIONS);
        }
    }
    VECTOR_EACH (learned, &inputs->learned) {
        map_put(binder->arena, &inputs->learned_by_name, learned->name, learned);
    }
}

// These two give NULL, or else what is wrong.
static const char *read_given(const Binder *binder, const QiecVariable *variable,
                              const QiecType *type, Tensor *value, Extents *fault) {
    Arena *arena = binder->arena;
    const Tensor *tensor = given_tensor(binder, variable);
    if (tensor == NULL) {
        return input_from_json(arena, &binder->environment,
                               json_object_get(binder->data, variable->name), variable->name, type,
                               value, fault);
    }
    Extents shape = environment_shape(&binder->environment, arena, type->shape);
    *value = *tensor;
    return extents_equal(shape, tensor->shape)
               ? NULL
               : text_format(arena, "`%s` must have %s entries, but has %s", variable->name,
                             extents_text(arena, shape), extents_text(arena, tensor->shape));
}

static const char *read_parameter(const Binder *binder, const QiecParameter *parameter,
                                  Tensor *value, Extents *fault) {
    const QiecVariable *variable = parameter->variable;
    QiecShape axes = variable->type->shape;
    bool shared = is_shared(binder, parameter);
    QiecType type = *variable->type;
    type.shape = qiec_shape_slice(axes, shared, axes.rank);
    const char *problem = read_given(binder, variable, &type, value, fault);
    if (problem == NULL && !value->is_draft && (type.classes != NULL || parameter->nonnegative)) {
        size_t limit = type.classes != NULL ? environment_extent(&binder->environment, type.classes)
                                            : SIZE_MAX;
        problem = tensor_range_problem(binder->arena, variable->name, *value, limit, fault);
    }
    if (problem == NULL && shared && !value->is_draft) {
        Tensor row = *value;
        *value = tensor_make(binder->arena, type.element,
                             environment_shape(&binder->environment, binder->arena, axes));
        for (size_t i = 0; i < value->shape.extents[0]; i++) {
            tensor_put(*value, i, row);
        }
    }
    return problem;
}

static void refuse_parameter(Binder *binder, const QiecVariable *variable, Extents fault,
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
    refuse(binder, variable->name, fault, variable->span, "qiec-run-argument", buffer_text(&out));
}

static Tensor bind_parameter(Binder *binder, const QiecParameter *parameter) {
    const QiecVariable *variable = parameter->variable;
    if (json_object_get(binder->data, variable->name) != NULL) {
        Tensor value = {0};
        Extents fault = {0};
        const char *problem = read_parameter(binder, parameter, &value, &fault);
        if (problem != NULL) {
            refuse_parameter(binder, variable, fault, problem);
        } else if (!value.is_draft) {
            return value;
        }
        binder->has_misfits = true;
    }
    Meaning type = environment_type(&binder->environment, binder->arena, variable->type);
    Tensor draft = tensor_make(binder->arena, type.element, type.shape);
    draft.is_draft = true;
    return draft;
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
    const Inputs *inputs = inputs_fit(arena, entry, (InputsRequest){.data = data}, diagnostics);
    return inputs != NULL && !inputs->has_misfits ? inputs : NULL;
}

const Inputs *inputs_fit(Arena *arena, const QiecComputation *entry, InputsRequest request,
                         Diagnostics *diagnostics) {
    entry = request.statics.count > 0 ? specialise(arena, entry, request.statics) : entry;
    Binder binder = {.arena = arena,
                     .diagnostics = diagnostics,
                     .entry = entry,
                     .data = request.data,
                     .request = request,
                     .extents = ARENA_ARRAY(arena, size_t, entry->extents.count),
                     .origins = ARENA_ARRAY(arena, const char *, entry->extents.count)};
    binder.environment = environment_open(arena, entry, binder.extents);
    VECTOR_EACH (parameter, &entry->parameters) {
        map_put(arena, &binder.parameters, parameter->variable->name, parameter);
    }
    Inputs *inputs = ARENA_MAKE(arena, Inputs, entry, binder.extents, .statics = request.statics);
    check_names(&binder);
    read_other_members(&binder, inputs);
    find_extents(&binder);
    if (!require_extents(&binder) || !parameters_allowed(&binder.environment, entry, diagnostics)) {
        return NULL;
    }
    Tensor *values = ARENA_ARRAY(arena, Tensor, entry->parameters.count);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        values[i] = bind_parameter(&binder, &entry->parameters.items[i]);
    }
    inputs->values = values;
    inputs->has_misfits = binder.has_misfits;
    return inputs;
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

const char *inputs_text(Arena *arena, const Inputs *inputs) {
    const QiecComputation *entry = inputs->entry;
    Map parameters = {0};
    VECTOR_EACH (parameter, &entry->parameters) {
        map_put(arena, &parameters, parameter->variable->name, parameter);
    }
    Buffer out = {.arena = arena};
    buffer_add(&out, "{");
    for (size_t i = 0; i < entry->extents.count; i++) {
        const char *name = entry->extents.items[i].axis->binder;
        if (inputs->extents[i] > 0 && map_get(&parameters, name) == NULL) {
            json_add_member(&out, name, tensor_of_integer(arena, (int64_t)inputs->extents[i]));
        }
    }
    for (size_t i = 0; i < entry->parameters.count; i++) {
        if (!inputs->values[i].is_draft) {
            json_add_member(&out, entry->parameters.items[i].variable->name, inputs->values[i]);
        }
    }
    VECTOR_EACH (learned, &inputs->learned) {
        json_add_member(&out, learned->name, learned->value);
    }
    buffer_add(&out, "\n}\n");
    return buffer_text(&out);
}
