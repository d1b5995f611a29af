// The syntax tree. Every node has the same type; its kind says which member of the union names
// its children. All of those members overlay `slots`, so a walk that cares about no kind in
// particular needs no switch. A child that was not written is NULL, and that includes lists.
#pragma once

#include "base/map.h"
#include "base/span.h"

typedef enum {
    // Stands for a declaration or step that did not parse. text: the declared name, if known.
    SYNTAX_ERROR, // error
    SYNTAX_LIST,  // items

    // Leaves. text: as written. A string is without its quotes, and with its escapes resolved.
    // Where the grammar says `number`, the sign is part of the text; in a value it is an operator.
    SYNTAX_NAME,
    SYNTAX_INTEGER, // fits 64 bits
    SYNTAX_FLOAT,   // finite
    SYNTAX_STRING,
    SYNTAX_BOOLEAN,
    SYNTAX_UNIT,

    // Shared by several sub-grammars.
    SYNTAX_PAIR,   // pair: `name = value`, `name : value`, `0 -> value`; a bare option has no value
    SYNTAX_ARRAY,  // items: `[a, b]` as a value, draw argument, option value or shape
    SYNTAX_TUPLE,  // items: `(a, b)` as a value, pattern or result; `A * B * C` as a type
    SYNTAX_BINARY, // binary, text: the operator, in a value, object or morphism; `->` in a type
    SYNTAX_CALL,   // call: in a value, draw argument, option, object (`T(A)`), morphism or action

    // Values.
    SYNTAX_UNARY,     // unary, text: `-` or `not`
    SYNTAX_SUBSCRIPT, // subscript: in a draw argument, the one index is an object
    SYNTAX_METHOD,    // method
    SYNTAX_LAMBDA,    // lambda
    SYNTAX_FACTOR,    // factor

    // Objects. A plain reference is a SYNTAX_NAME.
    SYNTAX_FINSET,      // finset
    SYNTAX_SPACE,       // space, text: `Real`, `Simplex` and so on
    SYNTAX_ENUMERATION, // items: names
    SYNTAX_FREE,        // free, text: `FreeResiduated` or `FreeMonoid`

    // Types, sorts and index terms. Without brackets they are a SYNTAX_NAME: `Real`, `FinSet`.
    SYNTAX_APPLIED, // applied: `Tensor[Real]([Row])`, `Shape[2]`, `Mor[A, B]`, `S(Z)`
    SYNTAX_ROW,     // row: `!{a, b | rest lacks c}`

    // Values and actions of computations.
    SYNTAX_CONSTRUCT, // construct
    SYNTAX_PERFORM,   // perform
    SYNTAX_RESUME,    // resume

    // Program steps.
    SYNTAX_SAMPLE,      // draw
    SYNTAX_OBSERVE,     // draw
    SYNTAX_MARGINALIZE, // draw
    SYNTAX_LET,         // binding
    SYNTAX_SCORE,       // binding
    SYNTAX_BIND,        // binding: `let x <- f()`

    // Statements of computations, beside SYNTAX_LET and SYNTAX_BIND. There an action that stands
    // alone is a SYNTAX_BIND with no name.
    SYNTAX_RETURN, // unary
    SYNTAX_HANDLE, // handle
    SYNTAX_WITH,   // instance
    SYNTAX_IF,     // conditional
    SYNTAX_CASE,   // match

    // Lines in the blocks of declarations.
    SYNTAX_SECTION,   // section, text: `atoms`, `binders`, `lexicon`, `sorts` and so on
    SYNTAX_ENTRY,     // entry, text: its keyword, if it has one
    SYNTAX_WORD,      // word: a line of a lexicon
    SYNTAX_OPERATION, // operation: of an effect; a constructor; an edge kind, text: `->` or `--`
    SYNTAX_BINDER,    // binder: of a signature
    SYNTAX_CLAUSE,    // clause: of a handler, text: `return` for that one; a branch of a `case`

    // Declarations. text: the keyword. The first slot of each is its name, or a list of names.
    SYNTAX_COMPOSITION,  // composition
    SYNTAX_OBJECT,       // object
    SYNTAX_PROGRAM,      // program
    SYNTAX_EXPORT,       // export, whose first slot is what it exports
    SYNTAX_CATEGORY,     // category
    SYNTAX_MORPHISM,     // morphism
    SYNTAX_CONTRACTION,  // contraction
    SYNTAX_DEFINE,       // define: `define f = g >> h`
    SYNTAX_RULE,         // rule, also as a line of a deduction
    SYNTAX_SCHEMA,       // schema
    SYNTAX_BUNDLE,       // bundle
    SYNTAX_DEDUCTION,    // deduction
    SYNTAX_INTERPRET,    // interpret
    SYNTAX_SIGNATURE,    // signature
    SYNTAX_ENCODER,      // coder
    SYNTAX_DECODER,      // coder
    SYNTAX_LOSS,         // loss
    SYNTAX_INDEX,        // index
    SYNTAX_FAMILY,       // family
    SYNTAX_EFFECT,       // effect
    SYNTAX_INSTANCE,     // instance
    SYNTAX_HANDLER,      // handler
    SYNTAX_COMPUTATION,  // computation: `define f(x : Int) : Int !{} =`
    SYNTAX_RELATION,     // relation
    SYNTAX_STRING_GRAPH, // string_graph
    SYNTAX_STRING_SCORE, // string_score: `relation_score` or `string_graph_score`
} SyntaxKind;

