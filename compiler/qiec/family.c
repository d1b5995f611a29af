// Looking up the catalogue. Its rows are in families/, a file for each kind of support.
#include "qiec/family.h"

#include <string.h>

#include "qiec/families/rows.h"

static const Family *const TABLES[] = {
    REAL_FAMILIES,   POSITIVE_FAMILIES, BOUNDED_FAMILIES, COUNT_FAMILIES,
    CLASS_FAMILIES,  SIMPLEX_FAMILIES,  VECTOR_FAMILIES,  MATRIX_FAMILIES,
    SKEWED_FAMILIES, INTEGRAL_FAMILIES, TIME_FAMILIES,    ATOM_FAMILIES,
};

const Family *family_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        for (const Family *row = TABLES[i]; row->name != NULL; row++) {
            if (row->name[0] == name[0] && strcmp(row->name, name) == 0) {
                return row;
            }
        }
    }
    return NULL;
}

const Family *family_next_variant(const Family *family) {
    return text_equal(family[1].name, family->name) ? family + 1 : NULL;
}

const Family *family_at(size_t index) {
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        for (const Family *row = TABLES[i]; row->name != NULL; row++) {
            if (index-- == 0) {
                return row;
            }
        }
    }
    return NULL;
}

bool family_is(const Family *family, const char *name, const char *keywords) {
    if (family->name[0] != name[0] || strcmp(family->name, name) != 0) {
        return false;
    }
    if (keywords == NULL) {
        return true;
    }
    size_t missing = 1;
    for (const char *at = keywords; *at != '\0'; at++) {
        missing += *at == ' ';
    }
    for (size_t i = 0; i < family->parameter_count; i++) {
        missing -= text_among(family->parameters[i].name, keywords);
    }
    return missing == 0;
}

const char *family_signature(Arena *arena, const Family *family) {
    Buffer out = {.arena = arena};
    buffer_add(&out, family->name);
    for (size_t i = 0; i < family->parameter_count; i++) {
        buffer_add(&out, i == 0 ? "(" : ", ");
        buffer_add(&out, family->parameters[i].name);
    }
    buffer_add_character(&out, ')');
    return buffer_text(&out);
}

QiecElement family_element(const Family *family) {
    switch (family->support.kind) {
    case SUPPORT_BOOLEAN:
        return ELEMENT_BOOL;
    case SUPPORT_COUNT:
    case SUPPORT_CLASSES:
    case SUPPORT_COMPOSITION:
        return ELEMENT_INT;
    case SUPPORT_INTERVAL:
    case SUPPORT_SIMPLEX:
    case SUPPORT_POSITIVE_DEFINITE:
    case SUPPORT_CORRELATION_FACTOR:
        break;
    }
    return ELEMENT_REAL;
}
