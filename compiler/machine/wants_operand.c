// What an operation wants of an operand, given what is wanted of its result.
#include <math.h>

#include "machine/wants.h"

Want want_between(double lower, double upper) {
    return (Want){.range = {lower, upper}};
}

Interval interval_narrow(Interval first, Interval second) {
    Interval common = {fmax(first.lower, second.lower), fmin(first.upper, second.upper)};
    return common.lower <= common.upper ? common : first;
}

bool want_read_literal(const QiecValue *value, double *number) {
    if (value->kind != VALUE_LITERAL || !qiec_element_is_number(value->type->element)) {
        return false;
    }
    *number =
        value->type->element == ELEMENT_INT ? (double)value->literal.integer : value->literal.real;
    return true;
}

// The range of x for which x * factor + shift is in the range.
static Want before_scaling(Interval range, double factor, double shift) {
    double first = (range.lower - shift) / factor;
    double second = (range.upper - shift) / factor;
    return factor == 0 ? WANT_ANY : want_between(fmin(first, second), fmax(first, second));
}

// Inverts `+`, `-`, `*` or `/`, whose other operand is that number.
static Want before_arithmetic(Primitive primitive, size_t position, double other, Interval range) {
    if (primitive == PRIMITIVE_ADD || primitive == PRIMITIVE_SUBTRACT) {
        double sign = primitive == PRIMITIVE_SUBTRACT ? -1 : 1;
        return position == 0 ? before_scaling(range, 1, sign * other)
                             : before_scaling(range, sign, other);
    }
    return before_scaling(range, primitive == PRIMITIVE_DIVIDE ? 1 / other : other, 0);
}

static bool is_arithmetic(Primitive primitive) {
    return primitive == PRIMITIVE_ADD || primitive == PRIMITIVE_SUBTRACT ||
           primitive == PRIMITIVE_MULTIPLY || primitive == PRIMITIVE_DIVIDE;
}

// What the operand must meet, whatever the others are. False if nothing is known for certain.
static bool find_need(const QiecValue *value, size_t position, Want want, Want *need) {
    // An empty entry is none, as no domain is a single point.
    static const Want DOMAINS[PRIMITIVE_COUNT] = {
        [PRIMITIVE_LOG] = {{0, INFINITY}},
        [PRIMITIVE_LOG1P] = {{-1, INFINITY}},
        [PRIMITIVE_LOG2] = {{0, INFINITY}},
        [PRIMITIVE_LOG10] = {{0, INFINITY}},
        [PRIMITIVE_SQRT] = {{0, INFINITY}},
        [PRIMITIVE_RSQRT] = {{0, INFINITY}},
        [PRIMITIVE_RECIPROCAL] = {{0, INFINITY}},
        [PRIMITIVE_ASIN] = {{-1, 1}},
        [PRIMITIVE_ACOS] = {{-1, 1}},
        [PRIMITIVE_ACOSH] = {{1, INFINITY}},
        [PRIMITIVE_ATANH] = {{-1, 1}},
        [PRIMITIVE_ERFINV] = {{-1, 1}},
        [PRIMITIVE_LGAMMA] = {{0, INFINITY}},
        [PRIMITIVE_DIGAMMA] = {{0, INFINITY}},
        [PRIMITIVE_LOG1MEXP] = {{-INFINITY, 0}},
        [PRIMITIVE_LOG_PROBABILITY] = {{0, 1}},
        [PRIMITIVE_POSITIVE_PARAMETER] = {{0, INFINITY}},
        [PRIMITIVE_OBSERVATION_WEIGHT] = {{0, INFINITY}},
        [PRIMITIVE_OBSERVATION_STATUS] = {{-1, 2}},
        [PRIMITIVE_NORMALIZE] = {{0, INFINITY}},
        [PRIMITIVE_CHOLESKY] = {{-INFINITY, INFINITY}, PATTERN_POSITIVE_DEFINITE},
    };
    Primitive primitive = value->primitive;
    double other;
    if (DOMAINS[primitive].range.lower < DOMAINS[primitive].range.upper) {
        *need = DOMAINS[primitive];
    } else if (primitive == PRIMITIVE_NEGATE || primitive == PRIMITIVE_REAL) {
        *need = before_scaling(want.range, primitive == PRIMITIVE_NEGATE ? -1 : 1, 0);
    } else if ((primitive == PRIMITIVE_QUOTIENT || primitive == PRIMITIVE_REMAINDER) &&
               position == 1) {
        *need = want_between(1, INFINITY); // a range cannot leave out zero alone
    } else if (is_arithmetic(primitive) && !(primitive == PRIMITIVE_DIVIDE && position == 1) &&
               want_read_literal(value->operands.items[1 - position], &other)) {
        *need = before_arithmetic(primitive, position, other, want.range);
    } else {
        return false;
    }
    return true;
}

// Ranges that would do if the other operand met its own.
static Want guess_at_arithmetic(Primitive primitive, size_t position, Interval range) {
    bool adds = primitive == PRIMITIVE_ADD;
    if (primitive == PRIMITIVE_DIVIDE && position == 1) {
        return want_between(range.upper <= 1 ? 1 : 0, INFINITY);
    }
    if (range.lower < 0) {
        return WANT_ANY;
    }
    if (primitive == PRIMITIVE_SUBTRACT && position == 0) {
        return want_between(range.lower + 1, range.upper + 1);
    }
    if (primitive == PRIMITIVE_SUBTRACT || (!adds && range.upper < INFINITY)) {
        return want_between(0, fmin(range.upper, 1));
    }
    return want_between(0, adds ? range.upper / 2 : INFINITY);
}

static Want guess(Primitive primitive, size_t position, Want want) {
    const char *spelling = primitive_info(primitive)->spelling;
    if (is_arithmetic(primitive)) {
        return guess_at_arithmetic(primitive, position, want.range);
    }
    if (primitive == PRIMITIVE_INTERVAL_UPPER) {
        return position == 0 ? want_between(-INFINITY, 1) : want_between(1, INFINITY);
    }
    if ((primitive == PRIMITIVE_POW && position == 0) ||
        (primitive == PRIMITIVE_CUMSUM && want.pattern == PATTERN_INCREASING) ||
        (want.range.lower >= 0 && text_among(spelling, "/ % sum prod cumsum matmul"))) {
        return want_between(0, INFINITY);
    }
    bool keeps_range = text_among(spelling, "int select min max mean sort concat slice");
    return keeps_range ? (Want){.range = want.range} : WANT_ANY;
}

Want want_of_operand(const QiecValue *value, size_t position, Want want, bool guessing) {
    Want need;
    if (find_need(value, position, want, &need)) {
        return need;
    }
    return guessing ? guess(value->primitive, position, want) : WANT_ANY;
}
