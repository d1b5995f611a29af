// What the chart promises its caller. tests/e2e/test_chart.py has the values of deductions.
#include <math.h>

#include "base/buffer.h"
#include "machine/chart/chart.h"
#include "machine/chart/tuples.h"
#include "qiec/build.h"
#include "tests/support/test.h"

enum { LENGTH = 6, CATALAN_5 = 42 };

typedef struct {
    Arena *arena;
    QiecDeduction deduction;
    Diagnostics diagnostics;
    Buffer names; // those that were read
    double weight;
    size_t length; // of each sentence
} Trial;

static const QiecSignature *add_symbol(Trial *trial, const char *symbol, size_t arity) {
    QiecSignature *constructor =
        ARENA_MAKE(trial->arena, QiecSignature, symbol, .position = trial->deduction.symbols.count,
                   .parameters.count = arity);
    VECTOR_PUSH(trial->arena, &trial->deduction.symbols, symbol);
    return constructor;
}

static size_t add_pattern(Trial *trial, QiecPattern pattern) {
    VECTOR_PUSH(trial->arena, &trial->deduction.patterns, pattern);
    return trial->deduction.patterns.count - 1;
}

// Over the category in variable 3.
static size_t add_span(Trial *trial, size_t start, size_t end) {
    QiecPattern span = {PATTERN_ITEM, .constructor = trial->deduction.span_constructor};
    const size_t variables[] = {start, end, 3};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        VECTOR_PUSH(trial->arena, &span.arguments,
                    add_pattern(trial, (QiecPattern){PATTERN_VARIABLE, .number = variables[i]}));
    }
    return add_pattern(trial, span);
}

// `X -> X X`, where "a" is an S, which is the start, or a T. All is learnable.
static Trial *pairs(Arena *arena) {
    Trial *trial = ARENA_MAKE(arena, Trial, arena, {.name = "D", .has_lexicon = true},
                              .diagnostics.arena = arena, .names.arena = arena, .length = LENGTH);
    QiecDeduction *deduction = &trial->deduction;
    deduction->span_constructor = add_symbol(trial, "span", 3);
    deduction->start = add_symbol(trial, "S", 0);
    deduction->has_start = true;

    QiecRule rule = {"pair", .conclusion = add_span(trial, 0, 2), .variable_count = 4,
                     .is_learnable = true};
    VECTOR_PUSH(arena, &rule.premises, add_span(trial, 0, 1));
    VECTOR_PUSH(arena, &rule.premises, add_span(trial, 1, 2));
    VECTOR_PUSH(arena, &rule.key, 3);
    VECTOR_PUSH(arena, &deduction->rules, rule);

    QiecLexiconLine line = {.is_learnable = true};
    const QiecSignature *categories[] = {add_symbol(trial, "T", 0), deduction->start};
    for (size_t i = 0; i < COUNT_OF(categories); i++) {
        VECTOR_PUSH(arena, &line.categories,
                    add_pattern(trial, (QiecPattern){PATTERN_ITEM, .constructor = categories[i]}));
    }
    VECTOR_PUSH(arena, &line.words, "a");
    VECTOR_PUSH(arena, &deduction->lexicon, line);
    return trial;
}

static double note_name(void *context, const char *name) {
    Trial *trial = context;
    buffer_format(&trial->names, "%s ", name);
    return trial->weight;
}

// Of a table whose sentences are all "a".
static bool derive(Trial *trial, size_t count, bool only_names, uint64_t *fuel, Entry *total) {
    Tensor table =
        tensor_make(trial->arena, ELEMENT_STRING, (Extents){(size_t[]){count, trial->length}, 2});
    for (size_t i = 0; i < table.count; i++) {
        table.entries[i].string = "a";
    }
    QiecBuilder builder = {trial->arena, .diagnostics = &trial->diagnostics};
    const QiecVariable *input =
        qiec_variable(&builder, (Span){0}, "text", qiec_scalar_type(ELEMENT_STRING));
    QiecDerive operands = {&trial->deduction, .input = qiec_reference(&builder, (Span){0}, input)};
    Evaluator evaluator = {.arena = trial->arena,
                           .diagnostics = &trial->diagnostics,
                           .environment = &(Environment){.slots = &table}};
    Tensor result;
    bool is_derived = chart_derive(&evaluator, &(QiecTerm){TERM_DERIVE, .derive = &operands},
                                   (WeightSource){note_name, trial, only_names}, fuel, &result);
    assert_int_equal(trial->diagnostics.error_count, !is_derived);
    *total = *result.entries;
    return is_derived;
}

