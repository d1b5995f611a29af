// Source of 0.1 to 0.10, parsed as far as the hops need it. A node is a run of tokens. Expressions
// have nodes only where a hop changes something, and each name is marked with its role instead.
#pragma once

#include <string.h>

#include "migrate/source/hop.h"

typedef enum {
    EARLY_END,
    EARLY_NAME,
    EARLY_INTEGER,
    EARLY_FLOAT,
    EARLY_STRING,
    EARLY_PUNCTUATION,
} EarlyTokenKind;

// Bits, so that a set of them is a mask.
typedef enum {
    AS_KEYWORD = 0,
    AS_FIXED = 1 << 0, // a name that no declaration gives: an option, an effect, a function
    AS_LABEL = 1 << 1, // a rule, sort, category or member
    AS_OBJECT = 1 << 2,
    AS_PATTERN = 1 << 3,     // in a pattern of a deduction, or among its atoms
    AS_FORM = 1 << 4,        // in the form of a lexicon entry
    AS_CONSTRUCTOR = 1 << 5, // applied there
    AS_MORPHISM = 1 << 6,
    AS_BINDER = 1 << 7,
    AS_VARIABLE = 1 << 8,
} EarlyRole;

typedef struct {
    Span span;
    uint16_t kind; // an EarlyTokenKind
    uint16_t role; // an EarlyRole
} EarlyToken;

typedef enum {
    EARLY_FILE,
    // A declaration, step or entry that is no more than its parts.
    EARLY_LINE,

    EARLY_COMPOSITION,
    EARLY_CATEGORY,
    EARLY_OBJECT, // `alias`, `space` and `type` too
    EARLY_MORPHISM,
    EARLY_CONTRACTION,
    EARLY_EXPORT,
    EARLY_PROGRAM, // `posterior` too
    EARLY_DEDUCTION,
    EARLY_SIGNATURE,
    EARLY_ENCODER,
    EARLY_DECODER,
    EARLY_LOSS,

    EARLY_DRAW,
    EARLY_OBSERVE,
    EARLY_MARGINALIZE,
    EARLY_LET,

    EARLY_ATOMS,
    EARLY_LEXICON_FILE,
    EARLY_SECTION, // a word, and a block of entries
    EARLY_SORT,

    EARLY_BLOCK,      // lines, with the braces around them if there are any
    EARLY_LIST,       // bracketed items that 0.11 can spread over lines
    EARLY_ITEM,       // of a list, of options, or of the arguments of a space or parser
    EARLY_PARAMETERS, // a list in square brackets that become round ones
    EARLY_CLAUSE,     // keywords, then one value or several; it becomes an option
    EARLY_OPTIONS,
    EARLY_REPLICAS,
    EARLY_ARROW,
    EARLY_FAMILY,      // from the `~` on
    EARLY_INITIALIZER, // from the `=` on
    EARLY_SIZE,        // an integer that stands for an object
    EARLY_NUMERAL,     // one in a pattern of a deduction
    EARLY_SPACE,
    EARLY_PARSER,
    EARLY_NAMES,      // in square brackets
    EARLY_TARGET,     // what a step binds
    EARLY_ANNOTATION, // from the `:` on
    EARLY_CALL,       // from the `<-` or `~` on
    EARLY_RESULTS,    // of a `return`, in parentheses
    EARLY_LEARNABLE,
    EARLY_COMMA, // after an entry
    EARLY_WEIGHT,
    EARLY_ATTACHMENT,

    // These never were in a release.
    EARLY_PLATE_CODOMAIN, // `-> K`
    EARLY_SUBSCRIPT,      // `[n]`
    EARLY_LOOP,           // `for n in N`
    EARLY_MODEL,          // `(m)` after `posterior p`
} EarlyKind;

// Nodes lie in one array, each before those within it.
typedef struct {
    EarlyKind kind;
    uint32_t first, end; // tokens; `end` is one past the last
    uint32_t size;       // in nodes, itself included
} EarlyNode;

typedef struct {
    Bytes text;
    VECTOR(EarlyToken) tokens; // the last is EARLY_END
    VECTOR(EarlyNode) nodes;   // the first is EARLY_FILE
} EarlyTree;

#define EARLY_EACH_CHILD(child, node)                                                              \
    for (const EarlyNode *child = (node) + 1; child < (node) + (node)->size; child += child->size)
#define EARLY_EACH_WITHIN(inner, node)                                                             \
    for (const EarlyNode *inner = (node) + 1; inner < (node) + (node)->size; inner++)

// The text that a hop is given, which has the syntax of `previous`, the release of the hop before,
// unless the file is newer than that. NULL after an error.
const EarlyTree *early_parse(Crossing *crossing, Release previous);

// The first child of that kind, or the first clause with that first word. NULL if there is none.
const EarlyNode *early_child(const EarlyNode *node, EarlyKind kind);
const EarlyNode *early_clause(const EarlyTree *tree, const EarlyNode *node, const char *word);

static inline Span early_token_span(const EarlyTree *tree, uint32_t token) {
    return tree->tokens.items[token].span;
}

static inline Span early_span(const EarlyTree *tree, const EarlyNode *node) {
    return span_join(early_token_span(tree, node->first), early_token_span(tree, node->end - 1));
}

static inline Bytes early_bytes(const EarlyTree *tree, uint32_t token) {
    Span span = early_token_span(tree, token);
    return span_bytes(tree->text, span);
}

static inline bool early_is(const EarlyTree *tree, uint32_t token, const char *word) {
    Bytes bytes = early_bytes(tree, token);
    return bytes.size == strlen(word) && memcmp(bytes.data, word, bytes.size) == 0;
}

// Whether it is one of the space-separated `words`.
bool early_is_among(const EarlyTree *tree, uint32_t token, const char *words);
const char *early_text(Arena *arena, const EarlyTree *tree, uint32_t token);
// The tokens from `first` up to `end`, on one line and without comments.
const char *early_joined(Arena *arena, const EarlyTree *tree, uint32_t first, uint32_t end);
// Deletes those tokens and the spaces before each. Comments and line ends among them stay.
void early_delete(Edits *edits, const EarlyTree *tree, uint32_t first, uint32_t end);

static inline bool early_is_blank(char character) {
    return character == ' ' || character == '\t' || character == '\r' || character == '\f' ||
           character == '\v';
}
