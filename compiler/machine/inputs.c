// Binding takes two passes over the data: one finds the open extents, and one reads each input at
// the shape that they give it.
#include "machine/inputs.h"

#include "base/suggestion.h"
#include "machine/binder.h"
#include "machine/json.h"

// Of missing inputs, and of stray members. Each takes a pass over the other kind.
enum { MOST_SUGGESTIONS = 20 };

void binder_refuse(Binder *binder, const char *member, Extents indices, Span span, const char *code,
                   const char *message) {
    blame_report(binder->request.blame, member, indices,
                 (Diagnostic){SEVERITY_ERROR, code, message, span}, binder->diagnostics);
    binder->has_misfits = true;
}

void binder_warn(const Binder *binder, const char *member, Span span, const char *code,
                 const char *message) {
    blame_report(binder->request.blame, member, (Extents){0},
                 (Diagnostic){SEVERITY_WARNING, code, message, span}, binder->diagnostics);
}

static bool is_known_name(const Binder *binder, const char *name) {
    return map_get(&binder->parameters, name) != NULL ||
           map_get(&binder->environment.extents, name) != NULL;
}

static const char *nearest_stray(const Binder *binder, const char *name) {
    Suggestion stray = {.typed = name};
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)binder->request.data, key, value) {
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
        if (given_json(binder, variable) != NULL) {
            continue;
        }
        const char *stray =
            missing++ < MOST_SUGGESTIONS ? nearest_stray(binder, variable->name) : NULL;
        if (stray == NULL && binder->request.may_omit != NULL && binder->request.may_omit[i]) {
            continue;
        }
        binder_refuse(
            binder, variable->name, (Extents){0}, variable->span, "qiec-run-arity",
            text_format(
                binder->arena, "`%s` needs the input `%s`, of type %s, but the data has none%s",
                binder->entry->name, variable->name, qiec_type_text(binder->arena, variable->type),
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
        binder_refuse(binder, key, (Extents){0}, binder->entry->span, "qiec-run-argument",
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
    binder_warn(binder, key, entry->span, "unused-data",
                text_format(binder->arena,
                            "the data has `%s`, which is no input or open size of `%s`%s", key,
                            entry->name, suggestion_hint(binder->arena, &meant)));
}

static void read_other_members(Binder *binder, Inputs *inputs) {
    bool are_learned = asks_for_learned_values(binder->entry);
    size_t strays = 0;
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)binder->request.data, key, value) {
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
        return input_from_json(arena, &binder->environment, given_json(binder, variable),
                               variable->name, type, value, fault);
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
    bool shared = is_given_once(binder, parameter);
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
    binder_refuse(binder, variable->name, fault, variable->span, "qiec-run-argument",
                  buffer_text(&out));
}

static Tensor bind_parameter(Binder *binder, const QiecParameter *parameter) {
    const QiecVariable *variable = parameter->variable;
    if (given_json(binder, variable) != NULL) {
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
    if (!binder_find_extents(&binder) ||
        !parameters_allowed(&binder.environment, entry, diagnostics)) {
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
