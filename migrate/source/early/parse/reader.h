// What the rules of the early grammar are written with. It is one grammar for 0.1 to 0.10 and the
// drafts between them. No word is reserved: the tokens after it tell a keyword from a name.
//
// The first error ends the parse. From then on the reader is at the end, and nothing matches.
#pragma once

#include "migrate/source/early/tree.h"

typedef struct {
    Arena *arena;
    EarlyTree *tree;
    Release release;     // whose syntax the text has
    Release written_for; // the one that messages name
    Diagnostics *diagnostics;
    uint32_t at; // the next token
    size_t depth;
    bool has_failed;
    bool in_pattern;    // an integer stands for itself, not for an object
    bool in_annotation; // the next `<-` is that of the step in hand
    bool in_form;       // names in a value are atoms
} EarlyReader;

typedef void EarlyRule(EarlyReader *reader);

// A shape is tokens with spaces between, as in "over NAME". Each stands for itself, except INT,
// NUMBER, STRING, and these names with their roles: WORD (a keyword), FIXED, NAME (a label),
// OBJECT, ATOM, MORPHISM, BINDER and VARIABLE.
bool early_at(const EarlyReader *reader, const char *shape);
bool early_accept(EarlyReader *reader, const char *shape);
void early_expect(EarlyReader *reader, const char *shape);
// The same for one token, which is any of the space-separated `words`.
bool early_at_any(const EarlyReader *reader, const char *words);
bool early_accept_any(EarlyReader *reader, const char *words);
void early_expect_any(EarlyReader *reader, const char *words);

void early_unexpected(EarlyReader *reader, const char *wanted);
// Fails at the next token unless the text's release is from `since` up to, and not with, `until`.
void early_require(EarlyReader *reader, const char *form, Release since, Release until);

// Gives the node's number, for closing it.
uint32_t early_open(EarlyReader *reader, EarlyKind kind);
void early_close(EarlyReader *reader, uint32_t node);
void early_node(EarlyReader *reader, EarlyKind kind, EarlyRule *rule);
// Makes a node of the shape, if it is next.
bool early_accept_node(EarlyReader *reader, EarlyKind kind, const char *shape);
// Runs a rule one level of nesting deeper.
void early_nested(EarlyReader *reader, EarlyRule *rule);

// Shapes, or what a rule reads, with commas between.
void early_shapes(EarlyReader *reader, const char *shape);
void early_separated(EarlyReader *reader, EarlyRule *rule);
// One item or more between the two `brackets`, with an optional comma after the last.
void early_items(EarlyReader *reader, EarlyKind kind, const char *brackets, EarlyRule *item);
// Entries between braces.
void early_block(EarlyReader *reader, EarlyRule *entry);

// Rules that more than one file uses.
EarlyRule early_read_label, early_read_object, early_read_arrow, early_read_morphism,
    early_read_value, early_read_options, early_read_arguments, early_read_axes;
// Each reads what follows the keyword of a declaration.
EarlyRule early_read_program, early_read_posterior, early_read_deduction, early_read_signature,
    early_read_encoder, early_read_decoder, early_read_loss;

// Whether a step that binds a tuple is next. Its bracket is no call or subscript of the name
// before.
bool early_at_tuple_step(const EarlyReader *reader);
