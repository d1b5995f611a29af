#include "renderers/common/names.h"

bool names_has(const Names *names, const char *name) {
    return map_get(&names->last_numbers, name) != NULL;
}

void names_take(Arena *arena, Names *names, const char *name) {
    map_put(arena, &names->last_numbers, name, ARENA_MAKE(arena, size_t, 1));
}

// What is not in use has no name.
static void take_each(Arena *arena, Names *names, const char *const *by_id, size_t count) {
    for (size_t id = 0; id < count; id++) {
        if (by_id[id] != NULL) {
            names_take(arena, names, by_id[id]);
        }
    }
}

void names_take_model(Arena *arena, Names *names, const IrModel *model) {
    take_each(arena, names, model->variable_names, model->variable_count);
    take_each(arena, names, model->index_names, model->index_count);
    VECTOR_EACH (function, &model->functions) {
        names_take(arena, names, function->name);
    }
}

const char *names_fresh(Arena *arena, Names *names, const char *stem) {
    size_t *number = map_get(&names->last_numbers, stem);
    const char *name = stem;
    while (number != NULL && names_has(names, name)) {
        name = text_format(arena, "%s_%zu", stem, ++*number);
    }
    names_take(arena, names, name);
    return name;
}
