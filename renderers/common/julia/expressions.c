// How Julia spells each operation, and arrays and reductions as comprehensions and generators.
#include <string.h>

#include "renderers/common/choice.h"
#include "renderers/common/julia/renderer.h"

enum { LONGEST_UNBROKEN = 72 };

// Reductions and row-wise functions take arrays. What is missing is written out from its
// definition.
static const ScalarOperation OPERATIONS[PRIMITIVE_COUNT] = {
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
    return OPERATIONS[primitive].pattern != NULL;
}

static Code print_special(ScalarPrinter *printer, const IrExpression *expression) {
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

static Code use_variable(JuliaRenderer *renderer, const IrVariable *variable) {
    JuliaVariable *known = &renderer->variables[variable->id];
    if (renderer->closure_depth > 0 && known->is_rebound && !known->is_captured) {
        known->is_captured = true;
        VECTOR_PUSH(renderer->arena, &renderer->captured, variable);
    }
    return scalar_variable(&renderer->printer, variable);
}

Code julia_subscripted(JuliaRenderer *renderer, const IrVariable *variable,
                       const Code *subscripts) {
    const JuliaVariable *known = &renderer->variables[variable->id];
    size_t leading = known->visits.count, count = leading + variable->shape.rank;
    Code *all = ARENA_ARRAY(renderer->arena, Code, count);
    bool is_whole = true;
    for (size_t i = 0; i < count; i++) {
        all[i] = i < leading          ? scalar_index(&renderer->printer, known->visits.items[i])
                 : subscripts != NULL ? subscripts[i - leading]
                                      : code_atom(":");
        is_whole = is_whole && text_equal(all[i].text, ":");
    }
    Code name = use_variable(renderer, known->array != NULL ? known->array : variable);
    return code_subscript(renderer->arena, name, all, is_whole ? 0 : count);
}

Code julia_whole(JuliaRenderer *renderer, const IrVariable *variable) {
    return julia_subscripted(renderer, variable, NULL);
}

const char *julia_extents(JuliaRenderer *renderer, QiecShape shape) {
    return code_list(renderer->arena, scalar_extents(&renderer->printer, shape), shape.rank);
}

const char *julia_loops(JuliaRenderer *renderer, IrIndices indices) {
    Code *loops = ARENA_ARRAY(renderer->arena, Code, indices.count);
    for (size_t i = 0; i < indices.count; i++) {
        const IrIndex *index = indices.items[i];
        loops[i] = CODE_FILL(renderer->arena, "$1 in 1:%2", scalar_index(&renderer->printer, index),
                             scalar_extent(&renderer->printer, index->axis));
    }
    return code_list(renderer->arena, loops, indices.count);
}

void julia_enter(JuliaRenderer *renderer, IrIndices indices) {
    renderer->closure_depth += indices.count > 0;
}

// The outermost loop of a statement is broken into lines if it is long.
static Code leave(JuliaRenderer *renderer, IrIndices indices, Code body) {
    Code loops = code_atom(julia_loops(renderer, indices));
    renderer->closure_depth--;
    bool is_long = renderer->closure_depth == 0 && strlen(body.text) > LONGEST_UNBROKEN;
    return CODE_FILL(renderer->arena, is_long ? "\n    $1\n    for $2\n" : "$1 for $2", body,
                     loops);
}

Code julia_leave_array(JuliaRenderer *renderer, IrIndices indices, Code entry) {
    return indices.count == 0 ? entry
                              : CODE_FILL(renderer->arena, "[$1]", leave(renderer, indices, entry));
}

Code julia_leave_sum(JuliaRenderer *renderer, IrIndices indices, Code term) {
    return indices.count == 0 ? term
                              : CODE_CALL(renderer->arena, "sum", leave(renderer, indices, term));
}

// Whether the entry reads whole axes of a variable as the indices run, and in their order.
static bool is_slice(const IrExpression *entry, IrIndices indices) {
    size_t met = 0;
    for (size_t i = 0; entry->kind == IR_READ && i < entry->operands.count; i++) {
        const IrExpression *subscript = entry->operands.items[i];
        if (met < indices.count && ir_is_position(subscript, indices.items[met]) &&
            qiec_axis_same_extent(indices.items[met]->axis, entry->variable->shape.items[i])) {
            met++;
        } else if (ir_reads_any_index(subscript, indices)) {
            return false;
        }
    }
    return met == indices.count;
}

static Code print_slice(JuliaRenderer *renderer, const IrExpression *entry, IrIndices indices) {
    size_t count = entry->operands.count;
    Code *subscripts = ARENA_ARRAY(renderer->arena, Code, count);
    for (size_t i = 0; i < count; i++) {
        const IrExpression *subscript = entry->operands.items[i];
        subscripts[i] = ir_reads_any_index(subscript, indices)
                            ? code_atom(":")
                            : scalar_print(&renderer->printer, subscript);
    }
    return julia_subscripted(renderer, entry->variable, subscripts);
}

// Julia checks every subscript by itself.
static Code print_read(ScalarPrinter *printer, const IrExpression *read) {
    JuliaRenderer *renderer = (JuliaRenderer *)printer;
    return renderer->broadcast.count > 0 && is_slice(read, renderer->broadcast)
               ? print_slice(renderer, read, renderer->broadcast)
               : julia_subscripted(renderer, read->variable,
                                   scalar_print_each(printer, read->operands));
}

static Code print_array_of(JuliaRenderer *renderer, IrIndices indices, const IrExpression *entry) {
    ScalarPrinter *printer = &renderer->printer;
    if (indices.count == 0) {
        return scalar_print(printer, entry);
    }
    if (is_slice(entry, indices)) {
        return print_slice(renderer, entry, indices);
    }
    if (!ir_reads_any_index(entry, indices)) {
        QiecShape shape = ir_indices_shape(renderer->arena, indices);
        Code value = scalar_print(printer, entry);
        return CODE_CALL(renderer->arena, "fill", value, code_atom(julia_extents(renderer, shape)));
    }
    julia_enter(renderer, indices);
    return julia_leave_array(renderer, indices, scalar_print(printer, entry));
}

static Code print_array(ScalarPrinter *printer, const IrExpression *array) {
    return print_array_of((JuliaRenderer *)printer, array->indices, array->operands.items[0]);
}

static Code print_reduction(ScalarPrinter *printer, const IrExpression *reduction) {
    JuliaRenderer *renderer = (JuliaRenderer *)printer;
    const IrExpression *term = reduction->operands.items[0];
    Code terms;
    if (is_slice(term, reduction->indices)) {
        terms = print_slice(renderer, term, reduction->indices);
    } else {
        julia_enter(renderer, reduction->indices);
        terms = leave(renderer, reduction->indices, scalar_print(printer, term));
    }
    return code_fill(printer->arena, OPERATIONS[reduction->primitive].pattern, &terms);
}

static Code print_measure(ScalarPrinter *printer, const IrExpression *measure) {
    JuliaRenderer *renderer = (JuliaRenderer *)printer;
    Code law = julia_law(renderer, measure->operands.items[0], NULL);
    return renderer->dialect->density(printer->arena, law,
                                      scalar_print(printer, measure->operands.items[1]));
}

const ScalarSpellings JULIA_SPELLINGS = {
    .operations = OPERATIONS,
    .truth = "true",
    .falsehood = "false",
    .infinity = "Inf",
    .minus_infinity = "-Inf",
    .not_a_number = "NaN",
    .special = print_special,
    .read = print_read,
    .reduce = print_reduction,
    .array = print_array,
    .measure = print_measure,
};

// Of a gather, `@.` leaves the subscripts alone; so one of them at most may be an array.
static bool is_broadcast_read(const IrExpression *read, IrIndices indices) {
    size_t arrays = 0;
    for (size_t i = 0; i < read->operands.count; i++) {
        const IrExpression *subscript = read->operands.items[i];
        if (ir_whole_read(subscript, indices) != NULL) {
            arrays++;
        } else if (ir_reads_any_index(subscript, indices)) {
            return is_slice(read, indices);
        }
    }
    return arrays <= 1;
}

bool julia_can_broadcast(const IrExpression *expression, IrIndices indices) {
    if (expression == NULL || expression->kind == IR_CONSTANT) {
        return true;
    }
    if (expression->kind == IR_READ) {
        return is_broadcast_read(expression, indices);
    }
    bool short_circuits = expression_is_choice(expression) ||
                          ir_applies(expression, PRIMITIVE_AND) ||
                          ir_applies(expression, PRIMITIVE_OR);
    bool can = expression->kind == IR_LAW || (expression->kind == IR_APPLY && !short_circuits);
    for (size_t i = 0; can && i < expression->operands.count; i++) {
        can = julia_can_broadcast(expression->operands.items[i], indices);
    }
    return can;
}

Code julia_print(JuliaRenderer *renderer, const IrExpression *expression) {
    return scalar_print(&renderer->printer, choice_without_repeats(&renderer->ranges, expression));
}

Code julia_array(JuliaRenderer *renderer, IrIndices indices, const IrExpression *entry) {
    entry = choice_without_repeats(&renderer->ranges, entry);
    if (!renderer->dialect->is_vectorised || !ir_reads_any_index(entry, indices) ||
        !julia_can_broadcast(entry, indices)) {
        return print_array_of(renderer, indices, entry);
    }
    renderer->broadcast = indices;
    Code code = scalar_print(&renderer->printer, entry);
    renderer->broadcast = (IrIndices){0};
    return entry->kind == IR_READ ? code : CODE_FILL(renderer->arena, "@. $1", code);
}
