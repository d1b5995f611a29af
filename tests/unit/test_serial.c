// Records, JSON and text of QIEC and the IR. A module that is read back must print as it did and
// give the same outputs, which shows that no field that matters was left out of a walk.
#include "ir/lower.h"
#include "ir/serial.h"
#include "qiec/check.h"
#include "qiec/serial.h"
#include "renderers/target.h"
#include "tests/support/compile.h"
#include "tests/support/ir_check.h"
#include "tests/support/test.h"

// It has every kind of term, value, statement and expression.
static const char KITCHEN_SINK[] =
    "#! The rows.\n"
    "object Row : FinSet _\n"
    "object Group : FinSet 3\n"
    "object Class : FinSet 2\n"
    "object Out : Real 1\n"
    "program effects[G : FinSet](spread : Real) : G -> Out\n"
    "    #! Not centred.\n"
    "    sample raw : G <- Normal(loc=0.0, scale=1.0)\n"
    "    let effect = spread * raw\n"
    "    return effect\n"
    "#! A bit of everything.\n"
    "program model(count : Nat) : Row -> Out\n"
    "    sample tau <- HalfNormal(scale=1.0)\n"
    "    sample shift <- effects[Group](tau)\n"
    "    sample share <- Dirichlet(concentration=[1.0, 2.0])\n"
    "    sample bounded <- Uniform(low=-1.0, high=tau)\n"
    "    let pair = (tau, \"a\" == \"b\")\n"
    "    let centres = factor k : Class in real(k) * pair[0] - bounded\n"
    "    let total = fold(cumsum(shift), 0.0, sum_so_far -> item -> 0.5 * sum_so_far + item)\n"
    "    let squares = map(centres, c -> c * c)\n"
    "    let mean = shift[group] + total\n"
    "    score extra = weight_value(log_prob(Normal(total, 1.0), sum(squares)))\n"
    "    score size = real(count + length(mean))\n"
    "    observe t : Row <- Normal(loc=mean, scale=tau) "
    "[weights=w, cens=status, cens_upper=top, trunc_lower=-9.0, trunc_upper=9.0]\n"
    "    observe hit : Row <- Bernoulli(logits=mean)\n"
    "    marginalize z : Class <- Categorical(probs=share) [over=Group]\n"
    "        observe y : Row <- Normal(loc=centres[z], scale=1.0) [via=group]\n"
    "    return (scale: tau, effects: shift)\n";

static const IrModel *lower(Arena *arena, const QiecModule *module) {
    Diagnostics diagnostics = {.arena = arena};
    const IrModel *model = ir_lower(arena, module->default_entry, (LowerOptions){0}, &diagnostics);
    assert_non_null(model);
    return model;
}

static const IrModel *copy_model(Arena *arena, const IrModel *model, bool with_positions) {
    Bytes record = ir_encode(arena, model, with_positions);
    const IrModel *copy = ir_decode(arena, record);
    assert_non_null(copy);
    assert_true(bytes_equal(ir_encode(arena, copy, with_positions), record));
    assert_string_equal(test_ir_text(arena, copy), test_ir_text(arena, model));
    return copy;
}

// Its family is made by a pass, and so is in no catalogue.
static bool has_path(const IrModel *model) {
    VECTOR_EACH (law, &model->laws) {
        if ((*law)->is_path) {
            return true;
        }
    }
    return false;
}

static void assert_survives(Arena *arena, const char *source) {
    const QiecModule *module = test_compile(arena, source);
    Bytes record = qiec_encode(arena, module);
    const QiecModule *copy = qiec_decode(arena, record);
    assert_non_null(copy);
    Diagnostics diagnostics = {.arena = arena};
    assert_true(qiec_check(arena, copy, &diagnostics));
    assert_true(bytes_equal(qiec_encode(arena, copy), record));
    assert_string_equal(test_module_text(arena, copy), test_module_text(arena, module));

    const IrModel *model = lower(arena, module);
    const IrModel *cached = copy_model(arena, copy_model(arena, lower(arena, copy), true), false);
    for (size_t i = 0; target_at(i) != NULL; i++) {
        Rendering direct = target_render(arena, target_at(i), model, &diagnostics);
        assert_non_null(direct.model);
        assert_true(bytes_equal(target_render(arena, target_at(i), cached, &diagnostics).text,
                                direct.text));
        if (!has_path(direct.model)) {
            copy_model(arena, direct.model, true);
        }
    }
}

static void every_kind_of_node_survives(void **state) {
    assert_survives(test_arena(state), KITCHEN_SINK);
}

