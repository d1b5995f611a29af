// How `verify` judges gradients and forward draws, and takes the parts of a site.
#include "qvrbuild/part.h"
#include "qvrbuild/verify/answer.h"
#include "tests/support/compile.h"
#include "tests/support/test.h"

static const Probe PROBE = {.gradient = GRADIENT_CONSTRAINED, .draws = true};
static const Target TARGET = {.probe = &PROBE};

// A trial of a program with these steps, the last of which binds `x`, at a point given as JSON.
static Trial trial_of(Arena *arena, const char *steps, const char *point) {
    const char *source =
        text_format(arena, "object K : FinSet 3\nprogram p : K -> K\n%s    return x\n", steps);
    Diagnostics diagnostics = {.arena = arena};
    const QiecComputation *entry = qiec_find_entry(test_compile(arena, source), NULL);
    const Inputs *inputs = inputs_bind(arena, entry, NULL, &diagnostics);
    json_t *points = json_loads(text_format(arena, "[%s]", point), 0, NULL);
    Trial trial = {.target = &TARGET,
                   .origin = reference_at(arena, inputs, points, 0, &diagnostics)};
    json_decref(points);
    assert_non_null(trial.origin.points);
    VECTOR_EACH (site, &trial.origin.points->sites) {
        Texts addresses = {0};
        VECTOR_PUSH(arena, &addresses, site->address);
        VECTOR_PUSH(arena, &trial.latents,
                    (Latent){.name = site->address,
                             .addresses = addresses,
                             .is_real = site->value.element == ELEMENT_REAL,
                             .count = site->value.count});
    }
    return trial;
}

static const char *gradient_fault(Arena *arena, Trial *trial, const char *answer) {
    trial->gradient = NULL;
    return gradient_check(arena, trial, (Scores){.gradient = answer, .log = "the log"});
}

static const char *draw_fault(Arena *arena, Trial *trial, const char *answer) {
    trial->draw = NULL;
    return draw_check(arena, trial, (Scores){.draw = answer, .log = "the log"});
}

static void a_gradient_must_have_the_machines_slope(void **state) {
    Arena *arena = test_arena(state);
    Trial trial = trial_of(arena,
                           "    sample s <- Exponential(rate=2.0)\n"
                           "    sample x : K <- Normal(loc=0.0, scale=s)\n",
                           "{\"s\": 0.5, \"x\": [1, -0.5, 0]}");
    // By hand: -2 - 3 / s + sum(x^2) / s^3, and -x / s^2.
    for (trial.seed = 0; trial.seed < 20; trial.seed++) {
        assert_null(gradient_fault(arena, &trial, "s 2\nx -4 2 0\n"));
        assert_string_equal(trial.gradient, "equal");
        assert_contains(gradient_fault(arena, &trial, "s 2.05\nx -4 2 0\n"), "slope");
        assert_contains(gradient_fault(arena, &trial, "s 2\nx -4 0 0\n"), "slope");
    }
    assert_contains(gradient_fault(arena, &trial, "s 2\nx -4 nan 0\n"), "finite");
    assert_contains(gradient_fault(arena, &trial, "s 2\nx -4 2 0,\n"), "finite");
    assert_contains(gradient_fault(arena, &trial, "s 2\nx -4 2\n"), "3 numbers");
    assert_contains(gradient_fault(arena, &trial, "x -4 2 0\n"), "the log");
}

static void kinks_and_bounds_fail_no_gradient(void **state) {
    Arena *arena = test_arena(state);
    Trial kink = trial_of(arena, "    sample x <- Laplace(loc=1.0, scale=1.0)\n", "{\"x\": 1}");
    assert_null(gradient_fault(arena, &kink, "x 1\n"));
    assert_null(gradient_fault(arena, &kink, "x 0\n"));
    assert_null(gradient_fault(arena, &kink, "x -1\n"));

    const char *gamma = "    sample x <- Gamma(concentration=3.0, rate=1.0)\n";
    Trial near = trial_of(arena, gamma, "{\"x\": 1e-200}");
    assert_null(gradient_fault(arena, &near, "x 2e200\n"));
    assert_contains(gradient_fault(arena, &near, "x 3e200\n"), "slope");

    Trial edge = trial_of(arena, "    sample x <- Exponential(rate=1.0)\n", "{\"x\": 0}");
    assert_null(gradient_fault(arena, &edge, "x nan\n"));
    assert_null(edge.gradient);
}

