// The machine and every target start from what the elaborator makes, so their agreement says
// nothing about it. Here its log joints are compared with sums written out over every assignment
// of the latents.
#include <math.h>

#include "machine/machine.h"
#include "tests/support/compile.h"
#include "tests/support/test.h"

enum { ROWS = 6 };
static const double MEANS[] = {-1.0, 2.0};
static const double SEEN[ROWS] = {0.3, -1.2, 2.5, 0.9, 1.7, -0.4};
static const int FIRST[ROWS] = {1, 0, 1, 1, 0, 0};
static const int SECOND[ROWS] = {2, 0, 1, 2, 2, 0};

// As many rows as there are pairs of groups, so that shapes cannot tell the two apart.
static double log_joint(void **state, const char *earlier, const char *steps) {
    Arena *arena = test_arena(state);
    const char *source = text_format(arena,
                                     "object Row : FinSet 6\nobject G : FinSet 2\n"
                                     "object H : FinSet 3\nobject K : FinSet 2\n%s"
                                     "program p(y : Tensor[Real]([Row])) : Row -> Row\n"
                                     "  let mu = factor k : K in {0 -> -1, 1 -> 2.0}\n"
                                     "  let g = factor r : Row in {0 -> 1, 1 -> 0, 2 -> 1, "
                                     "3 -> 1, 4 -> 0, 5 -> 0}\n"
                                     "  let h = factor r : Row in {0 -> 2, 1 -> 0, 2 -> 1, "
                                     "3 -> 2, 4 -> 2, 5 -> 0}\n%s  return mu\n",
                                     earlier, steps);
    json_t *data =
        json_pack("{s:[ffffff]}", "y", SEEN[0], SEEN[1], SEEN[2], SEEN[3], SEEN[4], SEEN[5]);
    Diagnostics diagnostics = {.arena = arena};
    const Inputs *inputs =
        inputs_bind(arena, test_compile(arena, source)->default_entry, data, &diagnostics);
    json_decref(data);
    const Run *run = inputs ? machine_run(arena, inputs, (RunOptions){0}, &diagnostics) : NULL;
    assert_string_equal(test_diagnostics_text(source, &diagnostics), "");
    return run != NULL ? run->log_joint : NAN;
}

static double normal(double seen, double mean) {
    return exp(test_log_normal(seen, mean, 1));
}

static int bit(int bits, int position) {
    return (bits >> position) & 1;
}

static double chance(int class, double of_one) {
    return class == 1 ? of_one : 1 - of_one;
}

static void a_product_group_with_a_prior_over_one_factor(void **state) {
    static const double OF_ONE[] = {0.2, 0.5, 0.9};
    double total = 0;
    for (int classes = 0; classes < 1 << 6; classes++) {
        double term = 1;
        for (int i = 0; i < ROWS; i++) {
            double mean = MEANS[bit(classes, FIRST[i] * 3 + SECOND[i])];
            term *= chance(bit(classes, i), OF_ONE[i % 3]) * normal(SEEN[i], mean);
        }
        total += term;
    }
    const char *prior = "  let w = factor j : H in {0 -> [0.8, 0.2], 1 -> [1, 1], 2 -> [1, 9]}\n"
                        "  marginalize z : K <- Categorical(probs=w) [over=[G, H]]\n";
    const char *bodies[] = {
        "    observe y : Row <- Normal(loc=mu[z], scale=1) [via=[g, h]]\n",
        "    let m = factor r : Row in mu[z[g[r] * 3 + h[r]]]\n"
        "    observe y : Row <- Normal(loc=m, scale=1) [via=[g, h]]\n",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        const char *steps = text_format(test_arena(state), "%s%s", prior, bodies[i]);
        assert_close(log_joint(state, "", steps), log(total), 1e-12);
    }
}

