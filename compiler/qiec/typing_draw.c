// The types of draws: how a family's arguments must lie on the plate and agree among themselves.
#include <ctype.h>
#include <string.h>

#include "qiec/typing.h"

QiecElement qiec_parameter_element(const FamilyParameter *parameter) {
    return parameter->constraint == CONSTRAINT_COUNT ? ELEMENT_INT : ELEMENT_REAL;
}

const QiecAxis *qiec_letters_axis(const QiecLetters *letters, char letter) {
    return letters->by_letter[islower(letter) != 0][tolower(letter) - 'a'];
}

bool qiec_letters_bind(Arena *arena, QiecLetters *letters, char letter, const QiecAxis *axis) {
    bool small = islower(letter) != 0;
    const QiecAxis **own = &letters->by_letter[small][tolower(letter) - 'a'];
    const QiecAxis **partner = &letters->by_letter[!small][tolower(letter) - 'a'];
    if (*own != NULL) {
        bool same = qiec_axis_same_extent(*own, axis);
        *own = same && (*own)->name == NULL ? axis : *own;
        return same;
    }
    // A known partner would have fixed this letter too, unless its extent is open or 1.
    if (*partner != NULL) {
        return false;
    }
    *own = axis;
    if (axis->size > (small ? 0 : 1) && axis->size < INT64_MAX) {
        *partner = qiec_axis_unnamed(arena, axis->size + (small ? 1 : -1));
    }
    return true;
}

bool qiec_letters_shape(Arena *arena, const QiecLetters *letters, const char *axes,
                        QiecShape *shape) {
    size_t rank = strlen(axes);
    const QiecAxis **items = ARENA_ARRAY(arena, const QiecAxis *, rank);
    for (size_t i = 0; i < rank; i++) {
        items[i] = qiec_letters_axis(letters, axes[i]);
        if (items[i] == NULL) {
            return false;
        }
    }
    *shape = (QiecShape){items, rank};
    return true;
}

static bool bind_shape(Arena *arena, QiecLetters *letters, const char *axes, QiecShape shape) {
    bool fits = strlen(axes) == shape.rank;
    for (size_t i = 0; fits && i < shape.rank; i++) {
        fits = qiec_letters_bind(arena, letters, axes[i], shape.items[i]);
    }
    return fits;
}

static const char *rank_text(size_t rank) {
    static const char *const TEXTS[] = {"a scalar", "a vector", "a matrix"};
    return rank < COUNT_OF(TEXTS) ? TEXTS[rank] : "a tensor";
}

static bool argument_fits(Arena *arena, const QiecDraw *draw, size_t position, QiecLetters *letters,
                          Diagnostics *diagnostics) {
    const FamilyParameter *parameter = &draw->family->parameters[position];
    const QiecValue *argument = draw->arguments.items[position];
    QiecShape shape = argument->type->shape;
    QiecElement element = qiec_parameter_element(parameter);
    size_t own_rank = strlen(parameter->axes);
    if (argument->type->element != element || shape.rank < own_rank) {
        bool convertible = element == ELEMENT_REAL && argument->type->element < ELEMENT_REAL;
        diagnose_error(diagnostics, argument->span, "argument-type",
                       "`%s` of %s must be %s of %s, but this is %s%s", parameter->name,
                       draw->family->name, rank_text(own_rank), qiec_element_name(element),
                       qiec_type_text(arena, argument->type),
                       convertible ? "; convert it with `real(...)` in a `let`" : "");
        return false;
    }
    QiecShape leading = qiec_shape_slice(shape, 0, shape.rank - own_rank);
    QiecShape plate = draw->plate;
    if (leading.rank > plate.rank ||
        !qiec_shape_equal(leading,
                          qiec_shape_slice(plate, plate.rank - leading.rank, plate.rank))) {
        diagnose_error(diagnostics, argument->span, "argument-off-plate",
                       "`%s` of %s must be %s%s, but this is %s", parameter->name,
                       draw->family->name, rank_text(own_rank),
                       plate.rank == 0 ? ", as there is no plate"
                                       : text_format(arena, ", or one along the last axes of %s",
                                                     qiec_shape_text(arena, plate)),
                       qiec_type_text(arena, argument->type));
        return false;
    }
    if (parameter->extent > 0 && shape.items[shape.rank - 1]->size != (int64_t)parameter->extent) {
        diagnose_error(diagnostics, argument->span, "argument-extent",
                       "a mixture of %zu component%s needs as many weights, but this is %s",
                       parameter->extent, text_plural(parameter->extent),
                       qiec_type_text(arena, argument->type));
        return false;
    }
    if (!bind_shape(arena, letters, parameter->axes,
                    qiec_shape_slice(shape, leading.rank, shape.rank))) {
        diagnose_error(diagnostics, argument->span, "argument-extent",
                       "`%s` of %s is %s, which disagrees with %s", parameter->name,
                       draw->family->name, qiec_type_text(arena, argument->type),
                       draw->event.rank == 0 ? "the other arguments"
                                             : text_format(arena, "the event axes %s",
                                                           qiec_shape_text(arena, draw->event)));
        return false;
    }
    return true;
}

