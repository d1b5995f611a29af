// The model IR: first-order, free of effects, and in index notation. A statement names an index
// for each axis that it ranges over and gives one scalar expression of them:
//
//     mu[n] = alpha[group[n]] + sum(k: x[n, k] * beta[k])
//
// So every broadcast, gather and reduction is explicit, and two axes of one size cannot be
// confused. Loop form prints an index as a loop, and array form as a dimension.
//
// Expressions and variables are immutable once lowering has returned, and may be shared.
#pragma once

#include "base/map.h"
#include "qiec/module.h"

typedef struct {
    uint32_t id;      // below the model's index_count; a statement or reduction binds it
    const char *name; // the source's binder, or NULL
    const QiecAxis *axis;
} IrIndex;

typedef struct {
    const IrIndex *const *items;
    size_t count;
} IrIndices;

typedef struct IrExpression IrExpression;

typedef struct {
    const IrExpression *const *items;
    size_t count;
} IrExpressions;

typedef enum {
    ORIGIN_EXTENT,    // the Int size of an open axis; an input that the data's shapes determine
    ORIGIN_INPUT,     // data
    ORIGIN_PARAMETER, // of a function, so that nothing checks it against any bounds
    ORIGIN_LATENT,    // a sampled site
    ORIGIN_LET,       // named in the source
    ORIGIN_TEMPORARY, // named by the compiler
} IrOrigin;

typedef struct {
    uint32_t id; // below the model's variable_count
    // As in the source, so perhaps `theta$z`. A site's is unique: `s`, then `s@1` when a second
    // call reaches it.
    const char *name;
    const char *doc;
    Span span;
    IrOrigin origin;
    QiecElement element; // Bool, Int or Real; a LogWeight has become a Real
    QiecShape shape;
    bool varies; // is a latent, or depends on one
} IrVariable;

typedef enum {
    IR_CONSTANT, // constant
    IR_INDEX,    // index: its position, counted from the model's index_base
    IR_READ,     // variable; operands: an Int subscript for each of its axes
    IR_APPLY,    // primitive, an entrywise one; operands
    IR_REDUCE,   // primitive, a reduction, over its one index; operands: the body
    // A whole vector or matrix, over `indices`; operands: the body. It stands only as an operand
    // of IR_LAW or IR_MEASURE, and among the `values` of a statement that says so.
    IR_ARRAY,
    IR_LAW,     // family; operands: one per parameter, an IR_ARRAY where that has axes
    IR_MEASURE, // measure; operands: an IR_LAW and a point. Every constant is kept.
} IrExpressionKind;

// The last two take a Real point, which need not be in the support.
typedef enum { MEASURE_LOG_DENSITY, MEASURE_LOG_CDF, MEASURE_LOG_CCDF } IrMeasure;

struct IrExpression {
    IrExpressionKind kind;
    QiecElement element; // for IR_LAW, that of its draws
    IrExpressions operands;
    IrIndices indices; // those that it binds
    union {
        QiecLiteral constant;
        const IrIndex *index;
        const IrVariable *variable;
        Primitive primitive;
        const Family *family;
        IrMeasure measure;
    };
    // On an IR_READ: some subscript was not shown to be in range, even given the inputs' bounds.
    // A target that wraps or clamps subscripts must guard it.
    bool unproven;
    // On a sum or difference that lowering made of the terms of a block's steps, whose order means
    // nothing. Only the fingerprint reads it, so it is never stored.
    bool is_total;
};

// Where the entries of an input or latent lie. A bound is NULL, or a scalar expression. An
// input's reads only extents. A latent's may read its statement's indices and earlier variables.
typedef struct {
    SupportKind kind; // SUPPORT_CLASSES comes as SUPPORT_COUNT with both bounds
    const IrExpression *lower, *upper;
} IrSupport;

