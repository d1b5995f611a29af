#include "renderers/draws.h"

bool draws_reserve(const char *name) {
    return text_among(name, "chain draw") || text_ends_with(name, "__");
}

void draws_add(Arena *arena, Draws *draws, const char *name, QiecShape shape) {
    VECTOR_PUSH(arena, &draws->values, (DrawnValue){name, shape});
}

// Equal for axes that can be one dimension.
static const char *axis_key(Arena *arena, const QiecAxis *axis) {
    Buffer key = {.arena = arena};
    buffer_format(&key, "%s %s", qiec_axis_text(arena, axis),
                  axis->size == 0 && axis->binder != NULL ? axis->binder : "");
    for (size_t i = 0; axis->size == 0 && i < axis->factors.rank; i++) {
        buffer_format(&key, "(%s)", axis_key(arena, axis->factors.items[i]));
    }
    VECTOR_EACH (level, &axis->levels) {
        buffer_format(&key, ",%s", *level);
    }
    return buffer_text(&key);
}

static const char *new_dimension(Arena *arena, Draws *draws, Map *taken, const QiecAxis *axis) {
    const char *stem = axis->name;
    if (stem == NULL) {
        bool is_open = axis->size == 0 && axis->binder != NULL;
        stem = text_format(arena, "axis_%s", is_open ? axis->binder : qiec_axis_text(arena, axis));
    }
    const char *name = stem;
    for (size_t attempt = 1; draws_reserve(name) || map_get(taken, name) != NULL; attempt++) {
        name = attempt == 1 ? text_format(arena, "%s_dim", stem)
                            : text_format(arena, "%s_dim%zu", stem, attempt);
    }
    map_put(arena, taken, name, name);
    VECTOR_PUSH(arena, &draws->dimensions, (Dimension){name, axis});
    return name;
}

const char **draws_dimensions(Arena *arena, Draws *draws, Map *taken, QiecShape shape) {
    const char **names = ARENA_ARRAY(arena, const char *, shape.rank);
    Map in_shape = {0};
    for (size_t i = 0; i < shape.rank; i++) {
        // A shape cannot have one dimension twice, so each further use of an axis is another.
        const char *key = axis_key(arena, shape.items[i]);
        while (map_get(&in_shape, key) != NULL) {
            key = text_format(arena, "%s'", key);
        }
        map_put(arena, &in_shape, key, key);
        names[i] = map_get(&draws->dimension_names, key);
        if (names[i] == NULL) {
            names[i] = new_dimension(arena, draws, taken, shape.items[i]);
            map_put(arena, &draws->dimension_names, key, names[i]);
        }
    }
    return names;
}

static json_t *strings_to_json(const char *const *strings, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, json_string(strings[i]));
    }
    return list;
}

json_t *draws_for_arviz(Arena *arena, Draws *draws) {
    Map taken = {0};
    VECTOR_EACH (value, &draws->values) {
        map_put(arena, &taken, value->name, value);
    }
    VECTOR_EACH (dimension, &draws->dimensions) {
        map_put(arena, &taken, dimension->name, dimension->name);
    }
    json_t *dims = json_object();
    VECTOR_EACH (value, &draws->values) {
        if (value->shape.rank > 0) {
            const char **names = draws_dimensions(arena, draws, &taken, value->shape);
            json_object_set_new(dims, value->name, strings_to_json(names, value->shape.rank));
        }
    }
    json_t *coords = json_object();
    VECTOR_EACH (dimension, &draws->dimensions) {
        const QiecAxis *axis = dimension->axis;
        if (axis->levels.count > 0) {
            json_object_set_new(coords, dimension->name,
                                strings_to_json(axis->levels.items, axis->levels.count));
        }
    }
    return json_pack("{so so}", "dims", dims, "coords", coords);
}
