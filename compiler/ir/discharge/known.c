// Making values that are known in part, and taking them apart.
#include "base/limits.h"
#include "ir/discharge/discharger.h"

static bool has_entries(QiecShape shape) {
    bool has = shape.rank <= LIMIT_RANK;
    for (size_t i = 0; has && i < shape.rank; i++) {
        const QiecAxis *axis = shape.items[i];
        has = !qiec_axis_is_sum(axis) && !axis->is_shape;
    }
    return has;
}

bool discharge_can_hold(const QiecType *type) {
    if (type->element >= ELEMENT_BOOL && type->element <= ELEMENT_STRING) {
        return has_entries(type->shape);
    }
    bool can = type->shape.rank == 0 && type->element <= ELEMENT_DISTRIBUTION;
    for (size_t i = 0; can && i < type->part_count; i++) {
        can = discharge_can_hold(type->parts[i]);
    }
    return can;
}

const Known *known_code(Discharger *work, const QiecValue *code) {
    return ARENA_MAKE(&work->scratch, Known, .type = code->type, .code = code,
                      .is_settled = code->kind == VALUE_LITERAL || code->kind == VALUE_VARIABLE);
}

const Known *known_variable(Discharger *work, const QiecVariable *variable) {
    return known_code(work, qiec_reference(&work->builder, work->span, variable));
}

const Known *known_truth(Discharger *work, bool truth) {
    return known_code(work, qiec_literal(&work->builder, work->span, ELEMENT_BOOL,
                                         (QiecLiteral){.boolean = truth}));
}

const Known *known_unit(Discharger *work) {
    return known_code(work,
                      qiec_literal(&work->builder, work->span, ELEMENT_UNIT, (QiecLiteral){0}));
}

static const QiecValue *structure_code(Discharger *work, const Known *known) {
    QiecValue code = {.span = work->span, .type = known->type};
    if (known->kind == KNOWN_LIST) {
        code.kind = VALUE_LIST;
        code.axis = known->type->shape.items[0];
    } else if (known->kind == KNOWN_TUPLE) {
        code.kind = VALUE_TUPLE;
    } else if (known->kind == KNOWN_LAW && known->draw->plate.rank == 0) {
        code.kind = VALUE_DISTRIBUTION;
        code.family = known->draw->family;
    } else {
        return NULL;
    }
    bool has_code = discharge_can_hold(known->type);
    for (size_t i = 0; has_code && i < known->parts.count; i++) {
        has_code = known->parts.items[i]->code != NULL;
    }
    if (!has_code) {
        return NULL;
    }
    code.operands = residual_codes(work, known->parts);
    return arena_copy(work->builder.arena, &code, 1, sizeof code);
}

const Known *known_structure(Discharger *work, Known known) {
    known.code = structure_code(work, &known);
    known.is_settled = false;
    return arena_copy(&work->scratch, &known, 1, sizeof known);
}

const Known *known_tuple(Discharger *work, const QiecType *type, Knowns parts) {
    return known_structure(work, (Known){KNOWN_TUPLE, type, .parts = parts});
}

const Known *known_part(Discharger *work, const Known *whole, size_t position) {
    QiecBuilder *builder = &work->builder;
    const Known *part = whole->kind != KNOWN_OPAQUE ? whole->parts.items[position] : NULL;
    // A row of a table that has a name is read from there, and not written out again.
    if (part != NULL && (part->is_settled || part->kind != KNOWN_LIST || whole->code == NULL ||
                         whole->code->kind == VALUE_LIST || whole->kind == KNOWN_TUPLE)) {
        return part;
    }
    const QiecValue *code =
        whole->type->shape.rank == 0
            ? qiec_project(builder, work->span, whole->code, position)
            : qiec_subscript(builder, work->span, whole->code,
                             QIEC_VALUES(qiec_integer(builder, work->span, (int64_t)position)));
    if (part == NULL) {
        return known_code(work, code);
    }
    return ARENA_MAKE(&work->scratch, Known, KNOWN_LIST, part->type, code, .parts = part->parts);
}

bool known_is_constant(const Known *known) {
    return known->code != NULL && known->code->kind == VALUE_LITERAL;
}

const Known *known_apply(Discharger *work, Primitive primitive, Knowns operands) {
    const Known *folded = constant_fold(work, primitive, operands);
    return folded != NULL ? folded
                          : known_code(work, qiec_apply(&work->builder, work->span, primitive,
                                                        residual_codes(work, operands)));
}
