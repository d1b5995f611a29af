// The inside of a run, shared by the files that carry out its terms.
#pragma once

#include "machine/observation.h"
#include "machine/stack.h"

// A `marginalize` whose body is being run, once for each class. A marginal scan is one too, with
// one group, over the class that a visit starts from: see scan.c.
struct Block {
    const QiecTerm *term;
    Block *outer; // or NULL
    size_t group_count, class_count;
    size_t class;        // the one that every entry of the latent has now
    Tensor totals;       // by group and class: the log prior, and what the body has added
    Tensor outer_groups; // for each group, the outer one that takes its result
    Tensor drawn;        // in a steered run, a class for each group, drawn from the prior
    Tensor reached;      // in a marginal scan: what `totals` will be after this visit
    int64_t drawn_next;  // and `drawn`
    Tensor partial;      // if terms are recorded: see tally.c
    ArenaMark mark;      // of the machine's blocks, from before this one
};

// What simulation puts in the place of plain draws.
typedef struct Steering Steering;
struct Steering {
    // Fills the value of a site that was not given.
    bool (*choose)(Steering *steering, const char *label, Law *law, Tensor value);
    // Rewrites the inputs behind one position of an observation, which is then not scored. Or NULL.
    bool (*observe)(Steering *steering, Observation *observation, size_t position);
};

// What tally.c knows of the step at hand.
typedef struct {
    Tensor terms; // of the last RunTerms, while the step adds to it
    size_t added, per_term;
    VECTOR(const QiecObserve *) observations; // of the outermost block
    bool has_scores, is_mixture;              // likewise
    size_t earlier; // of those observations, the number that come without the step
} Tally;

struct Machine {
    Arena *arena;  // takes the run
    Arena heap;    // the stack, and the values of variables; see collect.h
    Arena scratch; // emptied after each step
    Arena blocks;  // those that are open, which no resumption holds
    Evaluator evaluator;
    const Inputs *inputs;
    RunOptions options; // `fuel` stays as it was given
    uint64_t fuel_left;
    Steering *steering; // or NULL
    Random random;
    Run *run;
    double *total; // what scores outside a block go to: the log joint, unless they are handled
    Stack stack;
    Frame *top;       // whose step this is
    Span place;       // of the last term
    Map labels;       // to what sites.c knows of each
    Map learned_read; // the names among the inputs' learned values that have been asked for
    Tally tally;
    size_t call_count, instance_count;
    bool has_garbage, is_finished;
};

// A request, evaluated. All of it outlasts the step.
typedef struct {
    const QiecTerm *term; // for its place
    const QiecInstance *instance;
    const QiecSignature *operation;
    const Meaning *statics;
    const Tensor *arguments;
} Request;

static inline Tensor *machine_slot(const Machine *machine, const QiecVariable *variable) {
    return &machine->top->environment->slots[variable->slot];
}

// Whether a score goes straight to the log joint, and not to a block or a handler.
static inline bool machine_reaches_log_joint(const Machine *machine) {
    return machine->top->block == NULL && machine->total == &machine->run->log_joint;
}

// machine.c
const Run *machine_run_steered(Arena *arena, const Inputs *inputs, RunOptions options,
                               Steering *steering, Diagnostics *diagnostics);
// Adds to the log joint, or to that group of the innermost block.
bool machine_add(Machine *machine, Span span, size_t group, double weight);

// trace.c. An event with no computation is the top frame's.
void machine_trace(Machine *machine, RunEvent event);
// A request that is answered at once. Nothing is traced while scores go to a handler.
void machine_trace_request(Machine *machine, const char *operation, const char *address);
// Traces the first event, and gives a frame's `exit` for the second.
const RunEvent *machine_trace_entry(Machine *machine, RunEvent entry, const char *exit);

// tally.c. Each does nothing unless terms are recorded.
// Says what the next calls of machine_add are: so many at each position of `rows`.
void tally_start(Machine *machine, RunTermsKind kind, const char *label, Extents rows,
                 size_t per_term);
void tally_start_observation(Machine *machine, const Observation *seen);
// Before a block's results are added.
void tally_start_block(Machine *machine, const Block *block);
void tally_add(Machine *machine, size_t group, double weight);
// Once its totals hold its prior. False if it is too large.
bool tally_open_block(Machine *machine, Block *block);

