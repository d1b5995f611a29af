// Paths, globs, and the names of modules and outputs.
#include "tests/support/test.h"

#include <unistd.h>

#include "base/buffer.h"
#include "qvrbuild/project/glob.h"
#include "qvrbuild/project/project.h"
#include "qvrbuild/system/file.h"

static void paths_join_split_and_tidy(void **state) {
    Arena *arena = test_arena(state);
    assert_string_equal(path_join(arena, "", "a"), "a");
    assert_string_equal(path_join(arena, "/", "a"), "/a");
    assert_string_equal(path_join(arena, "a/", "b"), "a/b");
    assert_string_equal(path_join(arena, "a", "/b"), "/b");
    assert_string_equal(path_folder(arena, "a"), "");
    assert_string_equal(path_folder(arena, "/a"), "/");
    assert_string_equal(path_folder(arena, "a/b/c"), "a/b");
    assert_string_equal(path_tidy(arena, "./a//b/./../c/"), "a/b/../c");
    assert_string_equal(path_tidy(arena, "/./a"), "/a");
}

static void only_plain_relative_paths_are_inside(void **state) {
    (void)state;
    static const char *const INSIDE[] = {"a", "a/b", "...", "..a/b..", "-", "a b/$c"};
    static const char *const OUTSIDE[] = {"",     ".",    "..",     "/a", "a/",
                                          "a//b", "../a", "a/../b", "a/."};
    for (size_t i = 0; i < COUNT_OF(INSIDE); i++) {
        assert_true(path_is_inside(INSIDE[i]));
    }
    for (size_t i = 0; i < COUNT_OF(OUTSIDE); i++) {
        assert_false(path_is_inside(OUTSIDE[i]));
    }
}

static const char *matches(Arena *arena, const char *root, const char *pattern) {
    GlobResult result = glob_sources(arena, root, pattern, "out");
    assert_null(result.unreadable);
    Buffer out = {.arena = arena};
    VECTOR_EACH (path, &result.paths) {
        buffer_format(&out, "%s%s", out.size > 0 ? " " : "", *path);
    }
    return buffer_text(&out);
}

static void globs_find_sources_in_order(void **state) {
    static const char *const FILES[] = {"b.qvr",       "a.qvr",     "notes.txt",
                                        ".hidden.qvr", "m/c.qvr",   "m/deep/d.qvr",
                                        ".git/e.qvr",  "out/f.qvr", "folder.qvr/g.txt"};
    Arena *arena = test_arena(state);
    const char *scratch;
    assert_int_equal(folder_make_scratch(arena, &scratch), 0);
    const char *root = path_join(arena, scratch, "root [with] *wildcards");
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        assert_int_equal(file_replace(arena, path_join(arena, root, FILES[i]), bytes_of("")), 0);
    }
    assert_int_equal(symlink("..", path_join(arena, root, "m/loop")), 0);
    assert_int_equal(symlink("nowhere", path_join(arena, root, "dangling.qvr")), 0);

    const char *every = "a.qvr b.qvr m/c.qvr m/deep/d.qvr";
    assert_string_equal(matches(arena, root, "**/*.qvr"), every);
    assert_string_equal(matches(arena, root, "**"), every);
    assert_string_equal(matches(arena, root, "**/**/**/**/**/**/**/**/**/**/*"), every);
    assert_string_equal(matches(arena, root, "*"), "a.qvr b.qvr");
    assert_string_equal(matches(arena, root, "[b-z].qv?"), "b.qvr");
    assert_string_equal(matches(arena, root, ".*.qvr"), ".hidden.qvr");
    assert_string_equal(matches(arena, root, "./m/**/d.qvr"), "m/deep/d.qvr");
    assert_string_equal(matches(arena, root, "m/*/*.qvr"),
                        "m/deep/d.qvr m/loop/a.qvr m/loop/b.qvr");
    assert_string_equal(matches(arena, root, "absent/*.qvr"), "");
    folder_remove(scratch);
}

static void module_names_stay_inside_the_output_folder(void **state) {
    Arena *arena = test_arena(state);
    assert_string_equal(module_name_of(arena, "./models/a.b.qvr"), "models/a.b");
    assert_string_equal(module_name_of(arena, "../../shared/a.qvr"), "shared/a");
    assert_string_equal(module_name_of(arena, "/srv/a.model"), "srv/a.model");
}

static void output_stems_can_be_imported(void **state) {
    static const Target PLAIN = {.name = "plain", .extension = "txt"};
    static const Target STRICT = {.name = "strict",
                                  .extension = "py",
                                  .stem_is_identifier = true,
                                  .reserved_stems = "if jax"};
    static const char *const CASES[][2] = {
        {"my models/two-level.v2", "strict/my models/two_level_v2.py"},
        {"8schools", "strict/model_8schools.py"},
        {"jax", "strict/jax_model.py"},
        {"jax/model", "strict/jax/model.py"},
        {"mod\xC3\xA8le", "strict/modele.py"},
        {"mode\xCC\x80le", "strict/modele.py"},
        {"\xE4\xB8\xAD", "strict/u4e2d.py"},
        {"a\nb/c", "strict/a_b/c.py"},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(output_name(arena, &STRICT, CASES[i][0]), CASES[i][1]);
    }
    assert_string_equal(output_name(arena, &PLAIN, "two-level"), "plain/two-level.txt");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(paths_join_split_and_tidy),
        cmocka_unit_test(only_plain_relative_paths_are_inside),
        ARENA_TEST(globs_find_sources_in_order),
        ARENA_TEST(module_names_stay_inside_the_output_folder),
        ARENA_TEST(output_stems_can_be_imported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
