#include "qiec/serial_declarations.h"

// Statics

static void archive_sort(Archive *archive, QiecSort *sort) {
    static const char *const KINDS[] = {
        [SORT_TYPE] = "type",   [SORT_EFFECT] = "effect",   [SORT_NAT] = "nat",
        [SORT_SHAPE] = "shape", [SORT_CONTEXT] = "context", [SORT_INDEX] = "index"};
    ARCHIVE_ENUM(archive, "sort", &sort->kind, KINDS);
    if (sort->kind == SORT_SHAPE) {
        archive_boolean(archive, "has_rank", &sort->has_rank);
        archive_size(archive, "rank", &sort->rank);
    } else if (sort->kind == SORT_CONTEXT || sort->kind == SORT_INDEX) {
        archive_text(archive, "sort_name", &sort->name);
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
        archive_shape(archive, "shape", &term->shape);
    } else {
        archive_text(archive, "name", &term->name);
        archive_boolean(archive, "is_variable", &term->is_variable);
        archive_statics(archive, "arguments", &term->arguments);
    }
}

static const ArchiveType STATIC = {"statics", sizeof(QiecStatic), walk_static};

void archive_statics(Archive *archive, const char *key, QiecStatics *field) {
    ARCHIVE_NODES(archive, key, &STATIC, field);
}

static void walk_binder(Archive *archive, void *structure) {
    QiecBinder *binder = structure;
    archive_text(archive, "name", &binder->name);
    archive_sort(archive, &binder->sort);
}

static const ArchiveType BINDER = {"binders", sizeof(QiecBinder), walk_binder};

void archive_telescope(Archive *archive, const char *key, QiecTelescope *field) {
    ARCHIVE_STRUCTS(archive, key, &BINDER, field);
}

// Types

static void walk_index_constructor(Archive *archive, void *structure) {
    QiecIndexConstructor *constructor = structure;
    archive_text(archive, "name", &constructor->name);
    archive_size(archive, "arity", &constructor->arity);
}

static const ArchiveType INDEX_CONSTRUCTOR = {"index_constructors", sizeof(QiecIndexConstructor),
                                              walk_index_constructor};

static void walk_index_sort(Archive *archive, void *structure) {
    QiecIndexSort *sort = structure;
    archive_text(archive, "name", &sort->name);
    archive_text(archive, "doc", &sort->doc);
    archive_span(archive, "span", &sort->span);
    ARCHIVE_STRUCTS(archive, "constructors", &INDEX_CONSTRUCTOR, &sort->constructors);
}

static const ArchiveType INDEX_SORT = {"sorts", sizeof(QiecIndexSort), walk_index_sort};

static void walk_data(Archive *archive, void *structure) {
    QiecData *data = structure;
    archive_text(archive, "name", &data->name);
    archive_text(archive, "doc", &data->doc);
    archive_span(archive, "span", &data->span);
    archive_telescope(archive, "parameters", &data->parameters);
    archive_telescope(archive, "indices", &data->indices);
    archive_node(archive, "host", &ARCHIVED_HOST_TERMS, &data->host);
}

const ArchiveType ARCHIVED_DATA = {"indexed_families", sizeof(QiecData), walk_data};

static void walk_type(Archive *archive, void *structure) {
    QiecType *type = structure;
    archive_element(archive, &type->element);
    archive_shape(archive, "shape", &type->shape);
    archive_axis(archive, "classes", &type->classes);
    archive_nodes(archive, "parts", &ARCHIVED_TYPE, &type->parts, &type->part_count);
    if (type->element == ELEMENT_DATA) {
        archive_node(archive, "family", &ARCHIVED_DATA, &type->data);
        archive_statics(archive, "statics", &type->statics);
    } else if (type->element == ELEMENT_VARIABLE) {
        archive_text(archive, "binder", &type->binder);
    }
}

const ArchiveType ARCHIVED_TYPE = {"types", sizeof(QiecType), walk_type};

static void walk_signature(Archive *archive, void *structure) {
    QiecSignature *signature = structure;
    archive_text(archive, "name", &signature->name);
    archive_span(archive, "span", &signature->span);
    archive_size(archive, "position", &signature->position);
    archive_telescope(archive, "binders", &signature->binders);
    ARCHIVE_NODES(archive, "parameters", &ARCHIVED_TYPE, &signature->parameters);
    archive_node(archive, "result", &ARCHIVED_TYPE, &signature->result);
}

const ArchiveType ARCHIVED_SIGNATURE = {"signatures", sizeof(QiecSignature), walk_signature};

static void walk_constructors(Archive *archive, void *structure) {
    QiecData *data = structure;
    ARCHIVE_NODES(archive, "constructors", &ARCHIVED_SIGNATURE, &data->constructors);
}

static const ArchiveType CONSTRUCTORS = {"constructors", sizeof(QiecData), walk_constructors};

// Effects

static void walk_effect(Archive *archive, void *structure) {
    QiecEffect *effect = structure;
    archive_text(archive, "name", &effect->name);
    archive_text(archive, "doc", &effect->doc);
    archive_span(archive, "span", &effect->span);
    archive_boolean(archive, "is_prelude", &effect->is_prelude);
    archive_telescope(archive, "parameters", &effect->parameters);
    ARCHIVE_NODES(archive, "operations", &ARCHIVED_SIGNATURE, &effect->operations);
}

static const ArchiveType EFFECT = {"effects", sizeof(QiecEffect), walk_effect};

void archive_interface(Archive *archive, QiecInterface *field) {
    archive_node(archive, "effect", &EFFECT, &field->effect);
    archive_statics(archive, "arguments", &field->arguments);
}

static void walk_instance(Archive *archive, void *structure) {
    QiecInstance *instance = structure;
    archive_text(archive, "name", &instance->name);
    archive_span(archive, "span", &instance->span);
    archive_interface(archive, &instance->interface);
}

const ArchiveType ARCHIVED_INSTANCE = {"instances", sizeof(QiecInstance), walk_instance};

static void walk_row(Archive *archive, void *structure) {
    QiecRow *row = structure;
    ARCHIVE_NODES(archive, "instances", &ARCHIVED_INSTANCE, &row->listed);
    archive_text(archive, "tail", &row->tail);
    ARCHIVE_NODES(archive, "lacks", &ARCHIVED_INSTANCE, &row->lacks);
}

static const ArchiveType ROW = {"rows", sizeof(QiecRow), walk_row};

void archive_row(Archive *archive, const char *key, QiecRow *field) {
    archive_struct(archive, key, &ROW, field);
}

void archive_declarations(Archive *archive, QiecModule *module) {
    ARCHIVE_NODES(archive, "sorts", &INDEX_SORT, &module->sorts);
    ARCHIVE_NODES(archive, "families", &ARCHIVED_DATA, &module->families);
    ARCHIVE_CONTENTS(archive, "constructors", &CONSTRUCTORS, &module->families);
    ARCHIVE_NODES(archive, "effects", &EFFECT, &module->effects);
    ARCHIVE_NODES(archive, "instances", &ARCHIVED_INSTANCE, &module->instances);
}
