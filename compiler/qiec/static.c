#include "qiec/static.h"

const QiecStatic *qiec_static_type(Arena *arena, const QiecType *type) {
    return ARENA_MAKE(arena, QiecStatic, .sort.kind = SORT_TYPE, .type = type);
}

const QiecStatic *qiec_static_axis(Arena *arena, const QiecAxis *axis) {
    return ARENA_MAKE(arena, QiecStatic, .sort.kind = SORT_NAT, .axis = axis);
}

static const char *extent_name(Arena *arena, const char *shape, size_t position) {
    return text_format(arena, "%s[%zu]", shape, position);
}

static QiecShape shape_variable(Arena *arena, QiecBinder binder) {
    if (!binder.sort.has_rank) {
        return qiec_shape_of(arena, ARENA_MAKE(arena, QiecAxis, .name = binder.name,
                                               .binder = binder.name, .is_shape = true));
    }
    const QiecAxis **axes = ARENA_ARRAY(arena, const QiecAxis *, binder.sort.rank);
    for (size_t i = 0; i < binder.sort.rank; i++) {
        const char *name = extent_name(arena, binder.name, i);
        axes[i] = ARENA_MAKE(arena, QiecAxis, .name = name, .binder = name);
    }
    return (QiecShape){axes, binder.sort.rank};
}

const QiecStatic *qiec_static_variable(Arena *arena, QiecBinder binder) {
    const char *name = binder.name;
    switch (binder.sort.kind) {
    case SORT_TYPE:
        return qiec_static_type(
            arena, ARENA_MAKE(arena, QiecType, .element = ELEMENT_VARIABLE, .binder = name));
    case SORT_NAT:
        return qiec_static_axis(arena, ARENA_MAKE(arena, QiecAxis, .name = name, .binder = name));
    case SORT_SHAPE:
        return ARENA_MAKE(arena, QiecStatic, .sort.kind = SORT_SHAPE,
                          .shape = shape_variable(arena, binder));
    case SORT_EFFECT:
    case SORT_CONTEXT:
    case SORT_INDEX:
        break;
    }
    return ARENA_MAKE(arena, QiecStatic, .sort = binder.sort, .name = name, .is_variable = true);
}

QiecStatics qiec_static_variables(Arena *arena, QiecTelescope binders) {
    const QiecStatic **items = ARENA_ARRAY(arena, const QiecStatic *, binders.count);
    for (size_t i = 0; i < binders.count; i++) {
        items[i] = qiec_static_variable(arena, binders.items[i]);
    }
    return (QiecStatics){items, binders.count};
}

QiecStatics qiec_statics_slice(QiecStatics statics, size_t start, size_t end) {
    return start < end ? (QiecStatics){statics.items + start, end - start} : (QiecStatics){0};
}

// Comparison

bool qiec_static_has_sort(const QiecStatic *term, QiecSort sort) {
    if (term->sort.kind != sort.kind || !text_equal(term->sort.name, sort.name)) {
        return false;
    }
    return !sort.has_rank || (qiec_shape_has_rank(term->shape) && term->shape.rank == sort.rank);
}

static bool are_equal(const QiecStatic *left, const QiecStatic *right) {
    if (left == right || left->sort.kind != right->sort.kind) {
        return left == right;
    }
    switch (left->sort.kind) {
    case SORT_TYPE:
        return qiec_type_equal(left->type, right->type);
    case SORT_NAT:
        return qiec_axis_same_extent(left->axis, right->axis);
    case SORT_SHAPE:
        return qiec_shape_equal(left->shape, right->shape);
    case SORT_EFFECT:
    case SORT_CONTEXT:
    case SORT_INDEX:
        break;
    }
    return left->is_variable == right->is_variable && text_equal(left->name, right->name) &&
           qiec_statics_equal(left->arguments, right->arguments);
}

bool qiec_statics_equal(QiecStatics left, QiecStatics right) {
    bool equal = left.count == right.count;
    for (size_t i = 0; equal && i < left.count; i++) {
        equal = are_equal(left.items[i], right.items[i]);
    }
    return equal;
}

// A literal is apart from whatever must be larger.
static bool is_below(const QiecAxis *left, const QiecAxis *right) {
    return qiec_axis_is_literal(left) &&
           left->size < (right->size > 0 ? right->size : right->offset);
}

static bool are_apart(const QiecStatic *left, const QiecStatic *right) {
    if (left->sort.kind == SORT_NAT) {
        return is_below(left->axis, right->axis) || is_below(right->axis, left->axis);
    }
    return left->sort.kind == SORT_INDEX && !left->is_variable && !right->is_variable &&
           (!text_equal(left->name, right->name) ||
            qiec_statics_are_apart(left->arguments, right->arguments));
}

bool qiec_statics_are_apart(QiecStatics left, QiecStatics right) {
    bool apart = false;
    for (size_t i = 0; !apart && i < left.count && i < right.count; i++) {
        apart = left.items[i]->sort.kind == right.items[i]->sort.kind &&
                are_apart(left.items[i], right.items[i]);
    }
    return apart;
}

