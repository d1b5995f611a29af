// What the files of the partial evaluator share.
//
// It is an abstract machine over values that are known only in part. What it cannot compute, it
// writes to the residual body. Its state never changes in place, so a continuation can be resumed
// twice and both arms of an `if` can be followed from one point. None of that is on the C stack.
#pragma once

#include "ir/discharge/discharge.h"
#include "qiec/build.h"

typedef struct Known Known;
typedef struct Guard Guard;
typedef struct Frame Frame;
typedef struct Handling Handling;
typedef struct Region Region;
typedef struct Discharger Discharger;

// Values

typedef struct {
    const Known *const *items;
    size_t count;
} Knowns;

typedef enum {
    KNOWN_OPAQUE, // only its code
    KNOWN_LIST,   // parts
    KNOWN_TUPLE,  // parts
    KNOWN_LAW,    // draw; parts: its arguments
    KNOWN_DATA,   // construction; parts: the fields
    KNOWN_SITE,   // label
    // One of the parts, which are all laws, data or sites, and no two of one form.
    KNOWN_CHOICE, // conditions: one for each part, and just one of them holds
} KnownKind;

struct Known {
    KnownKind kind;
    const QiecType *type;
    const QiecValue *code; // that computes it in the residual; NULL if a model cannot hold it
    Knowns parts;
    bool is_settled; // it can be used any number of times at no cost
    union {
        // Where this guard fails, the code reads nothing that varies.
        const Guard *cut_off_by;
        const QiecDraw *draw; // whose own arguments are not used
        QiecConstruction construction;
        const char *label;
        Knowns conditions;
    };
};

// Control

// The values of an activation's variables.
typedef const struct SlotNode *Slots;

// The continuation: the frames above the innermost handler, and then that.
typedef struct {
    const Frame *frames;
    const Handling *handling;
} Stack;

// One run of a computation or a clause, or the part of it inside a branch that binds statics.
typedef struct {
    CallChain chain;
    const QiecComputation *computation; // NULL in a clause
    uint32_t slot_count;
    QiecTelescope binders;
    QiecStatics statics;
    Map substitution;
    // What a clause resumes: the stack of the request, as far out as its handler.
    Stack request;
    const Handling *handling;

    size_t depth;
    const char *recursing; // the innermost recursive computation on the chain, or NULL
    size_t decisions;      // as many as had been made when it began
    size_t blind_depth;    // the recursive calls that led here since the last decision
} Activation;

// A place in a body.
typedef struct {
    const Activation *activation;
    Slots slots;
    const QiecBody *body;
    const QiecVariable *result; // NULL for a computation's own body, or that of a `marginalize`
    size_t next;
} Cursor;

struct Frame {
    Cursor at;
    const QiecVariable *awaited; // NULL if the value is dropped
    const Frame *below;
    size_t depth; // above its handler
    size_t time;
};

struct Handling {
    const QiecInstance *instance;
    const QiecHandler *handler;
    const Activation *installer;
    QiecStatics statics;
    Knowns parameters;
    Stack outer;
    // Shared by all that differ only in their parameters, or in those of the handlers further out.
    const Handling *origin;
    size_t depth;
    size_t time;
};

// The condition under which the source reaches the code at hand. NULL stands for always.
struct Guard {
    const QiecValue *holds;
    size_t time; // of the latest fork on the way to it
    // For one side of a fork: the other, its own condition, and the guard that they divide.
    const Guard *sibling;
    const Known *test;
    const Guard *parent;
};

// One way through the run-time conditions.
typedef struct {
    const Known *value; // being returned to the stack; or else NULL, and it runs from `at`
    Cursor at;
    Stack stack;
    const Guard *guard;
} Path;

// A stretch that no request leaves. It starts with an empty stack, and ends when all of its paths
// have met there.
struct Region {
    void (*close)(Discharger *work, Region *region, const Known *value);
    Region *outer;
    Path opener;
    QiecBody *output;
    size_t nesting; // of the residual's blocks around it
    bool ends_function;
    VECTOR(Path) unstarted;
    VECTOR(Path) waiting; // to return a value; the deepest stack is last
};

