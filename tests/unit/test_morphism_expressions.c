// Morphism expressions: the trees and types that they get, what is refused, and the limits.
#include "base/limits.h"
#include "elab/core/core.h"
#include "elab/morphism/checker.h"
#include "syntax/parser.h"
#include "tests/support/compile.h"
#include "tests/support/marks.h"
#include "tests/support/test.h"

static const char OBJECTS[] = "object A : FinSet 3\n"
                              "object B, Twin : FinSet 2\n"
                              "object C : FinSet 6\n"
                              "object Same : B\n"
                              "object X : Real 2\n"
                              "object Y : Real 4\n"
                              "morphism f : A -> B [role=parameter]\n"
                              "morphism g : Same -> C [role=parameter]\n"
                              "morphism twin : Twin -> C [role=parameter]\n"
                              "morphism loop : A -> A [role=parameter]\n"
                              "morphism wide : A * B * C -> A * C [role=parameter]\n"
                              "morphism split : A -> A * A [role=parameter]\n"
                              "morphism chance : A -> B\n"
                              "morphism start : FinSet 1 -> A\n"
                              "morphism place : B -> X [role=embed]\n"
                              "morphism head : Y -> X [replicate=2] ~ Normal\n"
                              "morphism mix : Y -> Y [param_source=mlp] ~ Normal\n"
                              "morphism cell : X * Y -> Y ~ Normal\n"
                              "morphism upper : Y * X -> X ~ Normal\n";

// What the last declaration, a `define`, stands for. The source has no programs.
static const Morphism *defined(Arena *arena, const char *source) {
    Diagnostics diagnostics = {.arena = arena};
    Declarations declarations = {
        .arena = arena, .diagnostics = &diagnostics, .core = ARENA_NEW(arena, Core)};
    const char *whole = text_format(arena, "%s%s\n", OBJECTS, source);
    const Syntax *list = syntax_parse(arena, bytes_of(whole), &diagnostics).declarations;
    SYNTAX_EACH (syntax, list) {
        (syntax->kind == SYNTAX_OBJECT ? declare_objects : declare_morphism)(&declarations, syntax);
    }
    assert_string_equal(test_diagnostics_text(whole, &diagnostics), "");
    return morphism_find(&declarations, list->items[list->count - 1]->define.name->text);
}

static void sides_and_rules(void **state) {
    static const char *const CASES[][2] = {
        {"f >> g", "A -> C, product_fuzzy"},
        {"g << f", "A -> C, product_fuzzy"},
        {"chance @ g", "A * B -> B * C, markov"},
        {"identity(Same)", "B -> B, product_fuzzy"},
        {"cup(A)", "1 -> A * A, product_fuzzy"},
        {"identity(A) @ cup(A) >> cap(A) @ identity(A)", "A -> A, product_fuzzy"},
        {"f.dagger.freeze", "B -> A, product_fuzzy"},
        {"wide.trace(A)", "B * C -> C, product_fuzzy"},
        {"wide.marginalize(A, Twin)", "A * B * C -> C, product_fuzzy"},
        {"wide.curry_right", "A * B -> C * A * C, product_fuzzy"},
        {"wide.curry_left", "B * C -> A * A * C, product_fuzzy"},
        {"fan(f, loop)", "A -> B * A, product_fuzzy"},
        {"repeat(loop) >> stack(loop, 3) >> repeat(f, 1)", "A -> B, product_fuzzy"},
        {"from_data(\"k\") >> from_data(\"k\").dagger",
         "rows(\"k\") -> rows(\"k\"), product_fuzzy"},
        {"f.change_base(threshold)", "A -> B, boolean"},
        {"chance.change_base(expectation) >> g", "A -> C, product_fuzzy"},
        {"f.change_base(t) where\n  define t = softmax(B) >>> bayes_invert(start)",
         "B -> A, markov"},
        {"f >> place", "A -> X, no tensor"},
        {"fan(f, loop >> f >> place, f)", "A -> B * X * B, no tensor"},
        {"stack(fan(head) >> mix, 2)", "Y -> Y, no tensor"},
        {"place @ place >> mix", "B * B -> Y, no tensor"},
        {"place >> scan(cell, outputs=all) >> scan(upper)", "B -> X, no tensor"},
        {"chart_fold(lex=f, binary=split, unary=loop, start=2)", "B -> 1, no tensor"},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Morphism *found = defined(arena, text_format(arena, "define h = %s", CASES[i][0]));
        assert_string_equal(text_format(arena, "%s, %s",
                                        arrow_text(arena, found->domain, found->codomain),
                                        found->rule != NULL ? found->rule->name : "no tensor"),
                            CASES[i][1]);
    }
}

