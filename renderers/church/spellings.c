// How Church writes operations. In Scheme an Int must stay exact, to be a subscript, and a Real
// must stay inexact, or dividing by zero and `(log 0)` would be errors.
#include <math.h>

#include "renderers/church/renderer.h"

// A builtin is wrapped where Scheme would give a complex number, or the three would disagree.
// clang-format off
static const ScalarOperation OPERATIONS[PRIMITIVE_COUNT] = {
    [PRIMITIVE_ADD]           = SCALAR_PATTERN("(+ $1 $2)"),
    [PRIMITIVE_SUBTRACT]      = SCALAR_PATTERN("(- $1 $2)"),
    [PRIMITIVE_MULTIPLY]      = SCALAR_PATTERN("(* $1 $2)"),
    [PRIMITIVE_DIVIDE]        = SCALAR_PATTERN("(/ $1 $2)"),
    [PRIMITIVE_QUOTIENT]      = SCALAR_PATTERN("(qvr-quotient $1 $2)"),
    [PRIMITIVE_REMAINDER]     = SCALAR_PATTERN("(qvr-remainder $1 $2)"),
    [PRIMITIVE_NEGATE]        = SCALAR_PATTERN("(- $1)"),
    [PRIMITIVE_LESS]          = SCALAR_PATTERN("(< $1 $2)"),
    [PRIMITIVE_LESS_EQUAL]    = SCALAR_PATTERN("(<= $1 $2)"),
    [PRIMITIVE_GREATER]       = SCALAR_PATTERN("(> $1 $2)"),
    [PRIMITIVE_GREATER_EQUAL] = SCALAR_PATTERN("(>= $1 $2)"),
    [PRIMITIVE_EQUAL]         = SCALAR_PATTERN("(= $1 $2)"),
    [PRIMITIVE_NOT_EQUAL]     = SCALAR_PATTERN("(not (= $1 $2))"),
    [PRIMITIVE_AND]           = SCALAR_PATTERN("(and $1 $2)"),
    [PRIMITIVE_OR]            = SCALAR_PATTERN("(or $1 $2)"),
    [PRIMITIVE_NOT]           = SCALAR_PATTERN("(not $1)"),
    [PRIMITIVE_REAL]          = SCALAR_PATTERN("(qvr-real $1)"),
    [PRIMITIVE_REAL_OF_BOOL]  = SCALAR_PATTERN("(if $1 1.0 0.0)"),
    [PRIMITIVE_INT]           = SCALAR_PATTERN("(qvr-int $1)"),
    [PRIMITIVE_INT_OF_BOOL]   = SCALAR_PATTERN("(if $1 1 0)"),
    [PRIMITIVE_SELECT]        = SCALAR_PATTERN("(if $1 $2 $3)"),
    [PRIMITIVE_ABS]           = SCALAR_PATTERN("(abs $1)"),
    [PRIMITIVE_MIN]           = {"(qvr-min $1 $2)", "(min $1 $2)"},
    [PRIMITIVE_MAX]           = {"(qvr-max $1 $2)", "(max $1 $2)"},

    [PRIMITIVE_POW]           = SCALAR_PATTERN("(qvr-pow $1 $2)"),
    [PRIMITIVE_EXP]           = SCALAR_PATTERN("(exp $1)"),
    [PRIMITIVE_EXPM1]         = SCALAR_PATTERN("(qvr-expm1 $1)"),
    [PRIMITIVE_LOG]           = SCALAR_PATTERN("(qvr-log $1)"),
    [PRIMITIVE_LOG1P]         = SCALAR_PATTERN("(qvr-log1p $1)"),
    [PRIMITIVE_SQRT]          = SCALAR_PATTERN("(qvr-sqrt $1)"),
    [PRIMITIVE_SQUARE]        = SCALAR_PATTERN("(qvr-square $1)"),
    [PRIMITIVE_SIN]           = SCALAR_PATTERN("(sin $1)"),
    [PRIMITIVE_COS]           = SCALAR_PATTERN("(cos $1)"),
    [PRIMITIVE_TAN]           = SCALAR_PATTERN("(tan $1)"),
    [PRIMITIVE_ASIN]          = SCALAR_PATTERN("(qvr-asin $1)"),
    [PRIMITIVE_ACOS]          = SCALAR_PATTERN("(qvr-acos $1)"),
    [PRIMITIVE_ATAN]          = SCALAR_PATTERN("(atan $1)"),
    [PRIMITIVE_ERF]           = SCALAR_PATTERN("(qvr-erf $1)"),
    [PRIMITIVE_ERFC]          = SCALAR_PATTERN("(qvr-erfc $1)"),
    [PRIMITIVE_LGAMMA]        = SCALAR_PATTERN("(qvr-lgamma $1)"),
    [PRIMITIVE_FLOOR]         = SCALAR_PATTERN("(floor $1)"),
    [PRIMITIVE_CEIL]          = SCALAR_PATTERN("(ceiling $1)"),
    [PRIMITIVE_LOG1MEXP]      = SCALAR_PATTERN("(qvr-log1mexp $1)"),
    [PRIMITIVE_LOG_NDTR]      = SCALAR_PATTERN("(qvr-log-ndtr $1)"),
    [PRIMITIVE_SIGMOID]       = SCALAR_PATTERN("(qvr-sigmoid $1)"),
    [PRIMITIVE_SOFTPLUS]      = SCALAR_PATTERN("(qvr-softplus $1)"),
    [PRIMITIVE_XLOGY]         = SCALAR_PATTERN("(qvr-xlogy $1 $2)"),
    [PRIMITIVE_XLOG1PY]       = SCALAR_PATTERN("(qvr-xlog1py $1 $2)"),
    [PRIMITIVE_LOG_BETA]      = SCALAR_PATTERN("(qvr-log-beta $1 $2)"),
    [PRIMITIVE_LOG_GAMMA_P]   = SCALAR_PATTERN("(qvr-log-gamma-p $1 $2)"),
    [PRIMITIVE_LOG_GAMMA_Q]   = SCALAR_PATTERN("(qvr-log-gamma-q $1 $2)"),
    [PRIMITIVE_LOG_BETA_INC]  = SCALAR_PATTERN("(qvr-log-beta-inc $1 $2 $3)"),

    [PRIMITIVE_SUM]           = SCALAR_PATTERN("(apply + $1)"),
    [PRIMITIVE_PROD]          = SCALAR_PATTERN("(apply * $1)"),
    [PRIMITIVE_LEAST]         = SCALAR_PATTERN("(qvr-extreme min $1)"),
    [PRIMITIVE_GREATEST]      = SCALAR_PATTERN("(qvr-extreme max $1)"),
    [PRIMITIVE_MEAN]          = SCALAR_PATTERN("(qvr-mean $1)"),
    [PRIMITIVE_LOGSUMEXP]     = SCALAR_PATTERN("(qvr-logsumexp $1)"),
    [PRIMITIVE_SOFTMAX]       = SCALAR_PATTERN("(map exp (qvr-log-softmax $1))"),
    [PRIMITIVE_LOG_SOFTMAX]   = SCALAR_PATTERN("(qvr-log-softmax $1)"),
    [PRIMITIVE_CUMSUM]        = SCALAR_PATTERN("(qvr-cumsum $1)"),
    [PRIMITIVE_SORT]          = SCALAR_PATTERN("(qvr-sort $1)"),
    [PRIMITIVE_CONCAT]        = SCALAR_PATTERN("(append $1)"),
    [PRIMITIVE_CHOLESKY]      = SCALAR_PATTERN("(qvr-cholesky $1)"),
    [PRIMITIVE_SOLVE_LOWER]   = SCALAR_PATTERN("(qvr-solve-lower $1 $2)"),
};

