// Prints expressions and definitions in array form. Each part is printed over just the indices
// that it reads, and is aligned with others only where they meet.
#include "renderers/common/array.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "renderers/common/python.h"

// Censoring and written-out densities nest their choices, which on one line cannot be read.
enum { LONGEST_BRANCH = 48 };

typedef struct {
    const char *symbol;
    Binding binding;
} Operator;

static const Operator OPERATORS[PRIMITIVE_COUNT] = {
    [PRIMITIVE_ADD] = {"+", BINDS_SUM},
    [PRIMITIVE_SUBTRACT] = {"-", BINDS_SUM},
    [PRIMITIVE_MULTIPLY] = {"*", BINDS_PRODUCT},
    [PRIMITIVE_DIVIDE] = {"/", BINDS_PRODUCT},
    [PRIMITIVE_LESS] = {"<", BINDS_COMPARISON},
    [PRIMITIVE_LESS_EQUAL] = {"<=", BINDS_COMPARISON},
    [PRIMITIVE_GREATER] = {">", BINDS_COMPARISON},
    [PRIMITIVE_GREATER_EQUAL] = {">=", BINDS_COMPARISON},
    [PRIMITIVE_EQUAL] = {"==", BINDS_COMPARISON},
    [PRIMITIVE_NOT_EQUAL] = {"!=", BINDS_COMPARISON},
};

ArrayPrinter array_printer(Arena *arena, const IrModel *model, const ArraySpellings *spellings) {
    return (ArrayPrinter){.arena = arena,
                          .model = model,
                          .spellings = spellings,
                          .assignments = {.arena = arena},
                          .ranges = ir_ranges_find(arena, model),
                          .order = ARENA_ARRAY(arena, size_t, model->index_count),
                          .rows = ARENA_ARRAY(arena, const ArrayRow *, model->variable_count),
                          .holds_plain = ARENA_ARRAY(arena, bool, model->variable_count)};
}

bool array_has_primitive(const ArraySpellings *spellings, Primitive primitive) {
    return OPERATORS[primitive].symbol != NULL || spellings->primitives[primitive] != NULL;
}

void array_bind(ArrayPrinter *printer, IrIndices indices) {
    for (size_t i = 0; i < indices.count; i++) {
        printer->order[indices.items[i]->id] = ++printer->bound_count;
    }
}

const char *array_new_name(ArrayPrinter *printer, const char *stem) {
    if (printer->names == NULL) {
        printer->names = ARENA_NEW(printer->arena, Names);
        names_take_model(printer->arena, printer->names, printer->model);
    }
    return names_fresh(printer->arena, printer->names, stem);
}

Code array_abbreviate(ArrayPrinter *printer, Code code, const char *role, size_t longest) {
    if (printer->subject == NULL || strlen(code.text) <= longest) {
        return code;
    }
    const char *name =
        array_new_name(printer, text_format(printer->arena, "%s_%s", printer->subject, role));
    buffer_format(&printer->assignments, "%s = %s\n", name, code.text);
    return code_atom(name);
}

static Code print_constant(ArrayPrinter *printer, const IrExpression *constant) {
    if (constant->element == ELEMENT_BOOL) {
        return code_atom(constant->constant.boolean ? "True" : "False");
    }
    if (constant->element == ELEMENT_INT) {
        return code_integer(printer->arena, constant->constant.integer);
    }
    double number = constant->constant.real;
    const ArraySpellings *spellings = printer->spellings;
    if (isfinite(number)) {
        Code literal = code_real(printer->arena, number);
        bool is_extreme = number != 0 && (fabs(number) < FLT_MIN || fabs(number) > FLT_MAX);
        return is_extreme && spellings->extreme != NULL
                   ? CODE_FILL(printer->arena, spellings->extreme, literal)
                   : literal;
    }
    Code size = code_atom(isnan(number) ? spellings->not_a_number : spellings->infinity);
    return number < 0 ? code_prefix(printer->arena, "-", size) : size;
}