static void an_inner_prior_that_depends_on_the_outer_class(void **state) {
    double total = 0;
    for (int outer = 0; outer < 1 << 3; outer++) {
        for (int inner = 0; inner < 1 << 6; inner++) {
            double term = 1;
            for (int j = 0; j < 3; j++) {
                term *= chance(bit(outer, j), 0.3);
            }
            for (int i = 0; i < ROWS; i++) {
                double mean = MEANS[bit(outer, SECOND[i])] + bit(inner, FIRST[i] * 3 + SECOND[i]);
                term *=
                    chance(bit(inner, i), bit(outer, i % 3) ? 0.6 : 0.1) * normal(SEEN[i], mean);
            }
            total += term;
        }
    }
    assert_close(log_joint(state, "",
                           "  marginalize c : K <- Categorical(probs=[0.7, 0.3]) [over=H]\n"
                           "    let q = select(c == 1, 0.6, 0.1)\n"
                           "    marginalize d <- Bernoulli(probs=q) [over=[G, H]]\n"
                           "      let m = mu[c[h]] + real(d[g * 3 + h])\n"
                           "      observe y : Row <- Normal(loc=m, scale=1) [via=[g, h]]\n"),
                 log(total), 1e-12);
}

static void rows_are_not_taken_for_groups_of_the_same_number(void **state) {
    double total = 0;
    for (int classes = 0; classes < 1 << 6; classes++) {
        double term = 1;
        for (int i = 0; i < ROWS; i++) {
            term *= chance(bit(classes, i), 0.25) *
                    normal(SEEN[i], MEANS[bit(classes, SECOND[i])] + 0.5 * i);
        }
        total += term;
    }
    assert_close(log_joint(state, "object Unit6 : FinSet 6\n",
                           "  let x = factor r : Row in 0.5 * r\n"
                           "  marginalize z : K <- Categorical(probs=[3, 1]) [over=Unit6]\n"
                           "    let m = mu[z[h]] + x\n"
                           "    observe y : Row <- Normal(loc=m, scale=1) [via=h]\n"),
                 log(total), 1e-12);
}

static void lambdas_and_collections(void **state) {
    double squares = 0;
    double discounted = 1;
    for (int i = 0; i < ROWS; i++) {
        squares += (SEEN[i] + 1) * (SEEN[i] + 1);
        discounted = 0.5 * discounted + SEEN[i];
    }
    assert_close(
        log_joint(state, "",
                  "  let twice = x -> x * x\n"
                  "  let step = t -> x -> 0.5 * t + x\n"
                  "  score a = sum(map(y + 1, twice)) / length(y)\n"
                  "  score b = fold(y, 1.0, step)\n"
                  "  score c = logsumexp_over(mu, x -> twice(x - 1) + sum(map(mu, x -> x)))\n"),
        squares / ROWS + discounted + log(exp(4 + 1) + exp(1 + 1)), 1e-12);
}

static void sub_programs_calls_and_traversals_each_add_their_part(void **state) {
    double wanted = 0;
    for (int i = 0; i < ROWS; i++) {
        wanted += log(normal(SEEN[i], 3) * normal(SEEN[i], 6) * normal(SEEN[i], MEANS[0]) *
                      normal(SEEN[i], MEANS[1]));
    }
    assert_close(log_joint(state,
                           "program fit[N : FinSet](m : Real, y : Tensor[Real]([N])) : N -> Row\n"
                           "  observe y : N <- Normal(loc=m, scale=1)\n"
                           "  let doubled = 2 * m\n  return doubled\n",
                           "  sample a <- fit[Row](3, y)\n"
                           "  let b <- fit(a)\n"
                           "  let c <- traverse(mu, m -> fit(m, y))\n"
                           "  score rest = b + c[1]\n"),
                 wanted + 12 + 4, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_product_group_with_a_prior_over_one_factor),
        ARENA_TEST(an_inner_prior_that_depends_on_the_outer_class),
        ARENA_TEST(rows_are_not_taken_for_groups_of_the_same_number),
        ARENA_TEST(lambdas_and_collections),
        ARENA_TEST(sub_programs_calls_and_traversals_each_add_their_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
