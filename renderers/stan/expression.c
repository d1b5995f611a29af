// Constants, operators and entrywise functions.
#include "renderers/stan/printer.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    const char *pattern;     // see code_fill; for an operator, its symbol
    const char *int_pattern; // where it differs
    Binding binding;         // of an infix operator
    bool is_infix;
    bool takes_vectors;
} Operation;

// clang-format off
#define ARITHMETIC(symbol, how) {symbol, .binding = BINDS_##how, .is_infix = true, .takes_vectors = true}
#define LOGIC(symbol, how) {symbol, .binding = BINDS_##how, .is_infix = true}
#define SCALAR(pattern) {pattern, .takes_vectors = false}
#define VECTORISED(pattern) {pattern, .takes_vectors = true}

static const Operation OPERATIONS[PRIMITIVE_COUNT] = {
    [PRIMITIVE_ADD]           = ARITHMETIC("+", SUM),
    [PRIMITIVE_SUBTRACT]      = ARITHMETIC("-", SUM),
    [PRIMITIVE_MULTIPLY]      = ARITHMETIC("*", PRODUCT),
    [PRIMITIVE_DIVIDE]        = ARITHMETIC("/", PRODUCT),
    [PRIMITIVE_QUOTIENT]      = SCALAR("%1 %/% %2"), // it binds more tightly than `*`
    [PRIMITIVE_REMAINDER]     = LOGIC("%", PRODUCT),
    [PRIMITIVE_NEGATE]        = VECTORISED("-%1"),
    [PRIMITIVE_LESS]          = LOGIC("<", COMPARISON),
    [PRIMITIVE_LESS_EQUAL]    = LOGIC("<=", COMPARISON),
    [PRIMITIVE_GREATER]       = LOGIC(">", COMPARISON),
    [PRIMITIVE_GREATER_EQUAL] = LOGIC(">=", COMPARISON),
    [PRIMITIVE_EQUAL]         = LOGIC("==", COMPARISON),
    [PRIMITIVE_NOT_EQUAL]     = LOGIC("!=", COMPARISON),
    [PRIMITIVE_AND]           = LOGIC("&&", AND),
    [PRIMITIVE_OR]            = LOGIC("||", OR),
    [PRIMITIVE_NOT]           = SCALAR("!%1"),
    [PRIMITIVE_REAL]          = VECTORISED("$1"),
    [PRIMITIVE_REAL_OF_BOOL]  = VECTORISED("$1"),
    [PRIMITIVE_INT]           = SCALAR("truncate_to_int($1)"),
    [PRIMITIVE_INT_OF_BOOL]   = SCALAR("$1"),
    [PRIMITIVE_SELECT]        = SCALAR("$1 ? $2 : $3"),
    [PRIMITIVE_ABS]           = VECTORISED("abs($1)"),
    [PRIMITIVE_MIN]           = {"fmin($1, $2)", "min($1, $2)", .takes_vectors = true},
    [PRIMITIVE_MAX]           = {"fmax($1, $2)", "max($1, $2)", .takes_vectors = true},
    [PRIMITIVE_POW]           = VECTORISED("pow($1, $2)"),
    [PRIMITIVE_EXP]           = VECTORISED("exp($1)"),
    [PRIMITIVE_EXPM1]         = VECTORISED("expm1($1)"),
    [PRIMITIVE_LOG]           = VECTORISED("log($1)"),
    [PRIMITIVE_LOG1P]         = VECTORISED("log1p($1)"),
    [PRIMITIVE_LOG2]          = VECTORISED("log2($1)"),
    [PRIMITIVE_LOG10]         = VECTORISED("log10($1)"),
    [PRIMITIVE_SQRT]          = VECTORISED("sqrt($1)"),
    [PRIMITIVE_RSQRT]         = VECTORISED("inv_sqrt($1)"),
    [PRIMITIVE_SQUARE]        = VECTORISED("square($1)"),
    [PRIMITIVE_RECIPROCAL]    = VECTORISED("inv($1)"),
    [PRIMITIVE_SIN]           = VECTORISED("sin($1)"),
    [PRIMITIVE_COS]           = VECTORISED("cos($1)"),
    [PRIMITIVE_TAN]           = VECTORISED("tan($1)"),
    [PRIMITIVE_ASIN]          = VECTORISED("asin($1)"),
    [PRIMITIVE_ACOS]          = VECTORISED("acos($1)"),
    [PRIMITIVE_ATAN]          = VECTORISED("atan($1)"),
    [PRIMITIVE_SINH]          = VECTORISED("sinh($1)"),
    [PRIMITIVE_COSH]          = VECTORISED("cosh($1)"),
    [PRIMITIVE_TANH]          = VECTORISED("tanh($1)"),
    [PRIMITIVE_ASINH]         = VECTORISED("asinh($1)"),
    [PRIMITIVE_ACOSH]         = VECTORISED("acosh($1)"),
    [PRIMITIVE_ATANH]         = VECTORISED("atanh($1)"),
    [PRIMITIVE_ERF]           = VECTORISED("erf($1)"),
    [PRIMITIVE_ERFC]          = VECTORISED("erfc($1)"),
    [PRIMITIVE_ERFINV]        = VECTORISED("inv_erfc(1.0 - %1)"),
    [PRIMITIVE_LGAMMA]        = VECTORISED("lgamma($1)"),
    [PRIMITIVE_DIGAMMA]       = VECTORISED("digamma($1)"),
    [PRIMITIVE_FLOOR]         = VECTORISED("floor($1)"),
    [PRIMITIVE_CEIL]          = VECTORISED("ceil($1)"),
    [PRIMITIVE_TRUNC]         = VECTORISED("trunc($1)"),
    [PRIMITIVE_ROUND]         = SCALAR("round_to_even($1)"),
    [PRIMITIVE_LOG1MEXP]      = VECTORISED("log1m_exp($1)"),
    [PRIMITIVE_LOG_NDTR]      = SCALAR("std_normal_lcdf($1)"), // it would sum a vector
    [PRIMITIVE_SIGMOID]       = VECTORISED("inv_logit($1)"),
    [PRIMITIVE_LOGSIGMOID]    = VECTORISED("log_inv_logit($1)"),
    [PRIMITIVE_SOFTPLUS]      = VECTORISED("log1p_exp($1)"),
    [PRIMITIVE_LOG_BETA]      = VECTORISED("lbeta($1, $2)"),
    [PRIMITIVE_LOG_DIFF_EXP]  = VECTORISED("log_diff_exp($1, $2)"),
    [PRIMITIVE_LOG_GAMMA_P]   = SCALAR("log_gamma_tail($1, $2, 0)"),
    [PRIMITIVE_LOG_GAMMA_Q]   = SCALAR("log_gamma_tail($1, $2, 1)"),
    [PRIMITIVE_LOG_BETA_INC]  = SCALAR("log_inc_beta($1, $2, $3)"),
};
// clang-format on