static void a_draw_must_lie_where_the_latents_before_it_allow(void **state) {
    Arena *arena = test_arena(state);
    Trial trial = trial_of(arena,
                           "    sample top <- HalfNormal(scale=1.0)\n"
                           "    sample n <- Poisson(rate=2.0)\n"
                           "    sample x <- Uniform(low=0.0, high=top)\n",
                           "{\"top\": 1, \"x\": 0.5}");
    assert_null(draw_fault(arena, &trial, "top 3\nn 0\nx 2.5\n"));
    assert_string_equal(trial.draw, "in support");
    assert_contains(draw_fault(arena, &trial, "top 0.25\nn 0\nx 0.5\n"), "`x` as 0.5");
    assert_contains(draw_fault(arena, &trial, "top -1\nn 0\nx 0.5\n"), "HalfNormal");
    assert_contains(draw_fault(arena, &trial, "top 1\nn 1.5\nx 0.5\n"), "Poisson");
    assert_contains(draw_fault(arena, &trial, "top 1\nn -1\nx 0.5\n"), "Poisson");
    assert_contains(draw_fault(arena, &trial, "top inf\nn 1\nx 0.5\n"), "`top` as inf");
    assert_contains(draw_fault(arena, &trial, "top nan\nn 1\nx 0.5\n"), "`top` as nan");
    assert_contains(draw_fault(arena, &trial, "top 1\nn 1\nx 0.5 0.5\n"), "1 number");
    assert_contains(draw_fault(arena, &trial, "top 1\nx 0.5\n"), "the log");

    trial.latents.items[0].stands_in = true;
    assert_null(draw_fault(arena, &trial, "top -1\nn 0\nx 0.5\n"));
    assert_string_equal(trial.draw, "in shape");
}

static void a_draw_may_overflow_only_if_the_prior_does(void **state) {
    Arena *arena = test_arena(state);
    Trial trial = trial_of(arena, "    sample x <- InverseGamma(concentration=0.001, rate=0.001)\n",
                           "{\"x\": 1}");
    assert_null(draw_fault(arena, &trial, "x inf\n"));
    assert_string_equal(trial.draw, "in shape");
}

static const char SHAPED[] = "    sample w <- Dirichlet(concentration=2.0) [over=K]\n"
                             "    sample x <- LKJCholesky(concentration=2.0) [over=[K, K]]\n";

static void a_draw_must_have_the_structure_of_its_support(void **state) {
    Arena *arena = test_arena(state);
    Trial trial = trial_of(arena, SHAPED, "{}");
    assert_null(draw_fault(arena, &trial, "w 0.5 0 0.5\nx 1 0 0 0.6 0.8 0 0 -0.8 0.6\n"));
    assert_contains(draw_fault(arena, &trial, "w 0.5 0.1 0.5\nx 1 0 0 0 1 0 0 0 1\n"), "Dirichlet");
    assert_contains(draw_fault(arena, &trial, "w 1.5 -1 0.5\nx 1 0 0 0 1 0 0 0 1\n"), "Dirichlet");
    assert_contains(draw_fault(arena, &trial, "w 0.5 0 0.5\nx 1 0.6 0 0 0.8 0 0 0 1\n"), "LKJ");
}

static void assert_round_trip(Arena *arena, const RunSite *site, IrPart part, size_t count) {
    Tensor taken = part_take(arena, site, part);
    assert_int_equal(taken.count, count);
    double *whole = ARENA_ARRAY(arena, double, site->value.count);
    part_put(site, part, tensor_numbers(arena, taken), whole);
    for (size_t i = 0; i < site->value.count; i++) {
        assert_close(whole[i], tensor_number(site->value, i), 1e-12);
    }
}

static void a_site_can_be_made_again_from_its_part(void **state) {
    Arena *arena = test_arena(state);
    const RunSite *shaped = trial_of(arena, SHAPED, "{}").origin.points->sites.items;
    assert_round_trip(arena, &shaped[0], PART_ALL_BUT_LAST, 2);
    assert_round_trip(arena, &shaped[1], PART_BELOW_DIAGONAL, 3);
    assert_close(part_take(arena, &shaped[1], PART_BELOW_DIAGONAL).entries[2].real,
                 shaped[1].value.entries[7].real, 0);
    assert_close(part_take(arena, &shaped[1], PART_DIAGONAL).entries[1].real,
                 shaped[1].value.entries[4].real, 0);

    const RunSite *bounded =
        trial_of(arena, "    sample x : K <- Uniform(low=[1.0, 2.0, 3.0], high=7.0)\n",
                 "{\"x\": [4, 4, 4]}")
            .origin.points->sites.items;
    assert_close(part_take(arena, bounded, PART_ABOVE_LOWER).entries[2].real, 1, 0);
    assert_close(part_take(arena, bounded, PART_BELOW_UPPER).entries[2].real, 3, 0);
    assert_round_trip(arena, bounded, PART_ABOVE_LOWER, 3);
    assert_round_trip(arena, bounded, PART_BELOW_UPPER, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_gradient_must_have_the_machines_slope),
        ARENA_TEST(kinks_and_bounds_fail_no_gradient),
        ARENA_TEST(a_draw_must_lie_where_the_latents_before_it_allow),
        ARENA_TEST(a_draw_may_overflow_only_if_the_prior_does),
        ARENA_TEST(a_draw_must_have_the_structure_of_its_support),
        ARENA_TEST(a_site_can_be_made_again_from_its_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
