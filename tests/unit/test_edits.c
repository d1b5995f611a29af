// Releases, byte edits, the way back through them, and patches.
#include "tests/support/test.h"

#include "migrate/source/edits.h"
#include "migrate/source/release.h"
#include "qvrbuild/migration/patch.h"

static void releases_read_and_print(void **state) {
    Arena *arena = test_arena(state);
    assert_int_equal(release_read("0.1"), RELEASE_OLDEST);
    assert_string_equal(release_text(arena, release_read("v0.10.0")), "0.10");
    assert_string_equal(release_text(arena, release_read("0.25.2")), "0.25.2");
    static const char *const WRONG[] = {"",    "0",    "0.",      "0.0",  "1.0",          "0.1.",
                                        "0.x", "0.1 ", "0.1.2.3", "0.-1", "0.99999999999"};
    for (size_t i = 0; i < COUNT_OF(WRONG); i++) {
        assert_int_equal(release_read(WRONG[i]), RELEASE_UNKNOWN);
    }
}

static void edits_come_in_any_order(void **state) {
    Edits edits = {.arena = test_arena(state)};
    const OffsetMap *map = NULL;
    edits_replace(&edits, (Span){2, 3}, "C");
    edits_insert(&edits, 2, "1");
    edits_insert(&edits, 2, "2");
    edits_delete(&edits, (Span){0, 1});
    edits_insert(&edits, 4, "!");
    assert_null(edits_find_misfit(&edits, bytes_of("abcd")));
    assert_string_equal(edits_apply(&edits, bytes_of("abcd"), &map).data, "b12Cd!");
    assert_non_null(edits_find_misfit(&edits, bytes_of("abc")));
    edits_delete(&edits, (Span){1, 3});
    assert_non_null(edits_find_misfit(&edits, bytes_of("abcd")));
}

static void a_new_line_ends_as_its_neighbour_does(void **state) {
    Edits edits = {.arena = test_arena(state)};
    const OffsetMap *map = NULL;
    edits_insert(&edits, 1, "\n1");
    edits_insert(&edits, 3, "\n2\r\n3");
    edits_insert(&edits, 6, "\n4");
    assert_string_equal(edits_apply(&edits, bytes_of("a\nb\r\nc"), &map).data,
                        "a\n1\nb\r\n2\r\n3\r\nc\r\n4");
}

static uint32_t draw_below(uint32_t *seed, uint32_t bound) {
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % bound;
}

// No two bytes of the first text are alike, so each one that is left says where it came from.
static void a_kept_byte_goes_back_to_its_place(void **state) {
    Arena *arena = test_arena(state);
    static const char FIRST[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    for (uint32_t trial = 0; trial < 300; trial++) {
        uint32_t seed = trial;
        Bytes text = bytes_of(FIRST);
        const OffsetMap *map = NULL;
        for (int round = 0; round < 3; round++) {
            Edits edits = {.arena = arena};
            for (uint32_t at = draw_below(&seed, 9); at + 2 <= text.size;) {
                uint32_t end = at + draw_below(&seed, 3);
                edits_replace(&edits, (Span){at, end}, "%.*s", (int)draw_below(&seed, 4), "___");
                at = end + draw_below(&seed, 9);
            }
            text = edits_apply(&edits, text, &map);
        }
        for (uint32_t at = 0; at < text.size; at++) {
            Span back = offset_map_back(map, (Span){at, at + 1});
            assert_true(back.start <= back.end && back.end < sizeof FIRST);
            if (text.data[at] != '_') {
                assert_int_equal(FIRST[back.start], text.data[at]);
                assert_int_equal(back.end, back.start + 1);
            }
        }
    }
}

static void a_patch_has_a_hunk_for_each_distant_change(void **state) {
    Arena *arena = test_arena(state);
    Bytes before = bytes_of("a\nb\nc\nd\ne\nf\ng\nh\ni");
    Edits edits = {.arena = arena};
    edits_delete(&edits, (Span){0, 2});
    edits_insert(&edits, 17, "\nj\n");
    const OffsetMap *map = NULL;
    Bytes after = edits_apply(&edits, before, &map);
    Buffer out = {.arena = arena};
    patch_add(&out, "m.qvr", before, after, map);
    assert_string_equal(buffer_text(&out), "--- a/m.qvr\n+++ b/m.qvr\n"
                                           "@@ -1,4 +1,3 @@\n-a\n b\n c\n d\n"
                                           "@@ -6,4 +5,5 @@\n f\n g\n h\n-i\n"
                                           "\\ No newline at end of file\n+i\n+j\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(releases_read_and_print),
        ARENA_TEST(edits_come_in_any_order),
        ARENA_TEST(a_new_line_ends_as_its_neighbour_does),
        ARENA_TEST(a_kept_byte_goes_back_to_its_place),
        ARENA_TEST(a_patch_has_a_hunk_for_each_distant_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
