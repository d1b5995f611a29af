// Forms of no release: each gets a warning, and just the entries that reach one are withheld.
#include "base/buffer.h"
#include "tests/support/compile.h"
#include "tests/support/marks.h"
#include "tests/support/test.h"

static const char OBJECTS[] = "object A : FinSet 2\n";

#define GRAMMAR "deduction D : A -> A\n  atoms S\n  lexicon\n    \"a\" : S = S\n"
#define RELATION "relation R [algebra=markov, states=1]\n  input A\n"
#define SCORE "relation_score s : R [operation=path_entropy]\n"
#define DEFINE(name, line) "define " name "() : Real !{} =\n  " line "\n"
#define PROGRAM(name, step) "program " name " : A -> A\n  " step "\n  return x\n"

static const QiecModule *compile(void **state, const char *source) {
    return test_compile(test_arena(state), text_format(test_arena(state), "%s%s", OBJECTS, source));
}

static const char *withheld(void **state, const char *source) {
    const QiecModule *module = compile(state, source);
    Buffer names = {.arena = test_arena(state)};
    VECTOR_EACH (entry, &module->withheld) {
        assert_null(qiec_find_entry(module, entry->name));
        buffer_format(&names, "%s%s", names.size > 0 ? " " : "", entry->name);
    }
    return buffer_text(&names);
}

// clang-format off
static void each_form_gets_a_warning(void **state) {
    EXPECT_MARKS(
        "interpret I : D -> Int # unreleased-form\n  axiom span = f\n",
        "relation R = invert(Q) # unreleased-form\n",
        "string_graph G # unreleased-form\n  variable x : A\n",
        "relation_score s : R [operation=pair_weight] # unreleased-form\n",
        "string_graph_score s : G [operation=tree_partition] # unreleased-form\n",
        "deduction D : A -> A\n  atoms E\n  rule e : |- span(0, 0, E) # unreleased-form\n",
        "deduction D : A -> A\n  atoms E\n  rule e : at(I) |- to(I, 0) # unreleased-form\n",
        ("interpret f : D -> Int # unreleased-form\n  axiom span = g\n"
         "define f() : Int !{} = # repeated-declaration\n  return 0\n"));
}

static void calls_and_draws_carry_it(void **state) {
    assert_string_equal(withheld(state, RELATION SCORE
        DEFINE("far", "near()") DEFINE("near", "s()") DEFINE("apart", "return 1.0")
        DEFINE("each", "let all <- traverse([1], i -> s())\n  return all[0]")
        PROGRAM("p", "let x <- far()") PROGRAM("q", "sample x <- p")
        PROGRAM("r", "let x <- apart()") "define both = q >> r\nexport both\n"),
        "s far near each p q");
}

static void handlers_carry_it(void **state) {
    assert_string_equal(withheld(state, SCORE
        "effect Ask\n  ask : Real\ninstance i : Ask\n"
        "handler h for Ask : Real -> Real\n  ask resumes 0 =>\n    s()\n"
        "define asks() : Real !{i} =\n  perform i.ask()\n"
        DEFINE("f", "handle i with h in\n    asks()")),
        "s f");
}

static void a_deduction_takes_what_it_generates(void **state) {
    assert_string_equal(withheld(state,
        GRAMMAR "  rule e : |- span(0, 0, S)\n"
        "family Box : Type\n  constructor Full : D__Item -> Box\n"
        "define reads() : Real !{params} =\n  perform params.get[Real](\"w\")\n"
        "define opens(box : Box) : Int !{} =\n  return 0\n"
        DEFINE("f", "let w <- D__run[1]([\"a\"])\n  return 0.0")
        PROGRAM("p", "let c = parse(D, words)\n  score x = c.goal_weight()")),
        "D__run opens f p");
}

static void a_local_of_the_same_name_does_not(void **state) {
    assert_string_equal(withheld(state, SCORE
        "effect E\n  s : Real\ninstance s : E\n"
        "define f(x : Real) : Real !{s} =\n  let s <- perform s.s()\n  return s + x\n"
        PROGRAM("p", "sample x <- Normal(loc=s, scale=1.0)")),
        "s");
}

static void no_other_program_becomes_the_default(void **state) {
    const char *programs = SCORE PROGRAM("fine", "let x = 1.0") PROGRAM("late", "let x <- s()");
    const QiecModule *module = compile(state, programs);
    Diagnostics diagnostics = {.arena = test_arena(state)};
    assert_null(qiec_find_entry(module, NULL));
    assert_false(qiec_refuse_withheld(module, "fine", &diagnostics));
    assert_true(qiec_refuse_withheld(module, NULL, &diagnostics));
    assert_contains(diagnostics.list.items[0].message, "`relation_score`, by way of `s`");

    module = compile(state, text_format(test_arena(state), "%sexport fine\nexport late\n", programs));
    assert_string_equal(qiec_find_entry(module, NULL)->name, "fine");
    assert_false(qiec_refuse_withheld(module, NULL, &diagnostics));
}
// clang-format on

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_form_gets_a_warning),
        ARENA_TEST(calls_and_draws_carry_it),
        ARENA_TEST(handlers_carry_it),
        ARENA_TEST(a_deduction_takes_what_it_generates),
        ARENA_TEST(a_local_of_the_same_name_does_not),
        ARENA_TEST(no_other_program_becomes_the_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
