// Derives again the scopes and elements of expressions.
#include <string.h>

#include "ir/validate/validator.h"
#include "qiec/typing.h"

void validate_set_bound(Validator *validator, IrIndices indices, bool bound) {
    for (size_t i = 0; i < indices.count; i++) {
        uint32_t id = indices.items[i]->id;
        if (expect(validator, id < validator->model->index_count, "an index's id is in range")) {
            expect(validator, validator->bound[id] != bound, "no index is bound inside itself");
            validator->bound[id] = bound;
        }
    }
}

static void check_scalar(Validator *validator, const IrExpression *expression);

void validate_element(Validator *validator, const IrExpression *expression, QiecElement element) {
    expect(validator, expression != NULL && expression->element == element,
           "an expression has the wanted element");
    if (expression != NULL) {
        check_scalar(validator, expression);
    }
}

void validate_array(Validator *validator, const IrExpression *array, size_t rank,
                    QiecElement element) {
    IrIndices indices = ir_array_indices(array);
    expect(validator, indices.count == rank && array->element == element,
           "an array has the wanted rank and element");
    validate_set_bound(validator, indices, true);
    validate_element(validator, ir_array_body(array), element);
    validate_set_bound(validator, indices, false);
}

static void check_read(Validator *validator, const IrExpression *read) {
    const IrVariable *variable = read->variable;
    if (!expect(validator, is_visible(validator, variable), "what is read is defined") ||
        !expect(validator, read->operands.count == variable->shape.rank,
                "a read has a subscript for each axis")) {
        return;
    }
    expect(validator, read->element == variable->element, "a read has its variable's element");
    for (size_t i = 0; i < read->operands.count; i++) {
        const IrExpression *subscript = read->operands.items[i];
        validate_element(validator, subscript, ELEMENT_INT);
        if (subscript->kind == IR_INDEX && !read->unproven) {
            const QiecAxis *own = subscript->index->axis;
            const QiecAxis *axis = variable->shape.items[i];
            expect(validator,
                   qiec_axis_same_extent(own, axis) || own->size == 1 ||
                       (own->size > 0 && own->size < axis->size),
                   "an index fits the axis that it subscripts");
        }
    }
}

// A LogWeight has become a Real, and `shared` is what N and E stand for.
static QiecElement element_of_letter(char letter, QiecElement shared) {
    return letter == 'B'                    ? ELEMENT_BOOL
           : letter == 'I'                  ? ELEMENT_INT
           : letter == 'N' || letter == 'E' ? shared
                                            : ELEMENT_REAL;
}

static void check_application(Validator *validator, const IrExpression *expression) {
    const PrimitiveInfo *info = primitive_info(expression->primitive);
    size_t count = expression->operands.count;
    bool reduces = expression->kind == IR_REDUCE;
    bool fits =
        reduces ? info->form == FORM_REDUCTION : primitive_is_entrywise(expression->primitive);
    if (!expect(validator, fits && count == primitive_arity(expression->primitive),
                "a primitive has its form and arity")) {
        return;
    }
    QiecElement shared = expression->operands.items[count - 1]->element;
    expect(validator, shared != ELEMENT_BOOL || strchr(info->signature, 'N') == NULL,
           "arithmetic is on numbers");
    validate_set_bound(validator, expression->indices, true);
    for (size_t i = 0; i < count; i++) {
        validate_element(validator, expression->operands.items[i],
                         element_of_letter(info->signature[i], shared));
    }
    validate_set_bound(validator, expression->indices, false);
    expect(validator, expression->element == element_of_letter(info->signature[count + 1], shared),
           "a primitive gives the element of its signature");
}

bool validate_law(Validator *validator, const IrExpression *law) {
    if (law == NULL || law->kind != IR_LAW) {
        return expect(validator, false, "a law is present");
    }
    if (!expect(validator, law->operands.count == law->family->parameter_count,
                "a law has an operand for each parameter")) {
        return false;
    }
    for (size_t i = 0; i < law->operands.count; i++) {
        const FamilyParameter *parameter = &law->family->parameters[i];
        validate_array(validator, law->operands.items[i], strlen(parameter->axes),
                       qiec_parameter_element(parameter));
    }
    return expect(validator, law->element == family_element(law->family),
                  "a law has the element of its draws");
}

void validate_point(Validator *validator, const IrExpression *law, IrMeasure measure,
                    const IrExpression *point) {
    if (validate_law(validator, law)) {
        bool is_density = measure == MEASURE_LOG_DENSITY;
        validate_array(validator, point, is_density ? strlen(law->family->event) : 0,
                       is_density ? law->element : ELEMENT_REAL);
    }
}

static void check_scalar(Validator *validator, const IrExpression *expression) {
    expect(validator, expression->element >= ELEMENT_BOOL && expression->element <= ELEMENT_REAL,
           "an expression is a Bool, an Int or a Real");
    expect(validator, expression->indices.count == (expression->kind == IR_REDUCE),
           "a reduction binds one index, and any other scalar none");
    switch (expression->kind) {
    case IR_CONSTANT:
        break;
    case IR_INDEX:
        expect(validator,
               expression->index->id < validator->model->index_count &&
                   validator->bound[expression->index->id],
               "an index is bound where it is read");
        break;
    case IR_READ:
        check_read(validator, expression);
        break;
    case IR_APPLY:
    case IR_REDUCE:
        check_application(validator, expression);
        break;
    case IR_MEASURE:
        if (expect(validator, expression->operands.count == 2, "a measure has a law and a point")) {
            validate_point(validator, expression->operands.items[0], expression->measure,
                           expression->operands.items[1]);
        }
        break;
    case IR_ARRAY:
    case IR_LAW:
        expect(validator, false, "no array or law stands for a scalar");
        break;
    }
}
