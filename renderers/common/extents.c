#include "renderers/common/extents.h"

ExtentIndex extent_index(Arena *arena, const IrModel *model) {
    ExtentIndex index = {0};
    VECTOR_EACH (extent, &model->extents) {
        map_put(arena, &index.by_binder, extent->variable->name, ARENA_NEW(arena, Showings));
    }
    VECTOR_EACH (input, &model->inputs) {
        QiecShape shape = input->variable->shape;
        for (size_t i = 0; i < shape.rank; i++) {
            const QiecAxis *axis = shape.items[i];
            Showings *showings = axis->size == 0 && axis->binder != NULL
                                     ? map_get(&index.by_binder, axis->binder)
                                     : NULL;
            if (showings != NULL) {
                VECTOR_PUSH(arena, showings, (Showing){input, i});
            }
        }
    }
    return index;
}

Showings extent_showings(const ExtentIndex *index, const IrExtent *extent) {
    return *(const Showings *)map_get(&index->by_binder, extent->variable->name);
}