static void the_examples_survive(void **state) {
    Texts paths = test_paths(test_arena(state), "examples/*.qvr");
    VECTOR_EACH (path, &paths) {
        assert_survives(test_arena(state), test_read_file(test_arena(state), *path));
    }
}

static Bytes model_record(Arena *arena, const char *source, bool with_positions) {
    return ir_encode(arena, lower(arena, test_compile(arena, source)), with_positions);
}

static void only_positions_follow_comments_and_layout(void **state) {
    Arena *arena = test_arena(state);
    Buffer edited = {.arena = arena};
    buffer_add(&edited, "# A new first line.\n\n");
    for (const char *at = KITCHEN_SINK; *at != '\0'; at++) {
        buffer_add(&edited, *at == '\n' ? " \r" : *at == ',' ? " #{ and }# " : "");
        buffer_add_character(&edited, *at);
    }
    assert_true(bytes_equal(model_record(arena, buffer_text(&edited), false),
                            model_record(arena, KITCHEN_SINK, false)));
    assert_false(bytes_equal(model_record(arena, buffer_text(&edited), true),
                             model_record(arena, KITCHEN_SINK, true)));
}

static void what_an_output_shows_changes_the_record(void **state) {
    Arena *arena = test_arena(state);
    static const char *const edits[][2] = {
        {"Not centred", "Not central"}, {"0.5", "0.6"}, {"logits", "probs "}, {"hit", "hat"}};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        char *edited = text_copy(arena, KITCHEN_SINK, strlen(KITCHEN_SINK));
        memcpy(strstr(edited, edits[i][0]), edits[i][1], strlen(edits[i][1]));
        assert_false(bytes_equal(model_record(arena, edited, false),
                                 model_record(arena, KITCHEN_SINK, false)));
    }
}

static void one_kind_of_record_is_not_read_as_the_other(void **state) {
    Arena *arena = test_arena(state);
    assert_null(qiec_decode(arena, model_record(arena, KITCHEN_SINK, true)));
    assert_null(ir_decode(arena, qiec_encode(arena, test_compile(arena, KITCHEN_SINK))));
    assert_null(ir_decode(arena, (Bytes){0}));
}

static const char SMALL[] = "object Row : FinSet 4\n"
                            "#! A mean.\n"
                            "program small : Row -> Row\n"
                            "    sample mu <- Normal(loc=0, scale=1.5)\n"
                            "    let shifted = -(mu + 1) * 2.0\n"
                            "    observe y : Row <- Normal(loc=shifted, scale=1.0)\n"
                            "    return mu\n";

static void a_module_prints_with_its_types(void **state) {
    Arena *arena = test_arena(state);
    assert_string_equal(test_module_text(arena, test_compile(arena, SMALL)),
                        "instance random : Random\n"
                        "instance score : Score\n"
                        "\n"
                        "#! A mean.\n"
                        "computation small : Real !{random, score}\n"
                        "    input y : Real[Row:4] (observation)\n"
                        "    sample mu : Real <- Normal(loc=0.0, scale=1.5) @random\n"
                        "    let shifted : Real = (-(mu + 1.0)) * 2.0\n"
                        "    observe y = y <- Normal(loc=shifted, scale=1.0) batch=[Row:4] @score\n"
                        "    return mu\n"
                        "\n"
                        "entry small\n");
}

// The node that a key of `holder` points at.
static json_t *follow(json_t *document, const char *table, json_t *holder, const char *key) {
    json_t *nodes = json_object_get(json_object_get(document, "tables"), table);
    assert_true(json_is_integer(json_object_get(holder, key)));
    return json_array_get(nodes, (size_t)json_integer_value(json_object_get(holder, key)));
}

static const char *text_of(json_t *holder, const char *key) {
    return json_string_value(json_object_get(holder, key));
}

static void json_pointers_lead_to_their_nodes(void **state) {
    Arena *arena = test_arena(state);
    const QiecModule *module = test_compile(arena, SMALL);
    json_t *model = ir_to_json(lower(arena, module));
    json_t *statement = json_array_get(json_object_get(model, "body"), 0);
    assert_string_equal(text_of(statement, "kind"), "sample");
    assert_string_equal(text_of(follow(model, "variables", statement, "variable"), "origin"),
                        "latent");
    json_decref(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_kind_of_node_survives),
        ARENA_TEST(the_examples_survive),
        ARENA_TEST(only_positions_follow_comments_and_layout),
        ARENA_TEST(what_an_output_shows_changes_the_record),
        ARENA_TEST(one_kind_of_record_is_not_read_as_the_other),
        ARENA_TEST(a_module_prints_with_its_types),
        ARENA_TEST(json_pointers_lead_to_their_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
