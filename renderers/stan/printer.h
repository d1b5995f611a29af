// The state that the parts of the Stan renderer share.
//
// The IR gives one scalar expression for each entry of a variable. To vectorise, the renderer
// *sweeps* some of the indices: it prints the expression once for all their positions, as a vector
// or a matrix. Where Stan has no such form the attempt fails, having written nothing, and the
// caller tries fewer indices. With none swept, printing always succeeds.
#pragma once

#include "base/diagnostic.h"
#include "ir/expression.h"
#include "ir/prepare.h"
#include "renderers/common/code.h"
#include "renderers/common/names.h"
#include "renderers/common/slice.h"
#include "renderers/common/writer.h"
#include "renderers/draws.h"
#include "renderers/probe.h"

// How a variable is held.
typedef struct {
    const char *name;
    // How many of its last axes form a vector or a matrix. Those before them form an array.
    size_t dense_rank;
    bool is_inlined; // its value is written into the one transform that reads it, or not needed
    size_t read_count;
    bool is_output; // it is returned or saved
    bool is_joined; // it is only a part of `log_lik`, and so stays out of the draws
} Storage;

// `place = value`, for each position of the indices.
typedef struct {
    const IrExpression *place; // an IR_READ
    const IrExpression *value;
    IrIndices indices;
    bool declares; // the variable, first or on the same line
    bool adds;     // with `+=`
} Assignment;

typedef struct {
    Arena *arena;
    const IrModel *model;
    Diagnostics *diagnostics;
    IrRanges ranges;
    Slicer slicer;

    VECTOR(Storage) storage; // by variable id; the renderer's own variables follow the model's
    Names names;
    VECTOR(Assignment) copies; // of class codes, to be made in `transformed data`
    Texts constants;           // more lines for the end of that block
    size_t bound_cost;         // the size of the functions written for bounds

    Writer *writer;
    Span span;                 // of what is being written, for refusals
    bool follows_doc;          // the last thing introduced had a doc comment
    bool only_data;            // the block being written cannot read a parameter
    bool sums_paths;           // it is in a marginal scan, where a class may be out of reach
    bool outputs_are_declared; // ahead of the statements that compute them
} Printer;

// The indices being swept, innermost first. NULL sweeps none, and lets printing write the lines
// that an expression needs before it. One without an index forbids that, and sweeps nothing more.
typedef struct Sweep {
    const IrIndex *index;
    const struct Sweep *outer;
} Sweep;

// Stan text, and its type: a scalar, a vector (`rows`), a row vector (`columns`) or a matrix.
typedef struct {
    Code code; // without text if the attempt failed
    const IrIndex *rows, *columns;
    // It is an array along `rows` instead: of ints, of arrays of ints, or of vectors.
    bool is_array;
    bool is_int;     // to Stan, which goes on taking an Int that was made Real for an int
    bool is_product; // of two matrices, or entrywise in one: a loop would lose much of its speed
} Term;

// A scalar real.
static inline Term term_of(Code code) {
    return (Term){.code = code};
}

static inline bool term_failed(Term term) {
    return term.code.text == NULL;
}

static inline bool term_is_scalar(Term term) {
    return term.rows == NULL && term.columns == NULL;
}

static inline bool term_is_matrix(Term term) {
    return term.rows != NULL && term.columns != NULL;
}

// The index of a term that has just one.
static inline const IrIndex *term_index(Term term) {
    return term.rows != NULL ? term.rows : term.columns;
}

#define TERM_FAILED ((Term){0})

// storage.c: names and types.

void stan_plan_storage(Printer *printer);
// Once the outputs are known.
void stan_plan_inlining(Printer *printer);
Storage *stan_storage(const Printer *printer, const IrVariable *variable);
// Whether it has the type that its element and shape alone would give it.
bool stan_is_held_as_usual(const Printer *printer, const IrVariable *variable);
// Whether it moves the rows of a vector or a matrix on by one, and so needs no subscripts.
bool stan_appends_rows(const Printer *printer, const IrStatement *statement);
// The stem, or the stem and a number if that is taken.
const char *stan_fresh_name(Printer *printer, const char *stem);
const IrVariable *stan_new_variable(Printer *printer, const char *stem, QiecElement element,
                                    QiecShape shape);
// The variable at these indices, and at new ones for its other axes, as an IR_ARRAY over those.
const IrExpression *stan_rest_of(Printer *printer, const IrVariable *variable, IrIndices leading);
Code stan_extent(Printer *printer, const QiecAxis *axis);
// `array[3] vector<lower=0.0>[2] x`. `bounds` is "" or has its angle brackets.
const char *stan_declaration(Printer *printer, const IrVariable *variable, SupportKind kind,
                             const char *bounds);
// `array[] vector`, as a function takes or returns it.
const char *stan_unsized_type(Printer *printer, const IrVariable *variable);
// That and its name.
Code stan_parameter(Printer *printer, const IrVariable *variable);

// term.c: from one shape to another. Each gives a failure for a failure.

const Sweep *stan_sweep(Printer *printer, IrIndices indices, const Sweep *outer);
bool stan_sweeps(const Sweep *sweep, const IrIndex *index);
// With an array turned into a vector or a matrix.
Term stan_dense(Printer *printer, Term term);
// As a vector, row vector or matrix along exactly these, by transposing and repeating it.
Term stan_orient(Printer *printer, Term term, const IrIndex *rows, const IrIndex *columns);
// With the very type of `like`, so that it can be assigned to it.
Term stan_conform(Printer *printer, Term term, Term like);

// expression.c, read.c, reduce.c and law.c: expressions.

