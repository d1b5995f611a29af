#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/diagnostic.h"
#include "base/map.h"
#include "base/suggestion.h"
#include "tests/support/test.h"

static void rewinding_gives_back_zeroed_room(void **state) {
    Arena *arena = test_arena(state);
    char *kept = text_copy(arena, "kept", 4);
    ArenaMark mark = arena_mark(arena);
    char *scratch = memset(arena_allocate(arena, 100, 1), 'x', 100);
    arena_allocate(arena, 1000000, 1);
    arena_rewind(arena, mark);
    char *again = arena_allocate(arena, 100, 1);
    assert_ptr_equal(again, scratch);
    assert_int_equal(again[99], 0);
    assert_string_equal(kept, "kept");
}

static void map_keeps_every_key_as_it_grows(void **state) {
    Arena *arena = test_arena(state);
    Map map = {0};
    for (int i = 0; i < 1000; i++) {
        map_put(arena, &map, text_format(arena, "key%d", i), text_format(arena, "%d", i));
    }
    assert_int_equal(map.count, 1000);
    assert_string_equal(map_get(&map, "key0"), "0");
    assert_string_equal(map_get(&map, "key999"), "999");
    assert_null(map_get(&map, "key1000"));
}

static const char *real_text(Arena *arena, double number) {
    Buffer out = {.arena = arena};
    buffer_add_real(&out, number);
    return buffer_text(&out);
}

static void reals_are_short_and_read_back(void **state) {
    Arena *arena = test_arena(state);
    assert_string_equal(real_text(arena, 2), "2.0");
    assert_string_equal(real_text(arena, 0.1), "0.1");
    assert_string_equal(real_text(arena, 0.1 + 0.2), "0.30000000000000004");
    assert_string_equal(real_text(arena, -1e-7), "-1e-07");
    assert_string_equal(real_text(arena, -INFINITY), "-inf");
    assert_true(strtod(real_text(arena, M_PI), NULL) == M_PI);
}

static void reals_with_few_decimals_print_as_printf_has_them(void **state) {
    Arena *arena = test_arena(state);
    assert_string_equal(real_text(arena, -0.0), "-0.0");
    for (int64_t digits = 1; digits < 1000000000000000; digits += digits / 50 + 1) {
        for (int decimals = 0; decimals < 7; decimals++) {
            double number = -(double)digits / pow(10, decimals);
            const char *wanted = text_format(arena, "%.15g", number);
            wanted = strpbrk(wanted, ".e") ? wanted : text_format(arena, "%s.0", wanted);
            assert_string_equal(real_text(arena, number), wanted);
        }
    }
}

static void texts_of_any_length_are_spliced(void **state) {
    Arena *arena = test_arena(state);
    for (int size = 0; size < 600; size++) {
        const char *text = text_format(arena, "%.*d", size, 0);
        assert_string_equal(text_format(arena, "%s<%s%s>s", text, "%s", ""),
                            text_format(arena, "%.*d<%%s>s", size, 0));
    }
}

static void the_least_integer_prints(void **state) {
    Buffer out = {.arena = test_arena(state)};
    buffer_add_integer(&out, INT64_MIN);
    assert_string_equal(buffer_text(&out), "-9223372036854775808");
}

static void positions_count_characters_and_skip_the_mark(void **state) {
    Bytes source = bytes_of("\xEF\xBB\xBF"
                            "one\r\n\xC3\xA9t\xC3\xA9 two\r\n");
    LineTable table = line_table_build(test_arena(state), source);
    assert_int_equal(line_table_find(&table, 3).column, 1);
    Position position = line_table_find(&table, 14);
    assert_int_equal(position.line, 2);
    assert_int_equal(position.column, 5);
    assert_true(bytes_equal(position.text, bytes_of("\xC3\xA9t\xC3\xA9 two")));
    assert_int_equal(line_table_find(&table, source.size).line, 2);
}

static void columns_hold_far_into_a_line(void **state) {
    enum { PAIRS = 1000 };
    Buffer source = {.arena = test_arena(state)};
    buffer_add(&source, "\xC3\xA9\n");
    for (size_t i = 0; i < PAIRS; i++) {
        buffer_add(&source, "\xC3\xA9,");
    }
    LineTable table = line_table_build(source.arena, buffer_bytes(&source));
    for (size_t i = 0; i <= PAIRS; i++) {
        assert_int_equal(line_table_find(&table, 3 + 3 * i).column, 1 + 2 * i);
    }
}

static void diagnostics_sort_and_lose_repeats(void **state) {
    Diagnostics diagnostics = {.arena = test_arena(state)};
    diagnose_error(&diagnostics, (Span){9, 10}, "late", "late");
    diagnose_warning(&diagnostics, (Span){1, 2}, "early", "early");
    diagnose_error(&diagnostics, (Span){9, 10}, "late", "late");
    diagnostics_sort(&diagnostics);
    assert_int_equal(diagnostics.list.count, 2);
    assert_int_equal(diagnostics.error_count, 1);
    assert_string_equal(diagnostics.list.items[0].code, "early");
}

static void suggestions_are_near_or_absent(void **state) {
    Arena *arena = test_arena(state);
    Suggestion swapped = {.typed = "sigam"};
    suggestion_offer_words(arena, &swapped, "signal sigma mu");
    assert_string_equal(suggestion_hint(arena, &swapped), "; did you mean `sigma`?");
    Suggestion far = {.typed = "x"};
    suggestion_offer_words(arena, &far, "y mu");
    assert_null(far.best);
}

static void words_match_whole(void **state) {
    (void)state;
    assert_true(text_among("over", "iid_over over"));
    assert_false(text_among("over", "iid_over overt"));
    assert_false(text_among("a b", "a b"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(rewinding_gives_back_zeroed_room),
        ARENA_TEST(map_keeps_every_key_as_it_grows),
        ARENA_TEST(reals_are_short_and_read_back),
        ARENA_TEST(reals_with_few_decimals_print_as_printf_has_them),
        ARENA_TEST(texts_of_any_length_are_spliced),
        ARENA_TEST(the_least_integer_prints),
        ARENA_TEST(positions_count_characters_and_skip_the_mark),
        ARENA_TEST(columns_hold_far_into_a_line),
        ARENA_TEST(diagnostics_sort_and_lose_repeats),
        ARENA_TEST(suggestions_are_near_or_absent),
        cmocka_unit_test(words_match_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
