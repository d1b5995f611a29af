// What the files of the lowering share.
//
// A QIEC value is lowered by asking for its entry at given indices. A name stands for a view: a
// reusable expression (see builder.h), inside an IR_ARRAY if it has axes. Nothing but a view is
// ever copied, which keeps the model linear in the source.
#pragma once

#include "ir/builder.h"
#include "ir/discharge/discharge.h"
#include "ir/lower.h"
#include "ir/range.h"

// What a name stands for. A Unit has neither field.
typedef struct Binding {
    const IrExpression *view; // or the IR_LAW of a distribution
    const struct Binding *parts;
} Binding;

// The innermost `marginalize` around the step at hand.
typedef struct {
    const IrIndex *group;   // NULL if all rows share one class
    IrExpressionList terms; // what its body adds, by class and group
} Marginal;

typedef VECTOR(const QiecComputation *) Callees;

typedef struct {
    IrBuilder *builder;
    Binding *slots;         // of the computation or formula at hand
    QiecParameters bounded; // the parameters of inlined calls that are still to come
    Marginal *marginal;
    IrBlock notes; // for the next score
    // What the steps at hand add goes to a handler, so an impossible observation is no bad input.
    bool is_collecting;
    bool in_formula; // whose subscripts say nothing about the data
    bool drops_aliases;
    bool in_scan;
    size_t learned;  // how many statements of that scan's body `ranges` knows
    IrScope binders; // the indices that names stand for: a factor's, or classes
    IrRanges ranges; // brought up to date only when they are asked
    // No target computes with strings, so each distinct one becomes its position here.
    Texts strings;
    Map string_codes;
    Callees *callees; // of the entry and its functions, in their order; NULL before the first
} Lowerer;

// lower.c
// False if a call was refused, which leaves the rest out.
bool lower_body(Lowerer *lowerer, const QiecBody *body);

const IrRanges *lower_ranges(Lowerer *lowerer);

// interface.c
// False if one of them is refused.
bool lower_inputs(Lowerer *lowerer, const QiecComputation *entry);
// Passes on to the inputs what the type of a bound parameter asks of them.
void lower_parameter(Lowerer *lowerer, const QiecParameter *parameter);
void lower_outputs(Lowerer *lowerer, const QiecComputation *entry, LowerOptions options);
// Makes the labels of sites and scores distinct, and gives sites their addresses.
void lower_labels(IrBuilder *builder);

// value.c
// New indices for a value's axes from `start` on.
IrIndices lower_indices(Lowerer *lowerer, const QiecValue *value, size_t start);
// The indices are bound already. There is one for each axis, but a scalar ignores them.
const IrExpression *lower_entry(Lowerer *lowerer, const QiecValue *value, IrIndices at);
// What lies at `leading`, as an IR_ARRAY over the remaining axes if there are any.
const IrExpression *lower_rest(Lowerer *lowerer, const QiecValue *value, IrIndices leading);

// binding.c
IrName lower_name(const QiecVariable *variable);
// A name from the source gets a variable of its own. A temporary is made only if it is needed.
Binding lower_binding(Lowerer *lowerer, const QiecValue *value, IrName name);
// The law of a VALUE_DISTRIBUTION, to be used once.
const IrExpression *lower_distribution(Lowerer *lowerer, const QiecValue *value);
// Binds the variable of a VALUE_LET.
void lower_local(Lowerer *lowerer, const QiecValue *let);
// Gives a name to an expression or an IR_ARRAY, as lower_binding does.
const IrExpression *lower_keep(Lowerer *lowerer, const IrExpression *array, IrName name);
// variable[leading, listed..., trailing] = values[listed...]
IrVariable *lower_stack(IrBuilder *builder, IrName name, IrIndices leading, QiecShape listed,
                        IrIndices trailing, IrExpressions values);

// tuple.c
// Whether it is neither a tuple nor Unit.
bool lower_is_tensor(const QiecType *type);
// A String is stored as its code, and a LogWeight as a Real.
QiecElement lower_element(QiecElement element);
// Adds the view of each tensor in it.
void lower_flatten(Arena *arena, Binding binding, const QiecType *type, IrExpressionList *views);
// variable[leading, k] = the kth scalar of the tuple, as that element
IrVariable *lower_pack(IrBuilder *builder, IrName name, IrIndices leading, Binding tuple,
                       const QiecType *type, QiecElement element);
Binding lower_unpack(Arena *arena, const IrExpression *vector, const QiecType *type);

// fold.c
Binding lower_fold(Lowerer *lowerer, const QiecValue *fold, IrName name);

// scan.c. It gives false as lower_body does.
bool lower_scan(Lowerer *lowerer, const QiecTerm *term);

// function.c
// Binds the result of a TERM_CALL, whose callee becomes a function of the model. False after a
// refusal, which may leave the result unbound.
bool lower_function_call(Lowerer *lowerer, const QiecTerm *term);

// draw.c
// The law at one position of the plate.
const IrExpression *lower_law(Lowerer *lowerer, const QiecDraw *draw, IrIndices plate);
void lower_sample(Lowerer *lowerer, const QiecTerm *term);
void lower_observe(Lowerer *lowerer, const QiecTerm *term);

// options.c: the log term of one row. `rows` are the batch's indices. It also gives the
// bounds of the truncation.
const IrExpression *lower_options(Lowerer *lowerer, const QiecObserveOptions *options,
                                  const IrExpression *law, const IrExpression *point,
                                  IrIndices rows, IrSupport *truncation);

// marginalize.c
// What a `marginalize` reduces.
typedef struct {
    const IrIndex *class;
    IrIndices groups;
    IrExpressions terms; // the log prior, and then what the body adds
    size_t note;         // the position of the block's own
} Classes;

// These three give false as lower_body does.
bool lower_classes(Lowerer *lowerer, const QiecTerm *term, Classes *classes);
bool lower_marginalize(Lowerer *lowerer, const QiecTerm *term);
// Binds what the block of a TERM_HANDLE would have added.
bool lower_collect(Lowerer *lowerer, const QiecTerm *term);
// The indices of a plate whose terms go to lower_add with the same maps.
IrIndices lower_rows(Lowerer *lowerer, QiecShape plate, QiecValues maps);
// Adds a term, summed over the indices, to the log joint or to the block around it. In a grouped
// block the maps, if any, send the first index to its group, and it gives the key that they make.
const IrExpression *lower_add(Lowerer *lowerer, IrName name, IrIndices indices, QiecValues maps,
                              const IrExpression *term);
// Keeps an IR_NOTE for the next score, with the classes in front of its indices. Gives its
// position.
size_t lower_note(Lowerer *lowerer, IrStatement note);
void lower_emit_notes(Lowerer *lowerer);

// classes.c
// Its slope is finite even where the weight is 0.
const IrExpression *lower_log_of_weight(Lowerer *lowerer, const IrExpression *weight);
// The log density of a law at a point that is known to be in its support.
const IrExpression *lower_density_within(Lowerer *lowerer, const IrExpression *law,
                                         const IrExpression *point);
