// What lowering makes of a program's interface and calls, what it refuses, and how it scales.
#include "base/limits.h"
#include "tests/support/compile.h"
#include "tests/support/ir_check.h"
#include "tests/support/test.h"

#define OBJECTS "object Row : FinSet 3\nobject Group : FinSet 2\nobject Open : FinSet _\n"

static const char *lowered_text(Arena *arena, const char *source) {
    return test_ir_text(arena, test_ir_lower(arena, source));
}

static void inputs_are_grouped_by_role_and_bounded_by_their_uses(void **state) {
    const char *source = OBJECTS "program p(n : Nat, t : Tensor[Real]([Group]),"
                                 " i : Tensor[Int]([Row])) : Row -> Row\n"
                                 "    let m = t[i - 1] + x\n"
                                 "    observe y : Row <- Gamma(concentration=m, rate=r)\n"
                                 "    marginalize z <- Bernoulli(probs=q) [over=Group]\n"
                                 "        observe c : Row <- Categorical(probs=[1.0, 2.0, 4.0])"
                                 " [via=g]\n"
                                 "    return m\n";
    Arena *arena = test_arena(state);
    assert_contains(lowered_text(arena, source),
                    "    input n : Int from 0 (scalar)\n"
                    "    input t : Real[Group:2] (data)\n"
                    "    input i : Int[Row:3] from 1 to 2 (data)\n"
                    "    input g : Int[Row:3] from 0 to 1 (index_map)\n"
                    "    input y : Real[Row:3] from 0.0 (observation)\n"
                    "    input c : Int[Row:3] from 0 to 2 (observation)\n"
                    "    input x : Real[Row:3] (data)\n"
                    "    input r : Real[Row:3] from 0.0 (data, shareable)\n"
                    "    input q : Real[Group:2] from 0.0 to 1.0 (data, shareable)\n");
}

static const char *reading(Arena *arena, const char *value) {
    return text_format(arena,
                       OBJECTS "program p(t : Tensor[Real]([Row]), u : Tensor[Real]([Open]),"
                               " g : Tensor[Int]([Group]), n : Int) : Row -> Row\n"
                               "    let r = %s\n    return r\n",
                       value);
}

static void only_subscripts_that_may_be_out_of_range_are_unproven(void **state) {
    static const char *const PROVEN[] = {"t[g]",
                                         "t[n]",
                                         "u[g]",
                                         "u[0]",
                                         "t[g] + t[g + 1]",
                                         "factor i : Group in t[2 * i]",
                                         "factor i : Open in u[max(i - 1, 0)]",
                                         "factor i : Open in t[i % 3]",
                                         "factor i : Row in u[min(i, length(u) - 1)]",
                                         "t[select(n > 0, 2, 0)]",
                                         "t[int(n > 0)]",
                                         "t[[0, 2]]",
                                         "factor i : Row in t[abs(i - 2) / 2]"};
    static const char *const UNPROVEN[] = {"t[g[0]]",
                                           "u[1]",
                                           "t[2 * n]",
                                           "factor i : Row in t[i + 1]",
                                           "factor i : Row in t[i - 1]",
                                           "factor i : Open in t[i]",
                                           "factor i : Row in u[i]",
                                           "t[int(t[0])]",
                                           "t[(n * n) % 3]",
                                           "factor i : Open in u[max(i, 1)]",
                                           "t[fold(g, 0, a -> x -> a + 1)]"};
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(PROVEN); i++) {
        assert_null(strchr(lowered_text(arena, reading(arena, PROVEN[i])), '?'));
    }
    for (size_t i = 0; i < COUNT_OF(UNPROVEN); i++) {
        assert_contains(lowered_text(arena, reading(arena, UNPROVEN[i])), "?[");
    }
}

static void a_position_out_of_range_never_gives_a_number(void **state) {
    Arena *arena = test_arena(state);
    const char *data = "{'t': [1, 2, 3], 'u': [1, 2], 'g': [2, -1], 'n': 2}";
    assert_int_equal(test_ir_outcome(arena, reading(arena, "t[g]"), data).outcome,
                     OUTCOME_DATA_REFUSED);
    assert_int_equal(test_ir_outcome(arena, reading(arena, "t[n] + u[n]"), data).outcome,
                     OUTCOME_DATA_REFUSED);
    assert_int_equal(test_ir_outcome(arena, reading(arena, "t[g[1]]"), data).outcome,
                     OUTCOME_GUARD_FAILED);
    // Only the entry that is read need be in range.
    assert_close(test_ir_agrees_at(arena, reading(arena, "t[g[0]]"), data, "{}").results.items[0],
                 3, 0);
}

