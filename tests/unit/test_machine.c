// Log joints against closed forms, the addresses of sites, and the ways in which a run fails.
#include <math.h>

#include "machine/json.h"
#include "tests/support/outcome.h"
#include "tests/support/test.h"

// The header is on line 4, and the first step on line 5.
#define OBJECTS "object R : FinSet 3\nobject G : FinSet 2\nobject K : FinSet 2\n"
#define PROGRAM(steps) OBJECTS "program p : R -> R\n" steps
#define EXACT 1e-13

static double normal(double x, double loc, double scale) {
    return test_log_normal(x, loc, scale);
}

static double mixture(double share, double first, double second) {
    return log(share * exp(first) + (1 - share) * exp(second));
}

static void draws_observations_and_scores_add_up(void **state) {
    const char *source = PROGRAM("    sample mu <- Normal(loc=1.0, scale=2.0)\n"
                                 "    observe y : R <- Normal(loc=mu, scale=0.5)\n"
                                 "    score tilt = 3.0 * mu\n"
                                 "    return mu\n");
    assert_close(test_log_joint(test_arena(state), source, "{'y': [0, 1, 2.5]}", "{'mu': 0.25}"),
                 normal(0.25, 1, 2) + normal(0, 0.25, 0.5) + normal(1, 0.25, 0.5) +
                     normal(2.5, 0.25, 0.5) + 0.75,
                 EXACT);
}

static void an_argument_lies_along_the_last_axes_of_the_plate(void **state) {
    const char *source =
        PROGRAM("    observe y <- Exponential(rate=[2.0, 5.0]) [iid_over=[K, G]]\n    return y\n");
    assert_close(test_log_joint(test_arena(state), source, "{'y': [[1, 2], [3, 7]]}", "{}"),
                 2 * log(10) - 2 * 4 - 5 * 9, EXACT);
}

static void each_row_is_scored_under_its_own_matrix(void **state) {
    const char *source =
        OBJECTS "program p(s : Tensor[Real]([G, K, K])) : R -> R\n"
                "    observe y <- MultivariateNormal(loc=[0.0, 0.0], covariance_matrix=s)"
                " [over=K, iid_over=G]\n    return y\n";
    const char *data = "{'s': [[[1, 0], [0, 4]], [[9, 0], [0, 16]]], 'y': [[1, 2], [3, 5]]}";
    assert_close(test_log_joint(test_arena(state), source, data, "{}"),
                 normal(1, 0, 1) + normal(2, 0, 2) + normal(3, 0, 3) + normal(5, 0, 4), EXACT);
}

static const char CUT[] = PROGRAM(
    "    observe y : R <- Exponential(rate=2.0) [trunc_lower=low, trunc_upper=4.0, cens=status,"
    " cens_upper=end, weights=w]\n    return y\n");

static const char *cut_data(Arena *arena, const char *statuses, const char *weights) {
    return text_format(arena,
                       "{'y': [1, 2, 3], 'low': [0.5, 0.5, 0.5], 'end': [0, 2.5, 9],"
                       " 'status': %s, 'w': %s}",
                       statuses, weights);
}

static double cut_mass(double from, double to) {
    return log((exp(-2 * from) - exp(-2 * to)) / (exp(-1) - exp(-8)));
}

static void options_truncate_then_censor_then_weigh(void **state) {
    Arena *arena = test_arena(state);
    assert_close(test_log_joint(arena, CUT, cut_data(arena, "[-1, 1, 0]", "[1, 2, 3]"), "{}"),
                 cut_mass(0.5, 1) + 2 * cut_mass(2, 4) + 3 * (log(2 / (exp(-1) - exp(-8))) - 6),
                 EXACT);
    assert_close(test_log_joint(arena, CUT, cut_data(arena, "[0, 2, 2]", "[0, 1, 1]"), "{}"),
                 cut_mass(2, 2.5) + cut_mass(3, 4), EXACT);
}

