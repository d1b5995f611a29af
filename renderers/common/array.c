// Prints expressions in array form. Each part is printed over just the indices that it reads, and
// is aligned with others only where they meet.
#include "renderers/common/array.h"

#include <float.h>
#include <math.h>
#include <string.h>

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

Code array_constant(ArrayPrinter *printer, const IrExpression *constant) {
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
ArrayCode *array_operands(ArrayPrinter *printer, const IrExpression *application) {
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

ArrayCode array_apply(ArrayPrinter *printer, const IrExpression *application,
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

static ArrayCode print_array(ArrayPrinter *printer, const IrExpression *array) {
    array_bind(printer, array->indices);
    ArrayCode body = array_print(printer, array->operands.items[0]);
    IrIndices batch = array_without(printer->arena, body.indices, array->indices);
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

bool array_is_python_value(const ArrayPrinter *printer, const IrExpression *expression) {
    if (expression->kind == IR_INDEX) {
        return printer->order[expression->index->id] == 0;
    }
    if (expression->kind == IR_READ) {
        return expression->variable->origin == ORIGIN_EXTENT ||
               printer->holds_plain[expression->variable->id];
    }
    bool is_plain = expression->kind == IR_CONSTANT || expression->kind == IR_APPLY;
    for (size_t i = 0; is_plain && i < expression->operands.count; i++) {
        is_plain = array_is_python_value(printer, expression->operands.items[i]);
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
        return plain(array_constant(printer, expression), expression->element);
    case IR_INDEX:
        return print_index(printer, expression);
    case IR_READ:
        return array_read(printer, expression);
    case IR_APPLY:
        return array_apply(printer, expression, array_operands(printer, expression));
    case IR_REDUCE:
        return array_reduce(printer, expression);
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
        array_is_python_value(printer, expression)) {
        return (ArrayCode){.code = CODE_FILL(printer->arena, pattern, array.code)};
    }
    return array;
}
