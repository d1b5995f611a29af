// Scalar expressions. A Bool is 0 or 1 and an Int is a whole Real, so conversions print nothing.
//
// Both arms of a choice are evaluated, as in the source, and an operand outside a function's domain
// stops a model as it starts.
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "renderers/common/graph/printer.h"

// In operators and calls. Classic BUGS limits the size of an expression, and so do readers.
enum { LONGEST_OPERAND = 10, LONGEST_REPEATED = 1 };

static const ScalarOperation OPERATIONS[PRIMITIVE_COUNT] = {
    [PRIMITIVE_ADD] = SCALAR_INFIX("+", SUM),
    [PRIMITIVE_SUBTRACT] = SCALAR_INFIX("-", SUM),
    [PRIMITIVE_MULTIPLY] = SCALAR_INFIX("*", PRODUCT),
    [PRIMITIVE_DIVIDE] = SCALAR_INFIX("/", PRODUCT),
    [PRIMITIVE_NEGATE] = SCALAR_PATTERN("-%1"),
    [PRIMITIVE_NOT] = SCALAR_PATTERN("1 - %1"),
    [PRIMITIVE_REAL] = SCALAR_PATTERN("$1"),
    [PRIMITIVE_REAL_OF_BOOL] = SCALAR_PATTERN("$1"),
    [PRIMITIVE_INT_OF_BOOL] = SCALAR_PATTERN("$1"),
    [PRIMITIVE_ABS] = SCALAR_PATTERN("abs($1)"),
    [PRIMITIVE_MIN] = SCALAR_PATTERN("min($1, $2)"),
    [PRIMITIVE_MAX] = SCALAR_PATTERN("max($1, $2)"),
    [PRIMITIVE_POW] = SCALAR_PATTERN("pow($1, $2)"),
    [PRIMITIVE_SQUARE] = SCALAR_PATTERN("pow($1, 2)"),
    [PRIMITIVE_SQRT] = SCALAR_PATTERN("sqrt($1)"),
    [PRIMITIVE_EXP] = SCALAR_PATTERN("exp($1)"),
    [PRIMITIVE_EXPM1] = SCALAR_PATTERN("tanh(%1 / 2) * (exp($1) + 1)"),
    [PRIMITIVE_LOG] = SCALAR_PATTERN("log($1)"),
    [PRIMITIVE_LGAMMA] = SCALAR_PATTERN("loggam($1)"),
    [PRIMITIVE_SIGMOID] = SCALAR_PATTERN("ilogit($1)"),
    [PRIMITIVE_SIN] = SCALAR_PATTERN("sin($1)"),
    [PRIMITIVE_COS] = SCALAR_PATTERN("cos($1)"),
    [PRIMITIVE_TAN] = SCALAR_PATTERN("tan($1)"),
    [PRIMITIVE_ASIN] = SCALAR_PATTERN("arcsin($1)"),
    [PRIMITIVE_ACOS] = SCALAR_PATTERN("arccos($1)"),
    [PRIMITIVE_ATAN] = SCALAR_PATTERN("arctan($1)"),
    [PRIMITIVE_SINH] = SCALAR_PATTERN("sinh($1)"),
    [PRIMITIVE_COSH] = SCALAR_PATTERN("cosh($1)"),
    [PRIMITIVE_TANH] = SCALAR_PATTERN("tanh($1)"),
};

static const ScalarOperation *operation_of(const GraphDialect *dialect, Primitive primitive) {
    return OPERATIONS[primitive].pattern != NULL ? &OPERATIONS[primitive]
                                                 : &dialect->operations[primitive];
}

bool graph_has_primitive(const GraphDialect *dialect, Primitive primitive) {
    return operation_of(dialect, primitive)->pattern != NULL ||
           primitive_info(primitive)->definition == NULL;
}

const IrRanges *graph_ranges(Graph *graph) {
    if (graph->ranges.arena == NULL) {
        graph->ranges = ir_ranges_find(graph->arena, graph->scalar.model);
    }
    return &graph->ranges;
}

void graph_note_traits(Graph *graph, GraphTraits traits) {
    const QiecAxis *known = graph->traits.summed;
    graph->traits.is_unbounded |= traits.is_unbounded;
    graph->traits.sums_paths |= traits.sums_paths;
    // An open axis has a size of 0, and counts as the longest.
    if (known == NULL || (traits.summed != NULL && known->size > 0 &&
                          (traits.summed->size <= 0 || traits.summed->size > known->size))) {
        graph->traits.summed = traits.summed;
    }
}

// Classic numbers have a point before their exponent.
static Code plain_number(Graph *graph, double number) {
    if (number == trunc(number) && fabs(number) <= INT32_MAX) {
        return code_integer(graph->arena, (int64_t)number);
    }
    Code code = code_real(graph->arena, number);
    int digits = (int)strcspn(code.text, "e");
    if (graph->dialect->is_classic && code.text[digits] != '\0') {
        code.text = text_format(graph->arena, "%.*s%sE%s", digits, code.text,
                                strchr(code.text, '.') != NULL ? "" : ".0", code.text + digits + 1);
    }
    return code;
}

