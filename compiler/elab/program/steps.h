// A program after resolution: sub-programs and lambdas are inlined, and each mention of a name
// points at the one record of that name. Host data is typed by how the whole body uses it, so
// this form stands between the syntax tree and QIEC.
#pragma once

#include "elab/grammar/grammar.h"
#include "elab/morphism/morphism.h"
#include "qiec/typing.h"

typedef struct Name Name;
typedef struct Expression Expression;
typedef struct Step Step;
typedef struct Frame Frame;
typedef struct WrittenScan WrittenScan;
typedef VECTOR(Step *) Steps;

typedef enum {
    NAME_FREE,   // host data: read while unbound, or observed
    NAME_HEADER, // a domain input or a typed parameter
    NAME_SITE,
    NAME_LATENT, // of a `marginalize`
    NAME_VALUE,  // of a `let`, a `score`, a call or a sub-program's argument
    NAME_BINDER, // of a `factor` or a lambda
    NAME_LAMBDA, // `let f = x -> v`
} NameKind;

// The leading axes of a value that a free name takes on when it meets the value.
typedef struct {
    QiecShape axes;
    size_t rank_beyond; // how many more axes the value has
} Plate;

struct Name {
    NameKind kind;
    const char *text; // after renaming, so perhaps `theta$z`
    Span span;        // where it is bound, or else first read
    const Step *step; // that binds it, if one does

    // Found by resolution.
    bool is_read;
    bool is_observed;
    bool is_weight;              // a site that `weights=latent` makes
    bool is_domain_input;        // named after a factor of the entry's domain
    bool is_implied;             // an input that a morphism names
    bool in_block;               // bound by a `marginalize` block that has not ended
    bool has_ended;              // with its block
    bool is_index;               // a subscript, or the base of one
    bool is_read_whole;          // other than as the base of a value's subscript
    bool is_positioned;          // an operand of arithmetic or of an ordering
    bool is_summed_out;          // the name of a marginal scan, which holds nothing
    size_t subscripts;           // the most that it takes at once
    size_t bound_before;         // how many names were bound when it was first read
    const Object *domain_factor; // the finite factor of the domain that it is named after
    const WrittenScan *scan;     // the innermost one around an entry, or around a block's name
    Name *whole;                 // of an entry: the sequence that it is one position of
    size_t time_rank; // the axes that scans add to an entry, or to a factor of the domain
    const Syntax *lambda;
    Frame *lambda_frame;

    // Found by the inference of host data.
    bool has_given_rows; // every free name behind it has its row axis
    const QiecAxis *row_axis;
    size_t entry_rank; // of one entry of a table
    Plate plate;

    // Found by typing. After an error, the variable stays NULL and readers fail in silence.
    bool has_failed;
    bool is_listed;         // among the program's inputs
    bool takes_every_class; // a binder of a `factor`, or a summed-out latent
    bool joins_objects;     // its first axis comes from two objects of one extent
    QiecParameter input;
    QiecVariable *variable;
    const QiecValue *definition; // of a `let`
    const Family *drawn_from;    // of a site
    const QiecAxis *classes;     // of a categorical draw or a finite domain parameter
};

typedef enum {
    EXPRESSION_FAILED, // an error was reported, here or at a declaration
    EXPRESSION_LITERAL,
    EXPRESSION_NAME,
    EXPRESSION_OPERATOR,     // spelling; one or two operands
    EXPRESSION_BUILTIN,      // spelling; operands
    EXPRESSION_DISTRIBUTION, // family; operands
    EXPRESSION_COMBINATION,  // law; operands: its arguments
    EXPRESSION_COVARIANCE,   // process; operands: the locations along its grid
    EXPRESSION_NETWORK,      // network; operands: its inputs
    EXPRESSION_SUBSCRIPT,    // operands: the base, then the indices
    EXPRESSION_LIST,         // axis, for a case table; operands
    EXPRESSION_TUPLE,
    EXPRESSION_FACTOR,    // name, axis; operands: the body
    EXPRESSION_LET,       // name; operands: a lambda's argument, its body
    EXPRESSION_LENGTH,    // operands: the tensor
    EXPRESSION_MAP,       // name; operands: the tensor, the body
    EXPRESSION_FOLD,      // state, name; operands: the tensor, the first state, the body
    EXPRESSION_SITE,      // spelling: its label
    EXPRESSION_CONSTRUCT, // construct; operands: the fields
    EXPRESSION_FITTED,    // fit; operands: the value
    EXPRESSION_BUNDLE,    // operands: the results of branches
    EXPRESSION_ZIP,       // operands: sequences, whose entries are joined
} ExpressionKind;

typedef struct {
    QiecConstruction construction;
    QiecUse use;
    const QiecType *stated;
} WrittenConstruct;

typedef struct {
    Expression **items;
    size_t count;
} Expressions;

typedef struct {
    Expression *value; // a name
    const QiecType *type;
    QiecRole role;
} WrittenWeight;

