#include "qiec/serial_declarations.h"

// Statics

static void archive_sort(Archive *archive, QiecSort *sort) {
    static const char *const KINDS[] = {
        [SORT_TYPE] = "type",   [SORT_EFFECT] = "effect",   [SORT_NAT] = "nat",
        [SORT_SHAPE] = "shape", [SORT_CONTEXT] = "context", [SORT_INDEX] = "index"};
    ARCHIVE_ENUM(archive, "sort", &sort->kind, KINDS);
    if (sort->kind == SORT_SHAPE) {
        archive_boolean(archive, "?has_rank", &sort->has_rank);
        archive_size(archive, "?rank", &sort->rank);
    } else if (sort->kind == SORT_CONTEXT || sort->kind == SORT_INDEX) {
        archive_name(archive, "sort_name", &sort->name);
    }
}

static void walk_static(Archive *archive, void *structure) {
    QiecStatic *term = structure;
    archive_sort(archive, &term->sort);
    if (term->sort.kind == SORT_TYPE) {
        archive_node(archive, "type", &ARCHIVED_TYPE, &term->type);
    } else if (term->sort.kind == SORT_NAT) {
        archive_axis(archive, "axis", &term->axis);
    } else if (term->sort.kind == SORT_SHAPE) {
        archive_shape(archive, "?shape", &term->shape);
    } else {
        archive_name(archive, "name", &term->name);
        archive_boolean(archive, "?is_variable", &term->is_variable);
        archive_statics(archive, "?arguments", &term->arguments);
    }
}

const ArchiveType ARCHIVED_STATIC = {"statics", sizeof(QiecStatic), walk_static};

void archive_statics(Archive *archive, const char *key, QiecStatics *field) {
    ARCHIVE_NODES(archive, key, &ARCHIVED_STATIC, field);
}

static void walk_binder(Archive *archive, void *structure) {
    QiecBinder *binder = structure;
    archive_name(archive, "name", &binder->name);
    archive_sort(archive, &binder->sort);
}

const ArchiveType ARCHIVED_BINDER = {"binders", sizeof(QiecBinder), walk_binder};

void archive_telescope(Archive *archive, const char *key, QiecTelescope *field) {
    ARCHIVE_STRUCTS(archive, key, &ARCHIVED_BINDER, field);
}

// Types

static void walk_index_constructor(Archive *archive, void *structure) {
    QiecIndexConstructor *constructor = structure;
    archive_name(archive, "name", &constructor->name);
    archive_size(archive, "?arity", &constructor->arity);
}

static const ArchiveType INDEX_CONSTRUCTOR = {"index_constructors", sizeof(QiecIndexConstructor),
                                              walk_index_constructor};

static void walk_index_sort(Archive *archive, void *structure) {
    QiecIndexSort *sort = structure;
    archive_name(archive, "name", &sort->name);
    archive_text(archive, "?doc", &sort->doc);
    archive_span(archive, "span", &sort->span);
    ARCHIVE_STRUCTS(archive, "constructors", &INDEX_CONSTRUCTOR, &sort->constructors);
}

const ArchiveNamed ARCHIVED_SORT = {{"sorts", sizeof(QiecIndexSort), walk_index_sort},
                                    "sort",
                                    .name_offset = offsetof(QiecIndexSort, name)};

static void walk_type(Archive *archive, void *structure) {
    QiecType *type = structure;
    archive_element(archive, &type->element);
    archive_shape(archive, "?shape", &type->shape);
    archive_axis(archive, "?classes", &type->classes);
    archive_nodes(archive, "?parts", &ARCHIVED_TYPE, &type->parts, &type->part_count);
    if (type->element == ELEMENT_DATA) {
        archive_refer(archive, "family", &ARCHIVED_DATA, &type->data);
        archive_statics(archive, "?statics", &type->statics);
    } else if (type->element == ELEMENT_VARIABLE) {
        archive_name(archive, "binder", &type->binder);
    }
}

const ArchiveType ARCHIVED_TYPE = {"types", sizeof(QiecType), walk_type};

static void walk_signature(Archive *archive, void *structure) {
    QiecSignature *signature = structure;
    archive_name(archive, "name", &signature->name);
    archive_span(archive, "span", &signature->span);
    archive_telescope(archive, "?binders", &signature->binders);
    ARCHIVE_NODES(archive, "?parameters", &ARCHIVED_TYPE, &signature->parameters);
    archive_node(archive, "result", &ARCHIVED_TYPE, &signature->result);
}

