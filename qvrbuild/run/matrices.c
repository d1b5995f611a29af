// The data of `from_data` may have any rank. Its first axis is the rows, and the others are
// flattened into the columns. The parser's limit on nesting bounds the recursion here.
#include "qvrbuild/run/run.h"

// False unless it has the shape of `model`.
static bool add_entries(json_t *row, json_t *block, const json_t *model) {
    if (!json_is_array(model)) {
        return !json_is_array(block) && json_array_append(row, block) == 0;
    }
    bool fits = json_is_array(block) && json_array_size(block) == json_array_size(model);
    for (size_t i = 0; fits && i < json_array_size(block); i++) {
        fits = add_entries(row, json_array_get(block, i), json_array_get(model, 0));
    }
    return fits;
}

static const char *shape_text(Arena *arena, const json_t *tensor) {
    Buffer out = {.arena = arena};
    for (; json_is_array(tensor); tensor = json_array_get(tensor, 0)) {
        buffer_format(&out, "%s%zu", out.size > 0 ? ", " : "", json_array_size(tensor));
    }
    return buffer_text(&out);
}

static bool shape_matrix(const Invocation *invocation, json_t *data, const char *name) {
    const json_t *tensor = json_object_get(data, name);
    const json_t *first = json_array_get(tensor, 0);
    if (first == NULL || (json_is_array(first) && !json_is_array(json_array_get(first, 0)))) {
        return true;
    }
    json_t *matrix = json_array();
    for (size_t i = 0; i < json_array_size(tensor); i++) {
        json_t *row = json_array();
        json_array_append_new(matrix, row);
        if (!add_entries(row, json_array_get(tensor, i), first)) {
            report_error(invocation->report, STATUS_FINDINGS, PLACE_COMMAND, "qiec-run-argument",
                         "the input `%s` starts as a tensor of shape [%s], but `%s[%zu]` does not "
                         "keep to that",
                         name, shape_text(invocation->arena, tensor), name, i);
            json_decref(matrix);
            return false;
        }
    }
    json_object_set_new(data, name, matrix);
    return true;
}

bool run_shape_matrices(const Invocation *invocation, const QiecComputation *entry, json_t *data) {
    bool shaped = true;
    VECTOR_EACH (parameter, &entry->parameters) {
        if (entry->kind == COMPUTATION_DEFINED && parameter->role == ROLE_DATA &&
            parameter->variable->type->shape.rank == 2) {
            shaped &= shape_matrix(invocation, data, parameter->variable->name);
        }
    }
    return shaped;
}
