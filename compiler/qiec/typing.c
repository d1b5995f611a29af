// The types of structural values. The other typing_*.c hold the rest of the rules.
#include "qiec/typing.h"

#include "base/limits.h"

bool qiec_rank_fits(size_t rank, Span span, Diagnostics *diagnostics) {
    if (rank > LIMIT_RANK) {
        diagnose_error(diagnostics, span, "rank-limit", "a tensor may have at most %d axes",
                       LIMIT_RANK);
    }
    return rank <= LIMIT_RANK;
}

static const QiecType *stacked_type(Arena *arena, Span span, QiecShape leading,
                                    const QiecType *item, Diagnostics *diagnostics) {
    if (!qiec_rank_fits(leading.rank + item->shape.rank, span, diagnostics)) {
        return NULL;
    }
    return qiec_type_reshape(arena, item, qiec_shape_join(arena, leading, item->shape));
}

static bool index_fits(Arena *arena, const QiecValue *index, const QiecAxis *axis,
                       Diagnostics *diagnostics) {
    if (index->type->element != ELEMENT_INT) {
        diagnose_error(diagnostics, index->span, "subscript-type",
                       "a subscript must be an Int, but this is %s%s",
                       qiec_type_text(arena, index->type),
                       index->type->element <= ELEMENT_REAL ? "; `int(...)` converts it" : "");
        return false;
    }
    if (index->kind == VALUE_LITERAL &&
        (index->literal.integer < 0 || (axis->size > 0 && index->literal.integer >= axis->size))) {
        diagnose_error(diagnostics, index->span, "index-out-of-range",
                       "index %lld is not on the axis %s, whose positions count from 0",
                       (long long)index->literal.integer, qiec_axis_text(arena, axis));
        return false;
    }
    return true;
}

static const QiecType *subscript_type(Arena *arena, const QiecValue *value,
                                      Diagnostics *diagnostics) {
    const QiecType *base = value->operands.items[0]->type;
    size_t count = value->operands.count - 1;
    if (count > base->shape.rank) {
        diagnose_error(diagnostics, value->span, "subscript-count",
                       "%s takes at most %zu subscript%s, but has %zu", qiec_type_text(arena, base),
                       base->shape.rank, text_plural(base->shape.rank), count);
        return NULL;
    }
    QiecShape picked = {0};
    for (size_t i = 0; i < count; i++) {
        const QiecValue *index = value->operands.items[i + 1];
        if (!index_fits(arena, index, base->shape.items[i], diagnostics)) {
            return NULL;
        }
        if (picked.rank == 0) {
            picked = index->type->shape;
        } else if (index->type->shape.rank > 0 && !qiec_shape_equal(picked, index->type->shape)) {
            diagnose_error(diagnostics, index->span, "shape-mismatch",
                           "index tensors must share one shape, but these have %s and %s",
                           qiec_shape_text(arena, picked),
                           qiec_shape_text(arena, index->type->shape));
            return NULL;
        }
    }
    QiecType entry = *base;
    entry.shape = qiec_shape_slice(base->shape, count, base->shape.rank);
    return stacked_type(arena, value->span, picked, &entry, diagnostics);
}

static const QiecType *list_type(Arena *arena, const QiecValue *value, Diagnostics *diagnostics) {
    // Only an annotation can give an empty list its type.
    if (value->operands.count == 0 && value->type != NULL && value->type->shape.rank > 0 &&
        qiec_axis_same_extent(value->type->shape.items[0], &(QiecAxis){0})) {
        return value->type;
    }
    if (value->operands.count == 0 || value->axis->size != (int64_t)value->operands.count) {
        diagnose_error(diagnostics, value->span, "empty-list", "a list needs at least one item");
        return NULL;
    }
    QiecType item = *value->operands.items[0]->type;
    for (size_t i = 1; i < value->operands.count; i++) {
        const QiecValue *other = value->operands.items[i];
        if (!qiec_type_equal(&item, other->type)) {
            diagnose_error(diagnostics, other->span, "ragged-list",
                           "the items of a list must have one type, but these are %s and %s",
                           qiec_type_text(arena, &item), qiec_type_text(arena, other->type));
            return NULL;
        }
        item.classes = item.classes == other->type->classes ? item.classes : NULL;
    }
    return stacked_type(arena, value->span, qiec_shape_of(arena, value->axis), &item, diagnostics);
}

// Counts the parts of nested tuples, giving up once they pass the limit.
static size_t tuple_size(const QiecType *type) {
    size_t size = 1;
    for (size_t i = 0; i < type->part_count && size <= LIMIT_TUPLE_SIZE; i++) {
        size += tuple_size(type->parts[i]);
    }
    return size;
}

static const QiecType *tuple_type(Arena *arena, const QiecValue *value, Diagnostics *diagnostics) {
    const QiecType **parts = ARENA_ARRAY(arena, const QiecType *, value->operands.count);
    for (size_t i = 0; i < value->operands.count; i++) {
        parts[i] = value->operands.items[i]->type;
    }
    const QiecType *type = ARENA_MAKE(arena, QiecType, .element = ELEMENT_TUPLE, .parts = parts,
                                      .part_count = value->operands.count);
    if (tuple_size(type) > LIMIT_TUPLE_SIZE) {
        diagnose_error(diagnostics, value->span, "tuple-limit",
                       "a tuple must have fewer than %d parts, nested ones included",
                       LIMIT_TUPLE_SIZE);
        return NULL;
    }
    return type;
}

