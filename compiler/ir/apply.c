// Applies an entrywise primitive, and folds what no one would write by hand. A fold never changes
// a number: `x * 0` stays, for x may be infinite, and so does `1.0 / 3.0`, which reads better.
#include <math.h>

#include "ir/expression.h"

static bool is_number(const IrExpression *expression, double wanted) {
    double number;
    return ir_is_constant(expression, &number) && number == wanted;
}

static const IrExpression *make(Arena *arena, Primitive primitive, IrExpressions operands) {
    operands.items = arena_copy(arena, operands.items, operands.count, sizeof *operands.items);
    const char *signature = primitive_info(primitive)->signature;
    char result = signature[operands.count + 1];
    QiecElement element = result == 'B'   ? ELEMENT_BOOL
                          : result == 'I' ? ELEMENT_INT
                          : result == 'N' ? operands.items[operands.count - 1]->element
                                          : ELEMENT_REAL;
    return ARENA_MAKE(arena, IrExpression, .kind = IR_APPLY, .element = element,
                      .operands = operands, .primitive = primitive);
}

// Numbers this small are exact as doubles, and so are their sums and products.
static bool is_short(double number) {
    return fabs(number) < 0x1p26 && number * 64 == floor(number * 64);
}

static const IrExpression *fold_comparison(Arena *arena, Primitive primitive, double x, double y) {
    bool less = primitive == PRIMITIVE_LESS || primitive == PRIMITIVE_LESS_EQUAL;
    bool greater = primitive == PRIMITIVE_GREATER || primitive == PRIMITIVE_GREATER_EQUAL;
    bool equal = primitive == PRIMITIVE_LESS_EQUAL || primitive == PRIMITIVE_GREATER_EQUAL ||
                 primitive == PRIMITIVE_EQUAL;
    if (primitive == PRIMITIVE_NOT_EQUAL) {
        return ir_boolean(arena, x != y);
    }
    return ir_boolean(arena, (less && x < y) || (greater && x > y) || (equal && x == y));
}

// NaN for what is not folded.
static double arithmetic(Primitive primitive, double x, double y) {
    switch (primitive) {
    case PRIMITIVE_ADD:
        return x + y;
    case PRIMITIVE_SUBTRACT:
        return x - y;
    case PRIMITIVE_MULTIPLY:
        return x * y;
    case PRIMITIVE_DIVIDE:
        return x / y;
    case PRIMITIVE_QUOTIENT:
        return trunc(x / y);
    case PRIMITIVE_REMAINDER:
        return fmod(x, y);
    case PRIMITIVE_MIN:
        return fmin(x, y);
    case PRIMITIVE_MAX:
        return fmax(x, y);
    case PRIMITIVE_ABS:
        return fabs(x);
    case PRIMITIVE_FLOOR:
        return floor(x);
    case PRIMITIVE_CEIL:
        return ceil(x);
    case PRIMITIVE_LOG:
        return x == 1 ? 0 : NAN;
    case PRIMITIVE_LGAMMA:
        return x == 1 || x == 2 ? 0 : NAN;
    default:
        return NAN;
    }
}

static const IrExpression *fold_unary_constant(Arena *arena, Primitive primitive,
                                               QiecElement element, double x) {
    switch (primitive) {
    case PRIMITIVE_NEGATE:
        return element == ELEMENT_INT ? ir_integer(arena, (int64_t)-x) : ir_real(arena, -x);
    case PRIMITIVE_NOT:
        return ir_boolean(arena, x == 0);
    case PRIMITIVE_REAL:
    case PRIMITIVE_REAL_OF_BOOL:
        return ir_real(arena, x);
    case PRIMITIVE_INT:
    case PRIMITIVE_INT_OF_BOOL:
        return fabs(x) < 0x1p53 ? ir_integer(arena, (int64_t)x) : NULL;
    default:
        return NULL;
    }
}

static const IrExpression *fold_constants(Arena *arena, Primitive primitive,
                                          IrExpressions operands) {
    double x;
    double y = 0;
    if (operands.count > 2 || !ir_is_constant(operands.items[0], &x) ||
        (operands.count == 2 && !ir_is_constant(operands.items[1], &y))) {
        return NULL;
    }
    QiecElement element = operands.items[0]->element;
    if (element == ELEMENT_INT && fmax(fabs(x), fabs(y)) >= 0x1p52) {
        return NULL;
    }
    if (primitive >= PRIMITIVE_LESS && primitive <= PRIMITIVE_NOT_EQUAL) {
        return fold_comparison(arena, primitive, x, y);
    }
    double result = arithmetic(primitive, x, y);
    if (element == ELEMENT_INT && fabs(result) < 0x1p52) {
        return ir_integer(arena, (int64_t)result);
    }
    if (element == ELEMENT_REAL && is_short(x) && is_short(y) && is_short(result)) {
        return ir_real(arena, result);
    }
    return fold_unary_constant(arena, primitive, element, x);
}

static const IrExpression *fold_sum(Arena *arena, bool subtracts, const IrExpression *left,
                                    const IrExpression *right) {
    if (is_number(right, 0)) {
        return left;
    }
    if (is_number(left, 0)) {
        return subtracts ? IR_APPLY_TO(arena, NEGATE, right) : right;
    }
    if (subtracts && left->element == ELEMENT_INT && ir_applies(right, PRIMITIVE_SUBTRACT) &&
        ir_equal(left, right->operands.items[0])) {
        return right->operands.items[1];
    }
    double number;
    if (!ir_is_constant(right, &number) || left->kind == IR_CONSTANT) {
        return NULL;
    }
    int64_t offset;
    const IrExpression *base = ir_split_offset(left, &offset);
    if (base != left && is_short(number)) {
        return ir_plus(arena, base, offset + (int64_t)(subtracts ? -number : number));
    }
    if (number < 0 && is_short(number)) {
        return ir_apply(arena, subtracts ? PRIMITIVE_ADD : PRIMITIVE_SUBTRACT,
                        IR_LIST(left, IR_APPLY_TO(arena, NEGATE, right)));
    }
    return NULL;
}

