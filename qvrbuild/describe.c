#include "qvrbuild/describe.h"

#include "base/limits.h"
#include "migrate/schema/contract.h"

static const Diagnostic *first_error(const Diagnostics *diagnostics) {
    const Diagnostic *first = NULL;
    VECTOR_EACH (each, &diagnostics->list) {
        if (each->severity == SEVERITY_ERROR &&
            (first == NULL || each->span.start < first->span.start)) {
            first = each;
        }
    }
    return first;
}

SchemaSubject describe_subject(Arena *arena, const Compilation *compilation,
                               const Diagnostics *diagnostics) {
    if (compilation->reached >= STAGE_QIEC) {
        return (SchemaSubject){compilation->outline, compilation->module, NULL};
    }
    const Diagnostic *error = first_error(diagnostics);
    // A message may quote bytes that are not UTF-8.
    json_t *text = report_string(
        error != NULL ? text_format(arena, "%s: %s", error->code, error->message) : "unreadable");
    const char *fault = text_format(arena, "%s", json_string_value(text));
    json_decref(text);
    return (SchemaSubject){compilation->outline, NULL, fault};
}

static json_t *describe_entry(const Compilation *compilation, const QiecComputation *entry) {
    Arena scratch = {0};
    const IrModel *model =
        entry == compilation->entry
            ? compilation->model
            : ir_lower(&scratch, entry, (LowerOptions){0}, &(Diagnostics){.arena = &scratch});
    json_t *contract = contract_to_json(&scratch, compilation->module, entry, model);
    arena_free(&scratch);
    return contract;
}

// Each contract costs all that its entry reaches, so a long chain of computations would cost its
// square.
static bool describes_every_computation(const QiecModule *module) {
    size_t count = 0;
    VECTOR_EACH (computation, &module->computations) {
        count += (*computation)->kind == COMPUTATION_DEFINED;
    }
    return count <= LIMIT_SCHEMA_COMPUTATIONS;
}

static json_t *list_entries(Arena *arena, const Compilation *compilation, const json_t *exports) {
    Map exported = {0};
    for (size_t i = 0; i < json_array_size(exports); i++) {
        map_put(arena, &exported, json_string_value(json_array_get(exports, i)), exports);
    }
    bool wants_all = describes_every_computation(compilation->module);
    json_t *entries = json_object();
    VECTOR_EACH (each, &compilation->module->computations) {
        const QiecComputation *entry = *each;
        if (entry == compilation->entry || entry->kind == COMPUTATION_PROGRAM ||
            (entry->kind == COMPUTATION_DEFINED &&
             (wants_all || map_get(&exported, entry->name) != NULL))) {
            json_object_set_new(entries, entry->name, describe_entry(compilation, entry));
        }
    }
    return entries;
}

Bytes describe_module(Arena *arena, SchemaSubject subject, const Compilation *compilation) {
    json_t *schema = schema_of_program(arena, subject);
    json_t *own = json_object_get(schema, "qvrbuild");
    const QiecComputation *entry = compilation->entry;
    json_object_set_new(own, "entry", entry != NULL ? json_string(entry->name) : json_null());
    json_t *entries = subject.module != NULL
                          ? list_entries(arena, compilation, json_object_get(own, "exports"))
                          : json_object();
    json_object_set_new(own, "entries", entries);
    Bytes text = schema_text(arena, schema);
    json_decref(schema);
    return text;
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
