// The range of each kind of expression and statement. What is not listed may be any number.
#include "ir/range.h"

#include <math.h>

#include "ir/expression.h"

static const IrRange ANYTHING = {.low = -INFINITY, .high = INFINITY};
static const IrRange NONNEGATIVE = {.low = 0, .high = INFINITY};
static const IrRange UNIT = {.low = 0, .high = 1};

static IrRange up_to_extent(double low, const QiecAxis *axis, double offset) {
    return axis->size > 0 ? (IrRange){.low = low, .high = (double)axis->size + offset}
                          : (IrRange){low, INFINITY, axis, offset};
}

// The least offset from the axis's extent that the range is known to stay within.
static double offset_from(IrRange range, const QiecAxis *axis) {
    bool shared = range.axis != NULL && qiec_axis_same_extent(range.axis, axis);
    return fmin(range.high - 1, shared ? range.offset : INFINITY);
}

bool ir_range_fits(IrRange range, const QiecAxis *axis) {
    return range.low >= 0 &&
           (axis->size > 0 ? range.high < (double)axis->size : offset_from(range, axis) < 0);
}

static IrRange either(IrRange left, IrRange right) {
    IrRange range = {fmin(left.low, right.low), fmax(left.high, right.high),
                     left.axis != NULL ? left.axis : right.axis, 0};
    if (range.axis != NULL) {
        range.offset = fmax(offset_from(left, range.axis), offset_from(right, range.axis));
    }
    return range;
}

static IrRange greater(IrRange left, IrRange right) {
    IrRange range = either(left, right);
    range.low = fmax(left.low, right.low);
    return range;
}

static IrRange lesser(IrRange left, IrRange right) {
    IrRange range = either(left, right);
    range.high = fmin(left.high, right.high);
    if (range.axis != NULL) {
        range.offset = fmin(offset_from(left, range.axis), offset_from(right, range.axis));
    }
    return range;
}

static IrRange negated(IrRange range) {
    return (IrRange){.low = -range.high, .high = -range.low};
}

// `fmin` and `fmax` turn the NaN of opposite infinities into no bound.
static IrRange sum(IrRange left, IrRange right) {
    IrRange tied = left.axis != NULL ? left : right;
    IrRange other = left.axis != NULL ? right : left;
    return (IrRange){fmax(left.low + right.low, -INFINITY), fmin(left.high + right.high, INFINITY),
                     tied.axis, tied.offset + other.high};
}

static double times(double left, double right) {
    return left == 0 || right == 0 ? 0 : left * right;
}

static IrRange product(IrRange left, IrRange right) {
    double ends[] = {times(left.low, right.low), times(left.low, right.high),
                     times(left.high, right.low), times(left.high, right.high)};
    return (IrRange){.low = fmin(fmin(ends[0], ends[1]), fmin(ends[2], ends[3])),
                     .high = fmax(fmax(ends[0], ends[1]), fmax(ends[2], ends[3]))};
}

static IrRange quotient(IrRange dividend, IrRange divisor) {
    if (dividend.low < 0 || divisor.low < 1) {
        return ANYTHING;
    }
    dividend.high = floor(dividend.high / divisor.low);
    dividend.low = 0;
    return dividend;
}

static IrRange remainder_of(IrRange dividend, IrRange divisor) {
    if (dividend.low < 0 || divisor.low < 1) {
        return ANYTHING;
    }
    return (IrRange){0, fmin(dividend.high, divisor.high - 1), divisor.axis, divisor.offset - 1};
}

static IrRange application(const IrRanges *ranges, const IrExpression *expression) {
    IrExpressions operands = expression->operands;
    size_t skipped = expression->primitive == PRIMITIVE_SELECT ? 1 : 0;
    IrRange x = ir_range(ranges, operands.items[skipped]);
    IrRange y = operands.count > 1 ? ir_range(ranges, operands.items[skipped + 1]) : ANYTHING;
    switch (expression->primitive) {
    case PRIMITIVE_ADD:
        return sum(x, y);
    case PRIMITIVE_SUBTRACT:
        return sum(x, negated(y));
    case PRIMITIVE_NEGATE:
        return negated(x);
    case PRIMITIVE_MULTIPLY:
        return product(x, y);
    case PRIMITIVE_DIVIDE:
        return x.low >= 0 && y.low >= 0 ? NONNEGATIVE : ANYTHING;
    case PRIMITIVE_QUOTIENT:
        return quotient(x, y);
    case PRIMITIVE_REMAINDER:
        return remainder_of(x, y);
    case PRIMITIVE_SELECT:
        return either(x, y);
    case PRIMITIVE_MIN:
        return lesser(x, y);
    case PRIMITIVE_MAX:
        return greater(x, y);
    case PRIMITIVE_ABS:
        return greater(either(x, negated(x)), (IrRange){0});
    case PRIMITIVE_REAL:
    case PRIMITIVE_REAL_OF_BOOL:
    case PRIMITIVE_INT_OF_BOOL:
        return x;
    case PRIMITIVE_SIGMOID:
        return UNIT;
    case PRIMITIVE_EXP:
    case PRIMITIVE_SQRT:
    case PRIMITIVE_RSQRT:
    case PRIMITIVE_SQUARE:
    case PRIMITIVE_SOFTPLUS:
    case PRIMITIVE_RELU:
    case PRIMITIVE_POSITIVE_PARAMETER:
        return NONNEGATIVE;
    case PRIMITIVE_POW:
    case PRIMITIVE_RECIPROCAL:
        return x.low >= 0 ? NONNEGATIVE : ANYTHING;
    default:
        return ANYTHING;
    }
}

