// Each change of the language up to 0.11, as the exact text that it gives.
#include "base/buffer.h"
#include "base/limits.h"
#include "tests/support/early.h"
#include "tests/support/test.h"

typedef struct {
    const char *before;
    const char *after; // NULL if the file is held back
    const char *said;  // NULL for nothing
} Row;

static void assert_rows(Arena *arena, const char *from, const char *to, const Row *rows,
                        size_t count) {
    size_t failures = 0;
    for (const Row *row = rows; row < rows + count; row++) {
        Migrated result = test_migrate(arena, row->before, from, to);
        if (!text_equal(result.text, row->after) ||
            !text_equal(result.said, row->said != NULL ? row->said : "")) {
            print_error("%s\n-- became --\n%s\n-- with --\n%s\n", row->before,
                        result.text != NULL ? result.text : "(nothing)", result.said);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

#define ROWS(from, to, ...)                                                                        \
    assert_rows(test_arena(state), from, to, (const Row[]){__VA_ARGS__},                           \
                COUNT_OF(((const Row[]){__VA_ARGS__})))
#define BECOMES(before, after)                                                                     \
    { before, after, NULL }
#define STAYS(text)                                                                                \
    { text, text, NULL }
#define WARNED(before, after, said)                                                                \
    { before, after, said "\n" }
#define REFUSED(before, said)                                                                      \
    { before, NULL, said "\n" }
// The steps start on line 2, in column 3.
#define PROGRAM(steps) "program p : A -> B\n  " steps "\n  return x\n"

static void parsers_get_their_commas(void **state) {
    ROWS("0.1", "0.2",
         BECOMES("let g = parser(rules=[a, b,] start=S depth=2,)",
                 "let g = parser(rules=[a, b], start=S, depth=2)"),
         BECOMES("let g = ccg(start=S # why\n depth=2 ,\n)",
                 "let g = ccg(start=S, # why\n depth=2\n)"));
    ROWS("0.2", "0.3", REFUSED("let g = parser(start=S depth=2)", "1:24 syntax-error"));
}

static void names_become_ascii(void **state) {
    ROWS("0.1", "0.2",
         WARNED(PROGRAM("σ <- f(sigma, σ) # σ"), PROGRAM("sigma_ <- f(sigma, sigma_) # σ"),
                "2:3 name-changed"),
         WARNED("object Größe : Ω * 人", "object Grose : Omega * u4eba",
                "1:8 name-changed\n1:16 name-changed\n1:20 name-changed"),
         WARNED("category é, è, ê", "category e, e_, e_2_",
                "1:10 name-changed\n1:13 name-changed\n1:16 name-changed"),
         REFUSED("object A : B × C", "1:14 unexpected-character"));
    ROWS("0.2", "0.3", REFUSED("object Ω : 3", "1:8 unexpected-character"));
}

static void new_keywords_are_renamed(void **state) {
    ROWS("0.2", "0.3",
         WARNED("let chart_fold = f output chart_fold", "let chart_fold_ = f output chart_fold_",
                "1:5 name-changed"));
    ROWS("0.4.1", "0.5",
         WARNED("let cap = cap_ export cap", "let cap_2_ = cap_ export cap_2_", "1:5 name-changed"),
         STAYS(PROGRAM("cup <- f(cup)")));
    ROWS("0.5", "0.6",
         WARNED(PROGRAM("let y = factor\n  x : G <- f(factor)"),
                PROGRAM("let y = factor_\n  x : G <- f(factor_)"), "2:11 name-changed"),
         STAYS("decoder D over S { factor(v) |-> v }"));
    ROWS("0.10", "0.11",
         WARNED("type Simplex = Simplex 3\nembed e : A -> Simplex",
                "object Simplex_ : Simplex 3\nmorphism e : A -> Simplex_ [role=embed]",
                "1:6 name-changed"));
}

static void steps_bind_with_arrows(void **state) {
    ROWS("0.3", "0.4", BECOMES(PROGRAM("draw x ~ f(a, -1)"), PROGRAM("x <- f(a, -1)")),
         BECOMES(PROGRAM("draw (u, v) ~ f"), PROGRAM("[u, v] <- f")),
         BECOMES(PROGRAM("draw (u,) ~ f observe(v) ~ g"), PROGRAM("u <- f observe v <- g")),
         BECOMES(PROGRAM("observe y ~ f(a)"), PROGRAM("observe y <- f(a)")),
         BECOMES("output f >> g", "export f >> g"),
         STAYS("program p : A -> B x <- f return (a: x, b: x)"),
         REFUSED(PROGRAM("observe (u, v) ~ f"), "2:11 no-rewrite"));
}

static void drafts_of_0_4_are_finished(void **state) {
    ROWS("0.3", "0.4", BECOMES(PROGRAM("draw x : G -> 1 ~ f(a)"), PROGRAM("x : G <- f(a)")),
         BECOMES("let f = g " PROGRAM("draw x : G -> K ~ f"), "let f = g " PROGRAM("x : G <- f")),
         REFUSED(PROGRAM("draw x : G -> 5 ~ Normal(0, 1)"), "2:14 plate-codomain-dropped"),
         BECOMES(PROGRAM("observe y[n] ~ f(m[n], s) for n in N * M"),
                 PROGRAM("observe y : N * M <- f(m, s)")),
         REFUSED(PROGRAM("observe y[n] ~ f(n) for n in N"), "2:20 no-rewrite"),
         BECOMES(PROGRAM("draw z ~ f\n  w <- g\n  observe y ~ h\n  marginalize z marginalize w"),
                 PROGRAM("marginalize z <- f in {\n  marginalize w <- g in {\n  observe y <- h\n"
                         "  } }")),
         REFUSED(PROGRAM("observe y ~ f marginalize y"), "2:17 no-rewrite"),
         REFUSED(PROGRAM("z <- f w <- g marginalize z let a = 1 marginalize w"), "2:17 no-rewrite"),
         BECOMES("posterior q (m) [a, b] : A -> B let x = a return x",
                 "program q (a, b) : A -> B over m let x = a return x"));
}

static void plates_and_free_names_are_reported(void **state) {
#define WITH_DATA PROGRAM("x : G <- f y : G <- f\n  let m = x * w + map(w, v -> v)")
    ROWS("0.4", "0.4.1",
         WARNED(WITH_DATA, WITH_DATA, "2:5 plate-now-shared\n3:15 free-name-now-data"),
         STAYS(PROGRAM("x <- f let y = exp(x)")));
    ROWS("0.4.1", "0.10", STAYS(WITH_DATA));
}

static void kernels_and_algebras_are_respelled(void **state) {
    ROWS("0.4.1", "0.7",
         BECOMES("continuous k[2] : A -> B ~ Normal", "kernel k[2] : A -> B ~ Normal"),
         BECOMES("stochastic stochastic : A -> B", "kernel stochastic : A -> B"),
         BECOMES("quantale quantale", "algebra quantale"));
}

static void drafts_of_0_5_are_finished(void **state) {
#define SHARED_VIA                                                                                 \
    PROGRAM("marginalize z <- Categorical(p) over G via i in {\n"                                  \
            "    observe y : N <- f observe w : N via j <- f }")
    ROWS("0.4.1", "0.5",
         BECOMES(SHARED_VIA, PROGRAM("marginalize z <- Categorical(p) over G in {\n"
                                     "    observe y : N via i <- f observe w : N via j <- f }")),
         REFUSED(PROGRAM("marginalize z <- f over G via i in { let a = z }"), "2:29 no-rewrite"),
         BECOMES("let g = f.change_base(softmax_over(B) >>> l2_normalize_over(B))",
                 "let g = f.change_base(softmax(B) >>> l2_normalize(B))"),
         STAYS("program softmax_over(G : FinSet) : G -> G x <- f return x export softmax_over(A)"));
    ROWS("0.10", "0.11",
         BECOMES(SHARED_VIA, PROGRAM("marginalize z <- Categorical(p) [over=G]\n"
                                     "    observe y : N <- f [via=i]\n"
                                     "    observe w : N <- f [via=j]")),
         BECOMES("let t = l1_normalize_over(B)", "let t = l1_normalize(B)"));
}

static void atoms_keep_clear_of_builtins(void **state) {
#define LEXICON(max, more)                                                                         \
    "deduction D : A -> A { atoms { " max ", min } rule r : " max "(X) |- X\n"                     \
    "lexicon { \"a\" : min = " max "(min) }" more " }\n" PROGRAM("let x = max(y)")
    ROWS("0.7", "0.9", WARNED(LEXICON("max", ""), LEXICON("max_", ""), "2:23 name-changed"),
         REFUSED(LEXICON("max", " lexicon from \"f\""), "2:23 atom-in-lexicon-file"),
         STAYS(LEXICON("most", "")));
}

static void objects_have_one_form(void **state) {
    ROWS(
        "0.10", "0.11", BECOMES("object A : 3 * (B + 2)", "object A : FinSet 3 * (B + FinSet 2)"),
        BECOMES("object A = {x, y}", "object A : {x, y}"),
        BECOMES("object A = FreeMonoid(B, max_length=2)", "object A : FreeMonoid(B, max_length=2)"),
        BECOMES("object A = FreeResiduated(B)", "object A : FreeResiduated(B)"),
        BECOMES("alias P = A \\ T(B)", "object P : A \\ T(B)"),
        BECOMES("space S : Euclidean(2)", "object S : Real 2"),
        BECOMES("type S = Euclidean 2 * T * Simplex(3)", "object S : Real 2 * T * Simplex 3"),
        BECOMES("space S : Euclidean(high=1, 2, low=-1.5)", "object S : Real 2 [low=-1.5, high=1]"),
        BECOMES("space S : PositiveReals(2)", "object S : Real 2 [low=0.0]"),
        BECOMES("space S : UnitInterval()", "object S : Real 1 [low=0.0, high=1.0]"),
        BECOMES("type S = UnitInterval 3", "object S : Real 3 [low=0.0, high=1.0]"),
        WARNED("space S : PositiveReals(2, high=5.0)", "object S : Real 2 [low=0.0]",
               "1:28 never-read"),
        REFUSED("space S : Torus(2)", "1:11 no-rewrite"),
        REFUSED("space S : Euclidean()", "1:11 no-rewrite"));
}

static void morphisms_have_one_form(void **state) {
    ROWS("0.10", "0.11",
         BECOMES("latent w : A -> B [scale=0.1]", "morphism w : A -> B [role=latent, scale=0.1]"),
         BECOMES("latent w : A -> B ~ Dirichlet(1.0) over B iid over A",
                 "morphism w : A -> B [role=latent, over=B, iid=A] ~ Dirichlet(1.0)"),
         BECOMES("observed h : A -> 2 = identity(A)",
                 "morphism h : A -> FinSet 2 [role=observed] ~ identity(A)"),
         BECOMES("kernel k[4] : A -> B ~ Normal [hidden_dim=8]",
                 "morphism k : A -> B [role=kernel, replicate=4, hidden_dim=8] ~ Normal"),
         BECOMES("kernel k : A -> B * C ~ MatrixNormal over (B, C) iid over A",
                 "morphism k : A -> B * C [role=kernel, over=[B, C], iid=A] ~ MatrixNormal"),
         BECOMES("kernel t : A -> B", "morphism t : A -> B [role=kernel]"),
         BECOMES("embed e[2] : A -> S", "morphism e : A -> S [role=embed, replicate=2]"),
         BECOMES("discretize d : S -> 8", "morphism d : S -> FinSet 8 [role=discretize, bins=8]"),
         BECOMES("let f = g where let g = h where let h = i let j = k export f",
                 "let f = g where\n    let g = h where\n        let h = i\n        let j = k\n"
                 "export f"),
         BECOMES("let g = ccg(terminal=T)",
                 "let g = ccg(rules=[evaluation, harmonic_composition, crossed_composition], "
                 "terminal=T)"),
         BECOMES("let g = lambek()", "let g = lambek(rules=[evaluation, adjunction_units, "
                                     "tensor_introduction, tensor_projection])"),
         STAYS("let g = ccg(rules=[evaluation]) *> h.dagger"));
}

static void what_was_never_read_is_dropped(void **state) {
    ROWS("0.10", "0.11",
         WARNED("latent w : A -> A = f >> g # why", "morphism w : A -> A [role=latent] # why",
                "1:19 never-read"),
         WARNED("latent w : A -> B [role=kernel, scale=1, init=ones, scale=2]",
                "morphism w : A -> B [role=latent, scale=2]",
                "1:20 never-read\n1:33 never-read\n1:42 never-read"),
         WARNED("latent w : A -> B ~ Normal(0.0, 1.0) [scale=3.0]",
                "morphism w : A -> B [role=latent] ~ Normal(0.0, 1.0)", "1:38 never-read"),
         WARNED("kernel k : A -> B ~ Normal [replicate=2, n_layers=3, rank=2]",
                "morphism k : A -> B [role=kernel, rank=2] ~ Normal",
                "1:29 never-read\n1:42 never-read"),
         WARNED("discretize d : S -> 8 [bins=2]",
                "morphism d : S -> FinSet 8 [role=discretize, bins=8]", "1:24 never-read"),
         WARNED(PROGRAM("marginalize z : K <- Gamma(p, 1.0) over G in { let a = z }"),
                PROGRAM("marginalize z : K <- Categorical(p) [over=G]\n    let a = z"),
                "2:24 prior-was-categorical"),
         WARNED(PROGRAM("marginalize z <- Gamma(p,\n 1.0) over G in { let a = z }"),
                PROGRAM("marginalize z <- Categorical(\n    p,\n  ) [over=G]\n    let a = z"),
                "2:20 prior-was-categorical"));
}

static void compositions_and_rules_get_headers(void **state) {
    ROWS("0.10", "0.11", BECOMES("algebra q", "composition q as algebra"),
         BECOMES("semigroupoid q { }", "composition q as semigroupoid"),
         BECOMES("bilinear_form q", "composition q as bilinear_form"),
         BECOMES("composition_rule q { join(t) = v unit = 1 }",
                 "composition q as rule\n    join(t) = v\n    unit = 1"),
         BECOMES("contraction c(f : A -> 2) : A -> B rule q wiring \"ab -> a\"",
                 "contraction c(f : A -> FinSet 2) : A -> B [rule=q, wiring=\"ab -> a\"]"),
         BECOMES("contraction c(f : A -> B) : A -> B rule q share A",
                 "contraction c(f : A -> B) : A -> B [rule=q, share=[A]]"),
         BECOMES("schema s[X, Y : C, Z : D] : X -> Y", "schema s(X, Y : C, Z : D) : X -> Y"),
         STAYS("rule r(X) : X \\ S, S => X\nbundle b = [r]\ncategory S, N"));
}

static void steps_get_keywords_and_options(void **state) {
    ROWS(
        "0.10", "0.11",
        BECOMES("program p(f : Mor[A, 2]) : A -> B ! Pure over m let x = 1 return x",
                "program p(f : Mor[A, FinSet 2]) : A -> B [effects=[Pure], over=m]\n"
                "    let x = 1\n    return x"),
        BECOMES(PROGRAM("x : G <- f(a) over (K, L) iid over G"),
                PROGRAM("sample x : G <- f(a) [over=[K, L], iid_over=G]")),
        BECOMES(PROGRAM("let a = b [u, v] <- f [w] <- g (y, z) <- h"),
                PROGRAM("let a = b\n  sample [u, v] <- f\n  sample w <- g\n  sample [y, z] <- h")),
        BECOMES(PROGRAM("x <- f over <- g let : 3 <- h"),
                PROGRAM("sample x <- f\n  sample over <- g\n  sample let : FinSet 3 <- h")),
        BECOMES(PROGRAM("observe y : N via product(i, j) <- f over K"),
                PROGRAM("observe y : N <- f [via=[i, j], over=K]")),
        BECOMES(PROGRAM("marginalize z <- f over G * H reduction = sum in { let a = z }"),
                PROGRAM("marginalize z <- f [over=[G, H], reduction=sum]\n    let a = z")),
        BECOMES(PROGRAM("let t = factor i : 3 in i"), PROGRAM("let t = factor i : FinSet 3 in i")));
}

static void deductions_lose_their_braces(void **state) {
    ROWS("0.10", "0.11",
         WARNED("deduction D : A -> B { semiring R atoms { x, y } start S depth 3 signature G\n"
                "encoder E axioms = m rule r : P(x, X \\ Y) |- X }",
                "deduction D : A -> B [semiring=R, start=S, depth=3, signature=G, encoder=E, "
                "axioms=m]\n    atoms x, y\n    rule r : P(x, X \\ Y) |- X",
                "1:58 depth-now-enforced"),
         BECOMES("deduction D : A -> B { lexicon { \"a\" : C = t @ learnable \"#\" : C \\ D = u }\n"
                 "lexicon from \"f.tsv\" with learnable }",
                 "deduction D : A -> B\n    lexicon\n        \"a\" : C = t #[learnable]\n"
                 "        \"#\" : C \\ D = u\n    lexicon from \"f.tsv\" [learnable]"),
         WARNED("deduction D : A -> B { start S lexicon from \"a\" start T lexicon from \"b\" }",
                "deduction D : A -> B [start=T]\n    lexicon from \"b\"",
                "1:24 never-read\n1:32 never-read"),
         WARNED("deduction D : A -> 1 { rule r : P(1, n2) |- P(2, 01)}",
                "deduction D : A -> FinSet 1\n    rule r : P(n1, n2) |- P(n2_, n1)\n"
                "    atoms n1, n2_",
                "1:35 name-changed\n1:47 name-changed"));
}

static void structural_declarations_lose_their_braces(void **state) {
    ROWS("0.10", "0.11",
         BECOMES("signature S[A] { sorts { T : data dim 8 vocab { \"a\" }, dim : object, }\n"
                 "edge_kinds { e : T -- T } }",
                 "signature S(A)\n    sorts\n        T : data [dim=8, vocab=[\"a\"]]\n"
                 "        dim : object\n    edge_kinds\n        e : T -- T"),
         BECOMES("encoder E over S[A] { dim T = 2 P(a) |-> a }",
                 "encoder E : S(A)\n    dim T = 2\n    P(a) |-> a"),
         BECOMES("encoder E over S using f [dim=8]", "encoder E : S [factory=f, dim=8]"),
         BECOMES("decoder D over S depth 4 { body |-> recursive }",
                 "decoder D over S [depth=4]\n    body |-> recursive"),
         BECOMES("loss l weight 2.0 on program p { v }",
                 "loss l [weight=2.0, on=program(p)]\n    v"),
         BECOMES("loss l on rule r in D { v }", "loss l [on=rule(r, D)]\n    v"),
         BECOMES("loss l on chart of D { v }", "loss l [on=chart(D)]\n    v"),
         BECOMES("loss l weight a + b on decoder D { u - v }",
                 "loss l [on=decoder(D)]\n    (a + b) * (u - v)"),
         BECOMES("loss l weight -1.0 { v }", "loss l\n    (-1.0) * v"));
}

static void empty_blocks_go_where_they_meant_nothing(void **state) {
    ROWS("0.10", "0.11", BECOMES("encoder E over S { }", "encoder E : S"),
         BECOMES("decoder D over S { }", "decoder D over S\n    body |-> recursive"),
         BECOMES("deduction D : A -> B { lexicon { } atoms { x } }",
                 "deduction D : A -> B\n    atoms x"),
         BECOMES(PROGRAM("marginalize z <- f in { marginalize w <- f in { } }\n  x <- f"),
                 PROGRAM("sample x <- f")),
         REFUSED(PROGRAM("marginalize x <- f in { }"), "3:10 no-rewrite"),
         REFUSED(PROGRAM("marginalize z <- f reduction = sum in { }"), "2:41 no-rewrite"),
         REFUSED("deduction D : A -> B { start S }", "1:11 no-rewrite"),
         REFUSED("signature S { sorts { } }", "1:11 no-rewrite"));
}

static void comments_stay_comments(void **state) {
    ROWS(
        "0.10", "0.11", BECOMES("#!a\n#[b]\nlet f = g #{c\n#", "# !a\n# [b]\nlet f = g # {c\n#"),
        BECOMES("#####\n## a\n##\n##[b]\nlet f = g ## c\n",
                "#####\n#! a\n#! \n#! [b]\nlet f = g ## c\n"),
        WARNED("## a\n\nlet f = g", "## a\n\nlet f = g", "1:1 doc-comment-apart"),
        BECOMES("loss l {\n  ## a\n  v\n  ## b\n}\nlet f = g",
                "loss l\n  ## a\n  v\n  ## b\nlet f = g"),
        BECOMES("let f = g #! a\n  >> h\n", "let f = g >> h  # ! a\n"),
        BECOMES("## d\nlet f = g # a\n  # b\n  >> h # c\n", "# a\n# b\n#! d\nlet f = g >> h # c\n"),
        BECOMES("let g = parser( # a\n  rules=[r, # b\n  s],\n  start=S\n)",
                "# a\n# b\nlet g = parser(rules=[r, s], start=S)"),
        BECOMES("deduction D : A -> B { # a\n  start S # b\n  atoms {\n    # c\n    x, y, # d\n"
                "    z\n  } # e\n}\n",
                "deduction D : A -> B [start=S] # a\n  # b\n  # c\n  atoms x, y # d\n"
                "  atoms z\n  # e\n"));
    ROWS("0.2", "0.11", STAYS("## a\nlet f = g"));
}

static void lines_are_split_joined_and_hung(void **state) {
    ROWS("0.10", "0.11", BECOMES("  let f = g let h = i", "let f = g\nlet h = i"),
         BECOMES(PROGRAM("let a = exp(\n-\nb\n) + c\n.\nm\n(d)"),
                 PROGRAM("let a = exp(-b) + c.m(d)")),
         BECOMES(PROGRAM("x <- f(a, # one\n         b)"),
                 PROGRAM("sample x <- f(\n    a, # one\n    b,\n  )")),
         BECOMES(PROGRAM("let a = [[1,\n 2], [3]] * [4\n]"),
                 PROGRAM("let a = [[\n    1,\n    2,\n  ], [3]] * [\n    4,\n  ]")),
         BECOMES("category A,\n  B, C", "category A\ncategory B, C"),
         BECOMES("program p : A -> B\nx <- f\n\n\n        y <- f \n \n return x",
                 "program p : A -> B\n    sample x <- f\n\n\n    sample y <- f\n\n    return x"));
}

static void files_stay_as_they_were_saved(void **state) {
    ROWS("0.10", "0.11", STAYS(""), STAYS("\xEF\xBB\xBF"), STAYS("\n# a\r\n\n"),
         BECOMES("\xEF\xBB\xBF## a\r\nloss l { v } let f = g # b\r\n >> h # c\r\n",
                 "\xEF\xBB\xBF#! a\r\nloss l\r\n    v\r\n# b\r\nlet f = g >> h # c\r\n"),
         BECOMES("signature S {\r\n\tsorts { T : data }\r\n}",
                 "signature S\r\n\tsorts\r\n\t\tT : data"),
         BECOMES("loss l {\r\n v\n}\n\r\n# a\n", "loss l\r\n v\n\r\n# a\n"));
}

static void bad_source_gets_one_located_error(void **state) {
    ROWS("0.10", "0.11", REFUSED("object A 3", "1:10 syntax-error"),
         REFUSED("loss l {\n v\n\n", "2:2 syntax-error"),
         REFUSED(PROGRAM("let a = (b + )"), "2:16 syntax-error"),
         REFUSED(PROGRAM("let a = m < 1.0"), "2:13 unexpected-character"),
         REFUSED("let f = from_data(\"a)\n", "1:19 unclosed-string"),
         REFUSED("object A : 3x", "1:12 malformed-number"),
         REFUSED("output f", "1:1 wrong-release"),
         REFUSED(PROGRAM("draw x ~ f"), "2:3 wrong-release"),
         REFUSED(PROGRAM("sample x <- f"), "2:3 wrong-release"),
         REFUSED("object A : FinSet 3", "1:12 wrong-release"),
         REFUSED("object A : 3\nmorphism f : A -> A", "2:1 wrong-release"));
    // An error of a later hop points into the first text.
    ROWS("0.1", "0.11",
         REFUSED("quantale q continuous k : A -> B ~ N space S : Torus 2", "1:48 no-rewrite"),
         REFUSED("kernel k : A -> B", "1:1 wrong-release"));
}

// Where the first `part` of the result goes back to in the source.
static const char *origin_of(Arena *arena, const char *source, const char *part) {
    Upgraded upgraded;
    assert_true(upgrade_source(arena, bytes_of(source),
                               (UpgradeOptions){.from = RELEASE(5, 0), .to = RELEASE(11, 0)},
                               &upgraded, &(Diagnostics){.arena = arena}));
    assert_contains(upgraded.text.data, part);
    uint32_t start = (uint32_t)(strstr(upgraded.text.data, part) - upgraded.text.data);
    Span span = offset_map_back(upgraded.map, (Span){start, start + (uint32_t)strlen(part)});
    return text_copy(arena, source + span.start, span.end - span.start);
}

static void options_lead_back_to_where_they_were_written(void **state) {
    Arena *arena = test_arena(state);
    const char *source = "quantale q kernel k[2] : A -> B ~ N [rank = 3] over Cod\n"
                         "deduction D : A -> B { atoms { x } start Goal }\n" PROGRAM(
                             "observe y : N via rows <- f over Event");
    assert_string_equal(origin_of(arena, source, "replicate=2"), "[2]");
    assert_string_equal(origin_of(arena, source, "rank"), "rank = 3");
    assert_string_equal(origin_of(arena, source, "Cod"), "over Cod");
    assert_string_equal(origin_of(arena, source, "Goal"), "start Goal");
    assert_string_equal(origin_of(arena, source, "rows"), "via rows");
    assert_string_equal(origin_of(arena, source, "Event"), "Event");
}

// `start`, then `open` some number of times, `middle`, `close` as often, and `end`.
typedef struct {
    const char *start, *open, *middle, *close, *end;
} Pattern;

static Migrated migrate_repeated(Arena *arena, Pattern pattern, size_t count, const char *from) {
    Buffer source = {.arena = arena};
    buffer_add(&source, pattern.start);
    for (size_t i = 0; i < 2 * count + 1; i++) {
        buffer_add(&source, i < count ? pattern.open : i == count ? pattern.middle : pattern.close);
    }
    buffer_add(&source, pattern.end);
    return test_migrate(arena, buffer_text(&source), from, "0.11");
}

static void nesting_is_limited(void **state) {
    static const Pattern patterns[] = {
        {"object A : ", "(", "B", ")", ""},
        {"object A : ", "T(\n", "B", ")", ""},
        {"let f = ", "fan(", "g", ")", ""},
        {"let f = ", "g.change_base(", "t", ")", ""},
        {"let f = g ", "where let f = g ", "", "", ""},
        {"loss l { ", "-f(", "1", ")", " }"},
        {"loss l { ", "[", "1", "]", " }"},
        {"loss l { ", "a -> ", "1", "", " }"},
        {"loss l { ", "factor i : A in ", "1", "", " }"},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        assert_string_equal(migrate_repeated(arena, patterns[i], LIMIT_NESTING, "0.10").said, "");
        assert_contains(migrate_repeated(arena, patterns[i], LIMIT_NESTING + 1, "0.10").said,
                        "nesting-too-deep");
        assert_contains(migrate_repeated(arena, patterns[i], 20000, "0.10").said,
                        "nesting-too-deep");
    }
    Pattern blocks = {"program p : A -> B ", "marginalize z <- f in {", "x <- f", "}", " return x"};
    assert_string_equal(migrate_repeated(arena, blocks, LIMIT_NESTING - 2, "0.10").said, "");
    assert_contains(migrate_repeated(arena, blocks, 20000, "0.10").said, "nesting-too-deep");
}

// Copying anything once for each item would show as memory.
static void long_source_takes_linear_memory(void **state) {
    (void)state;
    static const Pattern patterns[] = {
        {"program p : A -> B ", "x : G <- f(a, # c\n b) ", "", "", "return x"},
        {"program p : A -> B\n", "    ", "", "x <- f ", "return x"},
        {"loss l { 1", " + # c\n a", "", "", " }"},
        {"program p : A -> B ! Pure", ", Sample", "", "", " x <- f return x"},
        {"encoder E over S using f [dim=1", ", k=2", "", "", "]"},
        {"continuous k : A -> B ~ N over (A", ", B", "", "", ")"},
        {"deduction D : A -> B { atoms { a", ",\nb", "}", " start S", "}"},
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        size_t sizes[2];
        for (size_t round = 0; round < 2; round++) {
            Arena arena = {0};
            assert_non_null(migrate_repeated(&arena, patterns[i], 512 << 3 * round, "0.4.1").text);
            sizes[round] = arena_size(&arena);
            arena_free(&arena);
        }
        assert_in_range(sizes[1], 0, 12 * sizes[0]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(parsers_get_their_commas),
        ARENA_TEST(names_become_ascii),
        ARENA_TEST(new_keywords_are_renamed),
        ARENA_TEST(steps_bind_with_arrows),
        ARENA_TEST(drafts_of_0_4_are_finished),
        ARENA_TEST(plates_and_free_names_are_reported),
        ARENA_TEST(kernels_and_algebras_are_respelled),
        ARENA_TEST(drafts_of_0_5_are_finished),
        ARENA_TEST(atoms_keep_clear_of_builtins),
        ARENA_TEST(objects_have_one_form),
        ARENA_TEST(morphisms_have_one_form),
        ARENA_TEST(what_was_never_read_is_dropped),
        ARENA_TEST(compositions_and_rules_get_headers),
        ARENA_TEST(steps_get_keywords_and_options),
        ARENA_TEST(deductions_lose_their_braces),
        ARENA_TEST(structural_declarations_lose_their_braces),
        ARENA_TEST(empty_blocks_go_where_they_meant_nothing),
        ARENA_TEST(comments_stay_comments),
        ARENA_TEST(lines_are_split_joined_and_hung),
        ARENA_TEST(files_stay_as_they_were_saved),
        ARENA_TEST(bad_source_gets_one_located_error),
        ARENA_TEST(options_lead_back_to_where_they_were_written),
        ARENA_TEST(nesting_is_limited),
        ARENA_TEST(long_source_takes_linear_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
