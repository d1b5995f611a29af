// Targets in the BUGS language, where a model is a graph: each node is defined once, by a
// distribution or an expression, and there are no functions, assignments or branches. So whatever
// a program would compute step by step becomes an array of nodes with an axis for the steps.
#pragma once

#include "ir/prepare.h"
#include "renderers/common/scalar.h"
#include "renderers/draws.h"
#include "renderers/probe.h"

typedef struct Graph Graph; // see printer.h

typedef struct {
    // Whether only the language of the OpenBUGS manual may be used. It has no `data` block, no
    // infinity, no densities as functions, and only nodes and numbers as parameters.
    bool is_classic;
    // By primitive, for the entrywise ones that the dialects do not spell alike.
    const ScalarOperation *operations;
    // Optional. It sees each operation first, and gives a NULL text to leave it to the tables.
    // `on_reals` is about the first operand.
    Code (*apply)(Graph *graph, Primitive primitive, bool on_reals, const Code *operands);
    // Optional: an equal application that the dialect can print.
    const IrExpression *(*restate)(Arena *arena, const IrExpression *application);
} GraphDialect;

// For profiles.
bool graph_has_primitive(const GraphDialect *dialect, Primitive primitive);
bool graph_has_density(const Family *family, IrMeasure measure);
bool graph_has_draw(const GraphDialect *dialect, const Family *family);
bool graph_has_site(const GraphDialect *dialect, const IrStatement *site, const IrRanges *ranges);

// An observed node that is no input, and that holds zeros or the classes of an input from 1.
typedef struct {
    const char *name;
    QiecShape shape;
    const char *classes; // the input's name, or NULL
    int64_t spare;       // entries that a vector has beyond its axis; never in the classic dialect
} GraphConstant;

typedef VECTOR(GraphConstant) GraphConstants;

typedef struct {
    const char *name; // NULL if the output never mentions the variable
    const char *code; // for a drawn class, the stochastic node, which counts from 1; else NULL
} GraphNames;

// What a caller of an output must know beyond the model.
typedef struct {
    const GraphNames *names; // by variable id
    GraphConstants zeros;    // those that must come with the data
    double offset;           // what the output adds to the log joint
} GraphInterface;

Draws graph_render(Buffer *out, const IrModel *model, const GraphDialect *dialect);
// It renders the model to find out.
GraphInterface graph_interface(Arena *arena, const IrModel *model, const GraphDialect *dialect);
// The names that it gives the variables, by id.
const char **graph_variable_names(Arena *arena, const IrModel *model, const GraphDialect *dialect);

// data.c

typedef enum {
    GRAPH_R_DUMP, // `x <- structure(c(...), .Dim = c(...))`, column by column
    GRAPH_LIST,   // `list(x = structure(.Data = c(...), .Dim = c(...)))`, row by row
} GraphFormat;

// The data file for an output: the job's extents and inputs, and the zeros that it needs.
const char *graph_data(Arena *arena, const GraphDialect *dialect, GraphFormat format,
                       const ProbeJob *job);
// The job as probe.cpp reads it.
const char *graph_describe(Arena *arena, const GraphDialect *dialect, GraphFormat format,
                           const ProbeJob *job);

// runtime.c: JAGS checks and runs both dialects.

extern const Tool JAGS_TOOL;
extern const char *const GRAPH_CHECKER_ARGUMENTS[];
extern const char EMBEDDED_COMMON_GRAPH_PROBE_CPP[];

#define GRAPH_CHECKER                                                                              \
    .tool = &JAGS_TOOL, .interpreter = "/bin/sh", .arguments = GRAPH_CHECKER_ARGUMENTS,            \
    .files_per_start = 100, .read = checker_read_lines
#define GRAPH_PROBE                                                                                \
    .runtime = &JAGS_TOOL, .interpreter = "/bin/sh", .script = EMBEDDED_COMMON_GRAPH_PROBE_CPP,    \
    .jobs_per_start = 200, .job_bytes = 20000, .takes_every_extent = true, .draws = true
