// The hops after 0.11. Each file of tests/late/ is a module before and after them, as a diff.
#include "base/buffer.h"
#include "base/limits.h"
#include "machine/random.h"
#include "migrate/source/scan.h"
#include "migrate/source/upgrade.h"
#include "tests/support/early.h"
#include "tests/support/test.h"

typedef struct {
    const char *path;
    Release release;
    const char *findings, *warnings; // codes, separated by spaces
    const char *before, *after;
} Fixture;

typedef VECTOR(Fixture) Fixtures;

static const char *header_of(Arena *arena, const char *text, const char *key) {
    const char *line = strstr(text, key);
    if (line == NULL || line > strstr(text, "\n\n")) {
        return "";
    }
    line += strlen(key);
    return text_copy(arena, line, strcspn(line, "\n"));
}

static const char *side_of(Arena *arena, const char *text, char left_out) {
    Buffer side = {.arena = arena};
    for (const char *line = strstr(text, "\n\n") + 2; *line != '\0';) {
        size_t size = strcspn(line, "\n") + 1;
        if (line[0] != left_out) {
            buffer_add_bytes(&side, line + 2, size - 2);
        }
        line += size;
    }
    return buffer_text(&side);
}

static Fixtures read_fixtures(Arena *arena) {
    Texts paths = test_paths(arena, "tests/late/*.diff");
    Fixtures fixtures = {0};
    VECTOR_EACH (path, &paths) {
        const char *text = test_read_file(arena, *path);
        VECTOR_PUSH(arena, &fixtures,
                    (Fixture){*path, release_read(header_of(arena, text, "release: ")),
                              header_of(arena, text, "findings: "),
                              header_of(arena, text, "warnings: "), side_of(arena, text, '+'),
                              side_of(arena, text, '-')});
    }
    return fixtures;
}

static Upgraded upgrade(Arena *arena, const Fixture *fixture, const char *source,
                        Diagnostics *said) {
    *said = (Diagnostics){.arena = arena};
    Upgraded upgraded;
    UpgradeOptions options = {fixture->release, RELEASE_CURRENT, .accepts_all = true};
    if (!upgrade_source(arena, bytes_of(source), options, &upgraded, said)) {
        fail_msg("%s: %s\n%s", fixture->path, said->list.items[said->list.count - 1].message,
                 source);
    }
    return upgraded;
}

static void assert_upgrades_to(Arena *arena, const Fixture *fixture, const char *before,
                               const char *after) {
    Diagnostics said;
    Bytes text = upgrade(arena, fixture, before, &said).text;
    if (!bytes_equal(text, bytes_of(after))) {
        fail_msg("%s became\n%.*s", fixture->path, (int)text.size, text.data);
    }
}

static void assert_codes(Arena *arena, const Fixture *fixture, const Diagnostics *given,
                         const char *wanted) {
    Buffer codes = {.arena = arena};
    VECTOR_EACH (diagnostic, &given->list) {
        if (!text_among(diagnostic->code, wanted)) {
            fail_msg("%s: unwanted %s", fixture->path, diagnostic->code);
        }
        buffer_format(&codes, "%s ", diagnostic->code);
    }
    for (const char *at = wanted + strspn(wanted, " "); *at != '\0'; at += strspn(at, " ")) {
        const char *code = text_copy(arena, at, strcspn(at, " "));
        if (!text_among(code, buffer_text(&codes))) {
            fail_msg("%s: no %s", fixture->path, code);
        }
        at += strlen(code);
    }
}

static void each_fixture_gives_its_text_and_says_only_its_codes(void **state) {
    Arena *arena = test_arena(state);
    Fixtures fixtures = read_fixtures(arena);
    VECTOR_EACH (fixture, &fixtures) {
        assert_upgrades_to(arena, fixture, fixture->before, fixture->after);
        Diagnostics said;
        Upgraded upgraded = upgrade(arena, fixture, fixture->before, &said);
        assert_codes(arena, fixture, &upgraded.findings, fixture->findings);
        assert_codes(arena, fixture, &said,
                     text_format(arena, "%s %s", fixture->findings, fixture->warnings));
    }
}

// With a byte-order mark, CR LF, tabs, and no last line break.
static const char *as_saved_elsewhere(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    buffer_add(&out, "\xEF\xBB\xBF");
    for (const char *at = text; at[1] != '\0'; at++) {
        bool is_indent = at > text && strncmp(at, "    ", 4) == 0 &&
                         strchr("\n\t", out.data[out.size - 1]) != NULL;
        buffer_add(&out, is_indent ? "\t" : *at == '\n' ? "\r\n" : (char[]){*at, '\0'});
        at += is_indent ? 3 : 0;
    }
    return buffer_text(&out);
}

