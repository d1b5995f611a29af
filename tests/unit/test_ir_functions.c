// Recursive computations as functions: what they come to, and what each kind of target refuses.
#include "base/limits.h"
#include "ir/serial.h"
#include "ir/validate.h"
#include "renderers/target.h"
#include "tests/support/compile.h"
#include "tests/support/ir_check.h"
#include "tests/support/test.h"

static const char DEFINITIONS[] =
    "object A : FinSet 3\nobject N : FinSet _\n"
    "define power(x : Real, n : Int) : Real !{} =\n"
    "    if n == 0 then\n        return 1.0\n"
    "    else\n        let rest <- power(x, n - 1)\n        return x * rest\n"
    "define bezout(a : Int, b : Int) : Int * (Int * Int) !{} =\n"
    "    if b == 0 then\n        return (a, (1, 0))\n"
    "    else\n        let t <- bezout(b, a % b)\n"
    "        let s = t[1]\n        return (t[0], (s[1], s[0] - a / b * s[1]))\n"
    "define ackermann(m : Int, n : Int) : Int !{} =\n"
    "    if m == 0 then\n        return n + 1\n"
    "    else\n        if n == 0 then\n            ackermann(m - 1, 1)\n"
    "        else\n            let inner <- ackermann(m, n - 1)\n"
    "            ackermann(m - 1, inner)\n"
    "define find[k : Nat](xs : Tensor[Real]([k]), at : Int) : Real !{} =\n"
    "    if at >= length(xs) then\n        return -1.0\n"
    "    else\n        if xs[at] < 0.0 then\n            return real(at)\n"
    "        else\n            find[k](xs, at + 1)\n"
    "define swap(a : Real, b : Real, n : Int) : Real !{} =\n"
    "    if n == 0 then\n        return 0.0\n"
    "    else\n        if a > 0.0 then\n            swap(b, a, n - 1)\n"
    "        else\n            return 1.0\n"
    "define signed_power(x : Real, n : Int) : Real !{} =\n"
    "    if x > 0.0 then\n        power(x, n)\n    else\n        power(x, -n)\n";

static const char DATA[] = "{'n': 3, 'v': [0.5, 1.5, -2.0, 4.0]}";

static const char *program_with(Arena *arena, const char *definitions, const char *steps) {
    return text_format(arena,
                       "%s%sprogram p(n : Int, v : Tensor[Real]([N])) : A -> A\n"
                       "    sample u <- Normal(loc=0.0, scale=1.0)\n    %s\n    return r\n",
                       DEFINITIONS, definitions, steps);
}

static IrEvaluation evaluate(Arena *arena, const char *steps) {
    return test_ir_agrees_at(arena, program_with(arena, "", steps), DATA, "{'u': 0.5}");
}

static void calls_give_their_closed_forms(void **state) {
    Arena *arena = test_arena(state);
    assert_close(evaluate(arena, "let r <- power(u, n)").results.items[0], 0.125, 0);
    assert_close(evaluate(arena, "let r <- ackermann(n - 1, n)").results.items[0], 9, 0);
    IrEvaluation found = evaluate(arena, "let r <- bezout(80 * n, 46)");
    assert_int_equal(found.results.count, 3);
    assert_close(found.results.items[0], 2, 0);
    assert_close(240 * found.results.items[1] + 46 * found.results.items[2], 2, 0);
}

static void only_the_chosen_arm_runs(void **state) {
    Arena *arena = test_arena(state);
    assert_close(evaluate(arena, "let r <- find[N](v, n - 3)").results.items[0], 2, 0);
    assert_close(evaluate(arena, "let r <- find[N](v, n)").results.items[0], -1, 0);
    // The other arm's call would never end.
    assert_close(evaluate(arena, "let r <- signed_power(u, n)").results.items[0], 0.125, 0);
    // A subscript in an arm puts no bounds on the data.
    assert_close(evaluate(arena, "let r <- find[N](v, n + 9)").results.items[0], -1, 0);
    const char *before_the_start =
        text_format(arena,
                    "%sprogram p(n : Int, v : Tensor[Real]([N])) : A -> A\n"
                    "    let r <- find[N](v, n - 4)\n    return r\n",
                    DEFINITIONS);
    assert_int_equal(test_ir_outcome(arena, before_the_start, DATA).outcome, OUTCOME_GUARD_FAILED);
}

static IrProfile with_calls(IrCallStyle style) {
    IrProfile profile = RICH_PROFILE;
    profile.call_style = style;
    return profile;
}

