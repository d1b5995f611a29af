// Prints what a statement assigns to its variable.
#include "renderers/common/array.h"
#include "renderers/common/python.h"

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
        codes[i] = array_constant(printer, values.items[i]);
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
    printer->holds_plain[statement->variable->id] =
        statement->indices.count == 0 && statement->value->element != ELEMENT_BOOL &&
        array_is_python_value(printer, statement->value);
    return array_spread(printer, array_print(printer, statement->value), statement->indices);
}
