// A graph that becomes the JSON which panproto loads. That has each edge four times, and building
// it as JSON values would cost more than all the targets together. So a graph keeps each piece as
// text.
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "base/map.h"
#include "base/vector.h"

typedef struct SchemaVertex SchemaVertex;
typedef struct SchemaPair SchemaPair;

// Start with `SchemaGraph graph = {.arena = arena};`.
typedef struct {
    Arena *arena;
    VECTOR(SchemaVertex *) vertices; // in the order in which they were added
    VECTOR(SchemaPair *) pairs;      // of vertices with an edge, likewise
    Map vertices_by_id, pairs_by_ids;
} SchemaGraph;

// Gives its id: the one that is wanted or, if another has that, the same with `#2`, `#3` and so on.
const char *schema_vertex(SchemaGraph *graph, const char *wanted, const char *kind);
void schema_constrain(SchemaGraph *graph, const char *id, const char *sort, const char *value);
// Edges are a set, so adding one again changes nothing. The target may be added later.
void schema_edge(SchemaGraph *graph, const char *source, const char *kind, const char *target);
// With a line for each vertex and edge, so that it reads well in a patch. `own` goes under the last
// key, `qvrbuild`; this takes over the reference.
Bytes schema_graph_text(const SchemaGraph *graph, const char *protocol, json_t *own);

// Of the protocol `qvr_program`.

#define SCHEMA_ROOT "program"

// `<kind>::<name>`
const char *schema_id(const SchemaGraph *graph, const char *kind, const char *name);
// A vertex with that id and that name, which the root declares.
const char *schema_declare(SchemaGraph *graph, const char *kind, const char *name);
// A vertex `<owner>/<edge>::<name>` with that name, and the edge to it.
const char *schema_add_part(SchemaGraph *graph, const char *owner, const char *edge,
                            const char *kind, const char *name);
