// The text of Pyro outputs, where it differs from NumPyro's. The suites in tests/numeric run it.
#include "renderers/target.h"
#include "tests/support/render.h"
#include "tests/support/test.h"

static const char PROGRAM[] = "object A, B, C : FinSet 3\n"
                              "object Out : Real 1\n"
                              "program p(g : Tensor[Int]([A]), c : Real) : A -> Out\n"
                              "    sample s <- Exponential(rate=1.0)\n"
                              "    sample a : A <- Normal(loc=0.0, scale=1.0)\n"
                              "    sample t <- Normal(loc=0.0, scale=1.0) [iid_over=[A, B, C]]\n"
                              "    %s\n"
                              "    return v\n";

// Each case is some steps, and a part of their output.
static void assert_cases(Arena *arena, const char *const (*cases)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *source = text_format(arena, PROGRAM, cases[i][0]);
        assert_contains(test_render(arena, &PYRO_TARGET, source).text.data, cases[i][1]);
    }
}

static void numbers_become_tensors_only_where_they_must(void **state) {
    static const char *const CASES[][2] = {
        {"let v = 2.0 * a", "\"v\", 2.0 * a)"},
        {"let v = max(a, 2.0)", "torch.maximum(a, torch.tensor(2.0))"},
        {"let v = select(a > 0.0, a, 2.0)", "torch.where(a > 0.0, a, 2.0)"},
        {"let v = [1.0, 2.0]", "torch.tensor([1.0, 2.0])"},
        {"let v = [1.0, s]", "_stack([torch.tensor(1.0), s])"},
        {"let v = 1.0 - real(a > s)", "1.0 - _real(a > s)"},
        {"observe v <- Binomial(total_count=4, logits=0.5)", "dist.Binomial(_real(4), logits=0.5)"},
    };
    assert_cases(test_arena(state), CASES, COUNT_OF(CASES));
}

static void a_scalar_subscript_does_not_move_a_gather(void **state) {
    static const char *const CASES[][2] = {
        {"let v = factor j : B, i : A in t[0, j, g[i]]", "\"v\", t[0, :, g])"},
    };
    assert_cases(test_arena(state), CASES, COUNT_OF(CASES));
}

static void a_plate_is_made_once_and_has_a_name_of_its_own(void **state) {
    static const char *const CASES[][2] = {
        {"observe v : A <- Exponential(rate=s)",
         "    with a_plate:\n        v = pyro.sample(\"v\""},
        {"sample a_plate <- Exponential(rate=1.0)\n    let v = a_plate",
         "a_plate_2 = pyro.plate(\"A\", 3, dim=-1)"},
    };
    assert_cases(test_arena(state), CASES, COUNT_OF(CASES));
}

static void pyro_s_own_laws_serve_where_they_are_exact(void **state) {
    static const char *const CASES[][2] = {
        {"sample v <- Normal(loc=s, scale=2.0)", "dist.Normal(s, 2.0)"},
        {"sample v <- Normal(loc=0.0, scale=s)", " _Normal(0.0, s)"},
        {"observe v <- Bernoulli(probs=0.3)", "dist.Bernoulli(0.3), obs=_real(v)"},
        {"observe v <- Bernoulli(probs=1e-30)", " _Bernoulli(1e-30)"},
    };
    assert_cases(test_arena(state), CASES, COUNT_OF(CASES));
}

static void a_bound_that_moves_is_declared_as_far_as_it_can_go(void **state) {
    static const char *const CASES[][2] = {
        {"sample v <- Uniform(low=0.0, high=c)", "\"v\", dist.Uniform(0.0, c))"},
        {"sample v <- Uniform(low=-1.0, high=s)", "support=constraints.greater_than(-1.0))"},
        {"let h = sigmoid(s)\n    sample v <- Uniform(low=-1.0, high=h)",
         "support=constraints.interval(-1.0, 1.0))"},
    };
    assert_cases(test_arena(state), CASES, COUNT_OF(CASES));
}

#define WITH_CLASS(steps) "sample z : A <- Categorical(logits=[0.0, 1.0, 2.0])\n    " steps

static void only_entrywise_uses_of_a_class_can_be_enumerated(void **state) {
    static const char OPEN[] = "\"z\", dist.Categorical(";
    static const char HIDDEN[] = "\"z\", _Lenient(dist.Categorical(";
    static const char *const CASES[][2] = {
        {WITH_CLASS("observe v : A <- Normal(loc=a[z], scale=s)"), OPEN},
        {WITH_CLASS("let v = exp(real(z)) + a"), OPEN},
        {WITH_CLASS("let m = real(z)\n    let v = sum(m)"), HIDDEN},
        {WITH_CLASS("let v = z[g]"), HIDDEN},
        {WITH_CLASS("let v = factor i : A, j : B in t[z[i], j, 0]"), HIDDEN},
        {WITH_CLASS("let v = cumsum(real(z))"), HIDDEN},
    };
    assert_cases(test_arena(state), CASES, COUNT_OF(CASES));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(numbers_become_tensors_only_where_they_must),
        ARENA_TEST(a_scalar_subscript_does_not_move_a_gather),
        ARENA_TEST(a_plate_is_made_once_and_has_a_name_of_its_own),
        ARENA_TEST(pyro_s_own_laws_serve_where_they_are_exact),
        ARENA_TEST(a_bound_that_moves_is_declared_as_far_as_it_can_go),
        ARENA_TEST(only_entrywise_uses_of_a_class_can_be_enumerated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
