// Predictions and class probabilities, spelled out and as sites. The terms of every model that a
// test lowers are compared with the machine's in ir_check.c.
#include <math.h>

#include "machine/evaluate.h"
#include "tests/support/compile.h"
#include "tests/support/ir_check.h"
#include "tests/support/outcome.h"
#include "tests/support/test.h"

#define OBJECTS                                                                                    \
    "object Row : FinSet 3\nobject Group : FinSet 2\nobject Class : FinSet 2\n"                    \
    "object Val : Real 1\n"
#define PROGRAM(steps)                                                                             \
    OBJECTS "program p : Row -> Class\n"                                                           \
            "    let eta = [-1.5, 1.0]\n    let w = [0.3, 0.7]\n"                                  \
            "    let t = [[0.9, 0.1], [0.2, 0.8]]\n" steps "    return w\n"
#define CHAIN(steps, options)                                                                      \
    OBJECTS "program cell(x, before) : Val * Class -> Class\n"                                     \
            "    marginalize z : Class <- Categorical(probs=t[before])\n" steps "    return z\n"   \
            "define chain = scan(cell, init=w" options ")\n"                                       \
            "program p : Val -> Val\n"                                                             \
            "    let eta = [-1.5, 1.0]\n    let w = [0.3, 0.7]\n"                                  \
            "    let t = [[0.9, 0.1], [0.2, 0.8]]\n"                                               \
            "    sample path <- chain\n    return w\n"
#define SEQUENCE "'val': [[0], [1], [2]]"

enum { DRAW_COUNT = 1500 };

static const double ETA[] = {-1.5, 1}, W[] = {0.3, 0.7}, T[2][2] = {{0.9, 0.1}, {0.2, 0.8}};
static const IrProfile *const PROFILES[] = {&SPELLING_PROFILE, &PREDICTING_PROFILE};

typedef struct {
    const Inputs *inputs;
    const Run *run;
} Point;

static Point point_at(Arena *arena, const QiecComputation *entry, const char *data) {
    Diagnostics diagnostics = {.arena = arena};
    json_t *json = test_json(arena, data);
    Point point = {.inputs = inputs_bind(arena, entry, json, &diagnostics)};
    json_decref(json);
    if (point.inputs == NULL) {
        fail_msg("%s", diagnostics.list.items[0].message);
    }
    point.run = machine_run(arena, point.inputs, (RunOptions){.terms = true}, &diagnostics);
    assert_non_null(point.run);
    return point;
}

// Each `?` in the data is a truth that is observed, in the order that they are drawn.
static const char *filled(Arena *arena, const char *data, unsigned outcome) {
    char *text = text_copy(arena, data, strlen(data));
    for (char *at = strchr(text, '?'); at != NULL; at = strchr(at, '?'), outcome >>= 1U) {
        *at = (char)('0' + (outcome & 1U));
    }
    return text;
}

static double likelihood(const Run *run) {
    double sum = 0;
    VECTOR_EACH (step, &run->terms) {
        sum += step->kind == RUN_TERMS_OBSERVATION ? reduce_reals(PRIMITIVE_SUM, step->terms) : 0;
    }
    return exp(sum);
}

