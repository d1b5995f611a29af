// What hops ask of a module, and the edits that several of them make. No edit loses a comment.
#pragma once

#include "migrate/source/late/tree.h"

// Reading

// The pair with this key, or NULL.
Node *late_pair(const Node *list, const char *key);
// Its value, or NULL.
Node *late_option(const Statement *statement, const char *key);
// Of a morphism.
const char *late_role(const Statement *morphism);
// The declaration of a morphism, replica, program or computation, or NULL.
Statement *late_declaration_of(const Module *module, const Node *name);
// The names in a value that is one name or a list of them.
Nodes late_names_in(Module *module, Node *value);
// Calls `visit` on a node and all below it, from the top.
void late_walk(Module *module, Node *node, void (*visit)(Module *module, Node *node));
// The same for each morphism expression of the module.
void late_walk_morphisms(Module *module, void (*visit)(Module *module, Node *node));
// Its tokens on one line, without comments.
const char *late_text_of(const Module *module, const Node *node);
// The spaces that start the line of a token.
const char *late_indentation(const Module *module, uint32_t token);
// Where that line starts.
uint32_t late_line_start(const Module *module, uint32_t token);
bool late_starts_line(const Module *module, uint32_t token);
// Where the line ends that holds an offset, before any carriage return.
uint32_t late_line_end(const Module *module, uint32_t offset);
// Before the line break, and after any comment that the line ends in.
uint32_t late_end_of(const Module *module, const Statement *statement);
// `stem`, or it with a number, so that the module has no other name like it.
const char *late_fresh_name(Module *module, const char *stem);

// Editing

// Puts `text` in the place of a span of a statement. Comments in the span go below the statement.
void late_replace(Module *module, const Statement *statement, Span span, const char *text);
// Removes the line, with its break unless a comment is left on it.
void late_remove_statement(Module *module, const Statement *statement);
// Removes the items that `is_removed` marks. If none is left, the brackets go too.
void late_remove_items(Module *module, const Statement *statement, const Node *list,
                       const bool *is_removed);
// Removes the items whose keys are among the space-separated `keys`, or else the others.
void late_remove_options(Module *module, const Statement *statement, const char *keys);
void late_keep_options(Module *module, const Statement *statement, const char *keys);
// Adds an item at the end of a list that has some.
void late_append_item(Module *module, const Node *list, const char *item);
// The options start at `offset`, if the statement has none yet.
void late_add_option(Module *module, const Statement *statement, uint32_t offset,
                     const char *option);
void late_wrap(Module *module, const Node *node, const char *function);
// Binds `value` to a fresh name on a line above a step, and gives the name.
const char *late_hoist(Module *module, const Statement *step, const char *stem, const char *value);

// Telling

// One hop gives each warning once, at the first place that it concerns.
void late_warn(Module *module, Span span, const char *code, const char *format, ...)
    PRINTF_LIKE(4, 5);
