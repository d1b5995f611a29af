#include "qiec/serial_parts.h"

#include <string.h>

static void walk_axis(Archive *archive, void *structure) {
    QiecAxis *axis = structure;
    archive_text(archive, "name", &axis->name);
    archive_text(archive, "doc", &axis->doc);
    archive_integer(archive, "size", &axis->size);
    archive_text(archive, "binder", &axis->binder);
    archive_shape(archive, "factors", &axis->factors);
}

static const ArchiveType AXIS = {"axes", sizeof(QiecAxis), walk_axis};

void archive_axis(Archive *archive, const char *key, const QiecAxis **field) {
    archive_node(archive, key, &AXIS, field);
}

void archive_shape(Archive *archive, const char *key, QiecShape *field) {
    archive_nodes(archive, key, &AXIS, &field->items, &field->rank);
}

void archive_element(Archive *archive, QiecElement *field) {
    ARCHIVE_CHOICE(archive, "element", field, ELEMENT_DISTRIBUTION + 1, qiec_element_name(*field));
}

void archive_literal(Archive *archive, QiecElement element, QiecLiteral *field) {
    switch (element) {
    case ELEMENT_BOOL:
        archive_boolean(archive, "value", &field->boolean);
        break;
    case ELEMENT_INT:
        archive_integer(archive, "value", &field->integer);
        break;
    case ELEMENT_REAL:
    case ELEMENT_LOG_WEIGHT:
        archive_real(archive, "value", &field->real);
        break;
    case ELEMENT_STRING:
        archive_text(archive, "value", &field->string);
        break;
    case ELEMENT_UNIT:
    case ELEMENT_TUPLE:
    case ELEMENT_DISTRIBUTION:
        break;
    }
}

void archive_primitive(Archive *archive, const char *key, Primitive *field) {
    ARCHIVE_CHOICE(archive, key, field, PRIMITIVE_COUNT, primitive_info(*field)->name);
}

static const Family *family_by_signature(Arena *arena, const char *signature) {
    const Family *family = family_find(text_copy(arena, signature, strcspn(signature, "(")));
    while (family != NULL && !text_equal(family_signature(arena, family), signature)) {
        family = family_next_variant(family);
    }
    return family;
}

void archive_family(Archive *archive, const Family **field) {
    Arena *arena = archive_arena(archive);
    const char *signature = *field != NULL ? family_signature(arena, *field) : NULL;
    archive_text(archive, "family", &signature);
    if (archive_is_reading(archive)) {
        *field = signature != NULL ? family_by_signature(arena, signature) : NULL;
        if (*field == NULL) {
            archive_reject(archive);
        }
    }
}

void archive_role(Archive *archive, QiecRole *field) {
    ARCHIVE_CHOICE(archive, "role", field, ROLE_INDEX_MAP + 1, qiec_role_name(*field));
}