// control.c
// Evaluates to a tensor that outlasts the step.
bool machine_evaluate(Machine *machine, const QiecValue *value, Tensor *result);
// An array of them on the heap, or NULL.
Tensor *machine_evaluate_each(Machine *machine, QiecValues values);
// Whether the frame's result is that of its last term, so that it has nothing to do afterwards.
bool frame_ends_in_tail(const Frame *frame);
// Call it once the running term's operands are evaluated: pops the frame if that is all it had
// left.
void machine_drop_tail(Machine *machine);
// A frame for a body inside the top frame's, with the same variables.
Frame *machine_push_body(Machine *machine, const QiecBody *body, const QiecVariable *result);
void machine_enter(Machine *machine, const QiecComputation *computation, Environment environment,
                   const Tensor *arguments);
// Hands a value, which outlasts the step, to the frame or handler that waits for it.
void machine_deliver(Machine *machine, Tensor value);
// Pops the top frame, and traces its end.
void machine_leave_frame(Machine *machine);
// The same, and delivers that value.
void machine_return(Machine *machine, Tensor value);
Tensor frame_result(Machine *machine, const Frame *frame);
bool run_call(Machine *machine, const QiecTerm *term);
bool run_if(Machine *machine, const QiecTerm *term);
bool run_case(Machine *machine, const QiecTerm *term);

// effects.c
bool run_with(Machine *machine, const QiecTerm *term);
bool run_handle(Machine *machine, const QiecTerm *term);
bool run_perform(Machine *machine, const QiecTerm *term);
bool run_resume(Machine *machine, const QiecTerm *term);
bool machine_handles(const Machine *machine, const QiecInstance *instance);
bool machine_request(Machine *machine, Request request);
void machine_resume(Machine *machine, Resumption *resumption, Tensor value,
                    const Tensor *parameters);
// Takes off the innermost handler. False if it has no return clause to give the value to.
bool machine_leave_handler(Machine *machine, Tensor value);

// host.c
bool host_install(Machine *machine, Segment *segment);
// Makes the frame, which has its statics, run a provider's clause on the arguments.
void host_prepare(Machine *machine, Frame *frame, const Segment *segment, const Tensor *arguments,
                  size_t count);

// outermost.c: the requests that no handler takes.
bool answer_outermost(Machine *machine, Request request);
// The learned value of that name, which is zero unless the inputs have it.
bool read_learned(Machine *machine, Span span, const char *name, Meaning type, Tensor *value);
void finish_learned(Machine *machine);

// program.c: a program's steps, as the requests that they are where a handler would take them.
// `add` scores the subject by machine_add.
typedef bool Scoring(Machine *machine, const void *subject);
bool run_scoring(Machine *machine, const QiecTerm *term, Scoring *add, const void *subject);
bool run_score(Machine *machine, const QiecTerm *term);
bool run_sample(Machine *machine, const QiecTerm *term);

// derive.c
bool run_derive(Machine *machine, const QiecTerm *term);

// sites.c
// Gives the site its value, given or drawn, and scores it. `type` is only for messages.
bool visit_site(Machine *machine, Span span, const char *name, Law *law, const QiecType *type,
                Tensor *value);
void site_record_bounds(Arena *arena, Law *law, RunSite *site);
// Checks that every given site was reached.
bool finish_sites(Machine *machine, Span span);

// observe.c
// A Scoring of a QiecObserve.
bool score_observation(Machine *machine, const void *observe);
// Says which entry has made the log joint minus infinity, if it is outside the support.
void warn_outside_support(Law *law, const char *name, Tensor value, size_t position);

// scan.c
bool open_scan(Machine *machine, const QiecTerm *term);
// At the end of the top frame's body: starts it again, or ends the scan.
bool continue_scan(Machine *machine);
// Takes the totals of the `marginalize` that ends a marginal scan's block.
void scan_take_transition(Block *scan, const Block *transition);

// marginalize.c
bool open_block(Machine *machine, const QiecTerm *term);
// At the end of the top frame's body: starts it again for the next class, or closes the block.
bool continue_block(Machine *machine);
// Whether the group has its drawn class now, in this block and in those around it. NULL has.
bool block_is_at_drawn(const Block *block, size_t group);