static bool arguments_fit(Arena *arena, const QiecDraw *draw, QiecLetters *letters,
                          Diagnostics *diagnostics) {
    size_t wanted = draw->family->parameter_count;
    if (draw->arguments.count != wanted) {
        diagnose_error(diagnostics, draw->span, "argument-count",
                       "%s takes %zu argument%s, but has %zu",
                       family_signature(arena, draw->family), wanted, text_plural(wanted),
                       draw->arguments.count);
        return false;
    }
    for (size_t i = 0; i < wanted; i++) {
        if (!argument_fits(arena, draw, i, letters, diagnostics)) {
            return false;
        }
    }
    return true;
}

static const QiecType *drawn_type(Arena *arena, const Family *family, const QiecLetters *letters,
                                  QiecShape shape) {
    bool classed = family->support.kind == SUPPORT_CLASSES;
    return ARENA_MAKE(arena, QiecType, .element = family_element(family), .shape = shape,
                      .classes = classed ? qiec_letters_axis(letters, 'K') : NULL);
}

const QiecType *qiec_draw_type(Arena *arena, const QiecDraw *draw, Diagnostics *diagnostics) {
    QiecLetters letters = {0};
    if (!bind_shape(arena, &letters, draw->family->event, draw->event)) {
        size_t rank = strlen(draw->family->event);
        diagnose_error(diagnostics, draw->span, "event-axes",
                       "%s draws %s%s, which cannot have the axes %s", draw->family->name,
                       rank_text(rank), rank == 2 ? " of its own shape" : "",
                       qiec_shape_text(arena, draw->event));
        return NULL;
    }
    if (!qiec_rank_fits(draw->plate.rank + draw->event.rank, draw->span, diagnostics) ||
        !arguments_fit(arena, draw, &letters, diagnostics)) {
        return NULL;
    }
    return drawn_type(arena, draw->family, &letters,
                      qiec_shape_join(arena, draw->plate, draw->event));
}

const QiecType *qiec_distribution_draw_type(Arena *arena, const QiecValue *value,
                                            Diagnostics *diagnostics) {
    QiecDraw draw = {.span = value->span, .family = value->family, .arguments = value->operands};
    QiecLetters letters = {0};
    if (!arguments_fit(arena, &draw, &letters, diagnostics)) {
        return NULL;
    }
    if (!qiec_letters_shape(arena, &letters, draw.family->event, &draw.event)) {
        diagnose_error(diagnostics, value->span, "event-axes",
                       "the arguments of %s do not fix the size of its draws; use it in a step, "
                       "with `[over=...]`",
                       draw.family->name);
        return NULL;
    }
    return drawn_type(arena, draw.family, &letters, draw.event);
}
