// Axes. Types compare them by extent alone; the name is kept beside it, because grouping and
// the IR must tell two axes of equal size apart.
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/vector.h"

typedef struct QiecAxis QiecAxis;

typedef struct {
    const QiecAxis *const *items;
    size_t rank;
} QiecShape;

typedef VECTOR(const QiecAxis *) QiecAxes;

// Its extent is `size` if that is positive; else the product of its factors, if it has any; else
// the `Nat` binder called `binder`, which a run reads from the data; else the sum of its addends
// and its offset. The last is how an extent of zero is written.
struct QiecAxis {
    const char *name; // the object or binder; NULL for one that has none, such as a list's
    const char *doc;
    int64_t size;
    const char *binder;
    QiecShape factors; // of a flattened product, row-major; none of them is itself a product
    QiecShape addends; // open, in the order of their texts; none of them is itself a sum
    int64_t offset;
    bool is_shape; // the binder is a `Shape`, so this stands for any number of axes
    struct {
        const char **items;
        size_t count;
    } levels; // of an enumeration: a name for each position
};

static inline bool qiec_axis_is_sum(const QiecAxis *axis) {
    return axis->size == 0 && axis->binder == NULL && axis->factors.rank == 0;
}

static inline bool qiec_axis_is_literal(const QiecAxis *axis) {
    return axis->size > 0 || (qiec_axis_is_sum(axis) && axis->addends.rank == 0);
}

const QiecAxis *qiec_axis_unnamed(Arena *arena, int64_t size);
// One flattened axis, or the only factor itself. NULL if the size does not fit 64 bits.
const QiecAxis *qiec_axis_product(Arena *arena, QiecShape factors);
// In its one normal form. NULL if the size does not fit 64 bits.
const QiecAxis *qiec_axis_sum(Arena *arena, QiecShape addends, int64_t offset);
bool qiec_axis_same_extent(const QiecAxis *left, const QiecAxis *right);
// Whether both are named, and are the same object or the same product.
bool qiec_axis_same_object(const QiecAxis *left, const QiecAxis *right);
// `Row:5`, `3` or `Row`.
const char *qiec_axis_text(Arena *arena, const QiecAxis *axis);

QiecShape qiec_shape_of(Arena *arena, const QiecAxis *axis);
QiecShape qiec_shape_join(Arena *arena, QiecShape leading, QiecShape trailing);
// The axes from `start` up to, but without, `end`.
QiecShape qiec_shape_slice(QiecShape shape, size_t start, size_t end);
bool qiec_shape_equal(QiecShape left, QiecShape right);
// False if a `Shape` variable hides how many axes it has.
bool qiec_shape_has_rank(QiecShape shape);
// `[Row:5, 3]`.
const char *qiec_shape_text(Arena *arena, QiecShape shape);