static ArrayCode plain(Code code, QiecElement element) {
    return (ArrayCode){.code = code, .is_plain = true, .element = element};
}

static ArrayCode print_index(ArrayPrinter *printer, const IrExpression *expression) {
    const IrIndex *index = expression->index;
    if (printer->order[index->id] == 0) {
        return plain(code_atom(printer->model->index_names[index->id]), ELEMENT_INT);
    }
    return (ArrayCode){.code = CODE_FILL(printer->arena, printer->spellings->positions,
                                         array_extent(printer, index->axis)),
                       .indices = {&expression->index, 1}};
}

static bool is_conversion(const IrExpression *expression) {
    return ir_applies(expression, PRIMITIVE_REAL) || ir_applies(expression, PRIMITIVE_REAL_OF_BOOL);
}

// An operator promotes an Int or a Bool that meets a Real, so one conversion can go unwritten.
static ArrayCode *print_operands(ArrayPrinter *printer, const IrExpression *application) {
    IrExpressions operands = application->operands;
    ArrayCode *arrays = ARENA_ARRAY(printer->arena, ArrayCode, operands.count);
    bool promotes =
        OPERATORS[application->primitive].symbol != NULL && !printer->spellings->never_promotes;
    for (size_t i = 0; i < operands.count; i++) {
        const IrExpression *operand = operands.items[i];
        if (promotes && is_conversion(operand)) {
            operand = operand->operands.items[0];
            promotes = false;
        }
        arrays[i] = array_print(printer, operand);
    }
    return arrays;
}

// Python's `//` and `%` round down, which is the same as toward zero when nothing is negative.
static Operator operator_of(const ArrayPrinter *printer, const IrExpression *application) {
    Primitive primitive = application->primitive;
    if ((primitive == PRIMITIVE_QUOTIENT || primitive == PRIMITIVE_REMAINDER) &&
        ir_range(&printer->ranges, application->operands.items[0]).low >= 0 &&
        ir_range(&printer->ranges, application->operands.items[1]).low > 0) {
        return (Operator){primitive == PRIMITIVE_QUOTIENT ? "//" : "%", BINDS_PRODUCT};
    }
    return printer->spellings->primitives[primitive] == NULL ? OPERATORS[primitive] : (Operator){0};
}

// Whether an operand is an array of the element, which then decides the type of a plain one.
static bool has_array(const ArrayPrinter *printer, const IrExpression *application,
                      const ArrayCode *operands, QiecElement element) {
    for (size_t i = 0; i < application->operands.count; i++) {
        const IrExpression *operand = application->operands.items[i];
        bool may_be_unwritten = is_conversion(operand) && !printer->spellings->never_promotes;
        if (!operands[i].is_plain && operand->element == element && !may_be_unwritten) {
            return true;
        }
    }
    return false;
}

static ArrayCode apply(ArrayPrinter *printer, const IrExpression *application,
                       const ArrayCode *operands) {
    const ArraySpellings *spellings = printer->spellings;
    Primitive primitive = application->primitive;
    size_t count = application->operands.count;
    IrIndices frame = array_frame(printer, operands, count);
    Operator infix = operator_of(printer, application);
    bool takes_plain = infix.symbol != NULL ||
                       (spellings->takes_plain != NULL && spellings->takes_plain[primitive]);
    // What is made of plain Ints stays plain, since it may be an extent or an input's bound.
    bool is_extreme = primitive == PRIMITIVE_MIN || primitive == PRIMITIVE_MAX;
    bool is_plain = (infix.symbol != NULL || is_extreme) && application->element == ELEMENT_INT &&
                    operands[0].is_plain && operands[1].is_plain;
    Code *aligned = ARENA_ARRAY(printer->arena, Code, count);
    for (size_t i = 0; i < count; i++) {
        bool stays_plain = operands[i].is_plain &&
                           (is_plain || (takes_plain && has_array(printer, application, operands,
                                                                  operands[i].element)));
        aligned[i] = stays_plain ? operands[i].code : array_align(printer, operands[i], frame);
    }
    if (primitive == PRIMITIVE_SELECT) {
        aligned[1] = array_abbreviate(printer, aligned[1], "then", LONGEST_BRANCH);
        aligned[2] = array_abbreviate(printer, aligned[2], "else", LONGEST_BRANCH);
    }
    if (is_plain && is_extreme) {
        const char *function = primitive == PRIMITIVE_MIN ? "min" : "max";
        return plain(code_call(printer->arena, function, aligned, count), ELEMENT_INT);
    }
    Code code =
        infix.symbol != NULL
            ? code_infix(printer->arena, aligned[0], infix.symbol, infix.binding, aligned[1])
            : code_fill(printer->arena, spellings->primitives[primitive], aligned);
    return is_plain ? plain(code, ELEMENT_INT) : (ArrayCode){.code = code, .indices = frame};
}

