// The call graph. Programs and computations are alike in it, and only direct uses are edges.
#include "migrate/schema/identity.h"
#include "migrate/schema/parts.h"

// Of an instance's identity, in a row.
enum { ROW_DIGITS = 12 };

typedef struct {
    SchemaGraph *graph;
    Arena *arena;
    Map own_effects;  // by name
    Map effects;      // their identities, by effect_id
    Map instances;    // the module's own, by name
    Map identities;   // of those, likewise
    const char *body; // the vertex whose terms are being walked
} Writer;

// Generated code may use an effect of the prelude that the module has replaced.
static const char *effect_id(const Writer *writer, const QiecEffect *effect) {
    bool is_replaced = effect->is_prelude && map_get(&writer->own_effects, effect->name) != NULL;
    return schema_id(writer->graph, is_replaced ? "effect_decl::prelude" : "effect_decl",
                     effect->name);
}

// `{a, b}` or `{a | rest}`, by the identities of the instances.
static const char *row_text(const Writer *writer, QiecRow row) {
    Texts identities = {0};
    VECTOR_EACH (instance, &row.listed) {
        VECTOR_PUSH(writer->arena, &identities, map_get(&writer->identities, (*instance)->name));
    }
    texts_sort(&identities);
    Buffer out = {.arena = writer->arena};
    buffer_add(&out, "{");
    for (size_t i = 0; i < identities.count; i++) {
        buffer_format(&out, "%s%.*s", i > 0 ? ", " : "", ROW_DIGITS, identities.items[i]);
    }
    if (row.tail != NULL) {
        buffer_format(&out, " | %s", row.tail);
    }
    buffer_add(&out, "}");
    return buffer_text(&out);
}

static void add_type(const Writer *writer, const char *id, const QiecType *type) {
    schema_constrain(writer->graph, id, "type", qiec_type_applied(writer->arena, type));
}

static void add_parameter(const Writer *writer, const char *owner, const char *kind,
                          const QiecVariable *variable) {
    add_type(writer, schema_add_part(writer->graph, owner, "parameter", kind, variable->name),
             variable->type);
}

static void add_use(const Writer *writer, const char *edge, const char *kind, const char *name) {
    schema_edge(writer->graph, writer->body, edge, schema_id(writer->graph, kind, name));
}

// An instance that a `with` declares has no vertex.
static void add_term(const QiecTerm *term, void *context) {
    const Writer *writer = context;
    if (term->kind == TERM_CALL) {
        add_use(writer, "calls", "computation_decl", term->call->callee->name);
    } else if (term->kind == TERM_HANDLE) {
        add_use(writer, "installs", "handler_decl", term->handle->handler->name);
    } else if (term->instance != NULL &&
               map_get(&writer->instances, term->instance->name) == term->instance) {
        add_use(writer, "performs", "instance_decl", term->instance->name);
    }
}

static void add_body(Writer *writer, const char *id, const QiecBody *body) {
    writer->body = id;
    qiec_walk_terms(body, add_term, writer);
}

static void add_effect(Writer *writer, const QiecEffect *effect) {
    SchemaGraph *graph = writer->graph;
    const char *id = schema_vertex(graph, effect_id(writer, effect), "effect_decl");
    const char *identity = identity_of_effect(writer->arena, effect);
    map_put(writer->arena, &writer->effects, id, identity);
    schema_constrain(graph, id, "name", effect->name);
    schema_constrain(graph, id, "identity", identity);
    schema_edge(graph, SCHEMA_ROOT, "decl", id);
    VECTOR_EACH (operation, &effect->operations) {
        const char *name = (*operation)->name;
        const char *part = schema_add_part(graph, id, "operation", "operation", name);
        schema_constrain(graph, part, "identity",
                         identity_of_operation(writer->arena, identity, name));
        add_type(writer, part, (*operation)->result);
    }
}

static void add_instance(Writer *writer, const QiecInstance *instance) {
    SchemaGraph *graph = writer->graph;
    Arena *arena = writer->arena;
    QiecInterface interface = instance->interface;
    const char *effect = effect_id(writer, interface.effect);
    const char *id = schema_declare(graph, "instance_decl", instance->name);
    const char *identity =
        identity_of_instance(arena, map_get(&writer->effects, effect), instance->name);
    map_put(arena, &writer->instances, instance->name, instance);
    map_put(arena, &writer->identities, instance->name, identity);
    schema_constrain(graph, id, "identity", identity);
    schema_constrain(graph, id, "type",
                     text_format(arena, "%s%s", interface.effect->name,
                                 qiec_statics_applied(arena, interface.arguments)));
    schema_edge(graph, id, "instance_of", effect);
}