bool stan_has_entrywise(Primitive primitive) {
    return OPERATIONS[primitive].pattern != NULL;
}

static Code real_code(Arena *arena, double number) {
    if (isinf(number)) {
        return code_atom(number > 0 ? "positive_infinity()" : "negative_infinity()");
    }
    if (isnan(number)) {
        return code_atom("not_a_number()");
    }
    return number == M_PI ? code_atom("pi()") : code_real(arena, number);
}

static Term constant_term(Printer *printer, const IrExpression *constant) {
    Arena *arena = printer->arena;
    if (constant->element == ELEMENT_REAL) {
        return term_of(real_code(arena, constant->constant.real));
    }
    int64_t number =
        constant->element == ELEMENT_BOOL ? constant->constant.boolean : constant->constant.integer;
    if (number > INT32_MAX || number < -INT32_MAX) {
        stan_refuse(printer, "integer-range",
                    "Stan's integers stop at %d, but this needs %" PRId64
                    "; write it as a Real, with a decimal point",
                    INT32_MAX, number);
    }
    return (Term){.code = code_integer(arena, number), .is_int = true};
}

// Turns the operands that are not scalars the same way, and gives their shape. It
// fails if they run along different indices: a loop reads better than rep_matrix, and is faster,
// unless it would break up a matrix product.
static Term align(Printer *printer, Term *operands, size_t count) {
    Term shape = {.code = code_atom("")};
    for (size_t i = count; i-- > 0;) {
        if (operands[i].is_product) {
            shape = operands[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (term_is_scalar(operands[i])) {
            continue;
        }
        if (term_is_scalar(shape)) {
            shape.rows = operands[i].rows;
            shape.columns = operands[i].columns;
        }
        bool fits = shape.is_product || term_is_matrix(operands[i]) == term_is_matrix(shape);
        operands[i] =
            fits ? stan_orient(printer, operands[i], shape.rows, shape.columns) : TERM_FAILED;
        if (term_failed(operands[i])) {
            return TERM_FAILED;
        }
    }
    return shape;
}

// Multiplies each row or each column of a matrix by an entry of a vector.
static Term scale_matrix(Printer *printer, Term matrix, Term line) {
    if (term_index(line) == matrix.rows) {
        matrix.code = CODE_CALL(printer->arena, "diag_pre_multiply", line.code, matrix.code);
    } else if (term_index(line) == matrix.columns) {
        matrix.code = CODE_CALL(printer->arena, "diag_post_multiply", matrix.code, line.code);
    } else {
        return TERM_FAILED;
    }
    return matrix;
}

static Term infix(Printer *printer, const Operation *operation, Term left, Term right) {
    Term operands[] = {left, right};
    Term result = align(printer, operands, 2);
    const char *symbol = operation->pattern;
    if (!term_is_scalar(right) && symbol[0] == '/') {
        symbol = "./";
    } else if (!term_is_scalar(right) && !term_is_scalar(left) && symbol[0] == '*') {
        symbol = ".*";
    }
    if (!term_failed(result)) {
        result.code = code_infix(printer->arena, operands[0].code, symbol, operation->binding,
                                 operands[1].code);
        result.is_int = left.is_int && right.is_int;
    }
    return result;
}

Term stan_multiply(Printer *printer, Term left, Term right) {
    if (!term_is_scalar(left) && !term_is_scalar(right)) {
        if (term_is_matrix(left) != term_is_matrix(right)) {
            return term_is_matrix(left) ? scale_matrix(printer, left, right)
                                        : scale_matrix(printer, right, left);
        }
        const IrIndex *rows = term_index(left), *columns = term_index(right);
        if (!term_is_matrix(left) && rows != columns) {
            Code outer =
                code_infix(printer->arena, stan_orient(printer, left, rows, NULL).code, "*",
                           BINDS_PRODUCT, stan_orient(printer, right, NULL, columns).code);
            return (Term){.code = outer, .rows = rows, .columns = columns};
        }
    }
    return infix(printer, &OPERATIONS[PRIMITIVE_MULTIPLY], left, right);
}

static bool is_indicator(const IrExpression *expression) {
    return ir_applies(expression, PRIMITIVE_REAL_OF_BOOL);
}

// Between two ints, Stan's division would truncate and the rest could overflow.
static bool needs_promotion(const IrExpression *expression, const Term *operands) {
    const IrExpression *const *sides = expression->operands.items;
    return expression->element == ELEMENT_REAL && operands[0].is_int && operands[1].is_int &&
           (expression->primitive == PRIMITIVE_DIVIDE ||
            !(is_indicator(sides[0]) || is_indicator(sides[1])));
}

// Recursion makes a few small Ints large, as a factorial does, and Stan's would wrap around. NULL
// where that cannot be: outside a function, in a step of a counter, and in an extent.
static const char *checked_pattern(const Printer *printer, const IrExpression *expression) {
    static const char *const CHECKED[PRIMITIVE_COUNT] = {
        [PRIMITIVE_ADD] = "checked_sum($1, $2)",
        [PRIMITIVE_SUBTRACT] = "checked_sum($1, -%2)",
        [PRIMITIVE_MULTIPLY] = "checked_product($1, $2)",
    };
    int64_t offset = 0;
    bool counts = ir_split_offset(expression, &offset) != expression && offset >= -1 && offset <= 1;
    if (!printer->model->is_function || expression->element != ELEMENT_INT || counts ||
        !ir_varies(expression)) {
        return NULL;
    }
    return CHECKED[expression->primitive];
}

static Term apply_infix(Printer *printer, const IrExpression *expression, Term *operands) {
    const char *checked = checked_pattern(printer, expression);
    if (checked != NULL) {
        return (Term){.code =
                          CODE_FILL(printer->arena, checked, operands[0].code, operands[1].code),
                      .is_int = true};
    }
    if (needs_promotion(expression, operands)) {
        operands[0] = term_of(
            code_infix(printer->arena, code_atom("1.0"), "*", BINDS_PRODUCT, operands[0].code));
    }
    Term result =
        expression->primitive == PRIMITIVE_MULTIPLY
            ? stan_multiply(printer, operands[0], operands[1])
            : infix(printer, &OPERATIONS[expression->primitive], operands[0], operands[1]);
    result.is_int |= !term_failed(result) && expression->element != ELEMENT_REAL;
    return result;
}

// Whether a Real result of the function is an int to Stan.
static bool stays_int(Primitive primitive, const Term *operands) {
    if (primitive == PRIMITIVE_SELECT) {
        return operands[1].is_int && operands[2].is_int;
    }
    return operands[0].is_int &&
           (primitive == PRIMITIVE_REAL || primitive == PRIMITIVE_NEGATE ||
            primitive == PRIMITIVE_REAL_OF_BOOL || primitive == PRIMITIVE_ABS);
}

static Term apply_function(Printer *printer, const IrExpression *expression, Term *operands) {
    const Operation *operation = &OPERATIONS[expression->primitive];
    Term result = align(printer, operands, expression->operands.count);
    if (term_failed(result)) {
        return result;
    }
    bool is_real = expression->element == ELEMENT_REAL;
    const char *pattern =
        is_real || operation->int_pattern == NULL ? operation->pattern : operation->int_pattern;
    if (expression->primitive == PRIMITIVE_INT && printer->only_data) {
        pattern = "to_int($1)"; // which takes nothing else
    }
    Code codes[] = {operands[0].code, operands[1].code, operands[2].code};
    for (size_t i = 0; expression->primitive == PRIMITIVE_SELECT && i < 3; i++) {
        codes[i] = code_atom(code_within(printer->arena, codes[i], BINDS_OR));
    }
    result.code = code_fill(printer->arena, pattern, codes);
    result.is_int = !is_real || stays_int(expression->primitive, operands);
    return result;
}

// Turns `real(i * j)` into `real(i) * real(j)`, which has vectors and cannot overflow.
static const IrExpression *with_conversion_inside(Arena *arena, const IrExpression *expression) {
    const IrExpression *inner = expression->operands.items[0];
    if (expression->primitive != PRIMITIVE_REAL || inner->kind != IR_APPLY ||
        (inner->primitive != PRIMITIVE_ADD && inner->primitive != PRIMITIVE_SUBTRACT &&
         inner->primitive != PRIMITIVE_MULTIPLY)) {
        return expression;
    }
    return ir_apply(arena, inner->primitive,
                    IR_LIST(ir_convert(arena, inner->operands.items[0], ELEMENT_REAL),
                            ir_convert(arena, inner->operands.items[1], ELEMENT_REAL)));
}

static Term apply(Printer *printer, const IrExpression *expression, const Sweep *sweep) {
    const IrExpression *rewritten = with_conversion_inside(printer->arena, expression);
    if (rewritten != expression) {
        return stan_term(printer, rewritten, sweep);
    }
    const Operation *operation = &OPERATIONS[expression->primitive];
    bool takes_vectors = operation->takes_vectors && expression->element == ELEMENT_REAL;
    Term operands[3] = {0};
    for (size_t i = 0; i < expression->operands.count; i++) {
        operands[i] = stan_dense(printer, stan_term(printer, expression->operands.items[i], sweep));
        if (term_failed(operands[i]) || !(takes_vectors || term_is_scalar(operands[i]))) {
            return TERM_FAILED;
        }
    }
    return operation->is_infix ? apply_infix(printer, expression, operands)
                               : apply_function(printer, expression, operands);
}

Term stan_term(Printer *printer, const IrExpression *expression, const Sweep *sweep) {
    switch (expression->kind) {
    case IR_CONSTANT:
        return constant_term(printer, expression);
    case IR_INDEX:
        if (stan_sweeps(sweep, expression->index)) {
            break;
        }
        return (Term){.code = code_atom(printer->model->index_names[expression->index->id]),
                      .is_int = true};
    case IR_READ:
        return stan_read(printer, expression, sweep);
    case IR_APPLY:
        return apply(printer, expression, sweep);
    case IR_REDUCE:
        return stan_reduce(printer, expression, sweep);
    case IR_MEASURE:
        return stan_density(printer, expression, OUTSIDE_MATTERS, sweep);
    case IR_ARRAY:
    case IR_LAW:
        break;
    }
    return TERM_FAILED;
}
