#include "qiec/type.h"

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
        !qiec_shape_equal(left->shape, right->shape)) {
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

static void print_extent(Buffer *out, const QiecAxis *axis) {
    if (axis->size > 0) {
        buffer_add_integer(out, axis->size);
    } else {
        buffer_add(out, qiec_axis_text(out->arena, axis));
    }
}

static void print_type(Buffer *out, const QiecType *type, bool as_source) {
    const char *element = qiec_element_name(type->element);
    if (type->element == ELEMENT_TUPLE) {
        for (size_t i = 0; i < type->part_count; i++) {
            bool nested = type->parts[i]->element == ELEMENT_TUPLE;
            buffer_format(out, "%s%s", i > 0 ? " * " : "", nested ? "(" : "");
            print_type(out, type->parts[i], as_source);
            buffer_add(out, nested ? ")" : "");
        }
    } else if (type->element == ELEMENT_DISTRIBUTION) {
        buffer_format(out, "%s[", element);
        print_type(out, type->parts[0], as_source);
        buffer_add_character(out, ']');
    } else if (type->shape.rank == 0) {
        buffer_add(out, element);
    } else if (as_source) {
        buffer_format(out, "Tensor[%s]([", element);
        for (size_t i = 0; i < type->shape.rank; i++) {
            buffer_add(out, i > 0 ? ", " : "");
            print_extent(out, type->shape.items[i]);
        }
        buffer_add(out, "])");
    } else {
        buffer_format(out, "%s%s", element, qiec_shape_text(out->arena, type->shape));
    }
}

const char *qiec_type_text(Arena *arena, const QiecType *type) {
    Buffer out = {.arena = arena};
    print_type(&out, type, false);
    return buffer_text(&out);
}

const char *qiec_type_source(Arena *arena, const QiecType *type) {
    Buffer out = {.arena = arena};
    print_type(&out, type, true);
    return buffer_text(&out);
}
