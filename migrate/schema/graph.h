// A graph in the JSON that panproto loads. Everything is listed in the order in which it is added.
#pragma once

#include <jansson.h>

#include "base/map.h"

typedef struct {
    Arena *arena;
    json_t *document;
    json_t *vertices, *edges, *constraints, *outgoing, *incoming, *between;
    Map pairs;   // from the ids of two vertices to the array of the edges between them
    Map repeats; // from an id that was wanted again to how often it has been
} SchemaGraph;

// The caller owns the document.
SchemaGraph schema_graph_open(Arena *arena, const char *protocol);

// Gives its id: the one that is wanted or, if another has that, the same with `#2`, `#3` and so on.
const char *schema_vertex(SchemaGraph *graph, const char *wanted, const char *kind);
void schema_constrain(const SchemaGraph *graph, const char *id, const char *sort,
                      const char *value);
// Edges are a set, so adding one again changes nothing.
void schema_edge(SchemaGraph *graph, const char *source, const char *kind, const char *target);

// Of the protocol `qvr_program`.

#define SCHEMA_ROOT "program"

// `<kind>::<name>`
const char *schema_id(const SchemaGraph *graph, const char *kind, const char *name);
// A vertex with that id and that name, which the root declares.
const char *schema_declare(SchemaGraph *graph, const char *kind, const char *name);
// A vertex `<owner>/<edge>::<name>` with that name, and the edge to it.
const char *schema_add_part(SchemaGraph *graph, const char *owner, const char *edge,
                            const char *kind, const char *name);
