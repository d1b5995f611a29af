// Made-up data is valid, follows the model, and comes with points that differ.
#include <math.h>

#include "machine/json.h"
#include "machine/simulate.h"
#include "tests/support/compile.h"
#include "tests/support/test.h"

enum { SEEDS = 10, POINTS = 4 };

#define OBJECTS                                                                                    \
    "object Row : FinSet _\nobject Group : FinSet _\nobject Many : FinSet 400\n"                   \
    "object K : FinSet 3\n"
#define PROGRAM(steps)                                                                             \
    OBJECTS "program p : Row -> Row\n    sample mu <- Normal(loc=0.0, scale=1.0)\n" steps          \
            "    return mu\n"

// Each hides a demand on its data or its latents that values drawn blindly would rarely meet.
static const char *const AWKWARD[] = {
    PROGRAM("    sample u : Group <- Normal(loc=mu, scale=100.0)\n"
            "    let rate = exp(u[g] + mu * x) * exposure\n"
            "    observe y : Row <- Poisson(rate=rate)\n"),
    PROGRAM("    sample tau <- Gamma(concentration=0.001, rate=0.001)\n"
            "    let s = 1.0 / sqrt(tau)\n"
            "    observe y : Many <- Normal(loc=mu, scale=s)\n"),
    PROGRAM("    let m = mu + log(a) + log1p(-b) + acosh(c) + asin(d / 2.0) + log1mexp(e)\n"
            "    observe y : Many <- Normal(loc=m, scale=s)\n"),
    PROGRAM("    let q = 1.0 - 3.0 * miss\n"
            "    observe y : Many <- Binomial(total_count=n, probs=q)\n"),
    PROGRAM("    sample s : Many <- Normal(loc=0.0, scale=1.0)\n"
            "    observe y : Many <- Normal(loc=mu, scale=s)\n"),
    PROGRAM("    sample cuts : K <- Normal(loc=0.0, scale=5.0)\n"
            "    observe y : Many <- OrderedLogistic(predictor=mu, cutpoints=cuts)\n"),
    PROGRAM("    observe y : Many <- Uniform(low=low, high=high)\n"),
    PROGRAM("    observe y : Many <- Weibull(scale=2.0, concentration=1.5) [trunc_lower=a,"
            " trunc_upper=b, cens=c, cens_upper=d, weights=w]\n"),
    PROGRAM(
        "    observe y : Many <- Binomial(total_count=3, logits=mu) [cens=c, trunc_lower=1.0]\n"),
    PROGRAM(
        "    observe y : Many <- Normal(loc=mu, scale=1.0) [trunc_lower=9.0, trunc_upper=9.5]\n"),
    PROGRAM("    observe y <- MultivariateNormal(loc=m, covariance_matrix=c) [over=K]\n"
            "    observe z <- MultivariateNormal(loc=m, scale_tril=t) [over=K]\n"
            "    observe w : Many <- Categorical(probs=shares)\n"),
    PROGRAM("    sample u : K <- Normal(loc=0.0, scale=1.0)\n"
            "    let m = factor n : Many in u[int(level[n]) - 1] + table[20]\n"
            "    observe y : Many <- Normal(loc=m, scale=1.0)\n"),
    PROGRAM("    observe y : Many <- Normal(loc=mu, scale=1.0)\n"
            "    let m = log(y)\n"
            "    observe z : Many <- Normal(loc=m, scale=1.0)\n"),
    PROGRAM("    sample share <- Dirichlet(concentration=0.01) [over=K]\n"
            "    sample root <- LKJCholesky(concentration=0.2) [over=[K, K]]\n"
            "    sample far <- Normal(loc=1e6, scale=0.01)\n"
            "    marginalize z : K <- Categorical(probs=share) [over=Group]\n"
            "        let rate = real(z)\n"
            "        observe y : Row <- Poisson(rate=rate) [via=g]\n"),
    // What the later uses would like conflicts with what the subscript needs.
    OBJECTS "program p(i : Tensor[Int]([Many]), t : Tensor[Real]([2])) : Row -> Row\n"
            "    sample mu <- Normal(loc=0.0, scale=1.0)\n"
            "    let m = t[i] + real((i - 5) % 2) * mu\n"
            "    let s = real(i) - 3.0 + exp(mu) + 3.0\n"
            "    observe y : Many <- Normal(loc=m, scale=s)\n    return mu\n",
    OBJECTS "program noisy(s : Real, y : Tensor[Real]([Row])) : Row -> Row\n"
            "    sample mu <- Normal(loc=0.0, scale=1.0)\n"
            "    observe y : Row <- LogNormal(loc=mu, scale=s)\n    return mu\n"
            "program p : Row -> Row\n    let a <- noisy(spread)\n    let b <- noisy(2.0)\n"
            "    return (a, b)\n",
    // The two arms want opposite signs, and only zero has both.
    "define size(x : Real) : Real !{} =\n    if x > 0.0 then\n        return sqrt(x)\n"
    "    else\n        return sqrt(-x)\n" PROGRAM("    let m <- size(mu)\n"
                                                  "    observe y <- Normal(loc=m, scale=1.0)\n"),
    "object M : Real 4\nmorphism place : M -> M [role=function, param_source=positions(5)]\n"
    "program placed : M -> M\n    let h = place(tokens)\n    return h\n" PROGRAM(
        "    let h <- placed()\n    observe y <- Normal(loc=h, scale=1.0)\n"),
    "object M : Real 64\nmorphism layer : M -> M ~ Normal\ndefine tower = stack(layer, "
    "6)\n" PROGRAM("    observe y <- tower(start)\n"),
};

