// Groups and rows. Under `via`, a value over the groups is read at each row's group. QiecAxes are
// told apart by name, since there may be as many rows as groups.
#include "elab/program/emit.h"

static QiecShape factors_of(Arena *arena, const QiecAxis *axis) {
    return axis->factors.rank > 0 ? axis->factors : qiec_shape_of(arena, axis);
}

// The position of the first factor that is the object, from `start` on; or the rank.
static size_t find_factor(QiecShape factors, const QiecAxis *object, size_t start) {
    while (start < factors.rank && !qiec_axis_same_object(factors.items[start], object)) {
        start++;
    }
    return start;
}

// Row-major: what comes before, times the factor's extent, plus the position along the factor.
static const QiecValue *append_position(QiecBuilder *builder, const QiecValue *before,
                                        const QiecAxis *factor, const QiecValue *position) {
    if (before == NULL) {
        return position;
    }
    Span span = position->span;
    const QiecValue *scaled =
        qiec_operator(builder, span, "*", before, qiec_extent(builder, span, factor));
    return qiec_operator(builder, span, "+", scaled, position);
}

const QiecValue *group_projection(Emitter *emitter, Span span, const QiecAxis *whole,
                                  const QiecAxis *part) {
    QiecBuilder *builder = emitter->builder;
    QiecShape wanted = factors_of(emitter->arena, part);
    QiecVariable *index = generated_index(builder, span, "group", whole);
    const QiecValue *projected = NULL;
    size_t next = 0;
    for (size_t i = 0; i < wanted.rank; i++) {
        size_t found = find_factor(whole->factors, wanted.items[i], next);
        found =
            found < whole->factors.rank ? found : find_factor(whole->factors, wanted.items[i], 0);
        if (found == whole->factors.rank) {
            return NULL;
        }
        next = found + 1;
        const QiecValue *position = qiec_reference(builder, span, index);
        if (next < whole->factors.rank) {
            const QiecAxis *stride = qiec_axis_product(
                emitter->arena, qiec_shape_slice(whole->factors, next, whole->factors.rank));
            position =
                qiec_operator(builder, span, "/", position, qiec_extent(builder, span, stride));
        }
        if (found > 0) {
            position = qiec_operator(builder, span, "%", position,
                                     qiec_extent(builder, span, wanted.items[i]));
        }
        projected = append_position(builder, projected, wanted.items[i], position);
    }
    return qiec_factor(builder, span, index, projected);
}

bool group_joins_objects(const Program *program, const QiecValue *value) {
    const Name *name = name_of_value(program, value);
    if (name != NULL || value->type->shape.rank == 0) {
        return name != NULL && name->joins_objects;
    }
    if (value->kind == VALUE_LET) {
        return group_joins_objects(program, value->operands.items[1]);
    }
    const QiecAxis *first = value->type->shape.items[0];
    // Only the first operand of `matmul` and its like shares the result's first axis.
    size_t count = value->kind != VALUE_PRIMITIVE             ? 0
                   : primitive_is_entrywise(value->primitive) ? value->operands.count
                                                              : 1;
    for (size_t i = 0; i < count; i++) {
        const QiecValue *operand = value->operands.items[i];
        if (operand->type->shape.rank == 0) {
            continue;
        }
        const QiecAxis *axis = operand->type->shape.items[0];
        if ((axis->name != NULL && first->name != NULL && !qiec_axis_same_object(axis, first)) ||
            group_joins_objects(program, operand)) {
            return true;
        }
    }
    return false;
}

static const QiecValue *flat_map(Emitter *emitter, QiecValues via, const QiecValue **flat) {
    if (*flat == NULL && via.count > 1) {
        const QiecValue *position = NULL;
        for (size_t i = 0; i < via.count; i++) {
            position = append_position(emitter->builder, position, emitter->group->factors.items[i],
                                       via.items[i]);
        }
        *flat = emit_temporary(emitter, "row_group", position);
    }
    return via.count > 1 ? *flat : via.items[0];
}

static bool is_named_as_group(const Emitter *emitter, const QiecAxis *axis) {
    return find_factor(emitter->same_groups, axis, 0) < emitter->same_groups.rank;
}

// The map at which to read a value with this first axis, if any. False if that cannot be told.
static bool choose_map(Emitter *emitter, const QiecValue *value, const QiecAxis *rows,
                       QiecValues via, const QiecValue **flat, const QiecValue **map) {
    const QiecAxis *group = emitter->group;
    const QiecAxis *axis = value->type->shape.items[0];
    bool fits_rows = qiec_axis_same_extent(axis, rows);
    bool is_mixed = fits_rows && group_joins_objects(emitter->program, value);
    size_t factor = via.count > 1 ? find_factor(group->factors, axis, 0) : via.count;
    if (qiec_axis_same_extent(axis, group)) {
        bool is_group = is_named_as_group(emitter, axis);
        if (fits_rows && (is_mixed || !(is_group || qiec_axis_same_object(axis, rows)))) {
            return false;
        }
        *map = is_group || !fits_rows ? flat_map(emitter, via, flat) : NULL;
    } else if (factor < via.count && !qiec_axis_same_object(axis, rows)) {
        *map = via.items[factor];
        return !is_mixed;
    }
    return true;
}

const QiecValue *group_gather(Emitter *emitter, const QiecValue *value, size_t own_rank,
                              const QiecDraw *draw, QiecValues via, const QiecValue **flat) {
    if (value == NULL || via.count == 0 || value->type->shape.rank == 0) {
        return value;
    }
    const QiecAxis *rows = draw->plate.items[0];
    const QiecAxis *axis = value->type->shape.items[0];
    const QiecValue *map = NULL;
    if (value->type->shape.rank == draw->plate.rank + own_rank &&
        !choose_map(emitter, value, rows, via, flat, &map)) {
        diagnose_error(emitter->diagnostics, value->span, "group-axis-ambiguous",
                       "this could have one entry for each row of %s or for each group of %s; "
                       "build it with `factor` over the one that is meant",
                       qiec_axis_text(emitter->arena, rows),
                       qiec_axis_text(emitter->arena, emitter->group));
        return NULL;
    }
    // Upstream gathers whatever starts with the group's extent, and nothing else.
    bool upstream_gathers = qiec_axis_same_extent(axis, emitter->group);
    if (map == NULL ? upstream_gathers : !upstream_gathers && qiec_axis_same_extent(axis, rows)) {
        diagnose_warning(emitter->diagnostics, value->span, "gather-differs-from-upstream",
                         "the axis %s is %s here, as its name says; Quivers goes by its size, and "
                         "gives another density",
                         qiec_axis_text(emitter->arena, axis),
                         map == NULL ? "not read through `via`" : "read through `via`");
    }
    return map == NULL ? value
                       : qiec_subscript(emitter->builder, value->span, value, QIEC_VALUES(map));
}
