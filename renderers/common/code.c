#include "renderers/common/code.h"

#include <math.h>
#include <string.h>

Code code_atom(const char *text) {
    return (Code){text, BINDS_ATOM};
}

Code code_integer(Arena *arena, int64_t number) {
    Buffer out = {.arena = arena};
    buffer_add_integer(&out, number);
    return (Code){buffer_text(&out), number < 0 ? BINDS_PREFIX : BINDS_ATOM};
}

Code code_real(Arena *arena, double number) {
    Buffer out = {.arena = arena};
    buffer_add_real(&out, number);
    return (Code){buffer_text(&out), signbit(number) ? BINDS_PREFIX : BINDS_ATOM};
}

static void add_within(Buffer *out, Code code, Binding least) {
    bool wrapped = code.binding < least;
    buffer_add(out, wrapped ? "(" : "");
    buffer_add(out, code.text);
    buffer_add(out, wrapped ? ")" : "");
}

const char *code_within(Arena *arena, Code code, Binding least) {
    return code.binding < least ? text_format(arena, "(%s)", code.text) : code.text;
}

Code code_infix(Arena *arena, Code left, const char *symbol, Binding binding, Code right) {
    Buffer out = {.arena = arena};
    Binding tighter = binding + 1;
    add_within(&out, left, binding == BINDS_COMPARISON ? tighter : binding);
    buffer_add_character(&out, ' ');
    buffer_add(&out, symbol);
    buffer_add_character(&out, ' ');
    add_within(&out, right, tighter);
    return (Code){buffer_text(&out), binding};
}

Code code_prefix(Arena *arena, const char *symbol, Code operand) {
    Buffer out = {.arena = arena};
    buffer_add(&out, symbol);
    add_within(&out, operand, BINDS_ATOM);
    return (Code){buffer_text(&out), BINDS_PREFIX};
}

static void add_list(Buffer *out, const Code *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        buffer_add(out, i > 0 ? ", " : "");
        buffer_add(out, items[i].text);
    }
}

const char *code_list(Arena *arena, const Code *items, size_t count) {
    Buffer out = {.arena = arena};
    add_list(&out, items, count);
    return buffer_text(&out);
}

void code_list_add(Buffer *list, const char *item) {
    buffer_add(list, list->size > 0 ? ", " : "");
    buffer_add(list, item);
}

Code code_tuple(Arena *arena, const Code *items, size_t count) {
    return count == 1 ? code_fill(arena, "($1,)", items) : code_call(arena, "", items, count);
}

Code code_call(Arena *arena, const char *function, const Code *arguments, size_t count) {
    Buffer out = {.arena = arena};
    buffer_add(&out, function);
    buffer_add_character(&out, '(');
    add_list(&out, arguments, count);
    buffer_add_character(&out, ')');
    return code_atom(buffer_text(&out));
}

Code code_subscript(Arena *arena, Code base, const Code *subscripts, size_t count) {
    if (count == 0) {
        return base;
    }
    Buffer out = {.arena = arena};
    add_within(&out, base, BINDS_ATOM);
    buffer_add_character(&out, '[');
    add_list(&out, subscripts, count);
    buffer_add_character(&out, ']');
    return code_atom(buffer_text(&out));
}

// How the infix operator that starts with this character binds.
static Binding binding_of_symbol(char symbol) {
    static const char *const SYMBOLS[] = {
        [BINDS_CHOICE] = "?:",       [BINDS_OR] = "|",   [BINDS_AND] = "&",
        [BINDS_COMPARISON] = "<>=!", [BINDS_SUM] = "+-", [BINDS_PRODUCT] = "*/%.@",
    };
    for (size_t binding = 0; binding < COUNT_OF(SYMBOLS); binding++) {
        if (strchr(SYMBOLS[binding], symbol) != NULL) {
            return (Binding)binding;
        }
    }
    return BINDS_ATOM;
}

static bool is_placeholder(const char *at) {
    return (at[0] == '$' || at[0] == '%') && at[1] >= '1' && at[1] <= '9';
}

// Patterns put a space on both sides of each infix operator, and none after a prefix one.
static Binding binding_of_pattern(const char *pattern) {
    Binding loosest = strchr("-!~", pattern[0]) != NULL ? BINDS_PREFIX : BINDS_ATOM;
    size_t depth = 0;
    for (const char *at = pattern; *at != '\0'; at++) {
        depth += *at == '(' || *at == '[';
        depth -= *at == ')' || *at == ']';
        if (depth == 0 && *at == ' ' && !is_placeholder(at + 1)) {
            Binding binding = binding_of_symbol(at[1]);
            loosest = binding < loosest ? binding : loosest;
        }
    }
    return loosest;
}

Code code_fill(Arena *arena, const char *pattern, const Code *arguments) {
    if (pattern[0] == '$' && pattern[2] == '\0') {
        return arguments[pattern[1] - '1'];
    }
    Buffer out = {.arena = arena};
    const char *plain = pattern;
    for (const char *at = pattern; (at = strpbrk(at, "$%")) != NULL; at++) {
        if (is_placeholder(at)) {
            buffer_add_bytes(&out, plain, (size_t)(at - plain));
            add_within(&out, arguments[at[1] - '1'], *at == '$' ? BINDS_CHOICE : BINDS_ATOM);
            plain = at + 2;
        }
    }
    buffer_add(&out, plain);
    return (Code){buffer_text(&out), binding_of_pattern(pattern)};
}