// Scheme's `=` takes no truths, and webchurch's `<=` and `>=` hold of NaN.
static const struct {
    Primitive primitive;
    QiecElement operands;
    const char *pattern;
} COMPARISONS[] = {
    {PRIMITIVE_EQUAL,         ELEMENT_BOOL, "(eq? $1 $2)"},
    {PRIMITIVE_NOT_EQUAL,     ELEMENT_BOOL, "(not (eq? $1 $2))"},
    {PRIMITIVE_LESS_EQUAL,    ELEMENT_REAL, "(qvr-at-most $1 $2)"},
    {PRIMITIVE_GREATER_EQUAL, ELEMENT_REAL, "(qvr-at-least $1 $2)"},
};
// clang-format on

// `(+ (+ a b) c)` is `(+ a b c)`.
static void add_chain(ScalarPrinter *printer, Buffer *out, const IrExpression *expression,
                      Primitive primitive) {
    if (ir_applies(expression, primitive)) {
        add_chain(printer, out, expression->operands.items[0], primitive);
        buffer_add_character(out, ' ');
        expression = expression->operands.items[1];
    }
    buffer_add(out, scalar_print(printer, expression).text);
}

static Code print_application(ScalarPrinter *printer, const IrExpression *application) {
    Primitive primitive = application->primitive;
    const IrExpression *const *operands = application->operands.items;
    if (primitive == PRIMITIVE_ADD || primitive == PRIMITIVE_SUBTRACT ||
        primitive == PRIMITIVE_MULTIPLY || primitive == PRIMITIVE_AND ||
        primitive == PRIMITIVE_OR) {
        Buffer leading = {.arena = printer->arena};
        add_chain(printer, &leading, operands[0], primitive);
        return CODE_FILL(printer->arena, OPERATIONS[primitive].pattern,
                         code_atom(buffer_text(&leading)), scalar_print(printer, operands[1]));
    }
    for (size_t i = 0; i < COUNT_OF(COMPARISONS); i++) {
        if (COMPARISONS[i].primitive == primitive &&
            COMPARISONS[i].operands == operands[0]->element) {
            return code_fill(printer->arena, COMPARISONS[i].pattern,
                             scalar_print_each(printer, application->operands));
        }
    }
    return (Code){0};
}

