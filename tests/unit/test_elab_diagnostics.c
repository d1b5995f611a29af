// What the elaborator refuses or warns of.
#include "base/buffer.h"
#include "base/limits.h"
#include "tests/support/compile.h"
#include "tests/support/marks.h"
#include "tests/support/test.h"

static const char OBJECTS[] = "object Row : FinSet 5\n"
                              "object Site, Twin : FinSet 2\n"
                              "object Kind : FinSet 3\n"
                              "object Open : FinSet _\n"
                              "object Out : Real 1\n";

// Follows the header of `p`, and leaves `mu` over Kind and `s` bound.
#define PROGRAM                                                                                    \
    "program p : Row -> Row\n"                                                                     \
    "  sample mu : Kind <- Normal(loc=0.0, scale=1.0)\n"                                           \
    "  sample s <- HalfNormal(scale=1.0)\n"
#define RETURN "  return (mu, s)\n"
#define STEPS(text) PROGRAM text RETURN
#define BLOCK(options) "  marginalize z : Kind <- Categorical(probs=[1, 2, 3])" options "\n"
#define HELPER                                                                                     \
    "program h[G : FinSet](k : Real) : G -> Row\n"                                                 \
    "  sample e : G <- Normal(loc=0.0, scale=k)\n"                                                 \
    "  return e\n"

// clang-format off
static void declarations(void **state) {
    EXPECT_MARKS(
        "object Row : FinSet 2 # repeated-declaration\n",
        "object A : FinSet 0 # object-size\nobject B : A * Row\n",
        "object A : Real 2.5 # object-size\n",
        "object A : Rwo * Kind # unknown-object\n",
        "object A : {a, b, a} # repeated-declaration\n",
        "object A : Real 1 {low=1.0, high=-1.0} # object-bounds\n",
        "object A : Real 1 {lwo=1.0} # unknown-option\n",
        "object A : FinSet 9000000000000000000 * Row # object-size\n",
        "object A : Open * Open * Open * Open\nobject B : A * A * A * A\n"
        "object C : B * B * B * B\nobject D : C * Open # product-limit\n",
        "composition LOG_PROB [level=algebra]\ncomposition material_impl\n",
        "composition logprob # unknown-composition\n",
        "composition probability [level=magmoid] # composition-level\n",
        STEPS("") "export q # unknown-export\n",
        STEPS("") "program p : Row -> Row # repeated-declaration\n  let a = 1\n  return a\n");
}

static void a_step_that_fails_says_so_once(void **state) {
    EXPECT_MARKS(
        "morphism f : Out -> Out ~ Normal\n"
        STEPS("  sample a <- f(s, s) # kernel-input\n  let b = a + sum(x)\n") "export f\n",
        STEPS("  let w = s.goal_weight() # chart-method\n"));
}

static void headers(void **state) {
    EXPECT_MARKS(
        "program p(a) : Row * Out -> Row # domain-parameter-count\n  return a\n",
        "program p(a : Real, a : Int) : Row -> Row # repeated-name\n  return a\n",
        "program p[Row : FinSet](a : Real) : Row -> Row # repeated-name\n  return a\n",
        "program p(a : Real, G : FinSet) : G -> G # old-syntax\n  return a\n",
        "program p(a : Reel) : Row -> Row # unknown-type\n  return a\n",
        "program p(a : Tensor[Real]([0])) : Row -> Row # object-size\n  return a\n",
        "program p(a) : Row + Kind -> Row # object-without-extent\n  return a\n",
        "program p(a : Real) : Row -> Val # unknown-codomain\n  return a\n",
        "program p[n : Nat] : Row -> Row\n  let a = n + 1 # static-as-value\n  return a\n",
        "program p : Row -> Row [effects=[Score]] # effects-not-covered\n  sample a <- Poisson(rate=1)\n  return a\n",
        "program p : Row -> Row [effects=[Pure]]\n  score a = 1.0\n  return a\n",
        "program p(a : Real) : Row -> Row\n  return a\nprogram q(a) : Row -> Row [posterior_of=p] # posterior-of\n  return a\n",
        "program q(nu) : Row -> Row [posterior_of=q] # posterior-of\n  return nu\n");
}

