// How Julia spells each operation.
#include "renderers/common/julia/renderer.h"

// Reductions and row-wise functions take arrays. What is missing is written out from its
// definition.
const ScalarOperation JULIA_OPERATIONS[PRIMITIVE_COUNT] = {
    [PRIMITIVE_ADD] = SCALAR_INFIX("+", SUM),
    [PRIMITIVE_SUBTRACT] = SCALAR_INFIX("-", SUM),
    [PRIMITIVE_MULTIPLY] = SCALAR_INFIX("*", PRODUCT),
    [PRIMITIVE_DIVIDE] = SCALAR_INFIX("/", PRODUCT),
    [PRIMITIVE_QUOTIENT] = SCALAR_PATTERN("div($1, $2)"),
    [PRIMITIVE_REMAINDER] = SCALAR_PATTERN("rem($1, $2)"),
    [PRIMITIVE_NEGATE] = SCALAR_PATTERN("-%1"),
    [PRIMITIVE_LESS] = SCALAR_INFIX("<", COMPARISON),
    [PRIMITIVE_LESS_EQUAL] = SCALAR_INFIX("<=", COMPARISON),
    [PRIMITIVE_GREATER] = SCALAR_INFIX(">", COMPARISON),
    [PRIMITIVE_GREATER_EQUAL] = SCALAR_INFIX(">=", COMPARISON),
    [PRIMITIVE_EQUAL] = SCALAR_INFIX("==", COMPARISON),
    [PRIMITIVE_NOT_EQUAL] = SCALAR_INFIX("!=", COMPARISON),
    [PRIMITIVE_AND] = SCALAR_INFIX("&&", AND),
    [PRIMITIVE_OR] = SCALAR_INFIX("||", OR),
    [PRIMITIVE_NOT] = SCALAR_PATTERN("!%1"),

    [PRIMITIVE_REAL] = SCALAR_PATTERN("float($1)"),
    [PRIMITIVE_REAL_OF_BOOL] = SCALAR_PATTERN("float($1)"),
    [PRIMITIVE_INT] = SCALAR_PATTERN("trunc(Int, $1)"),
    [PRIMITIVE_INT_OF_BOOL] = SCALAR_PATTERN("Int($1)"),
    [PRIMITIVE_SELECT] = SCALAR_PATTERN("$1 ? $2 : $3"),
    [PRIMITIVE_ABS] = SCALAR_PATTERN("abs($1)"),
    [PRIMITIVE_MIN] = SCALAR_PATTERN("min($1, $2)"),
    [PRIMITIVE_MAX] = SCALAR_PATTERN("max($1, $2)"),

    [PRIMITIVE_POW] = SCALAR_PATTERN("qvr_pow($1, $2)"),
    [PRIMITIVE_EXP] = SCALAR_PATTERN("exp($1)"),
    [PRIMITIVE_EXPM1] = SCALAR_PATTERN("expm1($1)"),
    [PRIMITIVE_LOG] = SCALAR_PATTERN("qvr_log($1)"),
    [PRIMITIVE_LOG1P] = SCALAR_PATTERN("qvr_log1p($1)"),
    [PRIMITIVE_LOG2] = SCALAR_PATTERN("log2(qvr_within($1, 0, Inf))"),
    [PRIMITIVE_LOG10] = SCALAR_PATTERN("log10(qvr_within($1, 0, Inf))"),
    [PRIMITIVE_SQRT] = SCALAR_PATTERN("qvr_sqrt($1)"),
    [PRIMITIVE_SQUARE] = SCALAR_PATTERN("abs2($1)"),
    [PRIMITIVE_SIGN] = SCALAR_PATTERN("sign($1)"),
    [PRIMITIVE_SIN] = SCALAR_PATTERN("sin($1)"),
    [PRIMITIVE_COS] = SCALAR_PATTERN("cos($1)"),
    [PRIMITIVE_TAN] = SCALAR_PATTERN("tan($1)"),
    [PRIMITIVE_ASIN] = SCALAR_PATTERN("asin(qvr_within($1, -1, 1))"),
    [PRIMITIVE_ACOS] = SCALAR_PATTERN("acos(qvr_within($1, -1, 1))"),
    [PRIMITIVE_ATAN] = SCALAR_PATTERN("atan($1)"),
    [PRIMITIVE_SINH] = SCALAR_PATTERN("sinh($1)"),
    [PRIMITIVE_COSH] = SCALAR_PATTERN("cosh($1)"),
    [PRIMITIVE_TANH] = SCALAR_PATTERN("tanh($1)"),
    [PRIMITIVE_ASINH] = SCALAR_PATTERN("asinh($1)"),
    [PRIMITIVE_ACOSH] = SCALAR_PATTERN("acosh(qvr_within($1, 1, Inf))"),
    [PRIMITIVE_ATANH] = SCALAR_PATTERN("atanh(qvr_within($1, -1, 1))"),
    [PRIMITIVE_ERF] = SCALAR_PATTERN("SpecialFunctions.erf($1)"),
    [PRIMITIVE_ERFC] = SCALAR_PATTERN("SpecialFunctions.erfc($1)"),
    [PRIMITIVE_ERFINV] = SCALAR_PATTERN("SpecialFunctions.erfinv(qvr_within($1, -1, 1))"),
    [PRIMITIVE_LGAMMA] = SCALAR_PATTERN("qvr_lgamma($1)"),
    [PRIMITIVE_DIGAMMA] = SCALAR_PATTERN("SpecialFunctions.digamma($1)"),
    [PRIMITIVE_FLOOR] = SCALAR_PATTERN("floor($1)"),
    [PRIMITIVE_CEIL] = SCALAR_PATTERN("ceil($1)"),
    [PRIMITIVE_TRUNC] = SCALAR_PATTERN("trunc($1)"),
    [PRIMITIVE_ROUND] = SCALAR_PATTERN("round($1)"),
    [PRIMITIVE_LOG1MEXP] = SCALAR_PATTERN("qvr_log1mexp($1)"),
    [PRIMITIVE_LOG_NDTR] = SCALAR_PATTERN("qvr_log_ndtr($1)"),
    [PRIMITIVE_SIGMOID] = SCALAR_PATTERN("qvr_sigmoid($1)"),
    [PRIMITIVE_LOGSIGMOID] = SCALAR_PATTERN("qvr_logsigmoid($1)"),
    [PRIMITIVE_SOFTPLUS] = SCALAR_PATTERN("qvr_softplus($1)"),

    [PRIMITIVE_SUM] = SCALAR_PATTERN("sum($1)"),
    [PRIMITIVE_PROD] = SCALAR_PATTERN("prod($1)"),
    [PRIMITIVE_LEAST] = SCALAR_PATTERN("minimum($1)"),
    [PRIMITIVE_GREATEST] = SCALAR_PATTERN("maximum($1)"),
    [PRIMITIVE_MEAN] = SCALAR_PATTERN("qvr_mean($1)"),
    [PRIMITIVE_LOGSUMEXP] = SCALAR_PATTERN("qvr_logsumexp($1)"),

    [PRIMITIVE_SOFTMAX] = SCALAR_PATTERN("qvr_softmax($1)"),
    [PRIMITIVE_CUMSUM] = SCALAR_PATTERN("cumsum(qvr_dense($1))"),
    [PRIMITIVE_SORT] = SCALAR_PATTERN("sort(qvr_dense($1))"),
    [PRIMITIVE_CONCAT] = SCALAR_PATTERN("qvr_concat($1)"), // takes one list of its operands
    [PRIMITIVE_CHOLESKY] = SCALAR_PATTERN("qvr_cholesky($1)"),
    [PRIMITIVE_SOLVE_LOWER] = SCALAR_PATTERN("qvr_solve_lower($1, $2)"),

    [PRIMITIVE_XLOGY] = SCALAR_PATTERN("qvr_xlogy($1, $2)"),
    [PRIMITIVE_XLOG1PY] = SCALAR_PATTERN("qvr_xlog1py($1, $2)"),
    [PRIMITIVE_LOG_BETA] = SCALAR_PATTERN("qvr_log_beta($1, $2)"),
    [PRIMITIVE_LOG_CHOOSE] = SCALAR_PATTERN("qvr_log_choose($1, $2)"),
    [PRIMITIVE_LOG_GAMMA_P] = SCALAR_PATTERN("qvr_log_gamma_p($1, $2)"),
    [PRIMITIVE_LOG_GAMMA_Q] = SCALAR_PATTERN("qvr_log_gamma_q($1, $2)"),
    [PRIMITIVE_LOG_BETA_INC] = SCALAR_PATTERN("qvr_log_beta_inc($1, $2, $3)"),
};

