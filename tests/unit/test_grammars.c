// Deductions and parsers: what is refused and where, the limits, and the record in the cache.
#include "qiec/check.h"
#include "qiec/serial.h"
#include "tests/support/compile.h"
#include "tests/support/marks.h"
#include "tests/support/test.h"

static const char OBJECTS[] = "object Word : {a, b}\n"
                              "object Pair : FinSet 2\n"
                              "object Out : Real 1\n";

#define OPEN(options) "deduction D : Word -> Word" options "\n atoms S, A, leaf\n"
#define JOIN " rule join : span(I, K, S), span(K, J, A) |- span(I, J, S)"
#define LEXICON " lexicon\n  \"a\" : S = leaf\n  \"b\" : A = leaf #[learnable]\n"
#define OPTION(option, code) OPEN(" [" option "] # " code)
#define RULE(text, code) OPEN("") " rule r : " text " # " code "\n"
#define SPAN_RULE(text, code) RULE(text, code) LEXICON
#define ENTRY(text, code) OPEN("") " binders Lam\n lexicon\n  \"a\" : " text " # " code "\n"
#define NORMALISED OPEN(" [start=S, normalize=lhs]")

static void options_and_names(void **state) {
    EXPECT_MARKS(
        OPEN(" [depth=8.0, semiring=Viterbi, max_iterations=5, tolerance=0, normalize=none]"),
        "morphism m : Pair -> Pair\n" OPEN(" [axioms=m]"),
        OPTION("semirng=Boolean", "unknown-option"), OPTION("semiring=Tropical", "option-value"),
        OPTION("depth=1.5", "option-value"), OPTION("depth=-1", "option-value"),
        OPTION("normalize=rhs", "option-value"), OPTION("start=3", "option-value"),
        OPTION("axioms=Word", "option-value"), OPTION("signature=G", "option-value"),
        OPTION("encoder=E", "option-value"), OPTION("tolerance=0.1", "tolerance-ignored"),
        OPTION("start=Z", "unknown-start"), OPEN("") " atoms var # reserved-atom\n",
        OPEN("") " binders atom # reserved-atom\n", OPEN("") OPEN(" # repeated-declaration"),
        "morphism D : Pair -> Pair\n" OPEN(" # repeated-declaration"),
        "define D__eq() : Int !{} =\n return 1\n" OPEN(" # repeated-declaration"),
        "define D__derive() : Int !{} =\n return 1\n" OPEN(" # repeated-declaration"),
        OPEN("") "export D # unknown-export\n",
        "effect Search # reserved-effect\n find : Int\n" OPEN(""),
        "instance params : Score # reserved-instance\n" OPEN("") LEXICON,
        "deduction D : Word -> Word # pattern-form\n rule r : X |- X\n");
}

static void rules(void **state) {
    EXPECT_MARKS(
        OPEN("") " rule r : X, F(X / A, S \\ X * X * A) |- X\n rule s : S |- A\n",
        RULE("F(X) |- G(Y)", "unbound-conclusion"), RULE("F(X) |- F(X, X)", "item-arity"),
        RULE("S(X) |- S", "item-arity"), RULE("A + S |- S", "pattern-form"),
        RULE("F(FinSet 2) |- S", "pattern-form"), SPAN_RULE("span(I, J) |- S", "item-arity"),
        SPAN_RULE("span(S, J, A) |- S", "item-position"),
        SPAN_RULE("span(I, J, A) |- span(I, J, I)", "item-position"),
        SPAN_RULE("span(I, J, A) |- I", "item-position"),
        OPEN("") " rule r : F(S) |- S\n rule s : span(I, J, A) |- F(I) # item-position\n" LEXICON,
        OPEN("") " rule r : span(S, A, leaf) |- S\n",
        SPAN_RULE("span(I, J, A, F) |- span(I, J, S)", "unbound-conclusion"),
        RULE("A |- S #[learned]", "unknown-option"), RULE("A |- S #[parent]", "option-value"),
        RULE("A |- S #[bounded=2]", "option-value"),
        RULE("A |- S #[bounded, bounded]", "repeated-option"),
        RULE("A |- S #[parent=q]", "rule-parent"),
        RULE("A |- S #[parent=s]", "rule-parent") " rule s : S |- A #[parent=r]\n",
        OPEN("") JOIN "\n" JOIN " # repeated-rule\n");
}

static void lexicons(void **state) {
    EXPECT_MARKS(OPEN("") " lexicon\n  \"a\" : * = Dropped(S, 1)\n  \"b\" : {S, A} = Dropped(S)\n",
                 OPEN("") " lexicon\n  \"a\" : S = Dropped(x) # unknown-atom\n",
                 ENTRY("S / B = leaf", "unknown-atom"), ENTRY("{S, B} = leaf", "unknown-atom"),
                 ENTRY("S = F(Lam(x, x), x)", "unknown-atom"),
                 ENTRY("S = Lam(F(leaf), leaf)", "pattern-form"),
                 ENTRY("S = Lam(f, f(leaf))", "pattern-form"), ENTRY("S = 1.5", "pattern-form"),
                 ENTRY("S = leaf(A, leaf)", "item-arity"),
                 ENTRY("S = leaf #[bounded]", "unknown-option"),
                 OPEN("") " atoms span\n lexicon\n  \"a\" : * = leaf # item-arity\n",
                 OPEN("") " lexicon from \"words.tsv\" # lexicon-file\n",
                 OPEN("") " lexicon from \"words.tsv\" [bounded] # unknown-option\n");
}

