// Signatures, encoders, decoders and losses: what they generate, and what is refused.
#include "tests/support/compile.h"
#include "tests/support/marks.h"
#include "tests/support/test.h"

static const char OBJECTS[] = "signature G\n"
                              "  sorts\n"
                              "    Word : data [dim=3, vocab=[\"a\", \"1\", 1]]\n"
                              "    Tree : object [dim=4]\n"
                              "    Type : object [dim=2]\n"
                              "  constructors\n"
                              "    Leaf : Word -> Tree\n"
                              "    Pair : Tree, Tree -> Tree\n"
                              "    Base : -> Type\n"
                              "  binders\n"
                              "    Lam : binds (x : Tree : t : Type) in (body : Tree) -> Tree\n";

#define SORTS(lines) "signature H\n  sorts\n    T : object\n" lines
#define GRAPH "signature H\n  vertex_kinds\n    V : data [dim=5]\n  edge_kinds\n"
#define CODERS "encoder E : G\ndecoder D : G\n  body |-> recursive\n"
#define ROUND_TRIP "  -D.log_prob(term, E(term))"

// `input -> result`, then the origin path of the attachment that it installs, if it has one.
static const char *describe(void **state, const char *source, const char *name) {
    Arena *arena = test_arena(state);
    const QiecComputation *entry =
        qiec_find_entry(test_compile(arena, text_format(arena, "%s%s", OBJECTS, source)), name);
    assert_non_null(entry);
    assert_int_equal(entry->kind, COMPUTATION_DEFINED);
    assert_int_equal(entry->row.listed.count, 0);
    const QiecTerm *first = &entry->body.items[0];
    return text_format(arena, "%s -> %s%s",
                       qiec_type_source(arena, entry->parameters.items[0].variable->type),
                       qiec_type_source(arena, entry->result_type),
                       first->kind == TERM_HANDLE
                           ? text_format(arena, " at %s", first->handle->handler->provider_option)
                           : "");
}

static void each_role_has_its_type_and_path(void **state) {
    const char *source = CODERS "loss L [weight=2]\n" ROUND_TRIP "\nloss M\n  anything(at, all)\n";
    assert_string_equal(describe(state, source, "E"),
                        "G__Term(Tree) -> Tensor[Real]([4]) at structural/encoder/E/instance");
    assert_string_equal(describe(state, source, "D"),
                        "Tensor[Real]([4]) -> G__Term(Tree) at structural/decoder/D/instance");
    assert_string_equal(describe(state, source, "D__nll"),
                        "G__Term(Tree) * Tensor[Real]([4]) -> LogWeight at "
                        "structural/decoder-nll/D__nll/instance");
    assert_string_equal(describe(state, source, "L"), "G__Term(Tree) -> LogWeight");
    assert_string_equal(describe(state, source, "M"),
                        "G__Term(Tree) -> LogWeight at structural/loss/M/instance");
}

static void the_nearest_width_wins(void **state) {
    assert_contains(describe(state, "encoder E : G\n  dim Tree = 9\n", "E"), "([9])");
    assert_contains(describe(state, "encoder E : G [factory=bow_encoder, dim=7]\n", "E"), "([7])");
    assert_contains(describe(state, SORTS("encoder E : H [factory=rnn_encoder]\n"), "E"), "([1])");
    assert_contains(describe(state, GRAPH "    e : V -- V\nencoder E : H\n", "E"),
                    "H__Term(V) -> Tensor[Real]([5])");
}

static void a_loss_without_a_signature_is_no_entry(void **state) {
    assert_null(qiec_find_entry(test_compile(test_arena(state), "loss L\n  -total\n"), "L"));
}

