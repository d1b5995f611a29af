// The text of JAGS and BUGS outputs, and of their data files. The suites in tests/numeric run it.
#include <math.h>

#include "renderers/probe.h"
#include "renderers/target.h"
#include "tests/support/render.h"
#include "tests/support/test.h"

static const char PROGRAM[] = "object Row : FinSet %s\n"
                              "object Pair : FinSet 2\n"
                              "object Out : Real 1\n"
                              "program p%s : Row -> Out\n"
                              "    sample s <- Normal(loc=0.0, scale=1.0)\n"
                              "    %s\n"
                              "    return s\n";

typedef struct {
    const char *rows, *header, *steps;
} Source;

static Rendering render_source(Arena *arena, const Target *target, Source source) {
    const char *text = text_format(arena, PROGRAM, source.rows != NULL ? source.rows : "3",
                                   source.header != NULL ? source.header : "", source.steps);
    return test_render(arena, target, text);
}

static const char *render(Arena *arena, const Target *target, const char *steps) {
    return render_source(arena, target, (Source){.steps = steps}).text.data;
}

// Steps, then a part of the JAGS output and of the BUGS output.
static void expect_each(Arena *arena, const char *const (*cases)[3], size_t count) {
    for (size_t i = 0; i < count; i++) {
        assert_contains(render(arena, &JAGS_TARGET, cases[i][0]), cases[i][1]);
        assert_contains(render(arena, &BUGS_TARGET, cases[i][0]), cases[i][2]);
    }
}

static void expressions_are_spelled_for_the_dialect(void **state) {
    static const char *const CASES[][3] = {
        {"score w = s * 2.5e-7", "s * 2.5e-07", "s * 2.5E-07"},
        {"score w = s + 3e9", "s + 3000000000.0", "s + 3000000000.0"},
        {"score w = s * 2e200", "s * 2e+200", "s * (2 * pow(10, 200))"},
        {"score w = max(s, 1e-20)", "max(s, step(abs(s)) * 1 / 1e20)", "* 1 / 1.0E+20)"},
        {"score w = select(s >= -1.0, s, 0.0)", "ifelse(s >= -1, s, 0)", "* s\n"},
        {"score w = real(s == 2.0)", "s == 2", "step(-abs(s - 2))"},
        {"score w = real(int(s) == 2)", "trunc(s) == 2", "equals((2 * step(s) - 1) * trunc("},
        {"score w = 2.0 * real(not (s < 1.0))", "2 * (", "2 * ("},
    };
    expect_each(test_arena(state), CASES, COUNT_OF(CASES));
}

static void a_site_is_native_only_where_the_law_is_the_same(void **state) {
    static const char *const CASES[][3] = {
        {"sample h <- HalfNormal(scale=2.0)", "dnorm(0, 0.25) T(0,)", "dnorm(0, 0.25) I(0,)"},
        {"let e = exp(s)\n    sample h <- HalfNormal(scale=e)", "h ~ dnorm(0, pow(e, -2)) T(0,)",
         "# Stands in for HalfNormal"},
        {"observe y <- HalfNormal(scale=2.0)", "y ~ dnorm(0, 0.25) T(0,)", "zero_y ~ ddexp("},
        {"observe y <- Normal(loc=0.0, scale=s)", "1 / (s * abs(s)))", "y_precision <- 1 / (s *"},
        {"observe y <- Bernoulli(logits=s)", "zero_y ~ ddexp(", "zero_y ~ ddexp("},
        {"observe y <- Categorical(probs=[1.0, 2.0])", "y_code <- y + 1", "zero_y ~ ddexp("},
        {"sample z <- Categorical(probs=[1.0, 2.0])", "z <- z_code - 1", "dcat(z_shares[1:2])"},
        {"sample t <- TruncatedNormal(mu=0.0, sigma=1.0, low=-1.0, high=2.0)", "T(-1, 2)",
         "I(-1, 2)"},
        {"sample t <- TruncatedNormal(mu=0.0, sigma=1.0, low=8.0, high=9.0)", "t ~ dunif(8, 9)",
         "t ~ dunif(8, 9)"},
        {"let m = s * mean(y)\n    observe y : Row <- Normal(loc=m, scale=1.0)", "zero_y[r] ~",
         "zero_y[r] ~"},
    };
    expect_each(test_arena(state), CASES, COUNT_OF(CASES));
}

static void names_are_legal_and_distinct(void **state) {
    static const char *const CASES[][3] = {
        {"observe var <- Normal(loc=s, scale=1.0)", "var_ ~", "v_var ~"},
        {"observe a__b <- Normal(loc=s, scale=1.0)", "a__b ~", "a.b ~"},
        {"observe a__b <- Poisson(rate=1.0)\n    observe a___b <- Poisson(rate=1.0)", "a___b ~",
         "a.b_2 ~"},
        {"observe s_value <- Normal(loc=s, scale=1.0)", "s_value_2 <- s", "s_value_2 <- s"},
        {"score w = -abs(s * zero_w)", "zero_w_2", "zero_w_2 ~"},
        {"score _w_ = -abs(s)", "zero__w_ ~", "zero.w_v ~"},
    };
    expect_each(test_arena(state), CASES, COUNT_OF(CASES));
}

