// Interval arithmetic, for the few operations that keep a parameter inside its constraint. One pass
// over the model gives each variable its range.
#include "renderers/common/range.h"

#include <math.h>
#include <stdlib.h>

#include "ir/expression.h"

static const Range ANYTHING = {{-INFINITY, false}, {INFINITY, false}};
static const Range NONNEGATIVE = {{0, false}, {INFINITY, false}};
static const Range POSITIVE = {{0, true}, {INFINITY, false}};
static const Range CLOSED_UNIT = {{0, false}, {1, false}};
static const Range OPEN_UNIT = {{0, true}, {1, true}};

bool range_is_above(Range range, RangeEnd end) {
    return range.lower.bound > end.bound ||
           (range.lower.bound == end.bound && (range.lower.open || !end.open));
}

bool range_is_below(Range range, RangeEnd end) {
    return range.upper.bound < end.bound ||
           (range.upper.bound == end.bound && (range.upper.open || !end.open));
}

bool range_is_positive(Range range) {
    return range_is_above(range, POSITIVE.lower);
}

bool range_is_nonnegative(Range range) {
    return range_is_above(range, NONNEGATIVE.lower);
}

static Range negated(Range range) {
    return (Range){{-range.upper.bound, range.upper.open}, {-range.lower.bound, range.lower.open}};
}

// A bound that is NaN, from opposite infinities, compares false and so shows nothing.
static Range added(Range left, Range right) {
    return (Range){{left.lower.bound + right.lower.bound, left.lower.open || right.lower.open},
                   {left.upper.bound + right.upper.bound, left.upper.open || right.upper.open}};
}

static Range sign_of_product(Range left, Range right) {
    if (range_is_positive(left) && range_is_positive(right)) {
        return POSITIVE;
    }
    return range_is_nonnegative(left) && range_is_nonnegative(right) ? NONNEGATIVE : ANYTHING;
}

static Range multiplied(Range left, Range right) {
    Range product = sign_of_product(left, right);
    if (range_is_nonnegative(product) && left.upper.bound > 0 && right.upper.bound > 0) {
        product.upper.bound = left.upper.bound * right.upper.bound;
        product.upper.open = left.upper.open || right.upper.open;
    }
    return product;
}

static Range either(Range left, Range right) {
    return (Range){range_is_above(left, right.lower)   ? right.lower
                   : range_is_above(right, left.lower) ? left.lower
                                                       : ANYTHING.lower,
                   range_is_below(left, right.upper)   ? right.upper
                   : range_is_below(right, left.upper) ? left.upper
                                                       : ANYTHING.upper};
}

static Range greater(Range left, Range right) {
    return (Range){range_is_above(left, right.lower) ? left.lower : right.lower,
                   either(left, right).upper};
}

static Range range_of_binary(Primitive primitive, Range left, Range right) {
    if (primitive == PRIMITIVE_ADD || primitive == PRIMITIVE_SUBTRACT) {
        return added(left, primitive == PRIMITIVE_ADD ? right : negated(right));
    }
    if (primitive == PRIMITIVE_MULTIPLY) {
        return multiplied(left, right);
    }
    if (primitive == PRIMITIVE_DIVIDE) {
        return sign_of_product(left, right);
    }
    if (primitive == PRIMITIVE_QUOTIENT || primitive == PRIMITIVE_REMAINDER) {
        return range_is_nonnegative(sign_of_product(left, right)) ? NONNEGATIVE : ANYTHING;
    }
    if (primitive == PRIMITIVE_POW) {
        return sign_of_product(left, POSITIVE);
    }
    if (primitive == PRIMITIVE_MAX) {
        return greater(left, right);
    }
    return primitive == PRIMITIVE_MIN ? negated(greater(negated(left), negated(right))) : ANYTHING;
}