static void bad_options_name_their_row(void **state) {
    Arena *arena = test_arena(state);
    assert_contains(test_failure(arena, CUT, cut_data(arena, "[0, 0, 0]", "[1, -2, 1]"), "{}"),
                    "`w[1]` is -2.0");
    assert_contains(test_failure(arena, CUT, cut_data(arena, "[0, 0, 3]", "[1, 1, 1]"), "{}"),
                    "`status[2]` is 3");
    assert_contains(test_failure(arena, CUT, cut_data(arena, "[2, 0, 0]", "[1, 1, 1]"), "{}"),
                    "`end[0]` is 0.0");
}

static void a_truncated_count_keeps_both_its_ends(void **state) {
    Arena *arena = test_arena(state);
    const char *source = PROGRAM(
        "    observe y <- Poisson(rate=2.0) [trunc_lower=a, trunc_upper=b]\n    return y\n");
    double kept = 2 + 2 + 8. / 6;
    assert_close(test_log_joint(arena, source, "{'y': 1, 'a': 1, 'b': 3}", "{}"), log(2 / kept),
                 EXACT);
    assert_close(test_log_joint(arena, source, "{'y': 3, 'a': 0.5, 'b': 3.5}", "{}"),
                 log(8. / 6 / kept), EXACT);
    assert_close(test_log_joint(arena, source, "{'y': 0, 'a': 1, 'b': 'inf'}", "{}"), -INFINITY, 0);
    assert_contains(test_failure(arena, source, "{'y': 1, 'a': 1.2, 'b': 1.8}", "{}"),
                    "must leave some probability");
    assert_contains(test_failure(arena, source, "{'y': 1, 'a': 3, 'b': 1}", "{}"),
                    "not below `trunc_lower`");
}

static void only_a_zero_weight_forgives_an_impossible_value(void **state) {
    Arena *arena = test_arena(state);
    const char *source =
        PROGRAM("    observe y : G <- Poisson(rate=2.0) [weights=w]\n    return y\n");
    assert_close(test_log_joint(arena, source, "{'y': [0, -1], 'w': [1, 0]}", "{}"), -2, EXACT);
    Outcome outcome =
        test_outcome(arena, source, "{'y': [0, -1], 'w': [1, 1]}", "{}", (RunOptions){0});
    assert_close(outcome.run->log_joint, -INFINITY, 0);
    assert_contains(outcome.said, "5: warning[outside-support]: `y[1]` is -1");
}

#define CENTRES "    let mu = [-1.0, 2.0]\n"
#define THREE_ROWS "{'y': [0, 1, 3], 'g': [1, 0, 1]}"

static void an_ungrouped_block_shares_one_class(void **state) {
    Arena *arena = test_arena(state);
    double first = log(0.25) + normal(0, -1, 1) + normal(1, -1, 1) + normal(3, -1, 1);
    double second = log(0.75) + normal(0, 2, 1) + normal(1, 2, 1) + normal(3, 2, 1);
    const char *const REDUCTIONS[] = {"logsumexp", "sum", "mean"};
    const double wanted[] = {log(exp(first) + exp(second)), first + second, (first + second) / 2};
    for (size_t i = 0; i < COUNT_OF(REDUCTIONS); i++) {
        const char *source = text_format(
            arena,
            PROGRAM(CENTRES
                    "    marginalize z : K <- Categorical(probs=[1.0, 3.0]) [reduction=%s]\n"
                    "        observe y : R <- Normal(loc=mu[z], scale=1.0)\n"
                    "    return mu\n"),
            REDUCTIONS[i]);
        assert_close(test_log_joint(arena, source, THREE_ROWS, "{}"), wanted[i], EXACT);
    }
}