static void names(void **state) {
    EXPECT_MARKS(
        STEPS("  let s = 1.0 # repeated-name\n"),
        STEPS("  let a = b\n  let b = 1.0 # name-bound-after-read\n"),
        STEPS("  observe s <- Normal(loc=0, scale=1) # observe-bound-name\n"),
        STEPS("  observe y <- Poisson(rate=s)\n  observe y <- Poisson(rate=s) # observe-bound-name\n"),
        PROGRAM "  return nu # unbound-return\n",
        PROGRAM "  return (a: mu, a: s) # repeated-name\n",
        STEPS("  let f = x -> x + c # lambda-host-data\n  let a = f(s)\n"),
        STEPS("  let f = x -> f(x) # unknown-function\n"),
        STEPS("  let f = x -> x\n  let g = f # lambda-as-value\n"),
        STEPS("  let a = [x -> x] # lambda-as-value\n"),
        STEPS("  let a = Open # static-as-value\n"));
}

static void values(void **state) {
    EXPECT_MARKS(
        STEPS("  let a = exp(1) # type-mismatch\n  let b = a + 1.0\n  let c = s && s # type-mismatch\n"),
        STEPS("  let a = max(s, 0) # type-mismatch\n"),
        STEPS("  let a = (s > 0.0) * s # type-mismatch\n"),
        STEPS("  let a = s % 2.0 # type-mismatch\n"),
        STEPS("  let a = mu + [1.0, 2.0] # shape-mismatch\n"),
        STEPS("  let a = matmul([1.0, 2.0], mu) # shape-mismatch\n"),
        STEPS("  let a = cholesky([mu, mu]) # shape-mismatch\n"),
        STEPS("  let a = concat(mu, [mu]) # shape-mismatch\n"),
        STEPS("  let a = log_prob(Normal(0, s), mu) # shape-mismatch\n"),
        STEPS("  let a = pow(s) # argument-count\n"),
        STEPS("  let a = sum() # argument-count\n"),
        STEPS("  let a = Normal(s) # argument-count\n"),
        STEPS("  let a = sum(s) # tensor-wanted\n"),
        STEPS("  let a = map(s, x -> x) # tensor-wanted\n"),
        STEPS("  let a = map(mu, s) # lambda-wanted\n"),
        STEPS("  let a = fold(mu, 0.0, x -> x) # lambda-wanted\n"),
        STEPS("  let a = fold(mu, 0, t -> x -> t + x) # type-mismatch\n"),
        STEPS("  let a = logsumexp_over(mu, x -> [x]) # type-mismatch\n"),
        STEPS("  let a = mu[s] # subscript-type\n"),
        STEPS("  let a = mu[0, 0] # subscript-count\n"),
        STEPS("  let a = mu[3] # index-out-of-range\n  let b = mu[-1] # index-out-of-range\n"),
        STEPS("  let a = factor r : Row in mu[r] # index-out-of-range\n  let b = factor i : Site in mu[i]\n"),
        STEPS("  let t = [s, s]\n" BLOCK("") "    let a = t[z] # index-out-of-range\n"),
        STEPS("  let a = slice(mu, 2, 2) # index-out-of-range\n"),
        STEPS("  let k = 1\n  let a = slice(mu, k, 1) # literal-wanted\n"),
        STEPS("  let t = (s, mu)\n  let a = t[2] # index-out-of-range\n  let b = t[-1] # literal-wanted\n"),
        STEPS("  let a = [s, mu] # ragged-list\n"),
        STEPS("  let a = [] # empty-list\n"),
        STEPS("  let a = factor k : Kind in {0 -> s, 2 -> s} # case-table\n"),
        STEPS("  let a = factor k : Site in {0 -> s, 0 -> s} # case-table\n"),
        STEPS("  let a = factor k : Site in {0 -> s, 1 -> s, 2 -> s} # case-table\n"),
        STEPS("  let a = factor k : FinSet 1000000000 in {7 -> s} # case-table\n"),
        STEPS("  let a = clamp(s) # builtin-host-only\n"),
        STEPS("  let a = filter(mu, x -> x > 0.0) # builtin-dynamic-shape\n"),
        STEPS("  let a = xlogy(s, s) # unknown-function\n"),
        HELPER STEPS("  let a = h(s) # call-in-value\n"),
        STEPS("  score a = mu # score-type\n"),
        STEPS("  score a = log_prob(Normal(0, 1), s) # score-type\n"));
}

