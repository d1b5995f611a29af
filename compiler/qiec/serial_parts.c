#include "qiec/serial_parts.h"

#include <string.h>

#include "qiec/combinator.h"

static void walk_axis(Archive *archive, void *structure) {
    QiecAxis *axis = structure;
    archive_name(archive, "?name", &axis->name);
    archive_text(archive, "?doc", &axis->doc);
    archive_integer(archive, "?size", &axis->size);
    archive_name(archive, "?binder", &axis->binder);
    archive_shape(archive, "?factors", &axis->factors);
    archive_shape(archive, "?addends", &axis->addends);
    archive_integer(archive, "?offset", &axis->offset);
    archive_boolean(archive, "?is_shape", &axis->is_shape);
    archive_texts(archive, "?levels", &axis->levels.items, &axis->levels.count);
}

static const ArchiveNamed AXIS = {
    {"axes", sizeof(QiecAxis), walk_axis}, "axis", .name_offset = offsetof(QiecAxis, name)};

void archive_axis(Archive *archive, const char *key, const QiecAxis **field) {
    archive_share(archive, key, &AXIS, field);
}

void archive_shape(Archive *archive, const char *key, QiecShape *field) {
    archive_share_all(archive, key, &AXIS, &field->items, &field->rank);
}

void archive_element(Archive *archive, QiecElement *field) {
    ARCHIVE_CHOICE(archive, "element", field, ELEMENT_VARIABLE + 1, qiec_element_name(*field));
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
    case ELEMENT_SITE:
        archive_text(archive, "value", &field->string);
        break;
    case ELEMENT_UNIT:
    case ELEMENT_TUPLE:
    case ELEMENT_DISTRIBUTION:
    case ELEMENT_FUNCTION:
    case ELEMENT_DATA:
    case ELEMENT_VARIABLE:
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

// False where the family is not a row, or is absent from the record.
static bool archive_catalogue_row(Archive *archive, const Family **field) {
    Arena *arena = archive_arena(archive);
    bool is_row = *field != NULL && (*field)->composed == NULL;
    const char *signature = is_row ? family_signature(arena, *field) : NULL;
    archive_text(archive, "?family", &signature);
    if (archive_is_reading(archive) && signature != NULL &&
        (*field = family_by_signature(arena, signature)) == NULL) {
        archive_refuse(archive, "family", "json-field",
                       "the catalogue has no `%s`; a family goes by its name and keywords, as in "
                       "`Normal(loc, scale)`",
                       signature);
    }
    return signature != NULL;
}

static void walk_composition(Archive *archive, void *structure);

static const ArchiveType COMPOSITION = {"compositions", sizeof(Composition), walk_composition};

static void walk_composition(Archive *archive, void *structure) {
    static const char *const KINDS[] = {
        [COMPOSITION_ROW] = "row",           [COMPOSITION_POINT] = "point",
        [COMPOSITION_RESTRICT] = "restrict", [COMPOSITION_NORMALIZE] = "normalize",
        [COMPOSITION_MIXTURE] = "mixture",   [COMPOSITION_TRANSFORM] = "transform",
        [COMPOSITION_REPEAT] = "repeat"};
    static const char *const ENDS[] = {
        [END_NONE] = "none", [END_CLOSED] = "closed", [END_OPEN] = "open"};
    Composition *part = structure;
    ARCHIVE_ENUM(archive, "kind", &part->kind, KINDS);
    if (part->kind == COMPOSITION_ROW) {
        archive_catalogue_row(archive, &part->row);
    } else if (part->kind == COMPOSITION_RESTRICT) {
        ARCHIVE_ENUM(archive, "low", &part->low, ENDS);
        ARCHIVE_ENUM(archive, "high", &part->high, ENDS);
        archive_boolean(archive, "is_ordered", &part->is_ordered);
    } else if (part->kind == COMPOSITION_TRANSFORM) {
        ARCHIVE_CHOICE(archive, "bijector", &part->bijector, BIJECTOR_COUNT,
                       bijector_name(part->bijector));
    }
    archive_nodes(archive, "?parts", &COMPOSITION, &part->parts, &part->part_count);
    const char *fault =
        archive_is_reading(archive) ? composition_settle(archive_arena(archive), part) : NULL;
    if (fault != NULL) {
        archive_refuse(archive, NULL, "json-field", "this is no distribution: %s", fault);
        *part = (Composition){.kind = COMPOSITION_POINT, .size = COMPOSITION_MOST_PARTS + 1};
    }
}

// Only what the family is composed from is stored. Its formulas are written again.
static void walk_composed(Archive *archive, void *structure) {
    Family *family = structure;
    Composed composed = family->composed != NULL ? *family->composed : (Composed){0};
    archive_node(archive, "tree", &COMPOSITION, &composed.tree);
    archive_element(archive, &composed.element);
    archive_size(archive, "rank", &composed.rank);
    archive_text(archive, "repeats", &composed.repeats);
    if (!archive_is_reading(archive)) {
        return;
    }
    const char *fault = "it is not whole";
    bool is_whole = composed.tree != NULL && composed.repeats != NULL &&
                    composed.tree->size <= COMPOSITION_MOST_PARTS;
    const Family *made =
        is_whole ? composed_family(archive_arena(archive), composed, &fault) : NULL;
    if (made != NULL) {
        *family = *made;
    } else {
        archive_refuse(archive, NULL, "json-field", "this is no distribution: %s", fault);
    }
}

static const ArchiveType COMPOSED = {"families", sizeof(Family), walk_composed};

void archive_family(Archive *archive, const Family **field) {
    if (!archive_catalogue_row(archive, field)) {
        archive_node(archive, "?composed", &COMPOSED, field);
    }
    if (!archive_is_reading(archive)) {
        return;
    }
    if (*field == NULL || (*field)->name == NULL) {
        archive_refuse(archive, NULL, "json-field", "wanted `family` or `composed` in this object");
    } else if ((*field)->composed != NULL) {
        // An output defines one distribution for each.
        const char *key = composed_key(archive_arena(archive), *(*field)->composed);
        *field = archive_first_of(archive, key, *field);
    }
}

void archive_role(Archive *archive, QiecRole *field) {
    ARCHIVE_CHOICE(archive, "role", field, ROLE_VALUE + 1, qiec_role_name(*field));
}
