// How users' text is shown in diagnostics.
#include "tests/support/test.h"

#include "qvrbuild/cli/display.h"

#define REPLACED "\xEF\xBF\xBD"

static const char *excerpt(Arena *arena, const char *text, size_t offset, size_t size) {
    LineTable lines = line_table_build(arena, bytes_of(text));
    Buffer out = {.arena = arena};
    display_excerpt(&out, line_table_find(&lines, offset), size);
    return buffer_text(&out);
}

static void harmful_characters_are_replaced(void **state) {
    Arena *arena = test_arena(state);
    const char *harmless = "tab\t \xC3\xA9 \xE4\xB8\xAD \xF0\x9F\x8E\xB2";
    assert_string_equal(display_text(arena, harmless), harmless);
    assert_string_equal(display_text(arena, "\033[2J\r\n"), REPLACED "[2J" REPLACED REPLACED);
    // An eight-bit escape, and the line separator.
    assert_string_equal(display_text(arena, "\xC2\x9B\xE2\x80\xA8"), REPLACED REPLACED);
    // Latin-1, an overlong form, a surrogate, and a character that is cut short.
    assert_string_equal(display_text(arena, "\xE9t"), REPLACED "t");
    assert_string_equal(display_text(arena, "\xC0\x80"), REPLACED REPLACED);
    assert_string_equal(display_text(arena, "\xED\xA0\x80"), REPLACED REPLACED REPLACED);
    assert_string_equal(display_text(arena, "\xE4\xB8"), REPLACED REPLACED);
}

static void the_caret_counts_characters_and_copies_tabs(void **state) {
    Arena *arena = test_arena(state);
    assert_string_equal(excerpt(arena, "one\r\n\t\xC3\xA9 = nam\xC3\xA9 + 1\r\n", 11, 5),
                        "    2 | \t\xC3\xA9 = nam\xC3\xA9 + 1\n"
                        "      | \t    ^~~~\n");
    assert_string_equal(excerpt(arena, "ab\ncd\n", 1, 4), "    1 | ab\n      |  ^\n");
    assert_string_equal(excerpt(arena, "ab", 2, 0), "    1 | ab\n      |   ^\n");
}

static void a_long_line_is_shown_around_the_place(void **state) {
    Arena *arena = test_arena(state);
    Buffer line = {.arena = arena};
    for (int i = 0; i < 10000; i++) {
        buffer_add(&line, i == 5000 ? "!" : "\xE4\xB8\xAD");
    }
    const char *shown = excerpt(arena, line.data, 15000, 1);
    const char *second = strchr(shown, '\n') + 1;
    assert_true(strlen(shown) < 300);
    assert_contains(shown, "| ...\xE4");
    assert_contains(shown, "\xAD...\n");
    assert_lacks(shown, REPLACED);
    assert_int_equal(character_count((Bytes){shown, strcspn(shown, "!")}), strcspn(second, "^"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(harmful_characters_are_replaced),
        ARENA_TEST(the_caret_counts_characters_and_copies_tabs),
        ARENA_TEST(a_long_line_is_shown_around_the_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
