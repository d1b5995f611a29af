#include "migrate/schema/graph.h"

#include <string.h>

#include "migrate/schema/layout.h"

// Kinds and sorts are plain words. All other texts here are JSON.
struct SchemaVertex {
    const char *id;
    const char *kind; // NULL while only edges name it
    Texts constraints, outgoing, incoming;
    size_t repeats; // how often its id was wanted again
};

struct SchemaPair {
    const SchemaVertex *source, *target;
    Texts kinds, edges;
};

// The parts end with NULL.
static const char *join(Arena *arena, const char *const *parts) {
    size_t size = 0;
    for (size_t i = 0; parts[i] != NULL; i++) {
        size += strlen(parts[i]);
    }
    char *text = ARENA_ARRAY(arena, char, size + 1);
    for (char *end = text; *parts != NULL; parts++) {
        end = stpcpy(end, *parts);
    }
    return text;
}

#define JOIN(arena, ...) join(arena, (const char *const[]){__VA_ARGS__, NULL})

static SchemaVertex *vertex_at(SchemaGraph *graph, const char *id) {
    SchemaVertex *vertex = map_get(&graph->vertices_by_id, id);
    if (vertex == NULL) {
        vertex = ARENA_MAKE(graph->arena, SchemaVertex, .id = layout_string(graph->arena, id));
        map_put(graph->arena, &graph->vertices_by_id, id, vertex);
    }
    return vertex;
}

const char *schema_vertex(SchemaGraph *graph, const char *wanted, const char *kind) {
    const char *id = wanted;
    SchemaVertex *first = vertex_at(graph, wanted);
    SchemaVertex *vertex = first;
    while (vertex->kind != NULL) {
        id = text_format(graph->arena, "%s#%zu", wanted, ++first->repeats + 1);
        vertex = vertex_at(graph, id);
    }
    vertex->kind = kind;
    VECTOR_PUSH(graph->arena, &graph->vertices, vertex);
    return id;
}

void schema_constrain(SchemaGraph *graph, const char *id, const char *sort, const char *value) {
    Arena *arena = graph->arena;
    SchemaVertex *vertex = vertex_at(graph, id);
    VECTOR_PUSH(
        arena, &vertex->constraints,
        JOIN(arena, "{\"sort\": \"", sort, "\", \"value\": ", layout_string(arena, value), "}"));
}

void schema_edge(SchemaGraph *graph, const char *source, const char *kind, const char *target) {
    Arena *arena = graph->arena;
    SchemaVertex *from = vertex_at(graph, source);
    SchemaVertex *to = vertex_at(graph, target);
    const char *ids = JOIN(arena, from->id, to->id);
    SchemaPair *pair = map_get(&graph->pairs_by_ids, ids);
    if (pair == NULL) {
        pair = ARENA_MAKE(arena, SchemaPair, .source = from, .target = to);
        map_put(arena, &graph->pairs_by_ids, ids, pair);
        VECTOR_PUSH(arena, &graph->pairs, pair);
    }
    VECTOR_EACH (known, &pair->kinds) {
        if (text_equal(*known, kind)) {
            return;
        }
    }
    const char *edge =
        JOIN(arena, "{\"src\": ", from->id, ", \"tgt\": ", to->id, ", \"kind\": \"", kind, "\"}");
    VECTOR_PUSH(arena, &pair->kinds, kind);
    VECTOR_PUSH(arena, &pair->edges, edge);
    VECTOR_PUSH(arena, &from->outgoing, edge);
    VECTOR_PUSH(arena, &to->incoming, edge);
}

// Writing

// Starts a member of the object or array that is the value of a top-level key.
static void add_line(Buffer *out, const char *const *parts) {
    char last = out->data[out->size - 1];
    layout_line(out, last != '{' && last != '[', 2);
    for (; *parts != NULL; parts++) {
        buffer_add(out, *parts);
    }
}

#define ADD_LINE(out, ...) add_line(out, (const char *const[]){__VA_ARGS__, NULL})

static void add_array(Buffer *out, const Texts *pieces) {
    VECTOR_EACH (piece, pieces) {
        buffer_add(out, piece == pieces->items ? "[" : ", ");
        buffer_add(out, *piece);
    }
    buffer_add(out, "]");
}

// `member` is the offset of a list in a vertex.
static void add_index(Buffer *out, const SchemaGraph *graph, size_t member) {
    VECTOR_EACH (vertex, &graph->vertices) {
        const Texts *pieces = (const Texts *)((const char *)*vertex + member);
        if (pieces->count > 0) {
            ADD_LINE(out, (*vertex)->id, ": ");
            add_array(out, pieces);
        }
    }
}

// panproto does not rebuild its three indexes of the edges, and its queries read only those.
Bytes schema_graph_text(const SchemaGraph *graph, const char *protocol, json_t *own) {
    Buffer out = {.arena = graph->arena};
    buffer_format(&out, "{\n  \"protocol\": \"%s\",\n  \"vertices\": {", protocol);
    VECTOR_EACH (each, &graph->vertices) {
        const SchemaVertex *vertex = *each;
        ADD_LINE(&out, vertex->id, ": {\"id\": ", vertex->id, ", \"kind\": \"", vertex->kind,
                 "\"}");
    }
    buffer_add(&out, "\n  },\n  \"edges\": [");
    VECTOR_EACH (pair, &graph->pairs) {
        for (size_t i = 0; i < (*pair)->edges.count; i++) {
            ADD_LINE(&out, "[", (*pair)->edges.items[i], ", \"", (*pair)->kinds.items[i], "\"]");
        }
    }
    buffer_add(&out, "\n  ],\n  \"constraints\": {");
    add_index(&out, graph, offsetof(SchemaVertex, constraints));
    buffer_add(&out, "\n  },\n  \"outgoing\": {");
    add_index(&out, graph, offsetof(SchemaVertex, outgoing));
    buffer_add(&out, "\n  },\n  \"incoming\": {");
    add_index(&out, graph, offsetof(SchemaVertex, incoming));
    buffer_add(&out, "\n  },\n  \"between\": [");
    VECTOR_EACH (pair, &graph->pairs) {
        ADD_LINE(&out, "[[", (*pair)->source->id, ", ", (*pair)->target->id, "], ");
        add_array(&out, &(*pair)->edges);
        buffer_add(&out, "]");
    }
    buffer_add(&out, "\n  ],\n  \"hyper_edges\": {},\n  \"required\": {},\n  \"nsids\": {},");
    layout_own_key(&out, own);
    json_decref(own);
    return buffer_bytes(&out);
}

// Of the protocol `qvr_program`

const char *schema_id(const SchemaGraph *graph, const char *kind, const char *name) {
    return JOIN(graph->arena, kind, "::", name);
}

const char *schema_declare(SchemaGraph *graph, const char *kind, const char *name) {
    const char *id = schema_vertex(graph, schema_id(graph, kind, name), kind);
    schema_constrain(graph, id, "name", name);
    schema_edge(graph, SCHEMA_ROOT, "decl", id);
    return id;
}

const char *schema_add_part(SchemaGraph *graph, const char *owner, const char *edge,
                            const char *kind, const char *name) {
    const char *id = schema_vertex(graph, JOIN(graph->arena, owner, "/", edge, "::", name), kind);
    schema_constrain(graph, id, "name", name);
    schema_edge(graph, owner, edge, id);
    return id;
}