static void a_grouped_block_sums_each_group_apart(void **state) {
    Arena *arena = test_arena(state);
    const char *source =
        PROGRAM(CENTRES "    marginalize z : K <- Categorical(probs=[1.0, 3.0]) [over=G]\n"
                        "        observe y : R <- Normal(loc=mu[z], scale=1.0) [via=g]\n"
                        "    return mu\n");
    assert_close(
        test_log_joint(arena, source, THREE_ROWS, "{}"),
        mixture(0.25, normal(1, -1, 1), normal(1, 2, 1)) +
            mixture(0.25, normal(0, -1, 1) + normal(3, -1, 1), normal(0, 2, 1) + normal(3, 2, 1)),
        EXACT);
    assert_contains(test_failure(arena, source, "{'y': [0, 1, 3], 'g': [1, 2, 1]}", "{}"), "g[1]");
}

static void a_product_group_takes_a_map_for_each_factor(void **state) {
    const char *source =
        PROGRAM(CENTRES "    marginalize z : K <- Categorical(probs=[1.0, 3.0]) [over=[G, R]]\n"
                        "        observe y : R <- Normal(loc=mu[z], scale=1.0) [via=[g, r]]\n"
                        "    return mu\n");
    const char *data = "{'y': [0, 1, 3], 'g': [1, 0, 1], 'r': [0, 2, 0]}";
    assert_close(
        test_log_joint(test_arena(state), source, data, "{}"),
        mixture(0.25, normal(1, -1, 1), normal(1, 2, 1)) +
            mixture(0.25, normal(0, -1, 1) + normal(3, -1, 1), normal(0, 2, 1) + normal(3, 2, 1)),
        EXACT);
}

static void an_inner_block_adds_to_the_group_of_the_outer(void **state) {
    const char *source = PROGRAM("    marginalize a : G <- Bernoulli(probs=0.3)\n"
                                 "        let chance = select(a, 0.9, 0.2)\n"
                                 "        marginalize b : G <- Bernoulli(probs=chance)\n"
                                 "            let centre = real(b)\n"
                                 "            observe y : G <- Normal(loc=centre, scale=1.0)\n"
                                 "    let done = 0\n    return done\n");
    double share = 0.3 * 0.9 + 0.7 * 0.2;
    assert_close(test_log_joint(test_arena(state), source, "{'y': [0.2, 3]}", "{}"),
                 mixture(share, normal(0.2, 1, 1), normal(0.2, 0, 1)) +
                     mixture(share, normal(3, 1, 1), normal(3, 0, 1)),
                 EXACT);
}

static const char TWO_CALLS[] = OBJECTS "program step(at : Real) : R -> R\n"
                                        "    sample s <- Normal(loc=at, scale=1.0)\n"
                                        "    return s\n"
                                        "program p : R -> R\n"
                                        "    sample start <- Normal(loc=0.0, scale=1.0)\n"
                                        "    let a <- step(start)\n"
                                        "    let b <- step(a)\n"
                                        "    return (a, b)\n";

static void a_label_reached_twice_is_numbered(void **state) {
    Arena *arena = test_arena(state);
    Outcome outcome =
        test_outcome(arena, TWO_CALLS, "{}", "{'start': 1, 's@0': 3, 's@1': 7}", (RunOptions){0});
    assert_close(outcome.run->log_joint, normal(1, 0, 1) + normal(3, 1, 1) + normal(7, 3, 1),
                 EXACT);
    assert_string_equal(tensor_text(arena, outcome.run->value), "[3.0, 7.0]");
    assert_string_equal(outcome.run->sites.items[0].address, "start");
    assert_string_equal(outcome.run->sites.items[1].address, "s@0");
    assert_contains(test_failure(arena, TWO_CALLS, "{}", "{'s': 3}"), "`s@0`, `s@1`");
    assert_contains(test_failure(arena, TWO_CALLS, "{}", "{'s@2': 3}"), "no such site");
    assert_contains(test_failure(arena, TWO_CALLS, "{}", "{'strat': 3}"), "did you mean `start`");
    assert_contains(test_failure(arena, TWO_CALLS, "{}", "{'start': [3]}"),
                    "8: error[qiec-run-argument]");
}