static void normalisation(void **state) {
    EXPECT_MARKS(OPTION("normalize=lhs", "normalize-lhs"),
                 OPTION("normalize=lhs, semiring=Counting", "normalize-lhs") LEXICON,
                 OPTION("normalize=lhs", "normalize-lhs") " binders Lam\n" LEXICON,
                 NORMALISED " rule r : span(I, J, X) |- span(I, J, S) # normalize-lhs\n" LEXICON,
                 NORMALISED JOIN " #[learnable, bounded] # normalize-lhs\n" LEXICON,
                 NORMALISED JOIN "\n rule r : A |- leaf #[parent=join] # normalize-lhs\n" LEXICON,
                 NORMALISED JOIN "\n rule r : span(I, J, A) |- S # normalize-lhs\n" LEXICON,
                 NORMALISED LEXICON "  \"a\" : S = A # normalize-lhs\n");
}

#define PROGRAM(steps) "program p : Word -> Out\n" steps " return c\n"
#define PARSE(call, code) NORMALISED JOIN "\n" LEXICON PROGRAM(" let c = " call " # " code "\n")
#define METHOD(options, step, code)                                                                \
    OPEN(options) LEXICON PROGRAM(" let c = parse(D, s)\n " step " # " code "\n")

static void programs(void **state) {
    EXPECT_MARKS(PARSE("parse(D)", "argument-count"), PARSE("parse(Word, s)", "parse-form"),
                 PARSE("1.0 + parse(D, s)", "parse-form"), PARSE("parse(D, 3)", "type-mismatch"),
                 PARSE("parse(D, [\"a\"], Pair)", "type-mismatch"),
                 PARSE("parse(D, s, Z)", "unknown-object"), PARSE("parse(D, s, 3)", "parse-form"),
                 PARSE("parse(D, s, (\"Z\", q))", "parse-groups"),
                 PARSE("parse(D, s, (\"A\", q))", "parse-groups"),
                 PARSE("parse(D, s, (\"S\", q), (\"S\", q))", "parse-groups"),
                 PARSE("parse(D, s, (\"S\", [0.2, 0.3, 0.5]))", "type-mismatch"),
                 PARSE("parse(D, s, (\"S\", [1.5, 0.5]))", "constant-out-of-range"),
                 NORMALISED JOIN "\n" LEXICON "  \"c\" : A = leaf\n" PROGRAM(
                     " let c = parse(D, s, (\"S\", q)) # parse-groups\n"),
                 NORMALISED JOIN
                 "\n" LEXICON PROGRAM(" sample q : Pair <- Normal(loc=0.0, scale=1.0)\n"
                                      " let c = parse(D, s, (\"S\", q)) # parse-groups\n"),
                 OPEN("") LEXICON PROGRAM(" let c = parse(D, s, (\"S\", q)) # parse-groups\n"),
                 OPEN("") PROGRAM(" let c = parse(D, s) # parse-form\n"),
                 METHOD("", "score z = c", "score-type"),
                 METHOD("", "score z = c.weight(s)", "chart-method"),
                 METHOD("", "score z = s.goal_weight()", "chart-method"),
                 METHOD("", "score z = c.goal_weight(1)", "argument-count"),
                 METHOD("", "let z = subst(c, c)", "builtin-host-only"),
                 METHOD(" [semiring=Boolean]", "score z = c.goal_weight()", "chart-method"));
}

static void one_error_hides_the_rest(void **state) {
    EXPECT_MARKS(RULE("F(X) |- G(Y)", "unbound-conclusion") LEXICON PROGRAM(
        " let d = parse(D, s)\n score c = d.goal_weight()\n") "define f(x : D__Item) : Bool !{} =\n"
                                                              " D__eq(x, x)\n"
                                                              "define g() : LogWeight !{params} =\n"
                                                              " D__run[1]([\"a\"])\n");
}

#define FREE "object Atoms : {S, N}\nobject Cat : FreeResiduated(Atoms)\n"
#define PARSER(settings, code) FREE "define P = parser(" settings ") # " code "\n"
#define APPLY "rules=[evaluation], terminal=Word"

