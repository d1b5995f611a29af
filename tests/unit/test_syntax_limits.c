// The parser at each of its limits, and on damaged sources.
#include "base/limits.h"
#include "syntax/dump.h"
#include "tests/support/syntax.h"
#include "tests/support/test.h"

// A source is `start`, then `open` some number of times, `middle`, `close` as often, and `end`.
typedef struct {
    const char *start, *open, *middle, *close, *end;
} Pattern;

static Bytes repeat(Arena *arena, Pattern pattern, size_t count) {
    Buffer out = {.arena = arena};
    buffer_add(&out, pattern.start);
    for (size_t i = 0; i < count; i++) {
        buffer_add(&out, pattern.open);
    }
    buffer_add(&out, pattern.middle);
    for (size_t i = 0; i < count; i++) {
        buffer_add(&out, pattern.close);
    }
    buffer_add(&out, pattern.end);
    return buffer_bytes(&out);
}

// `most` repeats are taken. One more, or enough to exhaust any stack, give just that error.
static void assert_limit(Arena *arena, Pattern pattern, size_t most, const char *code) {
    assert_string_equal(test_syntax_errors(arena, repeat(arena, pattern, most)), "");
    const size_t counts[] = {most + 1, 100000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const char *errors = test_syntax_errors(arena, repeat(arena, pattern, counts[i]));
        assert_contains(errors, code);
        assert_ptr_equal(strchr(errors, '\n'), strrchr(errors, '\n'));
    }
}

#define LET "program p : A -> B\n let x = "
#define RETURN "\n return x\n"

static void nesting_is_limited(void **state) {
    static const Pattern in_a_program[] = {
        {LET, "(", "1", ")", RETURN},
        {LET, "-f(", "1", ")", RETURN},
        {LET, "[", "1", "]", RETURN},
        {LET, "a -> ", "1", "", RETURN},
        {LET, "factor i : A in ", "1", "", RETURN},
        {"program p : A -> B\n sample x <- ", "f(", "1", ")", RETURN},
        {"define f : A !{} =\n return ", "construct C(", "1", ") as T", ""},
    };
    static const Pattern at_the_top[] = {
        {"object A : ", "(", "B", ")", ""},
        {"export ", "fan(", "f", ")", ""},
        {"instance s : ", "T[", "A", "]", ""},
        {"define f : ", "A -> ", "A", "", " !{} =\n g()"},
        {"define f : ", "S(", "Z", ")", " !{} =\n g()"},
    };
    for (size_t i = 0; i < COUNT_OF(in_a_program); i++) {
        assert_limit(test_arena(state), in_a_program[i], LIMIT_NESTING - 1, "nesting-too-deep");
    }
    for (size_t i = 0; i < COUNT_OF(at_the_top); i++) {
        assert_limit(test_arena(state), at_the_top[i], LIMIT_NESTING, "nesting-too-deep");
    }
}

static Bytes nested_blocks(Arena *arena, int depth) {
    Buffer out = {.arena = arena};
    buffer_add(&out, "define f = g");
    for (int level = 1; level <= depth; level++) {
        buffer_format(&out, " where\n%*sdefine g = h", level, "");
    }
    return buffer_bytes(&out);
}

static void blocks_are_limited(void **state) {
    Arena *arena = test_arena(state);
    assert_string_equal(test_syntax_errors(arena, nested_blocks(arena, LIMIT_NESTING)), "");
    assert_string_equal(test_syntax_errors(arena, nested_blocks(arena, 3 * LIMIT_NESTING)),
                        "102:102 nesting-too-deep: brackets, blocks and binders may be nested 100 "
                        "deep, and this is deeper\n");
}

