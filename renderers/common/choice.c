#include "renderers/common/choice.h"

#include "ir/expression.h"

// The outcome of a test, in the branch that is being simplified.
typedef struct Outcome {
    const IrExpression *test;
    bool truth;
    const struct Outcome *outer;
} Outcome;

bool expression_is_choice(const IrExpression *expression) {
    return ir_applies(expression, PRIMITIVE_SELECT);
}

// Whether they are `a == b` and `a != b`.
static bool are_opposites(const IrExpression *equal, const IrExpression *unequal) {
    return ir_applies(equal, PRIMITIVE_EQUAL) && ir_applies(unequal, PRIMITIVE_NOT_EQUAL) &&
           ir_equal(equal->operands.items[0], unequal->operands.items[0]) &&
           ir_equal(equal->operands.items[1], unequal->operands.items[1]);
}

// For a test `code == constant`, where an Int code can be that constant: the code. Else NULL.
static const IrExpression *code_tested(const IrRanges *ranges, const IrExpression *test) {
    double constant = 0;
    if (!ir_applies(test, PRIMITIVE_EQUAL) || test->operands.items[0]->element != ELEMENT_INT ||
        !ir_is_constant(test->operands.items[1], &constant)) {
        return NULL;
    }
    IrRange range = ir_range(ranges, test->operands.items[0]);
    return range.low <= constant && constant <= range.high ? test->operands.items[0] : NULL;
}

// Whether the test is for the one value of a code that the outcomes have not ruled out. No two of
// them, and none and the test, are for the same value: the later would have been decided.
static bool is_last_case(const IrRanges *ranges, const IrExpression *test, const Outcome *known) {
    const IrExpression *code = code_tested(ranges, test);
    if (code == NULL) {
        return false;
    }
    double ruled_out = 0;
    for (; known != NULL; known = known->outer) {
        ruled_out += !known->truth && ir_equal(code_tested(ranges, known->test), code);
    }
    IrRange range = ir_range(ranges, code);
    return ruled_out == range.high - range.low;
}

// A constant if the outcomes decide the test; else NULL.
static const IrExpression *decided(const IrRanges *ranges, const IrExpression *test,
                                   const Outcome *known) {
    for (const Outcome *outcome = known; outcome != NULL; outcome = outcome->outer) {
        if (ir_equal(outcome->test, test)) {
            return ir_boolean(ranges->arena, outcome->truth);
        }
        if (are_opposites(outcome->test, test) || are_opposites(test, outcome->test)) {
            return ir_boolean(ranges->arena, !outcome->truth);
        }
    }
    return is_last_case(ranges, test, known) ? ir_boolean(ranges->arena, true) : NULL;
}

static const IrExpression *simplified(const IrRanges *ranges, const IrExpression *expression,
                                      const Outcome *known) {
    size_t count = expression->operands.count;
    const IrExpression **operands = ARENA_ARRAY(ranges->arena, const IrExpression *, count);
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        const Outcome branch = {operands[0], i == 1, known};
        bool is_branch = i > 0 && expression_is_choice(expression);
        operands[i] =
            simplified(ranges, expression->operands.items[i], is_branch ? &branch : known);
        changed |= operands[i] != expression->operands.items[i];
    }
    IrExpressions list = {operands, count};
    const IrExpression *result = changed && expression->kind == IR_APPLY
                                     ? ir_apply(ranges->arena, expression->primitive, list)
                                     : ir_with_operands(ranges->arena, expression, list);
    const IrExpression *constant =
        known != NULL && result->element == ELEMENT_BOOL ? decided(ranges, result, known) : NULL;
    return constant != NULL ? constant : result;
}

const IrExpression *choice_without_repeats(const IrRanges *ranges, const IrExpression *expression) {
    return simplified(ranges, expression, NULL);
}
