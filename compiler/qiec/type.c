#include "qiec/static.h"

static const QiecType SCALARS[] = {
    [ELEMENT_UNIT] = {.element = ELEMENT_UNIT},
    [ELEMENT_BOOL] = {.element = ELEMENT_BOOL},
    [ELEMENT_INT] = {.element = ELEMENT_INT},
    [ELEMENT_REAL] = {.element = ELEMENT_REAL},
    [ELEMENT_LOG_WEIGHT] = {.element = ELEMENT_LOG_WEIGHT},
    [ELEMENT_STRING] = {.element = ELEMENT_STRING},
};

static const char *const ELEMENT_NAMES[] = {
    [ELEMENT_UNIT] = "Unit",
    [ELEMENT_BOOL] = "Bool",
    [ELEMENT_INT] = "Int",
    [ELEMENT_REAL] = "Real",
    [ELEMENT_LOG_WEIGHT] = "LogWeight",
    [ELEMENT_STRING] = "String",
    [ELEMENT_TUPLE] = "Product",
    [ELEMENT_DISTRIBUTION] = "Sampleable",
    [ELEMENT_SITE] = "Site",
    [ELEMENT_FUNCTION] = "Function",
    [ELEMENT_DATA] = "Family",
    [ELEMENT_VARIABLE] = "Variable",
};

const QiecType *qiec_scalar_type(QiecElement element) {
    return &SCALARS[element];
}

const QiecType *qiec_tensor_type(Arena *arena, QiecElement element, QiecShape shape) {
    return shape.rank == 0 ? qiec_scalar_type(element)
                           : ARENA_MAKE(arena, QiecType, .element = element, .shape = shape);
}

const QiecType *qiec_type_reshape(Arena *arena, const QiecType *type, QiecShape shape) {
    QiecType *reshaped = arena_copy(arena, type, 1, sizeof *type);
    reshaped->shape = shape;
    return reshaped;
}

bool qiec_type_equal(const QiecType *left, const QiecType *right) {
    if (left == right) {
        return true;
    }
    if (left->element != right->element || left->part_count != right->part_count ||
        !qiec_shape_equal(left->shape, right->shape) || left->data != right->data ||
        !text_equal(left->binder, right->binder) ||
        !qiec_statics_equal(left->statics, right->statics)) {
        return false;
    }
    for (size_t i = 0; i < left->part_count; i++) {
        if (!qiec_type_equal(left->parts[i], right->parts[i])) {
            return false;
        }
    }
    return true;
}

bool qiec_type_is_scalar(const QiecType *type, QiecElement element) {
    return type->element == element && type->shape.rank == 0;
}

bool qiec_element_is_number(QiecElement element) {
    return element == ELEMENT_INT || element == ELEMENT_REAL;
}

const char *qiec_element_name(QiecElement element) {
    return ELEMENT_NAMES[element];
}