// One use of the network of a learned kernel or function.
typedef struct {
    const Declared *declared;
    const char *name;              // that its weights start with
    const QiecAxis *input;         // the coordinates that it reads, or the rows of its table
    const QiecAxis *result;        // of a function's value, or of each of a kernel's heads
    VECTOR(WrittenWeight) weights; // in the order of their use
    bool is_call;                  // it has one input for each factor of its domain
} WrittenNetwork;

typedef enum {
    FIT_EXACT,
    FIT_SCALAR, // a scalar fits a width of 1
    FIT_LINK,   // and counts fit a space, and a truth two elements
} FitSlack;

typedef struct {
    const QiecType *type;
    FitSlack slack;
    const char *what; // names the place, for the error
    bool is_state;
} WrittenFit;

struct Expression {
    ExpressionKind kind;
    Span span;
    Expressions operands;
    Name *name;
    union {
        const QiecValue *literal;
        const char *spelling;
        const Family *family;
        const WrittenLaw *law;
        const QiecAxis *axis;
        Name *state;
        const WrittenConstruct *construct;
        const Kernel *process;
        WrittenNetwork *network;
        const WrittenFit *fit;
    };
};

// A draw as it is written. Which axes it has may still depend on its arguments' types.
typedef struct {
    Span span;
    const WrittenLaw *law;  // NULL for a plain call of a family
    const Family *family;   // of a law, only its parameters as written and the rank of its event
    Expression **arguments; // in the family's order
    Expression *network;    // of a learned kernel, whose heads are the arguments; each is then this
    const QiecAxis *annotation;
    bool has_axes;            // `batch` and `event` are known, whatever the arguments are
    QiecShape batch, event;   // the event includes axes along which the family is only repeated
    const QiecAxis *codomain; // its extent, if it has one
} WrittenDraw;

enum { OPTION_TRUNC_LOWER, OPTION_TRUNC_UPPER, OPTION_CENS, OPTION_CENS_UPPER, OPTION_WEIGHTS };
enum { OBSERVE_OPTION_COUNT = OPTION_WEIGHTS + 1 };
extern const char *const OBSERVE_OPTION_NAMES[OBSERVE_OPTION_COUNT];

typedef struct {
    WrittenDraw draw;
    const char *label;
    Expression *seen;
    Expression *options[OBSERVE_OPTION_COUNT]; // NULL where not given
    size_t option_order[OBSERVE_OPTION_COUNT]; // as they are written, which orders new inputs
    size_t option_count;
    Expressions via;
} WrittenObserve;

typedef struct {
    WrittenDraw prior;       // its batch is the group
    const QiecAxis *classes; // as annotated, or NULL
    bool annotation_is_group;
    bool is_transition;        // of a marginal cell
    size_t written_group_rank; // how many objects `over` lists
    Primitive reduction;
    Steps body;
} WrittenBlock;

typedef struct {
    const QiecComputation *callee;
    Map times;           // as in ProgramSymbol
    QiecStatics statics; // of a program, perhaps only the first few
    Expressions arguments;
    Expressions passed_on;        // the inputs that fill the callee's other parameters
    LatentWeights latent_weights; // which the last of those are
    size_t size;                  // of all the arguments together, in operations
    // For `traverse(items, item -> call)`; else NULL.
    Expression *items;
    Name *item;
} WrittenCall;

typedef struct {
    Grammar *grammar;
    Expression *sentences;
    const QiecAxis *corpus; // NULL for one sentence
    // NULL for learned weights; else the probabilities of each group, or NULL for a group of one.
    Expression **given;
} WrittenParse;

// A sub-program's argument, which must have its parameter's type.
typedef struct {
    Expression *value;
    const char *parameter;
    const QiecType *type;
    bool nonnegative;
    size_t time_rank; // the axes that the sub-program's scans put before those of the type
} WrittenArgument;

// What a visit reads of a sequence or of an observed input.
typedef struct {
    Name *name;
    const QiecType *type; // NULL for the latter
} WrittenEntry;

struct WrittenScan {
    Span span;
    VECTOR(WrittenEntry) entries; // the sequences first
    Name *state;
    const QiecType *state_type;
    Expression *first; // NULL for zeros
    Steps body;
    Expression *next; // NULL in a marginal scan, whose last step is the block that gives it
    bool is_learned, is_reversed, keeps_all, is_marginal;
    const QiecAxis *time; // found by typing
};

typedef enum {
    STEP_LET,
    STEP_SCORE,
    STEP_SAMPLE,
    STEP_OBSERVE,
    STEP_MARGINALIZE,
    STEP_CALL,
    STEP_ARGUMENT,
    STEP_PARSE,
    STEP_SCAN,
} StepKind;

struct Step {
    StepKind kind;
    Span span;
    const char *doc;
    Name *name; // NULL for an observation, and for an argument that is already a name
    union {
        Expression *value;
        WrittenDraw *sample;
        WrittenObserve *observe;
        WrittenBlock *block;
        WrittenCall *call;
        WrittenArgument *argument;
        WrittenParse *parse;
        WrittenScan *scan;
    };
};
