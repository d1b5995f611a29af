// Morphisms, and the algebra over them. Each is checked where it is declared, and kept as a typed
// tree. A name stands for its node, so trees share their parts and stay as small as the source.
#pragma once

#include "elab/declarations.h"
#include "elab/tensor/tensor.h"

// A domain or a codomain, as its flat factors. With none, it is the object of one element.
typedef struct {
    const Object *const *items;
    size_t count;
} Side;

typedef enum {
    RULE_TENSOR_OP,
    RULE_JOIN,
    RULE_UNIT,
    RULE_ZERO,
    RULE_NEGATION,
    RULE_MEET,
} RuleOperation;

enum { RULE_OPERATION_COUNT = RULE_MEET + 1 };

// One line of a `composition` body.
typedef struct {
    const QiecVariable *parameters[2];
    const QiecValue *value; // NULL if the line is absent
    size_t slot_count;
} RuleDefinition;

// How the entries of tensors combine. Two rules are one only if they have one address.
typedef struct {
    const char *name;
    const char *levels;                  // space-separated; every rule also has the level `rule`
    const RuleDefinition *definitions;   // by RuleOperation; NULL for a built-in rule
    const char *formulas[RULE_ZERO + 1]; // what a built-in one has instead
    bool is_semiring;                    // so that its products and joins may be regrouped
} CompositionRule;

typedef enum {
    SOURCE_LINEAR,
    SOURCE_MLP,
    SOURCE_TABLE,
    SOURCE_IDENTITY,
    SOURCE_POSITIONS,
    SOURCE_SELF_ATTENTION,
} NetworkSource;

// What a learned kernel or function computes from its input, with every default filled in.
typedef struct {
    NetworkSource source;
    VECTOR(int64_t) hidden; // the widths of an MLP's layers
    const char *activation, *output;
    int64_t positions, heads;
    bool is_causal;
    bool is_latent; // its weights are sites, with the prior Normal(0, prior_scale)
    double prior_scale;
} Network;

// How a part of a network's output is brought into the range of a family's parameter.
typedef enum {
    HEAD_ANY,
    HEAD_EXP,      // max(exp x, 1e-7)
    HEAD_SOFTPLUS, // softplus x + 1e-7
    HEAD_SHIFTED,  // softplus x + 0.1
    HEAD_SIGMOID,
} HeadRange;

enum { MOST_HEADS = 3 };

// What a `morphism` declaration says. All of its names and replicas share it.
typedef struct {
    const Syntax *syntax;
    const Object *domain, *codomain;
    const Family *family;   // of a learned kernel or an embedding
    const Network *network; // of those, unless the family is not learned; and of a function
    const HeadRange *heads; // one for each parameter of a family that is learned
    const Kernel *kernel;   // of a fixed law or a GP
    const Syntax *prior;    // of a parameter, or NULL; a call that each draw reads again
    QiecShape over, iid;
} Declared;

// An operand of a contraction, or its result.
typedef struct {
    Side domain, codomain;
    VECTOR(size_t) indices; // one for each factor of the two
} Wired;

typedef struct {
    const CompositionRule *rule;
    VECTOR(Wired) inputs;
    Wired output;
    VECTOR(const Object *) indices; // what each ranges over
} Contraction;

typedef struct {
    const char *name;
    Span span;
    const char *formula;   // of each entry, or of each row that it normalises
    Side along;            // of a normalisation
    const Morphism *prior; // of `bayes_invert`
} TransformationStep;

typedef struct {
    const CompositionRule *source, *target;
    VECTOR(TransformationStep) steps;
} Transformation;

