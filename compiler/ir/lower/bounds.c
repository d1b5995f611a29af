// Tightens the declared bounds of inputs.
#include "ir/lower/bounds.h"

#include <math.h>

// The input, if the expression reads all of its entries as the indices run.
static IrInput *covered_input(const IrBuilder *builder, const IrExpression *read) {
    if (read->kind != IR_READ || read->variable->origin != ORIGIN_INPUT) {
        return NULL;
    }
    for (size_t i = 0; i < read->operands.count; i++) {
        const IrIndex *index = ir_running_index(read->operands.items[i]);
        if (index == NULL || !qiec_axis_same_extent(index->axis, read->variable->shape.items[i])) {
            return NULL;
        }
        for (size_t j = 0; j < i; j++) {
            if (ir_running_index(read->operands.items[j]) == index) {
                return NULL;
            }
        }
    }
    // Inputs are the first variables that lowering declares.
    return &builder->model->inputs.items[read->variable->id];
}

static bool reads_only_extents(const IrExpression *bound) {
    bool only = bound->kind == IR_CONSTANT || bound->kind == IR_APPLY ||
                (bound->kind == IR_READ && bound->variable->origin == ORIGIN_EXTENT);
    for (size_t i = 0; only && i < bound->operands.count; i++) {
        only = reads_only_extents(bound->operands.items[i]);
    }
    return only;
}

// The tighter of two bounds, where `choice` is MIN for upper ones and MAX for lower ones. NULL if
// that would take too long a chain of them.
static const IrExpression *tighter(Arena *arena, Primitive choice, const IrExpression *known,
                                   const IrExpression *bound) {
    double known_number;
    double number;
    if (known == NULL) {
        return bound;
    }
    if (ir_is_constant(known, &known_number) && ir_is_constant(bound, &number)) {
        return (number < known_number) == (choice == PRIMITIVE_MIN) ? bound : known;
    }
    const IrExpression *rest = known;
    for (; ir_applies(rest, choice); rest = rest->operands.items[0]) {
        if (ir_equal(rest->operands.items[1], bound)) {
            return known;
        }
    }
    if (ir_equal(rest, bound)) {
        return known;
    }
    return ir_is_small(known) ? ir_apply(arena, choice, IR_LIST(known, bound)) : NULL;
}

static bool tighten(Arena *arena, Primitive choice, const IrExpression **known,
                    const IrExpression *bound, int64_t offset) {
    if (bound == NULL) {
        return true;
    }
    if (!reads_only_extents(bound)) {
        return false;
    }
    bound = tighter(arena, choice, *known, offset == 0 ? bound : ir_plus(arena, bound, -offset));
    *known = bound != NULL ? bound : *known;
    return bound != NULL;
}

// A bound is NULL for none.
static bool require_between(IrBuilder *builder, const IrExpression *value,
                            const IrExpression *lower, const IrExpression *upper) {
    int64_t offset;
    IrInput *input = covered_input(builder, ir_split_offset(ir_array_body(value), &offset));
    if (input == NULL) {
        return false;
    }
    bool below = tighten(builder->arena, PRIMITIVE_MAX, &input->support.lower, lower, offset);
    bool above = tighten(builder->arena, PRIMITIVE_MIN, &input->support.upper, upper, offset);
    return below && above;
}

static const IrExpression *finite_bound(Arena *arena, double number, QiecElement element) {
    return isinf(number) ? NULL : ir_convert(arena, ir_real(arena, number), element);
}

bool ir_require_interval(IrBuilder *builder, const IrExpression *value, double low, double high) {
    return require_between(builder, value, finite_bound(builder->arena, low, value->element),
                           finite_bound(builder->arena, high, value->element));
}

bool ir_require_position(IrBuilder *builder, const IrExpression *value, const QiecAxis *axis) {
    Arena *arena = builder->arena;
    return value->kind != IR_INDEX && value->kind != IR_CONSTANT &&
           require_between(builder, value, ir_integer(arena, 0),
                           ir_plus(arena, ir_extent(arena, builder->model, axis), -1));
}

// Whether the array's axes are the last ones of the variable that it reads, in their order.
static bool ends_with_own_axes(const IrExpression *array) {
    IrExpressions subscripts = ir_array_body(array)->operands;
    bool ends = subscripts.count >= array->indices.count;
    for (size_t i = 1; ends && i <= array->indices.count; i++) {
        ends = ir_is_position(subscripts.items[subscripts.count - i],
                              array->indices.items[array->indices.count - i]);
    }
    return ends;
}

bool ir_require_support(IrBuilder *builder, const IrExpression *value, IrSupport support) {
    IrInput *input = covered_input(builder, ir_array_body(value));
    switch (support.kind) {
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_CLASSES:
        return require_between(builder, value, support.lower, support.upper);
    case SUPPORT_BOOLEAN:
        return true;
    case SUPPORT_COMPOSITION:
        ir_require_interval(builder, value, 0, INFINITY);
        break;
    case SUPPORT_SIMPLEX:
    case SUPPORT_POSITIVE_DEFINITE:
    case SUPPORT_CORRELATION_FACTOR:
        if (input != NULL && ends_with_own_axes(value)) {
            input->support.kind = support.kind;
        }
        break;
    }
    return false;
}