static void the_tree_keeps_what_a_draw_needs(void **state) {
    Arena *arena = test_arena(state);
    const Morphism *chain = defined(arena, "define h = mix << fan(head)");
    const Morphism *fan = chain->parts.items[0];
    assert_string_equal(fan->parts.items[1]->name, "head_1");
    const Network *network = chain->parts.items[1]->declared->network;
    assert_int_equal(network->source, SOURCE_MLP);
    assert_int_equal(network->hidden.count, 2);
    assert_int_equal(network->hidden.items[1], 64);
    assert_int_equal(defined(arena, "define h = place")->declared->network->source, SOURCE_TABLE);

    const Morphism *scan = defined(arena, "define h = scan(cell, init=first, reverse=true)");
    assert_string_equal(scan->scan.init->text, "first");
    assert_true(scan->scan.is_reversed && !scan->gives_sequence);
    assert_true(defined(arena, "define h = scan(cell, outputs=all) >> mix")->gives_sequence);
    assert_int_equal(defined(arena, "define h = stack(mix >> mix, 5)")->size, 16);
}

#define DEFINE(value, code) "define h = " value " # " code "\n"
#define PROGRAM(header) "program " header "\n  sample z <- Normal(loc=0.0, scale=1.0)\n  return z\n"

// clang-format off
static void programs_and_exports(void **state) {
    EXPECT_MARKS(
        "export f\nexport f >> g\nexport head_0\nexport later\ndefine later = loop.dagger\n",
        "define h = first >> g where\n  define first = inner where\n    define inner = f\nexport inner\n",
        PROGRAM("p(x, h) : X * Y -> Y") "define h = place >> scan(p)\nexport p >> mix\n",
        PROGRAM("p[G : FinSet](s : Real) : G -> B") "define h = loop >> p[A](s) >> g\n",
        "morphism threshold : A -> A [role=parameter]\ndefine h = threshold.change_base(threshold)\n",

        PROGRAM("p[G : FinSet] : G -> B") DEFINE("p", "argument-count"),
        PROGRAM("p[G : FinSet] : G -> B") DEFINE("p[X]()", "static-argument"),
        PROGRAM("p(s : Real) : A -> B") DEFINE("p(s, t)", "argument-count"),
        PROGRAM("p : A -> B") DEFINE("p.dagger", "morphism-kind"),
        PROGRAM("p : A -> B") "define p = f # repeated-declaration\n",
        "export f >> f # sides-do-not-compose\n",
        "define t = threshold\nexport t # morphism-kind\n");
}

static void what_does_not_compose(void **state) {
    EXPECT_MARKS(
        DEFINE("f >> twin", "sides-do-not-compose") "define i = h >> h\nexport h\n",
        DEFINE("f << g", "sides-do-not-compose"),
        DEFINE("place >> mix", "sides-do-not-compose"),
        DEFINE("f @ loop >> g", "sides-do-not-compose"),
        DEFINE("fan(f, g)", "sides-do-not-compose"),
        DEFINE("repeat(f)", "sides-do-not-compose"),
        DEFINE("stack(head_0, 2)", "sides-do-not-compose"),
        DEFINE("from_data(\"k\") >> g", "sides-do-not-compose"),
        DEFINE("chance >> g", "rules-differ"),
        "composition real\n" DEFINE("f >> identity(B)", "rules-differ"),
        DEFINE("stack(loop, 0)", "repeat-count"),
        DEFINE("scan(mix)", "scan-cell"),
        DEFINE("scan(cell >> head_0)", "scan-cell"),
        DEFINE("fan(scan(cell), scan(cell, outputs=all))", "fan-sequences"),
        DEFINE("lop", "unknown-morphism"),
        DEFINE("h", "unknown-morphism"),
        DEFINE("A", "morphism-kind"),
        DEFINE("f(g)", "morphism-kind"),
        DEFINE("head >> cell", "morphism-kind"),
        DEFINE("identity(X)", "morphism-side"),
        DEFINE("identity(D)", "unknown-object"));
}

