// The files of tests/early/ through every hop: as they are, laid out at random, and damaged.
#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "machine/random.h"
#include "migrate/source/early/parse/lexer.h"
#include "tests/support/compile.h"
#include "tests/support/early.h"
#include "tests/support/outcome.h"
#include "tests/support/test.h"

typedef struct {
    const char *name, *release;
} Fixture;

static const Fixture FIXTURES[] = {
    {"kiln", "0.1"}, {"orchard", "0.3"}, {"ferries", "0.10"}, {"grammar", "0.10"}};

static const char *read_fixture(Arena *arena, Fixture fixture) {
    return test_read_file(
        arena, text_format(arena, "tests/early/%s_%s.qvr", fixture.name, fixture.release));
}

static const char *migrate(Arena *arena, const char *source, Fixture fixture) {
    Migrated result = test_migrate(arena, source, fixture.release, "0.70");
    if (result.text == NULL) {
        fail_msg("%s\n%s", source, result.said);
    }
    return result.text;
}

// Meaning

static double log_joint(Arena *arena, Fixture fixture, const char *data, const char *sites) {
    return test_log_joint(arena, migrate(arena, read_fixture(arena, fixture), fixture), data,
                          sites);
}

static void the_kiln_keeps_its_density(void **state) {
    double gamma = 3 * log(1.5) - lgamma(3) + 2 * log(1.1) - 1.5 * 1.1;
    double mean = exp(-0.4 * 2.1 / 2) + 0.6;
    assert_close(log_joint(test_arena(state), FIXTURES[0], "{'crack': 1.5}",
                           "{'gloss': 0.4, 'depth': 1.1, 'over': 0.6}"),
                 test_log_normal(0.4, -0.5, 2) + gamma + log(2) + test_log_normal(0.6, 0, 1.2) +
                     test_log_normal(1.5, mean, 0.7),
                 1e-12);
}

static void the_orchard_keeps_its_density(void **state) {
    const double height[] = {1.5, 2.5, 3.0};
    const double yield[] = {1.0, 2.0, 3.5};
    double wanted = log(2) + test_log_normal(0.8, 0, 1.5) + 3 * log(4) - 4 - lgamma(4);
    for (size_t i = 0; i < COUNT_OF(height); i++) {
        wanted += test_log_normal(height[i], 2, 0.8) + test_log_normal(yield[i], height[i], 0.5);
    }
    assert_close(log_joint(test_arena(state), FIXTURES[1],
                           "{'leaves': 3, 'yield': [1.0, 2.0, 3.5]}",
                           "{'spread': 0.8, 'height': [1.5, 2.5, 3.0]}"),
                 wanted, 1e-12);
}

static void the_ferries_keep_their_density(void **state) {
    const double by_mode[] = {-1.0, 0.2, 0.9};
    const double mix[] = {0.2, 0.3, 0.5};
    const double delay[] = {0.1, -0.7, 1.2, 0.4}; // each trip is a group of its own
    double wanted = lgamma(6) - lgamma(3) + log(mix[1]) + 2 * log(mix[2]);
    wanted += 2 * (lgamma(6) + log(mix[0] * mix[1] * mix[2])); // the shares, which equal the mix
    for (size_t mode = 0; mode < COUNT_OF(mix); mode++) {
        wanted += test_log_normal(by_mode[mode], 0, 1.5);
    }
    for (size_t trip = 0; trip < COUNT_OF(delay); trip++) {
        double mass = 0;
        for (size_t mode = 0; mode < COUNT_OF(mix); mode++) {
            mass += mix[mode] * exp(test_log_normal(delay[trip], by_mode[mode], 1));
        }
        wanted += log(mass) + test_log_normal(1, by_mode[2] * sqrt(2), 2);
    }
    assert_close(log_joint(test_arena(state), FIXTURES[2],
                           "{'delay': [0.1, -0.7, 1.2, 0.4], 'load': [1.0, 1.0, 1.0, 1.0]}",
                           "{'by_mode': [-1.0, 0.2, 0.9], 'mix': [0.2, 0.3, 0.5], "
                           "'share': [[0.2, 0.3, 0.5], [0.2, 0.3, 0.5]]}"),
                 wanted, 1e-12);
}

// Layouts

typedef struct {
    Random random;
    Buffer out;
    const char *line_end;
    size_t break_rate, comment_rate; // in a hundred gaps
    size_t comment_count;
} Shuffler;

static size_t below(Shuffler *shuffler, size_t bound) {
    return random_bits(&shuffler->random) % bound;
}

#define PICK(shuffler, choices) (choices)[below(shuffler, COUNT_OF(choices))]

static void add_comment(Shuffler *shuffler) {
    static const char *const openers[] = {"#", "# ", "#! ", "#[", "#{ ", "#![", "### "};
    static const char *const tails[] = {"", " }#", " \" %s", " let x = (", " ⊢ ", " # ]"};
    const char *opener = PICK(shuffler, openers);
    buffer_format(&shuffler->out, "%snote<%zu>%s", opener, shuffler->comment_count++,
                  PICK(shuffler, tails));
}

static void add_gap(Shuffler *shuffler, bool may_be_empty) {
    static const char *const blanks[] = {"", "", " ", "  ", "    ", "\t", " \t", "          "};
    size_t start = shuffler->out.size;
    while (below(shuffler, 100) < shuffler->break_rate) {
        buffer_add(&shuffler->out, PICK(shuffler, blanks));
        if (below(shuffler, 100) < shuffler->comment_rate) {
            add_comment(shuffler);
        }
        buffer_add(&shuffler->out, shuffler->line_end);
    }
    buffer_add(&shuffler->out, PICK(shuffler, blanks));
    if (!may_be_empty && shuffler->out.size == start) {
        buffer_add(&shuffler->out, " ");
    }
}

