// Renders each tests/golden/TARGET/NAME.qvr and compares it with NAME.EXTENSION beside it; or, if
// it is refused, with the diagnostics in NAME.refused. This shows only that outputs are stable.
// Their meaning is checked by `qvrbuild verify`.
//
// With QVRBUILD_UPDATE_GOLDEN set, the expected files are written instead. A first line such as
// `# save: a b` names lets to keep in the draws.
#include "tests/support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ir/lower.h"
#include "renderers/target.h"
#include "tests/support/compile.h"

static void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static LowerOptions options_of(Arena *arena, const char *source) {
    static const char PREFIX[] = "# save:";
    Texts names = {0};
    const char *at = text_starts_with(source, PREFIX) ? source + strlen(PREFIX) : "";
    while (*at == ' ') {
        size_t size = strcspn(++at, " \n");
        VECTOR_PUSH(arena, &names, text_copy(arena, at, size));
        at += size;
    }
    return (LowerOptions){.save = names.items, .save_count = names.count};
}

static bool matches_expected(Arena *arena, const Target *target, const char *source_path) {
    const char *source = test_read_file(arena, source_path);
    Diagnostics diagnostics = {.arena = arena};
    const QiecComputation *entry = test_compile(arena, source)->default_entry;
    const IrModel *model = ir_lower(arena, entry, options_of(arena, source), &diagnostics);
    Rendering rendering =
        model != NULL ? target_render(arena, target, model, &diagnostics) : (Rendering){0};
    diagnostics_sort(&diagnostics);

    bool refused = rendering.model == NULL;
    const char *found = refused ? test_diagnostics_text(source, &diagnostics) : rendering.text.data;
    int stem_size = (int)(strlen(source_path) - strlen(".qvr"));
    const char *path = text_format(arena, "%.*s.%s", stem_size, source_path,
                                   refused ? "refused" : target->extension);
    if (getenv("QVRBUILD_UPDATE_GOLDEN") != NULL) {
        write_text(path, found);
    }
    bool matches = access(path, F_OK) == 0 && text_equal(test_read_file(arena, path), found);
    if (!matches) {
        fprintf(stderr, "%s should hold what is rendered now:\n%s\n", path, found);
    }
    return matches;
}

static void every_target_gives_its_expected_outputs(void **state) {
    Arena *arena = test_arena(state);
    size_t differing = 0;
    for (size_t i = 0; target_at(i) != NULL; i++) {
        const Target *target = target_at(i);
        const char *pattern = text_format(arena, "tests/golden/%s/*.qvr", target->name);
        Texts sources = test_paths(arena, pattern);
        VECTOR_EACH (path, &sources) {
            differing += !matches_expected(arena, target, *path);
        }
    }
    assert_int_equal(differing, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {ARENA_TEST(every_target_gives_its_expected_outputs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