static void methods_and_charts_that_fail(void **state) {
    EXPECT_MARKS(
        "composition material_impl\n" DEFINE("cup(A)", "algebra-wanted"),
        "composition material_impl\n" DEFINE("f.dagger", "algebra-wanted"),
        DEFINE("mix.freeze", "morphism-kind"),
        DEFINE("wide.trace(C)", "method-sides"),
        DEFINE("wide.marginalize(B)", "method-sides"),
        DEFINE("wide.marginalize(A, C)", "method-sides"),
        DEFINE("f.curry_left", "method-sides"),
        DEFINE("f.change_base(softmax(C))", "method-sides"),
        DEFINE("f.change_base(expectation)", "rules-differ"),
        DEFINE("threshold >>> log_prob", "rules-differ"),
        DEFINE("f.change_base(treshold)", "unknown-transformation"),
        DEFINE("f.change_base(softmax)", "argument-count"),
        DEFINE("f.change_base(g)", "morphism-kind"),
        DEFINE("f >> threshold", "morphism-kind"),
        DEFINE("threshold >>> f.dagger", "morphism-kind"),
        DEFINE("chance.change_base(bayes_invert(f))", "morphism-size"),
        DEFINE("chart_fold(lex=f)", "missing-option"),
        DEFINE("chart_fold(lex=1, binary=split)", "option-value"),
        DEFINE("chart_fold(lex=f, binary=split, start=3)", "option-value"),
        DEFINE("chart_fold(lex=f, binary=split, start=S)", "option-ignored"),
        DEFINE("chart_fold(lex=f, binary=split.dagger)", "chart-sides"),
        DEFINE("chart_fold(lex=f, binary=split, unary=f)", "chart-sides"),
        DEFINE("f >> chart_fold(lex=f, binary=split)", "morphism-kind"));
}
// clang-format on

// `d0` is `first`, and each later name joins the one before to itself.
static const char *doubled(Arena *arena, const char *first, const char *joint, int count) {
    Buffer source = {.arena = arena};
    buffer_format(&source, "define d0 = %s", first);
    for (int i = 1; i <= count; i++) {
        buffer_format(&source, "\ndefine d%d = d%d %s d%d", i, i - 1, joint, i - 1);
    }
    return buffer_text(&source);
}

static void expect_one_error(Arena *arena, const char *source, const char *code) {
    Diagnostics diagnostics = {.arena = arena};
    test_try_compile(arena, text_format(arena, "%s%s\n", OBJECTS, source), &diagnostics);
    assert_int_equal(diagnostics.list.count, 1);
    assert_string_equal(diagnostics.list.items[0].code, code);
}

static void doubling_is_shared_or_refused(void **state) {
    Arena *arena = test_arena(state);
    const Morphism *last = defined(arena, doubled(arena, "loop", ">>", LIMIT_EXPRESSION_DEPTH - 1));
    assert_ptr_equal(last->parts.items[0], last->parts.items[1]);
    assert_true(last->size == SIZE_MAX);
    assert_true(defined(arena, "define h = repeat(stack(loop, 9000000000000000000), 3)")->size ==
                SIZE_MAX);
    expect_one_error(arena, doubled(arena, "loop", ">>", 3 * LIMIT_EXPRESSION_DEPTH),
                     "expression-too-deep");
    expect_one_error(arena, doubled(arena, "loop", "@", 100), "product-limit");
    expect_one_error(arena, doubled(arena, "l2_normalize(A)", ">>>", 100), "transformation-limit");
}

static void the_longest_chain_checks(void **state) {
    Arena *arena = test_arena(state);
    Buffer source = {.arena = arena};
    buffer_add(&source, "define h = loop");
    for (int i = 1; i < LIMIT_EXPRESSION_DEPTH; i++) {
        buffer_add(&source, i < LIMIT_EXPRESSION_DEPTH / 2 ? ".dagger" : " >> loop");
    }
    assert_int_equal(defined(arena, buffer_text(&source))->height, LIMIT_EXPRESSION_DEPTH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(sides_and_rules),
        ARENA_TEST(the_tree_keeps_what_a_draw_needs),
        ARENA_TEST(programs_and_exports),
        ARENA_TEST(what_does_not_compose),
        ARENA_TEST(methods_and_charts_that_fail),
        ARENA_TEST(doubling_is_shared_or_refused),
        ARENA_TEST(the_longest_chain_checks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
