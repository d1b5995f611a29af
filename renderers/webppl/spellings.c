// How WebPPL writes operations, subscripts and loops.
#include "renderers/webppl/renderer.h"

// Under automatic differentiation a Real is an object. Only some of `Math` takes one: its log1p,
// expm1, log2, sign and trunc give NaN, and its min and max have no derivative.
// clang-format off
static const ScalarOperation OPERATIONS[PRIMITIVE_COUNT] = {
    [PRIMITIVE_ADD]           = SCALAR_INFIX("+", SUM),
    [PRIMITIVE_SUBTRACT]      = SCALAR_INFIX("-", SUM),
    [PRIMITIVE_MULTIPLY]      = SCALAR_INFIX("*", PRODUCT),
    [PRIMITIVE_DIVIDE]        = SCALAR_INFIX("/", PRODUCT),
    [PRIMITIVE_QUOTIENT]      = SCALAR_PATTERN("qvr_quotient($1, $2)"),
    [PRIMITIVE_REMAINDER]     = SCALAR_PATTERN("qvr_remainder($1, $2)"),
    [PRIMITIVE_NEGATE]        = SCALAR_PATTERN("-%1"),
    [PRIMITIVE_LESS]          = SCALAR_INFIX("<", COMPARISON),
    [PRIMITIVE_LESS_EQUAL]    = SCALAR_INFIX("<=", COMPARISON),
    [PRIMITIVE_GREATER]       = SCALAR_INFIX(">", COMPARISON),
    [PRIMITIVE_GREATER_EQUAL] = SCALAR_INFIX(">=", COMPARISON),
    [PRIMITIVE_EQUAL]         = SCALAR_INFIX("===", COMPARISON),
    [PRIMITIVE_NOT_EQUAL]     = SCALAR_INFIX("!==", COMPARISON),
    [PRIMITIVE_AND]           = SCALAR_INFIX("&&", AND),
    [PRIMITIVE_OR]            = SCALAR_INFIX("||", OR),
    [PRIMITIVE_NOT]           = SCALAR_PATTERN("!%1"),
    [PRIMITIVE_REAL]          = SCALAR_PATTERN("$1"),
    [PRIMITIVE_REAL_OF_BOOL]  = SCALAR_PATTERN("%1 ? 1 : 0"),
    [PRIMITIVE_INT]           = SCALAR_PATTERN("qvr_int($1)"),
    [PRIMITIVE_INT_OF_BOOL]   = SCALAR_PATTERN("%1 ? 1 : 0"),
    [PRIMITIVE_SELECT]        = SCALAR_PATTERN("$1 ? $2 : $3"),
    [PRIMITIVE_ABS]           = SCALAR_PATTERN("Math.abs($1)"),
    [PRIMITIVE_MIN]           = {"qvr_min($1, $2)", "Math.min($1, $2)"},
    [PRIMITIVE_MAX]           = {"qvr_max($1, $2)", "Math.max($1, $2)"},

    [PRIMITIVE_POW]           = SCALAR_PATTERN("Math.pow($1, $2)"),
    [PRIMITIVE_EXP]           = SCALAR_PATTERN("Math.exp($1)"),
    [PRIMITIVE_EXPM1]         = SCALAR_PATTERN("qvr_expm1($1)"),
    [PRIMITIVE_LOG]           = SCALAR_PATTERN("Math.log($1)"),
    [PRIMITIVE_LOG1P]         = SCALAR_PATTERN("qvr_log1p($1)"),
    [PRIMITIVE_SQRT]          = SCALAR_PATTERN("Math.sqrt($1)"),
    [PRIMITIVE_SQUARE]        = SCALAR_PATTERN("Math.pow($1, 2)"),
    [PRIMITIVE_SIN]           = SCALAR_PATTERN("Math.sin($1)"),
    [PRIMITIVE_COS]           = SCALAR_PATTERN("Math.cos($1)"),
    [PRIMITIVE_TAN]           = SCALAR_PATTERN("Math.tan($1)"),
    [PRIMITIVE_ASIN]          = SCALAR_PATTERN("Math.asin($1)"),
    [PRIMITIVE_ACOS]          = SCALAR_PATTERN("Math.acos($1)"),
    [PRIMITIVE_ATAN]          = SCALAR_PATTERN("Math.atan($1)"),
    [PRIMITIVE_SINH]          = SCALAR_PATTERN("Math.sinh($1)"),
    [PRIMITIVE_COSH]          = SCALAR_PATTERN("Math.cosh($1)"),
    [PRIMITIVE_TANH]          = SCALAR_PATTERN("Math.tanh($1)"),
    [PRIMITIVE_ASINH]         = SCALAR_PATTERN("Math.asinh($1)"),
    [PRIMITIVE_ACOSH]         = SCALAR_PATTERN("Math.acosh($1)"),
    [PRIMITIVE_ATANH]         = SCALAR_PATTERN("Math.atanh($1)"),
    [PRIMITIVE_ERF]           = SCALAR_PATTERN("qvr_erf($1)"),
    [PRIMITIVE_ERFC]          = SCALAR_PATTERN("qvr_erfc($1)"),
    [PRIMITIVE_LGAMMA]        = SCALAR_PATTERN("qvr_lgamma($1)"),
    [PRIMITIVE_FLOOR]         = SCALAR_PATTERN("Math.floor($1)"),
    [PRIMITIVE_CEIL]          = SCALAR_PATTERN("Math.ceil($1)"),
    [PRIMITIVE_LOG1MEXP]      = SCALAR_PATTERN("qvr_log1mexp($1)"),
    [PRIMITIVE_LOG_NDTR]      = SCALAR_PATTERN("qvr_log_ndtr($1)"),
    [PRIMITIVE_SIGMOID]       = SCALAR_PATTERN("Math.sigmoid($1)"),
    [PRIMITIVE_SOFTPLUS]      = SCALAR_PATTERN("qvr_softplus($1)"),
    [PRIMITIVE_XLOGY]         = SCALAR_PATTERN("qvr_xlogy($1, $2)"),
    [PRIMITIVE_XLOG1PY]       = SCALAR_PATTERN("qvr_xlog1py($1, $2)"),
    [PRIMITIVE_LOG_BETA]      = SCALAR_PATTERN("qvr_log_beta($1, $2)"),
    [PRIMITIVE_LOG_GAMMA_P]   = SCALAR_PATTERN("qvr_log_gamma_p($1, $2)"),
    [PRIMITIVE_LOG_GAMMA_Q]   = SCALAR_PATTERN("qvr_log_gamma_q($1, $2)"),
    [PRIMITIVE_LOG_BETA_INC]  = SCALAR_PATTERN("qvr_log_beta_inc($1, $2, $3)"),

    [PRIMITIVE_SUM]           = SCALAR_PATTERN("sum($1)"),
    [PRIMITIVE_PROD]          = SCALAR_PATTERN("product($1)"),
    [PRIMITIVE_LEAST]         = SCALAR_PATTERN("qvr_least($1)"),
    [PRIMITIVE_GREATEST]      = SCALAR_PATTERN("qvr_greatest($1)"),
    [PRIMITIVE_MEAN]          = SCALAR_PATTERN("listMean($1)"),
    [PRIMITIVE_LOGSUMEXP]     = SCALAR_PATTERN("qvr_logsumexp($1)"),
    [PRIMITIVE_SOFTMAX]       = SCALAR_PATTERN("qvr_softmax($1)"),
    [PRIMITIVE_LOG_SOFTMAX]   = SCALAR_PATTERN("qvr_log_softmax($1)"),
    [PRIMITIVE_CUMSUM]        = SCALAR_PATTERN("qvr_cumsum($1, 0)"),
    [PRIMITIVE_SORT]          = SCALAR_PATTERN("sort($1)"),
    [PRIMITIVE_CONCAT]        = SCALAR_PATTERN("_.concat($1)"),
    [PRIMITIVE_CHOLESKY]      = SCALAR_PATTERN("qvr_cholesky($1)"),
    [PRIMITIVE_SOLVE_LOWER]   = SCALAR_PATTERN("qvr_solve_lower($1, $2)"),
};
// clang-format on

