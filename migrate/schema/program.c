// The root of a `qvr_program` graph, with what it says of the module as a whole.
#include <ctype.h>
#include <string.h>

#include "migrate/schema/parts.h"

// `log_prob` is `LogProbAlgebra`.
static const char *algebra_name(Arena *arena, const CompositionRule *rule) {
    const char *name = rule->name;
    if (rule->definitions == NULL &&
        (strstr(name, "dual") != NULL || text_equal(name, "reichenbach"))) {
        return "DualAlgebra";
    }
    Buffer out = {.arena = arena};
    for (const char *at = name; *at != '\0'; at++) {
        bool starts_word = at == name || at[-1] == '_';
        if (*at != '_') {
            buffer_add_character(&out, (char)(starts_word ? toupper((unsigned char)*at) : *at));
        }
    }
    buffer_add(&out, "Algebra");
    return buffer_text(&out);
}

static const char *export_name(Arena *arena, const Syntax *value) {
    if (value->kind == SYNTAX_NAME) {
        return value->text;
    }
    bool is_identity = value->kind == SYNTAX_CALL &&
                       text_equal(value->call.name->text, "identity") &&
                       syntax_count(value->call.arguments) == 1 &&
                       value->call.arguments->items[0]->kind == SYNTAX_NAME;
    return is_identity ? text_format(arena, "identity(%s)", value->call.arguments->items[0]->text)
                       : "<composite>";
}

// The protocol has a place for the first only.
static void add_exports(SchemaGraph *graph, const Outline *outline, json_t *all) {
    VECTOR_EACH (value, &outline->exports) {
        json_array_append_new(all, json_string(export_name(graph->arena, *value)));
    }
    if (outline->exports.count > 0) {
        const char *id = schema_vertex(graph, "output_decl", "output_decl");
        schema_constrain(graph, id, "name", json_string_value(json_array_get(all, 0)));
        schema_edge(graph, SCHEMA_ROOT, "output", id);
    }
}

const char *schema_gap(Arena *arena, SchemaSubject subject) {
    if (subject.module == NULL) {
        return subject.fault;
    }
    Buffer out = {.arena = arena};
    if (subject.outline == NULL) {
        buffer_add(&out, "a dump of QIEC has no objects, morphisms or exports");
    }
    VECTOR_EACH (entry, &subject.module->withheld) {
        buffer_format(&out, "%s`%s` is withheld for %s", out.size > 0 ? "; " : "", entry->name,
                      entry->reason);
    }
    return buffer_text(&out);
}

static bool has_core(const QiecModule *module) {
    return module->sorts.count > 0 || module->families.count > 0 || module->effects.count > 0 ||
           module->computations.count > 0;
}

Bytes schema_of_program(Arena *arena, SchemaSubject subject) {
    SchemaGraph graph = {.arena = arena};
    schema_vertex(&graph, SCHEMA_ROOT, "program");
    const Outline *outline = subject.outline;
    if (outline != NULL && outline->rule != NULL) {
        schema_constrain(&graph, SCHEMA_ROOT, "algebra", algebra_name(arena, outline->rule));
    }
    const char *gap = schema_gap(arena, subject);
    if (subject.module == NULL || gap[0] != '\0' || has_core(subject.module)) {
        schema_constrain(&graph, SCHEMA_ROOT, "gap", gap);
    }
    json_t *exports = json_array();
    if (outline != NULL) {
        schema_add_objects(&graph, outline);
        add_exports(&graph, outline, exports);
    }
    if (subject.module != NULL) {
        schema_add_calls(&graph, subject.module);
    }
    const char *entry = subject.entry != NULL ? subject.entry->name : NULL;
    json_t *entries =
        subject.module != NULL ? schema_list_contracts(arena, subject) : json_object();
    return schema_graph_text(&graph, "qvr_program",
                             json_pack("{si so ss? so}", "format", SCHEMA_FORMAT, "exports",
                                       exports, "entry", entry, "entries", entries));
}