typedef enum {
    HALT_NONE,
    HALT_TRIAL, // the recursion that is being unrolled has to stay a function
    HALT_REFUSED,
} Halt;

typedef struct Trial Trial;
typedef struct Function Function;

struct Discharger {
    QiecBuilder builder; // of the residual
    Arena scratch;       // for all else
    const CallGraph *graph;
    Discharged *result;
    // Programs that only call programs are copied as they are written.
    bool folds;

    Path path;
    Region *region;
    const Activation *entry;
    const Function *function; // whose body is at hand; NULL for the entry's
    Span span;                // of the term at hand
    size_t binders;           // the value at hand lies inside this many, and so can bind no name
    size_t time;              // counts frames, handlers and forks
    size_t frozen_at;         // slots that were written before this time may have other readers
    size_t decisions;         // arms that were picked at compile time

    size_t spent, allowance;
    Halt halt;

    Trial *trial;
    Map kept; // the computations that did not unroll, by name
    Map functions_by_key;
    VECTOR(Function *) functions;
};

// limits.c. After a halt the term at hand runs on to no effect, so callers need not test for one.

void work_refuse(Discharger *work, const char *feature, const char *format, ...) PRINTF_LIKE(3, 4);
// False once it has halted.
bool work_spend(Discharger *work, size_t steps);
void work_check_depth(Discharger *work, const Activation *activation);
void work_check_nesting(Discharger *work, const Region *region);
void work_check_statics(Discharger *work, QiecStatics statics);

// scope.c

Activation *scope_activate(Discharger *work, const char *name, uint32_t slot_count);
void scope_add_statics(Discharger *work, Activation *activation, QiecTelescope binders,
                       QiecStatics statics);
const Known *scope_read(const Discharger *work, const QiecVariable *variable);
void scope_write(Discharger *work, const QiecVariable *variable, const Known *known);
// Must be called before any place is kept to be run from again.
void scope_freeze(Discharger *work);
// Whether the term at hand is one of the entry's own, outside every block.
bool scope_is_outermost(const Discharger *work);
const QiecAxis *scope_axis(Discharger *work, const QiecAxis *axis);
QiecShape scope_shape(Discharger *work, QiecShape shape);
const QiecType *scope_type(Discharger *work, const QiecType *type);
QiecStatics scope_statics(Discharger *work, QiecStatics statics);

// residual.c

void residual_emit(Discharger *work, QiecTerm term);
const QiecVariable *residual_temporary(Discharger *work, const char *name, const QiecType *type);
// What a variable of the source becomes.
const QiecVariable *residual_variable(Discharger *work, const QiecVariable *source);
// For a value that would have to exist while the model runs, and cannot.
void residual_refuse(Discharger *work, const QiecType *type);
// The code, or a refusal if there is none.
const QiecValue *residual_code(Discharger *work, const Known *known);
QiecValues residual_codes(Discharger *work, Knowns knowns);
// Gives names to whatever would be computed again at each use.
const Known *residual_settle(Discharger *work, const Known *known, const char *name);
// Likewise under the variable's name, and makes that stand for it.
void residual_bind(Discharger *work, const QiecVariable *variable, const Known *known);

// known.c

const Known *known_code(Discharger *work, const QiecValue *code);
const Known *known_variable(Discharger *work, const QiecVariable *variable);
const Known *known_truth(Discharger *work, bool truth);
const Known *known_unit(Discharger *work);
// A list, tuple, law or datum, with code if a model can hold it.
const Known *known_structure(Discharger *work, Known known);
const Known *known_tuple(Discharger *work, const QiecType *type, Knowns parts);
// Of a tuple, or along the first axis of a tensor.
const Known *known_part(Discharger *work, const Known *whole, size_t position);
bool known_is_constant(const Known *known);
// Folds it if it can, and guards no operand.
const Known *known_apply(Discharger *work, Primitive primitive, Knowns operands);

#define KNOWNS(...)                                                                                \
    ((Knowns){(const Known *const[]){__VA_ARGS__}, COUNT_OF(((const Known *const[]){__VA_ARGS__}))})
