// The operators and builtins of the value language. primitives.def lists them.
#pragma once

#include "qiec/type.h"

typedef enum {
#define PRIMITIVE(constant, spelling, form, signature, definition) PRIMITIVE_##constant,
#include "qiec/primitives.def"
#undef PRIMITIVE
} Primitive;

enum { PRIMITIVE_COUNT = PRIMITIVE_SOLVE_LOWER + 1, PRIMITIVE_FIRST_INTERNAL = PRIMITIVE_XLOGY };

typedef enum {
    // These two take scalars and tensors of one shape, and work entry by entry.
    FORM_OPERATOR,
    FORM_ELEMENTWISE,
    FORM_REDUCTION,
    FORM_ROWWISE,
    FORM_SPECIAL,
} PrimitiveForm;

typedef struct {
    const char *name; // the constant: unique, unlike the spelling
    const char *spelling;
    PrimitiveForm form;
    const char *signature;
    const char *definition;
} PrimitiveInfo;

const PrimitiveInfo *primitive_info(Primitive primitive);
size_t primitive_arity(Primitive primitive);
bool primitive_is_entrywise(Primitive primitive);
// Whether a letter of a signature admits the element.
bool primitive_takes(char letter, QiecElement element);

// Finds the primitive that is spelled so and best fits `count` operands, the first of which has
// `element`. If none fits, it is the first with that spelling, whose typing rule will say why.
bool primitive_find(const char *spelling, size_t count, QiecElement element, Primitive *found);