static void draws(void **state) {
    EXPECT_MARKS(
        STEPS("  observe y <- Nromal(loc=0, scale=1) # unknown-family\n"),
        STEPS("  sample a <- p # recursive-program\n"),
        STEPS("  observe y <- Normal(0, 1) # argument-positional\n"),
        STEPS("  observe y <- Normal(loc=0) # argument-keywords\n"),
        STEPS("  observe y <- Normal(loc=0, loc=1) # argument-keywords\n"),
        STEPS("  observe y <- Bernoulli(probs=0.5, logits=0) # argument-keywords\n"),
        STEPS("  observe (y, w) <- Normal(loc=0, scale=1) # pattern-arity\n"),
        STEPS("  observe y <- Normal(loc=exp(s), scale=1) # argument-form\n"),
        STEPS("  observe y <- Normal(loc=mu[g], scale=1) # argument-index\n"),
        STEPS("  let k = 1\n  observe y <- Normal(loc=k, scale=1) # argument-type\n"),
        STEPS("  observe y <- Binomial(total_count=2.5, probs=0.5) # argument-type\n"),
        STEPS("  observe y : Row <- Normal(loc=mu, scale=1) # argument-off-plate\n"),
        STEPS("  observe y : Kind <- Normal(loc=mu, scale=1) [over=Row] # argument-off-plate\n"),
        STEPS("  observe y <- Dirichlet(concentration=mu) [over=Row] # argument-extent\n"),
        STEPS("  observe y <- LKJCholesky(concentration=s) # event-axes\n"),
        STEPS("  observe y <- LKJCholesky(concentration=s) [over=[Row, Kind]] # event-axes\n"),
        STEPS("  observe y : Row <- Normal(loc=0, scale=1) [iid_over=Kind] # unused-annotation\n"),
        STEPS("  observe y : Row <- Normal(loc=0, scale=1) [weight=s] # unknown-option\n"),
        STEPS("  observe y <- Normal(loc=0, scale=1) [over=Row, over=Row] # repeated-option\n"),
        STEPS("  observe y <- Normal(loc=0, scale=1) [over=3] # option-value\n"),
        STEPS("  observe y <- Normal(loc=0, scale=1) [weights] # option-value\n"),
        STEPS("  observe y : Row <- Normal(loc=0, scale=1) [weights=mu] # type-mismatch\n"),
        STEPS("  observe y <- Normal(loc=0, scale=1) [cens_upper=1] # observe-option\n"),
        STEPS("  observe y <- Normal(loc=0, scale=1) [over=Row, cens=c] # observe-option\n"),
        HELPER STEPS("  observe y <- h[Row](s) # observe-program\n"));
}

static void constants(void **state) {
    EXPECT_MARKS(
        STEPS("  observe y <- Normal(loc=0, scale=0) # constant-out-of-range\n"),
        STEPS("  let a = 1.0 - 3.0 / 2.0\n  observe y <- Poisson(rate=a) # constant-out-of-range\n"),
        STEPS("  observe y <- Bernoulli(probs=[0.5, 1.5]) # constant-out-of-range\n"),
        STEPS("  observe y <- Categorical(probs=[[1, 0], [0, 0]]) # constant-out-of-range\n"),
        STEPS("  observe y : Kind <- Dirichlet(concentration=-1) # constant-out-of-range\n"),
        STEPS("  observe y <- Uniform(low=1, high=1) # constant-out-of-range\n"),
        STEPS("  observe y <- OrderedLogistic(predictor=s, cutpoints=[1, 0]) # constant-out-of-range\n"),
        STEPS("  let d = Gamma(-1, s) # constant-out-of-range\n"),
        STEPS("  observe y <- Poisson(rate=s) [weights=-1] # constant-out-of-range\n"),
        STEPS("  observe y <- Poisson(rate=s) [cens=2] # constant-out-of-range\n"),
        STEPS("  observe y <- Poisson(rate=s) [trunc_lower=2, trunc_upper=1] # constant-out-of-range\n"),
        HELPER "program q(k : Nat) : Row -> Row\n  return k\n"
        STEPS("  sample a <- q(-1) # constant-out-of-range\n"));
}

static void host_data(void **state) {
    EXPECT_MARKS(
        STEPS("  score a = sum(x) # data-shape-unknown\n"),
        STEPS("  let k = 1\n  observe y <- Normal(loc=t[k], scale=1) # data-shape-unknown\n"),
        STEPS("  let m = sum(mu * x) # data-shape-conflict\n  observe y : Row <- Poisson(rate=m)\n"),
        STEPS("  let r = y - s\n  observe y : Row <- Normal(loc=0, scale=s) # data-type-conflict\n"));
}