static void an_open_extent_says_where_it_comes_from(void **state) {
    Arena *arena = test_arena(state);
    const char *source = OBJECTS "program p : Row -> Row\n"
                                 "    sample a : Open <- Normal(loc=0.0, scale=1.0)\n"
                                 "    let m = a[g] + t[g, h]\n"
                                 "    observe y : Row <- Normal(loc=m, scale=1.0)\n"
                                 "    return m\n";
    const char *text = lowered_text(arena, source);
    assert_contains(text, "extent Open = 1 + the largest of g\n");
    assert_contains(text, "extent t_extent1 = axis 1 of t\n");
    assert_contains(text, "input g : Int[Row:3] from 0 to min(Open - 1, t_extent0 - 1)");
    test_ir_agrees(arena, source,
                   "{'g': [0, 2, 1], 'h': [0, 0, 0], 't': [[1], [2], [3], [4]], "
                   "'y': [1, 2, 3]}");
}

#define CALLS                                                                                      \
    OBJECTS "program noise[K : FinSet](spread : Real, base : Tensor[Real]([K])) : K -> K\n"        \
            "    sample s : K <- Normal(loc=base, scale=spread)\n"                                 \
            "    score pull = 0.0 - sum(square(s))\n"                                              \
            "    let shifted = s - mean(base)\n"                                                   \
            "    return shifted\n"                                                                 \
            "program pair(v : Tensor[Real]([Row])) : Row -> Row\n"                                 \
            "    sample s <- Exponential(rate=1.0)\n"                                              \
            "    observe y : Row <- Normal(loc=v, scale=s)\n"                                      \
            "    let top = max(v)\n"                                                               \
            "    return (s, top)\n"                                                                \
            "program p(x : Tensor[Real]([Row])) : Row -> Row\n"                                    \
            "    sample theta <- noise[Row](2.0, x)\n"                                             \
            "    let first <- pair(theta)\n"                                                       \
            "    let second <- pair(theta * first[0])\n"                                           \
            "    return (early: first, last: second)\n"

static void a_site_that_is_reached_twice_is_numbered(void **state) {
    Arena *arena = test_arena(state);
    const char *const wanted[][2] = {{"theta$s", "theta$s"}, {"theta$pull", NULL},
                                     {"s", "s@0"},           {"y", NULL},
                                     {"s@1", "s@1"},         {"y@1", NULL}};
    size_t count = 0;
    const IrModel *model = test_ir_lower(arena, CALLS);
    VECTOR_EACH (statement, &model->body) {
        if (statement->label != NULL && count++ < COUNT_OF(wanted)) {
            assert_string_equal(statement->label, wanted[count - 1][0]);
            assert_true(text_equal(statement->address, wanted[count - 1][1]));
        }
    }
    assert_int_equal(count, COUNT_OF(wanted));
    assert_contains(test_ir_text(arena, model), "    return last_0: second_0\n");
    test_ir_agrees(arena, CALLS, NULL);
}

static void a_callee_takes_its_extents_from_each_call(void **state) {
    test_ir_agrees(test_arena(state),
                   OBJECTS
                   "program inner[K : FinSet](v : Tensor[Real]([K])) : K -> K\n"
                   "    sample s : K <- Normal(loc=v, scale=1.0)\n"
                   "    let t = factor k : K in s[k] * real(k + length(v))\n"
                   "    return t\n"
                   "program middle[J : FinSet](v : Tensor[Real]([J])) : J -> J\n"
                   "    let a <- inner(v)\n"
                   "    let b <- inner([sum(a), 1.0])\n"
                   "    let c = a * b[1]\n"
                   "    return c\n"
                   "program p(x : Tensor[Real]([Row]), u : Tensor[Real]([Open])) : Row -> Row\n"
                   "    let d <- middle(x)\n"
                   "    let e <- middle(u)\n"
                   "    return (d, e)\n",
                   "{'x': [1, 2, 3], 'u': [1, 2, 3, 4, 5]}");
}