static void schemas_and_parsers(void **state) {
    EXPECT_MARKS(
        "category S, N\nbundle all : [later, r]\nbundle later : [evaluation]\n"
        "rule r[X] : X / N |- X\ndefine P = ccg(rules=[all], terminal=Word)\ndefine Q = P\n"
        "export Q\nexport lambek(" APPLY ")\n" PROGRAM(" let c = parse(Q, s)\n"),
        "category S, S # repeated-declaration\n",
        "rule evaluation[X] : X |- X # repeated-declaration\n",
        "bundle b : []\nrule b[X] : X |- X # repeated-declaration\n",
        "rule r[X, X] : X |- X # repeated-name\n", "rule r[X] : X, X, X |- X # schema-form\n",
        "schema s[X : Word] : X / X -> X # schema-form\n",
        "schema s[X : Word] : box(X) -> X # schema-form\n",
        "bundle b : [evalution] # unknown-rule\n",
        "object Cat : FreeResiduated(Pair) # parser-categories\n",
        "object Cat : FreeResiduated(Word, ops=[tensor]) # option-value\n",
        "bundle b : [c]\nbundle c : [b]\n" PARSER("rules=[b], terminal=Word", "bundle-cycle"),
        "rule r[X] : T(X) |- X\n" PARSER("rules=[r], terminal=Word", "schema-unused"),
        "rule r[X, Y] : X |- Y\n" PARSER("rules=[r], terminal=Word", "schema-unused"),
        "morphism m : Pair -> Pair\n" PARSER("rules=[m], terminal=Word", "unknown-rule"),
        PARSER("rules=[], terminal=Word", "missing-option"),
        PARSER("rules=[evaluation]", "missing-option"),
        PARSER("rules=[evaluation], terminal=Pair", "option-value"),
        PARSER(APPLY ", depth=S", "option-value"), PARSER(APPLY ", start=V", "parser-categories"),
        PARSER(APPLY ", constructors=[star]", "option-value"),
        PARSER(APPLY ", categories=[S, S]", "repeated-name"),
        "object Other : FreeResiduated(Word)\n" PARSER(APPLY, "parser-categories"),
        "define P = parser(" APPLY ") # parser-categories\n",
        FREE "define h = identity(Word) >> parser(" APPLY ") # morphism-kind\n");
}

static const char *repeated(Arena *arena, const char *format, int count) {
    Buffer out = {.arena = arena};
    for (int i = 0; i < count; i++) {
        buffer_format(&out, "%s%d", format, i);
    }
    return buffer_text(&out);
}

static void limits(void **state) {
    Arena *arena = test_arena(state);
    const char *atoms = repeated(arena, ", C", 10001);
    EXPECT_MARKS(
        PARSER(APPLY ", depth=4", "inventory-limit"),
        PARSER(APPLY ", depth=9223372036854775807, constructors=[box]", "inventory-limit"),
        FREE "define P = parser(" APPLY ", depth=9223372036854775807, constructors=[unit])\n",
        text_format(arena, RULE("F(S%s) |- S", "pattern-limit"), atoms),
        text_format(arena, OPEN("") " atoms B%s\n lexicon\n  \"%s\" : * = S # lexicon-limit\n",
                    atoms, repeated(arena, "\", \"", 10001)),
        "object N : FinSet 47\nmorphism l : N -> Word\nmorphism b : N -> N * N\n"
        "define P = chart_fold(lex=l, binary=b) # chart-without-entry\n");
}

// Each bundle has the next twice, and the chain is longer than a stack would be deep.
static void bundles_cost_their_size(void **state) {
    enum { COUNT = 50000 };
    Buffer source = {.arena = test_arena(state)};
    for (int i = 0; i < COUNT; i++) {
        buffer_format(&source, "bundle b%d : [b%d, b%d]\n", i, i + 1, i + 1);
    }
    buffer_format(&source, "bundle b%d : [evaluation]\n", COUNT);
    buffer_add(&source, FREE "define P = parser(rules=[b0], terminal=Word)\n");
    EXPECT_MARKS(buffer_text(&source));
}

static void a_record_keeps_the_deduction(void **state) {
    static const char *const SOURCES[] = {
        NORMALISED JOIN
        " #[learnable]\n" LEXICON PROGRAM(" let c = parse(D, s, Pair, (\"S\", q))\n"),
        OPEN(" [semiring=Viterbi, depth=3]") " binders Lam\n"
                                             " rule r : span(I, J, X, F) |- span(I, J, X / A, F) "
                                             "#[learnable, bounded]\n"
                                             " rule s : span(I, J, X) |- X #[parent=r]\n lexicon\n "
                                             " \"a\" : S = Lam(x, F(x, 2))\n",
        OPEN(" [semiring=Boolean, start=Z]") " rule r : A |- Z(S)\n",
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(SOURCES); i++) {
        const QiecModule *module =
            test_compile(arena, text_format(arena, "%s%s", OBJECTS, SOURCES[i]));
        const QiecModule *copy = qiec_decode(arena, qiec_encode(arena, module));
        assert_non_null(copy);
        assert_true(qiec_check(arena, copy, &(Diagnostics){.arena = arena}));
        assert_contains(test_module_text(arena, module), "\ndeduction D over D__Item");
        assert_string_equal(test_module_text(arena, copy), test_module_text(arena, module));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(options_and_names),
        ARENA_TEST(rules),
        ARENA_TEST(lexicons),
        ARENA_TEST(normalisation),
        ARENA_TEST(programs),
        ARENA_TEST(one_error_hides_the_rest),
        ARENA_TEST(schemas_and_parsers),
        ARENA_TEST(limits),
        ARENA_TEST(bundles_cost_their_size),
        ARENA_TEST(a_record_keeps_the_deduction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
