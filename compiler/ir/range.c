// The range of each kind of expression and statement. What is not listed may be any number.
#include "ir/range.h"

#include <math.h>

#include "ir/expression.h"

static const IrRange ANYTHING = {.low = -INFINITY, .high = INFINITY};
static const IrRange NONNEGATIVE = {.low = 0, .high = INFINITY};
static const IrRange POSITIVE = {.low = 0, .high = INFINITY, .low_open = true};
static const IrRange UNIT = {.low = 0, .high = 1};
static const IrRange SHARE = {.low = 0, .high = 1, .low_open = true};
static const IrRange OPEN_UNIT = {.low = 0, .high = 1, .low_open = true, .high_open = true};

bool ir_range_is_above(IrRange range, double bound, bool strictly) {
    return range.low > bound || (range.low == bound && (range.low_open || !strictly));
}

bool ir_range_is_below(IrRange range, double bound, bool strictly) {
    return range.high < bound || (range.high == bound && (range.high_open || !strictly));
}

static bool is_positive(IrRange range) {
    return ir_range_is_above(range, 0, true);
}

// For an operation that keeps positive operands positive, and no others negative.
static IrRange sign_of(IrRange range) {
    return is_positive(range) ? POSITIVE : range.low >= 0 ? NONNEGATIVE : ANYTHING;
}

static IrRange up_to_extent(double low, const QiecAxis *axis, double offset) {
    return axis->size > 0 ? (IrRange){.low = low, .high = (double)axis->size + offset}
                          : (IrRange){.low = low, .high = INFINITY, .axis = axis, .offset = offset};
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
    IrRange range = {.low = fmin(left.low, right.low),
                     .high = fmax(left.high, right.high),
                     .axis = left.axis != NULL ? left.axis : right.axis};
    range.low_open =
        ir_range_is_above(left, range.low, true) && ir_range_is_above(right, range.low, true);
    range.high_open =
        ir_range_is_below(left, range.high, true) && ir_range_is_below(right, range.high, true);
    if (range.axis != NULL) {
        range.offset = fmax(offset_from(left, range.axis), offset_from(right, range.axis));
    }
    return range;
}

static IrRange greater(IrRange left, IrRange right) {
    IrRange range = either(left, right);
    range.low = fmax(left.low, right.low);
    range.low_open =
        ir_range_is_above(left, range.low, true) || ir_range_is_above(right, range.low, true);
    return range;
}

static IrRange lesser(IrRange left, IrRange right) {
    IrRange range = either(left, right);
    range.high = fmin(left.high, right.high);
    range.high_open =
        ir_range_is_below(left, range.high, true) || ir_range_is_below(right, range.high, true);
    if (range.axis != NULL) {
        range.offset = fmin(offset_from(left, range.axis), offset_from(right, range.axis));
    }
    return range;
}

static IrRange negated(IrRange range) {
    return (IrRange){.low = -range.high,
                     .high = -range.low,
                     .low_open = range.high_open,
                     .high_open = range.low_open};
}

// `fmin` and `fmax` turn the NaN of opposite infinities into no bound.
static IrRange sum(IrRange left, IrRange right) {
    IrRange tied = left.axis != NULL ? left : right;
    IrRange other = left.axis != NULL ? right : left;
    return (IrRange){fmax(left.low + right.low, -INFINITY),
                     fmin(left.high + right.high, INFINITY),
                     tied.axis,
                     tied.offset + other.high,
                     left.low_open || right.low_open,
                     left.high_open || right.high_open};
}

static double times(double left, double right) {
    return left == 0 || right == 0 ? 0 : left * right;
}