// Each whole data set comes up as often as the machine's likelihood says.
static void assert_frequencies(Arena *arena, const char *source, const char *data,
                               const IrProfile *profile) {
    const QiecComputation *entry = test_compile(arena, source)->default_entry;
    Diagnostics diagnostics = {.arena = arena};
    const IrModel *model = test_ir_generating(arena, entry, profile, &diagnostics);
    assert_string_equal(test_diagnostics_text(source, &diagnostics), "");
    unsigned truths = 0;
    for (const char *at = data; *at != '\0'; at++) {
        truths += *at == '?';
    }
    size_t *counts = ARENA_ARRAY(arena, size_t, 1U << truths);
    Point given = point_at(arena, entry, filled(arena, data, 0));
    Random noise = {1};
    for (size_t draw = 0; draw < DRAW_COUNT; draw++) {
        ArenaMark mark = arena_mark(arena);
        Doubles drawn = test_ir_predict(arena, model, given.inputs, given.run, &noise)
                            .generated[GENERATE_PREDICT];
        assert_int_equal(drawn.count, truths);
        unsigned outcome = 0;
        for (unsigned i = 0; i < truths; i++) {
            outcome |= (unsigned)drawn.items[i] << i;
        }
        counts[outcome]++;
        arena_rewind(arena, mark);
    }
    double total = 0;
    for (unsigned outcome = 0; outcome < 1U << truths; outcome++) {
        double chance = likelihood(point_at(arena, entry, filled(arena, data, outcome)).run);
        double wanted = DRAW_COUNT * chance;
        if (fabs((double)counts[outcome] - wanted) > 4 * sqrt(wanted) + 1) {
            fail_msg("%s came up %zu times, for %g\n%s", filled(arena, data, outcome),
                     counts[outcome], wanted, test_ir_text(arena, model));
        }
        total += chance;
    }
    assert_close(total, 1, 1e-12);
}

static void replicas_follow_the_likelihood(void **state) {
    static const char *const CASES[][2] = {
        // A class for each row, for all rows, and for each group.
        {PROGRAM("    marginalize z <- Categorical(probs=w) [over=Row]\n"
                 "        observe y : Row <- Bernoulli(logits=eta[z])\n"),
         "{'y': [?, ?, ?]}"},
        {PROGRAM("    marginalize z <- Bernoulli(probs=0.4)\n"
                 "        let m = select(z, 2.0, -2.0)\n"
                 "        observe y : Row <- Bernoulli(logits=m)\n"),
         "{'y': [?, ?, ?]}"},
        {PROGRAM("    marginalize z <- Categorical(probs=t) [over=Group]\n"
                 "        let m = 2.0 * eta[z[g]] + x\n"
                 "        observe y : Row <- Bernoulli(logits=m) [via=g]\n"
                 "        observe u : Group <- Bernoulli(logits=eta[z])\n"),
         "{'g': [1, 0, 1], 'x': [0.5, 0, -1], 'y': [?, ?, ?], 'u': [?, ?]}"},
        // Later steps read earlier observations, in the block and after it.
        {PROGRAM(
             "    marginalize z <- Categorical(probs=w)\n"
             "        observe a <- Bernoulli(logits=eta[z])\n"
             "        let shares = t[select(a, 1, 0)]\n"
             "        marginalize v <- Categorical(probs=shares)\n"
             "            let m = 2.0 * eta[v] - eta[z]\n"
             "            observe b <- Bernoulli(logits=m)\n"
             "    let sum_so_far = fold([real(a), real(b)], -1.0, s -> e -> 2.0 * s + 3.0 * e)\n"
             "    marginalize k <- Bernoulli(logits=sum_so_far)\n"
             "        let chance = select(k, 0.95, 0.05)\n"
             "        observe c <- Bernoulli(probs=chance)\n"),
         "{'a': ?, 'b': ?, 'c': ?}"},
        // Scores change the classes' weights, even if they come last or lie deeper.
        {PROGRAM("    marginalize z <- Categorical(probs=w)\n"
                 "        observe a <- Bernoulli(logits=eta[z])\n"
                 "        marginalize v <- Categorical(probs=t[z])\n"
                 "            observe b <- Bernoulli(logits=eta[v])\n"
                 "            score deep = -2.0 * real(v)\n"
                 "        score last = 0.5 * real(z)\n"),
         "{'a': ?, 'b': ?}"},
        // Groups within groups.
        {PROGRAM("    marginalize z <- Categorical(probs=w) [over=Group]\n"
                 "        marginalize v <- Categorical(probs=t[z]) [over=[Row, Group]]\n"
                 "            let m = 2.0 * eta[v]\n"
                 "            observe y : Row <- Bernoulli(logits=m) [via=[h, g]]\n"
                 "        observe u : Group <- Bernoulli(logits=eta[z])\n"),
         "{'h': [0, 2, 2], 'g': [1, 0, 1], 'y': [?, ?, ?], 'u': [?, ?]}"},
        {CHAIN("        let m = 2.0 * eta[z] - real(before) + x[0]\n"
               "        observe y <- Bernoulli(logits=m)\n",
               ""),
         "{" SEQUENCE ", 'y': [?, ?, ?]}"},
        {CHAIN("        let m = 2.0 * eta[z] - x[0]\n"
               "        observe y <- Bernoulli(logits=m)\n",
               ", reverse=true"),
         "{" SEQUENCE ", 'y': [?, ?, ?]}"},
        // A block in each visit of a plain scan.
        {OBJECTS "program cell(x, before) : Val * Val -> Val\n"
                 "    let level = tanh(before + x)\n"
                 "    marginalize z <- Bernoulli(probs=0.3)\n"
                 "        let m = select(z, -2.0, 3.0 * level[0])\n"
                 "        observe y <- Bernoulli(logits=m)\n"
                 "    return level\n"
                 "define walk = scan(cell, reverse=true)\n"
                 "program p : Val -> Val\n    sample last <- walk\n    return last\n",
         "{'val': [[-3], [1], [0]], 'y': [?, ?, ?]}"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES) * COUNT_OF(PROFILES); i++) {
        const char *const *each = CASES[i / COUNT_OF(PROFILES)];
        assert_frequencies(test_arena(state), each[0], each[1], PROFILES[i % COUNT_OF(PROFILES)]);
    }
}

