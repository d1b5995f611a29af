// The grammar's templates for lists and for chains of operators.
#pragma once

#include "syntax/reader.h"

// For a list that fits no template: open it, add items, close it. Lists may nest.
typedef struct {
    Syntax *node;
    size_t base; // where its items start among the parser's pending ones
} OpenList;

OpenList list_open(Parser *parser);
void list_add(Parser *parser, Syntax *item);
Syntax *list_close(Parser *parser, OpenList list);
// Turns a list into another kind that has items.
Syntax *list_as(Parser *parser, SyntaxKind kind, Syntax *list);

// What a list in brackets allows beyond one or more items on one line.
typedef enum {
    LIST_PLAIN = 0,
    LIST_EMPTY = 1,
    LIST_FINAL_COMMA = 2,
    LIST_LINES = 4,
    LIST_WRAP = LIST_FINAL_COMMA | LIST_LINES, // wrap<o,x,c>
    LIST_ARGUMENTS = LIST_WRAP | LIST_EMPTY,   // args<x>
} ListForm;

Syntax *parse_list_of_one(Parser *parser, Rule *item);
Syntax *parse_separated(Parser *parser, Rule *item);
// `opener` is `(`, `[`, `{` or the start of a pragma.
Syntax *parse_list(Parser *parser, const char *opener, Rule *item, ListForm form);
// NULL unless the opener is next.
static inline Syntax *parse_optional_list(Parser *parser, const char *opener, Rule *item,
                                          ListForm form) {
    return parser_at(parser, opener) ? parse_list(parser, opener, item, form) : NULL;
}
// A list on one line whose items differ by position. `add_items` parses and adds them.
Syntax *parse_fixed_list(Parser *parser, const char *opener, void (*add_items)(Parser *parser));
// '(' x ')'
Syntax *parse_parenthesized(Parser *parser, Rule *inner);

// Keywords that are called, with the arguments that they take.
typedef struct {
    const char *keywords; // space-separated; NULL ends a table
    void (*add_arguments)(Parser *parser);
} Builtin;

// The row whose keyword is next, or NULL.
const Builtin *builtin_find(const Parser *parser, const Builtin *builtins);

typedef struct {
    const char *token; // NULL ends a table
    int level;         // from 1, which binds loosest
    const char *text;  // set if the operator is only this first part of the token
} Operator;

// Operands joined by operators that group to the left.
Syntax *parse_chain(Parser *parser, const Operator *operators, Rule *operand);
