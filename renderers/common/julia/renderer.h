// What the targets written in Julia share: all of an output but its sites. Models are in loop form
// and count from 1, and an array is a comprehension:
//
//     mu[n] = a[g[n]] + sum(k: x[n, k])      mu = [a[g_index[n]] + sum(x[n, :]) for n in 1:5]
#pragma once

#include "ir/range.h"
#include "renderers/common/scalar.h"
#include "renderers/common/writer.h"
#include "renderers/draws.h"
#include "renderers/probe.h"

typedef struct JuliaRenderer JuliaRenderer;

typedef struct {
    const char *name, *keywords; // as family_is takes them
    const char *pattern;         // for code_fill, over the family's arguments
    // Whether it is right at every point, and throws for a parameter that is not allowed. If not,
    // it serves only at sites that are shown to stay clear of all edges.
    bool is_total;
    // Whether its gradient overflows far in a tail, where data or a small scale can put the point.
    // If so, it serves only for a latent whose arguments are constants.
    bool overflows;
    // Whether it gives NaN for a first argument of 0, which rounding alone may reach.
    bool fails_at_zero;
} JuliaFamily;

typedef struct {
    const JuliaFamily *families; // ends with a row that has no name
    const char *imports;
    const char *prelude; // may use the helpers of prelude.jl here
    // Whether to write for speed, with `@.` and without boxed variables. That is of no use where
    // each entry of a site has an address of its own.
    bool is_vectorised;
    // Whether a site in a scan is drawn into one array, whose leading subscripts are the visits.
    bool draws_into_arrays;
    const char *saving; // the operator that assigns a saved let
    // The log density at a point, of a law from julia_law.
    Code (*density)(Arena *arena, Code law, Code point);
    // Makes a distribution from the two functions that have just been written.
    void (*write_law)(JuliaRenderer *renderer, const IrDefinedLaw *law);
    // An IR_SAMPLE, IR_OBSERVE or IR_SCORE.
    void (*write_site)(JuliaRenderer *renderer, const IrStatement *site);
    // All that follows the input checks.
    void (*write_model)(JuliaRenderer *renderer);
} JuliaDialect;

// What is known of one variable.
typedef struct {
    bool is_rebound;  // assigned more than once, so that Julia boxes it if a closure captures it
    bool is_captured; // by a closure of the statement that is being printed
    bool is_saved;
    // If it is a part of the array that a scan draws into: that site, and the subscripts that come
    // before its own, which may be none.
    const IrVariable *array;
    IrIndices visits;
    // Of an input: the first site that observes all of it, and how many reads of it there are.
    const IrStatement *observed_at;
    bool is_optional;                    // nothing else reads it
    bool excludes_lower, excludes_upper; // some native density is wrong at that end of its support
} JuliaVariable;

typedef VECTOR(const IrVariable *) JuliaVariables;

// For the model, for one of its functions, or for one of a defined law's.
struct JuliaRenderer {
    ScalarPrinter printer;
    Arena *arena;
    const IrModel *model;
    const JuliaDialect *dialect;
    Writer *writer;
    IrRanges ranges;
    JuliaVariable *variables;  // by id
    JuliaVariables parameters; // the model's inputs by name, and then its extents
    bool is_sampler;           // its samples are noise, not sites
    IrIndices visits;          // of the scans around the statement at hand
    size_t closure_depth;
    JuliaVariables captured; // those that are rebound
    IrIndices broadcast;     // while the operand of `@.` is printed, the indices that it stands for
};

// module.c: the frame of an output.

Draws julia_render(Buffer *out, const IrModel *model, const JuliaDialect *dialect);
JuliaRenderer julia_renderer(Writer *writer, const IrModel *model, const JuliaDialect *dialect);
// Julia's keywords, and what the shared code names.
bool julia_is_reserved(const char *name);
// Users' text stays text in both of these, whatever it holds.
Code julia_string(Arena *arena, const char *text);
Code julia_symbol(Arena *arena, const char *text);
const char *julia_type(QiecElement element);
// The doc comments of the program and of its axes.
void julia_write_docs(JuliaRenderer *renderer);

// spellings.c

extern const ScalarOperation JULIA_OPERATIONS[PRIMITIVE_COUNT];
bool julia_has_primitive(Primitive primitive);
ScalarHook julia_special;

// expressions.c

