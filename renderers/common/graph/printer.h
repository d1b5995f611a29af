// What the parts of the graph renderer share.
//
// Printing an expression may define further nodes. They are written at once, inside the loops that
// are entered and with a subscript for each, and so come before the line that reads them.
#pragma once

#include "renderers/common/graph/graph.h"
#include "renderers/common/names.h"
#include "renderers/common/writer.h"

// An array of nodes, with the subscripts that come before and after those of interest, or NULL.
typedef struct {
    const char *name, *leading, *trailing;
} GraphNode;

// What a value may come to, for all that is known of what it was computed from.
typedef struct {
    bool is_unbounded;      // it may hold a stand-in for infinity
    const QiecAxis *summed; // the longest axis that was summed over, or NULL
    bool sums_paths;        // it comes from a marginal scan
} GraphTraits;

typedef struct {
    GraphNode node; // where its entries are now; see folds.c
    GraphTraits traits;
    bool is_folded, is_saved;
} GraphStorage;

typedef struct {
    const char *index, *range;
    bool is_recurrence; // a turn may read the one before
    bool is_in_fold;    // or is one
    // Inside a fold: where each loop that stands directly in this one starts in the text.
    VECTOR(size_t) inner;
} GraphLoop;

// The arm of a choice that is being printed.
typedef struct GraphArm {
    const IrExpression *test;
    bool truth;
    const struct GraphArm *outer;
} GraphArm;

struct Graph {
    ScalarPrinter scalar; // its model is a copy, whose names are changed where they must be
    const GraphDialect *dialect;
    Arena *arena;
    Writer writer;
    IrRanges ranges; // see graph_ranges
    Names taken;
    Map inputs; // by their names in the source, which label their observations
    GraphStorage *storage;
    GraphNames *names;
    GraphConstants constants;
    double offset;       // what the weights have lost so far
    bool needs_infinity; // the node of that name

    // A loop that is left stays open until something else is written, so that the next statement
    // over the same axis can join it.
    VECTOR(GraphLoop) loops;
    size_t depth;      // how many of them are entered
    size_t fold_depth; // and how many of those are folds; see loops.c for what holds inside them
    bool may_join;     // until the next line
    bool is_wrapped;   // a loop of one turn is open, which holds only lines

    const char *subject; // of the statement at hand; starts the names of its further nodes
    GraphTraits traits;  // of all that it has read so far
    const GraphArm *arm;
    Span origin;
    Texts comments; // both wait for the next line
};

// nodes.c

// Gives the graph's model names that the dialect takes.
void graph_name_variables(Graph *graph, IrModel *model);
// A name made of the two, which nothing else has.
const char *graph_fresh_name(Graph *graph, const char *stem, const char *role);
// A new array with a subscript for each loop that is entered, named after the subject.
GraphNode graph_new_node(Graph *graph, const char *role);
// The same under a name that is chosen already.
GraphNode graph_node_here(Graph *graph, const char *name);
// The node with more leading subscripts.
GraphNode graph_within(Graph *graph, GraphNode node, const char *subscripts);
// The subscripts are separated by commas, or NULL.
Code graph_at(Graph *graph, GraphNode node, const char *subscripts);
GraphNode graph_variable(Graph *graph, const IrVariable *variable);
// Defines a new node, and gives a read of it.
Code graph_hold(Graph *graph, const char *role, Code value);
void graph_define(Graph *graph, Code node, Code value);
void graph_line(Graph *graph, const char *text);
void graph_comment(Graph *graph, const char *text);
// Writes the comments that wait for a line.
void graph_start_line(Graph *graph);

// `i + 1`.
const char *graph_next(Graph *graph, const char *index);
// The position after the last of the axis.
const char *graph_end(Graph *graph, const QiecAxis *axis);
// `1:N`.
const char *graph_range(Graph *graph, const QiecAxis *axis);
const char *graph_ranges_of(Graph *graph, QiecShape shape);

// loops.c

