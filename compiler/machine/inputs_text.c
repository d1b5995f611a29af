// Bound inputs as JSON again.
#include "machine/inputs.h"
#include "machine/json.h"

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