static Code infinity(Graph *graph) {
    graph->needs_infinity = true;
    graph->traits.is_unbounded = true;
    return code_atom("infinity");
}

// `number` times or over a power of ten, which the classic dialect writes with `pow` once the
// exponent has three digits.
static Code scaled(Graph *graph, double number, const char *symbol, int exponent) {
    const char *pattern = !graph->dialect->is_classic ? "1e$1"
                          : exponent < 100            ? "1.0E+$1"
                                                      : "pow(10, $1)";
    Code power = CODE_FILL(graph->arena, pattern, code_integer(graph->arena, exponent));
    // Scaling rounds, and a number that was written as 1e-300 should not end as 0.9999999999999999.
    number = fabs(fabs(number) - 1) < 4e-16 ? round(number) : number;
    if (fabs(number) == 1 && symbol[0] == '*') {
        return number > 0 ? power : code_prefix(graph->arena, "-", power);
    }
    return code_infix(graph->arena, plain_number(graph, number), symbol, BINDS_PRODUCT, power);
}

// JAGS takes literals within 4e-15 of each other for one node, so such a one becomes a quotient.
static bool is_tiny(double number) {
    return number != 0 && fabs(number) < 1e-12;
}

Code graph_number(Graph *graph, double number) {
    double size = fabs(number);
    if (isnan(number)) {
        return code_atom("log(-1)");
    }
    if (isinf(number)) {
        return number > 0 ? infinity(graph) : code_prefix(graph->arena, "-", infinity(graph));
    }
    if (is_tiny(number)) {
        int exponent = (int)fmin(ceil(-log10(size)), 308);
        return scaled(graph, number * pow(10, exponent), "/", exponent);
    }
    if (graph->dialect->is_classic && size >= 1e100) {
        int exponent = (int)floor(log10(size));
        return scaled(graph, number / pow(10, exponent), "*", exponent);
    }
    return plain_number(graph, number);
}

bool graph_is_plain(Code code) {
    bool is_negative_number = code.binding == BINDS_PREFIX && is_digit(code.text[1]);
    return (code.binding == BINDS_ATOM || is_negative_number) && strchr(code.text, '(') == NULL;
}

// Subscripts are not counted.
static size_t count_operations(const char *text) {
    size_t count = 0, depth = 0;
    for (const char *at = text; *at != '\0'; at++) {
        depth += *at == '[';
        depth -= *at == ']';
        bool is_call = at[1] == '(' && isalpha((unsigned char)*at);
        count += depth == 0 && (is_call || (at[1] == ' ' && strchr("+-*/<>=&|", *at) != NULL));
    }
    return count;
}

static Code shortened(Graph *graph, Code code, size_t longest) {
    return count_operations(code.text) <= longest ? code : graph_hold(graph, "part", code);
}

Code graph_repeatable(Graph *graph, Code code) {
    return shortened(graph, code, LONGEST_REPEATED);
}

Code graph_parameter(Graph *graph, const char *role, Code value) {
    return !graph->dialect->is_classic || graph_is_plain(value) ? value
                                                                : graph_hold(graph, role, value);
}

static bool repeats(const char *pattern, size_t operand) {
    size_t uses = 0;
    for (const char *at = pattern; (at = strpbrk(at, "$%")) != NULL; at++) {
        uses += (size_t)(at[1] - '1') == operand;
    }
    return uses > 1;
}

Code graph_apply(Graph *graph, Primitive primitive, bool on_reals, const Code *operands) {
    const ScalarOperation *operation = operation_of(graph->dialect, primitive);
    size_t count = primitive_arity(primitive);
    Code *parts = ARENA_ARRAY(graph->arena, Code, count);
    for (size_t i = 0; i < count; i++) {
        bool repeated = operation->pattern != NULL && repeats(operation->pattern, i);
        parts[i] = shortened(graph, operands[i], repeated ? LONGEST_REPEATED : LONGEST_OPERAND);
    }
    Code code = graph->dialect->apply != NULL
                    ? graph->dialect->apply(graph, primitive, on_reals, parts)
                    : (Code){0};
    if (code.text != NULL) {
        return code;
    }
    return operation->is_infix ? code_infix(graph->arena, parts[0], operation->pattern,
                                            operation->binding, parts[1])
                               : code_fill(graph->arena, operation->pattern, parts);
}

static bool is_not_a_number(const IrExpression *expression) {
    double number = 0;
    return ir_is_constant(expression, &number) && isnan(number);
}