// These are no business of the pass where sites predict.
static void plain_observations_and_whole_sequences_are_replicated_together(void **state) {
    assert_frequencies(test_arena(state),
                       PROGRAM("    observe a : Group <- Bernoulli(logits=eta)\n"
                               "    let m = 4.0 * real(a) - 2.0\n"
                               "    observe b : Group <- Bernoulli(logits=m)\n"),
                       "{'a': [?, ?], 'b': [?, ?]}", &SPELLING_PROFILE);
    assert_frequencies(test_arena(state),
                       CHAIN("        observe a <- Bernoulli(logits=eta[z])\n"
                             "        let m = eta[z] - 3.0 * real(a)\n"
                             "        observe b <- Bernoulli(logits=m)\n",
                             ""),
                       "{'val': [[0], [0]], 'a': [?, ?], 'b': [?, ?]}", &SPELLING_PROFILE);
}

static double mean_draw(Arena *arena, const char *source, const char *data,
                        const IrProfile *profile) {
    const QiecComputation *entry = test_compile(arena, source)->default_entry;
    const IrModel *model =
        test_ir_generating(arena, entry, profile, &(Diagnostics){.arena = arena});
    Point given = point_at(arena, entry, data);
    Random noise = {1};
    double sum = 0;
    for (size_t draw = 0; draw < DRAW_COUNT / 10; draw++) {
        ArenaMark mark = arena_mark(arena);
        Doubles drawn = test_ir_predict(arena, model, given.inputs, given.run, &noise)
                            .generated[GENERATE_PREDICT];
        assert_int_equal(drawn.count, 1);
        sum += drawn.items[0];
        arena_rewind(arena, mark);
    }
    return 10 * sum / DRAW_COUNT;
}

