#include "qvrbuild/dataset/dataset.h"

#include <string.h>

#include "base/json_text.h"
#include "base/limits.h"
#include "machine/audit.h"
#include "qvrbuild/dataset/cell.h"
#include "qvrbuild/dataset/data_file.h"
#include "qvrbuild/source.h"
#include "qvrbuild/system/file.h"

// Of stray names, and of other faults. To place one takes a pass over its file.
enum { MOST_BLAMED = 20 };

static Span find_span(const DataFile *file, const char *member, Extents indices) {
    return file->columns != NULL
               ? columns_find(file->columns, member, indices)
               : json_text_find(file->source.text, member, indices.extents, indices.rank);
}

static const char *place_text(Arena *arena, DataFile *file, Span span) {
    if (file->lines.starts.count == 0) {
        file->lines = line_table_build(arena, file->source.text);
    }
    Position at = line_table_find(&file->lines, span.start);
    return file->source.path != NULL
               ? text_format(arena, "%s:%zu:%zu", file->source.path, at.line, at.column)
               : text_format(arena, "line %zu, column %zu", at.line, at.column);
}

// For an input that is missing.
static const char *columns_hint(const Dataset *dataset, const char *name) {
    bool has_columns = false;
    VECTOR_EACH (file, &dataset->files) {
        has_columns |= (*file)->columns != NULL;
    }
    VECTOR_EACH (parameter, &dataset->entry->parameters) {
        const QiecVariable *variable = parameter->variable;
        if (has_columns && text_equal(variable->name, name) && variable->type->shape.rank == 2) {
            return text_format(dataset->arena, "; in CSV, its columns are `%s.1`, `%s.2` and so on",
                               name, name);
        }
    }
    return "";
}

static void report_blame(Blame *blame, const char *member, Extents indices, Diagnostic diagnostic,
                         Diagnostics *diagnostics) {
    Dataset *dataset = (Dataset *)blame;
    Arena *arena = diagnostics->arena;
    bool is_stray = text_equal(diagnostic.code, "unused-data");
    size_t before = is_stray ? dataset->stray_count++ : dataset->misfit_count++;
    if (before > MOST_BLAMED) {
        return;
    }
    DataFile *file = map_get(&dataset->file_of, member);
    if (before == MOST_BLAMED) {
        diagnostic.message = text_format(arena, "%s; no more %s are shown", diagnostic.message,
                                         is_stray ? "unused names" : "faults of the data");
    }
    if (json_object_get(dataset->members, member) == NULL) {
        diagnostic.message =
            text_format(arena, "%s%s", diagnostic.message, columns_hint(dataset, member));
    } else if (file != NULL && dataset->points_into_files) {
        diagnostic.span = find_span(file, member, indices);
        diagnostics = &file->diagnostics;
    } else if (file != NULL) {
        diagnostic.message =
            text_format(arena, "%s (%s)", diagnostic.message,
                        place_text(dataset->arena, file, find_span(file, member, indices)));
    }
    diagnostics_add(diagnostics, diagnostic);
}

Dataset dataset_open(Arena *arena, const QiecComputation *entry) {
    return (Dataset){
        {report_blame}, arena, entry, uses_find(arena, entry), .members = json_object()};
}

void dataset_close(Dataset *dataset) {
    json_decref(dataset->members);
    dataset->members = NULL;
}

// `file` is NULL for the command line, whose purpose is to override.
static void add_member(Dataset *dataset, DataFile *file, const char *key, json_t *value,
                       const Tensor *tensor) {
    Arena *arena = dataset->arena;
    const char *name = text_keep(arena, key);
    const DataFile *earlier = map_get(&dataset->file_of, name);
    bool replaces_column = map_get(&dataset->tensors, name) != NULL;
    if (file != NULL && earlier != NULL && (tensor != NULL || replaces_column)) {
        diagnose_warning(&file->diagnostics, find_span(file, name, (Extents){0}), "data-replaced",
                         "this `%s` replaces the one in `%s`", name, earlier->source.path);
    }
    json_object_set_nocheck(dataset->members, name, value);
    map_put(arena, &dataset->tensors, name, tensor);
    map_put(arena, &dataset->file_of, name, file);
}

static void add_object(Dataset *dataset, DataFile *file, json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        add_member(dataset, file, key, value, NULL);
    }
}

static bool add_columns(Dataset *dataset, DataFile *file) {
    file->columns = columns_read(dataset->arena, file->source.text, dataset->entry, dataset->uses,
                                 &file->diagnostics);
    if (file->columns == NULL) {
        return false;
    }
    VECTOR_EACH (input, &file->columns->layout.inputs) {
        if (!(*input)->is_left_out) {
            add_member(dataset, file, (*input)->name, json_null(), &(*input)->tensor);
        }
    }
    VECTOR_EACH (column, &file->columns->layout.columns) {
        if (column->input == NULL && *column->name != '\0' &&
            json_object_get(dataset->members, column->name) == NULL) {
            // A column that is named after an object holds labels, and not its size.
            bool names_size = false;
            VECTOR_EACH (extent, &dataset->entry->extents) {
                names_size |= text_equal(extent->axis->binder, column->name);
            }
            if (names_size) {
                diagnose_warning(&file->diagnostics, column->span, "unused-data",
                                 "the column `%s` is no input; a size is not read from CSV",
                                 column->name);
            } else {
                add_member(dataset, file, column->name, json_null(), NULL);
            }
        }
    }
    return true;
}