static IrIndices without(Arena *arena, IrIndices indices, IrIndices removed) {
    IrIndices joined = array_join_indices(arena, removed, indices);
    return (IrIndices){joined.items + removed.count, joined.count - removed.count};
}

// How many of the two sides `left @ right` would have to transpose, or 3 if it cannot be written.
static int product_cost(ArrayCode left, ArrayCode right, const IrIndex *summed) {
    if (right.indices.count > 2) {
        return 3;
    }
    return (left.indices.items[left.indices.count - 1] != summed) +
           (right.indices.items[0] != summed);
}

// Of two matrices, the one that goes first if the product is to need no transposing.
static size_t outer_factor(const ArrayPrinter *printer, const IrIndices *kept) {
    return kept[0].count == 1 && kept[1].count == 1 &&
           printer->order[kept[1].items[0]->id] < printer->order[kept[0].items[0]->id];
}

// A stack of matrix products, over the indices that both factors have.
static bool print_stacked_product(ArrayPrinter *printer, const ArrayCode *factors,
                                  const IrIndices *kept, IrIndices summed, ArrayCode *product) {
    Arena *arena = printer->arena;
    const IrIndices own[] = {without(arena, kept[0], kept[1]), without(arena, kept[1], kept[0])};
    if (own[0].count != 1 || own[1].count != 1) {
        return false;
    }
    size_t left = outer_factor(printer, own);
    IrIndices shared = without(arena, kept[left], own[left]);
    IrIndices leading = array_join_indices(arena, shared, own[left]);
    IrIndices inner = array_join_indices(arena, shared, summed);
    Code rows = array_align(printer, factors[left], array_join_indices(arena, leading, summed));
    Code columns =
        array_align(printer, factors[1 - left], array_join_indices(arena, inner, own[1 - left]));
    product->indices = array_join_indices(arena, leading, own[1 - left]);
    product->code = code_infix(arena, rows, "@", BINDS_PRODUCT, columns);
    return true;
}

// A sum of products is a matrix product if both factors run along the summed index.
static bool print_product(ArrayPrinter *printer, const ArrayCode *factors, IrIndices summed,
                          ArrayCode *product) {
    Arena *arena = printer->arena;
    IrIndices kept[2];
    for (size_t i = 0; i < 2; i++) {
        kept[i] = without(arena, factors[i].indices, summed);
        if (kept[i].count == factors[i].indices.count) {
            return false;
        }
    }
    int straight = product_cost(factors[0], factors[1], summed.items[0]);
    int swapped = product_cost(factors[1], factors[0], summed.items[0]);
    size_t left = swapped != straight ? swapped < straight : outer_factor(printer, kept);
    size_t right = 1 - left;
    product->indices = array_join_indices(arena, kept[left], kept[right]);
    if (product->indices.count < kept[0].count + kept[1].count) {
        return print_stacked_product(printer, factors, kept, summed, product);
    }
    if (kept[right].count > 1) {
        return false;
    }
    Code rows = array_align(printer, factors[left], array_join_indices(arena, kept[left], summed));
    Code columns =
        array_align(printer, factors[right], array_join_indices(arena, summed, kept[right]));
    const char *pattern = printer->spellings->product;
    product->code = pattern != NULL ? CODE_FILL(arena, pattern, rows, columns)
                                    : code_infix(arena, rows, "@", BINDS_PRODUCT, columns);
    return true;
}

