// The control stack. It is on the heap, so the depth of calls costs no C stack, and it is cut into
// one segment for each handler, so that a request captures its continuation without copying it.
//
// A resumption that may run twice is copied lazily: its frames are marked as shared, and a shared
// frame is copied, with its slots, when it comes to the top.
#pragma once

#include "machine/environment.h"
#include "machine/machine.h"

enum { LIMIT_RUN_DEPTH = 1000 * 1000 }; // frames and handlers

typedef struct Machine Machine;
typedef struct Block Block;
typedef struct Frame Frame;
typedef struct Segment Segment;

typedef struct {
    Segment *innermost; // the chain ends with the segment of the handler that took the request
    Segment *outermost;
    const QiecClause *clause;
    const QiecTerm *request; // for its place
    bool is_shared;
    size_t shots;
} Resumption;

// One step of a frame that is written in C. Its last slot has what was last handed to it.
typedef bool Routine(Machine *machine, Frame *frame);

// A body in progress, or a routine.
struct Frame {
    Frame *below;                       // in its segment
    const char *owner;                  // the name of its computation or handler
    const QiecComputation *computation; // NULL in a clause
    Environment *environment;
    const QiecBody *body;
    const QiecVariable *result; // NULL in a `marginalize` or a scan, and if there are several
    size_t next;                // the term to run, or the routine's step
    const QiecTerm *scan;       // whose block is this very body, or NULL
    size_t first_site;          // that the scan reaches, among the run's
    Block *block;               // the innermost `marginalize` of this computation, or NULL
    Resumption *resumption;     // of the clause that it is in, or NULL
    const RunEvent *exit;       // to trace when it ends, or NULL
    bool is_in_scan;            // it runs for one visit of a scan, however many calls further in
    bool is_shared;

    Routine *routine;
    const QiecTerm *term;     // that the routine serves
    const Provider *provider; // whose clause it is, or NULL
};

struct Segment {
    Segment *outer;
    Frame *top; // NULL once all that is left to do is to return to the handler
    size_t frame_count;
    // The outermost has none of these.
    const QiecTerm *installer;
    const Bindings *statics;
    const Tensor *parameters; // the handler's, or a provider's one state
    size_t parameter_count;
    const Provider *provider; // if the handler is foreign
};

typedef struct {
    Arena *heap;
    Segment *innermost;
    size_t depth;
} Stack;

Stack stack_open(Arena *heap);
// The innermost segment's top frame, which the caller may change; or NULL.
Frame *stack_top(Stack *stack);
Frame *stack_push(Stack *stack, Frame frame);
void stack_pop(Stack *stack);

void stack_install(Stack *stack, Segment segment);
// Takes off the innermost segment, which has no frames left.
const Segment *stack_uninstall(Stack *stack);

// Takes off that segment and those inside it.
Resumption *stack_capture(Stack *stack, Segment *outermost, const QiecClause *clause,
                          const QiecTerm *request);
// Puts them back. The handler keeps its parameters if these are NULL.
void stack_reinstate(Stack *stack, Resumption *resumption, const Tensor *parameters);

static inline Tensor *frame_received(const Frame *frame) {
    return &frame->environment->slots[frame->environment->slot_count - 1];
}
