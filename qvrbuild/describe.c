#include "qvrbuild/describe.h"

SchemaSubject describe_subject(Arena *arena, const Compilation *compilation,
                               Diagnostics *diagnostics) {
    if (compilation->reached >= STAGE_QIEC) {
        return (SchemaSubject){compilation->outline, compilation->module,
                               .entry = compilation->entry, .model = compilation->model};
    }
    // A message may quote bytes that are not UTF-8.
    json_t *text = report_string(diagnostic_quoted(arena, diagnostics_first_error(diagnostics)));
    const char *fault = text_keep(arena, json_string_value(text));
    json_decref(text);
    return (SchemaSubject){compilation->outline, .fault = fault};
}

NameMap describe_names(Arena *arena, const Target *target, Rendering rendering) {
    NameMap map = {.target = target->name};
    const IrModel *prepared = rendering.model;
    if (prepared == NULL) {
        return map;
    }
    const char *const *names =
        target->respell != NULL ? target->respell(arena, prepared) : prepared->variable_names;
    json_t *changes = schema_changed_names(arena, prepared, names);
    map.text = schema_name_map(arena, changes);
    json_decref(changes);
    if (prepared->generated.count > 0) {
        json_t *generated = schema_generated(arena, prepared, names);
        map.generated = schema_name_map(arena, generated);
        json_decref(generated);
    }
    if (target->is_read_by_arviz) {
        json_t *keywords = draws_for_arviz(arena, &rendering.draws);
        map.arviz = schema_arviz_keywords(arena, keywords);
        json_decref(keywords);
    }
    return map;
}
