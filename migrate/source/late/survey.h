// What can be told about each value of a module without compiling it. Old source does not compile,
// so the compiler's types are of no help. A flag is set only where the text shows that it holds.
#pragma once

#include "migrate/source/late/families.h"
#include "migrate/source/late/tree.h"

typedef enum { NUMBERS_UNKNOWN, NUMBERS_REAL, NUMBERS_INT, NUMBERS_BOOL } Numbers;

enum { RANK_UNKNOWN = -1 };

typedef struct {
    Numbers numbers; // by today's rules
    int rank;
    const char *first_axis, *last_axis; // NULL unless an object names it
    size_t length;                      // of the last axis, where a list shows it; or 0
    bool is_literal;                    // numbers as written, perhaps signed or in lists
    bool is_constant;                   // one number, which is `constant`
    double constant;
    bool is_simplex; // along the last axis
    bool is_probability;
    bool can_be_negative, can_be_zero; // with a probability above zero
} Traits;

typedef struct {
    const Statement *step; // NULL for a parameter, a binder or an input
    Traits traits;
    bool is_free;
    bool is_index;    // it is read in a subscript
    bool is_map;      // `via` names it
    bool is_argument; // a draw takes it for a real parameter
    bool is_sentence; // `parse` reads it
} Variable;

typedef struct Value {
    Traits traits;
    Numbers wanted;     // what its place takes without a conversion, if only one kind will do
    Variable *variable; // of a name
    const Statement *statement;
    bool is_first_read; // of a free name
    bool is_in_draw;    // where nothing can be computed
} Value;

// Of a family, in a step.
typedef struct {
    const Statement *step;
    const OldFamily *family;
    const OldParameter *parameter;
    const Node *value;
    const char *keyword; // NULL if it goes by position
    bool is_nested;      // its family is an argument too
} Argument;

typedef struct Draw {
    const Statement *callee; // NULL for a family
    const OldFamily *family; // that of a morphism too; NULL if it is none of the old ones
    Variable *variable;      // the first that it binds
} Draw;

typedef struct Survey {
    Nodes values; // each before its operands
    VECTOR(Argument) arguments;
} Survey;

// Also fills in `value` of each node that it lists, and `draw` of each draw.
const Survey *late_survey(Module *module);

// The family after a morphism's `~`, or NULL.
const OldFamily *late_family_of(const Module *module, const Statement *morphism);

static inline bool late_is_whole(const Node *node) {
    Numbers numbers = node->value->traits.numbers;
    return numbers == NUMBERS_INT || numbers == NUMBERS_BOOL;
}

static inline bool late_is_call_of(const Node *node, const char *names) {
    return node->kind == NODE_CALL && text_among(node->left->text, names);
}

static inline bool late_is_family(const OldFamily *family, const char *names) {
    return family != NULL && text_among(family->name, names);
}

// What a named argument gives, or else the argument.
static inline Node *late_given(Node *argument) {
    return argument->kind == NODE_PAIR ? argument->right : argument;
}

#define REDUCTIONS "sum mean prod max min logsumexp"
#define UNARY_REAL_FUNCTIONS                                                                       \
    "exp log sigmoid softplus sqrt softmax tanh expm1 log1p log2 log10 rsqrt square reciprocal "   \
    "sign sin cos tan asin acos atan sinh cosh asinh acosh atanh erf erfc erfinv lgamma digamma "  \
    "floor ceil trunc round logsigmoid softsign relu relu6 elu selu gelu silu mish log_softmax "   \
    "cumsum sort normalize"