static const char *declare_code(const Writer *writer, const char *noun, const char *name) {
    const char *id =
        schema_declare(writer->graph, text_format(writer->arena, "%s_decl", noun), name);
    schema_constrain(writer->graph, id, "identity",
                     identity_of_declaration(writer->arena, noun, name));
    return id;
}

static void add_clause(Writer *writer, const char *handler, const char *effect,
                       const QiecClause *clause) {
    SchemaGraph *graph = writer->graph;
    const char *name = clause->operation != NULL ? clause->operation->name : "return";
    const char *id = schema_add_part(graph, handler, "clause", "handler_clause", name);
    if (clause->operation != NULL) {
        schema_constrain(graph, id, "grade", qiec_grade_name(clause->grade));
        schema_edge(graph, id, "operation",
                    text_format(writer->arena, "%s/operation::%s", effect, name));
    }
    add_body(writer, id, &clause->block.body);
}

static void add_handler(Writer *writer, const QiecHandler *handler) {
    SchemaGraph *graph = writer->graph;
    Arena *arena = writer->arena;
    const char *effect = effect_id(writer, handler->interface.effect);
    const char *id = declare_code(writer, "handler", handler->name);
    schema_constrain(graph, id, "implementation", handler->is_foreign ? "foreign" : "authored");
    schema_constrain(graph, id, "total", handler->is_partial ? "false" : "true");
    schema_constrain(graph, id, "type",
                     text_format(arena, "%s => %s", qiec_type_applied(arena, handler->input),
                                 qiec_type_applied(arena, handler->answer)));
    schema_constrain(graph, id, "effects", row_text(writer, handler->introduces));
    schema_edge(graph, id, "handles", effect);
    VECTOR_EACH (parameter, &handler->parameters) {
        add_parameter(writer, id, "handler_parameter", *parameter);
    }
    VECTOR_EACH (clause, &handler->clauses) {
        add_clause(writer, id, effect, clause);
    }
}

static void add_computation(Writer *writer, const QiecComputation *computation) {
    SchemaGraph *graph = writer->graph;
    const char *id = declare_code(writer, "computation", computation->name);
    add_type(writer, id, computation->result_type);
    schema_constrain(graph, id, "effects", row_text(writer, computation->row));
    VECTOR_EACH (parameter, &computation->parameters) {
        add_parameter(writer, id, "computation_parameter", parameter->variable);
    }
    VECTOR_EACH (instance, &computation->row.listed) {
        schema_edge(graph, id, "row", schema_id(graph, "instance_decl", (*instance)->name));
    }
    add_body(writer, id, &computation->body);
}

// A dump may have a program without them.
static void add_standard_instance(const Writer *writer, const char *entry, const char *name) {
    if (map_get(&writer->instances, name) != NULL) {
        schema_edge(writer->graph, entry, name, schema_id(writer->graph, "instance_decl", name));
    }
}

void schema_add_calls(SchemaGraph *graph, const QiecModule *module) {
    Writer writer = {.graph = graph, .arena = graph->arena};
    VECTOR_EACH (effect, &module->effects) {
        if (!(*effect)->is_prelude) {
            map_put(writer.arena, &writer.own_effects, (*effect)->name, *effect);
        }
    }
    VECTOR_EACH (effect, &module->effects) {
        add_effect(&writer, *effect);
    }
    VECTOR_EACH (instance, &module->instances) {
        add_instance(&writer, *instance);
    }
    VECTOR_EACH (handler, &module->handlers) {
        add_handler(&writer, *handler);
    }
    VECTOR_EACH (computation, &module->computations) {
        add_computation(&writer, *computation);
        if ((*computation)->kind == COMPUTATION_PROGRAM) {
            const char *entry = schema_add_entry(graph, *computation);
            add_standard_instance(&writer, entry, "random");
            add_standard_instance(&writer, entry, "score");
        }
    }
}
