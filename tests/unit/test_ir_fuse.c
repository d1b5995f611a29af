// What the passes that make gradients cheap give, and where they hold back. Each model is also held
// against the machine after every pass.
#include <math.h>
#include <string.h>

#include "tests/support/ir_check.h"
#include "tests/support/test.h"

static const char *program_of(Arena *arena, const char *steps) {
    return text_format(arena,
                       "object Row : FinSet 3\nobject Col : FinSet 2\n"
                       "program p(x : Tensor[Real]([Row, Col]), u : Tensor[Real]([Row]))"
                       " : Row -> Row\n"
                       "    sample a <- Normal(loc=0.0, scale=1.0)\n"
                       "    sample b : Col <- Normal(loc=0.0, scale=1.0)\n"
                       "    sample s <- LogNormal(loc=0.0, scale=0.5)\n%s    return a\n",
                       steps);
}

static const char *fused(void **state, const char *steps) {
    Arena *arena = test_arena(state);
    const char *source = program_of(arena, steps);
    IrProfile profile = FUSING_PROFILE;
    profile.choice_style = CHOICES_BRANCH;
    test_ir_agrees(arena, source, NULL);
    return test_ir_text(arena, test_ir_prepare(arena, test_ir_lower(arena, source), &profile));
}

static void a_sigmoid_becomes_logits_for_every_use(void **state) {
    const char *text = fused(state, "    let c = sigmoid(a * u)\n"
                                    "    observe y : Row <- Bernoulli(probs=c)\n"
                                    "    score pull = sum(c)\n");
    assert_contains(text, "    let c_logit : Real[Row:3] = a * u[r] for r in Row:3\n"
                          "    let c : Real[Row:3] = sigmoid(c_logit[r]) for r in Row:3\n");
    assert_contains(text, "Bernoulli(logits=c_logit[r])");
}

static void what_is_linear_in_data_joins_one_design(void **state) {
    const char *text = fused(state, "    let part = matmul(x, b) - s * u * u\n"
                                    "    let m = a - part + exp(u)\n"
                                    "    observe y : Row <- Normal(loc=m, scale=s)\n");
    assert_contains(text, "let y_design : Real[Row:3, 4]");
    assert_contains(text, "Normal(loc=a + sum(i in 4: y_design[r, i] * y_slopes[i]), scale=s)");
    assert_lacks(text, "let m");
}

static void a_predictor_that_the_density_reads_twice_stays(void **state) {
    assert_contains(fused(state, "    let m = a + matmul(x, b)\n"
                                 "    observe y : Row <- Normal(loc=m, scale=s)\n"
                                 "    score pull = -sum(m * m)\n"),
                    "Normal(loc=m[r], scale=s)");
}

static void a_design_holds_no_latent(void **state) {
    assert_lacks(fused(state, "    let m = a * tanh(s * u)\n"
                              "    observe y : Row <- Normal(loc=m, scale=s)\n"),
                 "design");
}

static void the_log_of_a_count_is_kept_apart(void **state) {
    assert_contains(fused(state,
                          "    let m = a - log(s) + matmul(x, b)\n"
                          "    observe y : Row <- NegativeBinomial(total_count=s, logits=m)\n"),
                    "logits=(a + sum(c in Col:2: x[r, c] * b[c])) - log(s))");
}

static const char SURVIVAL[] =
    "    let scale = exp(a * u)\n"
    "    observe y : Row <- Weibull(scale=scale, concentration=s) [cens=c]\n"
    "    observe w : Row <- Exponential(rate=s) [cens=c]\n";

static void censored_rows_share_one_formula(void **state) {
    const char *text = fused(state, SURVIVAL);
    assert_contains(text,
                    "let y_z : Real[Row:3] = sum(i in 2: y_design[r, i] * (s * y_slopes[i]))");
    assert_contains(text, "score y = select(y_is_regular, ");
    assert_contains(text, "score w = select(w_is_regular, ");
    assert_lacks(text, "let scale ");
}

static double survival_at(Arena *arena, const char *times, const char *statuses) {
    const char *data = text_format(
        arena, "{'x': [[0, 0], [0, 0], [0, 0]], 'u': [1, -2, 0.5], 'y': %s, 'w': %s, 'c': %s}",
        times, times, statuses);
    return test_ir_agrees_at(arena, program_of(arena, SURVIVAL), data, "{'a': 0.3, 's': 1.7}")
        .log_joint;
}

static void irregular_rows_keep_their_general_terms(void **state) {
    Arena *arena = test_arena(state);
    assert_true(isfinite(survival_at(arena, "[0.5, 2, 3]", "[0, 1, 0]")));
    assert_true(isfinite(survival_at(arena, "[0.5, 2, 3]", "[1, 1, 1]")));
    assert_true(isfinite(survival_at(arena, "[0.5, 2, 3]", "[0, 1, -1]")));
    assert_true(isfinite(survival_at(arena, "[0.5, 0, -1]", "[0, 1, 1]")));
    assert_true(survival_at(arena, "[0.5, 2, 0]", "[0, 1, 0]") == -INFINITY);
}

static const char *mixture_of(void **state, const char *law) {
    return fused(state, text_format(test_arena(state),
                                    "    marginalize z : Col <- Categorical(probs=[0.3, 0.7]) "
                                    "[over=Row]\n"
                                    "        let rate = exp(b[z])\n"
                                    "        observe y : Row <- %s\n",
                                    law));
}

static void a_mixture_is_written_out_if_it_needs_no_test(void **state) {
    assert_contains(mixture_of(state, "Normal(loc=b[z], scale=s)"),
                    "logsumexp(z in Col:2: z_height[z] + (-0.5 * square((y[r] - b[z]) / s)))");
    assert_contains(mixture_of(state, "Normal(loc=b[z], scale=a)"), "log_density(Normal(");
    assert_contains(mixture_of(state, "Poisson(rate=rate)"), "log_density(Poisson(");
}

static void work_on_data_is_named_but_not_out_of_a_choice(void **state) {
    const char *text =
        fused(state, "    let m = tanh(a * sin(u)) + select(u > 0.0, a * cos(u), 0.0)\n"
                     "    score pull = sum(m)\n");
    assert_contains(text, "let m_data : Real[Row:3] = sin(u[r])");
    assert_contains(text, "a * cos(u[r])");
}

static void statements_share_what_is_costly(void **state) {
    const char *text = fused(state, "    let m = tanh(a * u)\n"
                                    "    let n = tanh(a * u) + sin(s * u) + a * u\n"
                                    "    score pull = sum(m * n * sin(s * u))\n");
    assert_contains(text, "let n_shared : Real[Row:3] = sin(s * u[r])");
    assert_contains(text, "let n : Real[Row:3] = m[r] + n_shared[r] + (a * u[r])");
    assert_contains(text, "m[r] * n[r] * n_shared[r]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_sigmoid_becomes_logits_for_every_use),
        ARENA_TEST(what_is_linear_in_data_joins_one_design),
        ARENA_TEST(a_predictor_that_the_density_reads_twice_stays),
        ARENA_TEST(a_design_holds_no_latent),
        ARENA_TEST(the_log_of_a_count_is_kept_apart),
        ARENA_TEST(censored_rows_share_one_formula),
        ARENA_TEST(irregular_rows_keep_their_general_terms),
        ARENA_TEST(a_mixture_is_written_out_if_it_needs_no_test),
        ARENA_TEST(work_on_data_is_named_but_not_out_of_a_choice),
        ARENA_TEST(statements_share_what_is_costly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