static Range range_of_unary(Primitive primitive, Range operand) {
    if (primitive == PRIMITIVE_EXP || primitive == PRIMITIVE_SOFTPLUS) {
        return POSITIVE;
    }
    if (primitive == PRIMITIVE_SQRT || primitive == PRIMITIVE_SQUARE ||
        primitive == PRIMITIVE_ABS || primitive == PRIMITIVE_RELU) {
        return range_is_positive(operand) ? POSITIVE : NONNEGATIVE;
    }
    if (primitive == PRIMITIVE_SIGMOID) {
        return OPEN_UNIT;
    }
    if (primitive == PRIMITIVE_REAL_OF_BOOL || primitive == PRIMITIVE_INT_OF_BOOL) {
        return CLOSED_UNIT;
    }
    if (primitive == PRIMITIVE_NEGATE) {
        return negated(operand);
    }
    return primitive == PRIMITIVE_REAL ? operand : ANYTHING;
}

static Range range_of_application(const Ranges *ranges, const IrExpression *application) {
    IrExpressions operands = application->operands;
    Range last = range_of(ranges, operands.items[operands.count - 1]);
    if (operands.count == 1) {
        return range_of_unary(application->primitive, last);
    }
    Range before = range_of(ranges, operands.items[operands.count - 2]);
    if (application->primitive == PRIMITIVE_SELECT) {
        return either(before, last);
    }
    return range_of_binary(application->primitive, before, last);
}

static Range range_of_constant(const IrExpression *constant) {
    RangeEnd end = {0};
    ir_is_constant(constant, &end.bound);
    return (Range){end, end};
}

Range range_of(const Ranges *ranges, const IrExpression *expression) {
    switch (expression->kind) {
    case IR_CONSTANT:
        return range_of_constant(expression);
    case IR_INDEX: {
        int64_t size = expression->index->axis->size;
        return (Range){NONNEGATIVE.lower, {size > 0 ? (double)(size - 1) : INFINITY, false}};
    }
    case IR_READ:
        return ranges->variables[expression->variable->id].range;
    case IR_APPLY:
        return range_of_application(ranges, expression);
    case IR_REDUCE:
        // Every axis has an entry, and every reduction keeps a sign that all its entries share.
        return sign_of_product(range_of(ranges, expression->operands.items[0]), POSITIVE);
    case IR_ARRAY:
        return range_of(ranges, expression->operands.items[0]);
    case IR_LAW:
    case IR_MEASURE:
        break;
    }
    return ANYTHING;
}

// Whether the value, as the last of the indices runs, is one whole row of a simplex variable.
static bool is_simplex_row(const Ranges *ranges, const IrExpression *value, IrIndices indices) {
    if (indices.count == 0 || value->kind != IR_READ ||
        !ranges->variables[value->variable->id].is_simplex) {
        return false;
    }
    const IrIndex *index = indices.items[indices.count - 1];
    size_t last = value->operands.count - 1;
    for (size_t i = 0; i < last; i++) {
        if (ir_reads_index(value->operands.items[i], index)) {
            return false;
        }
    }
    const IrExpression *subscript = value->operands.items[last];
    return ir_is_position(subscript, index) &&
           qiec_axis_same_extent(index->axis, value->variable->shape.items[last]);
}

bool range_is_simplex(const Ranges *ranges, const IrExpression *array) {
    return array->kind == IR_ARRAY &&
           is_simplex_row(ranges, array->operands.items[0], array->indices);
}

bool range_end_of_formula(const char *formula, bool open, RangeEnd *end) {
    char *rest = NULL;
    *end = (RangeEnd){formula == NULL ? NAN : strtod(formula, &rest), open};
    return rest != NULL && rest != formula && *rest == '\0';
}

const IrVariable *observed_input(Arena *arena, const IrStatement *statement) {
    if (statement->kind != IR_OBSERVE) {
        return NULL;
    }
    IrIndices indices =
        ir_indices_join(arena, statement->indices, ir_array_indices(statement->value));
    const IrVariable *variable = ir_whole_read(ir_array_body(statement->value), indices);
    return variable != NULL && variable->origin == ORIGIN_INPUT ? variable : NULL;
}

static VariableRange range_of_support(const Ranges *ranges, IrSupport support, bool open) {
    if (support.kind == SUPPORT_SIMPLEX) {
        return (VariableRange){{POSITIVE.lower, CLOSED_UNIT.upper}, true};
    }
    Range range = ANYTHING;
    if (support.lower != NULL) {
        range.lower = range_of(ranges, support.lower).lower;
        range.lower.open |= open;
    }
    if (support.upper != NULL) {
        range.upper = range_of(ranges, support.upper).upper;
        range.upper.open |= open;
    }
    return (VariableRange){.range = range};
}