enum { SYNTAX_SLOT_COUNT = 8 };

typedef struct Syntax Syntax;

struct Syntax {
    SyntaxKind kind;
    uint32_t height; // of an expression, at most LIMIT_EXPRESSION_DEPTH; 0 for anything larger
    Span span;
    const char *text;
    const char *doc; // the doc comment above it, its lines joined by newlines; or NULL
    union {
        Syntax *slots[SYNTAX_SLOT_COUNT];
        // Kinds marked `items` above have no slots.
        struct {
            Syntax **items;
            size_t count;
        };
        // clang-format off
        struct { Syntax *names; } error; // all that it seems to declare
        struct { Syntax *name, *value; } pair;
        struct { Syntax *left, *right; } binary;
        struct { Syntax *operand; } unary;
        struct { Syntax *name, *statics, *arguments; } call;
        struct { Syntax *base, *indices; } subscript;
        struct { Syntax *receiver, *name, *arguments; } method;
        struct { Syntax *parameter, *body; } lambda;
        // binders: pairs. It has either a body or cases, which are pairs named by integers.
        struct { Syntax *binders, *body, *cases; } factor;
        struct { Syntax *size; } finset;
        struct { Syntax *sizes, *bounds; } space;
        struct { Syntax *generators, *options; } free;
        struct { Syntax *name, *statics, *indices; } applied;
        // pattern: a name or tuple. A named argument is a pair. Only `marginalize` has a body.
        struct { Syntax *pattern, *annotation, *callee, *statics, *arguments, *options, *body; } draw;
        struct { Syntax *name, *type, *value; } binding;
        struct { Syntax *name, *options, *laws; } composition;
        struct { Syntax *names, *value; } object;
        // statics: pairs. parameters: all names, or all pairs. result: a name, or a tuple of
        // names or of `label : name` pairs.
        struct { Syntax *name, *statics, *parameters, *domain, *codomain, *options, *steps, *result; } program;
        struct { Syntax *value; } export;

        struct { Syntax *names; } category;
        // What follows `~` is either a distribution, with arguments as in a draw, or a morphism.
        struct { Syntax *names, *domain, *codomain, *options, *distribution, *value; } morphism;
        // inputs: pairs whose values are `->`.
        struct { Syntax *name, *inputs, *domain, *codomain, *options; } contraction;
        struct { Syntax *name, *value, *where; } define;

        struct { Syntax *name, *variables, *premises, *conclusion, *options; } rule;
        // parameters: pairs, each named by a list of names.
        struct { Syntax *name, *parameters, *domain, *codomain; } schema;
        struct { Syntax *name, *rules; } bundle;
        struct { Syntax *name, *domain, *codomain, *options, *entries; } deduction;
        struct { Syntax *name, *options, *deduction, *type, *entries; } interpret;
        struct { Syntax *entries; } section;
        // Each rule that makes one says what it puts where.
        struct { Syntax *name, *arguments, *options, *value; } entry;
        // category: absent for `*`.
        struct { Syntax *spellings, *category, *value, *options; } word;

        struct { Syntax *name, *parameters, *sections; } signature;
        struct { Syntax *name, *binders, *arguments, *result; } operation;
        // bound and scoped: pairs. An annotated variable is `name : (sort : (name : sort))`.
        struct { Syntax *name, *bound, *scoped, *result; } binder;
        struct { Syntax *name, *signature, *arguments, *options, *entries; } coder;
        struct { Syntax *name, *options, *value; } loss;

