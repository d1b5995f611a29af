#include "tests/support/syntax.h"

#include "syntax/dump.h"
#include "tests/support/test.h"

const char *test_recovered_tree(Arena *arena, const char *source) {
    Diagnostics diagnostics = {.arena = arena};
    SyntaxFile file = syntax_parse(arena, bytes_of(source), &diagnostics);
    Buffer out = {.arena = arena};
    syntax_print(&out, &file);
    return buffer_text(&out);
}

const char *test_tree(Arena *arena, const char *source) {
    const char *errors = test_syntax_errors(arena, bytes_of(source));
    if (*errors != '\0') {
        fail_msg("this does not parse:\n%.2000s\n%s", source, errors);
    }
    return test_recovered_tree(arena, source);
}

const char *test_syntax_errors(Arena *arena, Bytes source) {
    Diagnostics diagnostics = {.arena = arena};
    syntax_parse(arena, source, &diagnostics);
    LineTable lines = line_table_build(arena, source);
    Buffer out = {.arena = arena};
    VECTOR_EACH (error, &diagnostics.list) {
        Position position = line_table_find(&lines, error->span.start);
        buffer_format(&out, "%zu:%zu %s: %s\n", position.line, position.column, error->code,
                      error->message);
    }
    return buffer_text(&out);
}

static const char *framed(Arena *arena, SyntaxFrame frame, const char *source) {
    return text_format(arena, "%s%s%s", frame.before, source, frame.after);
}

void test_accepts(Arena *arena, SyntaxFrame frame, const SyntaxCase *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        assert_contains(test_tree(arena, framed(arena, frame, cases[i].source)), cases[i].expected);
    }
}

void test_rejects(Arena *arena, SyntaxFrame frame, const SyntaxCase *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *source = framed(arena, frame, cases[i].source);
        const char *errors = test_syntax_errors(arena, bytes_of(source));
        if (strstr(errors, cases[i].expected) == NULL ||
            strchr(errors, '\n') != strrchr(errors, '\n')) {
            fail_msg("expected only the error \"%s\" in:\n%s\nfound:\n%s", cases[i].expected,
                     source, errors);
        }
    }
}
