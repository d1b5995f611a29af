// Every form of `marginalize`, against the reference machine and against sums written out here.
#include <math.h>

#include "tests/support/ir_check.h"
#include "tests/support/test.h"

#define HEADER                                                                                     \
    "object Row : FinSet 4\nobject Group : FinSet 3\nobject Other : FinSet 2\n"                    \
    "object Class : FinSet 2\nobject Open : FinSet _\nobject Word : FinSet 5\n"                    \
    "program p : Row -> Class\n"                                                                   \
    "    sample mu : Class <- Normal(loc=0.0, scale=1.0)\n"
#define FOOTER "    return mu\n"

static const double MU[] = {-1, 2};
static const double Y[] = {0.5, -1, 3, 1};
static const char SITES[] = "{'mu': [-1.0, 2.0]}";
static const char ROWS[] = "{'y': [0.5, -1.0, 3.0, 1.0]}";
static const char GROUPED_ROWS[] = "{'y': [0.5, -1.0, 3.0, 1.0], 'g': [2, 0, 2, 0]}";

static double normal(double x, double loc) {
    return test_log_normal(x, loc, 1);
}

// The log joint of class k, whose prior is 1/4 or 3/4, and the rows that are set in the mask.
static double joint(int k, unsigned rows) {
    double sum = log(k == 0 ? 0.25 : 0.75);
    for (unsigned n = 0; n < COUNT_OF(Y); n++) {
        sum += (rows >> n & 1U) != 0 ? normal(Y[n], MU[k]) : 0;
    }
    return sum;
}

static double mixed(unsigned rows) {
    return log(exp(joint(0, rows)) + exp(joint(1, rows)));
}

static double block_total(Arena *arena, const char *block, const char *data) {
    const char *source = text_format(arena, HEADER "%s" FOOTER, block);
    return test_ir_agrees_at(arena, source, data, SITES).log_joint - normal(MU[0], 0) -
           normal(MU[1], 0);
}

static void one_class_is_shared_by_all_rows(void **state) {
    assert_close(block_total(test_arena(state),
                             "    marginalize z <- Categorical(probs=[1.0, 3.0])\n"
                             "        observe y : Row <- Normal(loc=mu[z], scale=1.0)\n",
                             ROWS),
                 mixed(0xF), 1e-12);
}

static void each_row_has_its_own_class(void **state) {
    double wanted = mixed(1) + mixed(2) + mixed(4) + mixed(8);
    assert_close(block_total(test_arena(state),
                             "    marginalize z <- Categorical(probs=[0.25, 0.75]) [over=Row]\n"
                             "        observe y : Row <- Normal(loc=mu[z], scale=1.0)\n",
                             ROWS),
                 wanted, 1e-12);
    assert_close(block_total(test_arena(state),
                             "    marginalize z : Row <- Bernoulli(probs=0.75)\n"
                             "        let m = select(z, mu[1], mu[0])\n"
                             "        observe y : Row <- Normal(loc=m, scale=1.0)\n",
                             ROWS),
                 wanted, 1e-12);
}

#define GROUPED(options)                                                                           \
    "    let odds = [0.0, log(3.0)]\n"                                                             \
    "    marginalize z <- Categorical(logits=odds) [over=Group" options "]\n"                      \
    "        observe y : Row <- Normal(loc=mu[z], scale=1.0) [via=g]\n"

static void rows_go_to_their_groups(void **state) {
    assert_close(block_total(test_arena(state), GROUPED(""), GROUPED_ROWS), mixed(5) + mixed(10),
                 1e-12);
}

// The group without rows shows here, since its log priors do not sum to zero.
static void sum_and_mean_act_on_the_log_terms(void **state) {
    double sum = 0;
    for (int k = 0; k < 2; k++) {
        sum += joint(k, 5) + joint(k, 10) + joint(k, 0);
    }
    Arena *arena = test_arena(state);
    assert_close(block_total(arena, GROUPED(", reduction=sum"), GROUPED_ROWS), sum, 1e-12);
    assert_close(block_total(arena, GROUPED(", reduction=mean"), GROUPED_ROWS), sum / 2, 1e-12);
}

