#include "qvrbuild/describe.h"

SchemaSubject describe_subject(Arena *arena, const Compilation *compilation,
                               Diagnostics *diagnostics) {
    if (compilation->reached >= STAGE_QIEC) {
        return (SchemaSubject){compilation->outline, compilation->module,
                               .entry = compilation->entry, .model = compilation->model};
    }
    // A message may quote bytes that are not UTF-8.
    json_t *text = report_string(diagnostic_quoted(arena, diagnostics_first_error(diagnostics)));
    const char *fault = text_format(arena, "%s", json_string_value(text));
    json_decref(text);
    return (SchemaSubject){compilation->outline, .fault = fault};
}

Bytes describe_names(Arena *arena, const Target *target, Rendering rendering) {
    const IrModel *prepared = rendering.model;
    if (prepared == NULL) {
        return (Bytes){0};
    }
    json_t *changes = schema_changed_names(
        arena, prepared,
        target->respell != NULL ? target->respell(arena, prepared) : prepared->variable_names);
    Bytes text = schema_name_map(arena, changes);
    json_decref(changes);
    return text;
}
