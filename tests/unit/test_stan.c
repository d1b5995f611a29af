// The Stan renderer's tables and limits. tests/golden/stan shows its outputs, and tests/models has
// the fixtures whose densities are checked in CmdStan.
#include "tests/support/test.h"

#include "renderers/stan/family.h"
#include "renderers/target.h"
#include "tests/support/compile.h"
#include "tests/support/render.h"

// The Stan program for these steps, or else the diagnostics.
static const char *rendered(Arena *arena, const char *size, const char *steps) {
    const char *source = text_format(arena,
                                     "object Row : FinSet %s\n"
                                     "object Value : Real 1\n"
                                     "program p : Row -> Value\n"
                                     "    sample a <- Exponential(rate=1.0)\n"
                                     "%s    return a\n",
                                     size, steps);
    Diagnostics diagnostics = {.arena = arena};
    Rendering rendering = test_try_render(&STAN_TARGET, source, &diagnostics);
    return rendering.model != NULL ? rendering.text.data
                                   : test_diagnostics_text(source, &diagnostics);
}

static void every_primitive_is_native_or_defined(void **state) {
    (void)state;
    // Lowering turns these into other things.
    const char *lowered = "JOIN SLICE MATMUL LOG_PROB LOG_MASS";
    for (int i = 0; i < PRIMITIVE_COUNT; i++) {
        const PrimitiveInfo *info = primitive_info((Primitive)i);
        if (!STAN_TARGET.profile.has_primitive((Primitive)i) && info->definition == NULL) {
            assert_contains(lowered, info->name);
        }
    }
}

static void native_calls_take_every_parameter(void **state) {
    Arena *arena = test_arena(state);
    size_t native = 0;
    for (size_t i = 0; family_at(i) != NULL; i++) {
        const StanFamily *row = stan_family(family_at(i));
        if (row == NULL) {
            continue;
        }
        native++;
        const char *patterns[] = {row->call, row->general_call, row->lower_tail, row->upper_tail};
        size_t count = family_at(i)->parameter_count + 1;
        for (size_t at = 0; at < COUNT_OF(patterns); at++) {
            for (size_t number = 1; patterns[at] != NULL && number <= 9; number++) {
                bool is_used = strstr(patterns[at], text_format(arena, "$%zu", number)) != NULL ||
                               strstr(patterns[at], text_format(arena, "%%%zu", number)) != NULL;
                assert_int_equal(is_used, number <= count);
            }
        }
    }
    assert_true(native >= 30);
}

static void only_names_that_break_a_program_are_reserved(void **state) {
    (void)state;
    const char *reserved[] = {"target", "lower", "_x",     "x__",      "x_lupdf", "NULL",
                              "errno",  "M_PI",  "size_t", "log_prob", "RNG",     "EIGEN_VERSION"};
    const char *usable[] = {"beta",  "lambda",         "sum",   "a__b",    "N",
                            "BMI",   "EDUC",           "N_OBS", "M_1",     "temp",
                            "NULL_", "EIGEN_VERSION_", "STAN",  "CV_score"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        assert_true(STAN_TARGET.profile.is_reserved(reserved[i]));
    }
    for (size_t i = 0; i < COUNT_OF(usable); i++) {
        assert_false(STAN_TARGET.profile.is_reserved(usable[i]));
    }
}

static void a_helper_is_written_only_if_it_is_called(void **state) {
    Arena *arena = test_arena(state);
    const char *definition = "int truncate_to_int(real x) {";
    assert_contains(rendered(arena, "2", "    score s = real(int(a))\n"), definition);
    assert_lacks(rendered(arena, "2", "    let n = int(x)\n    score s = a * real(n)\n"),
                 "functions");
    const char *mention = "2\n#! truncate_to_int(1)\nobject Other : FinSet _";
    const char *text =
        rendered(arena, mention, "    observe y : Other <- Normal(loc=a, scale=a)\n");
    assert_contains(text, "// truncate_to_int(1)");
    assert_lacks(text, definition);
}

static void sizes_and_integers_stop_at_32_bits(void **state) {
    Arena *arena = test_arena(state);
    const char *observe = "    observe y : Row <- Normal(loc=a, scale=1.0)\n";
    const char *largest = rendered(arena, "2147483647", observe);
    assert_contains(largest, "vector[2147483647] y;");
    assert_int_equal(strlen(largest), strlen(rendered(arena, "2", observe)) + 9);
    assert_contains(rendered(arena, "2147483648", observe),
                    "5: error[qiec:capability:axis-size:p]");

    assert_contains(rendered(arena, "2", "    score s = real(int(a) / 2147483647)\n"),
                    "%/% 2147483647");
    assert_contains(rendered(arena, "2", "    score s = real(int(a) / 2147483648)\n"),
                    "5: error[qiec:capability:integer-range:p]");
    assert_contains(rendered(arena, "2", "    score s = real(int(a) * 2147483648)\n"),
                    "* 2147483648.0");
}

// A chain of lets, and latents that are each bounded by its end.
static const char *bounded_by_a_chain(Arena *arena, size_t lets, size_t latents) {
    Buffer steps = {.arena = arena};
    buffer_add(&steps, "    let c0 = a + 1.0\n");
    for (size_t i = 1; i <= lets; i++) {
        buffer_format(&steps, "    let c%zu = sqrt(c%zu) + c%zu\n", i, i - 1, i - 1);
    }
    for (size_t i = 0; i < latents; i++) {
        buffer_format(&steps, "    sample u%zu <- Uniform(low=0.0, high=c%zu)\n", i, lets);
    }
    return rendered(arena, "2", buffer_text(&steps));
}

static void bounds_keep_the_output_linear(void **state) {
    Arena *arena = test_arena(state);
    assert_contains(bounded_by_a_chain(arena, 0, 1000), "upper=a + 1.0> u999;");
    assert_contains(bounded_by_a_chain(arena, 1000, 16), "upper=u15_upper(a)> u15;");
    const char *refusal = bounded_by_a_chain(arena, 1000, 1000);
    assert_contains(refusal, "error[qiec:capability:sample:dependent-bounds:p]");
    assert_true(strlen(refusal) < 300);
}

// A guard writes its point twice, so nested guards would double the text at each level.
static void nested_guards_keep_the_output_linear(void **state) {
    Arena *arena = test_arena(state);
    const char *value = "a";
    for (size_t i = 0; i < 40; i++) {
        value = text_format(arena, "weight_value(log_prob(Beta(a, 2.0), %s))", value);
    }
    const char *text = rendered(arena, "2", text_format(arena, "    score s = %s\n", value));
    assert_contains(text, "beta_lpdf(a | a, 2.0)");
    assert_true(strlen(text) < 10000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_primitive_is_native_or_defined),
        ARENA_TEST(native_calls_take_every_parameter),
        cmocka_unit_test(only_names_that_break_a_program_are_reserved),
        ARENA_TEST(a_helper_is_written_only_if_it_is_called),
        ARENA_TEST(sizes_and_integers_stop_at_32_bits),
        ARENA_TEST(bounds_keep_the_output_linear),
        ARENA_TEST(nested_guards_keep_the_output_linear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
