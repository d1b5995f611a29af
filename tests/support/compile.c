#include "tests/support/compile.h"

#include "elab/elaborate.h"
#include "qiec/check.h"
#include "qiec/serial.h"
#include "syntax/parser.h"
#include "tests/support/test.h"

const QiecModule *test_try_compile(Arena *arena, const char *source, Diagnostics *diagnostics) {
    SyntaxFile file = syntax_parse(arena, bytes_of(source), diagnostics);
    const QiecModule *module = elaborate(arena, &file, (LexiconFiles){0}, &(TensorEntries){0},
                                         &(const Outline *){0}, diagnostics);
    bool valid = module != NULL && qiec_check(arena, module, diagnostics);
    diagnostics_sort(diagnostics);
    return valid ? module : NULL;
}

const QiecModule *test_compile(Arena *arena, const char *source) {
    Diagnostics diagnostics = {.arena = arena};
    const QiecModule *module = test_try_compile(arena, source, &diagnostics);
    if (module == NULL) {
        fail_msg("this does not compile:\n%s\n%s", source,
                 test_diagnostics_text(source, &diagnostics));
    }
    return module;
}

const char *test_diagnostics_text(const char *source, const Diagnostics *diagnostics) {
    LineTable lines = line_table_build(diagnostics->arena, bytes_of(source));
    Buffer out = {.arena = diagnostics->arena};
    VECTOR_EACH (diagnostic, &diagnostics->list) {
        buffer_format(&out, "%zu: %s[%s]: %s\n",
                      line_table_find(&lines, diagnostic->span.start).line,
                      severity_name(diagnostic->severity), diagnostic->code, diagnostic->message);
    }
    return buffer_text(&out);
}

const char *test_module_text(Arena *arena, const QiecModule *module) {
    assert_non_null(module);
    Buffer out = {.arena = arena};
    qiec_print(&out, module);
    return buffer_text(&out);
}

void assert_one_error(Arena *arena, const char *source, const char *code) {
    Diagnostics diagnostics = {.arena = arena};
    assert_null(test_try_compile(arena, source, &diagnostics));
    assert_int_equal(diagnostics.error_count, 1);
    assert_contains(test_diagnostics_text(source, &diagnostics),
                    text_format(arena, "error[%s]", code));
}