static ArrayCode reduce(ArrayPrinter *printer, Primitive primitive, ArrayCode body,
                        IrIndices reduced) {
    Arena *arena = printer->arena;
    IrIndices all = array_join_indices(arena, body.indices, reduced);
    IrIndices kept = without(arena, all, reduced);
    Code *dimensions = ARENA_ARRAY(arena, Code, reduced.count);
    for (size_t i = 0; i < reduced.count; i++) {
        size_t from_end = all.count - ir_indices_find(all, reduced.items[i]);
        dimensions[i] = code_integer(arena, -(int64_t)from_end);
    }
    Code along = reduced.count == 1 ? dimensions[0] : code_tuple(arena, dimensions, reduced.count);
    const char *keyword = printer->spellings->axis_keyword;
    Code option =
        code_atom(kept.count == 0 ? "" : text_format(arena, ", %s=%s", keyword, along.text));
    return (ArrayCode){.code = CODE_FILL(arena, printer->spellings->primitives[primitive],
                                         array_spread(printer, body, all), option),
                       .indices = kept};
}

// Whether the class is only ever a whole subscript, which a Python number and a traced one both
// can be. A mixture within would multiply the copies.
static bool only_selects(const IrExpression *expression, const IrIndex *class) {
    bool holds = !ir_is_position(expression, class) &&
                 (expression->kind != IR_REDUCE || expression->primitive != PRIMITIVE_LOGSUMEXP);
    for (size_t i = 0; holds && i < expression->operands.count; i++) {
        const IrExpression *operand = expression->operands.items[i];
        holds = (expression->kind == IR_READ && operand->kind == IR_INDEX) ||
                only_selects(operand, class);
    }
    return holds;
}

static ArrayCode print_mixture(ArrayPrinter *printer, const IrIndex *class,
                               const IrExpression *weight) {
    // No part that reads the class can be named ahead of the statement.
    const char *subject = printer->subject;
    printer->subject = NULL;
    printer->order[class->id] = 0;
    ArrayCode term = array_print(printer, weight);
    printer->subject = subject;
    Code name = code_atom(printer->model->index_names[class->id]);
    return (ArrayCode){.code = CODE_FILL(printer->arena, printer->spellings->mixture, name,
                                         term.code, array_extent(printer, class->axis)),
                       .indices = term.indices};
}

static ArrayCode print_reduction(ArrayPrinter *printer, const IrExpression *reduction) {
    Primitive primitive = reduction->primitive;
    const IrExpression *weight = reduction->operands.items[0];
    if (primitive == PRIMITIVE_LOGSUMEXP && printer->spellings->mixture != NULL &&
        ir_has_measure(weight) && only_selects(weight, reduction->indices.items[0])) {
        return print_mixture(printer, reduction->indices.items[0], weight);
    }
    IrIndices reduced = {0};
    const IrExpression *body = reduction;
    for (; body->kind == IR_REDUCE && body->primitive == primitive;
         body = body->operands.items[0]) {
        reduced = array_join_indices(printer->arena, reduced, body->indices);
    }
    array_bind(printer, reduced);
    if (primitive != PRIMITIVE_SUM || reduced.count > 1 || !ir_applies(body, PRIMITIVE_MULTIPLY)) {
        return reduce(printer, primitive, array_print(printer, body), reduced);
    }
    ArrayCode *factors = print_operands(printer, body);
    ArrayCode product = {0};
    if (print_product(printer, factors, reduced, &product)) {
        return product;
    }
    return reduce(printer, primitive, apply(printer, body, factors), reduced);
}