static EarlyTree tokens_of(Arena *arena, const char *source, Fixture fixture) {
    EarlyTree tree = {.text = bytes_of(source)};
    assert_true(early_tokenize(arena, &tree, release_read(fixture.release),
                               &(Diagnostics){.arena = arena}));
    return tree;
}

// The same tokens, with every gap made up anew.
static Shuffler shuffle(Arena *arena, const EarlyTree *tree, uint64_t seed) {
    static const size_t rates[] = {0, 3, 20, 60};
    Shuffler shuffler = {{seed}, {.arena = arena}, .line_end = seed % 3 == 0 ? "\r\n" : "\n"};
    shuffler.break_rate = PICK(&shuffler, rates);
    shuffler.comment_rate = below(&shuffler, 100);
    buffer_add(&shuffler.out, seed % 5 == 0 ? "\xEF\xBB\xBF" : "");
    for (uint32_t token = 0; token < tree->tokens.count; token++) {
        bool is_punctuated = token == 0 || early_is_among(tree, token - 1, "( ) [ ] { } , :") ||
                             early_is_among(tree, token, "( ) [ ] { } , :");
        add_gap(&shuffler, is_punctuated);
        Bytes bytes = early_bytes(tree, token);
        buffer_add_bytes(&shuffler.out, bytes.data, bytes.size);
    }
    if (seed % 2 == 0) {
        add_comment(&shuffler);
    }
    return shuffler;
}

// With no places in it, so that it is the model alone.
static const char *model_of(Arena *arena, const char *source) {
    return test_module_text(arena, test_compile(arena, source));
}

// Each is there once, and in a comment, or the model would differ.
static void assert_comments_kept(Arena *arena, const char *text, size_t count) {
    size_t *seen = ARENA_ARRAY(arena, size_t, count);
    for (const char *at = text; (at = strstr(at, "note<")) != NULL; at++) {
        size_t number = strtoul(at + strlen("note<"), NULL, 10);
        assert_true(number < count);
        seen[number]++;
    }
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(seen[i], 1);
    }
}

static void assert_saved_alike(const char *source, const char *result) {
    assert_int_equal(byte_order_mark_size(bytes_of(source)),
                     byte_order_mark_size(bytes_of(result)));
    bool has_returns = strchr(source, '\r') != NULL;
    for (const char *feed = result; (feed = strchr(feed, '\n')) != NULL; feed++) {
        assert_int_equal(feed > result && feed[-1] == '\r', has_returns);
    }
}

static void layout_changes_no_model_and_loses_no_comment(void **state) {
    size_t rounds = test_rounds("QVRBUILD_LAYOUTS", 100);
    Arena *arena = test_arena(state);
    for (const Fixture *fixture = FIXTURES; fixture < FIXTURES + COUNT_OF(FIXTURES); fixture++) {
        const char *source = read_fixture(arena, *fixture);
        const char *model = model_of(arena, migrate(arena, source, *fixture));
        EarlyTree tree = tokens_of(arena, source, *fixture);
        for (uint64_t seed = 0; seed < rounds; seed++) {
            ArenaMark mark = arena_mark(arena);
            Shuffler shuffled = shuffle(arena, &tree, seed);
            const char *result = migrate(arena, buffer_text(&shuffled.out), *fixture);
            assert_string_equal(model_of(arena, result), model);
            assert_comments_kept(arena, result, shuffled.comment_count);
            assert_saved_alike(buffer_text(&shuffled.out), result);
            arena_rewind(arena, mark);
        }
    }
}

// Drops a few tokens, or puts others of the file in their place.
static const char *damage(Arena *arena, const EarlyTree *tree, uint64_t seed) {
    Shuffler shuffler = {{seed}, {.arena = arena}, "\n", .break_rate = 10, .comment_rate = 50};
    size_t count = tree->tokens.count;
    size_t start = below(&shuffler, count);
    size_t end = start + 1 + below(&shuffler, 4);
    for (uint32_t token = 0; token < count; token++) {
        bool is_hit = start <= token && token < end;
        if (!is_hit || seed % 2 == 0) {
            Bytes bytes = early_bytes(tree, is_hit ? (uint32_t)below(&shuffler, count) : token);
            buffer_add_bytes(&shuffler.out, bytes.data, bytes.size);
            add_gap(&shuffler, false);
        }
    }
    return buffer_text(&shuffler.out);
}

static void damaged_source_is_rewritten_or_refused_with_a_reason(void **state) {
    Arena *arena = test_arena(state);
    size_t refused = 0;
    enum { ROUNDS = 400 };
    for (const Fixture *fixture = FIXTURES; fixture < FIXTURES + COUNT_OF(FIXTURES); fixture++) {
        EarlyTree tree = tokens_of(arena, read_fixture(arena, *fixture), *fixture);
        for (uint64_t seed = 0; seed < ROUNDS; seed++) {
            ArenaMark mark = arena_mark(arena);
            Migrated result =
                test_migrate(arena, damage(arena, &tree, seed), fixture->release, "0.11");
            assert_true(result.text != NULL || result.said[0] != '\0');
            assert_lacks(result.said, "migrate-edits-clash");
            refused += result.text == NULL;
            arena_rewind(arena, mark);
        }
    }
    assert_in_range(refused, ROUNDS, ROUNDS * COUNT_OF(FIXTURES) - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_kiln_keeps_its_density),
        ARENA_TEST(the_orchard_keeps_its_density),
        ARENA_TEST(the_ferries_keep_their_density),
        ARENA_TEST(layout_changes_no_model_and_loses_no_comment),
        ARENA_TEST(damaged_source_is_rewritten_or_refused_with_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