static void line_ends_and_tabs_are_kept(void **state) {
    Arena *arena = test_arena(state);
    Fixtures fixtures = read_fixtures(arena);
    VECTOR_EACH (fixture, &fixtures) {
        assert_upgrades_to(arena, fixture, as_saved_elsewhere(arena, fixture->before),
                           as_saved_elsewhere(arena, fixture->after));
    }
}

// Block comments wherever there is a space, and line comments at the ends of lines and between
// them.
static const char *with_comments(Arena *arena, const char *text, Random *random, size_t *count) {
    Buffer out = {.arena = arena};
    bool in_comment = false;
    bool in_string = false;
    for (const char *at = text; *at != '\0'; at++) {
        in_string ^= *at == '"' && !in_comment;
        in_comment |= at[0] == '#' && at[1] != '[';
        if (!in_comment && !in_string && random_uniform(random) < 0.3) {
            if (*at == '\n') {
                buffer_format(&out, "  # c%zu;\n\n  # c%zu;", *count, *count + 1);
                *count += 2;
            } else if (*at == ' ' && at[-1] != ' ' && at[-1] != '\n') {
                buffer_format(&out, " #{ c%zu; }#", (*count)++);
            }
        }
        in_comment &= *at != '\n';
        buffer_add_character(&out, *at);
    }
    return buffer_text(&out);
}

static void comments_change_nothing_and_are_all_kept(void **state) {
    Arena *arena = test_arena(state);
    Fixtures fixtures = read_fixtures(arena);
    Random random = {1};
    for (size_t i = 0; i < 20 * fixtures.count; i++) {
        const Fixture *fixture = &fixtures.items[i % fixtures.count];
        ArenaMark mark = arena_mark(arena);
        size_t count = 0;
        const char *source = with_comments(arena, fixture->before, &random, &count);
        Diagnostics said;
        Bytes bytes = upgrade(arena, fixture, source, &said).text;
        const char *text = text_copy(arena, bytes.data, bytes.size);
        if (scan_texts_differ(arena, bytes, bytes_of(fixture->after), &(Span){0})) {
            fail_msg("%s\n%s\nbecame\n%s", fixture->path, source, text);
        }
        for (size_t comment = 0; comment < count; comment++) {
            assert_contains(text, text_format(arena, " c%zu;", comment));
        }
        arena_rewind(arena, mark);
    }
}

// A piece of one fixture takes the place of a piece of another.
static void damaged_source_is_rewritten_or_refused_at_a_place(void **state) {
    Arena *arena = test_arena(state);
    Fixtures fixtures = read_fixtures(arena);
    Random random = {2};
    size_t tries = test_rounds("QVRBUILD_MUTATIONS", 60) * fixtures.count;
    for (size_t i = 0; i < tries; i++) {
        const Fixture *fixture = &fixtures.items[i % fixtures.count];
        ArenaMark mark = arena_mark(arena);
        const char *other = fixtures.items[(i / fixtures.count) % fixtures.count].before;
        size_t start = (size_t)(random_uniform(&random) * (double)strlen(fixture->before));
        size_t cut = strnlen(fixture->before + start, (size_t)(random_uniform(&random) * 8));
        const char *source = text_format(
            arena, "%.*s%.*s%s", (int)start, fixture->before, (int)(random_uniform(&random) * 8),
            other + (size_t)(random_uniform(&random) * (double)strlen(other)),
            fixture->before + start + cut);
        Diagnostics said = {.arena = arena};
        UpgradeOptions options = {fixture->release, RELEASE_CURRENT, .accepts_all = true};
        bool is_done = upgrade_source(arena, bytes_of(source), options, &(Upgraded){0}, &said);
        assert_true(is_done == (said.error_count == 0));
        VECTOR_EACH (diagnostic, &said.list) {
            assert_in_range(diagnostic->span.end, diagnostic->span.start, strlen(source));
        }
        arena_rewind(arena, mark);
    }
}

#define PROGRAM "program p : A -> A\n    "
#define TEMPLATE "program t(G : FinSet, s : Real) : G -> G\n    return s\n"