        struct { Syntax *name, *constructors; } index;
        struct { Syntax *name, *binders, *indices, *constructors; } family;
        struct { Syntax *name, *binders, *operations; } effect;
        // Only `with instance` has a body.
        struct { Syntax *name, *effect, *body; } instance;
        struct { Syntax *name, *binders, *effect, *input, *answer, *parameters, *options, *clauses; } handler;
        // parameters: names, or pairs where they have types.
        struct { Syntax *name, *binders, *parameters, *resumes, *body; } clause;
        struct { Syntax *name, *binders, *parameters, *type, *row, *body; } computation;
        struct { Syntax *instances, *tail, *lacks; } row;
        struct { Syntax *call, *type; } construct;
        struct { Syntax *instance, *call; } perform;
        struct { Syntax *value, *parameters; } resume;
        struct { Syntax *instance, *handler, *arguments, *body; } handle;
        struct { Syntax *condition, *then, *otherwise; } conditional;
        struct { Syntax *value, *indices, *motive, *branches; } match;

        // It has either options and entries, or a recipe, which is a call.
        struct { Syntax *name, *options, *entries, *recipe; } relation;
        struct { Syntax *name, *entries; } string_graph;
        struct { Syntax *name, *subject, *options; } string_score;
        // clang-format on
    };
};

static inline bool syntax_has_items(SyntaxKind kind) {
    return kind == SYNTAX_LIST || kind == SYNTAX_ARRAY || kind == SYNTAX_TUPLE ||
           kind == SYNTAX_ENUMERATION;
}

// A node's items, or else its slots, of which any may be NULL.
static inline size_t syntax_child_count(const Syntax *node) {
    return syntax_has_items(node->kind) ? node->count : SYNTAX_SLOT_COUNT;
}

static inline Syntax *syntax_child(const Syntax *node, size_t position) {
    return syntax_has_items(node->kind) ? node->items[position] : node->slots[position];
}

// Whether nodes of this kind take lines of their own, as steps and declarations do.
static inline bool syntax_is_statement(SyntaxKind kind) {
    return kind == SYNTAX_ERROR || kind >= SYNTAX_SAMPLE;
}

// The node may be absent.
static inline bool syntax_is_number(const Syntax *node) {
    return node != NULL && (node->kind == SYNTAX_INTEGER || node->kind == SYNTAX_FLOAT);
}

// Whether it is a name among the space-separated `words`. The node may be absent.
static inline bool syntax_is_word(const Syntax *node, const char *words) {
    return node != NULL && node->kind == SYNTAX_NAME && text_among(node->text, words);
}

static inline bool syntax_is_call_of(const Syntax *node, const char *words) {
    return node != NULL && node->kind == SYNTAX_CALL && text_among(node->call.name->text, words);
}

// The name of a call; anything else, as it is.
static inline const Syntax *syntax_head(const Syntax *node) {
    return node->kind == SYNTAX_CALL ? node->call.name : node;
}

// The number of items in a list, which may be absent.
static inline size_t syntax_count(const Syntax *list) {
    return list == NULL ? 0 : list->count;
}

// Declares `item` as each item of a list, which may be absent.
#define SYNTAX_EACH(item, list)                                                                    \
    for (Syntax *const *item##_at = (list) != NULL ? (list)->items : NULL, *item;                  \
         item##_at != NULL && item##_at != (list)->items + (list)->count &&                        \
         (item = *item##_at) != NULL;                                                              \
         item##_at++)

// Those that a deduction lists, by name.
Map syntax_atoms(Arena *arena, const Syntax *deduction);

// A program's parameters, if it has some and they are of that form; else NULL.
const Syntax *syntax_bare_parameters(const Syntax *program);
const Syntax *syntax_typed_parameters(const Syntax *program);
// The names that a program returns, without their labels.
size_t syntax_returned_count(const Syntax *program);
const Syntax *syntax_returned_name(const Syntax *program, size_t position);

typedef struct {
    Bytes source;          // borrowed; empty if it was refused as a whole
    Syntax *declarations;  // a list, never NULL
    VECTOR(Span) comments; // every comment of every form, in order
} SyntaxFile;

bool syntax_is_product(const Syntax *syntax);
// Whether it is `p * q * r` with no parentheses around `p * q`.
bool syntax_is_long_product(const Syntax *syntax);