bool stan_has_entrywise(Primitive primitive);
Term stan_term(Printer *printer, const IrExpression *expression, const Sweep *sweep);
Term stan_multiply(Printer *printer, Term left, Term right);
Term stan_read(Printer *printer, const IrExpression *read, const Sweep *sweep);
// An IR_ARRAY as a vector, an array of ints or a matrix; any other expression as stan_term has it.
Term stan_whole(Printer *printer, const IrExpression *expression, const Sweep *sweep);
Term stan_reduce(Printer *printer, const IrExpression *reduction, const Sweep *sweep);

// What a density must do at a point outside its support.
typedef enum {
    OUTSIDE_IMPOSSIBLE, // a latent, which its declaration keeps inside
    OUTSIDE_REJECTS,    // it is added to the target, so an error does as well as minus infinity
    OUTSIDE_MATTERS,    // give minus infinity, for the rest of the expression to use
} Outside;

// Whether each scalar that might be zero is not, and each vector of weights sums to 1.
bool stan_arguments_suit_call(const Printer *printer, const IrExpression *law);
// An attempt at the sum of `body` over one or two indices, for the target. It is a sum of sums
// where that spares Stan a vector.
Term stan_total(Printer *printer, IrIndices over, const IrExpression *body, Outside outside);
// An IR_MEASURE at each swept position.
Term stan_density(Printer *printer, const IrExpression *measure, Outside outside,
                  const Sweep *sweep);
// An attempt at the sum of an IR_MEASURE over one or two indices, in one call.
Term stan_total_density(Printer *printer, IrIndices over, const IrExpression *measure,
                        Outside outside);

// Whether an observation's IR_MEASURE needs no more than a call of its family's function.
bool stan_is_plain_call(Printer *printer, const IrExpression *measure);
// The class codes of a point, counted from 1 in `transformed data`, as an array has no arithmetic.
Code stan_classes_from_one(Printer *printer, const IrExpression *point, IrIndices over);

// regression.c: the GLM functions.

const IrRegression *stan_regression(const Family *family);
// Adds an IR_OBSERVE, whose density is `measure`, to the target; or writes nothing and gives false.
bool stan_write_regression(Printer *printer, const IrStatement *site, const IrExpression *measure);

// statement.c and definition.c: statements.

bool stan_has_transform(Primitive primitive);
void stan_open_loop(Printer *printer, const char *index, const QiecAxis *axis);
void stan_open_loops(Printer *printer, IrIndices indices);
void stan_close_loops(Printer *printer, size_t count);

void stan_declare(Printer *printer, const IrVariable *variable);
void stan_assign(Printer *printer, Assignment assignment);
void stan_write_whole(Printer *printer, const IrVariable *variable, bool declares, Code value);
// Writes a new variable that holds an IR_ARRAY or a scalar, and gives its name.
Term stan_hold(Printer *printer, const char *stem, const IrExpression *value);
void stan_add_to_target(Printer *printer, IrIndices indices, const IrExpression *value,
                        Outside outside);
// Writes an IR_SAMPLE, IR_OBSERVE or IR_SCORE as additions to the target.
void stan_write_density(Printer *printer, const IrStatement *statement);
// Writes any other but a branch. `declares` is false if its variable is declared already.
void stan_write_definition(Printer *printer, const IrStatement *statement, bool declares);
// Sets the place for refusals, and writes any doc comment, with blank lines to show what it covers.
void stan_introduce(Printer *printer, Span span, const char *doc);

// draw.c: IR_DRAW.

bool stan_has_draw(const Family *family);
void stan_write_draw(Printer *printer, const IrStatement *draw, bool declares);

// log_lik.c: one vector of all pointwise terms, unless the model has made that itself.

bool stan_needs_join(const Printer *printer);
void stan_mark_joined(Printer *printer);
// It also asks the slicer for the parts.
void stan_declare_log_lik(Printer *printer);
void stan_fill_log_lik(Printer *printer);

// function.c: the model's functions.

bool stan_is_reserved_function(const char *name);
void stan_write_call(Printer *printer, const IrStatement *call, bool declares);
void stan_write_functions(Printer *printer);

// bound.c: declarations with constraints.

void stan_declare_input(Printer *printer, const IrInput *input);
// A bound that no expression can give becomes a function, which is written to `functions`.
void stan_declare_parameter(Printer *printer, const IrStatement *sample, Writer *functions);

// output.c: what the draws hold beside the parameters.

typedef struct {
    const IrVariable *source;
    const char *name;
    bool is_copy; // else the source itself is computed under that name
} Output;

typedef VECTOR(Output) Outputs;

// It may rename variables, so it comes before anything is written.
Outputs stan_plan_outputs(Printer *printer);
// The columns of a fit, and the observations that they are compared with.
Draws stan_list_draws(Printer *printer, const Outputs *outputs);
// It may rename variables, so it comes after every other block that reads a let.
void stan_write_outputs(Printer *printer, const Outputs *outputs);

// helper.c, reserved.c and program.c.

bool stan_is_helper(const char *name);
// Writes the helper functions that some line of the texts calls.
void stan_write_helpers(Writer *writer, const char *const *texts, size_t count);
bool stan_is_reserved(const char *name);
// Refuses what is being written, as `qiec:capability:<feature>:<entry>`.
void stan_refuse(Printer *printer, const char *feature, const char *format, ...) PRINTF_LIKE(3, 4);
Draws stan_render(Buffer *out, const IrModel *model, Diagnostics *diagnostics);

// tools.c

extern const Checker STAN_CHECKER;
extern const Probe STAN_PROBE;
