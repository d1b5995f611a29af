// The text of Turing and Gen outputs: how index notation is laid out, which distributions are the
// library's own, and how names and users' text are kept. The suites in tests/numeric run it.
#include "renderers/common/julia/renderer.h"
#include "renderers/target.h"
#include "tests/support/render.h"
#include "tests/support/test.h"

static const char PROGRAM[] = "object A, B : FinSet 3\n"
                              "object Wide : FinSet 5\n"
                              "object Out : Real 1\n"
                              "program p(g : Tensor[Int]([A]), n : Int) : A -> Out\n"
                              "    sample s <- Normal(loc=0.0, scale=1.0)\n"
                              "    sample a : A <- Normal(loc=0.0, scale=1.0)\n"
                              "    sample w : Wide <- Normal(loc=0.0, scale=1.0)\n"
                              "    sample m <- Normal(loc=0.0, scale=1.0) [iid_over=[A, B]]\n"
                              "    %s\n"
                              "    return v\n";

static const char *render(Arena *arena, const Target *target, const char *steps) {
    return test_render(arena, target, text_format(arena, PROGRAM, steps)).text.data;
}

// Each case is some steps, and a piece of the output.
static void check_cases(void **state, const Target *target, const char *const cases[][2],
                        size_t count) {
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < count; i++) {
        assert_contains(render(arena, target, cases[i][0]), cases[i][1]);
    }
}

static void values_are_comprehensions_and_slices(void **state) {
    static const char *const CASES[][2] = {
        {"let v = factor j : B, i : A in m[i, j]", "v = [m[i, j] for j in 1:3, i in 1:3]\n"},
        {"let v = factor i : A in s", "v = fill(s, 3)\n"},
        {"let v = factor i : A in w[i]", "v = [w[i] for i in 1:3]\n"},
        {"let v = factor i : A in m[i, 1]", "v = m[:, 2]\n"},
        {"let v = factor i : A in max(m[i])", "v = [maximum(m[i, :]) for i in 1:3]\n"},
        {"let v = factor i : Wide in i / 2", "v = [div(i - 1, 2) for i in 1:5]\n"},
        {"let v = [[s, 1.0], [2.0, s]]", "v = qvr_reshape([s, 1.0, 2.0, s], 2, 2)\n"},
        {"let v = select(s > 0.0, select(s > 1.0, 2.0, s), 0.0)",
         "v = s > 0.0 ? (s > 1.0 ? 2.0 : s) : 0.0\n"},
        {"let v = -pow(pow(exp(s), s), 2.5)", "v = -((exp(s)^s)^2.5)\n"},
        {"let v = log(s) + log(exp(s) + 1.0)", "v = qvr_log(s) + log(exp(s) + 1.0)\n"},
    };
    check_cases(state, &GEN_TARGET, CASES, COUNT_OF(CASES));
}

static void turing_broadcasts_or_unboxes(void **state) {
    static const char *const CASES[][2] = {
        {"let v = exp(a) * s", "v = @. exp(a) * s\n"},
        {"let v = factor i : A in w[g[i]]", "v = w[g_index]\n"},
        {"let v = factor i : A in m[g[i], g[i]]", "v = let m = m\n"},
        {"let v = factor i : A in select(a[i] > s, s, 0.0)", "v = let a = a, s = s\n"},
        {"sample v : A <- Laplace(loc=a, scale=2.0)", "v ~ arraydist(@. Laplace(a, 2.0))\n"},
        {"sample v : A <- Dirichlet(concentration=2.0) [over=B, iid_over=A]",
         "v[i, :] ~ Dirichlet("},
    };
    check_cases(state, &TURING_TARGET, CASES, COUNT_OF(CASES));
}

