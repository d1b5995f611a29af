// Binding data to an entry: where extents come from, and what is said of data that does not fit.
#include "machine/json.h"
#include "tests/support/outcome.h"
#include "tests/support/test.h"

static const char GROUPED[] = "object Row : FinSet _\n"
                              "object Group : FinSet _\n"
                              "program p : Row -> Row\n"
                              "    sample u : Group <- Normal(loc=0.0, scale=1.0)\n"
                              "    let m = u[g]\n"
                              "    observe y : Row <- Normal(loc=m, scale=s)\n"
                              "    return u\n";

static const char TYPED[] =
    "object R : FinSet 2\n"
    "program p(n : Nat, b : Tensor[Bool]([2]), m : Tensor[Real]([2, 2])) : R -> R\n"
    "    return m\n";

// One member of the data as it was bound.
static const char *bound(Arena *arena, const char *source, const char *data, const char *name) {
    Outcome outcome = test_outcome(arena, source, data, "{}", (RunOptions){0});
    assert_string_equal(outcome.said, "");
    json_t *json = inputs_to_json(arena, outcome.inputs);
    const char *text = json_text(arena, json_object_get(json, name));
    json_decref(json);
    return text;
}

static void extents_come_from_shapes_names_and_indices(void **state) {
    Arena *arena = test_arena(state);
    const char *data = "{'g': [0, 3], 'y': [1, 2], 's': [1, 1]}";
    assert_string_equal(bound(arena, GROUPED, data, "Row"), "2");
    assert_string_equal(bound(arena, GROUPED, data, "Group"), "4");
    assert_string_equal(bound(arena, GROUPED, "{'Group': 6, 'g': [3], 'y': [1], 's': 1}", "Group"),
                        "6");
}

static void a_shared_value_fills_every_row(void **state) {
    assert_string_equal(
        bound(test_arena(state), GROUPED, "{'g': [0, 0], 'y': [1, 2], 's': 3}", "s"), "[3.0, 3.0]");
}

static void elements_take_each_of_their_spellings(void **state) {
    Arena *arena = test_arena(state);
    const char *data = "{'n': 0, 'b': [1, false], 'm': [[1, 'inf'], ['-inf', 'nan']]}";
    assert_string_equal(bound(arena, TYPED, data, "b"), "[true, false]");
    assert_string_equal(bound(arena, TYPED, data, "m"), "[[1.0, \"inf\"], [\"-inf\", \"nan\"]]");
}

static void a_misfit_is_named_with_its_position(void **state) {
    static const char *const CASES[][3] = {
        {TYPED, "{'n': 1.0, 'b': [0, 0], 'm': [[1, 2], [3, 4]]}", "`n` must be an integer"},
        {TYPED, "{'n': -1, 'b': [0, 0], 'm': [[1, 2], [3, 4]]}", "`n` must be at least 0"},
        {TYPED, "{'n': 1, 'b': [0, 2], 'm': [[1, 2], [3, 4]]}",
         "`b[1]` must be true, false, 0 or 1, but is 2"},
        {TYPED, "{'n': 1, 'b': [0, 0], 'm': [[1, 2], [3]]}",
         "`m[1]` must be an array of 2, but is an array of 1"},
        {TYPED, "{'n': 1, 'b': [0, 0], 'm': [[1, 2], [null, 4]]}", "`m[1][0]` must be a number"},
        {TYPED, "{'n': 1, 'b': [0, 0], 'm': [[1, [2]], [3, 4]]}", "`m[0][1]` must be a number"},
        {TYPED, "{'n': 1, 'b': [0, 0], 'm': 1}", "`m` must be an array of 2, but is 1"},
        {GROUPED, "{'g': [0, 0], 'y': [1], 's': 1}", "`Row` is 2 from the shape of `g`"},
        {GROUPED, "{'g': [0, 2], 'y': [1, 1], 's': 1, 'Group': 2}", "g[1]"},
        {GROUPED, "{'g': [0, -1], 'y': [1, 1], 's': 1}", "g[1]"},
        {GROUPED, "{'g': [0, 0], 'y': [1, 1], 's': [1, 0]}", "but `s[1]` is 0.0"},
        {GROUPED, "{'g': [], 'y': [], 's': 1}",
         "[qiec-run-static]: the input `g` must be Int[Row]"},
        {GROUPED, "{'g': [0], 'y': [1], 's': 1, 'Group': 0}", "at least 1, but is 0"},
        {GROUPED, "{'g': [9223372036854775807], 'y': [1], 's': 1}", "tensor-limit"},
        {GROUPED, "{'g': [0], 'Y': [1], 's': 1}",
         "6: error[qiec-run-arity]: `p` needs the input `y`"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_contains(test_failure(test_arena(state), CASES[i][0], CASES[i][1], "{}"),
                        CASES[i][2]);
    }
}

static void every_misfit_is_reported_at_once(void **state) {
    const char *said = test_failure(test_arena(state), TYPED, "{'n': -1, 'b': 0, 'm': 0}", "{}");
    assert_contains(said, "`n` must");
    assert_contains(said, "`b` must");
    assert_contains(said, "`m` must");
}

static void a_stray_member_is_a_warning(void **state) {
    Outcome outcome = test_outcome(test_arena(state), GROUPED,
                                   "{'g': [0], 'y': [1], 's': 1, 'u': [0]}", "{}", (RunOptions){0});
    assert_non_null(outcome.run);
    assert_contains(outcome.said, "warning[unused-data]: the data has `u`");
}

static void a_product_gives_the_extent_of_its_open_factor(void **state) {
    const char *source = "object A : FinSet _\nobject B : FinSet 3\nobject Cell : A * B\n"
                         "program p : B -> B\n"
                         "    observe y : Cell <- Normal(loc=0.0, scale=1.0)\n    return y\n";
    assert_string_equal(bound(test_arena(state), source, "{'y': [1, 2, 3, 4, 5, 6]}", "A"), "2");
    assert_contains(test_failure(test_arena(state), source, "{'y': [1, 2]}", "{}"),
                    "the size of `A`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(extents_come_from_shapes_names_and_indices),
        ARENA_TEST(a_shared_value_fills_every_row),
        ARENA_TEST(elements_take_each_of_their_spellings),
        ARENA_TEST(a_misfit_is_named_with_its_position),
        ARENA_TEST(every_misfit_is_reported_at_once),
        ARENA_TEST(a_stray_member_is_a_warning),
        ARENA_TEST(a_product_gives_the_extent_of_its_open_factor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
