// Scans in the IR: against closed forms, against the reference machine after every pass, and as to
// what is left in the loop.
#include <math.h>

#include "ir/expression.h"
#include "machine/random.h"
#include "tests/support/ir_check.h"
#include "tests/support/test.h"

#define OBJECTS "object Val : Real 1\nobject Pair : Real 2\nobject Class : FinSet 2\n"

static const char *scanning(Arena *arena, const char *cell, const char *options) {
    return text_format(arena,
                       OBJECTS "program cell(x, before) : Val * Val -> Val\n%s"
                               "define walk = scan(cell%s)\n"
                               "program p : Val -> Val\n"
                               "    sample mu <- Normal(loc=0.0, scale=1.0)\n"
                               "    sample states <- walk\n"
                               "    return states\n",
                       cell, options);
}

static const char WALK[] = "    let centre = 0.5 * before + x\n"
                           "    sample h <- Normal(loc=centre, scale=1.0)\n"
                           "    observe y <- Normal(loc=h, scale=1.0)\n"
                           "    return h\n";
static const char FILTER[] = "    let level = tanh(0.5 * before + mu * x)\n"
                             "    observe y <- Normal(loc=level, scale=1.0)\n"
                             "    return level\n";

static double normal(double x, double loc) {
    return test_log_normal(x, loc, 1);
}

static void a_reversed_scan_numbers_its_visits_from_the_end(void **state) {
    Arena *arena = test_arena(state);
    IrEvaluation found =
        test_ir_agrees_at(arena, scanning(arena, WALK, ", reverse=true, outputs=all"),
                          "{'val': [[1], [2], [3]], 'y': [[0.1], [0.2], [0.3]]}",
                          "{'mu': 0, 'h@0': [2.5], 'h@1': [3.5], 'h@2': [1.5]}");
    double wanted = normal(0, 0) + normal(2.5, 3) + normal(3.5, 1.25 + 2) + normal(1.5, 1.75 + 1) +
                    normal(0.3, 2.5) + normal(0.2, 3.5) + normal(0.1, 1.5);
    assert_close(found.log_joint, wanted, 1e-12);
    assert_close(found.results.items[0], 1.5, 0);
    assert_close(found.results.items[2], 2.5, 0);
}

static void one_position_is_enough(void **state) {
    Arena *arena = test_arena(state);
    IrEvaluation found =
        test_ir_agrees_at(arena, scanning(arena, WALK, ""), "{'val': [[1]], 'y': [[0.1]]}",
                          "{'mu': 0, 'h@0': [2.5]}");
    assert_close(found.log_joint, normal(0, 0) + normal(2.5, 1) + normal(0.1, 2.5), 1e-12);
}

static void a_marginal_scan_sums_over_every_path(void **state) {
    static const double START[] = {0.25, 0.75}, MOVE[2][2] = {{1, 0}, {0.4, 0.6}};
    static const double MEAN[] = {-1, 2}, Y[] = {0.5, -1, 3};
    double total = 0;
    for (unsigned path = 0; path < 16; path++) {
        double weight = START[path & 1U];
        for (unsigned t = 0; t < COUNT_OF(Y); t++) {
            unsigned from = path >> t & 1U;
            unsigned to = path >> (t + 1) & 1U;
            weight *= MOVE[from][to] * exp(normal(Y[t], MEAN[to] + 0.5 * from));
        }
        total += weight;
    }
    const char *source = OBJECTS "program cell(x, before) : Val * Class -> Class\n"
                                 "    let row = move[before]\n"
                                 "    marginalize z : Class <- Categorical(probs=row)\n"
                                 "        let centre = mean[z] + 0.5 * real(before)\n"
                                 "        observe y <- Normal(loc=centre, scale=1.0)\n"
                                 "    return z\n"
                                 "define chain = scan(cell, init=start)\n"
                                 "program p : Val -> Val\n"
                                 "    let start = [0.25, 0.75]\n"
                                 "    let move = [[1.0, 0.0], [0.4, 0.6]]\n"
                                 "    let mean = [-1.0, 2.0]\n"
                                 "    sample path <- chain\n"
                                 "    return start\n";
    IrEvaluation found = test_ir_agrees_at(test_arena(state), source,
                                           "{'val': [[0], [0], [0]], 'y': [0.5, -1, 3]}", "{}");
    assert_close(found.log_joint, log(total), 1e-12);
}

// The kinds of the statements in the model's loops, by their initials.
static const char *looped(Arena *arena, const char *cell, const IrProfile *profile) {
    static const char INITIALS[] = {[IR_DEFINE] = 'd',
                                    [IR_KEEP] = 'k',
                                    [IR_SAMPLE] = 's',
                                    [IR_OBSERVE] = 'o',
                                    [IR_SCORE] = '+'};
    const IrModel *model =
        test_ir_prepare(arena, test_ir_lower(arena, scanning(arena, cell, "")), profile);
    Buffer kinds = {.arena = arena};
    VECTOR_EACH (statement, &model->body) {
        VECTOR_EACH (inner, &statement->body) {
            buffer_add_character(&kinds, INITIALS[inner->kind]);
        }
    }
    return buffer_text(&kinds);
}

