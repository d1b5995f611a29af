// Terms. A body is a flat sequence of them, so that a long one costs no depth. A program's draws,
// observations and summed-out latents are terms of their own, beside those of the effect calculus.
#pragma once

#include "qiec/deduction.h"
#include "qiec/value.h"

typedef struct QiecTerm QiecTerm;
typedef VECTOR(QiecTerm) QiecBody;
typedef VECTOR(const QiecVariable *) QiecVariables;
typedef struct QiecComputation QiecComputation;
typedef struct QiecHandler QiecHandler;

// Independent draws from one family, one at each position of the plate.
typedef struct {
    Span span;
    const Family *family;
    // One per parameter: its own axes, after some number of the plate's last axes.
    QiecValues arguments;
    QiecShape plate;
    // The plate's first `batch_rank` axes are its rows; the others count as part of the event.
    size_t batch_rank;
    QiecShape event; // the family's own axes, which follow the plate's in the value
} QiecDraw;

// Each is NULL, a scalar, or has the batch's shape. They apply in this order.
typedef struct {
    const QiecValue *truncate_lower, *truncate_upper; // Real; the interval is closed
    // Int. 0: the density; -1: P(Y <= y); 1: P(Y > y); 2: P(y < Y <= censor_upper).
    const QiecValue *censor;
    const QiecValue *censor_upper; // Real; only the rows of status 2 read it
    const QiecValue *weights;      // Real; 0 cancels even minus infinity
} QiecObserveOptions;

typedef struct {
    const char *label;
    const QiecValue *value; // what is seen: nearly always a reference to an input
    QiecDraw draw;
    QiecObserveOptions options;
    // In a grouped block: an Int vector that sends each row to its group, or one for each factor
    // of a product group. With none, row n is in group n. The draw's arguments are already per row.
    QiecValues via;
} QiecObserve;

// Adds, for each group, the reduction over the classes of the log prior plus what the body adds
// to that group. The body runs once per class, with every entry of the latent set to that class;
// the elaborator has shown that no group reads another's entry. It holds no sample, and no call
// with effects.
typedef struct {
    QiecDraw prior;          // Categorical or Bernoulli; its plate is the group, or empty
    const QiecAxis *classes; // for Bernoulli: false, true
    const QiecAxis *group;   // NULL for one class shared by all
    Primitive reduction;     // PRIMITIVE_LOGSUMEXP, PRIMITIVE_SUM or PRIMITIVE_MEAN
    QiecBody body;
    // Directly inside a grouped block: an Int vector that sends each group to the outer one that
    // takes its result, or NULL to match them by position. Anywhere else the results are summed.
    const QiecValue *outer_groups;
} QiecMarginalize;

// Each use of a declaration has one static for each of its binders, and one value for each of its
// parameters.
typedef struct {
    const QiecComputation *callee;
    QiecStatics statics;
    QiecValues arguments;
} QiecCall;

typedef struct {
    const QiecSignature *operation;
    QiecStatics statics;
    QiecValues arguments;
} QiecRequest;

// A body with its result. What the body binds ends with it.
typedef struct {
    QiecBody body;
    const QiecVariable *result;
} QiecBlock;

typedef struct {
    const QiecValue *condition;
    QiecBlock then, otherwise;
} QiecIf;

typedef struct {
    Span span;
    const QiecSignature *constructor;
    QiecTelescope binders; // rigid variables, for the constructor's own
    QiecVariables fields;
    QiecBlock block;
} QiecBranch;

typedef struct {
    const QiecValue *value;
    QiecTelescope indices; // that the motive is a function of
    const QiecType *motive;
    VECTOR(QiecBranch) branches;
} QiecCase;

typedef struct {
    const QiecHandler *handler;
    QiecStatics statics;
    QiecValues arguments;
    QiecBlock block;
} QiecHandle;

typedef struct {
    const QiecValue *value;
    QiecValues parameters; // the handler's next; none to pass on the clause's own
} QiecResume;

// The sum over a deduction's goal items, in its semiring's carrier. If it reads learned weights,
// the term's instance is the `Param` that it asks for each, as `get[Real](name)`; otherwise it has
// none.
typedef struct {
    const QiecDeduction *deduction;
    // With a lexicon, Strings: one sentence, or a table of them, whose results are multiplied.
    // Without one, a vector of items.
    const QiecValue *input;
    const QiecValue *weights; // of those items; NULL with a lexicon
    // None, or for each group a Real vector of its productions' log weights. These are used as they
    // are, in place of learned ones.
    QiecValues given;
} QiecDerive;

// Runs its block once for each position of the time axis, and binds the last state, or all of them
// in the order of their positions. A site in the block is reached once in each visit.
//
// A marginal scan sums over every path of classes instead, and binds `unit`. Its state is one class
// and `first` gives their probabilities. Its block is some lets and then an ungrouped `marginalize`
// under LOGSUMEXP, whose latent is the block's result.
typedef struct {
    const QiecAxis *time;
    const QiecVariable *position; // an Int over the time axis
    const QiecVariable *state;    // a tensor of numbers or truths, as it is before the visit
    const QiecValue *first;
    QiecBlock block; // gives the next state
    bool is_reversed, keeps_all, is_marginal;
} QiecScan;

typedef enum {
    TERM_LET,         // binds `value`
    TERM_SAMPLE,      // binds a draw at the site that is labelled with the variable's name
    TERM_OBSERVE,     // binds nothing
    TERM_SCORE,       // binds `value`, a Real, and adds it to the log joint
    TERM_MARGINALIZE, // binds the latent, in its body only
    TERM_SCAN,        // binds its states
    // The rest bind their result.
    TERM_CALL,
    TERM_PERFORM, // request
    TERM_IF,      // choice
    TERM_CASE,    // match
    TERM_HANDLE,
    TERM_WITH, // scope, in which the instance is declared
    TERM_RESUME,
    TERM_DERIVE,
} QiecTermKind;

struct QiecTerm {
    QiecTermKind kind;
    Span span;
    const QiecVariable *variable;
    const QiecInstance *instance; // that it performs a request on, handles or declares; or NULL
    union {
        const QiecValue *value;
        const QiecDraw *sample;
        const QiecObserve *observe;
        const QiecMarginalize *marginalize;
        const QiecCall *call;
        const QiecRequest *request;
        const QiecIf *choice;
        const QiecCase *match;
        const QiecHandle *handle;
        const QiecBlock *scope;
        const QiecResume *resume;
        const QiecDerive *derive;
        const QiecScan *scan;
    };
};

// The blocks directly inside a term, in order; NULL after the last. A `marginalize` has only a
// body.
const QiecBlock *qiec_term_block(const QiecTerm *term, size_t position);
// Calls `visit` on each term, however deep, before those inside it.
void qiec_walk_terms(const QiecBody *body, void (*visit)(const QiecTerm *term, void *context),
                     void *context);
// The `marginalize` that ends the block of a marginal scan.
const QiecTerm *qiec_scan_transition(const QiecScan *scan);
// NULL if the constructor has none.
const QiecBranch *qiec_find_branch(const QiecCase *match, const QiecSignature *constructor);
// The axis that the observation's map at that position sends rows to, in a block over `group`.
const QiecAxis *qiec_via_axis(const QiecObserve *observe, const QiecAxis *group, size_t position);