static ArrayCode print_array(ArrayPrinter *printer, const IrExpression *array) {
    array_bind(printer, array->indices);
    ArrayCode body = array_print(printer, array->operands.items[0]);
    IrIndices batch = without(printer->arena, body.indices, array->indices);
    IrIndices all = array_join_indices(printer->arena, batch, array->indices);
    return (ArrayCode){.code = array_spread(printer, body, all),
                       .indices = all,
                       .event_rank = array->indices.count};
}

static ArrayCode print_measure(ArrayPrinter *printer, const IrExpression *measure) {
    IrExpressions arguments = measure->operands.items[0]->operands;
    size_t count = arguments.count + 1;
    ArrayCode *operands = ARENA_ARRAY(printer->arena, ArrayCode, count);
    for (size_t i = 0; i < arguments.count; i++) {
        operands[i] = array_print(printer, arguments.items[i]);
    }
    operands[arguments.count] = array_print(printer, measure->operands.items[1]);
    IrIndices frame = array_frame(printer, operands, count);
    Code *aligned = ARENA_ARRAY(printer->arena, Code, count);
    for (size_t i = 0; i < count; i++) {
        aligned[i] =
            (i < arguments.count ? array_argument : array_align)(printer, operands[i], frame);
    }
    return (ArrayCode){.code = printer->spellings->measure(printer, measure, aligned, frame),
                       .indices = frame};
}

// Whether Python may compute it without the library, where numbers are left plain.
static bool is_python_value(const ArrayPrinter *printer, const IrExpression *expression) {
    if (expression->kind == IR_INDEX) {
        return printer->order[expression->index->id] == 0;
    }
    if (expression->kind == IR_READ) {
        return expression->variable->origin == ORIGIN_EXTENT ||
               printer->holds_plain[expression->variable->id];
    }
    bool is_plain = expression->kind == IR_CONSTANT || expression->kind == IR_APPLY;
    for (size_t i = 0; is_plain && i < expression->operands.count; i++) {
        is_plain = is_python_value(printer, expression->operands.items[i]);
    }
    if (!is_plain || expression->kind == IR_CONSTANT) {
        return is_plain;
    }
    // An operator may leave a conversion unwritten, and plain Ints have Python's extremes.
    Primitive primitive = expression->primitive;
    return operator_of(printer, expression).symbol != NULL || is_conversion(expression) ||
           primitive == PRIMITIVE_NEGATE || primitive == PRIMITIVE_MIN ||
           primitive == PRIMITIVE_MAX;
}

static ArrayCode print_node(ArrayPrinter *printer, const IrExpression *expression) {
    switch (expression->kind) {
    case IR_CONSTANT:
        return plain(print_constant(printer, expression), expression->element);
    case IR_INDEX:
        return print_index(printer, expression);
    case IR_READ:
        return array_read(printer, expression);
    case IR_APPLY:
        return apply(printer, expression, print_operands(printer, expression));
    case IR_REDUCE:
        return print_reduction(printer, expression);
    case IR_ARRAY:
        return print_array(printer, expression);
    case IR_MEASURE:
        return print_measure(printer, expression);
    case IR_LAW:
        break;
    }
    __builtin_unreachable();
}

ArrayCode array_print(ArrayPrinter *printer, const IrExpression *expression) {
    ArrayCode array = print_node(printer, expression);
    const char *pattern = printer->spellings->plain_truth;
    if (pattern != NULL && expression->element == ELEMENT_BOOL &&
        is_python_value(printer, expression)) {
        return (ArrayCode){.code = CODE_FILL(printer->arena, pattern, array.code)};
    }
    return array;
}

static Code *spread_values(ArrayPrinter *printer, const IrStatement *statement) {
    Code *values = ARENA_ARRAY(printer->arena, Code, statement->values.count);
    for (size_t i = 0; i < statement->values.count; i++) {
        ArrayCode value = array_print(printer, statement->values.items[i]);
        values[i] = array_spread(printer, value, statement->indices);
    }
    return values;
}

