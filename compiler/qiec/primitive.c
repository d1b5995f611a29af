#include "qiec/primitive.h"

#include <string.h>

#include "qiec/definitions.h"

static const PrimitiveInfo PRIMITIVES[] = {
#define PRIMITIVE(constant, spelling, form, signature, definition)                                 \
    {#constant, spelling, FORM_##form, signature, definition},
#include "qiec/primitives.def"
#undef PRIMITIVE
};

_Static_assert(COUNT_OF(PRIMITIVES) == PRIMITIVE_COUNT, "PRIMITIVE_COUNT must follow the last row");

const PrimitiveInfo *primitive_info(Primitive primitive) {
    return &PRIMITIVES[primitive];
}

size_t primitive_arity(Primitive primitive) {
    return strcspn(PRIMITIVES[primitive].signature, ">");
}

bool primitive_is_entrywise(Primitive primitive) {
    PrimitiveForm form = PRIMITIVES[primitive].form;
    return form == FORM_OPERATOR || form == FORM_ELEMENTWISE;
}

bool primitive_takes(char letter, QiecElement element) {
    static const char *const LETTERS[] = {
        [ELEMENT_BOOL] = "BEV",     [ELEMENT_INT] = "INEV",  [ELEMENT_REAL] = "RNEV",
        [ELEMENT_LOG_WEIGHT] = "W", [ELEMENT_STRING] = "SE", [ELEMENT_DISTRIBUTION] = "D",
        [ELEMENT_VARIABLE] = "V",
    };
    return LETTERS[element] != NULL && strchr(LETTERS[element], letter) != NULL;
}

bool primitive_find(const char *spelling, size_t count, QiecElement element, Primitive *found) {
    int best = -1;
    for (size_t i = 0; i < COUNT_OF(PRIMITIVES); i++) {
        const PrimitiveInfo *info = &PRIMITIVES[i];
        if (info->spelling[0] != spelling[0] || strcmp(info->spelling, spelling) != 0) {
            continue;
        }
        int fit = 2 * (primitive_arity(i) == count) + primitive_takes(info->signature[0], element);
        if (fit > best) {
            best = fit;
            *found = i;
        }
    }
    return best >= 0;
}