static void blocks(void **state) {
    EXPECT_MARKS(
        STEPS("  marginalize z <- Poisson(rate=s) # marginalize-family\n    let a = z\n"),
        STEPS(BLOCK(" [reduction=max] # option-value") "    let a = z\n"),
        STEPS("  marginalize z : Site <- Categorical(logits=mu) # class-count\n    let a = z\n"),
        STEPS(BLOCK("") "    let a = z\n  let b = a # name-out-of-scope\n"),
        STEPS(BLOCK("") "    let a = z\n" BLOCK(" # repeated-name") "    let a = 1\n"),
        STEPS(BLOCK("") "    sample a <- Normal(loc=mu[z], scale=1) # draw-reads-block\n"),
        HELPER STEPS(BLOCK("") "    let a <- h[Row](s) # call-in-block\n"),
        STEPS("  observe y : Row <- Poisson(rate=s) [via=g] # via-without-group\n"),
        STEPS(BLOCK(" [over=Site]") "    score a = s # score-in-group\n"),
        STEPS(BLOCK(" [over=Site]") "    observe y : Row <- Poisson(rate=s) # rows-without-group\n"),
        STEPS(BLOCK(" [over=Site]") "    observe y <- Poisson(rate=s) [via=g] # rows-without-group\n"),
        STEPS(BLOCK(" [over=[Site, Kind]]") "    observe y : Row <- Poisson(rate=s) [via=g] # via-count\n"),
        STEPS(BLOCK(" [over=Site]") "    marginalize w <- Bernoulli(probs=0.5) # group-not-nested\n      let a = w\n"),
        STEPS(BLOCK(" [over=Site]") "    marginalize w : Row <- Bernoulli(probs=0.5) # group-not-nested\n      let a = w\n"),
        STEPS(BLOCK(" # group-axis-ambiguous") "    observe y : Kind <- Normal(loc=mu[z], scale=s)\n"));
}

// With as many rows as groups, shapes alone would let all of these through.
static void groups_keep_to_themselves(void **state) {
#define GROUPED(lets, options)                                                                     \
    STEPS(BLOCK(" [over=Site]") lets "    observe y : Twin <- Normal(loc=m, scale=s)" options "\n")
    EXPECT_MARKS(
        GROUPED("    let m = sum(mu[z]) # latent-crosses-groups\n", " [via=g]"),
        GROUPED("    let m = cumsum(mu[z]) # latent-crosses-groups\n", ""),
        GROUPED("    let m = mu[z[0]]\n", " # latent-crosses-groups"),
        GROUPED("    let m = factor i : Site in mu[z[1 - i]]\n", " # latent-crosses-groups"),
        GROUPED("    let m = mu[z[g]] + mu[z[other]] # latent-crosses-groups\n", ""),
        GROUPED("    let m = fold(mu[z], 0.0, t -> x -> t + x) # latent-crosses-groups\n", ""),
        GROUPED("    let m = s\n", " [via=z] # latent-crosses-groups"),
        GROUPED("    let m = mu[z] + x\n", " [via=g] # group-axis-ambiguous"),
        GROUPED("    let m = [s, s]\n", " [via=g] # group-axis-ambiguous"),
        GROUPED("    let m = mu[z[g]] + x\n", " [via=g] # gather-differs-from-upstream"),
        GROUPED("    let m = factor i : Site in mu[z[i]] * 2.0\n", " [via=g]"),
        GROUPED("    let t = factor i : Site, k : Kind in mu[z[i]] * mu[k]\n    let m = sum(t)\n", ""));
}

static void sub_programs_and_calls(void **state) {
    EXPECT_MARKS(
        HELPER STEPS("  sample a <- h(s) # argument-count\n"),
        HELPER STEPS("  sample a <- h[Row]() # argument-count\n"),
        HELPER STEPS("  sample a <- h[Out](s) # static-argument\n"),
        HELPER STEPS("  sample a <- h[Row](mu) # type-mismatch\n"),
        HELPER STEPS("  sample a <- h[Row](k=s) # argument-form\n"),
        HELPER STEPS("  sample a : Row <- h[Row](s) # subprogram-axes\n"),
        HELPER STEPS("  sample (a, b) <- h[Row](s) # pattern-arity\n"),
        HELPER STEPS("  sample s <- h[Row](1.0) # repeated-name\n"),
        HELPER STEPS("  let a <- h[Row](s, s) # argument-count\n"),
        HELPER STEPS("  let a <- h[Row](mu) # type-mismatch\n"),
        HELPER STEPS("  let k = s\n  let a <- h[Row]() # repeated-name\n"),
        HELPER STEPS("  let a <- traverse(s, x -> h(x)) # tensor-wanted\n"),
        STEPS("  let a <- Normal(0.0, s) # call-target\n"),
        STEPS("") "program t[f : Mor[Kind, Row]] : Row -> Row\n  sample a <- f\n  return a\n"
        "program q : Row -> Row\n  sample b <- t[p]() # static-argument\n  return b\n");
}

