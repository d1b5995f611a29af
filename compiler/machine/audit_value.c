// Computes the values that are known, and checks each index on the way.
#include <inttypes.h>

#include "machine/auditor.h"

static bool audit_value(Audit *audit, const QiecValue *value);

static Tensor compute(Audit *audit, const QiecValue *value) {
    Tensor result;
    if (evaluate(&audit->evaluator, value, &result)) {
        return result;
    }
    audit->other_faults++;
    audit->has_error = true;
    return (Tensor){0};
}

Tensor audit_evaluate(Audit *audit, const QiecValue *value) {
    return value != NULL && audit_value(audit, value) ? compute(audit, value) : (Tensor){0};
}

bool audit_index(Audit *audit, const QiecValue *index, const QiecAxis *axis) {
    size_t extent = environment_extent(audit->evaluator.environment, axis);
    Fault fault = {index, audit_evaluate(audit, index), .classes = extent};
    for (size_t i = 0; i < fault.tensor.count; i++) {
        if ((uint64_t)fault.tensor.entries[i].integer >= extent) {
            fault_note(&fault, i);
        }
    }
    if (fault.count > 0) {
        Arena *arena = audit->evaluator.arena;
        fault.wanted = text_format(
            arena, "from 0 to %" PRId64 "%s", (int64_t)extent - 1,
            axis->name != NULL ? text_format(arena, ", as a position on `%s`", axis->name) : "");
    }
    return audit_report_failure(audit, fault) && is_known(fault.tensor);
}

static bool audit_subscript(Audit *audit, const QiecValue *value) {
    const QiecValue *base = value->operands.items[0];
    bool known = audit_value(audit, base);
    for (size_t i = 1; i < value->operands.count; i++) {
        known &= audit_index(audit, value->operands.items[i], base->type->shape.items[i - 1]);
    }
    return known;
}

static bool audit_factor(Audit *audit, const QiecValue *value) {
    Evaluator *evaluator = &audit->evaluator;
    Extents shape = environment_shape(evaluator->environment, evaluator->arena, value->type->shape);
    if (extents_count(shape) > LIMIT_TENSOR_ENTRIES) {
        return false;
    }
    bool known = shape.extents[0] > 0;
    size_t faults_before = audit->other_faults;
    ArenaMark mark = arena_mark(evaluator->arena);
    for (size_t i = 0; i < shape.extents[0] && audit->other_faults == faults_before; i++) {
        *audit_slot(audit, value->variable) = tensor_of_integer(evaluator->arena, (int64_t)i);
        known &= audit_value(audit, value->operands.items[0]);
        arena_rewind(evaluator->arena, mark);
    }
    return known;
}

// The known operands of a value that is not known are computed here, since nothing else will.
static bool audit_operands(Audit *audit, QiecValues operands) {
    Arena *arena = audit->evaluator.arena;
    ArenaMark mark = arena_mark(arena);
    bool *known = ARENA_ARRAY(arena, bool, operands.count);
    bool all_known = true;
    for (size_t i = 0; i < operands.count; i++) {
        known[i] = audit_value(audit, operands.items[i]);
        all_known &= known[i];
    }
    for (size_t i = 0; !all_known && i < operands.count; i++) {
        if (known[i]) {
            compute(audit, operands.items[i]);
        }
    }
    arena_rewind(arena, mark);
    return all_known;
}

// Gives whether it is known.
static bool audit_value(Audit *audit, const QiecValue *value) {
    if (value->kind == VALUE_VARIABLE) {
        return is_known(*audit_slot(audit, value->variable));
    }
    if (value->kind == VALUE_LET) {
        Tensor bound = audit_evaluate(audit, value->operands.items[0]);
        *audit_slot(audit, value->variable) = bound;
        return audit_value(audit, value->operands.items[1]) && is_known(bound);
    }
    // A fold's state and item are never known, and so neither is the fold.
    if (value->kind == VALUE_FOLD) {
        audit_operands(audit, (QiecValues){value->operands.items, 2});
        return false;
    }
    return value->kind == VALUE_SUBSCRIPT ? audit_subscript(audit, value)
           : value->kind == VALUE_FACTOR  ? audit_factor(audit, value)
                                          : audit_operands(audit, value->operands);
}