// An input's bounds are closed. Data on an open end of the support that it is observed under is
// impossible too, so that end is opened.
static void open_observed_ends(Arena *arena, Ranges *ranges, const IrStatement *observation) {
    const IrVariable *input = observed_input(arena, observation);
    if (input == NULL) {
        return;
    }
    Range *range = &ranges->variables[input->id].range;
    Support support = observation->law->family->support;
    RangeEnd end;
    if (range_end_of_formula(support.lower, support.lower_open, &end)) {
        range->lower.open |= end.open && end.bound == range->lower.bound;
    }
    if (range_end_of_formula(support.upper, support.upper_open, &end)) {
        range->upper.open |= end.open && end.bound == range->upper.bound;
    }
}

static Range range_of_any(const Ranges *ranges, IrExpressions values) {
    Range range = range_of(ranges, values.items[0]);
    for (size_t i = 1; i < values.count; i++) {
        range = either(range, range_of(ranges, values.items[i]));
    }
    return range;
}

static VariableRange range_of_transform(const Ranges *ranges, const IrStatement *statement) {
    Range entries = range_of_any(ranges, statement->values);
    if (statement->primitive == PRIMITIVE_SOFTMAX) {
        return range_of_support(ranges, (IrSupport){.kind = SUPPORT_SIMPLEX}, true);
    }
    if (statement->primitive == PRIMITIVE_CUMSUM) {
        return (VariableRange){.range = sign_of_product(entries, POSITIVE)};
    }
    bool moves = statement->primitive == PRIMITIVE_SORT || statement->primitive == PRIMITIVE_CONCAT;
    return (VariableRange){.range = moves ? entries : ANYTHING};
}

static VariableRange range_of_stack(const Ranges *ranges, const IrStatement *statement) {
    Range range = range_of_any(ranges, statement->values);
    double total = 0;
    for (size_t i = 0; i < statement->values.count; i++) {
        const IrExpression *value = statement->values.items[i];
        total += value->kind == IR_CONSTANT ? range_of_constant(value).lower.bound : NAN;
    }
    bool is_row = statement->variable->shape.rank == 1;
    return (VariableRange){range, is_row && range_is_positive(range) && total == 1};
}

static void find_in_block(Ranges *ranges, const IrBlock *block) {
    VECTOR_EACH (statement, block) {
        VariableRange found = {.range = ANYTHING};
        switch (statement->kind) {
        case IR_DEFINE:
            found.range = range_of(ranges, statement->value);
            found.is_simplex = is_simplex_row(ranges, statement->value, statement->indices);
            break;
        case IR_STACK:
            found = range_of_stack(ranges, statement);
            break;
        case IR_TRANSFORM:
            found = range_of_transform(ranges, statement);
            break;
        case IR_SAMPLE:
            // A continuous latent lands on a bound with probability 0.
            found = range_of_support(ranges, statement->support,
                                     statement->variable->element == ELEMENT_REAL);
            break;
        case IR_SCATTER:
        case IR_FOLD:
            break;
        case IR_OBSERVE:
        case IR_SCORE:
            continue;
        }
        ranges->variables[statement->variable->id] = found;
        find_in_block(ranges, &statement->body);
    }
}

Ranges ranges_find(Arena *arena, const IrModel *model) {
    Ranges ranges = {ARENA_ARRAY(arena, VariableRange, model->variable_count)};
    VECTOR_EACH (extent, &model->extents) {
        ranges.variables[extent->variable->id].range = (Range){{1, false}, ANYTHING.upper};
    }
    VECTOR_EACH (input, &model->inputs) {
        ranges.variables[input->variable->id] = range_of_support(&ranges, input->support, false);
    }
    VECTOR_EACH (statement, &model->body) {
        open_observed_ends(arena, &ranges, statement);
    }
    find_in_block(&ranges, &model->body);
    return ranges;
}
