// Values keep their meaning through lowering and the passes.
#include <math.h>

#include "tests/support/ir_check.h"
#include "tests/support/test.h"

static const char DATA[] = "{'s': 0.7, 'n': 2, 'v': [0.5, -1.5, 2.0], 'w': [3.0, 0.25],"
                           " 'm': [[1.0, 2.0], [-0.5, 0.3], [4.0, 1.5]], 'g': [1, 0, 1],"
                           " 'h': [2, 2, 0], 'u': [1.0, 4.0, -2.0, 0.5]}";

static const char *program_returning(Arena *arena, const char *steps) {
    return text_format(arena,
                       "object A : FinSet 3\nobject B : FinSet 2\nobject N : FinSet _\n"
                       "program p(s : Real, n : Int, v : Tensor[Real]([A]), w : Tensor[Real]([B]),"
                       " m : Tensor[Real]([A, B]), g : Tensor[Int]([A]), h : Tensor[Int]([A]),"
                       " u : Tensor[Real]([N])) : A -> B\n%s\n    return r\n",
                       steps);
}

static IrEvaluation evaluate_value(Arena *arena, const char *value) {
    const char *source = program_returning(arena, text_format(arena, "    let r = %s", value));
    return test_ir_agrees_at(arena, source, DATA, "{}");
}

#define assert_value(arena, value, ...)                                                            \
    check_value(arena, value, (const double[]){__VA_ARGS__},                                       \
                COUNT_OF(((const double[]){__VA_ARGS__})))

static void check_value(Arena *arena, const char *value, const double *wanted, size_t count) {
    IrEvaluation found = evaluate_value(arena, value);
    assert_int_equal(found.results.count, count);
    for (size_t i = 0; i < count; i++) {
        assert_close(found.results.items[i], wanted[i], 1e-14);
    }
}

static void subscripts_take_leading_axes(void **state) {
    Arena *arena = test_arena(state);
    assert_value(arena, "w[g]", 0.25, 3, 0.25);
    assert_value(arena, "m[n]", 4, 1.5);
    assert_value(arena, "m[h]", 4, 1.5, 4, 1.5, 1, 2);
    assert_value(arena, "m[h, g]", 1.5, 4, 2);
    assert_value(arena, "m[h, 1]", 1.5, 1.5, 2);
    assert_value(arena, "w[g[h]]", 0.25, 0.25, 0.25);
    assert_value(arena, "map([v * 2.0], t -> t[g])", -3, 1, -3);
    assert_value(arena, "v[g + 1]", 2, -1.5, 2);
    assert_value(arena, "v[[[0, 1], [2, 0]]]", 0.5, -1.5, 2, 0.5);
}

static void an_index_is_a_number_from_zero(void **state) {
    Arena *arena = test_arena(state);
    assert_value(arena, "factor i : A, j : B in 10 * i + j", 0, 1, 10, 11, 20, 21);
    assert_value(arena, "factor i : A in v[max(i - 1, 0)] * real(i)", 0, 0.5, -3);
    assert_value(arena, "factor j : B in v[j + 1] - v[j]", -2, 3.5);
    assert_value(arena, "factor j : B, i : A in m[i, j]", 1, -0.5, 4, 2, 0.3, 1.5);
    assert_value(arena, "factor i : N in u[length(u) - 1 - i]", 0.5, -2, 4, 1);
    assert_value(arena, "factor i : A in real(i == 1)", 0, 1, 0);
    assert_value(arena, "factor i : A in { 2 -> s, 0 -> 1.0, 1 -> v[0] }", 1, 0.5, 0.7);
}

static void reductions_remove_the_last_axis(void **state) {
    Arena *arena = test_arena(state);
    assert_value(arena, "sum(m)", 3, -0.2, 5.5);
    assert_value(arena, "prod(max(m))", 2.4);
    assert_value(arena, "min(h) + sum(g)", 2);
    assert_value(arena, "u - mean(u)", 0.125, 3.125, -2.875, -0.375);
    assert_value(arena, "logsumexp(w)", log(exp(3) + exp(0.25)));
    assert_value(arena, "factor j : B in sum(v * w[j]) / sum(w)", 3 / 3.25, 0.25 / 3.25);
}

static void lists_stack_along_a_new_first_axis(void **state) {
    Arena *arena = test_arena(state);
    assert_value(arena, "[1.0, 2.0] + w", 4, 2.25);
    assert_value(arena, "[w, [s, 1.0], m[0]]", 3, 0.25, 0.7, 1, 1, 2);
    assert_value(arena, "factor i : B in [w * real(i), w]", 0, 0, 3, 0.25, 3, 0.25, 3, 0.25);
    assert_value(arena, "[true, s > 1.0]", 1, 0);
}

static void arrays_are_joined_cut_and_multiplied(void **state) {
    Arena *arena = test_arena(state);
    assert_value(arena, "concat(w, v * 2.0, [s])", 3, 0.25, 1, -3, 4, 0.7);
    assert_value(arena, "slice(concat(m, m), 1, 2)", 2, 1, 0.3, -0.5, 1.5, 4);
    assert_value(arena, "matmul(m, w)", 3.5, -1.425, 12.375);
    assert_value(arena, "matmul(v + 1.0, m)", 13.75, 7.35);
    assert_value(arena, "matmul(m, [[0.0, 1.0], [1.0, 0.0]])", 2, 1, 0.3, -0.5, 1.5, 4);
    assert_value(arena, "cholesky([[4.0, 9.0], [2.0, 10.0]])", 2, 0, 1, 3);
    assert_value(arena, "factor j : B in cumsum(sort(v * w[j]))", -4.5, -3, 3, -0.375, -0.25, 0.25);
}

