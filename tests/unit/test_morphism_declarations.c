// Declarations of compositions, morphisms and contractions: those that check, then those that fail.
#include "tests/support/marks.h"
#include "tests/support/test.h"

static const char OBJECTS[] = "object A : FinSet 3\n"
                              "object B, Twin : FinSet 2\n"
                              "object C : FinSet 6\n"
                              "object Open : FinSet _\n"
                              "object X : Real 2\n"
                              "object Y : Real 4\n";

#define RULE(level) "composition mine [level=" level "]\n"
#define PRODUCT "  tensor_op(a, b) = a * b\n"
#define SUM "  join(t) = sum(t)\n"
#define STEP(text) "program p(x) : X -> X\n  " text "\n  return x\n"
#define PAIR "contraction c(f : A -> B, g : B -> C) : A -> C "
#define TENSORS "morphism f : A -> B [role=parameter]\nmorphism g : Twin -> C\n"

// clang-format off
static void rules(void **state) {
    EXPECT_MARKS(
        "composition Tropical [level=semigroupoid]\ncomposition dual_godel [level=algebra]\n",
        "composition mine\n" PRODUCT SUM,
        RULE("magmoid") "  tensor_op(p, q) = max(p + q - 1, 0.0)\n  join(t) = 1 - prod(1 - t)\n",
        RULE("semigroupoid") PRODUCT "  join(t) = fold(map([1.0], x -> x), sum(t), s -> x -> s * x)\n",
        RULE("algebra") PRODUCT SUM "  unit = 1\n  zero = -0.0\n  negation(a) = 1 - a\n  meet(t) = min(t)\n"
        "define i = identity(A)\n",

        "composition reichenbach [level=semigroupoid] # composition-level\n",
        "composition mine # composition-body\n" PRODUCT,
        "composition mine [level=algebra] # composition-body\n" PRODUCT SUM "  unit = 1.0\n",
        RULE("rule") PRODUCT SUM "  jion(t) = sum(t) # composition-body\n",
        RULE("rule") "  tensor_op(a) = a # composition-body\n" SUM,
        RULE("rule") "  tensor_op(a, b) = a * c # composition-body\n" SUM,
        RULE("rule") "  tensor_op(a, a) = a # repeated-name\n" SUM,
        RULE("rule") PRODUCT SUM "  join(t) = max(t) # repeated-declaration\n",
        RULE("rule") PRODUCT "  join(t) = t # type-mismatch\n",
        RULE("rule") PRODUCT "  join(t) = summ(t) # unknown-function\n",
        // What follows a rule that failed says nothing more.
        "composition rael # unknown-composition\n" TENSORS "define h = f >> identity(C)\n");
}

