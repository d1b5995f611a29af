// A generated handler that says what it does needs no runtime file.
#include "machine/provider/providers.h"
#include "tests/support/compile.h"
#include "tests/support/test.h"

static const char SOURCE[] =
    "effect Pick\n"
    "  pick : Tensor[Int]([3]) -> Int\n"
    "instance choice : Pick\n"
    "instance mass : Weight[Int]\n"
    "handler tries for Pick : (Unit * Int) -> Int [implementation=foreign]\n"
    "  pick resumes omega\n"
    "handler folds for Weight[Int] : Unit -> Unit * Int "
    "[implementation=foreign]\n"
    "  add resumes 1\n"
    "define squares() : Int !{} =\n"
    "  handle choice with tries in\n"
    "    handle mass with folds in\n"
    "      let x <- perform choice.pick([2, 3, 4])\n"
    "      perform mass.add(x)\n"
    "      perform mass.add(x)\n";

static const Run *run_described(Arena *arena, const char *reduction, Diagnostics *diagnostics) {
    const QiecModule *module = test_compile(arena, SOURCE);
    VECTOR_EACH (each, &module->handlers) {
        QiecHandler *handler = (QiecHandler *)*each;
        bool searches = text_equal(handler->name, "tries");
        handler->provider = searches ? "search" : "collect";
        handler->provider_option = searches ? reduction : "mul";
    }
    json_t *data = json_object();
    const Inputs *inputs =
        inputs_bind(arena, qiec_find_entry(module, "squares"), data, diagnostics);
    Providers providers = providers_open(arena);
    const Run *run = machine_run(arena, inputs, (RunOptions){.host = &providers.host}, diagnostics);
    json_decref(data);
    return run;
}

static void a_descriptor_binds_its_kind(void **state) {
    Diagnostics diagnostics = {.arena = test_arena(state)};
    const Run *run = run_described(test_arena(state), "sum", &diagnostics);
    assert_non_null(run);
    assert_int_equal(run->value.entries->integer, 4 + 9 + 16);
}

static void a_damaged_descriptor_fails_the_run(void **state) {
    Diagnostics diagnostics = {.arena = test_arena(state)};
    assert_null(run_described(test_arena(state), NULL, &diagnostics));
    assert_contains(test_diagnostics_text(SOURCE, &diagnostics), "qiec-run-provider");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_descriptor_binds_its_kind),
        ARENA_TEST(a_damaged_descriptor_fails_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
