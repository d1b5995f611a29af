#include "qiec/schema.h"

static const char ROOT[] = "program";

typedef struct {
    Arena *arena;
    json_t *vertices, *edges, *constraints, *outgoing, *incoming, *between;
    Map pairs;        // from the ids of two vertices to the array of the edges between them
    Map own_effects;  // by name
    Map instances;    // likewise
    const char *body; // the vertex whose terms are being walked
} Schema;

// The graph

static void append_under(json_t *index, const char *key, json_t *item) {
    if (json_object_get(index, key) == NULL) {
        json_object_set_new(index, key, json_array());
    }
    json_array_append(json_object_get(index, key), item);
}

static void constrain(const Schema *schema, const char *id, const char *sort, const char *value) {
    json_t *constraint = json_pack("{ss ss}", "sort", sort, "value", value);
    append_under(schema->constraints, id, constraint);
    json_decref(constraint);
}

static void add_vertex(const Schema *schema, const char *id, const char *kind) {
    json_object_set_new(schema->vertices, id, json_pack("{ss ss}", "id", id, "kind", kind));
}

// Edges are a set. panproto does not rebuild its three indexes of them.
static void add_edge(Schema *schema, const char *source, const char *kind, const char *target) {
    const char *pair = text_format(schema->arena, "%s %s", source, target);
    json_t *parallel = map_get(&schema->pairs, pair);
    if (parallel == NULL) {
        parallel = json_array();
        map_put(schema->arena, &schema->pairs, pair, parallel);
        json_array_append_new(schema->between, json_pack("[[ss] o]", source, target, parallel));
    }
    for (size_t i = 0; i < json_array_size(parallel); i++) {
        if (text_equal(json_string_value(json_object_get(json_array_get(parallel, i), "kind")),
                       kind)) {
            return;
        }
    }
    json_t *edge = json_pack("{ss ss ss}", "src", source, "tgt", target, "kind", kind);
    json_array_append_new(parallel, edge);
    json_array_append_new(schema->edges, json_pack("[Os]", edge, kind));
    append_under(schema->outgoing, source, edge);
    append_under(schema->incoming, target, edge);
}

// Declarations

static const char *id_of(const Schema *schema, const char *kind, const char *name) {
    return text_format(schema->arena, "%s::%s", kind, name);
}

static const char *part_id(const Schema *schema, const char *owner, const char *edge,
                           const char *name) {
    return text_format(schema->arena, "%s/%s::%s", owner, edge, name);
}

// Generated code may use an effect of the prelude that the module has replaced.
static const char *effect_id(const Schema *schema, const QiecEffect *effect) {
    bool is_replaced = effect->is_prelude && map_get(&schema->own_effects, effect->name) != NULL;
    return id_of(schema, is_replaced ? "effect_decl::prelude" : "effect_decl", effect->name);
}

static const char *declare(Schema *schema, const char *id, const char *kind, const char *name) {
    add_vertex(schema, id, kind);
    constrain(schema, id, "name", name);
    add_edge(schema, ROOT, "decl", id);
    return id;
}

static const char *add_part(Schema *schema, const char *owner, const char *edge, const char *kind,
                            const char *name) {
    const char *id = part_id(schema, owner, edge, name);
    add_vertex(schema, id, kind);
    constrain(schema, id, "name", name);
    add_edge(schema, owner, edge, id);
    return id;
}

static const char *type_text(Arena *arena, const QiecType *type) {
    if (qiec_type_is_scalar(type, ELEMENT_DATA)) {
        return text_format(arena, "%s%s", type->data->name,
                           qiec_statics_text(arena, "[]", type->statics));
    }
    if (!qiec_type_is_scalar(type, ELEMENT_TUPLE)) {
        return qiec_type_source(arena, type);
    }
    Buffer out = {.arena = arena};
    buffer_format(&out, "Product%zu[", type->part_count);
    for (size_t i = 0; i < type->part_count; i++) {
        buffer_format(&out, "%s%s", i > 0 ? ", " : "", type_text(arena, type->parts[i]));
    }
    buffer_add(&out, "]");
    return buffer_text(&out);
}

static void add_parameter(Schema *schema, const char *owner, const char *kind,
                          const QiecVariable *variable) {
    constrain(schema, add_part(schema, owner, "parameter", kind, variable->name), "type",
              type_text(schema->arena, variable->type));
}