static void warnings(void **state) {
    EXPECT_MARKS(
        STEPS("  sample lost <- Normal(loc=0, scale=1) # unused-site\n"),
        STEPS("  let sigma = s\n  observe y <- Normal(loc=sigma, scale=sigam) # name-near-miss\n"),
        STEPS("  let x_obs = s\n  let beta1 = x_obs\n  let a = beta1 + y_obs + beta2\n"),
        STEPS("  let a = 1.0 / Kind # object-read-as-data\n"),
        STEPS(BLOCK(" # marginalize-shared-class") "    observe y : Row <- Normal(loc=mu[z], scale=s)\n"),
        STEPS(BLOCK("") "    let m = factor r : Row in real(r < z)\n    observe y : Row <- Normal(loc=m, scale=s)\n"),
        STEPS("  marginalize z : Row <- Categorical(logits=mu) # annotation-read-as-group\n"
              "    observe y : Row <- Normal(loc=mu[z], scale=s)\n"),
        STEPS("  let a = factor i : Site in s\n"
              "  observe y : Twin <- Dirichlet(concentration=a) # annotation-is-event\n"));
}
// clang-format on

static Buffer start_source(Arena *arena, const char *text) {
    Buffer source = {.arena = arena};
    buffer_format(&source, "%s%s", OBJECTS, text);
    return source;
}

static void doubling_is_refused_at_a_limit(void **state) {
    Arena *arena = test_arena(state);
    Buffer lambdas = start_source(arena, PROGRAM "  let f0 = x -> x * x\n");
    Buffer tuples = start_source(arena, PROGRAM "  let t0 = (s, s)\n");
    Buffer lists = start_source(arena, PROGRAM "  let l0 = [s, s]\n");
    Buffer programs = start_source(arena, "program p0 : Row -> Row\n  let a = 1.0\n  return a\n");
    for (int i = 1; i <= 40; i++) {
        buffer_format(&programs,
                      "program p%d : Row -> Row\n  sample a <- p%d\n  sample b <- p%d\n  let c = a "
                      "+ b\n  return c\n",
                      i, i - 1, i - 1);
        buffer_format(&lambdas, "  let f%d = x -> f%d(x) + f%d(x)\n", i, i - 1, i - 1);
        buffer_format(&tuples, "  let t%d = (t%d, t%d)\n", i, i - 1, i - 1);
        buffer_format(&lists, "  let l%d = [l%d, l%d]\n", i, i - 1, i - 1);
    }
    buffer_add(&lambdas, "  let a = f40(s)\n" RETURN);
    buffer_add(&tuples, RETURN);
    buffer_add(&lists, RETURN);
    assert_one_error(arena, buffer_text(&lambdas), "inlining-limit");
    assert_one_error(arena, buffer_text(&programs), "inlining-limit");
    assert_one_error(arena, buffer_text(&tuples), "tuple-limit");
    assert_one_error(arena, buffer_text(&lists), "rank-limit");
}

static void sub_programs_nest_up_to_the_limit(void **state) {
    Arena *arena = test_arena(state);
    Buffer source = start_source(arena, "program p0 : Row -> Row\n  let a = 1.0\n  return a\n");
    for (int i = 1; i <= LIMIT_NESTING + 1; i++) {
        if (i > LIMIT_NESTING) {
            assert_non_null(test_compile(arena, buffer_text(&source)));
        }
        buffer_format(&source, "program p%d : Row -> Row\n  sample a <- p%d\n  return a\n", i,
                      i - 1);
    }
    assert_one_error(arena, buffer_text(&source), "inlining-limit");
}

static void a_long_traverse_is_refused_before_it_is_unrolled(void **state) {
    Arena *arena = test_arena(state);
    Buffer source =
        start_source(arena, HELPER STEPS("  let xs = factor i : FinSet 1000000000 in s\n"
                                         "  let a <- traverse(xs, x -> h(x))\n"));
    assert_one_error(arena, buffer_text(&source), "inlining-limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(declarations),
        ARENA_TEST(a_step_that_fails_says_so_once),
        ARENA_TEST(headers),
        ARENA_TEST(names),
        ARENA_TEST(values),
        ARENA_TEST(draws),
        ARENA_TEST(constants),
        ARENA_TEST(host_data),
        ARENA_TEST(blocks),
        ARENA_TEST(groups_keep_to_themselves),
        ARENA_TEST(sub_programs_and_calls),
        ARENA_TEST(warnings),
        ARENA_TEST(doubling_is_refused_at_a_limit),
        ARENA_TEST(sub_programs_nest_up_to_the_limit),
        ARENA_TEST(a_long_traverse_is_refused_before_it_is_unrolled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
