// The text of WebPPL and Church outputs: loops, names, comments, long lines and refusals. The
// suites in tests/numeric run it.
#include "renderers/common/prelude.h"
#include "renderers/target.h"
#include "tests/support/render.h"
#include "tests/support/test.h"

static const Target *const TARGETS[] = {&WEBPPL_TARGET, &CHURCH_TARGET};

static const char PROGRAM[] = "object A, B : FinSet 3\n"
                              "object Wide : FinSet 5\n"
                              "object Out : Real 1\n"
                              "%s\n"
                              "program p(g : Tensor[Int]([A]), n : Int) : A -> Out\n"
                              "    sample s <- Normal(loc=0.0, scale=1.0)\n"
                              "    sample x : A <- Normal(loc=0.0, scale=1.0)\n"
                              "    sample w : Wide <- Normal(loc=0.0, scale=1.0)\n"
                              "    sample m <- Normal(loc=0.0, scale=1.0) [iid_over=[A, B]]\n"
                              "    %s\n"
                              "    return v\n";

// NULL if it is refused.
static const char *try_render(const Target *target, const char *doc, const char *steps,
                              Diagnostics *diagnostics) {
    const char *source = text_format(diagnostics->arena, PROGRAM, doc, steps);
    return test_try_render(target, source, diagnostics).text.data;
}

static const char *render(Arena *arena, const Target *target, const char *steps) {
    return test_render(arena, target, text_format(arena, PROGRAM, "", steps)).text.data;
}

static void values_are_written_with_the_fewest_loops(void **state) {
    static const char *const CASES[][3] = {
        {"sum(m[1])", "sum(m[1])", "(apply + (list-ref m 1))"},
        {"x * s", "mapN(function(a) { return x[a] * s; }, 3)", "(map (lambda (x$a) (* x$a s)) x)"},
        {"factor i : A in w[i]", "mapN(function(i) { return w[i]; }, 3)",
         "(map (lambda (i) (list-ref w i)) (iota 3))"},
        {"factor i : A in m[i, i]", "mapN(function(i) { return m[i][i]; }, 3)",
         "(map (lambda (i m$i) (list-ref m$i i)) (iota 3) m)"},
        {"factor j : B, i : A in m[i, j]", "return m[i][j];",
         "(map (lambda (j) (map (lambda (m$i) (list-ref m$i j)) m)) (iota 3))"},
        {"x[n * n]", "qvr_at(x, n * n)", "(qvr-at x (* n n))"},
        {"s - (s - 1.0) - 2.0", "s - (s - 1.0) - 2.0", "(- s (- s 1.0) 2.0)"},
        {"real(n) / 2.0", "n / 2.0", "(/ (qvr-real n) 2.0)"},
        {"max(n, 1) <= n", "Math.max(n, 1) <= n", "(<= (max n 1) n)"},
        {"max(s, 1.0) <= s", "qvr_max(s, 1.0) <= s", "(qvr-at-most (qvr-max s 1.0) s)"},
        {"(s > 0.0) == (n > 0)", "(s > 0.0) === (n > 0)", "(eq? (> s 0.0) (> n 0))"},
        {"[s, -0.0]", "[s, -0.0]", "(list s (- 0.0))"},
        {"log(s) + log(exp(s))", "qvr_log(s) + Math.log(Math.exp(s))", "(qvr-log (exp s))"},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        for (size_t target = 0; target < COUNT_OF(TARGETS); target++) {
            const char *steps = text_format(arena, "let v = %s", CASES[i][0]);
            assert_contains(render(arena, TARGETS[target], steps), CASES[i][1 + target]);
        }
    }
}

static void webppl_has_helpers_only_where_an_edge_can_be_reached(void **state) {
    static const char *const CASES[][3] = {
        {"exp(s) + 1.0", "Poisson(rate=r)", "observe(Poisson({mu: r}), v)"},
        {"exp(s)", "Poisson(rate=r)", "observe(qvr_poisson(r), v)"},
        {"sigmoid(s) + 0.5", "Normal(loc=s, scale=r)", "observe(Gaussian({mu: s, sigma: r}), v)"},
        {"exp(s)", "Normal(loc=s, scale=r)", "observe(qvr_gaussian(s, r), v)"},
        {"exp(s)", "LogNormal(loc=s, scale=r)", "factor(v <= 0.0 ? -Infinity : LogNormal("},
        {"exp(s)", "Gamma(concentration=r, rate=1.0)", "qvr_lgamma(r)"},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *steps =
            text_format(arena, "let r = %s\n    observe v <- %s", CASES[i][0], CASES[i][1]);
        assert_contains(render(arena, &WEBPPL_TARGET, steps), CASES[i][2]);
    }
}

