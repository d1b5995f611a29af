#include "tests/support/marks.h"

#include "base/buffer.h"
#include "tests/support/compile.h"
#include "tests/support/test.h"

static const char *marked_codes(Arena *arena, const char *source) {
    Buffer marks = {.arena = arena};
    size_t line = 1;
    for (const char *at = source; *at != '\0'; at++) {
        line += *at == '\n';
        if (at[0] == '#' && at[1] == ' ') {
            buffer_format(&marks, "%zu: %.*s\n", line, (int)strcspn(at + 2, "\n"), at + 2);
        }
    }
    return buffer_text(&marks);
}

void test_expect_marks(Arena *arena, const char *preamble, const char *const *sources,
                       size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *source = text_format(arena, "%s%s", preamble, sources[i]);
        Diagnostics diagnostics = {.arena = arena};
        const QiecModule *module = test_try_compile(arena, source, &diagnostics);
        LineTable lines = line_table_build(arena, bytes_of(source));
        Buffer found = {.arena = arena};
        VECTOR_EACH (diagnostic, &diagnostics.list) {
            buffer_format(&found, "%zu: %s\n", line_table_find(&lines, diagnostic->span.start).line,
                          diagnostic->code);
        }
        if (!text_equal(buffer_text(&found), marked_codes(arena, source))) {
            fail_msg("\n%s\ngives\n%s", source, test_diagnostics_text(source, &diagnostics));
        }
        assert_true((module == NULL) == (diagnostics.error_count > 0));
    }
}
