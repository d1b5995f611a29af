// Static terms: types, extents, shapes, index terms and applied effects. A variable is known by its
// name, which is unique among the binders around it.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "qiec/type.h"

typedef enum {
    SORT_TYPE,
    SORT_EFFECT,
    SORT_NAT,
    SORT_SHAPE,
    SORT_CONTEXT,
    SORT_INDEX
} QiecSortKind;

typedef struct {
    QiecSortKind kind;
    const char *name; // of a declared sort, or of a context's signature
    bool has_rank;    // of a shape
    size_t rank;
} QiecSort;

struct QiecStatic {
    QiecSort sort;
    union {
        const QiecType *type;
        const QiecAxis *axis;
        QiecShape shape;
        // Any other is a variable, a constructor of its sort, or an effect.
        struct {
            const char *name;
            bool is_variable;
            QiecStatics arguments;
        };
    };
};

typedef struct {
    const char *name;
    QiecSort sort;
} QiecBinder;

typedef VECTOR(QiecBinder) QiecTelescope;

const QiecStatic *qiec_static_type(Arena *arena, const QiecType *type);
const QiecStatic *qiec_static_axis(Arena *arena, const QiecAxis *axis);
// What a binder's name stands for. A shape of known rank is a list of extents, `s[0]`, `s[1]`.
const QiecStatic *qiec_static_variable(Arena *arena, QiecBinder binder);
QiecStatics qiec_static_variables(Arena *arena, QiecTelescope binders);
QiecStatics qiec_statics_slice(QiecStatics statics, size_t start, size_t end);

bool qiec_static_has_sort(const QiecStatic *term, QiecSort sort);
bool qiec_statics_equal(QiecStatics left, QiecStatics right);
// Whether no values of their variables make the two equal. It may miss that they are apart.
bool qiec_statics_are_apart(QiecStatics left, QiecStatics right);

// A substitution is a Map from names to QiecStatic. It replaces them all at once.
void qiec_bind_statics(Arena *arena, Map *substitution, QiecTelescope binders, QiecStatics statics);
const QiecAxis *qiec_substitute_axis(Arena *arena, const Map *substitution, const QiecAxis *axis);
QiecShape qiec_substitute_shape(Arena *arena, const Map *substitution, QiecShape shape);
const QiecType *qiec_substitute_type(Arena *arena, const Map *substitution, const QiecType *type);
QiecStatics qiec_substitute_statics(Arena *arena, const Map *substitution, QiecStatics statics);

// As they are written in source.
const char *qiec_sort_text(Arena *arena, QiecSort sort);
// Between the two characters of `brackets`; "" if there are none.
const char *qiec_statics_text(Arena *arena, const char *brackets, QiecStatics statics);
const char *qiec_telescope_text(Arena *arena, const char *brackets, QiecTelescope binders);
