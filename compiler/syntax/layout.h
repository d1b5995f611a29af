// Indented blocks, the lines that they hold, and recovery from an error in one of those.
#pragma once

#include "syntax/list.h"

// A line that starts with a keyword.
typedef struct {
    const char *keyword; // NULL ends a table
    SyntaxKind kind;
    // Parses what follows the keyword, to the end of the line or of the block below it.
    void (*parse)(Parser *parser, Syntax *node);
} Form;

// The form whose keyword the token is, or NULL.
const Form *form_find(const Parser *parser, Token token, const Form *forms);
// `noun` is what messages call it. With none, they speak of what it is a part of.
Syntax *parse_form(Parser *parser, const Form *form, const char *noun);
// Parses one of the forms, or fails with a list of them.
Syntax *parse_one_of(Parser *parser, const Form *forms);
// "did you mean `x`?" for a keyword that the next token nearly is, or NULL. `others` are
// more keywords to try, space-separated.
const char *form_suggestion(const Parser *parser, const Form *forms, const char *others);

// Parses a line and any block below it. If that fails, skips them and gives a SYNTAX_ERROR.
Syntax *parse_recovering(Parser *parser, Rule *rule);
// After a failure in what began at `start`, skips the rest of it.
void skip_statement(Parser *parser, Cursor start);
// After a failure in a header that began at `start`, skips to the line below it.
void skip_header(Parser *parser, Cursor start);

typedef struct {
    uint32_t outer_indent;
    const char *doc; // above its first line
} Block;

// NL INDENT
Block block_open(Parser *parser);
// The same, when the line has already ended.
Block block_open_here(Parser *parser);
// Whether the next line still belongs to the innermost block.
bool block_continues(const Parser *parser);
void block_close(Parser *parser, Block block);
// Gives a line of the block, with the block's doc comment if it is the first.
Syntax *parse_block_line(Parser *parser, Block *block, Rule *rule);

// Of steps, of which any may be a SYNTAX_ERROR.
Syntax *parse_step_block(Parser *parser, Rule *step);
// Of anything else. An error in one line damages the whole declaration.
Syntax *parse_block(Parser *parser, Rule *line);
// block<x> | NL. NULL if there is no block.
Syntax *parse_optional_block(Parser *parser, Rule *line);