#define KNOWN_APPLY(work, constant, ...)                                                           \
    known_apply(work, PRIMITIVE_##constant, KNOWNS(__VA_ARGS__))

// constant.c: what the application comes to at compile time, or NULL.
const Known *constant_fold(Discharger *work, Primitive primitive, Knowns operands);

// evaluate.c

const Known *known_evaluate(Discharger *work, const QiecValue *value);
Knowns known_evaluate_all(Discharger *work, QiecValues values);

// guard.c. A model computes both arms of a choice, so each of these gives what the source has where
// the path's guard holds, and elsewhere something that can neither fail nor spoil a gradient.

const QiecValue *guard_value(Discharger *work, const QiecValue *value, const QiecValue *harmless);
const QiecValue *guard_index(Discharger *work, const QiecValue *index, const QiecAxis *axis);
// Changes the codes in place, and gives whether the result is cut off by the guard.
bool guard_operands(Discharger *work, Primitive primitive, Knowns operands, QiecValues codes);
// Changes the draw's arguments, and gives a point at which they have a density.
const QiecValue *guard_draw(Discharger *work, QiecDraw *draw);
void guard_observe(Discharger *work, QiecObserve *observe);
// A tensor of that shape, with the one scalar for all of its entries.
const QiecValue *guard_fill(Discharger *work, QiecShape shape, const QiecValue *entry);

// merge.c: the first value where the settled test holds, and else the second.
const Known *known_merge(Discharger *work, const Known *test, const Known *yes, const Known *no);

// control.c

size_t control_depth(Stack stack);
// When the newest part of it was made.
size_t control_time(Stack stack);
// Whether the two differ at most in their handlers' parameters.
bool control_agree(Stack left, Stack right);
Stack control_merge(Discharger *work, const Known *test, Stack yes, Stack no);
void control_push(Discharger *work, const QiecVariable *awaited);
void control_install(Discharger *work, const QiecTerm *term);
// The handler that answers the request, or NULL.
const Handling *control_find(Discharger *work, const QiecInstance *instance,
                             const QiecSignature *operation);
// Runs the handler's clause. For the return clause, the operation is NULL.
void control_answer(Discharger *work, const Handling *handling, const QiecSignature *operation,
                    QiecStatics statics, Knowns arguments);
void control_resume(Discharger *work, const QiecResume *resume);
// Hands the path's value to the top of its stack, which is not empty.
void control_return(Discharger *work);

// paths.c

void path_enter(Discharger *work, const QiecBlock *block);
// Narrows the path to where the test holds. Gives a copy for where it does not.
Path path_fork(Discharger *work, const Known *test);
void path_defer(Discharger *work, Path path);
// Returns the path's value, unless another path has to catch up first.
void path_return(Discharger *work);
// The caller sets `close`, and `output` if the region is a block of the residual.
void region_open(Discharger *work, Region *region);
// Goes back to the path that opened it.
void region_leave(Discharger *work, const Region *region);

// steps.c

void step_sample(Discharger *work, const QiecTerm *term);
void step_observe(Discharger *work, const QiecTerm *term);
void step_score(Discharger *work, const QiecTerm *term);
void step_marginalize(Discharger *work, const QiecTerm *term);
void step_scan(Discharger *work, const QiecTerm *term);
void step_request(Discharger *work, const QiecTerm *term);
// What the observation would add to the log joint, as a Real.
const Known *step_total(Discharger *work, QiecObserve observe);

// discharge.c

// Starts the callee's body. Without statics, its binders stand for themselves.
void work_enter(Discharger *work, const QiecComputation *callee, QiecStatics statics);
// Until the outermost region is closed, or there is a refusal.
void work_run(Discharger *work);

// function.c

// Deals with a call of a recursive computation, and gives false if it is yet to be inlined.
bool function_take_call(Discharger *work, const QiecTerm *term, QiecStatics statics,
                        Knowns arguments);
// Undoes the unrolling, and calls a function instead.
void function_abandon_trial(Discharger *work);
// Writes out a run-time `if` at the end of a function. False anywhere else.
bool function_take_if(Discharger *work, const QiecTerm *term, const Known *test);
// Gives each function that was called its body.
void function_write_all(Discharger *work);
