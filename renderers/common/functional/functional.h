// Loop form without mutation, for languages whose arrays are nested lists and whose loops are
// functions. Every definition is one expression:
//
//     mu[n] = alpha[group[n]]          var mu = mapN(function(n) { return alpha[group[n]]; }, N);
//
// An output's helpers start with `qvr`, and any other name that is made up here holds a `$`, so
// neither can be a variable's. The model must count from 0.
#pragma once

#include "base/diagnostic.h"
#include "ir/range.h"
#include "renderers/common/extents.h"
#include "renderers/common/prelude.h"
#include "renderers/common/scalar.h"
#include "renderers/common/writer.h"
#include "renderers/probe.h"

typedef struct FunctionalPrinter FunctionalPrinter;

// What the value of a fold is.
typedef enum {
    GIVES_LAST_STATE,
    GIVES_STATES,  // the list of the state after each turn
    GIVES_RECORDS, // for each turn, a list of the state after it and of what else is kept
} FunctionalYield;

typedef struct {
    Code name, first, state; // of its value, of the first state, and of the state in its body
    const IrIndex *index;
    FunctionalYield yield;
} FunctionalFold;

// The strings are patterns for code_fill, whose arguments the comments list.
typedef struct {
    const char *name; // for messages only
    // Among its operations, a reduction takes a list, a transform takes its values, and concat
    // takes them as items.
    ScalarSpellings scalar;
    const char *separator; // between items
    const char *list;      // items
    const char *empty_list;
    const char *item;         // list, subscript
    const char *checked_item; // the same; fails if it is out of range
    const char *dot;          // list, list
    const char *scatter;      // number of groups, keys, values
    const char *definition;   // name, value
    const char *last;         // list
    const char *column;       // list of lists, subscript; gives that item of each
    const char *fold_result;  // what a turn gives
    const char *fold_close;   // a last line, or NULL
    const char *call;         // function, items
    const char *bare_call;    // function
    // Whether a statement may define a variable after one that only adds to the log joint.
    bool mixes_weights;

    const char *length;  // list
    const char *size;    // array, axis counted back from 1; gives nothing if it has no such axis
    const char *reach;   // list of index maps; gives one more than their largest entry
    const char *extent;  // name as a string, the size given, the size found
    const char *nothing; // stands for a size or a bound that is absent
    const char *per_row; // array, shape
    const char *input;   // as items: name and array, shape, type, lower and upper bound
    bool has_optional_parameters;

    // Optional. It comes before the body of each loop is printed, and of each fold.
    void (*enter_loop)(FunctionalPrinter *printer, const IrIndex *index, bool draws);
    // The list of the body's values. One that draws must run in the order of its index.
    Code (*leave_loop)(FunctionalPrinter *printer, const IrIndex *index, Code body);
    // The line that opens a fold. It is asked for once the body has been printed.
    Code (*leave_fold)(FunctionalPrinter *printer, FunctionalFold fold);
    // What an IR_SAMPLE or IR_DRAW draws at one position of its indices.
    Code (*draw)(FunctionalPrinter *printer, const IrStatement *site);
    // The line for an IR_OBSERVE or an IR_SCORE.
    Code (*weigh)(FunctionalPrinter *printer, const IrStatement *statement);
    // Breaks a line that is longer than the width.
    const char *(*break_line)(Arena *arena, const char *line, size_t width);
} FunctionalSpellings;

// A renderer with state of its own has this as its first member.
struct FunctionalPrinter {
    ScalarPrinter scalar;
    const FunctionalSpellings *spellings;
    IrRanges ranges;
    Writer writer;
};

// values.c

// Its writer goes to a buffer of its own.
FunctionalPrinter functional_printer(Arena *arena, const IrModel *model,
                                     const FunctionalSpellings *spellings, const char *comment);
// Like scalar_print, but without the tests that a lazy choice has decided.
Code functional_print(FunctionalPrinter *printer, const IrExpression *expression);
Code *functional_print_each(FunctionalPrinter *printer, IrExpressions expressions);
// The items, with the separator between them.
Code functional_items(FunctionalPrinter *printer, const Code *items, size_t count);
Code functional_list(FunctionalPrinter *printer, const Code *items, size_t count);
// These two go around the printing of a body, and give its values as nested lists.
void functional_enter(FunctionalPrinter *printer, IrIndices indices, bool draws);
Code functional_leave(FunctionalPrinter *printer, IrIndices indices, Code body);
// What an IR_DEFINE, IR_STACK, IR_TRANSFORM, IR_SCATTER, IR_CALL, IR_SAMPLE or IR_DRAW gives its
// variable.
Code functional_value(FunctionalPrinter *printer, const IrStatement *statement);
// The item of a list that one subscript of an IR_READ picks.
Code functional_item(FunctionalPrinter *printer, Code list, const IrExpression *read, size_t axis);
// Hooks for ScalarSpellings.
Code functional_array(ScalarPrinter *printer, const IrExpression *array);
Code functional_reduce(ScalarPrinter *printer, const IrExpression *reduction);

// statements.c

// These languages hold an integer in a double.
void functional_refuse_long_integers(const FunctionalPrinter *printer, Diagnostics *diagnostics);
// Writes a line, broken where it is too long.
void functional_write(FunctionalPrinter *printer, Code line);
// For breaking lines: the place after a character, or after the bracket that closes it.
const char *functional_skip(const char *at);
void functional_define(FunctionalPrinter *printer, Code name, Code value);
// Writes a block that holds no branch.
void functional_write_block(FunctionalPrinter *printer, const IrBlock *block);
// The extents and inputs of one of the model's functions, as items.
Code functional_function_parameters(FunctionalPrinter *printer);
// Writes the model's observations and scores, which its block leaves out unless `mixes_weights`.
void functional_write_weights(FunctionalPrinter *printer);
// The value to return: the results, and then the saved lets.
Code functional_results(FunctionalPrinter *printer);
// The whole output: a heading, the helpers that it needs, and all that has been written.
void functional_finish(FunctionalPrinter *printer, Buffer *out, Prelude prelude);

// folds.c

// `first` names the state that it starts from.
void functional_write_fold(FunctionalPrinter *printer, const IrStatement *fold, Code first);

// inputs.c

typedef struct {
    const IrVariable *variable;
    Code value;
} FunctionalBinding;

typedef VECTOR(FunctionalBinding) FunctionalBindings;

// Whether the inputs' shapes may not show the extent, so that it is a parameter too.
bool functional_takes_extent(const ExtentIndex *index, const IrExtent *extent);
// The inputs, and then those extents, as items.
Code functional_parameters(FunctionalPrinter *printer);
// The items that the spelling `input` takes.
Code functional_input_check(FunctionalPrinter *printer, const IrInput *input);
// Each extent and then each checked input, in the model's order. A value may read the parameter
// that it hides.
FunctionalBindings functional_inputs(FunctionalPrinter *printer);

// data.c

// How a probe's script reads numbers and lists.
typedef struct {
    const char *open, *separator, *close;
    const char *infinity, *minus_infinity, *not_a_number;
} FunctionalNotation;

// A list of the arguments of `model`, and then of each point. A point is a list of its sites in the
// order of their draws, and a site is a list of its name and its entries. One in a scan comes again
// for each visit, with the entries of that visit. A Bool is 0 or 1.
const char *functional_describe(Arena *arena, const ProbeJob *job, FunctionalNotation notation);
// Only the first of those lists.
const char *functional_arguments(Arena *arena, const ProbeJob *job, FunctionalNotation notation);