static void a_doc_comment_stays_a_comment(void **state) {
    Arena *arena = test_arena(state);
    Source source = {.steps = "marginalize z <- Bernoulli(probs=0.5)\n"
                              "        #! } /* a\xe2\x80\xa8x <- 1\n"
                              "        let m = s * real(z)\n"
                              "        observe y <- Normal(loc=m, scale=1.0)"};
    assert_contains(render_source(arena, &JAGS_TARGET, source).text.data, "# } /* a x <- 1\n");
    assert_contains(render_source(arena, &BUGS_TARGET, source).text.data, "# } /* a x <- 1\n");
}

static void only_an_extent_differs_with_its_size(void **state) {
    Arena *arena = test_arena(state);
    const char *steps = "sample u : Row <- Gumbel(loc=s, scale=1.0)\n"
                        "    score w = logsumexp(cumsum(sort(u)))";
    const Target *targets[] = {&JAGS_TARGET, &BUGS_TARGET};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        Bytes small = render_source(arena, targets[i], (Source){"1000", .steps = steps}).text;
        Bytes large = render_source(arena, targets[i], (Source){"1000000000", .steps = steps}).text;
        size_t mentions = 0;
        for (const char *at = small.data; (at = strstr(at, "1000")) != NULL; at += 4) {
            mentions += at[4] != '0';
        }
        assert_int_equal(large.size, small.size + 6 * mentions);
    }
}

// With an input that nothing reads, and a weight for each row.
static ProbeJob job_with_matrix(Arena *arena, const Target *target, const double *entries) {
    Source source = {"3", "(x : Tensor[Real]([Row, Pair]), unused : Real)",
                     "let m = s * sum(x)\n    observe y : Row <- Gumbel(loc=m, scale=1.0)"};
    static const size_t EXTENTS[] = {3, 2}, COUNTS[] = {1, 3, 6};
    ProbeJob job = {.model = render_source(arena, target, source).model,
                    .points = ARENA_NEW(arena, ProbeValues)};
    VECTOR_EACH (input, &job.model->inputs) {
        VECTOR_PUSH(arena, &job.inputs,
                    (ProbeValue){.variable = input->variable,
                                 .extents = EXTENTS,
                                 .rank = input->variable->shape.rank,
                                 .entries = entries,
                                 .count = COUNTS[input->variable->shape.rank]});
    }
    return job;
}

static void an_r_dump_goes_column_by_column(void **state) {
    Arena *arena = test_arena(state);
    ProbeJob job = job_with_matrix(arena, &JAGS_TARGET, (double[]){1, 2.5, -INFINITY, 4, 5, 1e-9});
    assert_string_equal(JAGS_TARGET.checker->describe_data(arena, &job),
                        "\"x\" <- structure(c(1, -1e999, 5, 2.5, 4, 1e-09), .Dim = c(3, 2))\n"
                        "\"y\" <- c(1, 2.5, -1e999)\n");
}

static void a_list_goes_row_by_row_and_has_the_zeros(void **state) {
    Arena *arena = test_arena(state);
    ProbeJob job =
        job_with_matrix(arena, &BUGS_TARGET, (double[]){1, 2.5, 3, 1e-9, -1.5e-102, 1.25e102});
    assert_contains(BUGS_TARGET.probe->describe(arena, &job),
                    "list(\n"
                    "  x = structure(.Data = c(1, 2.5, 3, 1.0E-9, -0.0015E-99, 125000.0E+97), "
                    ".Dim = c(3, 2)),\n"
                    "  y = c(1, 2.5, 3),\n"
                    "  zero_y = c(0, 0, 0)\n"
                    ")\n");
}

static void only_a_classic_score_that_may_be_large_has_an_offset(void **state) {
    Arena *arena = test_arena(state);
    const char *steps = "score a = s\n    score b = -abs(s)\n    score c = exp(s)";
    ProbeJob job = {.model = render_source(arena, &BUGS_TARGET, (Source){.steps = steps}).model};
    assert_close(BUGS_TARGET.probe->offset(&job), -2e6, 0);
    assert_null(JAGS_TARGET.probe->offset);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(expressions_are_spelled_for_the_dialect),
        ARENA_TEST(a_site_is_native_only_where_the_law_is_the_same),
        ARENA_TEST(names_are_legal_and_distinct),
        ARENA_TEST(a_doc_comment_stays_a_comment),
        ARENA_TEST(only_an_extent_differs_with_its_size),
        ARENA_TEST(an_r_dump_goes_column_by_column),
        ARENA_TEST(a_list_goes_row_by_row_and_has_the_zeros),
        ARENA_TEST(only_a_classic_score_that_may_be_large_has_an_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