void dataset_add_text(Dataset *dataset, Source source) {
    Arena *arena = dataset->arena;
    DataFile *file = ARENA_MAKE(arena, DataFile, source, .diagnostics.arena = arena);
    VECTOR_PUSH(arena, &dataset->files, file);
    DataKind kind = data_kind(source.text, &file->diagnostics);
    if (kind == DATA_JSON) {
        json_t *object = data_parse(file->source.text, &file->diagnostics);
        dataset->is_unreadable |= object == NULL;
        add_object(dataset, file, object);
        json_decref(object);
    } else {
        dataset->is_unreadable |= kind == DATA_UNREADABLE || !add_columns(dataset, file);
    }
}

void dataset_add_file(Dataset *dataset, Report *report, const char *path, Place named_at) {
    Source source = {.path = path};
    int error = file_read(dataset->arena, path, LIMIT_DATA_BYTES, &source.text);
    if (error == 0) {
        dataset_add_text(dataset, source);
    } else {
        source_report_unread_within(report, path, named_at, error, LIMIT_DATA_BYTES);
        dataset->is_unreadable = true;
    }
}

void dataset_add_values(Dataset *dataset, json_t *values) {
    add_object(dataset, NULL, values);
}

typedef struct {
    Dataset *dataset;
    const QiecVariable *variable;
    Levels levels;
    size_t indices[LIMIT_RANK];
    Diagnostics *diagnostics;
} Naming;

// A new reference to the value with positions for the names of levels; or NULL, after a report.
static json_t *number_levels(Naming *naming, json_t *json, size_t depth) {
    Arena *arena = naming->dataset->arena;
    const char *text = json_string_value(json);
    int64_t position = text != NULL ? levels_find(&naming->levels, text) : 0;
    if (position < 0) {
        Buffer message = {.arena = naming->diagnostics->arena};
        buffer_format(&message, "`%s", naming->variable->name);
        for (size_t i = 0; i < depth; i++) {
            buffer_format(&message, "[%zu]", naming->indices[i]);
        }
        buffer_format(&message, "` %s", levels_refusal(arena, &naming->levels, text));
        report_blame(&naming->dataset->blame, naming->variable->name,
                     (Extents){naming->indices, depth},
                     (Diagnostic){SEVERITY_ERROR, "qiec-run-argument", buffer_text(&message),
                                  naming->variable->span},
                     naming->diagnostics);
        return NULL;
    }
    for (size_t i = 0; depth < LIMIT_RANK && i < json_array_size(json); i++) {
        naming->indices[depth] = i;
        if (json_array_set_new(json, i,
                               number_levels(naming, json_array_get(json, i), depth + 1)) != 0) {
            return NULL;
        }
    }
    return text != NULL ? json_integer(position) : json_incref(json);
}

const Inputs *dataset_fit(Dataset *dataset, InputsRequest request, Diagnostics *diagnostics) {
    const QiecComputation *entry = dataset->entry;
    bool is_readable = !dataset->is_unreadable;
    for (size_t i = 0; !dataset->is_unreadable && i < entry->parameters.count; i++) {
        const QiecVariable *variable = entry->parameters.items[i].variable;
        json_t *value = json_object_get(dataset->members, variable->name);
        if (value != NULL && dataset->uses[i].levels != NULL) {
            Naming naming = {dataset, variable, levels_of(dataset->arena, dataset->uses[i].levels),
                             .diagnostics = diagnostics};
            is_readable &= json_object_set_new(dataset->members, variable->name,
                                               number_levels(&naming, value, 0)) == 0;
        }
    }
    request.data = dataset->members;
    request.tensors = dataset->tensors;
    request.blame = &dataset->blame;
    return is_readable ? inputs_fit(dataset->arena, entry, request, diagnostics) : NULL;
}

const Inputs *dataset_check(Dataset *dataset, InputsRequest request, Severity outside_support,
                            Diagnostics *diagnostics) {
    const Inputs *inputs = dataset_fit(dataset, request, diagnostics);
    return inputs != NULL && audit_inputs(inputs, outside_support, &dataset->blame, diagnostics) &&
                   !inputs->has_misfits
               ? inputs
               : NULL;
}

void dataset_report(Dataset *dataset, Report *report) {
    VECTOR_EACH (file, &dataset->files) {
        report_diagnostics(report, (*file)->source, &(*file)->diagnostics);
    }
}
