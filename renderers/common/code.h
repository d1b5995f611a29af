// Pieces of target text that know how tightly they bind, so that putting them together adds the
// parentheses that are needed and few others. The order of evaluation is always kept.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

// From the loosest to the tightest.
typedef enum {
    BINDS_CHOICE, // c ? a : b
    BINDS_OR,
    BINDS_AND,
    BINDS_COMPARISON, // languages disagree about chains of these, so none is ever written
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_PREFIX,
    BINDS_ATOM, // a name, a call or a subscript
} Binding;

typedef struct {
    const char *text;
    Binding binding;
} Code;

typedef VECTOR(Code) Codes;

Code code_atom(const char *text);
Code code_integer(Arena *arena, int64_t number);
// For finite numbers. It always has a point or an exponent.
Code code_real(Arena *arena, double number);

// The text, in parentheses if it binds less tightly than `least`.
const char *code_within(Arena *arena, Code code, Binding least);
// `left symbol right`, for an operator that groups from the left.
Code code_infix(Arena *arena, Code left, const char *symbol, Binding binding, Code right);
Code code_prefix(Arena *arena, const char *symbol, Code operand);
// `a, b, c`.
const char *code_list(Arena *arena, const Code *items, size_t count);
// Adds an item to such a list.
void code_list_add(Buffer *list, const char *item);
// `(a, b)` or `(a,)`.
Code code_tuple(Arena *arena, const Code *items, size_t count);
Code code_call(Arena *arena, const char *function, const Code *arguments, size_t count);
// `base[a, b]`, or the base itself for no subscripts.
Code code_subscript(Arena *arena, Code base, const Code *subscripts, size_t count);

// Fills in a pattern from a table, such as "lbeta($1, $2)" or "(1 - %1) / %1". `$n` is the nth
// argument as it is, for a place between commas or brackets. `%n` is the same as an operand: it
// gets parentheses unless it is an atom. The result binds as its loosest outermost operator does.
Code code_fill(Arena *arena, const char *pattern, const Code *arguments);

#define CODE_CALL(arena, function, ...)                                                            \
    code_call(arena, function, (const Code[]){__VA_ARGS__},                                        \
              sizeof((const Code[]){__VA_ARGS__}) / sizeof(Code))
#define CODE_FILL(arena, pattern, ...) code_fill(arena, pattern, (const Code[]){__VA_ARGS__})
