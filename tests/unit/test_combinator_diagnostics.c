// Calls of combinators and declarations of kernels that are refused, and the limits on them.
#include "base/buffer.h"
#include "qiec/combinator.h"
#include "tests/support/marks.h"
#include "tests/support/test.h"

static const char OBJECTS[] = "object Row : FinSet 5\n"
                              "object Kind : FinSet 3\n"
                              "object Out : Real 1\n";

#define STEPS(text)                                                                                \
    "program p(n : Int) : Row -> Row\n"                                                            \
    "  sample mu : Kind <- Normal(loc=0.0, scale=1.0)\n"                                           \
    "  sample s <- HalfNormal(scale=1.0)\n" text "  return (mu, s)\n"
#define DRAW(call, code) STEPS("  observe y <- " call " # " code "\n")
#define VALUE(call, code) STEPS("  let d = " call " # " code "\n")
#define NORMAL "Normal(loc=0, scale=s)"
#define POISSON "Poisson(rate=s)"
#define ENTRIES "Independent(base=Normal(loc=mu, scale=s), reinterpreted_batch_ndims=1)"
#define SIMPLEX "Dirichlet(concentration=[1, 2, 3])"
#define PAIR(first, second) "Mixture(weights=[1, 2], components=[" first ", " second "])"
#define CURVE "morphism curve : Row -> Out ~ GP\n"
#define FIXED "morphism noise : Out -> Out ~ Cauchy(loc=0, scale=2)\n"

// clang-format off
static void keywords(void **state) {
    EXPECT_MARKS(
        DRAW("Restrict(" NORMAL ", low=0)", "argument-positional"),
        DRAW("Restrict(base=Normal(0, 1), low=0)", "argument-positional"),
        DRAW("Restrict(base=" NORMAL ", lower=0)", "argument-keywords"),
        DRAW("Restrict(base=" NORMAL ", low=0, low=1)", "argument-keywords"),
        DRAW("Truncated(base=" NORMAL ", low=0)", "argument-keywords"),
        DRAW("Pushforward(base=" NORMAL ", transforms=Exp)", "argument-keywords"),
        DRAW("Normalize", "argument-keywords"),
        DRAW("Restrcit(base=" NORMAL ", low=0)", "unknown-family"),
        DRAW("Normalize(base=Nromal(loc=0, scale=1))", "unknown-family"),
        VALUE("Truncated(Normal(0.0, 1.0), 0.0)", "argument-count"),
        VALUE("Normalize(Normal(0.0))", "argument-count"));
}

static void arguments(void **state) {
    EXPECT_MARKS(
        DRAW("Normalize(base=2)", "combinator-base"),
        DRAW("Normalize(base=s)", "combinator-base"),
        DRAW("Normalize(base=unknown)", "combinator-base"),
        DRAW("Restrict(base=" NORMAL ", low=0, lower_closed=0)", "combinator-argument"),
        DRAW("Mixture(weights=[1], components=" NORMAL ")", "combinator-argument"),
        DRAW("Transformed(base=" NORMAL ", transforms=Tanh)", "combinator-argument"),
        DRAW("Transformed(base=" NORMAL ", transforms=[Exp, Log])", "combinator-argument"),
        DRAW("Independent(base=" NORMAL ", reinterpreted_batch_ndims=n)", "combinator-argument"),
        DRAW("Independent(base=" NORMAL ", reinterpreted_batch_ndims=-1)", "combinator-argument"),
        DRAW("Independent(base=" NORMAL ", reinterpreted_batch_ndims=1)", "combinator-argument"),
        DRAW("Restrict(base=" NORMAL ", low=" NORMAL ")", "argument-form"),
        DRAW("Restrict(base=" POISSON ", low=n)", "argument-type"),
        DRAW("Restrict(base=" ENTRIES ", low=mu)", "argument-off-plate"),
        DRAW("Mixture(weights=mu, components=[" NORMAL ", " NORMAL "])", "argument-extent"),
        DRAW(PAIR("PointMass(value=0.5)", POISSON), "argument-type"),
        DRAW(PAIR("PointMass(value=n)", NORMAL), "argument-type"),
        DRAW(PAIR(ENTRIES, "Independent(base=Normal(loc=[1, 2], scale=s), reinterpreted_batch_ndims=1)"), "argument-extent"),
        DRAW("Mixture(weights=[0, 0], components=[" NORMAL ", " NORMAL "])", "constant-out-of-range"),
        DRAW("Restrict(base=Gamma(concentration=-1, rate=1), low=0)", "constant-out-of-range"),
        DRAW("Restrict(base=Uniform(low=2, high=1), low=0)", "constant-out-of-range"),
        DRAW("Truncated(base=" POISSON ", low=2, high=2)", "constant-out-of-range"));
}

