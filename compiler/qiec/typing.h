// The typing rules of values and draws. The constructors and the checker share them.
#pragma once

#include "base/diagnostic.h"
#include "qiec/module.h"

// The type of a value, given the types that its operands carry. If they do not fit, it reports
// why and gives NULL.
const QiecType *qiec_value_type(Arena *arena, const QiecValue *value, Diagnostics *diagnostics);
// The same, for a VALUE_PRIMITIVE only.
const QiecType *qiec_primitive_type(Arena *arena, const QiecValue *value, Diagnostics *diagnostics);

// The type of what is drawn, likewise.
const QiecType *qiec_draw_type(Arena *arena, const QiecDraw *draw, Diagnostics *diagnostics);
// The type of one draw from a VALUE_DISTRIBUTION, whose arguments must fix its event axes.
const QiecType *qiec_distribution_draw_type(Arena *arena, const QiecValue *value,
                                            Diagnostics *diagnostics);

// Whether a tensor may have that many axes; if not, it says so.
bool qiec_rank_fits(size_t rank, Span span, Diagnostics *diagnostics);

QiecElement qiec_parameter_element(const FamilyParameter *parameter);

// What the letters of a family's shapes stand for in one draw. Zero knows none of them.
typedef struct {
    const QiecAxis *by_letter[2]['z' - 'a' + 1]; // capitals, then small letters
} QiecLetters;

// Records that the letter stands for the axis. False if it is known to have another extent.
bool qiec_letters_bind(Arena *arena, QiecLetters *letters, char letter, const QiecAxis *axis);
// NULL while it is unknown.
const QiecAxis *qiec_letters_axis(const QiecLetters *letters, char letter);
// False if one of the letters is unknown.
bool qiec_letters_shape(Arena *arena, const QiecLetters *letters, const char *axes,
                        QiecShape *shape);
