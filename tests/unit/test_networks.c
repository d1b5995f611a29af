// Kernels and learned functions in programs: what checks, and where what does not is blamed.
#include "base/buffer.h"
#include "base/limits.h"
#include "tests/support/marks.h"
#include "tests/support/test.h"

static const char OBJECTS[] =
    "object Row : FinSet 5\n"
    "object Group, Class : FinSet 3\n"
    "object Flag : FinSet 2\n"
    "object Open : FinSet _\n"
    "object One : Real 1\n"
    "object X : Real 2\n"
    "object Y : Real 4\n"
    "morphism k : X -> Y ~ Normal\n"
    "morphism pair : X * X -> One ~ Normal\n"
    "morphism table : Class -> X [role=embed]\n"
    "morphism pick : X -> Class ~ Categorical\n"
    "morphism f : X -> X [role=function]\n"
    "morphism bnn : X -> X [role=function, weights=latent]\n"
    "morphism place : X -> X [role=function, param_source=positions(4)]\n";

#define STEPS(text) "program p(x) : X -> X\n" text "  return x\n"
#define OBSERVE(text) STEPS("  observe y " text "\n")

// clang-format off
static void inputs(void **state) {
    EXPECT_MARKS(
        OBSERVE("<- k"),
        OBSERVE(": Open <- pair(x, new)"),
        OBSERVE(": Row <- table(kind)"),
        "morphism t : Open -> Open ~ Categorical\n" OBSERVE(": Row <- t(before)"),
        "morphism count : X -> X ~ Poisson\n" STEPS("  sample n <- count\n  observe y <- k(n)\n"),

        OBSERVE("<- pair(x) # kernel-input"),
        OBSERVE("<- pair # kernel-input"),
        OBSERVE("<- table(x) # kernel-input"),
        OBSERVE("<- table(a, b) # kernel-input"),
        OBSERVE("<- k(1.0) # argument-form"),
        OBSERVE("<- k(loc=x) # argument-form"),
        OBSERVE("<- k(x, new) # data-shape-unknown"),
        STEPS("  sample z <- pick\n  observe y <- k(z) # kernel-input\n"),
        STEPS("  sample z : Row <- Normal(loc=0, scale=1)\n  observe y : Row <- k(z) # kernel-input\n"),
        STEPS("  sample z : Row <- pick\n  observe y <- table(z) # kernel-input\n"),
        "morphism few : Flag -> X [role=embed]\n" STEPS("  sample z <- pick\n  observe y <- few(z) # index-out-of-range\n"),
        "morphism nameless : FinSet 2 -> X [role=embed]\n" OBSERVE("<- nameless # kernel-input"),
        "morphism mixed : Class * X -> X ~ Normal\n" OBSERVE("<- mixed(x) # morphism-side"),
        "morphism counts : X -> Class ~ Poisson\n" OBSERVE("<- counts # morphism-side"));
}

static void what_can_be_drawn(void **state) {
    EXPECT_MARKS(
        OBSERVE("<- f(x) # morphism-not-drawn"),
        "morphism m : Class -> Class\n" OBSERVE("<- m # morphism-not-drawn"),
        "morphism m : Class -> Class [role=parameter]\n" OBSERVE("<- m # morphism-not-drawn"),
        "morphism m : X -> Flag [role=discretize, bins=2]\n" OBSERVE("<- m # morphism-not-drawn"),
        "morphism m : X -> X ~ Wishart\n" OBSERVE("<- m # morphism-not-drawn"),
        "morphism m : X -> X [replicate=2] ~ Normal\n" OBSERVE("<- m # morphism-kind"),
        STEPS("  sample (a, b) <- k # pattern-arity\n"),
        STEPS("  let a = k # morphism-kind\n"),
        STEPS("  let a = k(x) # morphism-kind\n"),
        STEPS("  marginalize z <- k # marginalize-family\n    score s = 1.0\n"),
        OBSERVE("<- Truncated(base=k, low=0, high=1) # combinator-base"),
        "morphism m : X -> X [over=X] ~ Normal(loc=0, scale=1)\n" OBSERVE("<- Restrict(base=m, low=0) # combinator-base"),
        "morphism m : Flag -> Flag [role=parameter] ~ Normal(loc=centre, scale=1)\n" OBSERVE("<- Restrict(base=m, low=0)"),
        "program q[m : Mor[X, X]] : X -> X\n  sample a <- m\n  return a\n" STEPS("  sample b <- q[k]() # static-argument\n"));
}

