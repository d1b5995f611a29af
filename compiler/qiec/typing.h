// The typing rules of values, draws and terms. The constructors and the checker share them.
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

// typing_use.c: the uses of declarations.

// What a use must be given and what it gives, once its statics are put in.
typedef struct {
    const char *name; // for messages
    VECTOR(const QiecType *) parameters;
    const QiecType *result;
} QiecUse;

// The statics must fit their binders.
QiecUse qiec_use_computation(Arena *arena, const QiecComputation *callee, QiecStatics statics);
QiecUse qiec_use_operation(Arena *arena, QiecInterface interface, const QiecSignature *operation,
                           QiecStatics statics);
// `whole` is a type of its family, whose parameters it takes.
QiecUse qiec_use_constructor(Arena *arena, const QiecType *whole, const QiecSignature *constructor,
                             QiecStatics statics);
// Its result is the answer. It also gives the type of the body, and the interface handled.
QiecUse qiec_use_handler(Arena *arena, const QiecHandler *handler, QiecStatics statics,
                         const QiecType **input, QiecInterface *interface);
// The motive at the indices of a type of the family.
const QiecType *qiec_motive_at(Arena *arena, const QiecCase *match, const QiecType *whole);
// Whether no value of the type can have come from the constructor.
bool qiec_constructor_is_impossible(const QiecType *whole, const QiecSignature *constructor);
bool qiec_statics_fit(QiecTelescope binders, QiecStatics statics);
bool qiec_arguments_fit(QiecUse use, QiecValues arguments);
const QiecType *qiec_construction_type(Arena *arena, const QiecValue *value,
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
