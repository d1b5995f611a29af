// The text of NumPyro outputs: how index notation is laid out, and what is left out. The suites in
// tests/numeric run it.
#include "renderers/common/python.h"
#include "renderers/target.h"
#include "tests/support/render.h"
#include "tests/support/test.h"

static const char PROGRAM[] = "object A, B, C : FinSet 3\n"
                              "object Wide : FinSet 5\n"
                              "object Flat : FinSet 9\n"
                              "object Out : Real 1\n"
                              "program p(g : Tensor[Int]([A]), n : Int) : A -> Out\n"
                              "    sample s <- Normal(loc=0.0, scale=1.0)\n"
                              "    sample a : A <- Normal(loc=0.0, scale=1.0)\n"
                              "    sample b : B <- Normal(loc=0.0, scale=1.0)\n"
                              "    sample w : Wide <- Normal(loc=0.0, scale=1.0)\n"
                              "    sample flat : Flat <- Normal(loc=0.0, scale=1.0)\n"
                              "    sample m <- Normal(loc=0.0, scale=1.0) [iid_over=[A, B]]\n"
                              "    sample t <- Normal(loc=0.0, scale=1.0) [iid_over=[A, B, C]]\n"
                              "    %s\n"
                              "    return v\n";

static const char *render(Arena *arena, const char *steps) {
    return test_render(arena, &NUMPYRO_TARGET, text_format(arena, PROGRAM, steps)).text.data;
}

static void values_are_laid_out_with_the_least_text(void **state) {
    static const char *const CASES[][2] = {
        {"factor i : A, j : B in a[i] * s - b[j]", "(a * s)[:, None] - b"},
        {"factor j : B, i : A in exp(m[i, j])", "jnp.exp(m).T"},
        {"factor i : A, j : B in a[i]", "jnp.broadcast_to(a[:, None], (3, 3))"},
        {"factor i : A in s", "jnp.full((3,), s)"},
        {"factor i : A in m[i, i]", "m[jnp.arange(3), jnp.arange(3)]"},
        {"factor i : A in w[i + 2] - w[i]", "w[2:5] - w[:3]"},
        {"factor j : B, i : A in m[j, g[i]]", "m[:, g]"},
        // NumPy puts gathers first when a slice lies between them.
        {"factor i : A, j : B in t[0, j, g[i]]", "t[0, :, g]"},
        {"factor k : C, i : A, j : B in t[i, j, k]", "jnp.transpose(t, (2, 0, 1))"},
        {"factor k : Flat in m[k / 3, k % 3]", "m.reshape((9,))"},
        {"factor i : A, j : B in flat[i * 3 + j]", "flat.reshape((3, 3))"},
        {"matmul(m, b)", "m @ b"},
        {"factor j : B in sum(factor i : A in m[i, j] * a[i])", "a @ m"},
        {"s * matmul(t, b)", "s * (t @ b)"},
        {"sum(m * exp(m))", "jnp.sum(m * jnp.exp(m), axis=-1)"},
        {"sum(sum(m))", "jnp.sum(m)"},
        {"factor j : B in max(factor i : A in m[i, j])", "jnp.max(m, axis=-2)"},
        {"real(a > b) + real(a < s)", "(a > b) + jnp.astype(a < s, float)"},
        {"not (a > b) && a < s", "jnp.logical_not(a > b) & (a < s)"},
        {"factor i : Wide in i / 2 + n / 2", "jnp.arange(5) // 2 + _quotient(n, 2)"},
        {"a[n * n]", "a[_subscript(n * n, 3, \"a\")]"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_contains(
            render(test_arena(state), text_format(test_arena(state), "let v = %s", CASES[i][0])),
            text_format(test_arena(state), "v = numpyro.deterministic(\"v\", %s)\n", CASES[i][1]));
    }
}

static void helpers_stand_in_only_where_an_edge_can_be_reached(void **state) {
    static const char *const CASES[][3] = {
        {"exp(s)", "Poisson(rate=x)", "dist.Poisson(x)"},
        {"relu(s)", "Poisson(rate=x)", " _Poisson(x)"},
        {"0.5 * sigmoid(s)", "Bernoulli(probs=x)", "dist.Bernoulli(x)"},
        {"min(exp(s), 1.0)", "Bernoulli(probs=x)", " _Bernoulli(x)"},
        {"softmax(a)", "Categorical(probs=x)", "dist.Categorical(x)"},
        {"exp(a)", "Categorical(probs=x)", "dist.Categorical(logits=_log(x))"},
        {"slice(softmax(w), 0, 3)", "Categorical(probs=x)", "dist.Categorical(logits=_log(x))"},
        {"s + 9.0", "Chi2(df=x)", "dist.Chi2(_positive(x))"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *steps = text_format(test_arena(state), "let x = %s\n    observe v <- %s",
                                        CASES[i][0], CASES[i][1]);
        assert_contains(render(test_arena(state), steps), CASES[i][2]);
    }
}

static bool lacks_uniform_sites(const IrStatement *site, const IrRanges *ranges) {
    (void)ranges;
    return !family_is(site->law->family, "Uniform", NULL);
}

static void a_latent_of_a_missing_family_keeps_its_support(void **state) {
    Target target = NUMPYRO_TARGET;
    target.profile.has_site = lacks_uniform_sites;
    Diagnostics diagnostics = {.arena = test_arena(state)};
    const char *source =
        text_format(test_arena(state), PROGRAM, "sample v : A <- Uniform(low=a, high=9.0)");
    const char *text = test_try_render(&target, source, &diagnostics).text.data;
    assert_contains(text, "class Uniform(_Law):");
    assert_contains(text, "Uniform(a, 9.0, support=_between(a, 9.0))");
    assert_int_equal(diagnostics.list.count, 0);
}

static void plates_and_saved_values_avoid_the_names_of_sites(void **state) {
    const char *text =
        render(test_arena(state), "sample B <- Normal(loc=0.0, scale=1.0)\n    score v = B");
    assert_contains(text, "numpyro.plate(\"B_dim1\", 3)");
    assert_contains(text, "numpyro.deterministic(\"v_value\", ");
}

static void a_prelude_gives_only_what_code_needs(void **state) {
    static const char PRELUDE[] =
        "\"\"\"About.\"\"\"\n\nimport math\nimport os\n\nimport numpy as np\n"
        "\n\ndef _inner():\n    return np.pi\n"
        "\n\ndef _other():\n    return os.sep\n"
        "\n\nclass _Outer(object):\n    x = _inner()\n";
    static const char CODE[] = "y = _Outer.os.x  # _other()\nz = \"\\\" math.e\"\n";
    Buffer out = {.arena = test_arena(state)};
    python_add_with_prelude(&out, "", PRELUDE, CODE);
    assert_string_equal(buffer_text(&out),
                        text_format(test_arena(state),
                                    "import numpy as np\n"
                                    "\n\ndef _inner():\n    return np.pi\n"
                                    "\n\nclass _Outer(object):\n    x = _inner()\n\n\n%s",
                                    CODE));
    assert_true(python_prelude_defines(PRELUDE, "_Outer"));
    assert_false(python_prelude_defines(PRELUDE, "_out"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(values_are_laid_out_with_the_least_text),
        ARENA_TEST(helpers_stand_in_only_where_an_edge_can_be_reached),
        ARENA_TEST(a_latent_of_a_missing_family_keeps_its_support),
        ARENA_TEST(plates_and_saved_values_avoid_the_names_of_sites),
        ARENA_TEST(a_prelude_gives_only_what_code_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
