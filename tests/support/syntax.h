// Source text to a printed syntax tree or a list of errors, for the parser's tests.
#pragma once

#include "syntax/parser.h"

// The tree as `dump` prints it. Fails the test if the source has an error.
const char *test_tree(Arena *arena, const char *source);
// The same whatever errors there are.
const char *test_recovered_tree(Arena *arena, const char *source);
// A line for each: `line:column code: message`.
const char *test_syntax_errors(Arena *arena, Bytes source);

typedef struct {
    const char *source;
    const char *expected;
} SyntaxCase;

// A row's source is put between the two texts of the frame.
typedef struct {
    const char *before, *after;
} SyntaxFrame;

// Each source parses, and its tree contains what is expected.
void test_accepts(Arena *arena, SyntaxFrame frame, const SyntaxCase *cases, size_t count);
// Each source has exactly one error, whose line contains what is expected.
void test_rejects(Arena *arena, SyntaxFrame frame, const SyntaxCase *cases, size_t count);

#define assert_accepts(state, frame, cases)                                                        \
    test_accepts(test_arena(state), frame, cases, COUNT_OF(cases))
#define assert_rejects(state, frame, cases)                                                        \
    test_rejects(test_arena(state), frame, cases, COUNT_OF(cases))