static const Inputs *simulate(Arena *arena, const char *source, uint64_t seed) {
    Diagnostics diagnostics = {.arena = arena};
    const Inputs *inputs =
        simulate_inputs(arena, test_compile(arena, source)->default_entry, seed, &diagnostics);
    if (inputs == NULL || diagnostics.list.count > 0) {
        fail_msg("%s\n%s", source, test_diagnostics_text(source, &diagnostics));
    }
    return inputs;
}

// Each point is checked by a plain run, on data that has been through JSON.
static void assert_points_are_valid(Arena *arena, const char *source, uint64_t seed) {
    const Inputs *made = simulate(arena, source, seed);
    Diagnostics diagnostics = {.arena = arena};
    json_t *data = inputs_to_json(arena, made);
    const Inputs *inputs = inputs_bind(arena, made->entry, data, &diagnostics);
    json_decref(data);
    assert_non_null(inputs);
    const Run *points = simulate_points(arena, inputs, POINTS, seed, &diagnostics);
    assert_string_equal(test_diagnostics_text(source, &diagnostics), "");
    for (size_t i = 0; i < POINTS; i++) {
        json_t *sites = run_sites_to_json(arena, &points[i]);
        const Run *again = machine_run(arena, inputs, (RunOptions){.sites = sites}, &diagnostics);
        json_decref(sites);
        if (again->log_joint != points[i].log_joint || !(fabs(again->log_joint) < 1e6)) {
            fail_msg("%s\nhas the log joint %g", source, again->log_joint);
        }
        assert_true(i == 0 || points[i].log_joint != points[i - 1].log_joint);
    }
}

static void awkward_models_get_valid_data_and_moderate_points(void **state) {
    for (size_t i = 0; i < COUNT_OF(AWKWARD); i++) {
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            assert_points_are_valid(test_arena(state), AWKWARD[i], seed);
        }
    }
}

static void so_do_the_examples(void **state) {
    Arena *arena = test_arena(state);
    Texts paths = test_paths(arena, "examples/*.qvr");
    for (size_t i = 0; i < paths.count; i++) {
        assert_points_are_valid(arena, test_read_file(arena, paths.items[i]), i);
    }
}

static const char *data_text(Arena *arena, uint64_t seed) {
    json_t *data = inputs_to_json(arena, simulate(arena, AWKWARD[0], seed));
    const char *text = json_text(arena, data);
    json_decref(data);
    return text;
}

static void the_seed_decides_the_data(void **state) {
    Arena *arena = test_arena(state);
    assert_string_equal(data_text(arena, 1), data_text(arena, 1));
    assert_string_not_equal(data_text(arena, 1), data_text(arena, 2));
}

static void open_axes_differ_and_every_group_has_rows(void **state) {
    const Inputs *inputs = simulate(test_arena(state), AWKWARD[0], 0);
    size_t groups =
        inputs->extents[0] < inputs->extents[1] ? inputs->extents[0] : inputs->extents[1];
    assert_int_not_equal(inputs->extents[0], inputs->extents[1]);
    assert_string_equal(inputs->entry->parameters.items[0].variable->name, "g");
    unsigned seen = 0;
    for (size_t i = 0; i < inputs->values[0].count; i++) {
        seen |= 1U << inputs->values[0].entries[i].integer;
    }
    assert_int_equal(seen, (1U << groups) - 1);
}

static void observations_follow_the_class_drawn_for_their_group(void **state) {
    const char *source = PROGRAM("    let centres = [100.0, 200.0]\n"
                                 "    marginalize z <- Categorical(probs=[0.2, 0.8]) [over=Many]\n"
                                 "        observe y : Many <- Normal(loc=centres[z], scale=1.0)\n");
    Tensor y = simulate(test_arena(state), source, 0)->values[0];
    size_t low = 0;
    for (size_t i = 0; i < y.count; i++) {
        low += y.entries[i].real < 150;
        assert_close(fabs(y.entries[i].real - 150), 50, 0.1);
    }
    assert_in_range(low, 50, 110);
}

static const char *refusal(Arena *arena, const char *source) {
    Diagnostics diagnostics = {.arena = arena};
    assert_null(
        simulate_inputs(arena, test_compile(arena, source)->default_entry, 0, &diagnostics));
    return test_diagnostics_text(source, &diagnostics);
}

static void a_hopeless_model_is_reported_with_its_cause(void **state) {
    Arena *arena = test_arena(state);
    const char *said = refusal(arena, PROGRAM("    let s = -exp(mu)\n"
                                              "    observe y <- Normal(loc=0.0, scale=s)\n"));
    assert_contains(said, "`scale` of Normal must be positive");
    assert_contains(said, "simulation-failed");
    assert_contains(refusal(arena,
                            "object N : FinSet 1000000000\nprogram p : N -> N\n"
                            "    sample x : N <- Normal(loc=0.0, scale=1.0)\n    return x\n"),
                    "tensor-limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(awkward_models_get_valid_data_and_moderate_points),
        ARENA_TEST(so_do_the_examples),
        ARENA_TEST(the_seed_decides_the_data),
        ARENA_TEST(open_axes_differ_and_every_group_has_rows),
        ARENA_TEST(observations_follow_the_class_drawn_for_their_group),
        ARENA_TEST(a_hopeless_model_is_reported_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