static void a_function_is_kept_only_if_it_is_needed(void **state) {
    Arena *arena = test_arena(state);
    const IrModel *model = test_ir_lower(
        arena, program_with(arena, "", "let idle <- ackermann(n, n)\n    let r <- power(u, n)"));
    const IrModel *prepared = test_ir_prepare(arena, model, &RICH_PROFILE);
    assert_int_equal(prepared->functions.count, 1);
    assert_string_equal(prepared->functions.items[0].name, "qiec_power");

    IrProfile graph = with_calls(CALLS_REFUSED);
    const char *idle = program_with(arena, "", "let idle <- power(u, n)\n    let r = u");
    assert_int_equal(test_ir_prepare(arena, test_ir_lower(arena, idle), &graph)->functions.count,
                     0);
    assert_contains(test_ir_refusal(arena, program_with(arena, "", "let r <- power(u, n)"), &graph),
                    "qiec:capability:call:graph:power");
}

static void unrolling_needs_conditions_on_data_alone(void **state) {
    Arena *arena = test_arena(state);
    IrProfile unrolling = with_calls(CALLS_UNROLLED);
    test_ir_agrees_for(arena, program_with(arena, "", "let r <- power(u, n)"), DATA, &unrolling);
    // `b` reaches a condition only in the second call.
    const char *const STEERED[][2] = {{"let r <- power(2.0, int(u))", "`n`"},
                                      {"let r <- find[N](v * u, n)", "`xs`"},
                                      {"let r <- swap(1.0, u, n)", "`b`"},
                                      {"let r <- signed_power(u, n)", "whether this call is made"}};
    for (size_t i = 0; i < COUNT_OF(STEERED); i++) {
        const char *refusal =
            test_ir_refusal(arena, program_with(arena, "", STEERED[i][0]), &unrolling);
        assert_contains(refusal, "qiec:capability:call:latent-condition:p");
        assert_contains(refusal, STEERED[i][1]);
    }
}

static const char *refusal_of(Arena *arena, const char *signature, const char *base,
                              const char *step, const char *call) {
    const char *definition = text_format(
        arena, "define f%s !{} =\n    if n == 0 then\n        %s\n    else\n        %s\n",
        signature, base, step);
    const char *steps = text_format(arena, "let t <- %s\n    let r = u", call);
    return test_ir_refusal(arena, program_with(arena, definition, steps), &RICH_PROFILE);
}

static void what_no_function_can_hold_is_named(void **state) {
    Arena *arena = test_arena(state);
    assert_contains(refusal_of(arena, "(d : Sampleable[Real], n : Int) : Real", "return 1.0",
                               "f(d, n - 1)", "f(Normal(u, 1.0), n)"),
                    "qiec:capability:recursion:p");
    assert_contains(refusal_of(arena, "(n : Int) : Tensor[Real]([2]) * Int",
                               "return ([1.0, 2.0], n)", "f(n - 1)", "f(n)"),
                    "qiec:capability:function:result:p");
    assert_contains(refusal_of(arena, "[a : Type](x : a, n : Int) : Int", "return 0",
                               "f[a * a]((x, x), n - 1)", "f[Real](u, n)"),
                    "qiec:capability:function:polymorphic-recursion:p");
}

static const char *at_many_sizes(Arena *arena, int count) {
    Buffer steps = {.arena = arena};
    for (int size = 1; size <= count; size++) {
        buffer_format(&steps, "let r%d <- f[%d](n)\n    ", size, size);
    }
    buffer_add(&steps, "let r = r1");
    return program_with(
        arena,
        "define f[k : Nat](n : Int) : Int !{} =\n    if n == 0 then\n        return 0\n"
        "    else\n        f[k](n - 1)\n",
        buffer_text(&steps));
}

static void functions_have_a_limit(void **state) {
    Arena *arena = test_arena(state);
    assert_int_equal(test_ir_lower(arena, at_many_sizes(arena, LIMIT_FUNCTIONS))->functions.count,
                     LIMIT_FUNCTIONS);
    assert_contains(
        test_ir_refusal(arena, at_many_sizes(arena, LIMIT_FUNCTIONS + 1), &RICH_PROFILE),
        "qiec:capability:function:count:p");
}

static void a_stored_model_renders_alike(void **state) {
    Arena *arena = test_arena(state);
    const IrModel *model = test_ir_lower(
        arena, program_with(arena, "", "let t <- find[N](v, n)\n    let r <- power(t * u, n)"));
    const IrModel *loaded = ir_decode(arena, ir_encode(arena, model, true));
    assert_non_null(loaded);
    assert_null(ir_validate(arena, loaded));
    assert_string_equal(test_ir_text(arena, loaded), test_ir_text(arena, model));
    Diagnostics diagnostics = {.arena = arena};
    assert_string_equal(target_render(arena, &STAN_TARGET, loaded, &diagnostics).text.data,
                        target_render(arena, &STAN_TARGET, model, &diagnostics).text.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(calls_give_their_closed_forms),
        ARENA_TEST(only_the_chosen_arm_runs),
        ARENA_TEST(a_function_is_kept_only_if_it_is_needed),
        ARENA_TEST(unrolling_needs_conditions_on_data_alone),
        ARENA_TEST(what_no_function_can_hold_is_named),
        ARENA_TEST(functions_have_a_limit),
        ARENA_TEST(a_stored_model_renders_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