// An instance that a `with` declares has no vertex.
static void add_use(const QiecTerm *term, void *context) {
    Schema *schema = context;
    if (term->kind == TERM_CALL) {
        add_edge(schema, schema->body, "calls",
                 id_of(schema, "computation_decl", term->call->callee->name));
    } else if (term->kind == TERM_HANDLE) {
        add_edge(schema, schema->body, "installs",
                 id_of(schema, "handler_decl", term->handle->handler->name));
    } else if (term->instance != NULL &&
               map_get(&schema->instances, term->instance->name) == term->instance) {
        add_edge(schema, schema->body, "performs",
                 id_of(schema, "instance_decl", term->instance->name));
    }
}

static void add_uses(Schema *schema, const char *id, const QiecBody *body) {
    schema->body = id;
    qiec_walk_terms(body, add_use, schema);
}

static void add_effect(Schema *schema, const QiecEffect *effect) {
    const char *id = declare(schema, effect_id(schema, effect), "effect_decl", effect->name);
    VECTOR_EACH (operation, &effect->operations) {
        constrain(schema, add_part(schema, id, "operation", "operation", (*operation)->name),
                  "type", type_text(schema->arena, (*operation)->result));
    }
}

static void add_instance(Schema *schema, const QiecInstance *instance) {
    const char *id = declare(schema, id_of(schema, "instance_decl", instance->name),
                             "instance_decl", instance->name);
    map_put(schema->arena, &schema->instances, instance->name, instance);
    constrain(schema, id, "type", qiec_interface_text(schema->arena, instance->interface));
    add_edge(schema, id, "instance_of", effect_id(schema, instance->interface.effect));
}

static void add_handler(Schema *schema, const QiecHandler *handler) {
    Arena *arena = schema->arena;
    const char *effect = effect_id(schema, handler->interface.effect);
    const char *id = declare(schema, id_of(schema, "handler_decl", handler->name), "handler_decl",
                             handler->name);
    constrain(schema, id, "implementation", handler->is_foreign ? "foreign" : "authored");
    constrain(schema, id, "total", handler->is_partial ? "false" : "true");
    constrain(schema, id, "type",
              text_format(arena, "%s => %s", type_text(arena, handler->input),
                          type_text(arena, handler->answer)));
    add_edge(schema, id, "handles", effect);
    VECTOR_EACH (parameter, &handler->parameters) {
        add_parameter(schema, id, "handler_parameter", *parameter);
    }
    VECTOR_EACH (clause, &handler->clauses) {
        const char *name = clause->operation != NULL ? clause->operation->name : "return";
        const char *part = add_part(schema, id, "clause", "handler_clause", name);
        if (clause->operation != NULL) {
            constrain(schema, part, "grade", qiec_grade_name(clause->grade));
            add_edge(schema, part, "operation", part_id(schema, effect, "operation", name));
        }
        add_uses(schema, part, &clause->block.body);
    }
}

static void add_computation(Schema *schema, const QiecComputation *computation) {
    const char *id = declare(schema, id_of(schema, "computation_decl", computation->name),
                             "computation_decl", computation->name);
    constrain(schema, id, "type", type_text(schema->arena, computation->result_type));
    VECTOR_EACH (parameter, &computation->parameters) {
        add_parameter(schema, id, "computation_parameter", parameter->variable);
    }
    VECTOR_EACH (instance, &computation->row.listed) {
        add_edge(schema, id, "row", id_of(schema, "instance_decl", (*instance)->name));
    }
    add_uses(schema, id, &computation->body);
}

json_t *qiec_schema(Arena *arena, const QiecModule *module) {
    Schema schema = {arena,         json_object(), json_array(),           json_object(),
                     json_object(), json_object(), .between = json_array()};
    add_vertex(&schema, ROOT, "program");
    constrain(&schema, ROOT, "gap", "objects, morphisms and exports are not listed");
    VECTOR_EACH (effect, &module->effects) {
        if (!(*effect)->is_prelude) {
            map_put(arena, &schema.own_effects, (*effect)->name, *effect);
        }
    }
    VECTOR_EACH (effect, &module->effects) {
        add_effect(&schema, *effect);
    }
    VECTOR_EACH (instance, &module->instances) {
        add_instance(&schema, *instance);
    }
    VECTOR_EACH (handler, &module->handlers) {
        add_handler(&schema, *handler);
    }
    VECTOR_EACH (computation, &module->computations) {
        add_computation(&schema, *computation);
    }
    return json_pack("{ss so so so so so so s{} s{} s{}}", "protocol", "qvr_program", "vertices",
                     schema.vertices, "edges", schema.edges, "constraints", schema.constraints,
                     "outgoing", schema.outgoing, "incoming", schema.incoming, "between",
                     schema.between, "hyper_edges", "required", "nsids");
}
