// The checker must catch a module that the elaborator got wrong. Each test spoils a good one.
#include "qiec/check.h"
#include "tests/support/compile.h"
#include "tests/support/test.h"

static const char SOURCE[] = "object Row : FinSet _\nobject G : FinSet 2\n"
                             "program half(x : Real) : G -> G\n  let h = x / 2\n  return h\n"
                             "program p : Row -> Row\n"
                             "  sample a <- Normal(loc=0, scale=1)\n"
                             "  let b = a * 2\n"
                             "  marginalize z <- Bernoulli(logits=b) [over=G]\n"
                             "    let m = real(z)\n"
                             "    observe y : Row <- Normal(loc=m, scale=1) [via=g]\n"
                             "  let c <- half(b)\n"
                             "  score d = c\n"
                             "  return d\n";

enum { SAMPLE, LET, MARGINALIZE, CALL, SCORE };

// The module is the test's own, in its arena, so it may be changed in place.
typedef struct {
    Arena *arena;
    QiecModule *module;
    QiecComputation *entry;
    QiecTerm *terms;
    QiecMarginalize *block;
} Spoiled;

static Spoiled start(void **state) {
    Arena *arena = test_arena(state);
    QiecModule *module = (QiecModule *)test_compile(arena, SOURCE);
    QiecComputation *entry = (QiecComputation *)module->default_entry;
    QiecTerm *terms = entry->body.items;
    return (Spoiled){arena, module, entry, terms,
                     (QiecMarginalize *)terms[MARGINALIZE].marginalize};
}

static void expect_broken(const Spoiled *spoiled, const char *rule) {
    Diagnostics diagnostics = {.arena = spoiled->arena};
    assert_false(qiec_check(spoiled->arena, spoiled->module, &diagnostics));
    assert_contains(test_diagnostics_text(SOURCE, &diagnostics), rule);
}

static void scopes(void **state) {
    Spoiled spoiled = start(state);
    QiecTerm sample = spoiled.terms[SAMPLE];
    spoiled.terms[SAMPLE] = spoiled.terms[LET];
    spoiled.terms[LET] = sample;
    expect_broken(&spoiled, "read only within its scope");

    spoiled = start(state);
    spoiled.entry->results.items[0].variable = spoiled.block->body.items[0].variable;
    expect_broken(&spoiled, "the results are in scope");

    spoiled = start(state);
    ((QiecVariable *)spoiled.terms[LET].variable)->slot = spoiled.terms[SAMPLE].variable->slot;
    expect_broken(&spoiled, "a slot of its own");

    spoiled = start(state);
    spoiled.entry->extents.count = 0;
    expect_broken(&spoiled, "the extents are the `Nat` binders");
}

static void types(void **state) {
    Spoiled spoiled = start(state);
    ((QiecValue *)spoiled.terms[LET].value)->type = qiec_scalar_type(ELEMENT_INT);
    expect_broken(&spoiled, "the type that its operands give it");

    spoiled = start(state);
    ((QiecValue *)spoiled.terms[LET].value)->primitive = PRIMITIVE_AND;
    expect_broken(&spoiled, "`&&` needs Bool");

    spoiled = start(state);
    ((QiecDraw *)spoiled.terms[SAMPLE].sample)->plate = spoiled.block->prior.plate;
    expect_broken(&spoiled, "the type of what it binds");
}

static void effects(void **state) {
    Spoiled spoiled = start(state);
    spoiled.entry->row.listed.count = 1;
    expect_broken(&spoiled, "performs requests on `score`");

    spoiled = start(state);
    spoiled.terms[SAMPLE].instance = spoiled.terms[SCORE].instance;
    expect_broken(&spoiled, "an instance of its interface");

    spoiled = start(state);
    ((QiecComputation *)spoiled.module->computations.items[0])->row = spoiled.entry->row;
    expect_broken(&spoiled, "leaves no request on it");
}

static void blocks_and_calls(void **state) {
    Spoiled spoiled = start(state);
    ((QiecObserve *)spoiled.block->body.items[1].observe)->via.count = 0;
    expect_broken(&spoiled, "each row of an observation has one group");

    spoiled = start(state);
    spoiled.block->body.items[1] = spoiled.terms[SAMPLE];
    expect_broken(&spoiled, "a block draws nothing");

    spoiled = start(state);
    ((QiecCall *)spoiled.terms[CALL].call)->callee = spoiled.entry;
    expect_broken(&spoiled, "each binder gets one static");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(scopes),
        ARENA_TEST(types),
        ARENA_TEST(effects),
        ARENA_TEST(blocks_and_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