static IrRange product(IrRange left, IrRange right) {
    double ends[] = {times(left.low, right.low), times(left.low, right.high),
                     times(left.high, right.low), times(left.high, right.high)};
    bool positive = is_positive(left) && is_positive(right);
    bool grows = left.low >= 0 && right.low >= 0 && left.high > 0 && right.high > 0;
    return (IrRange){.low = fmin(fmin(ends[0], ends[1]), fmin(ends[2], ends[3])),
                     .high = fmax(fmax(ends[0], ends[1]), fmax(ends[2], ends[3])),
                     .low_open = positive && ends[0] == 0,
                     .high_open = grows && (left.high_open || right.high_open)};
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
    return (IrRange){.low = 0,
                     .high = fmin(dividend.high, divisor.high - 1),
                     .axis = divisor.axis,
                     .offset = divisor.offset - 1};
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
        return sign_of(either(x, y));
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
        return OPEN_UNIT;
    case PRIMITIVE_EXP:
    case PRIMITIVE_SOFTPLUS:
    case PRIMITIVE_POSITIVE_PARAMETER:
        return POSITIVE;
    case PRIMITIVE_LOG:
        return x.high == 0 ? (IrRange){.low = -INFINITY, .high = -INFINITY} : ANYTHING;
    case PRIMITIVE_SQRT:
    case PRIMITIVE_RSQRT:
    case PRIMITIVE_SQUARE:
    case PRIMITIVE_RELU:
        return is_positive(x) ? POSITIVE : NONNEGATIVE;
    case PRIMITIVE_POW:
    case PRIMITIVE_RECIPROCAL:
        return sign_of(x);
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
    return sign_of(entry);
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
        return up_to_extent(ranges->index_base, expression->index->axis, ranges->index_base - 1);
    case IR_READ:
        if (expression->variable->origin == ORIGIN_EXTENT) {
            const char *binder = expression->variable->name;
            return up_to_extent(1, ARENA_MAKE(ranges->arena, QiecAxis, .binder = binder), 0);
        }
        return expression->variable->id < ranges->count
                   ? ranges->by_variable[expression->variable->id]
                   : ANYTHING;
    case IR_APPLY:
        if (ranges->index_base == 0 && ir_running_index(expression) != NULL) {
            return up_to_extent(0, ir_running_index(expression)->axis, -1);
        }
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

// A continuous latent is `open`: it lands on a bound with probability 0.
static IrRange support_range(const IrRanges *ranges, IrSupport support, bool open) {
    if (support.kind == SUPPORT_SIMPLEX) {
        return open ? SHARE : UNIT;
    }
    IrRange range = support.upper != NULL ? ir_range(ranges, support.upper) : ANYTHING;
    range.low = support.lower != NULL ? ir_range(ranges, support.lower).low : -INFINITY;
    range.low_open = range.high_open = open;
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
    case IR_KEEP:
        return ir_range(ranges, statement->value);
    case IR_STACK:
        return any_of(ranges, statement->values);
    case IR_TRANSFORM:
        if (statement->primitive == PRIMITIVE_CONCAT || statement->primitive == PRIMITIVE_SORT) {
            return any_of(ranges, statement->values);
        }
        if (statement->primitive == PRIMITIVE_CUMSUM) {
            return sign_of(any_of(ranges, statement->values));
        }
        return statement->primitive == PRIMITIVE_SOFTMAX ? SHARE : ANYTHING;
    case IR_DRAW:
        return support_range(ranges, statement->support, false);
    case IR_SAMPLE:
        return support_range(ranges, statement->support,
                             statement->variable->element == ELEMENT_REAL);
    case IR_SCATTER:
    case IR_FOLD:
    case IR_CALL:
    case IR_BRANCH:
    case IR_OBSERVE:
    case IR_SCORE:
    case IR_NOTE:
        break;
    }
    return ANYTHING;
}

// A scan's state is anything while its body is read, and then is its first or some next.
static void learn(IrRanges *ranges, const IrStatement *statement) {
    IrRange first = statement->is_scan ? ranges->by_variable[statement->variable->id] : ANYTHING;
    if (statement->variable != NULL) {
        ranges->by_variable[statement->variable->id] = statement_range(ranges, statement);
        ranges->is_simplex[statement->variable->id] = ir_gives_simplex(ranges, statement);
    }
    VECTOR_EACH (inner, &statement->body) {
        learn(ranges, inner);
    }
    if (statement->is_scan) {
        ranges->by_variable[statement->variable->id] =
            either(first, ranges->by_variable[statement->next->id]);
    }
}

static void make_room(IrRanges *ranges, size_t count) {
    if (ranges->by_variable != NULL && count <= ranges->capacity) {
        return;
    }
    IrRanges old = *ranges;
    ranges->capacity = count + old.capacity;
    ranges->by_variable = ARENA_ARRAY(old.arena, IrRange, ranges->capacity);
    ranges->is_simplex = ARENA_ARRAY(old.arena, bool, ranges->capacity);
    for (size_t id = 0; id < old.count; id++) {
        ranges->by_variable[id] = old.by_variable[id];
        ranges->is_simplex[id] = old.is_simplex[id];
    }
}

void ir_ranges_update(IrRanges *ranges, const IrModel *model) {
    bool is_first = ranges->count == 0;
    make_room(ranges, model->variable_count);
    while (ranges->count < model->variable_count) {
        ranges->by_variable[ranges->count++] = ANYTHING;
    }
    for (size_t i = 0; is_first && i < model->inputs.count; i++) {
        const IrInput *input = &model->inputs.items[i];
        IrRange range = support_range(ranges, input->support, false);
        range.low_open |= input->low_open && input->support.lower != NULL;
        range.high_open |= input->high_open && input->support.upper != NULL;
        ranges->by_variable[input->variable->id] = range;
        ranges->is_simplex[input->variable->id] = input->is_simplex;
    }
    while (ranges->statement_count < model->body.count) {
        learn(ranges, &model->body.items[ranges->statement_count++]);
    }
}

void ir_ranges_learn(IrRanges *ranges, const IrModel *model, const IrStatement *statement) {
    ir_ranges_update(ranges, model);
    learn(ranges, statement);
}

IrRanges ir_ranges_find(Arena *arena, const IrModel *model) {
    IrRanges ranges = {.arena = arena, .index_base = model->index_base};
    ir_ranges_update(&ranges, model);
    return ranges;
}