static void bad_source_gets_an_error_at_its_place(void **state) {
    static const struct {
        const char *release, *source, *said;
    } CASES[] = {
        {"0.14", PROGRAM "sample x <- Normal(0.0, 1.0\n    return x\n", "2:23 syntax-error"},
        {"0.14", PROGRAM "sample x <- Normal(0.0, 1.0]\n", "2:23 syntax-error"},
        {"0.14", "object A : FinSet 2)\n", "1:20 syntax-error"},
        {"0.14", "object A :\n", "1:11 syntax-error"},
        {"0.14", "define f = g\n", "1:1 syntax-error"},
        {"0.14", "latent f : A -> B\n", "1:1 syntax-error"},
        {"0.14", "let f = g ? h\n", "1:11 unexpected-character"},
        {"0.14", "let f = from_data(\"k)\n", "1:19 unclosed-string"},
        {"0.14", "let f = g where\n    " PROGRAM, "2:5 syntax-error"},
        {"0.14", "#{ open\n", "1:1 unclosed-comment"},
        {"0.18", PROGRAM "let b = m < 1.0\n", "2:15 syntax-error"},
        {"0.18", PROGRAM "let b <- f()\n", "2:11 syntax-error"},
        {"0.23", PROGRAM "sample x <- Normal(0.0, 1.0, 2.0)\n", "2:34 argument-count"},
        {"0.64", "program p[G : FinSet] : G -> G\n", "1:10 syntax-error"},
        {"0.64", TEMPLATE PROGRAM "sample x <- t(A)\n", "4:18 argument-count"},
        {"0.64", "program p(x, s : Real) : A -> A\n    return s\n", "1:11 parameter-untyped"},
        {"0.25", "morphism k : A -> A ~ Normal(loc=m, scale=1.0)\ndefine c = k >> k\n",
         "1:23 kernel-argument"},
        {"0.20", "deduction D : A -> A\n    atoms var\n    lexicon from \"w.tsv\"\n",
         "3:5 atom-in-lexicon-file"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Migrated result =
            test_migrate(test_arena(state), CASES[i].source, CASES[i].release, "0.70");
        assert_null(result.text);
        assert_contains(result.said, CASES[i].said);
    }
}

static void logits_need_a_release_that_can_say_them(void **state) {
    static const char source[] = PROGRAM "observe y <- Categorical(scores)\n    return y\n";
    assert_contains(test_migrate(test_arena(state), source, "0.17", "0.23").said,
                    "2:30 migrate-cannot-stop");
    assert_contains(test_migrate(test_arena(state), source, "0.17", "0.24").text, "logits=scores");
}

static void a_partly_named_call_is_finished(void **state) {
    static const char source[] = PROGRAM "sample x <- StudentT(3.0, loc=m, 2.0)\n    return x\n";
    assert_contains(test_migrate(test_arena(state), source, "0.23", "0.24").text,
                    "StudentT(df=3.0, loc=m, scale=2.0)");
}

static const char *repeated(Arena *arena, const char *piece, size_t count) {
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        buffer_add(&out, piece);
    }
    return buffer_text(&out);
}

static Migrated migrate_value(Arena *arena, const char *opening, const char *closing,
                              size_t count) {
    return test_migrate(arena,
                        text_format(arena, PROGRAM "let x = %s1%s\n    return x\n",
                                    repeated(arena, opening, count),
                                    repeated(arena, closing, count)),
                        "0.14", "0.70");
}

static void depth_is_bounded(void **state) {
    enum { FAR = 100 * 1000 };
    Arena *arena = test_arena(state);
    assert_non_null(migrate_value(arena, "exp(", ")", LIMIT_NESTING - 1).text);
    assert_non_null(migrate_value(arena, "1 / ", "", LIMIT_EXPRESSION_DEPTH - 1).text);
    assert_contains(migrate_value(arena, "(", ")", FAR).said, "nesting-too-deep");
    assert_contains(migrate_value(arena, "a -> ", "", FAR).said, "nesting-too-deep");
    assert_contains(migrate_value(arena, "factor i : A in ", "", FAR).said, "nesting-too-deep");
    assert_contains(migrate_value(arena, "1 + ", "", FAR).said, "expression-too-deep");
    const char *methods = text_format(arena, "export f%s\n", repeated(arena, ".dagger", FAR));
    assert_contains(test_migrate(arena, methods, "0.14", "0.70").said, "expression-too-deep");
    Buffer blocks = {.arena = arena};
    for (size_t i = 0; i < 2 * (size_t)LIMIT_NESTING; i++) {
        buffer_format(&blocks, "%slet f = g where\n", repeated(arena, " ", i));
    }
    assert_contains(test_migrate(arena, buffer_text(&blocks), "0.14", "0.70").said,
                    "nesting-too-deep");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_fixture_gives_its_text_and_says_only_its_codes),
        ARENA_TEST(line_ends_and_tabs_are_kept),
        ARENA_TEST(comments_change_nothing_and_are_all_kept),
        ARENA_TEST(damaged_source_is_rewritten_or_refused_at_a_place),
        ARENA_TEST(bad_source_gets_an_error_at_its_place),
        ARENA_TEST(logits_need_a_release_that_can_say_them),
        ARENA_TEST(a_partly_named_call_is_finished),
        ARENA_TEST(depth_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
