// The syntax tree. Every node has the same type; its kind says which member of the union names
// its children. All of those members overlay `slots`, so a walk that cares about no kind in
// particular needs no switch. A child that was not written is NULL, and that includes lists.
#pragma once

#include "base/span.h"

typedef enum {
    // Stands for a declaration or step that did not parse. text: the declared name, if known.
    SYNTAX_ERROR,
    SYNTAX_LIST, // items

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

    // Program steps.
    SYNTAX_SAMPLE,      // draw
    SYNTAX_OBSERVE,     // draw
    SYNTAX_MARGINALIZE, // draw
    SYNTAX_LET,         // binding
    SYNTAX_SCORE,       // binding
    SYNTAX_BIND,        // binding: `let x <- f()`

    // Declarations. text: the keyword. The first slot of each is its name, or a list of names.
    SYNTAX_COMPOSITION, // composition
    SYNTAX_OBJECT,      // object
    SYNTAX_PROGRAM,     // program
    SYNTAX_EXPORT,      // export
} SyntaxKind;

enum { SYNTAX_SLOT_COUNT = 8 };

typedef struct Syntax Syntax;

struct Syntax {
    SyntaxKind kind;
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
        // clang-format on
    };
};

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

typedef struct {
    Syntax *declarations;  // a list, never NULL
    VECTOR(Span) comments; // every comment of every form, in order
} SyntaxFile;
