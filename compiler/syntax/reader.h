// What every grammar rule works with: the next token, errors and new nodes.
//
// Rules do not check for failure. The first error in a step or declaration puts the parser into
// a state where it sees the end of the source, so that every rule returns at once, with a node
// that is then thrown away. layout.c finds the place to go on from.
#pragma once

#include <string.h>

#include "base/diagnostic.h"
#include "syntax/lexer.h"

// What is being parsed, for messages: "this `sample` step".
typedef struct {
    const char *keyword;
    const char *noun;
} Place;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Lexer lexer;
    Cursor at;
    uint32_t previous_end; // of the last token taken, line breaks aside
    uint32_t indent;       // the width of the innermost block or hanging list
    size_t nesting;
    Place place;
    bool in_factor_binder;    // where `in` ends an object
    VECTOR(Syntax *) pending; // the items of all the lists that are still open

    bool has_failed;
    Cursor failure;  // where it last failed
    bool is_damaged; // a part of this declaration was lost, and not just a step
    size_t error_count;
} Parser;

typedef Syntax *Rule(Parser *parser);

// Tokens

static inline bool token_is(const Parser *parser, Token token, const char *text) {
    size_t size = strlen(text);
    return token.span.end - token.span.start == size &&
           memcmp(parser->lexer.source.data + token.span.start, text, size) == 0;
}

// Whether the token is one of the space-separated `words`.
bool token_is_among(const Parser *parser, Token token, const char *words);
const char *token_text(const Parser *parser, Token token);

static inline bool parser_at(const Parser *parser, const char *text) {
    return token_is(parser, parser->at.token, text);
}

static inline bool parser_at_kind(const Parser *parser, TokenKind kind) {
    return parser->at.token.kind == kind;
}

static inline bool parser_at_any(const Parser *parser, const char *words) {
    return token_is_among(parser, parser->at.token, words);
}

// The token that comes `distance` after the next.
Token parser_peek(const Parser *parser, size_t distance);
void parser_advance(Parser *parser);

static inline bool parser_accept(Parser *parser, const char *text) {
    if (!parser_at(parser, text)) {
        return false;
    }
    parser_advance(parser);
    return true;
}

void parser_expect(Parser *parser, const char *text);
void parser_end_line(Parser *parser);

// The doc comment above this line, or NULL. One that is set apart from the line is an error
// where `is_strict`, and otherwise only a comment. One that no rule takes is an error.
const char *parser_take_doc(Parser *parser, bool is_strict);

// Errors

// Reports an error that leaves the tree whole.
void parser_report(Parser *parser, Span span, const char *code, const char *format, ...)
    PRINTF_LIKE(4, 5);
// Reports an error at the next token, and gives up the step or declaration.
void parser_fail(Parser *parser, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);
// Fails with what was wanted, where, and what was found, then the advice if there is any.
// Returns a node for the rule to return.
Syntax *parser_unexpected(Parser *parser, const char *wanted, const char *advice);
// Fails if the next token is `text`, which here starts a form that `release` dropped.
void parser_refuse_old(Parser *parser, const char *text, const char *release, const char *advice);
// Gives up the step or declaration without a message.
void parser_abandon(Parser *parser);

// A pair of these goes around whatever can hold itself.
void parser_enter(Parser *parser);
void parser_leave(Parser *parser);

// Nodes

// A node that starts at the next token.
Syntax *node_open(Parser *parser, SyntaxKind kind);
// The same, taking that token as its text.
Syntax *node_open_with_token(Parser *parser, SyntaxKind kind);
// Ends the node at the last token taken, once its children are in place.
Syntax *node_close(Parser *parser, Syntax *node);
// A node that starts with `first`, which is already parsed and goes into its first slot.
Syntax *node_open_after(Parser *parser, SyntaxKind kind, Syntax *first);
