// What the targets written in Python share. An output is one module with one function, in array
// form: module.c writes its frame, inputs.c its signature and checks, statements.c and loops.c its
// body, and families.c its distributions. A target gives a dialect: tables, a prelude and hooks.
#pragma once

#include "base/map.h"
#include "renderers/checker.h"
#include "renderers/common/array.h"
#include "renderers/common/python.h"
#include "renderers/draws.h"

typedef struct PythonRenderer PythonRenderer;

// The patterns take the family's arguments in order, and then the size of its first event axis.
typedef struct {
    const char *name, *keywords; // see native.h
    const char *plain;
    // For when an argument may lie on the edge of its constraint, or weights may not sum to 1,
    // if `plain` then goes wrong in value or in gradient.
    const char *exact;
    // `plain` also goes wrong for a tiny or huge positive argument, and a probability near an edge.
    bool is_fragile;
    bool knows_upper_bound; // it scores minus infinity above its support by itself
} PythonFamily;

// The strings are patterns for code_fill, whose arguments the comments list.
typedef struct {
    // See python.h. It must define `_input` and `_require`, and may use what prelude.py defines.
    const char *prelude;
    const ArraySpellings *spellings;
    const char *function_name;
    const char *decorator; // a line above the function, or NULL
    // Every input is `=None`, in the model's order. Otherwise only observations are, and come last.
    bool all_inputs_optional;
    // The name of a function that is called as `jax.lax.scan` is, or NULL for a `for` loop; and of
    // one whose step may have sites.
    const char *scan, *scan_with_sites;
    // Start, transition, emission: the total of a ForwardAlgorithm. NULL if its loop will do.
    const char *forward;
    // A function and its arguments as a list, the type and the shape of its result: a call from the
    // model.
    const char *call;
    // Scalar that a function takes or gives, and that may be a Python number: as a tensor. NULL if
    // either will do.
    const char *passed;
    const char *condition;         // Bool: as Python's `if` takes it
    const char *calling_decorator; // a line above a model that has functions, or NULL

    const PythonFamily *families;
    size_t family_count;
    const char *positive;        // argument: NaN unless it is above 0. NULL if that is needless
    const char *bool_point;      // value: as the library's laws take it. NULL if that is as it is
    const char *density;         // law, point
    const char *guarded_density; // law, point, test: minus infinity where the test fails
    // By SupportKind, for those with event axes. Array, total: whether each event is inside.
    const char *const *row_tests;

    // Optional. They write what comes after the inputs' checks, and what ends the function.
    // Without the second, that is python_write_return.
    void (*open_body)(PythonRenderer *renderer);
    void (*close_body)(PythonRenderer *renderer);
    // Optional. It is called before each statement of the model, and with NULL after the last.
    void (*enter)(PythonRenderer *renderer, const IrStatement *statement);
    // The statement's indices are bound, and its comment is written.
    void (*write_sample)(PythonRenderer *renderer, const IrStatement *site);
    void (*write_observation)(PythonRenderer *renderer, const IrStatement *site);
    // The terms may lack some of the score's indices: see array_spread.
    void (*write_score)(PythonRenderer *renderer, const IrStatement *score, ArrayCode terms);
    // Optional. What to assign to a returned or saved variable, so that it goes into the draws.
    Code (*keep)(PythonRenderer *renderer, const IrVariable *variable, Code value);

    // An array of draws for an IR_SAMPLE in a law's `draw`. `law` is from python_site_law, and may
    // lack some dimensions of the site's indices.
    Code (*noise)(PythonRenderer *renderer, const IrStatement *site, Code law);
    bool noise_reads_counter; // of the scan that it is in
} PythonDialect;

struct PythonRenderer {
    ArrayPrinter printer; // first, so that a hook of the spellings can find the rest
    Arena *arena;
    const PythonDialect *dialect;
    const IrModel *model;
    bool is_inner; // the model is a function of the entry, or of a defined law
    Writer *writer;
    // By variable id: for an observation that may be left out, the statement that then draws it.
    const IrStatement **drawn_by;
    bool *is_kept;       // by variable id: returned or saved
    bool *is_read_later; // by variable id: something other than `drawn_by` needs it
    // By variable id: the innermost loop that defines it, among those that have been entered.
    const IrStatement **defined_in;
    IrIndices counters; // of the loops around the statement at hand
    Map trace_names;    // of sites, and all that python_new_trace_name has given
    Draws draws;
    void *state; // the target's own
};

