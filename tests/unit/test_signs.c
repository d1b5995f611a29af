// What the text of a file shows of its release, and the gate's count of comments.
#include "tests/support/test.h"

#include "migrate/source/comments.h"
#include "migrate/source/signs.h"

#define PROGRAM(steps) "program p : A -> A\n    " steps "\n    return x\n"

typedef struct {
    const char *source;
    const char *range; // of minor releases
} Example;

static void assert_ranges(Arena *arena, const Example *examples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ReleaseRange range = signs_read(arena, bytes_of(examples[i].source)).range;
        const char *found = text_format(arena, "%s-%s", release_text(arena, range.oldest),
                                        release_text(arena, release_minor(range.newest)));
        if (!text_equal(found, examples[i].range)) {
            fail_msg("wanted %s, found %s, for\n%s", examples[i].range, found, examples[i].source);
        }
    }
}

static void signs_bound_the_release(void **state) {
    static const Example EXAMPLES[] = {
        {"", "0.1-0.70"},
        {PROGRAM("draw (x, y) ~ f"), "0.1-0.3"},
        {"\xEF\xBB\xBFquantale real\r\nexport f", "0.4-0.6"},
        {"  algebra real\n  let f = g *> h", "0.7-0.10"},
        {PROGRAM("x : G <- f(a) iid over G"), "0.5-0.10"},
        {"object A : 3\nschema s[X : C] : X -> X", "0.3-0.10"},
        {"object A : FinSet 3\nschema s[X : C] : X -> X", "0.65-0.70"},
        {"object A : Real 1 [low=0.0]", "0.11-0.14"},
        {PROGRAM("sample x <- Mixture([0.5, 0.5], parts)"), "0.14-0.23"},
        {"morphism k : A -> B [scale=0.1] ~ Normal", "0.15-0.15"},
        {"morphism w : A -> B [role=latent, scale=0.1]", "0.11-0.62"},
        {"object A : FinSet 3\nrule r(X) : X |- X", "0.15-0.64"},
        {PROGRAM("sample x <- f\n    let y = x > 1.0"), "0.19-0.70"},
        {PROGRAM("sample x <- Normal(\n        loc=0.0,\n    )"), "0.24-0.70"},
        {"program p(G : FinSet, s : Real) : G -> G\n    return s", "0.4-0.64"},
        {PROGRAM("sample x <- q[G]()"), "0.65-0.70"},
        {"export f\n" MIGRATED_MARK "0.25.2\r\n", "0.25.2-0.70"},
        {PROGRAM("x <- f\n    sample y <- f"), "0.11-0.10"},
    };
    assert_ranges(test_arena(state), EXAMPLES, COUNT_OF(EXAMPLES));
}

static void what_only_looks_like_a_sign_is_none(void **state) {
    static const Example EXAMPLES[] = {
        {"# output f\n#{\nquantale q\n}#\nexport from_data(\"a >=> b\")", "0.4-0.70"},
        {"morphism Normal : A -> A\n" PROGRAM("sample x <- Normal(a)"), "0.15-0.70"},
        {"program p : A -> A\n    sample x <- f\nlet y = x\n    return y", "0.11-0.70"},
        {"relation r [algebra=markov, states=1]\n    output A", "0.70-0.70"},
        {PROGRAM("sample <- f\n    index <- f\n    score <- f"), "0.1-0.10"},
        {"#[1] FinSet 3\n#{ a\nalgebra real\n# }#\nobject A : 3", "0.7-0.10"},
        {"draw ( ( [ ) ~ \"", "0.1-0.70"},
    };
    assert_ranges(test_arena(state), EXAMPLES, COUNT_OF(EXAMPLES));
}

static size_t lost_comments(Arena *arena, const char *source, const char *result) {
    Diagnostics diagnostics = {.arena = arena};
    comments_confirm(bytes_of(source), RELEASE(10, 0), bytes_of(result), RELEASE_CURRENT,
                     &diagnostics);
    return diagnostics.error_count;
}

static void a_comment_may_move_or_open_anew_but_not_go(void **state) {
    Arena *arena = test_arena(state);
    assert_int_equal(lost_comments(arena, "## a\nx # b\r\n#[c]", "#! a\n# [c]\nx #{ b }# y"), 0);
    assert_int_equal(lost_comments(arena, "# a\n# a\n# b", "# a\n# b"), 1);
    assert_int_equal(lost_comments(arena, "# a", "x = \"# a\""), 1);
    assert_int_equal(lost_comments(arena, "#[c]", "#[c]"), 1);
    assert_int_equal(lost_comments(arena, "x # a\ny", "x # a y"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(signs_bound_the_release),
        ARENA_TEST(what_only_looks_like_a_sign_is_none),
        ARENA_TEST(a_comment_may_move_or_open_anew_but_not_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