static void chains_are_limited(void **state) {
    static const Pattern chains[] = {
        {LET, "a + ", "a", "", RETURN},
        {"object A : ", "B * ", "B", "", ""},
        {"export ", "f >> ", "f", "", ""},
        {"export f", ".dagger", "", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        assert_limit(test_arena(state), chains[i], LIMIT_EXPRESSION_DEPTH - 1,
                     "expression-too-deep");
    }
    // Brackets do not start the count again.
    Pattern bracketed = {LET "(", "a + ", "a)", " + a", RETURN};
    assert_limit(test_arena(state), bracketed, LIMIT_EXPRESSION_DEPTH / 2 - 1,
                 "expression-too-deep");
}

static void lists_and_programs_may_be_long(void **state) {
    Arena *arena = test_arena(state);
    enum { COUNT = 20000 };
    Diagnostics diagnostics = {.arena = arena};
    Pattern pattern = {LET "[", "1, ", "1]", "\n sample x <- f [a]", RETURN};
    SyntaxFile file = syntax_parse(arena, repeat(arena, pattern, COUNT), &diagnostics);
    assert_int_equal(diagnostics.list.count, 0);
    const Syntax *steps = file.declarations->items[0]->program.steps;
    assert_int_equal(steps->count, COUNT + 1);
    assert_int_equal(steps->items[0]->binding.value->count, COUNT + 1);
}

static void size_is_limited(void **state) {
    Arena *arena = test_arena(state);
    char *comment =
        memset(ARENA_ARRAY(arena, char, LIMIT_SOURCE_BYTES + 1), '#', LIMIT_SOURCE_BYTES + 1);
    Diagnostics diagnostics = {.arena = arena};
    assert_int_equal(
        syntax_parse(arena, (Bytes){comment, LIMIT_SOURCE_BYTES}, &diagnostics).comments.count, 1);
    assert_int_equal(diagnostics.list.count, 0);
    syntax_parse(arena, (Bytes){comment, LIMIT_SOURCE_BYTES + 1}, &diagnostics);
    assert_int_equal(diagnostics.list.count, 1);
    assert_string_equal(diagnostics.list.items[0].code, "source-too-large");
}

static void errors_are_limited(void **state) {
    Arena *arena = test_arena(state);
    Pattern pattern = {"program p : A -> B\n", " let x\n", "", "", RETURN};
    const char *errors = test_syntax_errors(arena, repeat(arena, pattern, SYNTAX_ERROR_LIMIT));
    assert_lacks(errors, "too-many-errors");
    errors = test_syntax_errors(arena, repeat(arena, pattern, 10000));
    assert_true(
        text_ends_with(errors, "\n52:7 too-many-errors: stopping here, after 50 syntax errors\n"));
}

// Every part of the grammar, as words that are joined by spaces.
static const char SAMPLE[] =
    "#! doc \n"
    "composition c [ level = rule ] \n"
    "  j ( t ) = t \n"
    "object A , B : Real 2 { low = - 1. } * T ( A ) \n"
    "morphism f : A -> B [ a = [ \"s\" ] ] ~ N ( a = m [ i ] ) \n"
    "define g = scan ( f , init = h ) >> t [ A ] ( ) . dagger where \n"
    "  define t = f \n"
    "program p [ k : Mor [ A , B ] ] ( x : T [ A ] ( [ 2 ] ) ) : A -> B \n"
    "  marginalize z : A <- C ( \n"
    "      w , # note \n"
    "  ) [ over = A ] \n"
    "    let y <- q ( 1 ) \n"
    "  score s = factor i : A in { 0 -> e -> not ( e , m . f ( ) ) } #{ b }# \n"
    "  return ( a : z ) \n"
    "deduction d : A -> B \n"
    "  rule r : X / Y , Y ⊢ X #[ a ] \n"
    "  lexicon \n"
    "    \"a\" : * = x \n"
    "signature S \n"
    "  binders \n"
    "    L : binds ( x : T ) in ( b : T ) -> T \n"
    "encoder E : S \n"
    "  op C ( a ) recurrent s |-> a \n"
    "loss l \n"
    "  1 \n"
    "family V ( n : Nat ) : Type \n"
    "  constructor C : A * B -> V ( S ( n ) ) \n"
    "handler h for E : A -> B [ introduces = ! { s | r lacks t } ] \n"
    "  get ( a ) resumes 1 => \n"
    "    let b : A <- perform s . get ( ) \n"
    "    if b then \n"
    "      resume ( construct C ( ) as V ) \n"
    "    else \n"
    "      case b motive => A \n"
    "        C => \n"
    "          return 1 \n"
    "relation r [ algebra = markov , states = 1 ] \n"
    "  arc 0 -> 0 [ labels = ( eps ) , weight = w ] \n";

// A run of up to `most` words, from one space to another.
static Span random_words(uint64_t *seed, const char *text, size_t most) {
    size_t start = test_pick(seed, strlen(text));
    start += strcspn(text + start, " ");
    size_t end = start;
    for (size_t left = test_pick(seed, most + 1); left > 0 && text[end] != '\0'; left--) {
        end += 1 + strcspn(text + end + 1, " ");
    }
    return (Span){(uint32_t)start, (uint32_t)end};
}

static const char *mutate(Arena *arena, uint64_t *seed, const char *text) {
    Span cut = random_words(seed, text, 2);
    Span pasted = random_words(seed, SAMPLE, 2);
    bool truncates = test_pick(seed, 10) == 0;
    return text_format(arena, "%.*s%.*s%s\n", (int)cut.start, text,
                       (int)(pasted.end - pasted.start), SAMPLE + pasted.start,
                       truncates ? "" : text + cut.end);
}

// Checks that spans nest and that only whole statements are missing. Gives the number of those.
static size_t check_node(const Syntax *node, Span outer, bool may_be_missing) {
    assert_true(node->span.start <= node->span.end);
    if (node->kind == SYNTAX_ERROR) {
        assert_true(may_be_missing);
        return 1;
    }
    assert_true(outer.start <= node->span.start && node->span.end <= outer.end);
    bool has_items = syntax_has_items(node->kind);
    size_t missing = 0;
    for (size_t i = 0; i < (has_items ? node->count : SYNTAX_SLOT_COUNT); i++) {
        const Syntax *child = has_items ? node->items[i] : node->slots[i];
        bool holds_steps = (node->kind == SYNTAX_PROGRAM && child == node->program.steps) ||
                           (node->kind == SYNTAX_MARGINALIZE && child == node->draw.body);
        if (child != NULL) {
            missing += check_node(child, node->span, has_items ? may_be_missing : holds_steps);
        }
    }
    return missing;
}

static bool check_source(Arena *arena, const char *text) {
    // An exact copy, so that a sanitizer sees any read past its end.
    Bytes source = {arena_copy(arena, text, strlen(text), 1), strlen(text)};
    Diagnostics diagnostics = {.arena = arena};
    SyntaxFile file = syntax_parse(arena, source, &diagnostics);
    size_t missing = check_node(file.declarations, (Span){0, (uint32_t)source.size}, true);
    assert_true(missing == 0 || diagnostics.error_count > 0);
    VECTOR_EACH (error, &diagnostics.list) {
        assert_true(error->span.start <= error->span.end && error->span.end <= source.size);
        assert_null(strchr(error->message, '\n'));
        assert_lacks(error->message, "(null)");
    }
    syntax_print(&(Buffer){.arena = arena}, &file);
    return diagnostics.error_count == 0;
}

static void damaged_sources_give_sound_trees(void **state) {
    Arena *arena = test_arena(state);
    enum { ROUNDS = 5000 };
    assert_true(check_source(arena, SAMPLE));
    uint64_t seed = 1;
    size_t accepted = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        const char *text = SAMPLE;
        for (size_t edit = 0; edit <= round % 4; edit++) {
            text = mutate(arena, &seed, text);
        }
        accepted += check_source(arena, text);
        arena_free(arena);
    }
    assert_in_range(accepted, 1, ROUNDS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(nesting_is_limited),
        ARENA_TEST(blocks_are_limited),
        ARENA_TEST(chains_are_limited),
        ARENA_TEST(lists_and_programs_may_be_long),
        ARENA_TEST(size_is_limited),
        ARENA_TEST(errors_are_limited),
        ARENA_TEST(damaged_sources_give_sound_trees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
