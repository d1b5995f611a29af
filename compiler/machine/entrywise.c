// The primitives that work entry by entry, and the ways in which they fail. functions.c has those
// from Reals to a Real.
#include <math.h>
#include <string.h>

#include "machine/evaluate.h"
#include "machine/functions.h"
#include "machine/json.h"

enum { MOST_OPERANDS = 3 };

// One primitive at one position.
typedef struct {
    Evaluator *evaluator;
    Primitive primitive;
    const RealFunction *function;
    QiecElement element; // of the last operand
    size_t count;
    Entry operands[MOST_OPERANDS];
    Entry result;
} Operation;

// Gives NULL, or else what completes "`+` ...".
typedef const char *Rule(Operation *operation);

static const char DIVIDES_BY_ZERO[] = "divides by zero";
static const char OVERFLOWS[] = "overflows a 64-bit Int";

static const char *judge_real(const Operation *operation) {
    const RealFunction *function = operation->function;
    Primitive primitive = operation->primitive;
    bool divides = primitive == PRIMITIVE_DIVIDE || primitive == PRIMITIVE_RECIPROCAL ||
                   primitive == PRIMITIVE_RSQRT;
    if (divides && operation->operands[operation->count - 1].real == 0) {
        return DIVIDES_BY_ZERO;
    }
    if (!isnan(operation->result.real)) {
        return NULL;
    }
    if (function->guard != NULL) {
        return text_format(operation->evaluator->arena, "needs %s", function->guard);
    }
    for (size_t i = 0; i < operation->count; i++) {
        if (isnan(operation->operands[i].real)) {
            return NULL;
        }
    }
    return "has no value";
}

static const char *apply_real_function(Operation *operation) {
    const RealFunction *function = operation->function;
    const Entry *x = operation->operands;
    if (function->unary != NULL) {
        operation->result.real = function->unary(x[0].real);
    } else if (function->binary != NULL) {
        operation->result.real = function->binary(x[0].real, x[1].real);
    } else {
        operation->result.real = function->ternary(x[0].real, x[1].real, x[2].real);
    }
    bool sound = isfinite(operation->result.real) || operation->evaluator->lenient;
    return sound ? NULL : judge_real(operation);
}

static const char *calculate(Operation *operation) {
    int64_t left = operation->operands[0].integer;
    int64_t right = operation->operands[1].integer;
    int64_t *result = &operation->result.integer;
    if (operation->primitive == PRIMITIVE_MULTIPLY) {
        return __builtin_mul_overflow(left, right, result) ? OVERFLOWS : NULL;
    }
    bool overflows = operation->primitive == PRIMITIVE_ADD
                         ? __builtin_add_overflow(left, right, result)
                         : __builtin_sub_overflow(left, right, result);
    return overflows ? OVERFLOWS : NULL;
}

static const char *change_sign(Operation *operation) {
    int64_t number = operation->operands[0].integer;
    if (number == INT64_MIN) {
        return OVERFLOWS;
    }
    bool flips = operation->primitive != PRIMITIVE_ABS || number < 0;
    operation->result.integer = flips ? -number : number;
    return NULL;
}

static const char *divide(Operation *operation) {
    int64_t dividend = operation->operands[0].integer;
    int64_t divisor = operation->operands[1].integer;
    bool quotient = operation->primitive == PRIMITIVE_QUOTIENT;
    if (divisor == 0) {
        return DIVIDES_BY_ZERO;
    }
    if (divisor == -1) { // C leaves both undefined for the least Int
        operation->result.integer = 0;
        return quotient ? change_sign(operation) : NULL;
    }
    operation->result.integer = quotient ? dividend / divisor : dividend % divisor;
    return NULL;
}

// On Bool, these are `&&` and `||`.
static const char *pick_extreme(Operation *operation) {
    bool least = operation->primitive == PRIMITIVE_MIN || operation->primitive == PRIMITIVE_AND;
    bool ascending = operation->operands[0].integer < operation->operands[1].integer;
    operation->result = operation->operands[least == ascending ? 0 : 1];
    return NULL;
}

// Its sign is the order, and it is NaN if there is none.
static double order_of(QiecElement element, Entry left, Entry right) {
    if (element == ELEMENT_STRING) {
        return (double)strcmp(left.string, right.string);
    }
    if (element == ELEMENT_REAL) {
        return left.real == right.real ? 0 : left.real - right.real;
    }
    return (left.integer > right.integer) - (left.integer < right.integer);
}

static const char *compare(Operation *operation) {
    double order = order_of(operation->element, operation->operands[0], operation->operands[1]);
    Primitive primitive = operation->primitive;
    operation->result.integer = primitive == PRIMITIVE_LESS            ? order < 0
                                : primitive == PRIMITIVE_LESS_EQUAL    ? order <= 0
                                : primitive == PRIMITIVE_GREATER       ? order > 0
                                : primitive == PRIMITIVE_GREATER_EQUAL ? order >= 0
                                : primitive == PRIMITIVE_EQUAL         ? order == 0
                                                                       : order != 0;
    return NULL;
}

