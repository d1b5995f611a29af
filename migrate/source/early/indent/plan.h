// The hop to 0.11 works in two stages. The rewriters say what becomes of each token, and which
// tokens start a line. The layout then edits what lies between tokens, so that no rewriter has to
// think of comments, line ends or indentation.
#pragma once

#include "migrate/source/early/tree.h"

// How a token follows the one before it.
typedef enum {
    JOINT_AS_WRITTEN, // but on the same line
    JOINT_TIGHT,
    JOINT_SPACE,
    JOINT_LINE,
} Joint;

// Text after a token that stands for some other part of the source.
typedef struct Addition Addition;
struct Addition {
    const char *text;
    Span origin;
    Addition *next;
};

typedef struct {
    const char *text; // NULL if it stays, and empty if it goes
    Addition *additions;
    Joint joint;
    uint32_t depth; // of the line that it starts
} TokenPlan;

typedef struct {
    Crossing *crossing;
    Arena *arena;
    const EarlyTree *tree;
    TokenPlan *tokens;
} IndentPlan;

const char *indent_text(const IndentPlan *plan, uint32_t token);
void indent_replace(const IndentPlan *plan, uint32_t token, const char *format, ...)
    PRINTF_LIKE(3, 4);
void indent_prepend(const IndentPlan *plan, uint32_t token, const char *text);
void indent_append(const IndentPlan *plan, uint32_t token, const char *text);
void indent_delete(const IndentPlan *plan, uint32_t first, uint32_t end);
void indent_delete_node(const IndentPlan *plan, const EarlyNode *node);
// Deletes the node, and warns that no release up to 0.10 read it.
void indent_drop_unread(const IndentPlan *plan, const EarlyNode *node, const char *what);
// Deletes the brackets and commas of a list.
void indent_drop_punctuation(const IndentPlan *plan, const EarlyNode *list);
bool indent_is_deleted(const IndentPlan *plan, uint32_t token);
void indent_start_line(const IndentPlan *plan, uint32_t token, uint32_t depth);
// Whether the source has a line break between this token and the one before.
bool indent_was_first_on_line(const IndentPlan *plan, uint32_t token);

// An option block in the making. Start with `OptionBlock block = {plan, .last = token};`, where the
// token is the one that it follows.
typedef struct {
    const IndentPlan *plan;
    uint32_t last;
    size_t count;
} OptionBlock;

// The option stands for `origin`, or for nothing in the source if that is NULL.
void option_block_add(OptionBlock *block, const EarlyNode *origin, const char *option);
// Each takes an EARLY_CLAUSE, whose keywords become `key`, or an item of EARLY_OPTIONS, or NULL.
// One that is kept stays where it is, so nothing may lie between it and the block so far.
void option_block_keep(OptionBlock *block, const EarlyNode *option, const char *key);
void option_block_move(OptionBlock *block, const EarlyNode *option, const char *key);
void option_block_close(const OptionBlock *block);

// The rewriters run when those of the nodes within have.
typedef void IndentRewriter(const IndentPlan *plan, const EarlyNode *node);

// Makes one option block of the node's clauses, where they stand.
IndentRewriter indent_keep_clauses;
// objects.c
IndentRewriter indent_object, indent_space, indent_morphism, indent_composition, indent_parser;
// programs.c
IndentRewriter indent_program, indent_draw, indent_observe, indent_marginalize;
// braces.c
IndentRewriter indent_deduction, indent_section, indent_signature, indent_encoder, indent_decoder,
    indent_loss;

// Whether every line of the EARLY_BLOCK is gone, if it had any.
bool indent_is_empty(const IndentPlan *plan, const EarlyNode *block);

// Turns the finished plan into edits.
void indent_lay_out(const IndentPlan *plan);