// Of Ints: `k - 1 == 1` is `k == 2`, and `i - 1 < j - 1` is `i < j`.
static const IrExpression *fold_shifted(Arena *arena, Primitive comparison,
                                        const IrExpression *left, const IrExpression *right) {
    int64_t offset;
    int64_t other_offset;
    double number;
    const IrExpression *base = ir_split_offset(left, &offset);
    const IrExpression *other = ir_split_offset(right, &other_offset);
    if (base == left) {
        return NULL;
    }
    if (ir_is_constant(right, &number) && is_short(number)) {
        return ir_apply(arena, comparison,
                        IR_LIST(base, ir_integer(arena, (int64_t)number - offset)));
    }
    return other != right && other_offset == offset
               ? ir_apply(arena, comparison, IR_LIST(base, other))
               : NULL;
}

static const IrExpression *fold_logic(bool is_and, const IrExpression *left,
                                      const IrExpression *right) {
    if (left->kind == IR_CONSTANT) {
        return left->constant.boolean == is_and ? right : left;
    }
    if (right->kind == IR_CONSTANT) {
        return right->constant.boolean == is_and ? left : right;
    }
    return NULL;
}

static const IrExpression *fold_identities(Arena *arena, Primitive primitive,
                                           IrExpressions operands) {
    const IrExpression *first = operands.items[0];
    const IrExpression *last = operands.items[operands.count - 1];
    switch (primitive) {
    case PRIMITIVE_ADD:
    case PRIMITIVE_SUBTRACT:
        return fold_sum(arena, primitive == PRIMITIVE_SUBTRACT, first, last);
    case PRIMITIVE_MULTIPLY:
        return is_number(first, 1) ? last : is_number(last, 1) ? first : NULL;
    case PRIMITIVE_DIVIDE:
    case PRIMITIVE_QUOTIENT:
    case PRIMITIVE_POW:
        return is_number(last, 1) ? first : NULL;
    case PRIMITIVE_NEGATE:
    case PRIMITIVE_NOT:
        return ir_applies(first, primitive) ? first->operands.items[0] : NULL;
    case PRIMITIVE_AND:
    case PRIMITIVE_OR:
        return fold_logic(primitive == PRIMITIVE_AND, first, last);
    case PRIMITIVE_LESS:
    case PRIMITIVE_LESS_EQUAL:
    case PRIMITIVE_GREATER:
    case PRIMITIVE_GREATER_EQUAL:
    case PRIMITIVE_EQUAL:
    case PRIMITIVE_NOT_EQUAL:
        return fold_shifted(arena, primitive, first, last);
    case PRIMITIVE_SELECT:
        return first->kind == IR_CONSTANT ? operands.items[first->constant.boolean ? 1 : 2] : NULL;
    case PRIMITIVE_FLOOR:
    case PRIMITIVE_CEIL:
        return ir_applies(first, PRIMITIVE_REAL) ? first : NULL;
    case PRIMITIVE_INT:
        return ir_applies(first, PRIMITIVE_REAL) ? first->operands.items[0] : NULL;
    case PRIMITIVE_WEIGHT:
    case PRIMITIVE_WEIGHT_VALUE:
        return first;
    default:
        return NULL;
    }
}

const IrExpression *ir_apply(Arena *arena, Primitive primitive, IrExpressions operands) {
    const IrExpression *folded = fold_constants(arena, primitive, operands);
    if (folded == NULL) {
        folded = fold_identities(arena, primitive, operands);
    }
    return folded != NULL ? folded : make(arena, primitive, operands);
}

const IrExpression *ir_plus(Arena *arena, const IrExpression *base, int64_t offset) {
    return offset < 0 ? IR_APPLY_TO(arena, SUBTRACT, base, ir_integer(arena, -offset))
                      : IR_APPLY_TO(arena, ADD, base, ir_integer(arena, offset));
}

const IrExpression *ir_mirror(Arena *arena, const IrModel *model, const QiecAxis *axis,
                              const IrExpression *position) {
    if (axis->size == 1) {
        return position;
    }
    return IR_APPLY_TO(arena, SUBTRACT, ir_plus(arena, ir_extent(arena, model, axis), -1),
                       position);
}

const IrExpression *ir_reversed(Arena *arena, const IrModel *model, const IrExpression *expression,
                                const IrIndex *index) {
    return ir_substitute(arena, expression, ir_indices_of(arena, index),
                         IR_LIST(ir_mirror(arena, model, index->axis, ir_position(arena, index))));
}

const IrExpression *ir_convert(Arena *arena, const IrExpression *value, QiecElement element) {
    if (value->element == element) {
        return value;
    }
    if (element == ELEMENT_BOOL) {
        const IrExpression *zero = ir_convert(arena, ir_integer(arena, 0), value->element);
        return IR_APPLY_TO(arena, NOT_EQUAL, value, zero);
    }
    bool from_bool = value->element == ELEMENT_BOOL;
    Primitive conversion = element == ELEMENT_REAL
                               ? (from_bool ? PRIMITIVE_REAL_OF_BOOL : PRIMITIVE_REAL)
                               : (from_bool ? PRIMITIVE_INT_OF_BOOL : PRIMITIVE_INT);
    return ir_apply(arena, conversion, IR_LIST(value));
}
