// The parts of a `qvr_program` schema, each of which has a file.
#pragma once

#include "elab/outline.h"
#include "migrate/schema/graph.h"
#include "migrate/schema/schema.h"

// objects.c: objects, spaces, and the morphisms between them.
void schema_add_objects(SchemaGraph *graph, const Outline *outline);
// calls.c: effects, instances, handlers and computations, and which uses which.
void schema_add_calls(SchemaGraph *graph, const QiecModule *module);
// entry.c: a program's inputs and sites. Gives the id of its entry.
const char *schema_add_entry(SchemaGraph *graph, const QiecComputation *program);
// contract_list.c: the contracts by name, as a new object.
json_t *schema_list_contracts(Arena *arena, SchemaSubject subject);
