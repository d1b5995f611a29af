// One program on its way to a computation. It is resolved (resolve.h), its host data is inferred
// (host.h), its steps are typed in order (emit.h), and the whole is then checked (review.h).
#pragma once

#include "elab/core/scope.h"
#include "elab/generated.h"
#include "elab/program/steps.h"

typedef struct OpenAxis OpenAxis; // see extent.c

typedef struct {
    const char *label;
    Name *name;
    Span span;
} WrittenResult;

struct Program {
    Declarations *declarations;
    Arena *arena;
    Diagnostics *diagnostics;
    QiecBuilder *builder;
    size_t errors_before;
    Scope *scope;    // of the `define` or clause whose values these are; NULL in a program
    bool is_halted;  // every later step might fail because of an earlier error
    bool is_excused; // it uses something whose error was reported elsewhere

    Steps weight_steps; // draw the latent weights, before all others
    LatentWeights latent_weights;
    Steps steps;
    VECTOR(WrittenResult) results;
    const Object *codomain;       // NULL if it is not declared
    VECTOR(Name *) bound_names;   // by the header or a step, in order
    VECTOR(Name *) inputs;        // in the order of their first use
    VECTOR(Name *) domain_inputs; // those that the entry takes first, in the domain's order
    VECTOR(Name *) names_by_slot;
    Map open_axes_by_binder;
    VECTOR(OpenAxis *) open_axes;
    VECTOR(Name *) scanned_domain; // the factors that gain time axes
    Texts observed;                // the inputs that it observes; one may be here twice
    bool has_grouped_block, has_scan;
    QiecComputation *computation;
};

bool program_takes_morphism(const ProgramSymbol *symbol);
// What `name` calls; or NULL, once the reason has been reported.
const QiecComputation *program_callable(Declarations *declarations, Diagnostics *diagnostics,
                                        const ProgramSymbol *symbol, const Syntax *name);
// What such a program observes under the statics, read at that nesting. False after an error.
bool program_find_observed(Declarations *declarations, const ProgramSymbol *symbol, Map statics,
                           size_t nesting, Texts *observed);

// With no names or steps yet.
Program program_open(Declarations *declarations);
bool program_has_failed(const Program *program);
// `inlining_spend`, which also stops the program once the limit is passed.
bool program_spend(Program *program, Span span, size_t size);
// Lists the standard instances that the body performs on.
void program_find_row(Declarations *declarations, QiecComputation *computation);

// Gives the name its variable.
const QiecVariable *name_define(Program *program, Name *name, const QiecType *type);
// The name whose variable the value refers to, or NULL.
Name *name_of_value(const Program *program, const QiecValue *value);
bool name_is_input(const Name *name);
// Whether it is an input that a bare parameter or a factor of a domain has made.
bool name_stands_for_factor(const Name *name);
// The name itself, unless it is an entry: then the outermost sequence that it is a part of.
Name *name_whole(Name *name);
// Of Reals.
const QiecType *vector_type(Arena *arena, const QiecAxis *axis);
// The plate of a value whose first `rank` axes are plate axes.
Plate plate_of_type(const QiecType *type, size_t rank);