static IrRange reduction(const IrRanges *ranges, const IrExpression *expression) {
    IrRange entry = ir_range(ranges, expression->operands.items[0]);
    Primitive primitive = expression->primitive;
    if (primitive == PRIMITIVE_LEAST || primitive == PRIMITIVE_GREATEST ||
        primitive == PRIMITIVE_MEAN) {
        return entry;
    }
    return entry.low >= 0 ? NONNEGATIVE : ANYTHING;
}

IrRange ir_range(const IrRanges *ranges, const IrExpression *expression) {
    double number;
    if (ir_is_constant(expression, &number)) {
        return isnan(number) ? ANYTHING : (IrRange){.low = number, .high = number};
    }
    if (expression->element == ELEMENT_BOOL) {
        return UNIT;
    }
    switch (expression->kind) {
    case IR_INDEX:
        return up_to_extent(0, expression->index->axis, -1);
    case IR_READ:
        if (expression->variable->origin == ORIGIN_EXTENT) {
            const char *binder = expression->variable->name;
            return up_to_extent(1, ARENA_MAKE(ranges->arena, QiecAxis, .binder = binder), 0);
        }
        return expression->variable->id < ranges->count
                   ? ranges->by_variable[expression->variable->id]
                   : ANYTHING;
    case IR_APPLY:
        return application(ranges, expression);
    case IR_REDUCE:
        return reduction(ranges, expression);
    case IR_ARRAY:
        return ir_range(ranges, ir_array_body(expression));
    case IR_CONSTANT:
    case IR_LAW:
    case IR_MEASURE:
        break;
    }
    return ANYTHING;
}

static IrRange support_range(const IrRanges *ranges, IrSupport support) {
    if (support.kind == SUPPORT_SIMPLEX) {
        return UNIT;
    }
    IrRange range = support.upper != NULL ? ir_range(ranges, support.upper) : ANYTHING;
    range.low = support.lower != NULL ? ir_range(ranges, support.lower).low : -INFINITY;
    return range;
}

static IrRange any_of(const IrRanges *ranges, IrExpressions values) {
    IrRange range = ir_range(ranges, values.items[0]);
    for (size_t i = 1; i < values.count; i++) {
        range = either(range, ir_range(ranges, values.items[i]));
    }
    return range;
}

static IrRange statement_range(const IrRanges *ranges, const IrStatement *statement) {
    switch (statement->kind) {
    case IR_DEFINE:
        return ir_range(ranges, statement->value);
    case IR_STACK:
        return any_of(ranges, statement->values);
    case IR_TRANSFORM:
        if (statement->primitive == PRIMITIVE_CONCAT || statement->primitive == PRIMITIVE_SORT) {
            return any_of(ranges, statement->values);
        }
        return statement->primitive == PRIMITIVE_SOFTMAX ? UNIT : ANYTHING;
    case IR_SAMPLE:
        return support_range(ranges, statement->support);
    case IR_SCATTER:
    case IR_FOLD:
    case IR_OBSERVE:
    case IR_SCORE:
        break;
    }
    return ANYTHING;
}

static void learn_block(IrRanges *ranges, const IrBlock *block) {
    VECTOR_EACH (statement, block) {
        if (statement->variable != NULL) {
            ranges->by_variable[statement->variable->id] = statement_range(ranges, statement);
        }
        learn_block(ranges, &statement->body);
    }
}

IrRanges ir_ranges_find(Arena *arena, const IrModel *model) {
    IrRanges ranges = {arena, ARENA_ARRAY(arena, IrRange, model->variable_count),
                       model->variable_count};
    VECTOR_EACH (input, &model->inputs) {
        ranges.by_variable[input->variable->id] = support_range(&ranges, input->support);
    }
    learn_block(&ranges, &model->body);
    return ranges;
}