extern const ScalarSpellings JULIA_SPELLINGS;
Code julia_print(JuliaRenderer *renderer, const IrExpression *expression);
// `x[i, :]`, with a subscript for each of the variable's axes.
Code julia_subscripted(JuliaRenderer *renderer, const IrVariable *variable, const Code *subscripts);
Code julia_whole(JuliaRenderer *renderer, const IrVariable *variable);
// `5, K`.
const char *julia_extents(JuliaRenderer *renderer, QiecShape shape);
// `i in 1:5, k in 1:K`.
const char *julia_loops(JuliaRenderer *renderer, IrIndices indices);
// What is printed between these two is repeated for each position of the indices: the first makes
// an array of it, and the second adds it up. With no indices, both give it back.
void julia_enter(JuliaRenderer *renderer, IrIndices indices);
Code julia_leave_array(JuliaRenderer *renderer, IrIndices indices, Code entry);
Code julia_leave_sum(JuliaRenderer *renderer, IrIndices indices, Code term);
// An array with an axis for each index. It may start with `@.`, so it must end its list.
Code julia_array(JuliaRenderer *renderer, IrIndices indices, const IrExpression *entry);
// Whether `@.` can compute the expression for all positions of the indices. True for NULL.
bool julia_can_broadcast(const IrExpression *expression, IrIndices indices);

// statements.c

// Writes `start` and the value, which it frees from any boxed variables that its closures capture.
void julia_write_value(JuliaRenderer *renderer, const char *start, Code value);
// The same within a line.
Code julia_unboxed(JuliaRenderer *renderer, Code value);
// What an IR_CALL gives its variable.
Code julia_call(JuliaRenderer *renderer, const IrStatement *call);
// A saved let is assigned as the dialect saves, once the value `is_final`.
void julia_assign(JuliaRenderer *renderer, const IrVariable *variable, Code value, bool is_final);
void julia_write_block(JuliaRenderer *renderer, const IrBlock *block);
// The model's statements, and those at its end that only `generate` needs. Those draw from `rng`.
typedef struct {
    IrBlock density, generated;
} JuliaBody;

JuliaBody julia_split_body(const JuliaRenderer *renderer);
// The model's one result, a tuple of them, or `nothing`.
Code julia_results(JuliaRenderer *renderer);
// What an IR_SCORE or IR_OBSERVE adds to the log joint.
Code julia_weight(JuliaRenderer *renderer, const IrStatement *statement);

// folds.c

// Writes the array that a site is drawn into, part by part.
void julia_declare_site(JuliaRenderer *renderer, const IrVariable *site, QiecShape shape);
void julia_write_fold(JuliaRenderer *renderer, const IrStatement *fold);
void julia_write_keep(JuliaRenderer *renderer, const IrStatement *keep);

// functions.c

void julia_write_functions(JuliaRenderer *outer);

// laws.c

bool julia_has_family(const JuliaFamily *families, const Family *family, IrMeasure measure);
bool julia_has_draw(const Family *family);
bool julia_has_site(const JuliaFamily *families, const IrStatement *site, const IrRanges *ranges);
// `Name` in the distribution `QvrName` and its functions, `qvr_Name_density` and `qvr_Name_draw`.
const char *julia_law_name(Arena *arena, const IrDefinedLaw *law);
// The call that makes a distribution. `defined` is NULL for a native one.
Code julia_law(JuliaRenderer *renderer, const IrExpression *law, const IrDefinedLaw *defined);
// Draws the noise of a sampler, at one position.
Code julia_noise(JuliaRenderer *renderer, const IrStatement *noise);
// Whether that end of a family's support is a number, which it gives; or is absent.
bool julia_is_fixed_end(const char *formula, double *end);
// The extents and inputs of a function, with commas between them.
const char *julia_function_parameters(Arena *arena, const IrModel *function);
void julia_write_laws(JuliaRenderer *renderer);

// inputs.c

// Whether an input may be `missing`, to be drawn at the one site that reads it.
bool julia_is_optional(const JuliaRenderer *renderer, const IrVariable *input);
// `x, y, Row`, from `start` up to but without `end`, and with `suffix` after each extent.
const char *julia_parameters(JuliaRenderer *renderer, size_t start, size_t end, const char *suffix);
// Finds the parameters, and writes `qvr_inputs`, which checks them and gives them back in a tuple.
void julia_write_inputs(JuliaRenderer *renderer);
// Writes a method of `function` that takes the parameters as keywords and gives `value`.
void julia_write_keywords(JuliaRenderer *renderer, const char *function, const char *value);

// tools.c

extern const Tool JULIA_TOOL;
extern const Checker JULIA_CHECKER;
// The job as probing.jl reads it.
const char *julia_describe(Arena *arena, const ProbeJob *job);