typedef enum {
    // variable[indices] = value
    IR_DEFINE,
    // variable[indices before `position`, listed..., the other indices] = values[listed...]
    // The variable has one or more axes beyond the indices'; `values` covers them row by row.
    IR_STACK,
    // variable[indices, ...] = primitive(values): a row-wise primitive, concat, cholesky or
    // solve_lower. Each of the values is an IR_ARRAY, or a scalar where the primitive takes one.
    IR_TRANSFORM,
    // variable[g, indices after the first] = the sum of `value` over the first index where
    // `key` is g. The key counts from the index base and reads only that first index.
    IR_SCATTER,
    // For each position of the one index in turn: run `body`, then variable = next. The variable
    // was defined just before, `next` is defined by the body, and they have the same shape. No
    // other variable of the body is read after it, but for those of IR_KEEP.
    //
    // The body only defines variables, unless `is_scan`. A scan's index counts its visits, and its
    // body may hold any statement. A latent there is one site, with a leading axis for each scan
    // around it. See prepare.h for what is left in it once it is prepared.
    IR_FOLD,
    // variable[the scan's index, indices] = value, which reads the whole of a variable. It stands
    // directly in a scan's body, and the variable is read only after that scan.
    IR_KEEP,
    // variable[indices, ...] = the function `callee` of `values`: its extents, and then an IR_ARRAY
    // or a scalar for each of its inputs.
    IR_CALL,
    // If `value` holds, run the first `position` statements of `body`, and otherwise the others.
    // The variable is what the last of those defines. It only ends a function or such an arm.
    IR_BRANCH,
    // variable[indices, event...] is drawn from `law`, at the site `label`.
    IR_SAMPLE,
    // `value`, an IR_ARRAY if the family has event axes, is seen under `law` at each position of
    // the indices, at the site `label`.
    IR_OBSERVE,
    // Adds `value`, summed over the indices, to the log joint under the name `label`.
    IR_SCORE,
    // variable[indices, event...] is drawn afresh from `law`. It is no site, and adds nothing.
    IR_DRAW,
    // Tells of one step of the source that is part of the next score, and adds nothing itself. Its
    // `value` is the step's log term, and its `label` the step's name, which need not be unique.
    //
    // Its indices are `position` visits of scans, the classes of the `depth` blocks around it, a
    // class of its own if it has one, and its rows. In a grouped block, `key` sends its first row
    // index to a group; without a key, that index is the block's own. No prepared model has notes.
    IR_NOTE,
} IrStatementKind;

typedef enum {
    // `values` holds what is seen under `law`, and `support` the bounds of a truncation.
    NOTE_OBSERVATION,
    NOTE_SCORE,
    NOTE_CLASS, // a `marginalize` under `primitive`, with its log prior; its one row is the group
    NOTE_START, // a marginal scan, as a block whose class is the one before a visit
    NOTE_COLLECTED, // an observation whose term became a value; it has only a label
} IrNoteKind;

typedef struct {
    IrNoteKind kind;
    size_t depth;
    bool is_weighted, is_censored;
} IrNote;

// What a latent's variable holds of the machine's site. A native family that stands in for another
// may draw only a part, from which later statements define the whole with a Jacobian of 1.
typedef enum {
    PART_WHOLE,
    PART_ABOVE_LOWER,    // each entry less the lower bound of the site's support
    PART_BELOW_UPPER,    // the upper bound less each entry
    PART_ALL_BUT_LAST,   // along the last axis
    PART_BELOW_DIAGONAL, // of each matrix, row by row, as one axis
    PART_DIAGONAL,
} IrPart;

typedef struct IrModel IrModel;

// A family that the output defines as a distribution of its own, at one choice of axes. Both
// functions are prepared models with one result, and names of their own. Their inputs are the
// family's parameters in order, and for the density then the point. Their extents are open axes
// of the outer model, and are passed first.
//
// Under LAWS_OVER_ROWS, every input and the result has a leading axis of rows, the first extent.
//
// A *path* is the law of all that a scan draws at one site. Its parameters are whatever the loop
// reads, and it has no rows. Its density is one number, and its noise may be of any native family.
typedef struct {
    const Family *family;
    const char *name;       // `SkewNormal`, `Binomial_2`: unique in the model, and not a variable's
    QiecShape event;        // the axes of one draw
    const IrModel *density; // only defines variables; minus infinity outside the support
    // Its samples are noise, not sites: Uniform, Normal, Gamma, Poisson, Binomial(probs),
    // Categorical(probs), Multinomial(probs) or LKJCholesky, drawn at each position of the indices.
    const IrModel *draw;
    bool is_path;
    // For a path: the axes of what its density gives, whose sum is the log density. They are none
    // for a latent's. See outcomes/outcomes.h for the path of an observation, whose `draw` may be
    // NULL.
    QiecShape terms;
    const IrExpression *entry_law; // of one entry of such an observation; only for its support
} IrDefinedLaw;

// A pure computation that is not inlined. Its model only defines variables. The last statement of
// its body is an IR_DEFINE, an IR_CALL or an IR_BRANCH, and defines its one result; so does that of
// an arm. Its extents are open axes of the entry.
typedef struct {
    const char *name; // the source's; once prepared, legal in the target and not a variable's
    const IrModel *model;
} IrFunction;

typedef VECTOR(IrFunction) IrFunctions;

typedef struct IrStatement IrStatement;
typedef VECTOR(IrStatement) IrBlock;

struct IrStatement {
    IrStatementKind kind;
    Span span;
    const char *doc; // from the source
    const IrVariable *variable;
    IrIndices indices;
    const IrExpression *value;
    IrExpressions values;