static void doc_comments_are_kept(void **state) {
    assert_contains(lowered_text(test_arena(state), OBJECTS "#! The model.\n"
                                                            "program p : Row -> Row\n"
                                                            "    let a = 1.0\n"
                                                            "    return a\n"),
                    "# The model.\nmodel p\n");
}

static void saved_lets_survive_the_passes(void **state) {
    Arena *arena = test_arena(state);
    const char *source = OBJECTS "program p : Row -> Row\n"
                                 "    sample a <- Normal(loc=0.0, scale=1.0)\n"
                                 "    let double = 2.0 * a\n    let triple = 3.0 * a\n"
                                 "    return a\n";
    const QiecComputation *entry = test_compile(arena, source)->default_entry;
    Diagnostics diagnostics = {.arena = arena};
    const char *const names[] = {"double", "a", "double", "tripel"};
    const IrModel *model =
        ir_lower(arena, entry, (LowerOptions){names, .save_count = 3}, &diagnostics);
    assert_int_equal(model->saved.count, 1);
    const char *text = test_ir_text(arena, test_ir_prepare(arena, model, &RICH_PROFILE));
    assert_contains(text, "let double : Real = 2.0 * a\n    save double\n");
    assert_lacks(text, "triple");

    assert_null(ir_lower(arena, entry, (LowerOptions){names, .save_count = 4}, &diagnostics));
    assert_contains(test_diagnostics_text(source, &diagnostics), "[unknown-save]");
    assert_contains(test_diagnostics_text(source, &diagnostics), "did you mean `triple`?");
}

static void what_no_target_can_hold_is_refused(void **state) {
    static const char *const REFUSED[][2] = {
        {"Normal(0.0, 1.0)", "5: error[qiec:capability:non-numeric-result:p]"},
        {"\"text\"", "5: error[qiec:capability:non-numeric-result:p]"},
        {"[\"a\", \"b\"] + \"c\" == \"ac\"", "5: error[qiec:capability:string:p]"},
        {"fold(g, (t, 0), a -> x -> a)", "5: error[qiec:capability:fold-state:p]"},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++) {
        assert_contains(test_ir_refusal(arena, reading(arena, REFUSED[i][0]), &RICH_PROFILE),
                        REFUSED[i][1]);
    }
}

// No program can declare one, but the core allows it.
static void a_string_input_is_refused(void **state) {
    Arena *arena = test_arena(state);
    const QiecComputation *entry = test_compile(arena, reading(arena, "0"))->default_entry;
    ((QiecVariable *)entry->parameters.items[0].variable)->type = qiec_scalar_type(ELEMENT_STRING);
    Diagnostics diagnostics = {.arena = arena};
    assert_null(ir_lower(arena, entry, (LowerOptions){0}, &diagnostics));
    assert_string_equal(diagnostics.list.items[0].code, "qiec:capability:non-numeric-input:p");
}

// Each program calls the one before it, once or twice.
static const char *tower(Arena *arena, size_t height, bool twice) {
    Buffer source = {.arena = arena};
    buffer_add(&source, OBJECTS "program p0(x : Real) : Row -> Row\n    return x\n");
    for (size_t i = 1; i <= height; i++) {
        buffer_format(&source, "program p%zu(x : Real) : Row -> Row\n    let a <- p%zu(x)\n", i,
                      i - 1);
        buffer_add(&source, twice
                                ? text_format(arena, "    let b <- p%zu(a)\n    return b\n", i - 1)
                                : "    return a\n");
    }
    return buffer_text(&source);
}

static void inlining_has_a_budget(void **state) {
    Arena *arena = test_arena(state);
    test_ir_agrees(arena, tower(arena, 6, true), "{'x': 1}");
    assert_contains(test_ir_refusal(arena, tower(arena, 80, true), &RICH_PROFILE),
                    "[call-size-limit]");
    test_ir_agrees(arena, tower(arena, 2 * (size_t)LIMIT_NESTING, false), "{'x': 1}");
}

// `piece` is repeated, with # standing for its number from 1 and ^ for the one before.
static const char *repeated(Arena *arena, const char *before, const char *piece, size_t count,
                            const char *after) {
    Buffer source = {.arena = arena};
    buffer_format(&source,
                  OBJECTS "program p(g : Tensor[Int]([Row])) : Row -> Row\n"
                          "    sample x0 <- Normal(loc=0.0, scale=1.0)\n%s",
                  before);
    for (size_t i = 1; i <= count; i++) {
        for (const char *at = piece; *at != '\0'; at++) {
            if (*at == '#' || *at == '^') {
                buffer_add_integer(&source, (int64_t)i - (*at == '^'));
            } else {
                buffer_add_character(&source, *at);
            }
        }
    }
    buffer_format(&source, "%s    return x0\n", after);
    return buffer_text(&source);
}

