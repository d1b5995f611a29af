// A module of any release from 0.11 on, as far as hops need to know it. The grammar is the union of
// all those releases', and looser than any: the compiler judges the result. What no hop looks into,
// such as a type, is left as a range of tokens.
#pragma once

#include <string.h>

#include "base/map.h"
#include "migrate/source/hop.h"
#include "syntax/lexer.h"

// A line break inside brackets is no token.
typedef struct {
    TokenKind kind;
    Span span;
    const char *text;
    uint32_t partner;    // of a bracket, the index of the other one
    uint32_t line_start; // of the first token on its line
    uint32_t width;      // of that line's indentation
} Lexeme;

typedef enum {
    NODE_NAME,
    NODE_INTEGER, // in a value a sign is an operator, and elsewhere a part of the number
    NODE_FLOAT,
    NODE_STRING,
    NODE_CONSTANT,  // `true`, `false` or `unit`, from 0.19
    NODE_TOKENS,    // anything that is not looked into
    NODE_LIST,      // items; text: the opening bracket, which is `(` for a group or tuple too
    NODE_PAIR,      // left: a name; right: its value or type, which a bare option lacks
    NODE_UNARY,     // text: the operator; right
    NODE_BINARY,    // text: the operator; left, right
    NODE_CALL,      // left: a name; right: the arguments; statics
    NODE_SUBSCRIPT, // left: a name; right: the indices
    NODE_METHOD,    // text: its name; left; right: the arguments, if any
    NODE_LAMBDA,    // left: the parameter; right: the body
    NODE_FACTOR,    // items: binders; right: the body, or a `{` list of pairs
    NODE_SPACE,     // text: `FinSet`, `Real` and so on; items: sizes; right: bounds, if any
} NodeKind;

typedef struct Node Node;
typedef VECTOR(Node *) Nodes;

struct Node {
    NodeKind kind;
    uint32_t height;
    Span span;
    uint32_t first, last; // tokens
    const char *text;
    Node *left, *right, *statics;
    Nodes items;
    struct Value *value; // from the survey
};

typedef enum {
    FORM_OTHER, // a line that is known only by its tokens

    FORM_OBJECT,      // names, value
    FORM_MORPHISM,    // names, domain, codomain, options, value
    FORM_DEFINE,      // name, value, body
    FORM_EXPORT,      // value
    FORM_COMPOSITION, // name, options, value: the level after `as`, body
    FORM_CONTRACTION, // name, domain, codomain, options
    FORM_RULE,        // name, parameters, names: the premises, value, options; also in a deduction
    FORM_SCHEMA,      // name, parameters, domain, codomain
    FORM_BUNDLE,      // name, value
    FORM_DEDUCTION,   // name, options, body
    FORM_ENCODER,     // name, options, body
    FORM_DECODER,     // name, options, body
    FORM_LOSS,        // name, options, body
    FORM_PROGRAM,     // name, statics, parameters, domain, codomain, options, body
    FORM_COMPUTATION, // name, parameters, value: its row, body
    FORM_HANDLER,     // name, options, body

    FORM_SAMPLE,      // names, codomain: the annotation, value: a name or call, options
    FORM_OBSERVE,     // likewise
    FORM_MARGINALIZE, // likewise, with a body
    FORM_LET,         // name, value
    FORM_SCORE,       // name, value
    FORM_CALL,        // value, and the name that it binds, if any
    FORM_DATA,        // name, value: its type
    FORM_RETURN,      // value

    FORM_ATOMS,   // names; `binders` too
    FORM_LEXICON, // value: the file, options; or a body
    FORM_WORD,    // value, options
    FORM_FORMULA, // parameters, value: a line of a composition, encoder, decoder or loss
} Form;

typedef struct Statement Statement;
typedef VECTOR(Statement *) Statements;

// A declaration, or a line of a block.
struct Statement {
    Form form;
    uint32_t first, end; // its own tokens, up to the line break
    uint32_t block_end;  // the token after its block, or after that line break
    uint32_t indent;     // of the block that it is in
    Statement *parent;
    Statement *declaration; // the outermost statement around it, or itself
    Node *name;             // the first of `names`, if it has several
    Nodes names;
    Node *statics, *parameters, *domain, *codomain, *options, *value;
    Statements body;
    struct Draw *draw; // from the survey
};

typedef struct {
    Arena *arena;
    Crossing *crossing; // of the hop that reads it now
    Bytes text;
    VECTOR(Lexeme) tokens; // the last is TOKEN_END
    SyntaxFile file;       // for its comments
    Statements statements; // all of them, in the order of the text
    Nodes variables;       // each name that binds or reads a variable, outside deductions
    Map callees;           // morphisms, programs and computations, to their statements
    Map spellings;         // every name in the text; made when a fresh one is first wanted
    Map *objects;          // to their sides; made when one is first wanted
    struct Survey *survey;
} Module;

// The text that a hop starts from. After an error the module is empty.
Module *late_read(Crossing *crossing);

static inline bool late_same(const char *text, const char *word) {
    return text[0] == word[0] && strcmp(text, word) == 0;
}

static inline const Lexeme *late_token(const Module *module, uint32_t index) {
    return &module->tokens.items[index];
}

static inline bool late_token_is(const Module *module, uint32_t index, const char *text) {
    return late_same(late_token(module, index)->text, text);
}

static inline Span late_span_of(const Module *module, const Statement *statement) {
    return span_join(late_token(module, statement->first)->span,
                     late_token(module, statement->end - 1)->span);
}

// Either may be NULL.
static inline bool late_is_name(const Node *node, const char *text) {
    return node != NULL && node->kind == NODE_NAME && text_equal(node->text, text);
}

static inline bool late_is_number(const Node *node) {
    return node->kind == NODE_INTEGER || node->kind == NODE_FLOAT;
}

static inline bool late_is_draw(const Statement *statement) {
    return statement->form >= FORM_SAMPLE && statement->form <= FORM_MARGINALIZE;
}

// The number of items in a list, which may be absent.
static inline size_t late_count(const Node *list) {
    return list == NULL ? 0 : list->items.count;
}

static inline Node *late_item(const Node *list, size_t index) {
    return list->items.items[index];
}

// Of a name, or of a call.
static inline const Node *late_callee(const Node *node) {
    return node->kind == NODE_CALL ? node->left : node;
}

// NULL if there are none.
static inline Node *late_arguments(const Node *node) {
    return node->kind == NODE_CALL ? node->right : NULL;
}

// Declares `item` as each pointer that a vector holds.
#define LATE_EACH(item, vector)                                                                    \
    for (__typeof__(*(vector).items) *item##_at = (vector).items, item;                            \
         item##_at != NULL && item##_at != (vector).items + (vector).count &&                      \
         (item = *item##_at) != NULL;                                                              \
         item##_at++)
// The same for a list, which may be absent.
#define LATE_EACH_ITEM(item, list) LATE_EACH (item, (list) != NULL ? (list)->items : (Nodes){0})