static void parts(void **state) {
    EXPECT_MARKS(
        DRAW("Restrict(base=" NORMAL ")", "combinator-parts"),
        DRAW("Restrict(base=Bernoulli(probs=0.5), low=0)", "combinator-parts"),
        DRAW("Restrict(base=PointMass(value=true), low=0)", "combinator-parts"),
        DRAW("Restrict(base=" SIMPLEX ", low=0)", "combinator-parts"),
        DRAW("Restrict(base=" PAIR(ENTRIES, ENTRIES) ", low=0)", "combinator-parts"),
        DRAW("Mixture(weights=w, components=[])", "combinator-parts"),
        DRAW(PAIR(NORMAL, POISSON), "combinator-parts"),
        DRAW(PAIR(NORMAL, ENTRIES), "combinator-parts"),
        DRAW(PAIR(SIMPLEX, ENTRIES), "combinator-parts"),
        DRAW(PAIR(ENTRIES, "Independent(base=" NORMAL ", reinterpreted_batch_ndims=1)"), "combinator-parts"),
        DRAW("Transformed(base=" POISSON ", transforms=Exp)", "combinator-parts"),
        DRAW("Transformed(base=" ENTRIES ", transforms=Exp)", "combinator-parts"),
        VALUE("PointMass(\"a\")", "combinator-parts"),
        VALUE("PointMass([[[1.0]]])", "combinator-parts"),
        VALUE("Independent(Dirichlet([[1.0, 2.0]]), 1)", "combinator-parts"),
        VALUE("Independent(OrderedProbit(s, [[1.0, 2.0]]), 1)", "combinator-parts"),
        DRAW(ENTRIES " [cens=1]", "observe-option"),
        STEPS("  marginalize z <- PointMass(value=true) # marginalize-family\n    score t = s\n"));
}

static void kernels(void **state) {
    EXPECT_MARKS(
        CURVE FIXED STEPS("  observe f : Row <- curve\n  observe y <- Restrict(base=noise, low=0)\n"),
        "morphism f : Row -> Out ~ GP(length_scale=2, amplitude=1) # gp-keywords\n" STEPS("  observe y <- f\n"),
        "morphism f : Row -> Out [amplitude=2.0] ~ GP # gp-keywords\n",
        "morphism f : Row -> Out [length_scale=0] ~ GP # option-value\n",
        "morphism f : Row -> Out [kernel=matern] ~ GP # option-value\n",
        "morphism f : Out -> Out [length_scale=2.0] ~ Normal # option-without-effect\n",
        "morphism f : Row -> Out [scale=2.0] ~ GP # unknown-option\n",
        "morphism f : Out -> Out ~ GP # gp-domain\n",
        "morphism f : Row -> Out [role=parameter] ~ GP # morphism-initializer\n",
        "morphism f : Out -> Out ~ Normal(loc=m, scale=1) # kernel-argument\n",
        "morphism f : Out -> Out ~ Normal(mean=0, scale=1) # argument-keywords\n",
        CURVE "morphism curve : Row -> Out ~ GP # repeated-declaration\n",
        DRAW("GP(length_scale=1, amplitude=1)", "gp-keywords"),
        CURVE DRAW("curve(s)", "argument-count"),
        CURVE STEPS("  observe y : Kind <- curve # unused-annotation\n"),
        CURVE STEPS("  let x = s\n  observe y <- curve # repeated-name\n"),
        CURVE STEPS("  let a = x * s\n  observe y <- curve # data-type-conflict\n"),
        CURVE "export curve\n",
        FIXED STEPS("  observe y <- noise\n"));
}
// clang-format on

// A step whose call is `outer`, that many times, around `inner`; and each then closed.
static const char *nested(Arena *arena, const char *outer, const char *inner, const char *closer,
                          size_t count, const char *mark) {
    Buffer call = {.arena = arena};
    for (size_t i = 0; i < 2 * count + 1; i++) {
        buffer_add(&call, i < count ? outer : i == count ? inner : closer);
    }
    return text_format(arena, STEPS("  observe y <- %s%s\n"), buffer_text(&call), mark);
}

static const char *mixture_of(Arena *arena, const char *component, size_t count, const char *mark) {
    Buffer call = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        buffer_format(&call, "%s%s", i > 0 ? ", " : "Mixture(weights=w, components=[", component);
    }
    return text_format(arena, STEPS("  observe y <- %s])%s\n"), buffer_text(&call), mark);
}

// A step's own normalisation counts as a part.
static void limits(void **state) {
    Arena *arena = test_arena(state);
    const char *refused = " # combinator-parts";
    const char *classes = "Categorical(probs=[1, 2])";
    EXPECT_MARKS(
        nested(arena, "Restrict(base=", POISSON, ", low=1)", COMPOSITION_MOST_DEPTH - 2, ""),
        nested(arena, "Restrict(base=", POISSON, ", low=1)", COMPOSITION_MOST_DEPTH - 1, refused),
        mixture_of(arena, NORMAL, COMPOSITION_MOST_PARTS - 2, ""),
        mixture_of(arena, NORMAL, COMPOSITION_MOST_PARTS - 1, refused),
        mixture_of(arena, NORMAL, 10000, refused), mixture_of(arena, classes, 22, ""),
        mixture_of(arena, classes, 23, refused));
}

static void names_cannot_double_a_law_without_end(void **state) {
    Buffer lets = {.arena = test_arena(state)};
    for (int i = 1; i < 60; i++) {
        buffer_format(&lets, "  let d%d = Mixture([1.0, 1.0], [d%d, d%d])%s\n", i, i - 1, i - 1,
                      i == 8 ? " # combinator-parts" : "");
    }
    EXPECT_MARKS(
        text_format(lets.arena, STEPS("  let d0 = Normal(0.0, s)\n%s"), buffer_text(&lets)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(keywords), ARENA_TEST(arguments),
        ARENA_TEST(parts),    ARENA_TEST(kernels),
        ARENA_TEST(limits),   ARENA_TEST(names_cannot_double_a_law_without_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