static void only_what_the_state_needs_stays_in_the_loop(void **state) {
    Arena *arena = test_arena(state);
    assert_string_equal(looped(arena, WALK, &RICH_PROFILE), "dsk");
    assert_string_equal(looped(arena, WALK, &BARE_PROFILE), "");
    assert_string_equal(looped(arena, FILTER, &RICH_PROFILE), "dk");
    assert_string_equal(looped(arena,
                               "    sample noise <- Normal(loc=x, scale=1.0)\n"
                               "    let push = mu * noise\n"
                               "    let level = before + push\n"
                               "    sample echo <- Normal(loc=level, scale=1.0)\n"
                               "    return level\n",
                               &RICH_PROFILE),
                        "dk");
}

static void data_read_in_reverse_keeps_its_bounds(void **state) {
    Arena *arena = test_arena(state);
    const char *cell = "    let rate = exp(before + mu)\n"
                       "    observe y <- Exponential(rate=rate)\n"
                       "    return x\n";
    const char *text =
        test_ir_text(arena, test_ir_lower(arena, scanning(arena, cell, ", reverse=true")));
    assert_contains(text, "input y : Real[val_extent, Val:1] from 0.0");
    assert_null(strchr(text, '?'));
}

// Each binds $0 from $1 and $2, which are Real[1].
static const char *const STEPS[] = {
    "let $0 = tanh($1 - 0.5 * $2)",
    "let $0 = mu * $1",
    "let $0 = [sum(softmax(concat($1, $2)) * [1.0, -1.0])]",
    "let $0 = [fold([0.5, 0.25], sum($1), a -> b -> a * b + sum($2))]",
    "let $0 = [cos(mu)]",
    "sample $0 <- Normal(loc=$1, scale=0.7)",
    "sample $0 : Val <- Gumbel(loc=0.0, scale=0.7)",
    "let $0_top = $1 + 2.0\n    sample $0 <- Uniform(low=$1, high=$0_top)",
    "let $0_floor = exp(tanh($1))\n    sample $0 <- Pareto(scale=$0_floor, alpha=9.0)",
    ("let $0_rate = exp(tanh($1))\n    sample $0_n <- Poisson(rate=$0_rate)\n"
     "    let $0 = real($0_n) - $2"),
    ("let $0_c = exp(tanh(concat($1, $2)))\n    sample $0_w <- Dirichlet(concentration=$0_c)\n"
     "    let $0 = slice($0_w, 0, 1)"),
    "observe $0 <- Normal(loc=$1, scale=1.5)",
    "observe $0 <- Normal(loc=$1, scale=1.5) [weights=2.0]",
    "score $0_s = -sum(square($1))\n    let $0 = $2",
    "score $0_s = 0.25\n    let $0 = $2",
    ("marginalize $0_z <- Bernoulli(probs=0.3)\n        let $0_m = sum($1) * real($0_z)\n"
     "        observe $0_y <- Normal(loc=$0_m, scale=1.0)\n    let $0 = $2"),
};

static const char *random_cell(Arena *arena, Random *random) {
    const char *names[8] = {"x", "before"};
    size_t count = 3 + random_bits(random) % (COUNT_OF(names) - 2);
    Buffer cell = {.arena = arena};
    for (size_t i = 2; i < count; i++) {
        names[i] = text_format(arena, "v%zu", i);
        const char *parts[] = {names[i], names[random_bits(random) % i],
                               names[random_bits(random) % i]};
        buffer_add(&cell, "    ");
        for (const char *at = STEPS[random_bits(random) % COUNT_OF(STEPS)]; *at != '\0'; at++) {
            buffer_add(&cell, *at == '$' ? parts[*++at - '0'] : text_copy(arena, at, 1));
        }
        buffer_add(&cell, "\n");
    }
    buffer_format(&cell, "    return %s\n", names[random_bits(random) % count]);
    return buffer_text(&cell);
}

static void random_cells_agree(void **state) {
    static const char *const OPTIONS[] = {"", ", reverse=true", ", outputs=all",
                                          ", reverse=true, outputs=all"};
    Arena *arena = test_arena(state);
    for (uint64_t seed = 0; seed < 60; seed++) {
        ArenaMark mark = arena_mark(arena);
        const char *cell = random_cell(arena, &(Random){seed});
        test_ir_agrees(arena, scanning(arena, cell, OPTIONS[seed % COUNT_OF(OPTIONS)]), NULL);
        arena_rewind(arena, mark);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_reversed_scan_numbers_its_visits_from_the_end),
        ARENA_TEST(one_position_is_enough),
        ARENA_TEST(a_marginal_scan_sums_over_every_path),
        ARENA_TEST(only_what_the_state_needs_stays_in_the_loop),
        ARENA_TEST(data_read_in_reverse_keeps_its_bounds),
        ARENA_TEST(random_cells_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