static size_t prepared_size(Arena *arena, const char *source) {
    IrProfile profile = BARE_PROFILE;
    profile.index_base = 1;
    return strlen(
        test_ir_text(arena, test_ir_prepare(arena, test_ir_lower(arena, source), &profile)));
}

static void a_model_grows_as_its_source_does(void **state) {
    static const struct {
        const char *before, *piece, *after;
        size_t count;
    } SOURCES[] = {
        {"", "    sample x# <- Normal(loc=x^, scale=1.0)\n", "", 10000},
        {"", "    let x# = x^ * x^\n    score s# = x#\n", "", 5000},
        {"    score s = x0", " + #.5 * x0", "\n", 1000},
        {"    marginalize z <- Bernoulli(probs=0.5)\n", "        score s# = real(z) * #.0\n", "",
         5000},
        {"    let f = v -> silu(v * v)\n    let y0 = x0\n", "    score y# = f(f(f(y^)))\n", "",
         1000},
        {"", "    score s# = sum(t#[g])\n", "", 1000},
        {"    let g0 = g\n", "    let g# = g^[g^]\n    score s# = real(sum(g#))\n", "", 1000},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(SOURCES); i++) {
        ArenaMark mark = arena_mark(arena);
        size_t sizes[2];
        for (size_t j = 0; j < 2; j++) {
            sizes[j] = prepared_size(arena, repeated(arena, SOURCES[i].before, SOURCES[i].piece,
                                                     SOURCES[i].count / (j == 0 ? 10 : 1),
                                                     SOURCES[i].after));
        }
        assert_in_range(sizes[1], 5 * sizes[0], 12 * sizes[0]);
        arena_rewind(arena, mark);
    }
}

static void nested_uses_of_one_value_do_not_multiply(void **state) {
    Arena *arena = test_arena(state);
    const char *value = "g";
    for (int depth = 0; depth < 30; depth++) {
        value = text_format(arena, "sum(map(g[%s], e -> [e, e * e]))", value);
    }
    const char *source = reading(arena, value);
    assert_true(prepared_size(arena, source) < 20 * strlen(source));
}

static void nothing_depends_on_the_size_of_an_axis(void **state) {
    Arena *arena = test_arena(state);
    const char *source = "program p : Row -> Row\n"
                         "    sample w <- Dirichlet(concentration=1.0) [over=Row]\n"
                         "    let t = cumsum(factor n : Row in real(n))\n"
                         "    marginalize z <- Categorical(probs=w) [over=Row]\n"
                         "        observe y : Row <- Poisson(rate=t[z]) [via=g]\n"
                         "    score s = fold(t, 0.0, a -> x -> a - x)\n"
                         "    return w\n";
    size_t small = prepared_size(arena, text_format(arena, "object Row : FinSet 10\n%s", source));
    size_t large =
        prepared_size(arena, text_format(arena, "object Row : FinSet 1000000000\n%s", source));
    // Only the digits of the extent are more.
    assert_in_range(large, small, small + small / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(inputs_are_grouped_by_role_and_bounded_by_their_uses),
        ARENA_TEST(only_subscripts_that_may_be_out_of_range_are_unproven),
        ARENA_TEST(a_position_out_of_range_never_gives_a_number),
        ARENA_TEST(an_open_extent_says_where_it_comes_from),
        ARENA_TEST(a_site_that_is_reached_twice_is_numbered),
        ARENA_TEST(a_callee_takes_its_extents_from_each_call),
        ARENA_TEST(doc_comments_are_kept),
        ARENA_TEST(saved_lets_survive_the_passes),
        ARENA_TEST(what_no_target_can_hold_is_refused),
        ARENA_TEST(a_string_input_is_refused),
        ARENA_TEST(inlining_has_a_budget),
        ARENA_TEST(a_model_grows_as_its_source_does),
        ARENA_TEST(nested_uses_of_one_value_do_not_multiply),
        ARENA_TEST(nothing_depends_on_the_size_of_an_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
