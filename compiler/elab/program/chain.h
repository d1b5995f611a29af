// A draw from a chain becomes one step for each link, and a scan one step that holds others. These
// are the parts that the files for them share. Whatever fails is false or NULL, and has had its
// error.
#pragma once

#include "elab/program/link.h"

// One step's draw, while it is taken apart.
typedef struct {
    Resolver *resolver;
    const Syntax *step;
    Span span;       // of its pattern and callee
    bool is_in_scan; // its links run at one position, and bind names that no step can read
} Chain;

// A declared morphism, a scan, a `fan` or a `@`.
typedef struct {
    const Morphism *morphism;
    const char *suffix; // as in Link, but never NULL
} ChainLink;

typedef struct {
    const ChainLink *items;
    size_t count;
} ChainLinks;

// The last link binds `end`, and those before it `<stem>_chain_<n>`.
typedef struct {
    const char *stem, *end;
    bool ends_step; // the last link takes the step's annotation and options, and what it observes
} Naming;

// A name, or some of its coordinates.
typedef struct {
    Name *name;
    size_t factors;        // of the side that the name is a value of; 0 for a step's argument
    int64_t total;         // the name's coordinates; 0 if it cannot be cut
    int64_t start, width;  // those that are meant
    const QiecType *entry; // of a scan's state or sequence, the type at one position; else NULL
} Piece;

typedef enum {
    FLOW_GIVEN, // by the step: a value or a sequence, as the first link wants
    FLOW_VALUE,
    FLOW_SEQUENCE,
} FlowKind;

// What passes from one link to the next. It is joined only where one value is needed.
typedef struct {
    FlowKind kind;
    VECTOR(Piece) pieces;
    Expression *value; // all of it, as a step would bind it; only of what a link gives
} Flow;

// resolve_chain.c

// False for a tensor, and for one declared morphism.
bool morphism_is_chain(const Morphism *morphism);
// A `sample` or an `observe`.
void resolve_chain(Resolver *resolver, const Syntax *step, const Morphism *morphism);
ChainLinks chain_links(Arena *arena, const Morphism *morphism, const char *suffix);
// Adds the links' steps, and makes the flow what the last one gives.
bool chain_run(Chain *chain, ChainLinks links, Naming naming, Flow *flow);
// Binds the name of a link's result, by a new step.
Step *chain_add_step(Chain *chain, StepKind kind, const char *text);
Step *chain_add_value(Chain *chain, Expression *value, const char *text);

// resolve_flow.c

Piece piece_of(Name *name, Side side);
Flow flow_of(Chain *chain, FlowKind kind, Piece piece);
// Adds a piece for each value. False if one is no name.
bool flow_take_names(Chain *chain, Flow *flow, Expressions values);
// Gives a step without arguments the factors of the program's domain.
bool flow_take_domain(Chain *chain, Flow *flow);
// Moves what belongs to `side` from the front of the flow to `part`, and leaves that of `rest`.
bool flow_split(Chain *chain, Flow *flow, Side side, Side rest, Flow *part);
Expressions flow_inputs(Chain *chain, const Flow *flow);
// One value of the type. `what` names its place, for the error.
Expression *flow_join(Chain *chain, const Flow *flow, const QiecType *type, const char *what);

// resolve_scan.c

// `leading` runs inside the scan, which binds `text`. Its sites are named after `label`.
bool chain_scan(Chain *chain, ChainLinks leading, ChainLink link, const char *text,
                const char *label, Flow *flow);
// A new name for the entry of `whole` at the position of the scan that is open.
Name *scan_add_entry(Resolver *resolver, Name *whole, const char *text, const QiecType *type);

// resolve_cell.c

// Inlines a program, whose parameters take the flow, into the scan that is open.
bool scan_inline_cell(Chain *chain, const Morphism *cell, Flow flow);
