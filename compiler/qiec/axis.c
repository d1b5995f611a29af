#include "qiec/axis.h"

#include <string.h>

#include "base/vector.h"

const QiecAxis *qiec_axis_unnamed(Arena *arena, int64_t size) {
    return ARENA_MAKE(arena, QiecAxis, .size = size);
}

const QiecAxis *qiec_axis_product(Arena *arena, QiecShape factors) {
    if (factors.rank == 1) {
        return factors.items[0];
    }
    QiecAxis *product = ARENA_MAKE(arena, QiecAxis, .size = 1);
    VECTOR(const QiecAxis *) flat = {0};
    Buffer name = {.arena = arena};
    bool named = true;
    for (size_t i = 0; i < factors.rank; i++) {
        const QiecAxis *factor = factors.items[i];
        QiecShape parts = factor->factors.rank > 0 ? factor->factors : qiec_shape_of(arena, factor);
        for (size_t j = 0; j < parts.rank; j++) {
            VECTOR_PUSH(arena, &flat, parts.items[j]);
        }
        // An open factor has size 0, which leaves the product open too.
        if (__builtin_mul_overflow(product->size, factor->size, &product->size)) {
            return NULL;
        }
        named = named && factor->name != NULL;
        buffer_format(&name, "%s%s", i > 0 ? "*" : "", named ? factor->name : "");
    }
    product->factors = (QiecShape){flat.items, flat.count};
    product->name = named ? buffer_text(&name) : NULL;
    return product;
}

const QiecAxis *qiec_axis_sum(Arena *arena, QiecShape addends, int64_t offset) {
    VECTOR(const QiecAxis *) open = {0};
    for (size_t i = 0; i < addends.rank; i++) {
        const QiecAxis *addend = addends.items[i];
        if (__builtin_add_overflow(offset, addend->size + addend->offset, &offset)) {
            return NULL;
        }
        QiecShape parts = addend->size > 0 || qiec_axis_is_sum(addend) ? addend->addends
                                                                       : (QiecShape){&addend, 1};
        for (size_t j = 0; j < parts.rank; j++) {
            const char *text = qiec_axis_text(arena, parts.items[j]);
            size_t at = open.count;
            VECTOR_PUSH(arena, &open, NULL);
            for (; at > 0 && strcmp(qiec_axis_text(arena, open.items[at - 1]), text) > 0; at--) {
                open.items[at] = open.items[at - 1];
            }
            open.items[at] = parts.items[j];
        }
    }
    if (open.count == 0) {
        return qiec_axis_unnamed(arena, offset);
    }
    return open.count == 1 && offset == 0
               ? open.items[0]
               : ARENA_MAKE(arena, QiecAxis, .addends = {open.items, open.count}, .offset = offset);
}

bool qiec_axis_same_extent(const QiecAxis *left, const QiecAxis *right) {
    if (left->size > 0 || right->size > 0) {
        return left->size == right->size;
    }
    return text_equal(left->binder, right->binder) && left->offset == right->offset &&
           qiec_shape_equal(left->factors, right->factors) &&
           qiec_shape_equal(left->addends, right->addends);
}

bool qiec_axis_same_object(const QiecAxis *left, const QiecAxis *right) {
    return left->name != NULL && text_equal(left->name, right->name);
}

static const char *sum_text(Arena *arena, const QiecAxis *sum) {
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < sum->addends.rank; i++) {
        buffer_format(&out, "%s%s", i > 0 ? " + " : "",
                      qiec_axis_text(arena, sum->addends.items[i]));
    }
    if (sum->offset > 0 || out.size == 0) {
        buffer_format(&out, "%s%lld", out.size > 0 ? " + " : "", (long long)sum->offset);
    }
    return buffer_text(&out);
}

const char *qiec_axis_text(Arena *arena, const QiecAxis *axis) {
    if (qiec_axis_is_sum(axis)) {
        return sum_text(arena, axis);
    }
    if (axis->size == 0) {
        return axis->name != NULL ? axis->name : "_";
    }
    return text_format(arena, "%s%s%lld", axis->name != NULL ? axis->name : "",
                       axis->name != NULL ? ":" : "", (long long)axis->size);
}

QiecShape qiec_shape_of(Arena *arena, const QiecAxis *axis) {
    return (QiecShape){arena_copy(arena, &axis, 1, sizeof axis), 1};
}

QiecShape qiec_shape_join(Arena *arena, QiecShape leading, QiecShape trailing) {
    if (leading.rank == 0 || trailing.rank == 0) {
        return leading.rank == 0 ? trailing : leading;
    }
    size_t rank = leading.rank + trailing.rank;
    const QiecAxis **items = ARENA_ARRAY(arena, const QiecAxis *, rank);
    for (size_t i = 0; i < rank; i++) {
        items[i] = i < leading.rank ? leading.items[i] : trailing.items[i - leading.rank];
    }
    return (QiecShape){items, rank};
}

QiecShape qiec_shape_slice(QiecShape shape, size_t start, size_t end) {
    return start < end ? (QiecShape){shape.items + start, end - start} : (QiecShape){0};
}

bool qiec_shape_equal(QiecShape left, QiecShape right) {
    if (left.rank != right.rank) {
        return false;
    }
    for (size_t i = 0; i < left.rank; i++) {
        if (!qiec_axis_same_extent(left.items[i], right.items[i])) {
            return false;
        }
    }
    return true;
}

bool qiec_shape_has_rank(QiecShape shape) {
    for (size_t i = 0; i < shape.rank; i++) {
        if (shape.items[i]->is_shape) {
            return false;
        }
    }
    return true;
}

const char *qiec_shape_text(Arena *arena, QiecShape shape) {
    Buffer out = {.arena = arena};
    buffer_add_character(&out, '[');
    for (size_t i = 0; i < shape.rank; i++) {
        buffer_add(&out, i > 0 ? ", " : "");
        buffer_add(&out, qiec_axis_text(arena, shape.items[i]));
    }
    buffer_add_character(&out, ']');
    return buffer_text(&out);
}
