#include "migrate/values/ties/forest.h"

Node *forest_object(Ties *ties, const QiecAxis *axis) {
    if (axis == NULL || (axis->name == NULL && axis->binder == NULL && axis->factors.rank == 0)) {
        return NULL;
    }
    const char *key = qiec_axis_text(ties->arena, axis);
    Node *node = map_get(&ties->by_object, key);
    if (node == NULL) {
        node = ARENA_MAKE(ties->arena, Node, .is_axis = true);
        map_put(ties->arena, &ties->by_object, key, node);
        VECTOR_PUSH(ties->arena, &ties->objects, axis);
        for (size_t i = 0; i < axis->factors.rank; i++) {
            forest_object(ties, axis->factors.items[i]);
        }
    }
    return node;
}

Variable *forest_variable(Ties *ties, const IrVariable *variable) {
    Variable *known = &ties->variables[variable->id];
    if (known->axes == NULL) {
        known->axes = ARENA_ARRAY(ties->arena, Node, variable->shape.rank);
        known->orders = ARENA_ARRAY(ties->arena, Order, variable->shape.rank);
        for (size_t i = 0; i < variable->shape.rank; i++) {
            known->axes[i].is_axis = true;
            tie(&known->axes[i], forest_object(ties, variable->shape.items[i]));
        }
    }
    return known;
}

Node *forest_axis(Ties *ties, const IrVariable *variable, size_t axis) {
    return &forest_variable(ties, variable)->axes[axis];
}

Node *forest_codes(Ties *ties, const IrVariable *variable) {
    return variable->element == ELEMENT_INT ? &forest_variable(ties, variable)->codes : NULL;
}

Node *forest_index(Ties *ties, const IrIndex *index) {
    Node *node = &ties->indices[index->id];
    if (!node->is_axis) {
        node->is_axis = true;
        tie(node, forest_object(ties, index->axis));
    }
    return node;
}