static void roles(void **state) {
    EXPECT_MARKS(
        "morphism f, g : A * B -> Open\n",
        "morphism f : A + B -> C\nmorphism g : C -> A + B\ndefine h = g >> f\n",
        "morphism f : A -> B [role=parameter, scale=0.1, init=auto]\n",
        "morphism f : A -> B [role=parameter, over=cod, iid=A] ~ Dirichlet(concentration=alpha)\n",
        "morphism f : A -> X [role=embed]\n",
        "morphism f : X -> A [role=discretize, bins=3]\nmorphism g : A -> B\ndefine h = f >> g\n",
        "morphism f : X -> A [role=discretize, bins=8] # side-ignored\n",
        "morphism f : A * B -> C [role=observed] ~ identity(C)\n",
        "morphism f : A -> B [role=observed] ~ from_data(\"f\")\n",
        "morphism f : A -> A [role=let] ~ identity(A)\n",
        "morphism f : A -> B [role=let] ~ identity(A) # side-ignored\n",
        "morphism f, g : A -> A [replicate=2]\ndefine h = f_0 >> g_1 >> fan(f)\n",

        "morphism f : A -> D # unknown-object\ndefine g = f >> f\nexport f\n",
        "morphism f : A -> B [role=latent] # old-syntax\n",
        "morphism f : A -> B [role=paramter] # option-value\n",
        "morphism f : A -> B [bins=2] # unknown-option\n",
        "morphism f : A -> B [role=embed, role=let] # repeated-option\n",
        "morphism f : A -> X # morphism-side\n",
        "morphism f : X -> A [role=parameter] # morphism-side\n",
        "morphism f : A -> A / B # morphism-side\n",
        "object Lifted : Maybe(Noun) * A\nmorphism f : Lifted -> A # morphism-side\n",
        "morphism f : A * B -> X [role=embed] # morphism-side\n",
        "morphism f : A -> A [role=discretize, bins=3] # morphism-side\n",
        "morphism f : X -> A [role=discretize] # missing-option\n",
        "morphism f : A -> B [role=parameter, scale=0] # option-value\n",
        "morphism f : A -> B [role=parameter] ~ Normal(mean=0.0) # argument-keywords\n",
        "morphism f : A -> A [role=parameter] ~ identity(A) # morphism-initializer\n",
        "morphism f : A -> X [role=embed] ~ Normal # morphism-initializer\n",
        "morphism f : A -> A [role=observed] # morphism-initializer\n",
        "morphism f : A -> A [role=let] ~ Normal(loc=0, scale=1) # morphism-initializer\n",
        "morphism f : A -> B [role=observed] ~ identity(A) # morphism-size\n",
        "morphism f : A -> B [role=parameter, over=Twin] # morphism-axes\n",
        "morphism f : A -> B [role=parameter, over=B, iid=B] # morphism-axes\n",
        "morphism f : A -> A [replicate=0] # option-value\n",
        "morphism f : A -> A [replicate=1000000000] # replica-limit\n",
        "morphism f_1 : A -> A\nmorphism f : A -> A [replicate=2] # repeated-declaration\n",
        "morphism f : A -> A [replicate=2]\nexport f # morphism-kind\n");
}

static void kernels_and_functions(void **state) {
    EXPECT_MARKS(
        "morphism k : X * A -> Y [param_source=mlp(8, 4.0)] ~ Normal\n",
        "morphism k : X -> Y [param_source=mlp, hidden_dim=[8, 8], weights=latent, prior_scale=2] ~ Gamma()\n",
        "morphism k : X -> B ~ Bernoulli\nmorphism l : A -> C ~ Categorical\n",
        "morphism k : A * B -> A * B [over=[A, B]] ~ MatrixNormal\n",
        "morphism k : A -> X [param_source=mlp] ~ Normal # option-ignored\n",
        "morphism f : X * Y -> X [role=function, param_source=mlp(3), activation=relu, output=softplus]\n",
        "morphism f : X -> X [role=function, param_source=identity, output=tanh]\n",
        "morphism f : Y -> Y [role=function, param_source=positions(16)]\n",
        "morphism f : X -> Y [role=function, param_source=self_attention, heads=2, causal=false]\n",

        "morphism k : X -> Y ~ Nromal # unknown-family\n",
        "morphism k : X -> Y ~ Normal(m, s) # kernel-argument\n",
        "morphism k : A -> A ~ identity(A) # morphism-initializer\n",
        "morphism k : X -> A ~ Bernoulli # morphism-side\n",
        "morphism k : X -> Y ~ Categorical # morphism-side\n",
        "morphism k : X -> Y [param_source=identity] ~ Normal # option-value\n",
        "morphism k : X -> Y [param_source=mlp(2.5)] ~ Normal # option-value\n",
        "morphism k : X -> Y [param_source=linear(2)] ~ Normal # argument-count\n",
        "morphism k : X -> Y [hidden_dim=8] ~ Normal # option-without-effect\n",
        "morphism k : X -> Y [prior_scale=2] ~ Normal # option-without-effect\n",
        "morphism k : X -> Y [param_source=mlp] ~ Normal(loc=0, scale=1) # option-without-effect\n",
        "morphism k : A -> B [param_source=mlp] # option-without-effect\n",
        "morphism k : A -> Y [weights=latent] ~ Normal # latent-weights\n",
        "morphism k : X -> Y [weights=latent] ~ MultivariateNormal # latent-weights\n",
        "morphism f : A -> X [role=function] # morphism-side\n",
        "morphism f : X -> X * X [role=function] # morphism-side\n",
        "morphism f : X -> Y [role=function, param_source=identity] # morphism-side\n",
        "morphism f : X -> X [role=function, activation=relu] # option-without-effect\n",
        "morphism f : X -> X [role=function, output=exp] # option-value\n",
        "morphism f : X -> X [role=function, param_source=positions] # argument-count\n",
        "morphism f : Y -> Y [role=function, param_source=self_attention] # missing-option\n",
        "morphism f : Y -> Y [role=function, param_source=self_attention, heads=3, causal=true] # option-value\n");
}

