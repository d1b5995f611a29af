// Value types. A scalar is a tensor of rank 0, so a type is an element and a shape.
#pragma once

#include "qiec/axis.h"

typedef enum {
    ELEMENT_UNIT,
    ELEMENT_BOOL,
    ELEMENT_INT,
    ELEMENT_REAL,
    ELEMENT_LOG_WEIGHT,
    ELEMENT_STRING,
    ELEMENT_TUPLE,        // parts
    ELEMENT_DISTRIBUTION, // its one part is the type of its draws
    ELEMENT_SITE,         // likewise
    ELEMENT_FUNCTION,     // two parts; it has no values
    ELEMENT_DATA,         // data, statics
    ELEMENT_VARIABLE,     // binder
} QiecElement;

typedef struct QiecType QiecType;
typedef struct QiecData QiecData;
typedef struct QiecStatic QiecStatic;

typedef struct {
    const QiecStatic *const *items;
    size_t count;
} QiecStatics;

struct QiecType {
    QiecElement element;
    QiecShape shape;
    // For an Int known to lie in 0 .. extent - 1, that axis. Equality ignores it.
    const QiecAxis *classes;
    const QiecType *const *parts;
    size_t part_count;
    const QiecData *data;
    QiecStatics statics; // the family's parameters, then its indices
    const char *binder;
};

// For the elements up to ELEMENT_STRING.
const QiecType *qiec_scalar_type(QiecElement element);
const QiecType *qiec_tensor_type(Arena *arena, QiecElement element, QiecShape shape);
// The same element and classes over another shape.
const QiecType *qiec_type_reshape(Arena *arena, const QiecType *type, QiecShape shape);

bool qiec_type_equal(const QiecType *left, const QiecType *right);
bool qiec_type_is_scalar(const QiecType *type, QiecElement element);
bool qiec_element_is_number(QiecElement element);

const char *qiec_element_name(QiecElement element);
// For messages, with the names of axes: `Real[Row:5, 3]`.
const char *qiec_type_text(Arena *arena, const QiecType *type);
// As it is written in source: `Tensor[Real]([5, 3])`.
const char *qiec_type_source(Arena *arena, const QiecType *type);
// As in a schema, where all arguments are in square brackets: `Product2[Real, Vec[Int, S(Z)]]`.
const char *qiec_type_applied(Arena *arena, const QiecType *type);
const char *qiec_statics_applied(Arena *arena, QiecStatics statics);