static void a_stand_in_has_a_warning_and_a_comment(void **state) {
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        Diagnostics diagnostics = {.arena = test_arena(state)};
        const char *steps = "sample v <- Gumbel(loc=0.0, scale=1.0)";
        assert_contains(try_render(TARGETS[i], "", steps, &diagnostics), "stands in for Gumbel");
        assert_int_equal(diagnostics.list.count, 1);
        assert_string_equal(diagnostics.list.items[0].code, "no-forward-draws");
    }
}

static void an_integer_that_no_double_holds_is_refused(void **state) {
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        Diagnostics diagnostics = {.arena = test_arena(state)};
        assert_non_null(try_render(TARGETS[i], "", "let v = n % 9007199254740992", &diagnostics));
        assert_null(try_render(TARGETS[i], "", "let v = n % 9007199254740993", &diagnostics));
        assert_string_equal(diagnostics.list.items[0].code, "qiec:capability:integer-range:p");
    }
}

static void names_that_the_runtime_would_confuse_are_changed(void **state) {
    static const char *const CASES[][3] = {
        {"globalStore", "var globalStore_ =", "(define globalStore "},
        {"_k0", "var v__k0 =", "(define v__k0 "},
        {"qvr_input", "var v_qvr_input =", "(define v_qvr_input "},
        {"call7", "var call7 =", "(define call7_ "},
        {"plus", "var plus =", "(define plus_ "},
        {"toString", "var toString =", "(define toString_ "},
        {"Infinity2", "var Infinity2 =", "(define v_Infinity2 "},
        {"new", "var new_ =", "(define new_ "},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        for (size_t target = 0; target < COUNT_OF(TARGETS); target++) {
            const char *name = CASES[i][0];
            const char *steps =
                text_format(arena, "let %s = exp(s)\n    let v = %s * s", name, name);
            assert_contains(render(arena, TARGETS[target], steps), CASES[i][1 + target]);
        }
    }
}

static void a_doc_comment_cannot_end_its_comment(void **state) {
    // JavaScript ends a line at U+2028, and Chez Scheme at U+0085 too.
    static const char DOC[] = "#! a */ |# \xe2\x80\xa8 b \xc2\x85 c";
    static const char *const WANTED[] = {"\n// a */ |#   b   c\nvar", "\n;; a */ |#   b   c\n("};
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        Diagnostics diagnostics = {.arena = test_arena(state)};
        assert_contains(try_render(TARGETS[i], DOC, "let v = s * s", &diagnostics), WANTED[i]);
    }
}

static void long_statements_are_broken_to_the_width(void **state) {
    Arena *arena = test_arena(state);
    Buffer steps = {.arena = arena};
    buffer_add(&steps, "let v = factor i : A in s");
    for (int i = 0; i < 30; i++) {
        buffer_format(&steps, " + %d.5 * sum(factor j : B in m[i, j] * exp(x[j] - %d.0))", i, i);
    }
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        const char *line = render(arena, TARGETS[i], buffer_text(&steps));
        for (; *line != '\0'; line += strcspn(line, "\n") + 1) {
            assert_in_range(strcspn(line, "\n"), 0, 100);
        }
    }
}

static void a_prelude_gives_only_what_code_needs(void **state) {
    static const char PRELUDE[] = "; About.\n\n\n(define q-inner 1)\n\n\n(define q-out 2)\n\n\n"
                                  "; Adds.\n(define (q-outer)\n  q-inner)\n";
    Buffer out = {.arena = test_arena(state)};
    prelude_add_needed(&out, (Prelude){PRELUDE, "q-"}, "(q-outer)");
    assert_string_equal(buffer_text(&out),
                        "(define q-inner 1)\n\n; Adds.\n(define (q-outer)\n  q-inner)\n\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(values_are_written_with_the_fewest_loops),
        ARENA_TEST(webppl_has_helpers_only_where_an_edge_can_be_reached),
        ARENA_TEST(a_stand_in_has_a_warning_and_a_comment),
        ARENA_TEST(an_integer_that_no_double_holds_is_refused),
        ARENA_TEST(names_that_the_runtime_would_confuse_are_changed),
        ARENA_TEST(a_doc_comment_cannot_end_its_comment),
        ARENA_TEST(long_statements_are_broken_to_the_width),
        ARENA_TEST(a_prelude_gives_only_what_code_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