static void folds_run_in_order(void **state) {
    Arena *arena = test_arena(state);
    assert_value(arena, "fold(v, 0.0, a -> x -> 10.0 * a + x)", 37);
    assert_value(arena, "fold(m, w, a -> x -> a * x + sum(a))", 45.5, 34.6875);
    assert_value(arena, "factor j : B in fold(g, j, a -> x -> 2 * a + x + j)", 5, 20);
    assert_value(arena, "fold(m, 0.0, a -> x -> fold(x, a, b -> y -> b - y) * 2.0)", -34.2);
    assert_value(arena, "fold(g, (0, 1.0), a -> x -> (a[0] + x, a[1] * w[x] + real(a[0])))", 2,
                 1.4375);
    assert_value(arena, "fold(h, 0, a -> x -> g[a] + g[x])", 2);
}

static void lambdas_tuples_and_strings_leave_only_numbers(void **state) {
    Arena *arena = test_arena(state);
    assert_value(arena, "map(m, row -> sum(row * row))", 5, 0.34, 18.25);
    assert_value(arena, "logsumexp_over(w, x -> 2.0 * x)", log(exp(6) + exp(0.5)));
    assert_value(arena, "(s, (w * 2.0, n))", 0.7, 6, 0.5, 2);
    assert_value(arena, "fold(w, (s, 0.0), t -> x -> (t[1], x))", 3, 0.25);
    assert_value(arena, "[\"a\", \"bc\"] == \"b\" + \"c\"", 0, 1);
}

static void distributions_are_values(void **state) {
    Arena *arena = test_arena(state);
    assert_value(arena, "weight_value(log_prob(Exponential(2.0), s))", log(2) - 1.4);
    assert_value(arena, "weight_value(log_prob(Exponential(2.0), -s))", -INFINITY);
    assert_value(arena, "weight_value(log_prob(Categorical(w), n))", -INFINITY);
    assert_value(arena, "weight_value(scale_weight(0.0, log_prob(Poisson(s), -n)))", 0);
    assert_value(arena, "weight_value(log_mass(Normal(s, 1.0)))", 0);
    assert_value(arena, "weight_value(log_prob(Dirichlet([1.0, 1.0, 1.0]), softmax(v)))", log(2));
    assert_value(arena, "weight_value(log_prob(Dirichlet([1.0, 1.0]), w))", -INFINITY);
    test_ir_agrees_at(arena,
                      program_returning(arena,
                                        "    let d = Categorical(exp(v) * s)\n"
                                        "    let r = map(h, k -> weight_value(log_prob(d, k))"
                                        " - weight_value(log_prob(d, 0)))"),
                      DATA, "{}");
}

static void integer_arithmetic_is_folded_as_it_runs(void **state) {
    Arena *arena = test_arena(state);
    assert_value(arena, "[(0 - 7) / 2, (0 - 7) % 2, 7 / -2, (n + 3) - 5, 2 + n + 1, 0 - n]", -3, -1,
                 -3, 0, 5, -2);
    assert_value(arena, "[int(-2.7), int(real(n)), int(n - 1 == 1), abs(-3), min(2, -1)]", -2, 2, 1,
                 3, -1);
    assert_value(arena, "[s - -1.0, 0.0 - s, 1.0 / 3.0 * 3.0, select(1 < 2 && s > 1.0, 1.0, 0.0)]",
                 1.7, -0.7, 1, 0);
}

// The bare profile writes out each that has a definition, which the machine never reads.
static void every_real_builtin_agrees(void **state) {
    Arena *arena = test_arena(state);
    size_t tried = 0;
    for (Primitive primitive = PRIMITIVE_EXP; primitive < (int)PRIMITIVE_FIRST_INTERNAL;
         primitive++) {
        const PrimitiveInfo *info = primitive_info(primitive);
        if (!text_equal(info->signature, "R>R") || info->form == FORM_SPECIAL) {
            continue;
        }
        const char *operand =
            text_among(info->spelling, "log1mexp")  ? "-abs(m)"
            : text_among(info->spelling, "acosh")   ? "1.0 + abs(m)"
            : text_starts_with(info->spelling, "a") ? "m / 5.0"
            : text_among(info->spelling, "log log1p log2 log10 sqrt rsqrt erfinv lgamma digamma "
                                         "log_probability positive_parameter observation_weight")
                ? "abs(m) / 5.0"
                : "m * 0.5 + 1.0";
        evaluate_value(arena, text_format(arena, "%s(%s)", info->spelling, operand));
        tried++;
    }
    assert_true(tried > 50);
    evaluate_value(arena, "layer_norm(m) + layer_norm(m * s, 0.1) + rms_norm(m) + rms_norm(m, s)");
    evaluate_value(arena,
                   "pow(abs(v), s) + interval_upper(v, v + s) + real(observation_status(g))");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(subscripts_take_leading_axes),
        ARENA_TEST(an_index_is_a_number_from_zero),
        ARENA_TEST(reductions_remove_the_last_axis),
        ARENA_TEST(lists_stack_along_a_new_first_axis),
        ARENA_TEST(arrays_are_joined_cut_and_multiplied),
        ARENA_TEST(folds_run_in_order),
        ARENA_TEST(lambdas_tuples_and_strings_leave_only_numbers),
        ARENA_TEST(distributions_are_values),
        ARENA_TEST(integer_arithmetic_is_folded_as_it_runs),
        ARENA_TEST(every_real_builtin_agrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
