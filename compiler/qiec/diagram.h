// A picture of a module: which declarations use which, and how values flow within each program.
#pragma once

#include <jansson.h>

#include "qiec/module.h"

typedef enum {
    DIAGRAM_PROGRAM,
    DIAGRAM_COMPUTATION,
    DIAGRAM_HELPER,
    DIAGRAM_HANDLER,
    DIAGRAM_INSTANCE,
    DIAGRAM_DEDUCTION,
    // The rest lie within a program.
    DIAGRAM_INPUT,
    DIAGRAM_SAMPLE,
    DIAGRAM_OBSERVE,
    DIAGRAM_MARGINALIZE,
    DIAGRAM_SCORE,
    DIAGRAM_LET,
} DiagramKind;

typedef struct {
    DiagramKind kind;
    const char *name;
    const char *detail; // a type, an interface or a distribution
    size_t program;     // the node of the one that it lies within
} DiagramNode;

typedef struct {
    size_t from, to;
    const char *kind; // `calls`, `installs`, `performs`, `handles` or `derives`; NULL for a value
} DiagramEdge;

typedef struct {
    VECTOR(DiagramNode) nodes; // those within one program are neighbours
    VECTOR(DiagramEdge) edges;
} Diagram;

// Without steps, it has only declarations.
Diagram diagram_of(Arena *arena, const QiecModule *module, bool with_steps);

// diagram_text.c

void diagram_write_mermaid(Buffer *out, const Diagram *diagram);
void diagram_write_dot(Buffer *out, const Diagram *diagram);
// A new reference.
json_t *diagram_to_json(const Diagram *diagram);