static const QiecType *projection_type(Arena *arena, const QiecValue *value,
                                       Diagnostics *diagnostics) {
    const QiecType *tuple = value->operands.items[0]->type;
    if (!qiec_type_is_scalar(tuple, ELEMENT_TUPLE) || value->position >= tuple->part_count) {
        diagnose_error(diagnostics, value->span, "index-out-of-range",
                       "%s has no part %zu; parts count from 0", qiec_type_text(arena, tuple),
                       value->position);
        return NULL;
    }
    return tuple->parts[value->position];
}

static bool binding_fits(Arena *arena, const QiecVariable *variable, const QiecType *found,
                         Span span, Diagnostics *diagnostics) {
    if (!qiec_type_equal(variable->type, found)) {
        diagnose_error(diagnostics, span, "type-mismatch", "`%s` is %s, but this gives it %s",
                       variable->name, qiec_type_text(arena, variable->type),
                       qiec_type_text(arena, found));
        return false;
    }
    return true;
}

static const QiecType *fold_type(Arena *arena, const QiecValue *value, Diagnostics *diagnostics) {
    const QiecValue *const *operands = value->operands.items;
    const QiecType *items = operands[0]->type;
    if (items->shape.rank == 0) {
        diagnose_error(diagnostics, operands[0]->span, "tensor-wanted",
                       "`fold` needs a tensor, but this is %s", qiec_type_text(arena, items));
        return NULL;
    }
    const QiecType *item =
        qiec_type_reshape(arena, items, qiec_shape_slice(items->shape, 1, items->shape.rank));
    const QiecVariable *state = value->fold.state;
    bool fits = binding_fits(arena, value->fold.item, item, operands[0]->span, diagnostics) &&
                binding_fits(arena, state, operands[1]->type, operands[1]->span, diagnostics) &&
                binding_fits(arena, state, operands[2]->type, operands[2]->span, diagnostics);
    return fits ? state->type : NULL;
}

static const QiecType *distribution_type(Arena *arena, const QiecValue *value,
                                         Diagnostics *diagnostics) {
    const QiecType *drawn = qiec_distribution_draw_type(arena, value, diagnostics);
    if (drawn == NULL) {
        return NULL;
    }
    return ARENA_MAKE(arena, QiecType, .element = ELEMENT_DISTRIBUTION,
                      .parts = arena_copy(arena, &drawn, 1, sizeof drawn), .part_count = 1);
}

// Where a `Shape` variable hides the axes, a tensor can only be taken whole or entry by entry.
static bool ranks_are_known(Arena *arena, const QiecValue *value, Diagnostics *diagnostics) {
    bool needs_axes = value->kind == VALUE_SUBSCRIPT || value->kind == VALUE_DISTRIBUTION ||
                      value->kind == VALUE_FOLD ||
                      (value->kind == VALUE_PRIMITIVE && !primitive_is_entrywise(value->primitive));
    for (size_t i = 0; needs_axes && i < value->operands.count; i++) {
        const QiecValue *operand = value->operands.items[i];
        if (!qiec_shape_has_rank(operand->type->shape)) {
            diagnose_error(
                diagnostics, operand->span, "rank-unknown",
                "this needs to know the axes of %s; give the binder a rank, as in `Shape[2]`",
                qiec_type_source(arena, operand->type));
            return false;
        }
    }
    return true;
}

const QiecType *qiec_value_type(Arena *arena, const QiecValue *value, Diagnostics *diagnostics) {
    const QiecValue *const *operands = value->operands.items;
    if (!ranks_are_known(arena, value, diagnostics)) {
        return NULL;
    }
    switch (value->kind) {
    case VALUE_LITERAL:
        return value->type->element <= ELEMENT_STRING ? qiec_scalar_type(value->type->element)
                                                      : value->type;
    case VALUE_VARIABLE:
        return value->variable->type;
    case VALUE_EXTENT:
        return qiec_scalar_type(ELEMENT_INT);
    case VALUE_PRIMITIVE:
        return qiec_primitive_type(arena, value, diagnostics);
    case VALUE_SUBSCRIPT:
        return subscript_type(arena, value, diagnostics);
    case VALUE_LIST:
        return list_type(arena, value, diagnostics);
    case VALUE_TUPLE:
        return tuple_type(arena, value, diagnostics);
    case VALUE_PROJECT:
        return projection_type(arena, value, diagnostics);
    case VALUE_FACTOR:
        return stacked_type(arena, value->span,
                            qiec_shape_of(arena, value->variable->type->classes), operands[0]->type,
                            diagnostics);
    case VALUE_LET:
        return binding_fits(arena, value->variable, operands[0]->type, value->span, diagnostics)
                   ? operands[1]->type
                   : NULL;
    case VALUE_FOLD:
        return fold_type(arena, value, diagnostics);
    case VALUE_DISTRIBUTION:
        return distribution_type(arena, value, diagnostics);
    case VALUE_CONSTRUCT:
        return qiec_construction_type(arena, value, diagnostics);
    }
    return NULL;
}