// A guard chooses between a value and NaN. A node of NaN would stop every model, so the value gets
// log(1) added where the guard holds or its arm is not taken, and log(-1) elsewhere.
static Code print_guard(Graph *graph, const IrExpression *const *operands) {
    Arena *arena = graph->arena;
    bool truth = is_not_a_number(operands[2]);
    const IrExpression *holds = truth ? operands[0] : IR_APPLY_TO(arena, NOT, operands[0]);
    for (const GraphArm *arm = graph->arm; arm != NULL; arm = arm->outer) {
        holds = IR_APPLY_TO(arena, OR, arm->truth ? IR_APPLY_TO(arena, NOT, arm->test) : arm->test,
                            holds);
    }
    Code value = graph_print(graph, operands[truth ? 1 : 2]);
    Code test = shortened(graph, graph_print(graph, holds), LONGEST_OPERAND);
    return GRAPH_APPLY(graph, ADD, value, CODE_FILL(arena, "log(2 * %1 - 1)", test));
}

static Code *print_operands(Graph *graph, const IrExpression *application) {
    IrExpressions operands = application->operands;
    Code *codes = ARENA_ARRAY(graph->arena, Code, operands.count);
    for (size_t i = 0; i < operands.count; i++) {
        const GraphArm arm = {operands.items[0], i == 1, graph->arm};
        graph->arm = application->primitive == PRIMITIVE_SELECT && i > 0 ? &arm : arm.outer;
        codes[i] = graph_print(graph, operands.items[i]);
        graph->arm = arm.outer;
    }
    return codes;
}

// `loggam` refuses 0, where a count's density needs infinity. A sum such as `n - k + 1` is not
// worth the longer form, though it cannot be shown to be positive.
static bool may_meet_pole(Graph *graph, const IrExpression *operand) {
    return !ir_applies(operand, PRIMITIVE_ADD) &&
           !ir_range_is_above(ir_range(graph_ranges(graph), operand), 0, true);
}

// JAGS would also take `x + 1e-20` and `x + 1e-30` for one node. It does not if the numbers seem to
// depend on x, so they are multiplied by a function of it that is always 1.
static void keep_apart(Graph *graph, IrExpressions operands, Code *codes) {
    for (size_t i = 0; i < operands.count; i++) {
        double number = 0;
        if (!ir_is_constant(operands.items[i], &number) || !is_tiny(number)) {
            continue;
        }
        size_t other = 0;
        while (other < operands.count && !ir_varies(operands.items[other])) {
            other++;
        }
        if (other < operands.count) {
            codes[other] = graph_repeatable(graph, codes[other]);
            codes[i] = CODE_FILL(graph->arena, "step(abs($1)) * $2", codes[other], codes[i]);
        }
    }
}

static Code print_application(Graph *graph, const IrExpression *application) {
    const IrExpression *const *operands = application->operands.items;
    Primitive primitive = application->primitive;
    if (primitive == PRIMITIVE_SELECT &&
        (is_not_a_number(operands[1]) || is_not_a_number(operands[2]))) {
        return print_guard(graph, operands);
    }
    Code step = primitive == PRIMITIVE_ADD ? graph_forward_step(graph, application) : (Code){0};
    if (step.text != NULL) {
        return step;
    }
    Code *codes = print_operands(graph, application);
    if (primitive == PRIMITIVE_LGAMMA && may_meet_pole(graph, operands[0])) {
        return CODE_FILL(graph->arena, "loggam(%1 + 1) - log(abs($1))",
                         graph_repeatable(graph, codes[0]));
    }
    keep_apart(graph, application->operands, codes);
    return graph_apply(graph, primitive, operands[0]->element == ELEMENT_REAL, codes);
}

static Code print_special(ScalarPrinter *printer, const IrExpression *expression) {
    Graph *graph = (Graph *)printer;
    double number = 0;
    if (expression->kind == IR_APPLY && graph->dialect->restate != NULL) {
        expression = graph->dialect->restate(graph->arena, expression);
    }
    if (ir_is_constant(expression, &number)) {
        return graph_number(graph, number);
    }
    return expression->kind == IR_APPLY ? print_application(graph, expression) : (Code){0};
}

static Code print_read(ScalarPrinter *printer, const IrExpression *read) {
    Graph *graph = (Graph *)printer;
    size_t count = read->operands.count;
    const Code *subscripts = scalar_print_each(printer, read->operands);
    graph_note_traits(graph, graph->storage[read->variable->id].traits);
    return graph_at(graph, graph_variable(graph, read->variable),
                    count > 0 ? code_list(graph->arena, subscripts, count) : NULL);
}

const ScalarSpellings GRAPH_SPELLINGS = {
    .special = print_special,
    .read = print_read,
    .reduce = graph_reduce,
    .measure = graph_density,
};

Code graph_print(Graph *graph, const IrExpression *expression) {
    return scalar_print(&graph->scalar, expression);
}