static const char *deny(Operation *operation) {
    operation->result.integer = !operation->operands[0].integer;
    return NULL;
}

static const char *join(Operation *operation) {
    const char *left = operation->operands[0].string;
    const char *right = operation->operands[1].string;
    if (strlen(left) + strlen(right) > LIMIT_TENSOR_ENTRIES) {
        return "makes too long a string";
    }
    operation->result.string = text_format(operation->evaluator->heap, "%s%s", left, right);
    return NULL;
}

static const char *to_real(Operation *operation) {
    operation->result.real = (double)operation->operands[0].integer;
    return NULL;
}

static const char *to_integer(Operation *operation) {
    double number = operation->operands[0].real;
    bool fits = number >= -0x1p63 && number < 0x1p63;
    operation->result.integer = fits ? (int64_t)number : INT64_MAX;
    return fits || operation->evaluator->lenient ? NULL : "needs a number that fits a 64-bit Int";
}

static const char *keep(Operation *operation) {
    operation->result = operation->operands[0];
    return NULL;
}

static const char *keep_status(Operation *operation) {
    int64_t status = operation->operands[0].integer;
    return status >= -1 && status <= 2 ? keep(operation) : "needs -1, 0, 1 or 2";
}

static const char *choose(Operation *operation) {
    operation->result = operation->operands[operation->operands[0].integer ? 1 : 2];
    return NULL;
}

static Rule *rule_for(const Operation *operation) {
    static Rule *const RULES[PRIMITIVE_COUNT] = {
        [PRIMITIVE_ADD] = calculate,
        [PRIMITIVE_SUBTRACT] = calculate,
        [PRIMITIVE_MULTIPLY] = calculate,
        [PRIMITIVE_QUOTIENT] = divide,
        [PRIMITIVE_REMAINDER] = divide,
        [PRIMITIVE_NEGATE] = change_sign,
        [PRIMITIVE_ABS] = change_sign,
        [PRIMITIVE_LESS] = compare,
        [PRIMITIVE_LESS_EQUAL] = compare,
        [PRIMITIVE_GREATER] = compare,
        [PRIMITIVE_GREATER_EQUAL] = compare,
        [PRIMITIVE_EQUAL] = compare,
        [PRIMITIVE_NOT_EQUAL] = compare,
        [PRIMITIVE_AND] = pick_extreme,
        [PRIMITIVE_OR] = pick_extreme,
        [PRIMITIVE_MIN] = pick_extreme,
        [PRIMITIVE_MAX] = pick_extreme,
        [PRIMITIVE_NOT] = deny,
        [PRIMITIVE_JOIN] = join,
        [PRIMITIVE_REAL] = to_real,
        [PRIMITIVE_REAL_OF_BOOL] = to_real,
        [PRIMITIVE_INT] = to_integer,
        [PRIMITIVE_INT_OF_BOOL] = keep,
        [PRIMITIVE_SELECT] = choose,
        [PRIMITIVE_OBSERVATION_STATUS] = keep_status,
    };
    const RealFunction *function = operation->function;
    bool has_function =
        function->unary != NULL || function->binary != NULL || function->ternary != NULL;
    return has_function && element_is_real(operation->element) ? apply_real_function
                                                               : RULES[operation->primitive];
}

static bool report_failure(Operation *operation, const QiecValue *value, const char *problem,
                           const char *place) {
    Arena *arena = operation->evaluator->arena;
    Buffer given = {.arena = arena};
    for (size_t i = 0; i < operation->count && operation->element != ELEMENT_STRING; i++) {
        Tensor operand = {.element = value->operands.items[i]->type->element,
                          .count = 1,
                          .entries = &operation->operands[i]};
        buffer_format(&given, "%s%s", i == 0 ? ": it is given " : " and ",
                      tensor_text(arena, operand));
    }
    return evaluator_fail(operation->evaluator, value->span, "`%s` %s%s%s%s",
                          primitive_info(value->primitive)->spelling, problem, buffer_text(&given),
                          *place != '\0' ? " at " : "", place);
}

bool apply_entrywise(Evaluator *evaluator, const QiecValue *value, const Tensor *operands,
                     Tensor result) {
    Operation operation = {.evaluator = evaluator,
                           .primitive = value->primitive,
                           .function = real_function(value->primitive),
                           .element = operands[value->operands.count - 1].element,
                           .count = value->operands.count};
    Rule *rule = rule_for(&operation);
    for (size_t position = 0; position < result.count; position++) {
        for (size_t i = 0; i < operation.count; i++) {
            operation.operands[i] = tensor_entry(operands[i], position);
        }
        const char *problem = rule(&operation);
        if (problem != NULL) {
            return report_failure(&operation, value, problem,
                                  extents_position_text(evaluator->arena, result.shape, position));
        }
        result.entries[position] = operation.result;
    }
    return true;
}
