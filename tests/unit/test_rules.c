// The codes of the manual, as SARIF describes them.
#include "tests/support/test.h"

#include <string.h>

#include "base/text.h"
#include "qvrbuild/reports/rules.h"

// GitHub's limit on a description.
enum { LONGEST_CAUSE = 1024 };

static void each_row_is_a_rule(void **state) {
    Arena *arena = test_arena(state);
    Rules rules = rules_read(arena);
    assert_true(rules.count > 400);
    VECTOR_EACH (rule, &rules) {
        const char *code = rule->has_names ? text_format(arena, "%s:name", rule->id) : rule->id;
        assert_ptr_equal(rules_find(&rules, code), rule);
        assert_null(strpbrk(rule->id, " `<|"));
        assert_in_range(strlen(rule->cause), 1, LONGEST_CAUSE - 1);
        assert_lacks(rule->cause, "](");
    }
}

static void a_code_is_matched_whole(void **state) {
    Rules rules = rules_read(test_arena(state));
    assert_null(rules_find(&rules, "syntax-error:main"));
    assert_null(rules_find(&rules, "qiec:capability:search"));
    assert_string_equal(rules_find(&rules, "qiec:capability:primitive:erf:main")->id,
                        "qiec:capability:primitive");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_row_is_a_rule),
        ARENA_TEST(a_code_is_matched_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