static void a_product_group_takes_a_map_for_each_factor(void **state) {
    Arena *arena = test_arena(state);
    const char *data = "{'y': [0.5, -1.0, 3.0, 1.0], 'g': [1, 0, 1, 1], 'h': [0, 1, 0, 1]}";
    const char *const groups[] = {"Group, Other", "Other, Open", "Open, Group"};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        const char *block =
            text_format(arena,
                        "    marginalize z <- Categorical(probs=[0.25, 0.75]) [over=[%s]]\n"
                        "        observe y : Row <- Normal(loc=mu[z], scale=1.0) [via=[g, h]]\n",
                        groups[i]);
        assert_close(block_total(arena, block, data), mixed(5) + mixed(2) + mixed(8), 1e-12);
    }
}

static void an_inner_block_is_summed_within_each_outer_class(void **state) {
    double wanted = 0;
    for (size_t n = 0; n < COUNT_OF(Y); n++) {
        wanted += log(exp(normal(Y[n], 2 * MU[0])) / 8 + exp(normal(Y[n], MU[0] + MU[1])) / 2 +
                      exp(normal(Y[n], 2 * MU[1])) * 3 / 8);
    }
    assert_close(block_total(test_arena(state),
                             "    marginalize z <- Categorical(probs=[0.25, 0.75]) [over=Row]\n"
                             "        marginalize x <- Categorical(probs=[0.5, 0.5]) [over=Row]\n"
                             "            let m = mu[z] + mu[x]\n"
                             "            observe y : Row <- Normal(loc=m, scale=1.0)\n",
                             ROWS),
                 wanted, 1e-12);
}

static void richer_blocks_agree_with_the_machine(void **state) {
    static const char *const BLOCKS[] = {
        // Data of each row beside the class of its group, and two observations.
        "    sample w : Group <- Dirichlet(concentration=2.0) [over=Class, iid_over=Group]\n"
        "    marginalize z <- Categorical(probs=w) [over=Group]\n"
        "        let m = mu[z[g]] + x\n"
        "        observe y : Row <- Normal(loc=m, scale=1.0) [via=g]\n"
        "        observe u : Group <- Cauchy(loc=mu[z], scale=2.0)\n",
        // Observed classes.
        "    sample phi : Class <- Dirichlet(concentration=2.0) [over=Word, iid_over=Class]\n"
        "    let bent = exp(phi)\n"
        "    marginalize z <- Categorical(logits=mu) [over=Group]\n"
        "        observe a : Row <- Categorical(probs=phi[z]) [via=g]\n"
        "        observe b : Row <- Categorical(probs=bent[z]) [via=g]\n"
        "        observe c : Row <- Categorical(logits=phi[z]) [via=g]\n",
        // An inner group that refines the outer, with a prior that reads the outer class.
        "    sample t : Class <- Dirichlet(concentration=2.0) [over=Class, iid_over=Class]\n"
        "    marginalize z <- Categorical(logits=mu) [over=Group]\n"
        "        marginalize x <- Categorical(probs=t[z]) [over=[Other, Group]]\n"
        "            observe y : Row <- Normal(loc=mu[x], scale=1.0) [via=[h, g]]\n",
        // Scores, lists, folds and blocks of both kinds inside an ungrouped block.
        "    marginalize z <- Categorical(logits=mu)\n"
        "        let pair = softmax([mu[z], 0.5])\n"
        "        score bonus = fold(pair, 1.0, a -> e -> a * e + real(z))\n"
        "        marginalize x <- Categorical(probs=pair) [over=Row]\n"
        "            observe y : Row <- Normal(loc=mu[x], scale=1.0)\n"
        "        marginalize b <- Bernoulli(logits=mu[z])\n"
        "            let m = real(b) * mu[z]\n"
        "            observe u <- Normal(loc=m, scale=1.0)\n",
        // Rows that have axes of their own.
        "    sample c : Class <- Normal(loc=0.0, scale=1.0) [over=Other, iid_over=Class]\n"
        "    let root = [[1.0, 0.0], [0.5, 2.0]]\n"
        "    marginalize z <- Categorical(logits=mu) [over=Group]\n"
        "        observe y : Row <- Normal(loc=c[z], scale=1.0) [over=Other, iid_over=Row, via=g]\n"
        "        observe u : Row <- MultivariateNormal(loc=c[z], scale_tril=root)"
        " [over=Other, iid_over=Row, via=g]\n",
        // Options on an observation, and a group of open extent.
        "    marginalize z <- Categorical(logits=mu) [over=Open]\n"
        "        observe y : Row <- Normal(loc=mu[z], scale=1.0)"
        " [via=g, weights=2.5, trunc_lower=-9.0]\n",
        // A map that depends on an outer class.
        "    marginalize x <- Categorical(logits=mu)\n"
        "        let g = factor n : Row in (n * x) % 3\n"
        "        marginalize z <- Categorical(logits=mu) [over=Group]\n"
        "            observe y : Row <- Normal(loc=mu[z], scale=1.0) [via=g]\n",
        // A map that is computed.
        "    let g = factor n : Row in n % 3\n"
        "    marginalize z <- Categorical(logits=mu) [over=Group]\n"
        "        observe y : Row <- Normal(loc=mu[z], scale=1.0) [via=g]\n",
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(BLOCKS); i++) {
        test_ir_agrees(arena, text_format(arena, HEADER "%s" FOOTER, BLOCKS[i]), NULL);
    }
}

