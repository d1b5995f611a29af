// The protocol `qvr_deduction`. Patterns are shown as they are written, in Python's notation for
// tuples.
#include <string.h>

#include "migrate/schema/identity.h"
#include "migrate/schema/parts.h"

typedef struct {
    SchemaGraph *graph;
    const char *name, *id;
    Map atoms;
} System;

static void print_pattern(Buffer *out, const System *system, const Syntax *pattern);

static void print_factors(Buffer *out, const System *system, const Syntax *product) {
    (syntax_is_long_product(product) ? print_factors : print_pattern)(out, system,
                                                                      product->binary.left);
    buffer_add(out, ", ");
    print_pattern(out, system, product->binary.right);
}

static void print_pattern(Buffer *out, const System *system, const Syntax *pattern) {
    if (pattern->kind == SYNTAX_CALL) {
        buffer_format(out, "('%s'", pattern->call.name->text);
        SYNTAX_EACH (argument, pattern->call.arguments) {
            buffer_add(out, ", ");
            print_pattern(out, system, argument);
        }
        buffer_add(out, ")");
    } else if (pattern->kind == SYNTAX_BINARY && text_equal(pattern->text, "*")) {
        buffer_add(out, "('product', (");
        print_factors(out, system, pattern);
        buffer_add(out, "))");
    } else if (pattern->kind == SYNTAX_BINARY) {
        buffer_add(out, text_equal(pattern->text, "/") ? "('/', " : "('\\\\', ");
        print_pattern(out, system, pattern->binary.left);
        buffer_add(out, ", ");
        print_pattern(out, system, pattern->binary.right);
        buffer_add(out, ")");
    } else if (map_get(&system->atoms, pattern->text) != NULL) {
        buffer_format(out, "('atom', '%s')", pattern->text);
    } else {
        buffer_format(out, "_%s", pattern->text);
    }
}

// `edge` is `premise` or `conclusion`.
static void add_pattern(const System *system, const char *rule, const char *edge,
                        const char *position, const Syntax *pattern) {
    SchemaGraph *graph = system->graph;
    Arena *arena = graph->arena;
    const char *id = schema_vertex(graph, text_format(arena, "%s/%s%s", rule, edge, position),
                                   text_format(arena, "deduction_%s", edge));
    Buffer out = {.arena = arena};
    print_pattern(&out, system, pattern);
    schema_constrain(graph, id, "pattern", buffer_text(&out));
    schema_edge(graph, rule, edge, id);
}

static const char *add_rule(const System *system, const Syntax *rule) {
    SchemaGraph *graph = system->graph;
    Arena *arena = graph->arena;
    const char *prefix = text_format(arena, "%s/rule:", system->id);
    const char *id = schema_vertex(graph, text_format(arena, "%s%s", prefix, rule->rule.name->text),
                                   "deduction_rule");
    schema_constrain(graph, id, "name", rule->rule.name->text);
    schema_constrain(graph, id, "identity",
                     identity_of_rule(arena, system->name, id + strlen(prefix)));
    schema_edge(graph, system->id, "decl", id);
    for (size_t i = 0; i < syntax_count(rule->rule.premises); i++) {
        add_pattern(system, id, "premise", text_format(arena, ":%zu", i),
                    rule->rule.premises->items[i]);
    }
    add_pattern(system, id, "conclusion", "", rule->rule.conclusion);
    return id;
}

// Gives what the protocol leaves out, as a new object.
static json_t *add_system(SchemaGraph *graph, OutlinedDeduction written) {
    Arena *arena = graph->arena;
    const QiecDeduction *deduction = written.deduction;
    const char *name = deduction->name;
    System system = {
        graph, name,
        schema_vertex(graph, text_format(arena, "deduction:%s", name), "deduction_system"),
        syntax_atoms(arena, written.syntax)};
    schema_constrain(graph, system.id, "name", name);
    schema_constrain(graph, system.id, "semiring",
                     text_format(arena, "%sSemiring", qiec_semiring_name(deduction->semiring)));
    json_t *learnable = json_array();
    size_t position = 0;
    SYNTAX_EACH (entry, written.syntax->deduction.entries) {
        const char *rule = entry->kind == SYNTAX_RULE ? add_rule(&system, entry) : NULL;
        if (rule != NULL && deduction->rules.items[position++].is_learnable) {
            json_array_append_new(learnable, json_string(rule));
        }
    }
    const Syntax *start = options_find(written.syntax->deduction.options, "start");
    return json_pack("{ss? so so}", "start", start != NULL ? start->text : NULL, "depth",
                     deduction->has_depth ? json_integer((json_int_t)deduction->depth)
                                          : json_null(),
                     "learnable", learnable);
}

Bytes schema_of_deductions(Arena *arena, SchemaSubject subject) {
    SchemaGraph graph = {.arena = arena};
    json_t *systems = json_object();
    for (size_t i = 0; subject.outline != NULL && i < subject.outline->deductions.count; i++) {
        OutlinedDeduction written = subject.outline->deductions.items[i];
        json_object_set_new(systems, written.deduction->name, add_system(&graph, written));
    }
    return schema_graph_text(&graph, "qvr_deduction",
                             json_pack("{si ss so}", "format", SCHEMA_FORMAT, "gap",
                                       schema_gap(arena, subject), "deductions", systems));
}