static void plates(void **state) {
    EXPECT_MARKS(
        "morphism m : X -> Y [over=Y] ~ Normal\n" OBSERVE(": Y <- m"),
        "morphism m : X -> Y [over=Y] ~ Normal\n" OBSERVE(": Row <- m # unused-annotation"),
        "morphism m : X -> Y [role=let, over=Y] ~ k\n" OBSERVE(": Row <- m # unused-annotation"),
        "morphism m : X -> Y ~ Dirichlet\n" OBSERVE(": Row <- m(rows) # unused-annotation"),
        "morphism m : Row -> Class [role=parameter, over=cod, iid=dom] ~ Normal(loc=0, scale=1)\n"
        OBSERVE("<- m # option-ignored"),
        STEPS("  marginalize z <- pick [over=Group]\n"
              "    observe y : Row <- table(z) [via=g] # rows-without-group\n"),
        // As many rows as groups, of which one input has the first and one the second.
        STEPS("  sample a : Class <- table(kind)\n"
              "  sample b : Group <- table(other)\n"
              "  marginalize z <- pick [over=Group]\n"
              "    observe y : Class <- pair(a, b) [over=One, via=g] # group-axis-ambiguous\n"));
}

static void functions(void **state) {
    EXPECT_MARKS(
        STEPS("  score s = sum(f(f(x) + new))\n"),
        STEPS("  let a = f(x, x) # argument-count\n"),
        STEPS("  let a = f(1.0) # type-mismatch\n"),
        STEPS("  let a = factor i : Row in f(x) # function-under-binder\n"),
        STEPS("  let g = v -> f(v) # function-under-binder\n"),
        STEPS("  let a = place(x) # kernel-input\n"),
        STEPS("  let rows = factor i : Row in x\n  let a = place(rows) # index-out-of-range\n"),
        "define d(v : Tensor[Real]([2])) : Real !{} =\n  return sum(f(v)) # morphism-kind\n",
        STEPS("") "morphism relu : X -> X [role=function] # repeated-declaration\n");
}

static void weights(void **state) {
    EXPECT_MARKS(
        STEPS("  score s = sum(f(x)) - sum(square(f_param_bias))\n"),
        STEPS("  let f_param_bias = x\n  let a = f(x) # repeated-name\n"),
        STEPS("  let a = f(x)\n  let f_param_bias = x # repeated-name\n"),
        STEPS("  let b = f_param_bias\n  let a = f(x) # data-type-conflict\n"),
        STEPS("  let b = bnn_param_bias\n  let a = bnn(x) # repeated-name\n"),
        STEPS("  let a = bnn(x)\n")
        "define d(v : Tensor[Real]([2])) : Tensor[Real]([2]) !{random} =\n  let r <- p(v)\n  return r\n"
        "program q(x) : X -> X # latent-weights\n  let a <- d(x)\n  return a\n");
}
// clang-format on

static const char *perceptron(Arena *arena, size_t layers, const char *mark) {
    Buffer widths = {.arena = arena};
    for (size_t i = 0; i < layers; i++) {
        buffer_add(&widths, i > 0 ? ", 2" : "2");
    }
    return text_format(arena,
                       "morphism deep : X -> X [role=function, param_source=mlp(%s)]%s\n" STEPS(
                           "  let a = deep(deep(x))\n"),
                       buffer_text(&widths), mark);
}

static void layers_have_a_limit(void **state) {
    EXPECT_MARKS(perceptron(test_arena(state), LIMIT_HIDDEN_LAYERS, ""),
                 perceptron(test_arena(state), LIMIT_HIDDEN_LAYERS + 1, " # layer-limit"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(inputs),    ARENA_TEST(what_can_be_drawn), ARENA_TEST(plates),
        ARENA_TEST(functions), ARENA_TEST(weights),           ARENA_TEST(layers_have_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