typedef enum {
    // One name of a `morphism` declaration: declared.
    MORPHISM_PARAMETER,
    MORPHISM_STOCHASTIC, // a kernel without a family
    MORPHISM_KERNEL,
    MORPHISM_EMBED,
    MORPHISM_DISCRETIZE,
    MORPHISM_FUNCTION,

    MORPHISM_PROGRAM, // program
    MORPHISM_DATA,    // key
    MORPHISM_IDENTITY,
    MORPHISM_CUP,
    MORPHISM_CAP,

    // These have parts.
    MORPHISM_SEQUENCE, // two, in the order in which they run
    MORPHISM_PRODUCT,  // two
    MORPHISM_FAN,
    MORPHISM_REPEAT,  // count: 0 if it is not written
    MORPHISM_STACK,   // count
    MORPHISM_SCAN,    // scan
    MORPHISM_RESHAPE, // an observed morphism whose sides are not its initializer's
    MORPHISM_DAGGER,
    MORPHISM_TRACE,
    MORPHISM_MARGINAL,
    MORPHISM_CURRY_LEFT,
    MORPHISM_CURRY_RIGHT,
    MORPHISM_FREEZE,
    MORPHISM_CHANGE_BASE, // transformation; parts: the tensor, then the prior of each inversion
    MORPHISM_CONTRACTION, // contraction
    MORPHISM_CHART,       // start; parts: `lex`, `binary` and perhaps `unary`
} MorphismKind;

typedef VECTOR(const Morphism *) MorphismList;

struct Morphism {
    MorphismKind kind;
    Span span;
    const char *name; // of a declared one, a program or data; a replica has its own
    Side domain, codomain;
    const CompositionRule *rule; // NULL unless it is a tensor
    MorphismList parts;
    // Sharing hides how large a tree is, so a walk looks at these before it starts.
    size_t height;       // at most LIMIT_EXPRESSION_DEPTH
    size_t size;         // in nodes, with names and repetitions unfolded; it stops at SIZE_MAX
    bool has_scan;       // itself, or among its parts
    bool gives_sequence; // its last scan has `outputs=all`
    union {
        const Declared *declared;
        struct {
            const ProgramSymbol *symbol;
            Map statics;
            const Syntax *arguments; // names, which the program that draws it binds; or NULL
        } program;
        const char *key;
        int64_t count;
        struct {
            const Syntax *init;    // a name; NULL for `zeros`
            const char *cell_name; // as it is written; NULL for an expression
            bool is_reversed;
        } scan;
        const Transformation *transformation;
        const Contraction *contraction;
        int64_t start;
    };
};

static inline bool morphism_is_declared(const Morphism *morphism) {
    return morphism->kind <= MORPHISM_FUNCTION;
}

// NULL, without an error, if there is none.
const CompositionRule *composition_built_in(const char *name);
void declare_composition(Declarations *declarations, const Syntax *syntax);
// A `morphism`, a `contraction`, or a `define` of an expression.
void declare_morphism(Declarations *declarations, const Syntax *syntax);
// Whether what is exported is a morphism's name or an expression. If so, it is checked.
bool export_morphism(Declarations *declarations, const Syntax *value);

// The tensors and charts that have been declared or exported.
TensorEntries morphism_entries(const Declarations *declarations);
// What a `morphism` or a `define` has given the name to, or NULL.
const Morphism *morphism_find(const Declarations *declarations, const char *name);
// The replicas that the name stands for, or NULL.
const MorphismList *morphism_find_replicas(const Declarations *declarations, const char *name);
// Reports such a name where one morphism is wanted.
void morphism_refuse_replicas(Diagnostics *diagnostics, const char *name, Span span);

// side.c

Side side_of(const Object *object);
bool side_resolve(Declarations *declarations, const Map *statics, const Syntax *syntax, Side *side);
// The same, for a side of a tensor. `owner` names what needs it to be one.
bool side_resolve_discrete(Declarations *declarations, const Syntax *syntax, const char *owner,
                           Side *side);
// The factors from `start` up to, but without, `end`.
Side side_slice(Side side, size_t start, size_t end);
Side side_join(Arena *arena, Side first, Side second);
// The same in place, within the limit on factors.
bool side_append(Declarations *declarations, Span span, Side *side, Side more);
bool side_is_discrete(Side side);
bool side_is_continuous(Side side);
bool side_has(Side side, const Object *factor);
bool side_equal(Side left, Side right);
// Whether values of one are values of the other. Discrete factors must be the same objects, while
// continuous ones in a row only need the same total width.
bool side_fits(Side left, Side right);
// The number of elements of a discrete side, and the width of a continuous one. 0 if not known.
int64_t side_size(Side side);
int64_t side_width(Side side);
// The former, where sums and free constructions count too.
int64_t side_element_count(Side side);
// False only if both sizes are known, and differ.
bool side_sizes_agree(Side left, Side right);
const char *side_text(Arena *arena, Side side);
const char *arrow_text(Arena *arena, Side domain, Side codomain);