// Substitution

void qiec_bind_statics(Arena *arena, Map *substitution, QiecTelescope binders,
                       QiecStatics statics) {
    for (size_t i = 0; i < binders.count && i < statics.count; i++) {
        QiecBinder binder = binders.items[i];
        const QiecStatic *term = statics.items[i];
        map_put(arena, substitution, binder.name, term);
        for (size_t j = 0; binder.sort.has_rank && j < binder.sort.rank; j++) {
            map_put(arena, substitution, extent_name(arena, binder.name, j),
                    qiec_static_axis(arena, term->shape.items[j]));
        }
    }
}

static const QiecStatic *find(const Map *substitution, const char *name, QiecSortKind kind) {
    const QiecStatic *term = map_get(substitution, name);
    return term != NULL && term->sort.kind == kind ? term : NULL;
}

const QiecAxis *qiec_substitute_axis(Arena *arena, const Map *substitution, const QiecAxis *axis) {
    if (axis == NULL || axis->size > 0 || substitution->count == 0) {
        return axis;
    }
    if (axis->binder != NULL) {
        const QiecStatic *term = find(substitution, axis->binder, SORT_NAT);
        return term != NULL ? term->axis : axis;
    }
    const QiecAxis *result =
        axis->factors.rank > 0
            ? qiec_axis_product(arena, qiec_substitute_shape(arena, substitution, axis->factors))
            : qiec_axis_sum(arena, qiec_substitute_shape(arena, substitution, axis->addends),
                            axis->offset);
    // One that overflows stays open, and then fits nothing.
    return result != NULL ? result : axis;
}

QiecShape qiec_substitute_shape(Arena *arena, const Map *substitution, QiecShape shape) {
    if (substitution->count == 0) {
        return shape;
    }
    VECTOR(const QiecAxis *) axes = {0};
    for (size_t i = 0; i < shape.rank; i++) {
        const QiecAxis *axis = shape.items[i];
        const QiecStatic *term =
            axis->is_shape ? find(substitution, axis->binder, SORT_SHAPE) : NULL;
        for (size_t j = 0; term != NULL && j < term->shape.rank; j++) {
            VECTOR_PUSH(arena, &axes, term->shape.items[j]);
        }
        if (term == NULL) {
            VECTOR_PUSH(arena, &axes, qiec_substitute_axis(arena, substitution, axis));
        }
    }
    return (QiecShape){axes.items, axes.count};
}

const QiecType *qiec_substitute_type(Arena *arena, const Map *substitution, const QiecType *type) {
    bool is_plain =
        type->element <= ELEMENT_STRING && type->shape.rank == 0 && type->classes == NULL;
    if (substitution->count == 0 || is_plain) {
        return type;
    }
    QiecShape shape = qiec_substitute_shape(arena, substitution, type->shape);
    const QiecStatic *entry =
        type->element == ELEMENT_VARIABLE ? find(substitution, type->binder, SORT_TYPE) : NULL;
    if (entry != NULL) {
        return qiec_type_reshape(arena, entry->type,
                                 qiec_shape_join(arena, shape, entry->type->shape));
    }
    const QiecType **parts = ARENA_ARRAY(arena, const QiecType *, type->part_count);
    for (size_t i = 0; i < type->part_count; i++) {
        parts[i] = qiec_substitute_type(arena, substitution, type->parts[i]);
    }
    QiecType *result = arena_copy(arena, type, 1, sizeof *type);
    result->shape = shape;
    result->classes = qiec_substitute_axis(arena, substitution, type->classes);
    result->parts = parts;
    result->statics = qiec_substitute_statics(arena, substitution, type->statics);
    return result;
}

static const QiecStatic *substitute(Arena *arena, const Map *substitution, const QiecStatic *term) {
    QiecStatic result = *term;
    switch (term->sort.kind) {
    case SORT_TYPE:
        result.type = qiec_substitute_type(arena, substitution, term->type);
        break;
    case SORT_NAT:
        result.axis = qiec_substitute_axis(arena, substitution, term->axis);
        break;
    case SORT_SHAPE:
        result.shape = qiec_substitute_shape(arena, substitution, term->shape);
        break;
    case SORT_EFFECT:
    case SORT_CONTEXT:
    case SORT_INDEX:
        if (term->is_variable) {
            const QiecStatic *given = find(substitution, term->name, term->sort.kind);
            return given != NULL ? given : term;
        }
        result.arguments = qiec_substitute_statics(arena, substitution, term->arguments);
        break;
    }
    return arena_copy(arena, &result, 1, sizeof result);
}

QiecStatics qiec_substitute_statics(Arena *arena, const Map *substitution, QiecStatics statics) {
    if (substitution->count == 0 || statics.count == 0) {
        return statics;
    }
    const QiecStatic **items = ARENA_ARRAY(arena, const QiecStatic *, statics.count);
    for (size_t i = 0; i < statics.count; i++) {
        items[i] = substitute(arena, substitution, statics.items[i]);
    }
    return (QiecStatics){items, statics.count};
}
