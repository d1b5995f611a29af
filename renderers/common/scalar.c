#include "renderers/common/scalar.h"

#include <math.h>

static Code print_constant(ScalarPrinter *printer, const IrExpression *constant) {
    const ScalarSpellings *spellings = printer->spellings;
    if (constant->element == ELEMENT_BOOL) {
        return code_atom(constant->constant.boolean ? spellings->truth : spellings->falsehood);
    }
    if (constant->element == ELEMENT_INT) {
        return code_integer(printer->arena, constant->constant.integer);
    }
    double number = constant->constant.real;
    if (isfinite(number)) {
        return code_real(printer->arena, number);
    }
    const char *spelling = isnan(number) ? spellings->not_a_number
                           : number > 0  ? spellings->infinity
                                         : spellings->minus_infinity;
    return code_fill(printer->arena, spelling, NULL);
}

static Code print_application(ScalarPrinter *printer, const IrExpression *application) {
    const ScalarOperation *operation = &printer->spellings->operations[application->primitive];
    const Code *operands = scalar_print_each(printer, application->operands);
    if (operation->is_infix) {
        return code_infix(printer->arena, operands[0], operation->pattern, operation->binding,
                          operands[1]);
    }
    bool differs = application->element == ELEMENT_INT && operation->int_pattern != NULL;
    return code_fill(printer->arena, differs ? operation->int_pattern : operation->pattern,
                     operands);
}

Code scalar_print(ScalarPrinter *printer, const IrExpression *expression) {
    const ScalarSpellings *spellings = printer->spellings;
    Code special = spellings->special != NULL ? spellings->special(printer, expression) : (Code){0};
    if (special.text != NULL) {
        return special;
    }
    switch (expression->kind) {
    case IR_CONSTANT:
        return print_constant(printer, expression);
    case IR_INDEX:
        return scalar_index(printer, expression->index);
    case IR_READ:
        return spellings->read(printer, expression);
    case IR_APPLY:
        return print_application(printer, expression);
    case IR_REDUCE:
        return spellings->reduce(printer, expression);
    case IR_ARRAY:
        return spellings->array(printer, expression);
    case IR_LAW:
    case IR_MEASURE:
        break;
    }
    return spellings->measure(printer, expression);
}

Code *scalar_print_each(ScalarPrinter *printer, IrExpressions expressions) {
    Code *codes = ARENA_ARRAY(printer->arena, Code, expressions.count);
    for (size_t i = 0; i < expressions.count; i++) {
        codes[i] = scalar_print(printer, expressions.items[i]);
    }
    return codes;
}

Code scalar_variable(const ScalarPrinter *printer, const IrVariable *variable) {
    return code_atom(printer->model->variable_names[variable->id]);
}

Code scalar_index(const ScalarPrinter *printer, const IrIndex *index) {
    return code_atom(printer->model->index_names[index->id]);
}

Code scalar_extent(ScalarPrinter *printer, const QiecAxis *axis) {
    return scalar_print(printer, ir_extent(printer->arena, printer->model, axis));
}

Code *scalar_extents(ScalarPrinter *printer, QiecShape shape) {
    Code *extents = ARENA_ARRAY(printer->arena, Code, shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        extents[i] = scalar_extent(printer, shape.items[i]);
    }
    return extents;
}

Code scalar_choice(ScalarPrinter *printer, const IrExpression *choice) {
    Code *operands = scalar_print_each(printer, choice->operands);
    for (size_t i = 0; i < 2; i++) {
        operands[i] = code_atom(code_within(printer->arena, operands[i], BINDS_OR));
    }
    return code_fill(printer->arena, printer->spellings->operations[PRIMITIVE_SELECT].pattern,
                     operands);
}