static void a_draw_is_truncated_but_neither_weighted_nor_censored(void **state) {
    static const struct {
        const char *source, *data;
        double mean;
    } CASES[] = {
        {PROGRAM("    observe y <- Exponential(rate=4.0) [trunc_lower=2.0]\n"), "{'y': 3}", 2.25},
        // The counts 1 and 2 are as likely as each other.
        {PROGRAM("    observe y <- Poisson(rate=2.0) [trunc_lower=1, trunc_upper=2]\n"), "{'y': 1}",
         1.5},
        {PROGRAM(
             "    observe y <- Normal(loc=3.0, scale=0.25) [trunc_lower=3.0, trunc_upper=9.0]\n"),
         "{'y': 4}", 3.2},
        {PROGRAM("    observe y <- Exponential(rate=4.0) [cens=1, weights=0.0]\n"), "{'y': 9}",
         0.25},
    };
    for (size_t i = 0; i < COUNT_OF(CASES) * COUNT_OF(PROFILES); i++) {
        size_t at = i / COUNT_OF(PROFILES);
        double mean = mean_draw(test_arena(state), CASES[at].source, CASES[at].data,
                                PROFILES[i % COUNT_OF(PROFILES)]);
        assert_close(mean, CASES[at].mean, 0.08);
    }
}

static Doubles shares(Arena *arena, const char *source, const char *data) {
    const QiecComputation *entry = test_compile(arena, source)->default_entry;
    Point given = point_at(arena, entry, data);
    const IrModel *model =
        test_ir_generating(arena, entry, &SPELLING_PROFILE, &(Diagnostics){.arena = arena});
    return test_ir_evaluate(arena, model, given.inputs, given.run).generated[GENERATE_CLASSES];
}

static double bernoulli(unsigned seen, double logit) {
    return 1 / (1 + exp(seen != 0 ? -logit : logit));
}

static void an_inner_class_is_averaged_over_the_outer(void **state) {
    static const unsigned Y[] = {1, 0}; // and the second group has no row
    double joint[2][2];
    double total = 0;
    for (unsigned both = 0; both < 4; both++) {
        unsigned z = both / 2;
        unsigned v = both % 2;
        joint[z][v] = W[z] * T[z][v] * bernoulli(Y[0], ETA[v]) * bernoulli(Y[1], ETA[v]);
        total += joint[z][v];
    }
    Doubles found =
        shares(test_arena(state),
               PROGRAM("    marginalize z <- Categorical(probs=w) [over=Group]\n"
                       "        marginalize v <- Categorical(probs=t[z]) [over=Group]\n"
                       "            observe y : Class <- Bernoulli(logits=eta[v]) [via=g]\n"),
               "{'g': [0, 0], 'y': [1, 0]}");
    assert_int_equal(found.count, 8);
    assert_close(found.items[1], (joint[1][0] + joint[1][1]) / total, 1e-12);
    assert_close(found.items[3], W[1], 1e-12);
    assert_close(found.items[5], (joint[0][1] + joint[1][1]) / total, 1e-12);
    assert_close(found.items[7], W[0] * T[0][1] + W[1] * T[1][1], 1e-12);
}

static void a_scan_has_the_shares_of_every_path(void **state) {
    static const unsigned Y[] = {1, 0, 0};
#define STEPS "        let m = eta[z] + real(before)\n        observe y <- Bernoulli(logits=m)\n"
    static const char *const SOURCES[] = {CHAIN(STEPS, ""), CHAIN(STEPS, ", reverse=true")};
    for (unsigned is_reversed = 0; is_reversed < 2; is_reversed++) {
        double in_second[COUNT_OF(Y)] = {0};
        double total = 0;
        for (unsigned path = 0; path < 16; path++) {
            double weight = W[path & 1U];
            for (unsigned visit = 0; visit < COUNT_OF(Y); visit++) {
                unsigned from = path >> visit & 1U;
                unsigned to = path >> (visit + 1) & 1U;
                weight *=
                    T[from][to] * bernoulli(Y[is_reversed ? 2 - visit : visit], ETA[to] + from);
            }
            for (unsigned visit = 0; visit < COUNT_OF(Y); visit++) {
                in_second[is_reversed ? 2 - visit : visit] += weight * (path >> (visit + 1) & 1U);
            }
            total += weight;
        }
        Doubles found =
            shares(test_arena(state), SOURCES[is_reversed], "{" SEQUENCE ", 'y': [1, 0, 0]}");
        assert_int_equal(found.count, 2 * COUNT_OF(Y));
        for (size_t at = 0; at < COUNT_OF(Y); at++) {
            assert_close(found.items[2 * at + 1], in_second[at] / total, 1e-12);
        }
    }
}

