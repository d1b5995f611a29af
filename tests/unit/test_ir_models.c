// Whole models against the reference machine. Without arguments it takes the examples, on simulated
// data. With the paths of a source and of a case file, it takes that case's data and points.
#include "tests/support/compile.h"
#include "tests/support/ir_check.h"
#include "tests/support/test.h"

static void the_examples_agree(void **state) {
    static const char *const PATTERNS[] = {"examples/*.qvr", "tests/models/families_*.qvr",
                                           "tests/models/fused_*.qvr"};
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++) {
        Texts paths = test_paths(arena, PATTERNS[i]);
        VECTOR_EACH (path, &paths) {
            test_ir_agrees(arena, test_read_file(arena, *path), NULL);
        }
    }
}

static void the_case_agrees(void **state) {
    char *const *paths = *state;
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    json_t *facts = json_load_file(paths[1], 0, NULL);
    const QiecModule *module = test_compile(&arena, test_read_file(&arena, paths[0]));
    const QiecComputation *entry =
        qiec_find_entry(module, json_string_value(json_object_get(facts, "entry")));
    const Inputs *inputs = inputs_bind(&arena, entry, json_object_get(facts, "data"), &diagnostics);
    assert_non_null(inputs);
    const json_t *points = json_object_get(facts, "points");
    assert_true(json_array_size(points) > 0);
    for (size_t i = 0; i < json_array_size(points); i++) {
        RunOptions options = {.sites = json_object_get(json_array_get(points, i), "sites"),
                              .bounds = true};
        const Run *run = machine_run(&arena, inputs, options, &diagnostics);
        assert_non_null(run);
        IrEvaluation found = test_ir_agrees_with_run(&arena, inputs, run);
        const json_t *wanted = json_object_get(json_array_get(points, i), "log_joint");
        if (json_is_number(wanted)) {
            assert_close(found.log_joint, json_number_value(wanted), 1e-8);
        }
    }
    json_decref(facts);
    arena_free(&arena);
}

int main(int count, char **arguments) {
    const struct CMUnitTest examples[] = {ARENA_TEST(the_examples_agree)};
    const struct CMUnitTest one_case[] = {
        cmocka_unit_test_prestate(the_case_agrees, arguments + 1)};
    return count == 3 ? cmocka_run_group_tests(one_case, NULL, NULL)
                      : cmocka_run_group_tests(examples, NULL, NULL);
}
