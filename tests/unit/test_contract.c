// What later commands read from contracts and changes as data.
#include "migrate/diff/diff.h"
#include "migrate/schema/contract.h"
#include "qvrbuild/pipeline.h"
#include "tests/support/test.h"

static const char MODEL[] = "object %s : {Low, High}\n"
                            "object Row : FinSet _\n"
                            "program model : Row -> Row\n"
                            "    sample %s : %s <- Gamma(concentration=%s, rate=1.0)\n"
                            "    let mean = %s[%s]\n"
                            "    observe y : Row <- Poisson(rate=mean)\n"
                            "    return mean\n";

static Compilation *compile(Arena *arena, const char *axis, const char *site, const char *shape,
                            const char *input) {
    const char *source = text_format(arena, MODEL, axis, site, axis, shape, site, input);
    Compilation *work = ARENA_MAKE(arena, Compilation, .source = bytes_of(source));
    assert_true(pipeline_run(arena, work, STAGE_IR, &(Diagnostics){.arena = arena}));
    return work;
}

static Version version_of(const Compilation *work) {
    return (Version){&work->syntax, .module = work->module};
}

static void a_contract_has_axes_levels_and_supports(void **state) {
    Arena *arena = test_arena(state);
    const Compilation *work = compile(arena, "Dose", "rate", "2.0", "arm");
    Contract contract = contract_of(arena, work->entry, work->model, NULL);
    assert_int_equal(contract.inputs.count, 2);
    assert_string_equal(contract.inputs.items[0].name, "y");
    assert_string_equal(support_text(arena, &contract.inputs.items[0].support),
                        "the integers in [0, inf)");
    assert_string_equal(support_text(arena, &contract.inputs.items[1].support),
                        "the integers in [0, 1]");
    assert_int_equal(contract.sites.count, 1);
    const QiecAxis *axis = contract.sites.items[0].type->shape.items[0];
    assert_string_equal(axis->name, "Dose");
    assert_string_equal(axis->levels.items[1], "High");
    assert_string_equal(contract.results.items[0].name, "mean");
    assert_string_equal(digest_text(arena, contract.fingerprint.whole), work->model->fingerprint);
}

// Draws are stored with it, so a change here makes every user's look out of date.
static void a_fingerprint_is_the_same_in_every_build(void **state) {
    const Compilation *work = compile(test_arena(state), "Dose", "rate", "2.0", "arm");
    assert_string_equal(work->model->fingerprint, "513cdcea1057455b188534369063432a");
}

static const char *renames_of(Arena *arena, const Compilation *old, const Compilation *new) {
    static const char *const KINDS[] = {"", "entry", "input", "site", "axis"};
    Buffer text = {.arena = arena};
    Changes changes = diff_versions(arena, version_of(old), version_of(new));
    VECTOR_EACH (change, &changes) {
        if (change->rename != RENAME_NONE) {
            buffer_format(&text, "%s %s %s %s; ", KINDS[change->rename], change->old_value,
                          change->is_exact ? "=" : "~", change->new_value);
        }
    }
    return buffer_text(&text);
}

static void a_rename_is_exact_only_if_nothing_else_changed(void **state) {
    Arena *arena = test_arena(state);
    const Compilation *old = compile(arena, "Dose", "rate", "2.0", "arm");
    assert_string_equal(renames_of(arena, old, compile(arena, "Level", "pace", "2.0", "group")),
                        "input arm = group; site rate = pace; axis Dose = Level; ");
    assert_string_equal(renames_of(arena, old, compile(arena, "Dose", "pace", "3.0", "group")),
                        "input arm ~ group; site rate ~ pace; ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_contract_has_axes_levels_and_supports),
        ARENA_TEST(a_fingerprint_is_the_same_in_every_build),
        ARENA_TEST(a_rename_is_exact_only_if_nothing_else_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