static void what_cannot_be_drawn_or_split_says_why(void **state) {
    static const struct {
        const char *source;
        bool only_as_sites;
        const char *code, *reason;
    } CASES[] = {
        {PROGRAM("    marginalize z <- Categorical(probs=w) [reduction=sum]\n"
                 "        observe y <- Normal(loc=eta[z], scale=1.0)\n"),
         false, "no-class-probabilities", "reduced by `sum`"},
        {PROGRAM("    marginalize v <- Categorical(probs=w)\n"
                 "        let g = factor n : Row in (n * v) % 2\n"
                 "        marginalize z <- Categorical(probs=w) [over=Group]\n"
                 "            observe y : Row <- Normal(loc=eta[z], scale=1.0) [via=g]\n"),
         false, "no-pointwise-terms", "change with a class"},
        {PROGRAM(
             "    observe y <- Normal(loc=0.0, scale=1.0) [weights=2.0]\n    score s = 2.0 * y\n"),
         false, "no-prediction", "also weighs `y`"},
        {PROGRAM("    marginalize z <- Categorical(probs=w)\n"
                 "        observe y <- Normal(loc=eta[z], scale=1.0)\n"
                 "        score s = eta[z] * y\n"),
         false, "no-prediction", "also weighs `y`"},
        {PROGRAM("    observe y <- Exponential(rate=1.0) [cens=c]\n"
                 "    observe u <- Normal(loc=y, scale=1.0)\n"),
         false, "no-prediction", "as it was censored"},
        {OBJECTS "program cell(x, before) : Val * Val -> Val\n"
                 "    observe y <- Normal(loc=before, scale=1.0)\n    return y\n"
                 "define walk = scan(cell)\n"
                 "program p : Val -> Val\n    sample last <- walk\n    return last\n",
         false, "no-prediction", "needs the data's `y`"},
        {PROGRAM("    marginalize z <- Categorical(probs=w)\n"
                 "        observe y <- Normal(loc=eta[z], scale=1.0) [weights=2.0]\n"
                 "        observe u <- Normal(loc=eta[z], scale=1.0)\n"),
         true, "no-prediction", "would change the classes"},
        {CHAIN("        observe y <- Bernoulli(logits=eta[z])\n"
               "        observe u <- Bernoulli(logits=eta[z])\n",
               ""),
         true, "no-pointwise-terms", "several observations"},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(CASES) * COUNT_OF(PROFILES); i++) {
        const IrProfile *profile = PROFILES[i % COUNT_OF(PROFILES)];
        size_t at = i / COUNT_OF(PROFILES);
        Diagnostics diagnostics = {.arena = arena};
        const IrModel *model = test_ir_generating(
            arena, test_compile(arena, CASES[at].source)->default_entry, profile, &diagnostics);
        const char *said = test_diagnostics_text(CASES[at].source, &diagnostics);
        if (CASES[at].only_as_sites && !profile->predicts_from_sites) {
            assert_string_equal(said, "");
            continue;
        }
        assert_contains(said, CASES[at].code);
        assert_contains(said, CASES[at].reason);
        assert_lacks(test_ir_text(arena, model), "y_rep");
        VECTOR_EACH (law, &model->laws) {
            assert_null((*law)->draw);
        }
        test_ir_agrees(arena, CASES[at].source, NULL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(replicas_follow_the_likelihood),
        ARENA_TEST(plain_observations_and_whole_sequences_are_replicated_together),
        ARENA_TEST(a_draw_is_truncated_but_neither_weighted_nor_censored),
        ARENA_TEST(an_inner_class_is_averaged_over_the_outer),
        ARENA_TEST(a_scan_has_the_shares_of_every_path),
        ARENA_TEST(what_cannot_be_drawn_or_split_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