// These enter loops, and give their indices as subscripts. Only the turns of a range or a fold may
// read earlier ones.
const char *graph_enter_range(Graph *graph, const char *range);
const char *graph_enter_shape(Graph *graph, QiecShape shape);
const char *graph_enter(Graph *graph, IrIndices indices);
const char *graph_enter_fold(Graph *graph, const IrStatement *fold);
void graph_leave_fold(Graph *graph);
void graph_leave(Graph *graph, size_t count);
// Closes the loops that have been left.
void graph_settle(Graph *graph);
// Comes before each line that is no loop's own.
void graph_prepare_line(Graph *graph);

// expression.c

extern const ScalarSpellings GRAPH_SPELLINGS;

Code graph_print(Graph *graph, const IrExpression *expression);
Code graph_number(Graph *graph, double number);
Code graph_apply(Graph *graph, Primitive primitive, bool on_reals, const Code *operands);
// No primitive takes more than three.
#define GRAPH_APPLY(graph, primitive, ...)                                                         \
    graph_apply(graph, PRIMITIVE_##primitive, true, (const Code[3]){__VA_ARGS__})
// The code itself if it is short enough to be written twice; otherwise a node that holds it.
Code graph_repeatable(Graph *graph, Code code);
// What can be a distribution's parameter: in the classic dialect, a node or a number.
Code graph_parameter(Graph *graph, const char *role, Code value);
bool graph_is_plain(Code code);
// They are found when first needed, which in most models is never.
const IrRanges *graph_ranges(Graph *graph);
void graph_note_traits(Graph *graph, GraphTraits traits);

// arrays.c

void graph_define_over(Graph *graph, GraphNode node, IrIndices indices, const IrExpression *body);
// Nodes that hold the body at each position of the indices: a variable's own, if it reads one.
GraphNode graph_array(Graph *graph, const char *role, IrIndices indices, const IrExpression *body);
// The same over one index, as a whole vector.
Code graph_row(Graph *graph, IrIndices index, const IrExpression *body);
ScalarHook graph_reduce;
// An addition that is a step of the forward algorithm, in a shallower form; else a NULL text.
Code graph_forward_step(Graph *graph, const IrExpression *sum);

// transforms.c

// Each writes a statement whose indices have not been entered.
void graph_stack(Graph *graph, const IrStatement *statement);
void graph_transform(Graph *graph, const IrStatement *statement);

// folds.c

// Chooses the nodes of the variable that a statement is about to define.
void graph_place(Graph *graph, const IrVariable *variable);
// Whether the statement reads, of what a fold defines, only the entries at its own position.
bool graph_is_entrywise(Graph *graph, const IrStatement *statement);
void graph_copy(Graph *graph, GraphNode to, GraphNode from, QiecShape shape);
void graph_fold(Graph *graph, const IrStatement *fold);

// model.c

void graph_block(Graph *graph, const IrBlock *block);

// scatter.c

void graph_scatter(Graph *graph, const IrStatement *statement);

// sites.c

void graph_site(Graph *graph, const IrStatement *site);
ScalarHook graph_density;

// weights.c

void graph_score(Graph *graph, const IrStatement *score);
// Enters a loop for each of its axes, and gives their indices as subscripts.
const char *graph_enter_constant(Graph *graph, const GraphConstant *constant);

// checks.c

void graph_require_zero(Graph *graph, const GraphConstant *zero);
// Stops the model as it starts unless the test, which reads only data, holds.
void graph_require(Graph *graph, Code test);
void graph_check_input(Graph *graph, const IrInput *input);
void graph_check_extent(Graph *graph, const IrVariable *extent);

// natives.c

// How a parameter of ours becomes one of the runtime's.
typedef enum {
    AS_IT_IS,
    AS_PRECISION,
    AS_RECIPROCAL,
    AS_COMPLEMENT,
    AS_PROBABILITY, // from logits
    AS_SHARES,      // from weights; only the classic dialect needs them to sum to 1
    AS_INVERSE,
} GraphConversion;

typedef struct {
    const char *name, *keywords; // see native.h
    // Patterns for code_fill over the converted parameters; for the density, then the point.
    const char *law, *density;
    GraphConversion conversions[4];
    const char *bounds; // a pattern for the law's truncation, or NULL
    // Whether it serves for the site; NULL if it always does.
    bool (*serves)(const GraphDialect *dialect, const IrStatement *site, const IrRanges *ranges);
} GraphNative;

// NULL if there is none.
const GraphNative *graph_native(const Family *family);
