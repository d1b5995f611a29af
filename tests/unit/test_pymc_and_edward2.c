// The text of PyMC and Edward2 outputs, where it differs from NumPyro's. The suites in
// tests/numeric run it.
#include "renderers/target.h"
#include "tests/support/render.h"
#include "tests/support/test.h"

static const char PROGRAM[] =
    "object A, B : FinSet 3\n"
    "object Open : FinSet _\n"
    "object Out : Real 1\n"
    "program look(x : Real) : A -> Out\n"
    "    observe x <- Exponential(rate=2.0)\n"
    "    return x\n"
    "#! Ends \"\"\" here?\\\n"
    "program p(g : Tensor[Int]([A]), o : Tensor[Real]([Open])) : A -> Out\n"
    "    sample s <- Exponential(rate=1.0)\n"
    "    sample a : A <- Normal(loc=0.0, scale=1.0)\n"
    "    sample m <- Normal(loc=0.0, scale=1.0) [iid_over=[A, B]]\n"
    "    %s\n"
    "    return v\n"
    "export p\n";

typedef struct {
    const char *steps, *pymc, *edward2; // the last two are parts of the outputs
} Case;

static void assert_cases(Arena *arena, const Case *cases, size_t count) {
    for (const Case *each = cases; each < cases + count; each++) {
        Diagnostics diagnostics = {.arena = arena};
        const char *source = text_format(arena, PROGRAM, each->steps);
        assert_contains(test_try_render(&PYMC_TARGET, source, &diagnostics).text.data, each->pymc);
        assert_contains(test_try_render(&EDWARD2_TARGET, source, &diagnostics).text.data,
                        each->edward2);
        assert_int_equal(diagnostics.list.count, 0);
    }
}

static void expressions_keep_to_what_the_library_can_do(void **state) {
    static const Case CASES[] = {
        {"let v = a == s", "v = pt.eq(a, s)", "v = tf.equal(a, s)"},
        {"let v = 2.0 * max(a, 0.1)", "2.0 * pt.maximum(a, 0.1)",
         "2.0 * tf.maximum(a, _real(0.1))"},
        {"let v = real(g) * s", "v = g * s", "v = tf.cast(g, tf.float64) * s"},
        {"let v = matmul(m, a)", "v = m @ a", "v = tf.tensordot(m, a, 1)"},
        {"let v = factor i : A, j : B in m[i, g[j]]", "m[:, g]", "tf.gather(m, g, axis=1)"},
        {"let v = m[g, g]", "v = m[g, g]", "v = _Indexed(m)[g, g]"},
    };
    assert_cases(test_arena(state), CASES, COUNT_OF(CASES));
}

static void a_site_gets_the_axes_that_its_parameters_lack(void **state) {
    static const Case CASES[] = {
        {"sample v : A <- Laplace(loc=a, scale=s)", "mu=a, b=s, dims=\"A\")",
         "(loc=a, scale=s, name=\"v\")"},
        {"sample v <- Laplace(loc=a, scale=s) [iid_over=[B, A]]", "dims=(\"B\", \"A\"))",
         "(loc=a, scale=s, sample_shape=(3,), name"},
    };
    assert_cases(test_arena(state), CASES, COUNT_OF(CASES));
}

static void a_defined_law_is_told_its_support_and_open_sizes(void **state) {
    static const Case CASES[] = {
        {"sample v <- ShiftedLogNormal(loc=0.0, scale=1.0, shift=s)",
         "ShiftedLogNormal(\"v\", 0.0, 1.0, s, lower=s)", "_real(1.0), s, lower=s, name=\"v\")"},
        {"sample v <- RelaxedOneHotCategorical(temperature=s, logits=o)",
         "extents=(Open,), event=(Open,), default_transform=transforms.simplex",
         "extents=(Open,), event=(Open,), bijector="},
        {"sample v <- HurdlePoisson(zero_prob=0.5, rate=s)", "_clipped(HurdlePoisson(\"v\"",
         "ed.make_random_variable(HurdlePoisson)("},
    };
    assert_cases(test_arena(state), CASES, COUNT_OF(CASES));
}

static void a_computed_observation_is_a_site_unless_it_may_be_impossible(void **state) {
    static const Case CASES[] = {
        {"let t = s + 1.0\n    let v <- look(t)",
         "_observe(\"x\", pm.Exponential.dist(lam=2.0), t)", "name=\"x\", value=t)"},
        {"let t = s - 1.0\n    let v <- look(t)",
         "pm.Potential(\"x\", _logp(pm.Exponential.dist(lam=2.0), t, t >= 0.0))",
         "_factor(\"x\", _log_prob_inside(tfd.Exponential(rate=_real(2.0)), t, t >= 0.0))"},
    };
    assert_cases(test_arena(state), CASES, COUNT_OF(CASES));
}

#define LATENT(name) "sample " name " <- HalfNormal(scale=1.0)\n    let v = " name

static void names_and_comments_cannot_disturb_the_output(void **state) {
    static const Case CASES[] = {
        {LATENT("lambda"), "lambda_ = pm.HalfNormal(\"lambda\"", "name=\"lambda\""},
        {LATENT("pt"), "pt_ = pm.HalfNormal(\"pt\"", " pt = ed."},
        {LATENT("tf"), " tf = pm.", "tf_ = ed."},
        {LATENT("model"), "model_ = pm.", " model = ed."},
        {LATENT("chain"), "pm.HalfNormal(\"chain_\"", "name=\"chain\""},
        {LATENT("_x"), "pm.HalfNormal(\"_x\"", "name=\"v__x\""},
        {LATENT("B"), "\"B_dim\": 3", "name=\"B\""},
        {"let v = s", "Ends \\\"\\\"\" here?\\\\", "Ends \\\"\\\"\" here?\\\\"},
    };
    assert_cases(test_arena(state), CASES, COUNT_OF(CASES));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(expressions_keep_to_what_the_library_can_do),
        ARENA_TEST(a_site_gets_the_axes_that_its_parameters_lack),
        ARENA_TEST(a_defined_law_is_told_its_support_and_open_sizes),
        ARENA_TEST(a_computed_observation_is_a_site_unless_it_may_be_impossible),
        ARENA_TEST(names_and_comments_cannot_disturb_the_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
