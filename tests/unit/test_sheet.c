#include "base/sheet.h"
#include "tests/support/test.h"

// Each row as `text@start-end` for each field, then any diagnostic as `code@start`.
static const char *rows_of(void **state, Bytes text) {
    Arena *arena = test_arena(state);
    Diagnostics diagnostics = {.arena = arena};
    Buffer out = {.arena = arena};
    Sheet sheet = {.text = text, .diagnostics = &diagnostics, .has_comments = true};
    while (sheet_next(&sheet)) {
        VECTOR_EACH (field, &sheet.fields) {
            buffer_format(&out, "%s@%u-%u ", field->text, field->span.start, field->span.end);
        }
        buffer_add(&out, sheet.is_comment ? "# " : "| ");
    }
    sheet_close(&sheet);
    VECTOR_EACH (diagnostic, &diagnostics.list) {
        buffer_format(&out, "%s@%u", diagnostic->code, diagnostic->span.start);
    }
    return buffer_text(&out);
}

#define ASSERT_ROWS(text, rows)                                                                    \
    assert_string_equal(rows_of(state, (Bytes){text, sizeof(text) - 1}), rows)

static void fields_have_their_places(void **state) {
    ASSERT_ROWS("a, b\r\n\r\n1,", "a@0-1 b@3-4 | 1@8-9 @10-10 | ");
    ASSERT_ROWS("\xEF\xBB\xBF\"a,\"\"\nb\",c\n", "a,\"\nb@3-11 c@12-13 | ");
    ASSERT_ROWS("a\rb\r", "a@0-1 | b@2-3 | ");
    ASSERT_ROWS("", "");
}

static void the_first_row_gives_the_separator(void **state) {
    ASSERT_ROWS("a;b\n1,5;2\n", "a@0-1 b@2-3 | 1,5@4-7 2@8-9 | ");
    ASSERT_ROWS("\"a,b\"\tc\n\t1", "a,b@0-5 c@6-7 | @8-8 1@9-10 | ");
    ASSERT_ROWS("sep=|\na|b", "a@6-7 b@8-9 | ");
}

static void comments_are_not_split(void **state) {
    ASSERT_ROWS("# a;\"b\nc,d\n#\n", "# a;\"b@0-6 # c@7-8 d@9-10 | #@11-12 # ");
}

static void faults_are_located(void **state) {
    ASSERT_ROWS("a,b\n1,\"2\n", "a@0-1 b@2-3 | csv-syntax@6");
    ASSERT_ROWS("a,b\"c\n", "csv-syntax@2");
    ASSERT_ROWS("a,b\0c", "csv-syntax@2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(fields_have_their_places),
        ARENA_TEST(the_first_row_gives_the_separator),
        ARENA_TEST(comments_are_not_split),
        ARENA_TEST(faults_are_located),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