// clang-format off
static void signatures(void **state) {
    EXPECT_MARKS(
        "signature H\n  constructors\n    C : -> T\n  sorts\n    T : object\n",
        SORTS("    Tree : index\n  constructors\n    Leaf : Tree -> T\n"),

        "signature G # repeated-declaration\n  sorts\n    T : object\n",
        SORTS("    T : data # repeated-declaration\n"),
        SORTS("    U : data [dim=0] # option-value\n"),
        SORTS("    U : data [width=2] # unknown-option\n"),
        SORTS("    U : data [vocab=3] # option-value\n"),
        SORTS("    U : object [vocab=[1]] # signature-vocabulary\n"),
        SORTS("    U : data [vocab=[a]] # signature-vocabulary\n"),
        SORTS("    U : data [vocab=[1, 1.0]] # signature-vocabulary\n"),
        SORTS("  constructors\n    C : U -> T # unknown-sort\n"),
        SORTS("  constructors\n    C : T -> U # unknown-sort\n"),
        SORTS("  constructors\n    BoundVar : -> T # reserved-operator\n"),
        SORTS("  binders\n    B : binds (x : T : t : U) in (b : T) -> T # unknown-sort\n"),
        SORTS("  constructors\n    B : -> T\n  binders\n"
              "    B : binds (x : T) in (b : T) -> T # repeated-declaration\n"),
        GRAPH "    e : V -> W # unknown-sort\n",
        GRAPH "    e : V -> V\n    e : V -- V # repeated-declaration\n",
        "index H__Sort = A\nsignature H # repeated-declaration\n  sorts\n    T : object\n",
        // What follows a signature that failed says nothing more.
        SORTS("    T : data # repeated-declaration\n") "encoder E : H\n"
        "define f(t : H__Term(T)) : Int !{} =\n  let code <- E(t)\n  return 0\n");
}

static void encoders_and_decoders(void **state) {
    EXPECT_MARKS(
        "encoder E : G\n  op Pair(a, b) |-> a + b\n  op Lam(t, body) |-> body\n  op Leaf |-> w\n"
        "  var_init Tree from Type as t |-> t\n",
        "encoder E : G [factory=gnn_encoder, iterations=2, readout=mean]\n  op Nothing |-> 1\n",
        "effect Compute\n  other : Int\nencoder E : G\n",
        "define f(t : G__Term(Tree)) : G__Term(Tree) !{} =\n  let code <- E(t)\n  D(code)\n" CODERS,

        "encoder E : H # unknown-signature\n" SORTS(""),
        SORTS("") "encoder E : H # missing-width\n",
        SORTS("") "decoder D : H # missing-width\n  body |-> recursive\n",
        "encoder E : G\n  dim Tre = 3 # line-ignored\n",
        "encoder E : G\n  op Par(a, b) |-> a # unknown-operator\n",
        "encoder E : G\n  op Lam(body) |-> body # operator-arity\n",
        "encoder E : G\n  var_init Tree from Type |-> 0 # annotation-unnamed\n",
        "encoder E : G [factory=cnn_encoder] # option-value\n",
        "encoder E : G [factory=rnn_encoder, iterations=2] # unknown-option\n",
        "decoder D : G [depth=0] # option-value\n  body |-> recursive\n",
        "encoder E : G\nencoder E : G # repeated-declaration\n",
        "object A : FinSet 2\nmorphism E : A -> A\nencoder E : G # repeated-declaration\n",
        "define E() : Int !{} =\n  return 0\nencoder E : G # repeated-declaration\n",
        CODERS "define f(t : G__Term(Type)) : Int !{} =\n  let code <- E(t) # type-mismatch\n  return 0\n");
}

static void losses(void **state) {
    EXPECT_MARKS(
        "loss L [weight=-0.5, on=rule(r, Absent)]\n  x\nloss M [global]\n  x\n",
        "loss L\n" ROUND_TRIP "\n" CODERS,

        "loss L [weight=w] # option-value\n  x\n",
        "loss L [on=G] # option-value\n  x\n",
        "loss L [on=signature(G)] # option-value\n  x\n",
        "loss L [on=rule(r)] # option-value\n  x\n",
        "loss L\n  x\nloss L # repeated-declaration\n  y\n",
        "encoder E : G\ndecoder D : G\n  dim Tree = 5\nloss L\n" ROUND_TRIP " # coders-differ\n",
        SORTS("") "encoder E : G\ndecoder D : H\n  dim T = 4\nloss L\n" ROUND_TRIP " # coders-differ\n");
}
// clang-format on

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_role_has_its_type_and_path),
        ARENA_TEST(the_nearest_width_wins),
        ARENA_TEST(a_loss_without_a_signature_is_no_entry),
        ARENA_TEST(signatures),
        ARENA_TEST(encoders_and_decoders),
        ARENA_TEST(losses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