// NULL unless the values are all constants.
static Code *plain_values(ArrayPrinter *printer, IrExpressions values) {
    for (size_t i = 0; i < values.count; i++) {
        if (values.items[i]->kind != IR_CONSTANT) {
            return NULL;
        }
    }
    Code *codes = ARENA_ARRAY(printer->arena, Code, values.count);
    for (size_t i = 0; i < values.count; i++) {
        codes[i] = print_constant(printer, values.items[i]);
    }
    return codes;
}

// Gathers the values into rows, from the innermost listed axis outward.
static Code print_stack(ArrayPrinter *printer, const IrStatement *statement) {
    Arena *arena = printer->arena;
    const ArraySpellings *spellings = printer->spellings;
    QiecShape shape = statement->variable->shape;
    bool of_scalars = statement->indices.count == 0;
    Code position = code_integer(arena, (int64_t)statement->position);
    const char *typed = array_typed_pattern(spellings, statement->variable->element);
    Code *constants = of_scalars ? plain_values(printer, statement->values) : NULL;
    Code *rows = constants != NULL ? constants : spread_values(printer, statement);
    size_t count = statement->values.count;
    for (size_t listed = shape.rank - statement->indices.count; listed > 0; listed--) {
        size_t width = (size_t)shape.items[statement->position + listed - 1]->size;
        count /= width;
        for (size_t i = 0; i < count; i++) {
            Code list = python_list(arena, rows + i * width, width);
            rows[i] = of_scalars ? list : CODE_FILL(arena, spellings->stack, list, position);
        }
    }
    return of_scalars
               ? CODE_FILL(arena, constants != NULL && typed != NULL ? typed : spellings->literal,
                           rows[0])
               : rows[0];
}

static Code print_transform(ArrayPrinter *printer, const IrStatement *statement) {
    Code *operands = spread_values(printer, statement);
    if (statement->primitive == PRIMITIVE_CONCAT) {
        operands[0] = python_list(printer->arena, operands, statement->values.count);
    }
    return code_fill(printer->arena, printer->spellings->primitives[statement->primitive],
                     operands);
}

static Code print_scatter(ArrayPrinter *printer, const IrStatement *statement) {
    IrIndices rows = {statement->indices.items, 1};
    return CODE_FILL(
        printer->arena, printer->spellings->scatter,
        array_spread(printer, array_print(printer, statement->value), statement->indices),
        array_spread(printer, array_print(printer, statement->key), rows),
        array_extent(printer, statement->variable->shape.items[0]));
}

static Code print_shift(ArrayPrinter *printer, const IrStatement *statement,
                        const IrVariable *shifted) {
    IrIndices row = ir_indices_slice(statement->indices, 1, statement->indices.count);
    ArrayCode first = array_print(printer, statement->value->operands.items[1]);
    return CODE_FILL(printer->arena, printer->spellings->shift, array_spread(printer, first, row),
                     code_atom(printer->model->variable_names[shifted->id]));
}

Code array_definition(ArrayPrinter *printer, const IrStatement *statement) {
    const IrVariable *shifted = ir_shifted_variable(statement);
    if (shifted != NULL) {
        return print_shift(printer, statement, shifted);
    }
    if (statement->kind == IR_STACK) {
        return print_stack(printer, statement);
    }
    if (statement->kind == IR_TRANSFORM) {
        return print_transform(printer, statement);
    }
    if (statement->kind == IR_SCATTER) {
        return print_scatter(printer, statement);
    }
    printer->holds_plain[statement->variable->id] = statement->indices.count == 0 &&
                                                    statement->value->element != ELEMENT_BOOL &&
                                                    is_python_value(printer, statement->value);
    return array_spread(printer, array_print(printer, statement->value), statement->indices);
}