// module.c

Draws python_render(Buffer *out, const PythonDialect *dialect, void *state, const IrModel *model);
// For IrProfile.is_reserved. `names` are those that the target's own code reads, between spaces.
bool python_is_reserved(const PythonDialect *dialect, const char *names, const char *name);
// Writes `def name(first, extents..., inputs...)` for a function of the model or a defined law, at
// the writer's depth. `first` may be empty.
void python_write_function(PythonRenderer *outer, const IrModel *function, const char *name,
                           const char *first);

// The standard modules that an output must not hide, for Target.reserved_stems.
#define PYTHON_RESERVED_STEMS                                                                      \
    PYTHON_KEYWORDS " abc ast collections copy dataclasses enum functools inspect io itertools "   \
                    "json logging math numbers numpy operator os pickle queue random re scipy "    \
                    "select signal statistics string sys time token tqdm types typing warnings"

// checker.c

extern const Tool PYTHON_TOOL;
extern const Checker PYTHON_CHECKER;

// functions.c

// What an IR_CALL assigns to its variable.
Code python_call(PythonRenderer *renderer, const IrStatement *call);
// Writes a function's body, or an arm of a branch.
void python_write_returning(PythonRenderer *renderer, IrBlock block);

// inputs.c

// `bool`, `int` or `float`.
const char *python_type(QiecElement element);
void python_open_model(PythonRenderer *renderer);
void python_write_inputs(PythonRenderer *renderer);
// For a library that takes any value for a latent: old draws must have the sizes of the new data.
void python_write_size_check(PythonRenderer *renderer, const IrStatement *site);

// loops.c

void python_write_loop(PythonRenderer *renderer, const IrStatement *fold);

// observations.c

// Whether it is an IR_OBSERVE under a path, so that one law holds all of its entries.
bool python_is_joint(const IrStatement *statement);
// Whether the terms of such a site are not for its rows, but for groups of them.
bool python_has_grouped_terms(const IrStatement *site);
// The input that an IR_OBSERVE may draw, if later code or its support test reads that; else NULL.
const IrVariable *python_assigned_input(const PythonRenderer *renderer, const IrStatement *site,
                                        Code support_test);
// Fills in `drawn_by` and `is_read_later`, and narrows the ranges of observations.
void python_study_observations(PythonRenderer *renderer);

// statements.c

const char *python_name(const PythonRenderer *renderer, const IrVariable *variable);
// What a returned or saved variable would be called in the draws.
const char *python_kept_name(const PythonRenderer *renderer, const IrVariable *variable);
// A string literal that names nothing else in the trace: `wanted`, or that with the suffix.
Code python_new_trace_name(PythonRenderer *renderer, const char *wanted, const char *suffix);
// The same for a returned or saved variable, which it lists among the draws.
Code python_new_kept_name(PythonRenderer *renderer, const IrVariable *variable, const char *wanted);
// An expression, arranged to broadcast against the frame.
Code python_aligned(PythonRenderer *renderer, const IrExpression *expression, IrIndices frame);
// Puts the value that a variable has by now into the draws, if it is returned or saved.
void python_write_kept(PythonRenderer *renderer, const IrVariable *variable);
void python_write_block(PythonRenderer *renderer, const IrBlock *block);
void python_write_return(PythonRenderer *renderer);

// families.c

// NULL if the dialect lacks it.
const PythonFamily *python_family(const PythonDialect *dialect, const Family *family);
// The arguments of a site's law, aligned with its indices. After them comes an observation's
// value, which has all of its dimensions.
Code *python_site_operands(PythonRenderer *renderer, const IrStatement *site);
// The axes of one draw from a site's law.
QiecShape python_site_event(Arena *arena, const IrStatement *site);
// Those of its indices, and then those.
QiecShape python_site_shape(Arena *arena, const IrStatement *site);
// The distribution of a site whose family is native.
Code python_site_law(PythonRenderer *renderer, const IrStatement *site, const Code *operands);
// A value of the law's element, as the library's laws take it.
Code python_point(PythonRenderer *renderer, const IrExpression *law, Code value);
// Tests that an observation is in its law's support. The text is NULL if that needs no test, or if
// a defined law makes it.
Code python_site_support_test(PythonRenderer *renderer, const IrStatement *site,
                              const Code *operands);
// For ArraySpellings.measure.
Code python_measure(ArrayPrinter *printer, const IrExpression *measure, Code *operands,
                    IrIndices frame);