static Code print_special(ScalarPrinter *printer, const IrExpression *expression) {
    double number;
    if (expression->kind == IR_INDEX) {
        return church_position(printer, expression->index);
    }
    if (expression->kind == IR_APPLY) {
        return print_application(printer, expression);
    }
    if (ir_is_constant(expression, &number) && number == 0 && signbit(number)) {
        return code_atom("(- 0.0)"); // webchurch cannot compile the literal
    }
    return (Code){0};
}

const FunctionalSpellings CHURCH_SPELLINGS = {
    .name = "Church",
    .scalar = {.operations = OPERATIONS,
               .truth = "#t",
               .falsehood = "#f",
               .infinity = "qvr-infinity",
               .minus_infinity = "(- qvr-infinity)",
               .not_a_number = "qvr-nan",
               .special = print_special,
               .read = church_read,
               .reduce = functional_reduce,
               .array = functional_array,
               .measure = church_measure},
    .separator = " ",
    .list = "(list $1)",
    .empty_list = "(list)",
    .item = "(list-ref $1 $2)",
    .checked_item = "(qvr-at $1 $2)",
    .dot = "(apply + (map * $1 $2))",
    .scatter = "(qvr-scatter $1 $2 $3)",
    .definition = "(define $1 $2)",
    .last = "(qvr-last $1)",
    .column = "(qvr-column $1 $2)",
    .fold_result = "$1)))",
    .call = "($1 $2)",
    .bare_call = "($1)",
    .length = "(length $1)",
    .size = "(qvr-size $1 $2)",
    .reach = "(qvr-reach $1)",
    .extent = "(qvr-extent $1 $2 $3)",
    .nothing = "#f",
    .per_row = "(qvr-per-row $1 $2)",
    .input = "(qvr-input $1)",
    .enter_loop = church_enter_loop,
    .leave_loop = church_leave_loop,
    .leave_fold = church_leave_fold,
    .draw = church_draw,
    .weigh = church_weigh,
    .break_line = church_break_line,
};