static Code print_special(ScalarPrinter *printer, const IrExpression *expression) {
    if (ir_applies(expression, PRIMITIVE_SELECT)) {
        return scalar_choice(printer, expression);
    }
    if (ir_applies(expression, PRIMITIVE_LOG)) {
        const IrExpression *operand = expression->operands.items[0];
        IrRange range = ir_range(&((FunctionalPrinter *)printer)->ranges, operand);
        if (!ir_range_is_above(range, 0, true) && ir_varies(operand)) {
            return CODE_CALL(printer->arena, "qvr_log", scalar_print(printer, operand));
        }
    }
    return (Code){0};
}

static Code print_read(ScalarPrinter *printer, const IrExpression *read) {
    Code code = scalar_variable(printer, read->variable);
    for (size_t i = 0; i < read->operands.count; i++) {
        code = functional_item((FunctionalPrinter *)printer, code, read, i);
    }
    return code;
}

static Code leave_loop(FunctionalPrinter *printer, const IrIndex *index, Code body) {
    ScalarPrinter *scalar = &printer->scalar;
    return CODE_FILL(scalar->arena, "mapN(function($1) { return $2; }, $3)",
                     scalar_index(scalar, index), body, scalar_extent(scalar, index->axis));
}

static Code leave_fold(FunctionalPrinter *printer, FunctionalFold fold) {
    static const char *const HELPERS[] = {[GIVES_LAST_STATE] = "qvr_fold",
                                          [GIVES_STATES] = "qvr_scan",
                                          [GIVES_RECORDS] = "qvr_scan_records"};
    ScalarPrinter *scalar = &printer->scalar;
    return CODE_FILL(scalar->arena, "var $1 = $2($3, $4, function($5, $6) {", fold.name,
                     code_atom(HELPERS[fold.yield]), scalar_extent(scalar, fold.index->axis),
                     fold.first, scalar_index(scalar, fold.index), fold.state);
}