static void draws_follow_the_seed_and_are_scored(void **state) {
    Arena *arena = test_arena(state);
    const Run *runs[3];
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        runs[i] = test_outcome(arena, TWO_CALLS, "{}", "{}", (RunOptions){.seed = i / 2}).run;
    }
    assert_true(runs[0]->log_joint == runs[1]->log_joint);
    assert_true(runs[0]->log_joint != runs[2]->log_joint);
    double at = 0;
    double wanted = 0;
    VECTOR_EACH (site, &runs[2]->sites) {
        wanted += normal(site->value.entries->real, at, 1);
        at = site->value.entries->real;
    }
    assert_close(runs[2]->log_joint, wanted, EXACT);
}

static void fuel_counts_terms_and_returns(void **state) {
    Arena *arena = test_arena(state);
    assert_non_null(test_outcome(arena, TWO_CALLS, "{}", "{}", (RunOptions){.fuel = 8}).run);
    Outcome spent = test_outcome(arena, TWO_CALLS, "{}", "{}", (RunOptions){.fuel = 7});
    assert_null(spent.run);
    assert_contains(spent.said, "qiec-run-fuel");
}

static void the_trace_follows_calls_and_requests(void **state) {
    Arena *arena = test_arena(state);
    const Run *run = test_outcome(arena, TWO_CALLS, "{}", "{}", (RunOptions){.trace = true}).run;
    Buffer out = {.arena = arena};
    VECTOR_EACH (event, &run->trace) {
        buffer_format(&out, "%s ", event->address != NULL ? event->address : event->event);
    }
    assert_string_equal(buffer_text(&out),
                        "run.started start start call.entered s@0 s@0 call.returned "
                        "call.entered s@1 s@1 call.returned run.completed ");
}

static const char *around_value(Arena *arena, const char *value) {
    return text_format(arena,
                       OBJECTS "program p(n : Int, x : Real) : R -> R\n"
                               "    let v = %s\n    return v\n",
                       value);
}

