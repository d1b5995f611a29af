// The call graph that an entry reaches. Its nodes are computations and the handlers that they
// install, whose clauses count as their bodies.
#pragma once

#include "base/map.h"
#include "qiec/module.h"

// A chain of calls, from its end back to the entry.
typedef struct CallChain {
    const char *name;
    const struct CallChain *caller;
} CallChain;

typedef struct CallNode {
    CallChain chain;                    // the first by which it was reached
    const QiecComputation *computation; // or else a handler
    const QiecHandler *handler;
    // For a generated helper, the call that enters it from code that has a source; else empty.
    Span entered_at;
    VECTOR(const QiecTerm *) terms; // all but its steps, however deep
    size_t caller;                  // the position of the node before it on the chain
    VECTOR(Span) spans;             // of all its terms; none for the entry
    bool is_recursive;
} CallNode;

typedef struct {
    VECTOR(CallNode *) nodes; // the entry first
    Map computations, handlers;
    // Whether it has only steps and calls of programs, over values that a model can hold.
    bool is_plain;
} CallGraph;

CallGraph call_graph_build(Arena *arena, const QiecComputation *entry);
// The callee is one that the graph reaches.
bool call_graph_is_recursive(const CallGraph *graph, const QiecComputation *callee);
// ` (reached through main -> f -> g)`, without the middle of a long one; "" for the entry itself.
const char *call_chain_text(Arena *arena, const CallChain *chain);
