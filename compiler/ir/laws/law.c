// Puts arguments into the catalogue's formulas, by lowering them as any other value.
#include "ir/laws/law.h"

#include <math.h>
#include <string.h>

#include "ir/lower/lowering.h"

static size_t count_uses(const QiecValue *value, const QiecVariable *variable) {
    size_t uses = value->kind == VALUE_VARIABLE && value->variable == variable;
    for (size_t i = 0; i < value->operands.count; i++) {
        uses += count_uses(value->operands.items[i], variable);
    }
    return uses;
}

const IrExpression *ir_instantiate(IrBuilder *builder, const Formula *formula,
                                   IrExpressions arguments, IrIndices at) {
    Lowerer lowerer = {.builder = builder,
                       .in_formula = true,
                       .slots = ARENA_ARRAY(builder->arena, Binding, formula->slot_count)};
    for (size_t i = 0; i < arguments.count; i++) {
        const QiecVariable *parameter = formula->parameters[i];
        const IrExpression *argument = arguments.items[i];
        size_t uses = count_uses(formula->body, parameter);
        bool copied = uses > 1 || (uses == 1 && argument->kind == IR_ARRAY);
        lowerer.slots[i].view = copied ? ir_reusable(builder, parameter->name, argument) : argument;
    }
    return lower_entry(&lowerer, formula->body, at);
}

const QiecType *const *ir_argument_types(Arena *arena, IrExpressions arguments) {
    const QiecType **types = ARENA_ARRAY(arena, const QiecType *, arguments.count);
    for (size_t i = 0; i < arguments.count; i++) {
        const IrExpression *argument = arguments.items[i];
        types[i] = qiec_tensor_type(arena, argument->element,
                                    ir_indices_shape(arena, ir_array_indices(argument)));
    }
    return types;
}

const IrExpression *ir_law_formula(IrBuilder *builder, const IrExpression *law, const char *text,
                                   const IrExpression *point) {
    const IrExpression **items =
        ARENA_ARRAY(builder->arena, const IrExpression *, law->operands.count + 1);
    IrExpressions arguments = {items, law->operands.count + 1};
    for (size_t i = 0; i < arguments.count; i++) {
        items[i] = i < law->operands.count ? law->operands.items[i] : point;
    }
    const Formula *formula = formula_of_family(builder->arena, law->family, text,
                                               ir_argument_types(builder->arena, arguments));
    return ir_instantiate(builder, formula, arguments, (IrIndices){0});
}

static const IrExpression *last_class(IrBuilder *builder, const IrExpression *law) {
    for (size_t i = 0;; i++) {
        const char *axes = law->family->parameters[i].axes;
        if (strcmp(axes, "K") == 0 || strcmp(axes, "k") == 0) {
            const QiecAxis *axis = law->operands.items[i]->indices.items[0]->axis;
            return ir_plus(builder->arena, ir_extent(builder->arena, builder->model, axis),
                           axes[0] == 'K' ? -1 : 0);
        }
    }
}

static const IrExpression *bound(IrBuilder *builder, const IrExpression *law, const char *text,
                                 const IrExpression *point) {
    if (text == NULL) {
        return NULL;
    }
    const IrExpression *end = ir_law_formula(builder, law, text, point);
    IrRange range = ir_range(&(IrRanges){.arena = builder->arena}, end);
    bool is_infinite = range.high == -INFINITY || range.low == INFINITY;
    return is_infinite ? NULL : ir_convert(builder->arena, end, law->element);
}

IrSupport ir_law_support(IrBuilder *builder, const IrExpression *law, const IrExpression *point) {
    Support support = law->family->support;
    if (support.kind == SUPPORT_CLASSES) {
        return (IrSupport){SUPPORT_COUNT, ir_integer(builder->arena, 0), last_class(builder, law)};
    }
    const IrExpression *lower = bound(builder, law, support.lower, point);
    return (IrSupport){support.kind, lower, bound(builder, law, support.upper, point)};
}

bool ir_bound_may_be_infinite(const char *bound) {
    return bound != NULL && strstr(bound, "inf") != NULL;
}

// The point nearest to zero that keeps clear of both bounds, either of which may be infinite.
static const IrExpression *clear_of_bounds(Arena *arena, IrSupport support) {
    const IrExpression *lower = support.lower != NULL ? support.lower : ir_real(arena, -INFINITY);
    const IrExpression *upper = support.upper != NULL ? support.upper : ir_real(arena, INFINITY);
    const IrExpression *width = IR_APPLY_TO(arena, SUBTRACT, upper, lower);
    const IrExpression *margin = IR_APPLY_TO(
        arena, DIVIDE, IR_APPLY_TO(arena, MIN, width, ir_real(arena, 2)), ir_real(arena, 2));
    const IrExpression *above =
        IR_APPLY_TO(arena, MAX, IR_APPLY_TO(arena, ADD, lower, margin), ir_real(arena, 0));
    return IR_APPLY_TO(arena, MIN, above, IR_APPLY_TO(arena, SUBTRACT, upper, margin));
}

const IrExpression *ir_interior_point(Arena *arena, const Family *family, IrSupport support) {
    if (support.kind == SUPPORT_COUNT) {
        return support.lower != NULL ? support.lower : support.upper;
    }
    if (support.kind != SUPPORT_INTERVAL || (support.lower == NULL && support.upper == NULL)) {
        return NULL;
    }
    if ((support.lower != NULL && ir_bound_may_be_infinite(family->support.lower)) ||
        (support.upper != NULL && ir_bound_may_be_infinite(family->support.upper))) {
        return clear_of_bounds(arena, support);
    }
    if (support.upper == NULL) {
        return IR_APPLY_TO(arena, ADD, support.lower, ir_real(arena, 1));
    }
    if (support.lower == NULL) {
        return IR_APPLY_TO(arena, SUBTRACT, support.upper, ir_real(arena, 1));
    }
    return IR_APPLY_TO(arena, DIVIDE, IR_APPLY_TO(arena, ADD, support.lower, support.upper),
                       ir_real(arena, 2));
}

IrRange ir_constraint_range(Constraint constraint) {
    switch (constraint) {
    case CONSTRAINT_POSITIVE:
        return (IrRange){.low = 0, .high = INFINITY, .low_open = true};
    case CONSTRAINT_NONNEGATIVE:
    case CONSTRAINT_COUNT:
    case CONSTRAINT_WEIGHTS:
        return (IrRange){.low = 0, .high = INFINITY};
    case CONSTRAINT_PROBABILITY:
        return (IrRange){.low = 0, .high = 1};
    case CONSTRAINT_OPEN_UNIT:
        return (IrRange){.low = 0, .high = 1, .low_open = true, .high_open = true};
    case CONSTRAINT_BELOW_ONE:
        return (IrRange){.low = 0, .high = 1, .high_open = true};
    case CONSTRAINT_ABOVE_ZERO:
        return (IrRange){.low = 0, .high = 1, .low_open = true};
    case CONSTRAINT_FINITE:
    case CONSTRAINT_LOGITS:
    case CONSTRAINT_INCREASING:
    case CONSTRAINT_POSITIVE_DEFINITE:
    case CONSTRAINT_LOWER_TRIANGULAR:
        break;
    }
    return (IrRange){.low = -INFINITY, .high = INFINITY};
}