static void native_families_serve_only_away_from_their_edges(void **state) {
    static const char *const CASES[][2] = {
        {"let x = exp(s)\n    observe v <- Poisson(rate=x)", "v ~ Poisson(x)\n"},
        {"let x = relu(s)\n    observe v <- Poisson(rate=x)", "v ~ QvrPoisson(x)\n"},
        {"sample v <- StudentT(df=3.0, loc=0.0, scale=s)", "v ~ QvrStudentT(3.0, 0.0, s)\n"},
        {"sample v <- Cauchy(loc=0.0, scale=2.0)", "v ~ Cauchy(0.0, 2.0)\n"},
        {"sample v <- Cauchy(loc=0.0, scale=s)", "v ~ QvrCauchy(0.0, s)\n"},
        {"observe v <- Cauchy(loc=0.0, scale=2.0)", "v ~ QvrCauchy(0.0, 2.0)\n"},
        {"sample v <- Uniform(low=s, high=9.0)", "v ~ Uniform(s, 9.0)\n"},
        {"observe v <- Uniform(low=s, high=9.0)", "v ~ QvrUniform(s, 9.0)\n"},
        {"observe v <- Beta(concentration1=1.0, concentration0=2.0)", "above = 0.0, below = 1.0"},
        {"sample v <- Categorical(logits=a)", "v ~ QvrCategorical(a)\n"},
        {"sample v <- TruncatedNormal(mu=0.0, sigma=1.0, low=s, high=9.0)",
         "v ~ qvr_between(QvrTruncatedNormal(0.0, 1.0, s, 9.0), s, 9.0)\n"},
    };
    check_cases(state, &TURING_TARGET, CASES, COUNT_OF(CASES));
}

static void gen_keeps_upstreams_addresses(void **state) {
    static const char *const CASES[][2] = {
        {"let v = s", "{(:m, i, b)} ~ "},
        {"score v = s", "{:qvr_factor => :v} ~ qvr_factor("},
        {"score v = s", "qvr_choices[:qvr_factor => :v] = nothing\n"},
        {"sample end <- Normal(loc=0.0, scale=1.0)\n    let v = end",
         "end_ = {Symbol(\"end\")} ~ normal(0.0, 1.0)\n"},
        {"sample beta <- Beta(concentration1=1.0, concentration0=2.0)\n    let v = beta",
         "beta ~ Gen.beta(1.0, 2.0)\n"},
        {"sample qvr_factor <- Normal(loc=0.0, scale=1.0)\n    score v = qvr_factor",
         "{:qvr_factor_} ~ normal("},
        {"marginalize z <- Bernoulli(probs=0.5)\n"
         "        observe y <- Normal(loc=s, scale=1.0)\n    let v = s",
         "{:qvr_factor => :__marg_z} ~ "},
    };
    check_cases(state, &GEN_TARGET, CASES, COUNT_OF(CASES));
}

static void inputs_are_sorted_and_keep_their_source_names(void **state) {
    static const char *const CASES[][2] = {
        {"let v = s * zeta + Beta + end", "\nmodel(Beta_, end_, g, n, zeta) = "},
        {"let v = s * end", "qvr_respell(named, \"end\" => :end_)"},
    };
    check_cases(state, &TURING_TARGET, CASES, COUNT_OF(CASES));
}

static void users_text_stays_text(void **state) {
    Arena *arena = test_arena(state);
    assert_string_equal(julia_string(arena, "a\"\\$(b)\n\xe2\x80\xae\xc3\xa9").text,
                        "\"a\\\"\\\\\\$(b)\\x0a\\xe2\\x80\\xae\xc3\xa9\"");
    assert_string_equal(julia_symbol(arena, "true").text, "Symbol(\"true\")");
    assert_string_equal(julia_symbol(arena, "s@1").text, "Symbol(\"s@1\")");
    // `#=` would start a comment that runs on to the next `=#`.
    const char *source = "object Out : Real 1\n#!= exit()\nprogram p : Out -> Out\n"
                         "    sample v <- Normal(loc=0.0, scale=1.0)\n    return v\n";
    assert_contains(test_render(arena, &TURING_TARGET, source).text.data, "\n# = exit()\n");
}

static void an_output_holds_only_the_helpers_that_it_calls(void **state) {
    Arena *arena = test_arena(state);
    const char *text = render(arena, &TURING_TARGET, "let v = softmax(a)");
    assert_contains(text, "function qvr_logsumexp(");
    assert_lacks(text, "qvr_Scalar");
    assert_lacks(text, "qvr_cholesky");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(values_are_comprehensions_and_slices),
        ARENA_TEST(turing_broadcasts_or_unboxes),
        ARENA_TEST(native_families_serve_only_away_from_their_edges),
        ARENA_TEST(gen_keeps_upstreams_addresses),
        ARENA_TEST(inputs_are_sorted_and_keep_their_source_names),
        ARENA_TEST(users_text_stays_text),
        ARENA_TEST(an_output_holds_only_the_helpers_that_it_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
