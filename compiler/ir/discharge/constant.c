// Arithmetic at compile time. It has only the operations that every platform rounds alike, so that
// an output does not depend on where it was made. One that fails is left for the model to meet.
#include <math.h>
#include <string.h>

#include "base/limits.h"
#include "ir/discharge/discharger.h"

static const Known *constant(Discharger *work, QiecElement element, QiecLiteral literal) {
    return known_code(work, qiec_literal(&work->builder, work->span, element, literal));
}

static const Known *integer(Discharger *work, int64_t number) {
    return constant(work, ELEMENT_INT, (QiecLiteral){.integer = number});
}

static const Known *real(Discharger *work, double number) {
    return isnan(number) ? NULL : constant(work, ELEMENT_REAL, (QiecLiteral){.real = number});
}

static bool order_satisfies(int order, Primitive comparison) {
    switch (comparison) {
    case PRIMITIVE_LESS:
        return order < 0;
    case PRIMITIVE_LESS_EQUAL:
        return order <= 0;
    case PRIMITIVE_GREATER:
        return order > 0;
    case PRIMITIVE_GREATER_EQUAL:
        return order >= 0;
    case PRIMITIVE_EQUAL:
        return order == 0;
    default:
        return order != 0;
    }
}

static const Known *compare(Discharger *work, Primitive primitive, QiecElement element,
                            QiecLiteral x, QiecLiteral y) {
    if (element == ELEMENT_REAL && (isnan(x.real) || isnan(y.real))) {
        return NULL;
    }
    int order = element == ELEMENT_STRING ? strcmp(x.string, y.string)
                : element == ELEMENT_REAL ? (x.real > y.real) - (x.real < y.real)
                : element == ELEMENT_INT  ? (x.integer > y.integer) - (x.integer < y.integer)
                                          : x.boolean - y.boolean;
    return known_truth(work, order_satisfies(order, primitive));
}

static const Known *of_integers(Discharger *work, Primitive primitive, int64_t x, int64_t y) {
    int64_t result = 0;
    bool divides = y != 0 && (y != -1 || x != INT64_MIN);
    switch (primitive) {
    case PRIMITIVE_ADD:
        return __builtin_add_overflow(x, y, &result) ? NULL : integer(work, result);
    case PRIMITIVE_SUBTRACT:
        return __builtin_sub_overflow(x, y, &result) ? NULL : integer(work, result);
    case PRIMITIVE_MULTIPLY:
        return __builtin_mul_overflow(x, y, &result) ? NULL : integer(work, result);
    case PRIMITIVE_QUOTIENT:
        return divides ? integer(work, x / y) : NULL;
    case PRIMITIVE_REMAINDER:
        return divides ? integer(work, x % y) : NULL;
    case PRIMITIVE_NEGATE:
        return x != INT64_MIN ? integer(work, -x) : NULL;
    case PRIMITIVE_ABS:
        return x != INT64_MIN ? integer(work, x < 0 ? -x : x) : NULL;
    case PRIMITIVE_MIN:
        return integer(work, x < y ? x : y);
    case PRIMITIVE_MAX:
        return integer(work, x > y ? x : y);
    case PRIMITIVE_REAL:
        return real(work, (double)x);
    default:
        return NULL;
    }
}

static const Known *of_reals(Discharger *work, Primitive primitive, double x, double y) {
    switch (primitive) {
    case PRIMITIVE_ADD:
        return real(work, x + y);
    case PRIMITIVE_SUBTRACT:
        return real(work, x - y);
    case PRIMITIVE_MULTIPLY:
        return real(work, x * y);
    case PRIMITIVE_DIVIDE:
        return y != 0 ? real(work, x / y) : NULL;
    case PRIMITIVE_NEGATE:
        return real(work, -x);
    case PRIMITIVE_ABS:
        return real(work, fabs(x));
    case PRIMITIVE_MIN:
        return real(work, fmin(x, y));
    case PRIMITIVE_MAX:
        return real(work, fmax(x, y));
    case PRIMITIVE_SQUARE:
        return real(work, x * x);
    case PRIMITIVE_SQRT:
        return real(work, sqrt(x));
    case PRIMITIVE_FLOOR:
        return real(work, floor(x));
    case PRIMITIVE_CEIL:
        return real(work, ceil(x));
    case PRIMITIVE_TRUNC:
        return real(work, trunc(x));
    case PRIMITIVE_INT:
        return x >= -0x1p63 && x < 0x1p63 ? integer(work, (int64_t)x) : NULL;
    case PRIMITIVE_WEIGHT:
        return constant(work, ELEMENT_LOG_WEIGHT, (QiecLiteral){.real = x});
    case PRIMITIVE_WEIGHT_VALUE:
        return real(work, x);
    default:
        return NULL;
    }
}

static const Known *of_truth(Discharger *work, Primitive primitive, bool x) {
    return primitive == PRIMITIVE_NOT            ? known_truth(work, !x)
           : primitive == PRIMITIVE_REAL_OF_BOOL ? real(work, x)
           : primitive == PRIMITIVE_INT_OF_BOOL  ? integer(work, x)
                                                 : NULL;
}

static const Known *join(Discharger *work, const char *x, const char *y) {
    if (strlen(x) + strlen(y) > LIMIT_JOINED_BYTES) {
        return NULL;
    }
    return constant(work, ELEMENT_STRING,
                    (QiecLiteral){.string = text_format(work->builder.arena, "%s%s", x, y)});
}

// One constant settles these, unless the result takes its shape from an operand that is dropped.
static const Known *decide(Primitive primitive, Knowns operands) {
    const Known *first = operands.items[0];
    const Known *last = operands.items[operands.count - 1];
    const Known *kept = NULL;
    const Known *dropped = NULL;
    if (primitive == PRIMITIVE_SELECT && known_is_constant(first)) {
        kept = operands.items[first->code->literal.boolean ? 1 : 2];
        dropped = operands.items[first->code->literal.boolean ? 2 : 1];
    } else if (primitive != PRIMITIVE_SELECT &&
               (known_is_constant(first) || known_is_constant(last))) {
        const Known *fixed = known_is_constant(first) ? first : last;
        const Known *other = known_is_constant(first) ? last : first;
        bool is_neutral = fixed->code->literal.boolean == (primitive == PRIMITIVE_AND);
        kept = is_neutral ? other : fixed;
        dropped = is_neutral ? fixed : other;
    }
    return kept != NULL && kept->type->shape.rank >= dropped->type->shape.rank ? kept : NULL;
}

const Known *constant_fold(Discharger *work, Primitive primitive, Knowns operands) {
    if (primitive == PRIMITIVE_SELECT || primitive == PRIMITIVE_AND || primitive == PRIMITIVE_OR) {
        return decide(primitive, operands);
    }
    const Known *first = operands.items[0];
    const Known *last = operands.items[operands.count - 1];
    if (operands.count > 2 || !known_is_constant(first) || !known_is_constant(last)) {
        return NULL;
    }
    QiecLiteral x = first->code->literal;
    QiecLiteral y = last->code->literal;
    QiecElement element = first->type->element;
    if (primitive >= PRIMITIVE_LESS && primitive <= PRIMITIVE_NOT_EQUAL) {
        return compare(work, primitive, element, x, y);
    }
    return element == ELEMENT_BOOL     ? of_truth(work, primitive, x.boolean)
           : element == ELEMENT_INT    ? of_integers(work, primitive, x.integer, y.integer)
           : element == ELEMENT_STRING ? join(work, x.string, y.string)
                                       : of_reals(work, primitive, x.real, y.real);
}
