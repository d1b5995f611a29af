// Settles what products and their factors are tied to, once all is traced, and gives the answers.
#include "ir/expression.h"
#include "migrate/values/ties/forest.h"

// Products

static void list_objects(Ties *ties) {
    VECTOR_EACH (axis, &ties->objects) {
        root_of(forest_object(ties, *axis))->objects = (QiecAxes){0};
    }
    VECTOR_EACH (axis, &ties->objects) {
        if ((*axis)->levels.count > 0 || (*axis)->factors.rank > 0) {
            VECTOR_PUSH(ties->arena, &root_of(forest_object(ties, *axis))->objects, *axis);
        }
    }
}

static const QiecAxis *factor_of(Digit digit) {
    VECTOR_EACH (product, &root_of(digit.whole)->objects) {
        int64_t stride = 1;
        for (size_t i = (*product)->factors.rank; i-- > 0 && stride > 0;) {
            const QiecAxis *factor = (*product)->factors.items[i];
            if (stride == digit.stride && (digit.size > 0 ? digit.size == factor->size : i == 0)) {
                return factor;
            }
            stride = factor->size <= INT64_MAX / stride ? stride * factor->size : 0;
        }
    }
    return NULL;
}

static void settle_digits(Ties *ties) {
    const QiecAxis **factors = ARENA_ARRAY(ties->arena, const QiecAxis *, ties->digits.count);
    list_objects(ties);
    for (size_t i = 0; i < ties->digits.count; i++) {
        factors[i] = factor_of(ties->digits.items[i]);
    }
    // A position that is joined and never used says nothing.
    for (size_t i = ties->digits.count; i-- > 0;) {
        Digit digit = ties->digits.items[i];
        const Node *whole = root_of(digit.whole);
        if (factors[i] != NULL) {
            tie(digit.part, forest_object(ties, factors[i]));
        } else if (whole->is_axis || whole->positional_use != NULL) {
            pin_at(digit.whole, digit.span);
            pin_at(digit.part, digit.span);
        }
    }
    list_objects(ties);
}

// Two objects that are tied are matched by position, and so is a product's factor if the product
// is.
static void pin_objects(Ties *ties, const Span *span) {
    VECTOR_EACH (axis, &ties->objects) {
        Node *node = root_of(forest_object(ties, *axis));
        pin_at(node->objects.count > 1 ? node : NULL, span);
        for (size_t i = 0; node->positional_use != NULL && i < (*axis)->factors.rank; i++) {
            pin_at(forest_object(ties, (*axis)->factors.items[i]), node->positional_use);
        }
    }
}

Ties *ties_find(Arena *arena, const QiecComputation *entry, const IrModel *model) {
    Ties *ties = ARENA_MAKE(arena, Ties, arena, .span = &entry->span);
    if (model == NULL) {
        return ties;
    }
    ties->variables = ARENA_ARRAY(arena, Variable, model->variable_count);
    ties->indices = ARENA_ARRAY(arena, Node, model->index_count);
    Map classes = {0};
    VECTOR_EACH (parameter, &entry->parameters) {
        map_put(arena, &classes, parameter->variable->name, parameter->variable->type->classes);
    }
    VECTOR_EACH (input, &model->inputs) {
        tie(&forest_variable(ties, input->variable)->codes,
            forest_object(ties, map_get(&classes, input->variable->name)));
    }
    ties_trace(ties, &model->body);
    IrStatements all = ir_all_statements(arena, &model->body);
    for (size_t i = all.count; i-- > 0;) {
        if (all.items[i]->kind == IR_DEFINE || all.items[i]->kind == IR_TRANSFORM) {
            ties_order_definition(ties, all.items[i]);
        }
    }
    settle_digits(ties);
    pin_objects(ties, &entry->span);
    return ties;
}

// Answers

static void add_axis(Arena *arena, QiecShape *shape, const QiecAxis *axis) {
    *shape = qiec_shape_join(arena, *shape, qiec_shape_of(arena, axis));
}

static void add_rivals(Ties *ties, Positions *positions, Node *node, const QiecAxis *chosen) {
    VECTOR_EACH (object, &root_of(node)->objects) {
        if (*object != chosen) {
            QiecShape parts = (*object)->factors.rank > 0 ? (*object)->factors
                                                          : qiec_shape_of(ties->arena, *object);
            positions->rivals = qiec_shape_join(ties->arena, positions->rivals, parts);
        }
    }
}

// An axis with levels or factors of its own goes by those. `own` may be NULL, and so may `node`.
static void add_factors(Ties *ties, Positions *positions, const QiecAxis *own, Node *node,
                        bool is_factor) {
    bool is_plain = own == NULL || (own->levels.count == 0 && own->factors.rank == 0);
    const QiecAxes *objects = node != NULL ? &root_of(node)->objects : NULL;
    if (is_plain && objects != NULL && objects->count > 0) {
        const QiecAxis *first = objects->items[0];
        own = are_unequal(own, first) || (is_factor && first->factors.rank > 0) ? own : first;
        add_rivals(ties, positions, node, own);
    }
    if (own != NULL && own->factors.rank == 0) {
        add_axis(ties->arena, &positions->factors, own);
    }
    for (size_t i = 0; own != NULL && i < own->factors.rank; i++) {
        const QiecAxis *factor = own->factors.items[i];
        add_factors(ties, positions, factor, forest_object(ties, factor), true);
    }
}

Positions ties_of_axis(Ties *ties, const IrVariable *variable, size_t axis) {
    Order order = forest_variable(ties, variable)->orders[axis];
    Positions positions = {.order = order.reason};
    add_factors(ties, &positions, variable->shape.items[axis], forest_axis(ties, variable, axis),
                false);
    if (order.between != NULL) {
        add_rivals(ties, &positions, order.between, NULL);
    }
    return positions;
}

Positions ties_of_codes(Ties *ties, const IrVariable *variable) {
    Positions positions = {0};
    add_factors(ties, &positions, NULL, forest_codes(ties, variable), false);
    return positions;
}

Positions ties_of_object(Ties *ties, const QiecAxis *axis) {
    Positions positions = {0};
    add_factors(ties, &positions, axis, forest_object(ties, axis), false);
    return positions;
}

bool ties_reach(const Ties *ties, const QiecAxis *enumeration) {
    return map_get(&ties->by_object, qiec_axis_text(ties->arena, enumeration)) != NULL;
}

const Span *ties_positional_use(Ties *ties, const QiecAxis *enumeration) {
    Node *node = forest_object(ties, enumeration);
    if (ties->variables == NULL) {
        return ties->span;
    }
    return node != NULL ? root_of(node)->positional_use : NULL;
}