static void a_row_outside_every_group_is_not_dropped(void **state) {
    Arena *arena = test_arena(state);
    const char *source = "object Row : FinSet 2\nobject Group : FinSet 2\n"
                         "program p(h : Tensor[Int]([Row])) : Row -> Row\n"
                         "    let g = 2 * h\n"
                         "    marginalize z <- Bernoulli(probs=0.5) [over=Group]\n"
                         "        observe y : Row <- Normal(loc=0.0, scale=1.0) [via=g]\n"
                         "    return g\n";
    assert_int_equal(test_ir_outcome(arena, source, "{'h': [0, 0], 'y': [0, 1]}").outcome,
                     OUTCOME_SCORED);
    assert_int_equal(test_ir_outcome(arena, source, "{'h': [0, 1], 'y': [0, 1]}").outcome,
                     OUTCOME_GUARD_FAILED);
}

static void a_weight_that_may_be_zero_is_kept_from_the_logarithm(void **state) {
    Arena *arena = test_arena(state);
    const char *block = "    let w = relu(mu)\n"
                        "    marginalize z <- Categorical(probs=w)\n"
                        "        observe y <- Normal(loc=mu[z], scale=1.0)\n";
    assert_close(block_total(arena, block, "{'y': 0.5}"), normal(0.5, MU[1]), 1e-12);
    const IrModel *model = test_ir_lower(arena, text_format(arena, HEADER "%s" FOOTER, block));
    assert_contains(test_ir_text(arena, test_ir_prepare(arena, model, &RICH_PROFILE)),
                    "select(w[z] == 0.0, -inf, log(select(w[z] == 0.0, 1.0, w[z])))");
}

static void a_mixture_reads_as_it_would_be_written(void **state) {
    Arena *arena = test_arena(state);
    const IrModel *model =
        test_ir_lower(arena, HEADER "    sample w <- Dirichlet(concentration=1.0) [over=Class]\n"
                                    "    marginalize z <- Categorical(probs=w) [over=Row]\n"
                                    "        let m = 2.0 * mu[z]\n"
                                    "        observe y : Row <- Normal(loc=m, scale=1.0)\n" FOOTER);
    assert_contains(test_ir_text(arena, test_ir_prepare(arena, model, &RICH_PROFILE)),
                    "    let z_log_prior : Real[Class:2] = log(w[z]) for z in Class:2\n"
                    "    let m : Real[Class:2] = 2.0 * mu[z] for z in Class:2\n"
                    "    score z = logsumexp(z in Class:2: z_log_prior[z] + "
                    "log_density(Normal(loc=m[z], scale=1.0), y[r])) for r in Row:4\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(one_class_is_shared_by_all_rows),
        ARENA_TEST(each_row_has_its_own_class),
        ARENA_TEST(rows_go_to_their_groups),
        ARENA_TEST(sum_and_mean_act_on_the_log_terms),
        ARENA_TEST(a_product_group_takes_a_map_for_each_factor),
        ARENA_TEST(an_inner_block_is_summed_within_each_outer_class),
        ARENA_TEST(richer_blocks_agree_with_the_machine),
        ARENA_TEST(a_row_outside_every_group_is_not_dropped),
        ARENA_TEST(a_weight_that_may_be_zero_is_kept_from_the_logarithm),
        ARENA_TEST(a_mixture_reads_as_it_would_be_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