static void a_failed_primitive_says_what_it_was_given(void **state) {
    Arena *arena = test_arena(state);
    static const char *const CASES[][2] = {
        {"1 / (n + 2)", "`/` divides by zero: it is given 1 and 0"},
        {"1 % (n + 2)", "`%` divides by zero"},
        {"1.0 / (x + 1.0)", "`/` divides by zero"},
        {"n > 0 && 1 / (n + 2) > 0", "`/` divides by zero"},
        {"normalize([x, 1.0])", "`normalize` divides by zero"},
        {"log([1.0, x])", "`log` has no value: it is given -1.0 at [1]"},
        {"sum([log(x + 1.0), exp(-999.0 * x)])", "`sum` has no value"},
        {"n * 9223372036854775807", "`*` overflows"},
        {"prod([n, 9223372036854775807])", "`prod` overflows"},
        {"n * 4611686018427387904 / (n + 1)", "`/` overflows"},
        {"int(x * 1e30)", "`int` needs a number that fits"},
        {"positive_parameter(x)", "needs a positive and finite number"},
        {"observation_status(n)", "needs -1, 0, 1 or 2"},
        {"cholesky([[x]])", "positive definite"},
        {"Normal(0.0, x)", "`scale` of Normal must be positive and finite, but `x` is -1.0"},
        {"Categorical([x, 3.0])", "the value is [-1.0, 3.0]"},
        {"Uniform(2.0, x)", "`low < high` must hold, but this is Uniform with low = 2.0"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *said =
            test_failure(arena, around_value(arena, CASES[i][0]), "{'n': -2, 'x': -1}", "{}");
        assert_contains(said, "5: error[qiec-run-evaluation]");
        assert_contains(said, CASES[i][1]);
    }
}

static void infinities_and_given_nans_are_values(void **state) {
    Arena *arena = test_arena(state);
    static const char *const CASES[][2] = {
        {"(log(0.0), exp(1000.0))", "[\"-inf\", \"inf\"]"},
        {"[log(x), max(x, 1.0), min(1.0, x)]", "[\"nan\", \"nan\", \"nan\"]"},
        {"[x == x, x != x, x < 1.0]", "[false, true, false]"},
        {"logsumexp([log(0.0), log(0.0)])", "\"-inf\""},
        {"(-7 / 2, -7 % 2, \"a\" + \"b\" == \"ab\")", "[-3, -1, true]"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Outcome outcome = test_outcome(arena, around_value(arena, CASES[i][0]),
                                       "{'n': 0, 'x': 'nan'}", "{}", (RunOptions){0});
        assert_string_equal(tensor_text(arena, outcome.run->value), CASES[i][1]);
    }
    assert_contains(
        test_failure(arena, PROGRAM("    score s = x\n    return s\n"), "{'x': 'nan'}", "{}"),
        "the log joint has no value");
}

static void a_draw_past_the_range_of_doubles_stays_in_its_support(void **state) {
    Arena *arena = test_arena(state);
    const char *source =
        PROGRAM("    sample a : R <- Gamma(concentration=1e-9, rate=1.0)\n"
                "    sample b : R <- InverseGamma(concentration=1e-9, rate=1.0)\n"
                "    sample c : R <- Beta(concentration1=1e-9, concentration0=1e-9)\n"
                "    sample d : R <- Dirichlet(concentration=1e-9)\n"
                "    return a\n");
    assert_true(isfinite(test_log_joint(arena, source, "{}", "{}")));
    source = PROGRAM("    sample n <- Poisson(rate=1e300)\n    return n\n");
    assert_contains(test_failure(arena, source, "{}", "{}"), "a count must be at most 2^53");
}

static void a_huge_value_is_refused_before_it_is_made(void **state) {
    Arena *arena = test_arena(state);
    static const char *const STEPS[] = {
        "sample x : Huge <- Normal(loc=0.0, scale=1.0)",
        "observe x : Huge <- Normal(loc=0.0, scale=1.0)",
        "let x = factor i : Wide, j : Wide in i + j",
        "sample x <- Normal(loc=0.0, scale=1.0) [iid_over=[Huge, Wide, Vast]]",
    };
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        const char *source = text_format(arena,
                                         "object Huge : FinSet 1000000000\n"
                                         "object Vast : FinSet 2000000000\n"
                                         "object Wide : FinSet 10000\n"
                                         "program p : Wide -> Wide\n    %s\n    return x\n",
                                         STEPS[i]);
        assert_contains(test_failure(arena, source, "{'x': [1]}", "{}"), "5: error[tensor-limit]");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(draws_observations_and_scores_add_up),
        ARENA_TEST(an_argument_lies_along_the_last_axes_of_the_plate),
        ARENA_TEST(each_row_is_scored_under_its_own_matrix),
        ARENA_TEST(options_truncate_then_censor_then_weigh),
        ARENA_TEST(bad_options_name_their_row),
        ARENA_TEST(a_truncated_count_keeps_both_its_ends),
        ARENA_TEST(only_a_zero_weight_forgives_an_impossible_value),
        ARENA_TEST(an_ungrouped_block_shares_one_class),
        ARENA_TEST(a_grouped_block_sums_each_group_apart),
        ARENA_TEST(a_product_group_takes_a_map_for_each_factor),
        ARENA_TEST(an_inner_block_adds_to_the_group_of_the_outer),
        ARENA_TEST(a_label_reached_twice_is_numbered),
        ARENA_TEST(draws_follow_the_seed_and_are_scored),
        ARENA_TEST(fuel_counts_terms_and_returns),
        ARENA_TEST(the_trace_follows_calls_and_requests),
        ARENA_TEST(a_failed_primitive_says_what_it_was_given),
        ARENA_TEST(infinities_and_given_nans_are_values),
        ARENA_TEST(a_draw_past_the_range_of_doubles_stays_in_its_support),
        ARENA_TEST(a_huge_value_is_refused_before_it_is_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