static void uses_in_a_program(void **state) {
    EXPECT_MARKS(
        "morphism k : A -> X [over=A] ~ GP\nprogram p : A -> A\n  observe y <- k\n  return y\n",
        "morphism k : A -> X [replicate=2] ~ GP\nprogram p : A -> A\n  observe y <- k_1\n  return y\n",
        "morphism k : X -> X ~ Nromal # unknown-family\n" STEP("observe y <- k(x)"));
}

static void contractions(void **state) {
    EXPECT_MARKS(
        PAIR "[rule=real]\n" TENSORS "define h = c(f, g)\nexport h\n",
        PAIR "[rule=Max_Plus, wiring=\" ab,bc->ac \"]\n",
        PAIR "[rule=real, wiring=\"ab, bc -> ac\", share=B] # option-ignored\n",
        "contraction c(f : A -> A, g : A -> A) : A -> A [rule=real, wiring=\"ij, kj -> ki\"]\n",
        "contraction c(f : A -> B, g : A -> C) : A -> B * C [rule=boolean]\n",
        "contraction c(f : A -> B * C) : A -> C [rule=real, share=[B]]\n",

        PAIR "# missing-option\n" TENSORS "define h = c(f, g)\n",
        PAIR "[rule=mine] # unknown-composition\n",
        "contraction c(f : Open -> A, g : B -> A, h : C -> A) : A -> A "
        "[rule=real, wiring=\"ij, ij, ik -> jk\"] # contraction-wiring\n",
        "contraction c(f : A + X -> A) : A + X -> A [rule=real] # morphism-side\n",
        PAIR "[rule=real, wiring=ab] # option-value\n",
        PAIR "[rule=real, wiring=\"ab -> ab\"] # contraction-wiring\n",
        PAIR "[rule=real, wiring=\"ab, bc\"] # contraction-wiring\n",
        PAIR "[rule=real, wiring=\"ab, bc -> ac!\"] # contraction-wiring\n",
        PAIR "[rule=real, wiring=\"abd, bc -> ac\"] # contraction-wiring\n",
        PAIR "[rule=real, wiring=\"ab, bc -> ad\"] # contraction-wiring\n",
        PAIR "[rule=real, wiring=\"ab, ac -> ac\"] # contraction-wiring\n",
        PAIR "[rule=real, share=Twin] # contraction-wiring\n",
        "contraction c(f : A -> A) : A -> A [rule=real] # contraction-wiring\n",
        "contraction c(f : A -> B, g : Twin -> C) : A -> C [rule=real] # contraction-wiring\n",
        "contraction c(f : A -> B, f : B -> C) : A -> C [rule=real] # repeated-name\n",
        "contraction c(f : A -> X) : A -> X [rule=real] # morphism-side\n",
        PAIR "[rule=real]\n" TENSORS "define h = c(f) # argument-count\n",
        PAIR "[rule=real]\n" TENSORS "define h = c(g, f) # morphism-size\n",
        PAIR "[rule=real]\nexport c # morphism-kind\n");
}
// clang-format on

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(rules),
        ARENA_TEST(roles),
        ARENA_TEST(kernels_and_functions),
        ARENA_TEST(uses_in_a_program),
        ARENA_TEST(contractions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