    size_t position;         // IR_STACK, IR_BRANCH
    size_t callee;           // IR_CALL: a position among the model's functions
    Primitive primitive;     // IR_TRANSFORM
    const IrExpression *key; // IR_SCATTER
    IrBlock body;            // IR_FOLD, IR_BRANCH
    const IrVariable *next;  // IR_FOLD
    bool is_scan;            // IR_FOLD
    bool is_reversed;        // IR_FOLD: visit n of this scan reads its data at the mirror of n
    // IR_SCORE, IR_DEFINE: the total of a `marginalize`. IR_FOLD: the forward algorithm.
    bool sums_out;
    const char *label;   // IR_SAMPLE, IR_OBSERVE, IR_SCORE; no two are equal
    const char *address; // IR_SAMPLE: the site's label; `label@n` for the nth of several
    IrSupport support;   // IR_SAMPLE
    size_t batch_rank;   // IR_SAMPLE, IR_OBSERVE: the later indices are part of the event
    // IR_SAMPLE, IR_OBSERVE. Under LAWS_AS_SCORES it is NULL for a latent whose family the target
    // lacks, or that a scan's state depends on. A score that follows then holds the density.
    const IrExpression *law;
    IrNote note; // IR_NOTE

    // Set by ir_prepare, and so never stored.
    const IrDefinedLaw *defined; // IR_SAMPLE, IR_OBSERVE: the law's family, if it is not native
    const Family *stands_in_for; // IR_SAMPLE: the source's family, which a later score restores
    const char *respelled_from;  // the label as it was, if the target cannot take it; else NULL
    IrPart part;                 // IR_SAMPLE
    bool is_shift;               // IR_DEFINE: see ir_shifted_variable
    bool drops_state;            // IR_FOLD: nothing reads the state that its last turn leaves
};

typedef struct {
    const IrVariable *variable;
    QiecRole role;
    bool shareable; // may be given without its first axis, to give every row one value
    IrSupport support;
    // Only for a path's functions, and so never stored: what else the caller knows of it.
    bool low_open, high_open, is_simplex;
} IrInput;

typedef struct {
    const IrVariable *variable; // ORIGIN_EXTENT, and named as the axis's binder
    // The first input that has the axis, and where; or NULL.
    const IrVariable *input;
    size_t position;
    // Without such an input, the extent is one more than the largest entry of these.
    VECTOR(const IrVariable *) indexed_by;
} IrExtent;

// What a user can ask an output to compute beside the density.
typedef enum { GENERATE_LOG_LIK, GENERATE_PREDICT, GENERATE_CLASSES } IrGenerateKind;

enum { IR_GENERATE_KIND_COUNT = GENERATE_CLASSES + 1 };

typedef struct {
    bool wants[IR_GENERATE_KIND_COUNT];
} IrGenerate;

typedef struct {
    IrGenerateKind kind;
    const char *source; // the observation or the latent; of a block's terms, its first observation
    const IrVariable *variable; // `log_lik_<y>`, `<y>_rep` or `<z>_probs`
} IrGenerated;

typedef struct {
    const char *label; // or NULL
    const IrVariable *variable;
} IrResult;

// A computation or handler that the entry reaches.
typedef struct {
    const char *name;
    size_t caller; // 0 for the entry; else an earlier route, counted from 1
    VECTOR(Span) terms;
} IrRoute;

struct IrModel {
    const char *name; // the entry
    const char *doc;
    const char *fingerprint; // for the heading of an output; NULL until the pipeline has taken it
    Span span;
    VECTOR(IrExtent) extents;
    Map extents_by_name; // set by ir_map_extents
    // In the order that generated models take them: domain, header parameters, index maps,
    // observations, other data.
    VECTOR(IrInput) inputs;
    IrBlock body;
    VECTOR(IrResult) results;
    VECTOR(const IrVariable *) saved; // lets that the user asked to keep in the draws
    IrFunctions functions;            // the entry's, which its functions share
    bool is_function;                 // it is one of them
    VECTOR(IrRoute) routes;           // only for the messages of refusals
    IrGenerate generate;
    uint32_t variable_count, index_count;

    // Set by ir_prepare.
    VECTOR(IrGenerated) generated; // in this order, they are also the last of `saved`
    // For a profile that sets `joins_log_lik`: a name for all generated terms, as one vector in
    // their order. It is NULL if there are none. No statement defines it, unless it is the only
    // one.
    const IrVariable *log_lik;
    int index_base;
    const char **variable_names; // by id: legal in the target, and distinct
    const char **index_names;    // by id: distinct from those and from any index bound around it
    VECTOR(const IrDefinedLaw *) laws;
};

// As a user writes it: `log-lik`, `predict` or `classes`.
const char *ir_generate_name(IrGenerateKind kind);
// The support that holds every value of the element.
IrSupport ir_whole_support(QiecElement element);
// Called once all extents are listed.
void ir_map_extents(Arena *arena, IrModel *model);
// The extent of an axis, as an Int expression.
const IrExpression *ir_extent(Arena *arena, const IrModel *model, const QiecAxis *axis);
