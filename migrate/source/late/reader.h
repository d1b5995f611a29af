// What the rules of the parser work with. They do not check for failure: after the first error the
// reader sees only the end of the source, so every rule returns at once.
#pragma once

#include "migrate/source/late/tree.h"

typedef struct {
    Module *module;
    Arena *arena;
    uint32_t at; // the next token
    size_t nesting;
    bool in_deduction; // where names are symbols, and no variables
    bool has_failed;
} Reader;

typedef Node *TermRule(Reader *reader);

// reader.c

// Splits the text into tokens, and pairs the brackets.
void late_scan(Reader *reader);
void late_fail(Reader *reader, Span span, const char *code, const char *format, ...)
    PRINTF_LIKE(4, 5);
void late_unexpected(Reader *reader, const char *wanted);
// Fails if the next token, which starts a form that came with `release`, cannot be in the text yet.
void late_require(Reader *reader, Release release);
// Goes with `reader->nesting--`, around whatever holds itself without brackets.
void late_enter(Reader *reader);

// The token that comes `distance` after the next.
static inline const Lexeme *late_peek(const Reader *reader, uint32_t distance) {
    uint32_t last = (uint32_t)reader->module->tokens.count - 1;
    return late_token(reader->module, reader->at + distance < last ? reader->at + distance : last);
}

static inline bool late_ahead(const Reader *reader, uint32_t distance, const char *text) {
    return late_same(late_peek(reader, distance)->text, text);
}

static inline bool late_at(const Reader *reader, const char *text) {
    return late_token_is(reader->module, reader->at, text);
}

static inline bool late_at_kind(const Reader *reader, TokenKind kind) {
    return late_token(reader->module, reader->at)->kind == kind;
}

static inline void late_advance(Reader *reader) {
    reader->at += !late_at_kind(reader, TOKEN_END);
}

static inline bool late_accept(Reader *reader, const char *text) {
    bool is_there = late_at(reader, text);
    reader->at += is_there;
    return is_there;
}

void late_expect(Reader *reader, const char *text);
// Passes one token, or a bracket with all that it holds.
void late_skip(Reader *reader);

// terms.c

Node *late_parse_name(Reader *reader);
// A name that a step, a header or a binder binds or reads.
Node *late_parse_variable(Reader *reader);
// Up to a comma, a closing bracket or the end of the line.
Node *late_parse_tokens(Reader *reader);
// NULL unless `opener` is next.
Node *late_parse_list(Reader *reader, const char *opener, TermRule *item);
// NAME (':' tokens)?
Node *late_parse_parameter(Reader *reader);
Node *late_parse_option(Reader *reader);
Node *late_parse_object(Reader *reader);
Node *late_parse_morphism(Reader *reader);
Node *late_parse_value(Reader *reader);
// What follows `<-` in a draw.
Node *late_parse_law(Reader *reader);
// What follows `<-` in a `let`.
Node *late_parse_call(Reader *reader);