static void a_table_reads_each_needed_name_once(void **state) {
    Trial *trial = pairs(test_arena(state));
    trial->weight = -0.5;
    Entry total;
    assert_true(derive(trial, 3, false, NULL, &total));
    assert_close(total.real, 3 * (log(CATALAN_5) - 0.5 * (2 * LENGTH - 1)), 1e-13);
    assert_string_equal(buffer_text(&trial->names), "D.lex.1 D.rule.pair:S ");
}

static void the_names_do_not_depend_on_the_weights(void **state) {
    const double weights[] = {-INFINITY, 1e308, NAN};
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        Trial *trial = pairs(test_arena(state));
        trial->weight = weights[i];
        Entry total;
        assert_true(derive(trial, 2, true, NULL, &total));
        assert_string_equal(buffer_text(&trial->names), "D.lex.1 D.rule.pair:S ");
    }
}

static void counts_multiply_over_a_table_until_they_overflow(void **state) {
    Trial *trial = pairs(test_arena(state));
    trial->deduction.semiring = SEMIRING_COUNTING;
    Entry total;
    int64_t power = 1;
    for (size_t count = 0; count <= 11; count++) {
        power *= count > 0 ? CATALAN_5 : 1;
        assert_true(derive(trial, count, false, NULL, &total));
        assert_int_equal(total.integer, power);
    }
    assert_false(derive(trial, 12, false, NULL, &total));
    assert_contains(trial->diagnostics.list.items->message, "overflows at sentence 11");
    assert_string_equal(buffer_text(&trial->names), "");
}

static void an_empty_sentence_has_no_parse(void **state) {
    Trial *trial = pairs(test_arena(state));
    trial->length = 0;
    Entry total;
    assert_true(derive(trial, 1, false, NULL, &total));
    assert_close(total.real, -INFINITY, 0);
}

static void just_the_fuel_that_it_takes_is_enough(void **state) {
    Trial *trial = pairs(test_arena(state));
    Entry total;
    uint64_t fuel = UINT64_MAX;
    assert_true(derive(trial, 2, false, &fuel, &total));
    uint64_t taken = UINT64_MAX - fuel;
    fuel = taken;
    assert_true(derive(trial, 2, false, &fuel, &total));
    assert_int_equal(fuel, 0);
    fuel = taken - 1;
    assert_false(derive(trial, 2, false, &fuel, &total));
    assert_string_equal(trial->diagnostics.list.items->code, "qiec-run-fuel");
}

static void truncating_tuples_keeps_the_older_ones(void **state) {
    enum { COUNT = 5000, KEPT = 1234 };
    Tuples tuples = {.arena = test_arena(state)};
    for (Id i = 0; i < COUNT; i++) {
        assert_int_equal(tuples_add(&tuples, (Id[]){i / 3, 0, 0}, 1 + i % 3), i);
    }
    tuples_truncate(&tuples, KEPT);
    for (Id i = 0; i < COUNT; i++) {
        assert_int_equal(tuples_find(&tuples, (Id[]){i / 3, 0, 0}, 1 + i % 3),
                         i < KEPT ? i : NO_ID);
    }
    assert_int_equal(tuples_add(&tuples, (Id[]){COUNT}, 1), KEPT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_table_reads_each_needed_name_once),
        ARENA_TEST(the_names_do_not_depend_on_the_weights),
        ARENA_TEST(counts_multiply_over_a_table_until_they_overflow),
        ARENA_TEST(an_empty_sentence_has_no_parse),
        ARENA_TEST(just_the_fuel_that_it_takes_is_enough),
        ARENA_TEST(truncating_tuples_keeps_the_older_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