const ArchiveNamed ARCHIVED_CONSTRUCTOR = {{"constructors", sizeof(QiecSignature), walk_signature},
                                           "constructor",
                                           .name_offset = offsetof(QiecSignature, name)};
const ArchiveNamed ARCHIVED_OPERATION = {{"operations", sizeof(QiecSignature), walk_signature},
                                         "operation",
                                         .name_offset = offsetof(QiecSignature, name)};

static void archive_signatures(Archive *archive, const char *key, const ArchiveNamed *named,
                               const char *owner, QiecSignatures *list) {
    archive_declare_all(archive, key, named, owner, &list->items, &list->count);
    for (size_t i = 0; archive_is_reading(archive) && i < list->count && list->items[i] != NULL;
         i++) {
        ((QiecSignature *)list->items[i])->position = i;
    }
}

static void walk_data(Archive *archive, void *structure) {
    QiecData *data = structure;
    archive_name(archive, "name", &data->name);
    archive_text(archive, "?doc", &data->doc);
    archive_span(archive, "span", &data->span);
    archive_telescope(archive, "?parameters", &data->parameters);
    archive_telescope(archive, "?indices", &data->indices);
    archive_node(archive, "?host", &ARCHIVED_HOST_TERMS, &data->host);
    archive_signatures(archive, "constructors", &ARCHIVED_CONSTRUCTOR, data->name,
                       &data->constructors);
}

const ArchiveNamed ARCHIVED_DATA = {{"indexed_families", sizeof(QiecData), walk_data},
                                    "family",
                                    .name_offset = offsetof(QiecData, name)};

// Effects

static void walk_effect(Archive *archive, void *structure) {
    QiecEffect *effect = structure;
    archive_name(archive, "name", &effect->name);
    archive_text(archive, "?doc", &effect->doc);
    archive_span(archive, "span", &effect->span);
    archive_boolean(archive, "?is_prelude", &effect->is_prelude);
    archive_telescope(archive, "?parameters", &effect->parameters);
    archive_signatures(archive, "operations", &ARCHIVED_OPERATION, effect->name,
                       &effect->operations);
}

const ArchiveNamed ARCHIVED_EFFECT = {{"effects", sizeof(QiecEffect), walk_effect},
                                      "effect",
                                      .name_offset = offsetof(QiecEffect, name)};

void archive_interface(Archive *archive, QiecInterface *field) {
    archive_refer(archive, "effect", &ARCHIVED_EFFECT, &field->effect);
    archive_statics(archive, "?arguments", &field->arguments);
}

static void walk_instance(Archive *archive, void *structure) {
    QiecInstance *instance = structure;
    archive_name(archive, "name", &instance->name);
    archive_span(archive, "span", &instance->span);
    archive_interface(archive, &instance->interface);
}

const ArchiveNamed ARCHIVED_INSTANCE = {{"instances", sizeof(QiecInstance), walk_instance},
                                        "instance",
                                        .name_offset = offsetof(QiecInstance, name)};

static void walk_row(Archive *archive, void *structure) {
    QiecRow *row = structure;
    ARCHIVE_REFER_ALL(archive, "instances", &ARCHIVED_INSTANCE, &row->listed);
    archive_name(archive, "?tail", &row->tail);
    ARCHIVE_REFER_ALL(archive, "?lacks", &ARCHIVED_INSTANCE, &row->lacks);
}

static const ArchiveType ROW = {"rows", sizeof(QiecRow), walk_row};

void archive_row(Archive *archive, const char *key, QiecRow *field) {
    archive_struct(archive, key, &ROW, field);
}

void archive_declarations(Archive *archive, QiecModule *module) {
    ARCHIVE_DECLARE_ALL(archive, "sorts", &ARCHIVED_SORT, &module->sorts);
    ARCHIVE_DECLARE_ALL(archive, "families", &ARCHIVED_DATA, &module->families);
    ARCHIVE_DECLARE_ALL(archive, "effects", &ARCHIVED_EFFECT, &module->effects);
    ARCHIVE_DECLARE_ALL(archive, "instances", &ARCHIVED_INSTANCE, &module->instances);
}
