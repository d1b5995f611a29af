#include "migrate/schema/graph.h"

#include "base/text.h"

static json_t *add_key(json_t *document, const char *key, json_t *value) {
    json_object_set_new(document, key, value);
    return value;
}

SchemaGraph schema_graph_open(Arena *arena, const char *protocol) {
    json_t *document = json_pack("{ss}", "protocol", protocol);
    SchemaGraph graph = {.arena = arena, .document = document};
    graph.vertices = add_key(document, "vertices", json_object());
    graph.edges = add_key(document, "edges", json_array());
    graph.constraints = add_key(document, "constraints", json_object());
    graph.outgoing = add_key(document, "outgoing", json_object());
    graph.incoming = add_key(document, "incoming", json_object());
    graph.between = add_key(document, "between", json_array());
    add_key(document, "hyper_edges", json_object());
    add_key(document, "required", json_object());
    add_key(document, "nsids", json_object());
    return graph;
}

static json_t *list_under(json_t *index, const char *key) {
    json_t *list = json_object_get(index, key);
    return list != NULL ? list : add_key(index, key, json_array());
}

const char *schema_vertex(SchemaGraph *graph, const char *wanted, const char *kind) {
    const char *id = wanted;
    while (json_object_get(graph->vertices, id) != NULL) {
        size_t *count = map_get(&graph->repeats, wanted);
        if (count == NULL) {
            count = ARENA_MAKE(graph->arena, size_t, 1);
            map_put(graph->arena, &graph->repeats, wanted, count);
        }
        id = text_format(graph->arena, "%s#%zu", wanted, ++*count);
    }
    add_key(graph->vertices, id, json_pack("{ss ss}", "id", id, "kind", kind));
    return id;
}

void schema_constrain(const SchemaGraph *graph, const char *id, const char *sort,
                      const char *value) {
    json_array_append_new(list_under(graph->constraints, id),
                          json_pack("{ss ss}", "sort", sort, "value", value));
}

// panproto does not rebuild its three indexes of the edges, and its queries read only those.
void schema_edge(SchemaGraph *graph, const char *source, const char *kind, const char *target) {
    const char *pair = text_format(graph->arena, "%s %s", source, target);
    json_t *parallel = map_get(&graph->pairs, pair);
    if (parallel == NULL) {
        parallel = json_array();
        map_put(graph->arena, &graph->pairs, pair, parallel);
        json_array_append_new(graph->between, json_pack("[[ss] o]", source, target, parallel));
    }
    for (size_t i = 0; i < json_array_size(parallel); i++) {
        if (text_equal(json_string_value(json_object_get(json_array_get(parallel, i), "kind")),
                       kind)) {
            return;
        }
    }
    json_t *edge = json_pack("{ss ss ss}", "src", source, "tgt", target, "kind", kind);
    json_array_append_new(parallel, edge);
    json_array_append_new(graph->edges, json_pack("[Os]", edge, kind));
    json_array_append(list_under(graph->outgoing, source), edge);
    json_array_append(list_under(graph->incoming, target), edge);
}

const char *schema_id(const SchemaGraph *graph, const char *kind, const char *name) {
    return text_format(graph->arena, "%s::%s", kind, name);
}

const char *schema_declare(SchemaGraph *graph, const char *kind, const char *name) {
    const char *id = schema_vertex(graph, schema_id(graph, kind, name), kind);
    schema_constrain(graph, id, "name", name);
    schema_edge(graph, SCHEMA_ROOT, "decl", id);
    return id;
}

const char *schema_add_part(SchemaGraph *graph, const char *owner, const char *edge,
                            const char *kind, const char *name) {
    const char *id =
        schema_vertex(graph, text_format(graph->arena, "%s/%s::%s", owner, edge, name), kind);
    schema_constrain(graph, id, "name", name);
    schema_edge(graph, owner, edge, id);
    return id;
}
