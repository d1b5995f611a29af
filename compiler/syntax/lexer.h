// The lexer. It makes tokens on demand, from a cursor that is a plain value: looking ahead is
// copying one. Blank and comment lines give no tokens, and layout is left to the parser, which
// reads it from the width of each line.
#pragma once

#include "syntax/tree.h"

typedef enum {
    TOKEN_END,
    TOKEN_NEWLINE, // one ends every line that has tokens, the last included
    TOKEN_NAME,    // keywords too, since no word is reserved everywhere
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_STRING,
    TOKEN_SYMBOL,

    // No rule takes these, so they are reported when the parser gets to them.
    TOKEN_STRAY_CHARACTER,
    TOKEN_MALFORMED_NUMBER,
    TOKEN_OPEN_STRING,
    TOKEN_OPEN_COMMENT,
    TOKEN_DOC, // after other tokens; on a line of its own it goes into a Line
} TokenKind;

typedef struct {
    TokenKind kind;
    Span span;
} Token;

typedef struct {
    uint32_t start; // of its first token
    uint32_t width; // of its indentation; 0 at the end of the source
    Span doc;       // from the first doc comment above it to `start`; empty if there is none
} Line;

typedef struct {
    Token token;
    Line line; // the one that the token is on
} Cursor;

typedef struct {
    Arena *arena;
    Bytes source;     // has passed encoding_check
    SyntaxFile *file; // gets each comment once, however often it is scanned
} Lexer;

Cursor lexer_start(const Lexer *lexer);
void lexer_advance(const Lexer *lexer, Cursor *cursor);
// The first token at or after an offset within a line.
Token lexer_token_at(const Lexer *lexer, uint32_t offset);

static inline bool lexer_is_space(char character) {
    return character == ' ' || character == '\t' || character == '\r' || character == '\f';
}