const FunctionalSpellings WEBPPL_SPELLINGS = {
    .name = "WebPPL",
    .scalar = {.operations = OPERATIONS,
               .truth = "true",
               .falsehood = "false",
               .infinity = "Infinity",
               .minus_infinity = "-Infinity",
               .not_a_number = "NaN",
               .special = print_special,
               .read = print_read,
               .reduce = functional_reduce,
               .array = functional_array,
               .measure = webppl_measure},
    .separator = ", ",
    .list = "[$1]",
    .empty_list = "[]",
    .item = "$1[$2]",
    .checked_item = "qvr_at($1, $2)",
    .dot = "qvr_dot($1, $2)",
    .scatter = "qvr_scatter($1, $2, $3)",
    .definition = "var $1 = $2;",
    .last = "_.last($1)",
    .column = "_.map($1, $2)",
    .fold_result = "return $1;",
    .fold_close = "});",
    .call = "$1($2)",
    .bare_call = "$1()",
    .mixes_weights = true,
    .length = "$1.length",
    .size = "qvr_size($1, $2)",
    .reach = "_.max(_.flattenDeep($1)) + 1",
    .extent = "qvr_extent($1, $2, $3)",
    .nothing = "undefined",
    .per_row = "qvr_per_row($1, $2)",
    .input = "qvr_input($1)",
    .has_optional_parameters = true,
    .leave_loop = leave_loop,
    .leave_fold = leave_fold,
    .draw = webppl_draw,
    .weigh = webppl_weigh,
    .break_line = webppl_break_line,
};
