// Renders each tests/golden/TARGET/NAME.qvr and compares it with NAME.EXTENSION beside it; or, if
// it is refused, with the diagnostics in NAME.refused. This shows only that outputs are stable.
// Their meaning is checked by `qvrbuild verify`.
//
// With QVRBUILD_UPDATE_GOLDEN set, the expected files are written instead. A first line such as
// `# save: a b` names lets to keep in the draws.
#include "tests/support/test.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "ir/lower.h"
#include "renderers/target.h"
#include "tests/support/compile.h"

// "" if there is no such file.
static const char *read_text(Arena *arena, const char *path) {
    Buffer text = {.arena = arena};
    FILE *file = fopen(path, "rb");
    if (file != NULL) {
        for (int byte = fgetc(file); byte != EOF; byte = fgetc(file)) {
            buffer_add_character(&text, (char)byte);
        }
        fclose(file);
    }
    return buffer_text(&text);
}

static void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static LowerOptions options_of(Arena *arena, const char *source) {
    static const char PREFIX[] = "# save:";
    VECTOR(const char *) names = {0};
    const char *at = text_starts_with(source, PREFIX) ? source + strlen(PREFIX) : "";
    while (*at == ' ') {
        size_t size = strcspn(++at, " \n");
        VECTOR_PUSH(arena, &names, text_copy(arena, at, size));
        at += size;
    }
    return (LowerOptions){.save = names.items, .save_count = names.count};
}

static bool matches_expected(Arena *arena, const Target *target, const char *source_path) {
    const char *source = read_text(arena, source_path);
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
    bool matches = text_equal(read_text(arena, path), found);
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
        glob_t sources;
        if (glob(pattern, 0, NULL, &sources) != 0) {
            fprintf(stderr, "nothing matches %s\n", pattern);
            differing++;
            continue;
        }
        for (size_t at = 0; at < sources.gl_pathc; at++) {
            differing += !matches_expected(arena, target, sources.gl_pathv[at]);
        }
        globfree(&sources);
    }
    assert_int_equal(differing, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {ARENA_TEST(every_target_gives_its_expected_outputs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