// Julia throws outside a function's domain, where a formula wants NaN in a branch that it does not
// take. These need no helper if the first operand is shown to lie above a bound.
static const struct {
    const char *pattern;
    double above;
} UNGUARDED[PRIMITIVE_COUNT] = {
    [PRIMITIVE_POW] = {"%1^%2", 0},        [PRIMITIVE_LOG] = {"log($1)", 0},
    [PRIMITIVE_LOG1P] = {"log1p($1)", -1}, [PRIMITIVE_LOG2] = {"log2($1)", 0},
    [PRIMITIVE_LOG10] = {"log10($1)", 0},  [PRIMITIVE_SQRT] = {"sqrt($1)", 0},
};

bool julia_has_primitive(Primitive primitive) {
    return JULIA_OPERATIONS[primitive].pattern != NULL;
}

Code julia_special(ScalarPrinter *printer, const IrExpression *expression) {
    if (expression->kind != IR_APPLY) {
        return (Code){0};
    }
    Primitive primitive = expression->primitive;
    if (primitive == PRIMITIVE_SELECT) {
        return scalar_choice(printer, expression);
    }
    const IrRanges *ranges = &((JuliaRenderer *)printer)->ranges;
    if (UNGUARDED[primitive].pattern == NULL ||
        !ir_range_is_above(ir_range(ranges, expression->operands.items[0]),
                           UNGUARDED[primitive].above, true)) {
        return (Code){0};
    }
    Code code = code_fill(printer->arena, UNGUARDED[primitive].pattern,
                          scalar_print_each(printer, expression->operands));
    code.binding = primitive == PRIMITIVE_POW ? BINDS_PREFIX : code.binding;
    return code;
}
