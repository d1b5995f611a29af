// Indentation, lists over several lines, comments, encodings, spans and recovery.
#include "syntax/dump.h"
#include "tests/support/syntax.h"
#include "tests/support/test.h"

static const SyntaxFrame WHOLE_FILE = {"", "\n"};

static void layouts_are_taken(void **state) {
    static const SyntaxCase cases[] = {
        {"object A : {\n    a,\n\n    # note\n      b, # note\n}", "(enumeration a b)"},
        {"object A : {\na,\nb}", "(enumeration a b)"},
        {"object A : {\na,\nb,\n}", "(enumeration a b)"},
        {"object A : {\na,}", "(enumeration a)"},
        {"program p(\n"
         "    a,\n"
         ") : A -> B\n"
         "    let m = [\n"
         "        [\n"
         "            1,\n"
         "        ],\n"
         "        [2],\n"
         "    ]\n"
         "    return m",
         "value=(array (array 1) (array 2))"},
        {"   object A : B\n object C : D", "value=B\nobject names=[C]"},
        {"program p : A -> B\n"
         "    let a = 1\n"
         "        let b = 2\n"
         "let c = 3\n"
         "  return c",
         "value=1\n    let name=b value=2\n    let name=c value=3\n"},
        {"program p : A -> B\n"
         "\tmarginalize z <- f\n"
         "         let a = 1\n"
         "        let b = 2\n"
         "\treturn b",
         "        let name=a value=1\n    let name=b"},
        {"program p : A -> B\n    #{ x }# let a = 1\n    return a", "let name=a"},
    };
    assert_accepts(state, WHOLE_FILE, cases);
}

static void bad_layouts_are_refused(void **state) {
    static const SyntaxCase cases[] = {
        {"object A : {\n    a,\n    b\n}", "3:6 syntax-error: expected `,`"},
        {"object A : {\n    a,\n    }", "3:5 indentation"},
        {"object A : {\n    a, b,\n}", "one item a line"},
        {"object A : {a,\n    b}", "right after its opening bracket"},
        {"object A : {\na,\nb\n}", "expected `,` or `}`"},
        {"object A : {\n    a,\nb,\n}", "expected `}`"},
        {"bundle b : [\n  a,\n]", "must stay on one line"},
        {"object A : {", "found the end of the file"},
        {"object A : B #{ open\nobject C : D", "1:14 unclosed-comment"},
    };
    assert_rejects(state, WHOLE_FILE, cases);
}

static void comments_are_kept_and_docs_attached(void **state) {
    static const SyntaxCase cases[] = {
        {"#! One.\n#!   Two.  \nobject A : B", "value=B doc=\"One.\\nTwo.\""},
        {"# plain\n\n#!/bin/sh\nobject A : B", "doc=\"/bin/sh\""},
        {"program p : A -> B\n"
         "    #! First.\n"
         "    let a = 1\n"
         "    return a\n"
         "#! Next.\n"
         "export p",
         "value=1 doc=\"First.\"\nexport value=p doc=\"Next.\""},
        {"program p : A -> B\n    #! Apart.\n\n    let a = 1\n    return a", "value=1\n"},
        {"#\n## a\r\nobject A #{ b\nc }# : B # d", "comment line=1 \"#\"\n"
                                                   "comment line=2 \"## a\"\n"
                                                   "comment line=3 \"#{ b\\nc }#\"\n"
                                                   "comment line=4 \"# d\"\n"},
        {"define f #{ once }# = g", "value=g\ncomment line=1 \"#{ once }#\"\n"},
    };
    assert_accepts(state, WHOLE_FILE, cases);
}

static void misplaced_docs_are_refused(void **state) {
    static const SyntaxCase cases[] = {
        {"#! Gap.\n\nobject A : B", "1:1 misplaced-doc-comment"},
        {"#! Gap.\n# plain\nobject A : B", "misplaced-doc-comment"},
        {"object A : B\n#! Last.", "2:1 misplaced-doc-comment"},
        {"object A : B #! Beside.", "a line of its own"},
        {"#!\nobject A : B", "empty-doc-comment"},
        {"program p : A -> B\n"
         "    let a = 1\n"
         "    #! Second.\n"
         "    let b = 2\n"
         "    return a",
         "3:5 misplaced-doc-comment"},
    };
    assert_rejects(state, WHOLE_FILE, cases);
}

static const char MODEL[] = "#! Rows.\n"
                            "object Row : {\n"
                            "    a,\n"
                            "}\n"
                            "\n"
                            "program p : Row -> Row\n"
                            "    marginalize z <- f [over=Row]\n"
                            "        observe y <- g(z)\n"
                            "\n"
                            "    return y\n";

static const char *replaced(Arena *arena, const char *text, const char *old, const char *new) {
    Buffer out = {.arena = arena};
    for (const char *at; (at = strstr(text, old)) != NULL; text = at + strlen(old)) {
        buffer_format(&out, "%.*s%s", (int)(at - text), text, new);
    }
    buffer_add(&out, text);
    return buffer_text(&out);
}

// The tree without its list of comments.
static const char *declarations_of(Arena *arena, const char *source) {
    const char *tree = test_tree(arena, source);
    return text_copy(arena, tree, (size_t)(strstr(tree, "comment line") - tree));
}

static void ways_of_saving_change_nothing(void **state) {
    Arena *arena = test_arena(state);
    static const char *const changes[][2] = {
        {"\n", "\r\n"}, {"\n", "\r\r\n"},      {"\n", " \t\n"},
        {"    ", "\t"}, {"    ", " "},         {"#!", "\xEF\xBB\xBF#!"},
        {"y\n", "y"},   {"y\n", "y\n\n  \n "}, {"\n\n", "\n\f\n"},
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const char *variant = replaced(arena, MODEL, changes[i][0], changes[i][1]);
        assert_string_not_equal(variant, MODEL);
        assert_string_equal(declarations_of(arena, variant), declarations_of(arena, MODEL));
    }
    assert_string_equal(test_tree(arena, ""), "");
    assert_string_equal(test_tree(arena, "\xEF\xBB\xBF"), "");
}

#define LITERAL(text)                                                                              \
    { text, sizeof(text) - 1 }

static void other_encodings_are_named(void **state) {
    static const struct {
        Bytes source;
        const char *expected;
    } cases[] = {
        {LITERAL("\xFF\xFEo\0b\0"), "1:1 source-encoding: expected UTF-8 text, found UTF-16"},
        {LITERAL("\xFE\xFF\0o\0b"), "found UTF-16"},
        {LITERAL("o\0b\0j\0"), "found UTF-16"},
        {LITERAL("\0o\0b\0j"), "found UTF-16"},
        {LITERAL("\xFF\xFE\0\0o\0\0\0"), "found UTF-32"},
        {LITERAL("object A : B\n# caf\xE9\n"),
         "2:6 source-encoding: expected UTF-8 text, found the byte 0xE9"},
        {LITERAL("# \xC0\x80"), "0xC0"},
        {LITERAL("# \xED\xA0\x80"), "0xED"},
        {LITERAL("# \xF4\x90\x80\x80"), "0xF4"},
        {LITERAL("# \xE2\x8A"), "0xE2"},
        {LITERAL("object A\0 : B"), "1:9 source-encoding: expected UTF-8 text, found a NUL byte"},
        {LITERAL("# a longer line of text, \xE9 and more after it"), "1:26 source-encoding"},
        {LITERAL("# a longer line of text, \0 and more after it"), "1:26 source-encoding"},
        {LITERAL("# note\robject A : B\r"), "1:7 line-ending"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(test_syntax_errors(test_arena(state), cases[i].source), cases[i].expected);
    }
}

static const char *text_at(Arena *arena, const char *source, const Syntax *node) {
    return text_copy(arena, source + node->span.start, node->span.end - node->span.start);
}

static void spans_cover_what_was_written(void **state) {
    Arena *arena = test_arena(state);
    const char *source =
        "program p : A -> B\n    let x = (a + b) * f(c)--1 # note\n    return x\n\n";
    Diagnostics diagnostics = {.arena = arena};
    const Syntax *program =
        syntax_parse(arena, bytes_of(source), &diagnostics).declarations->items[0];
    const Syntax *step = program->program.steps->items[0];
    const Syntax *product = step->binding.value->binary.left;
    assert_int_equal(program->span.end, strlen(source) - 2);
    assert_string_equal(text_at(arena, source, step), "let x = (a + b) * f(c)--1");
    assert_string_equal(text_at(arena, source, product), "(a + b) * f(c)");
    assert_string_equal(text_at(arena, source, product->binary.left), "a + b");
    assert_string_equal(text_at(arena, source, product->binary.right->call.arguments), "(c)");
    assert_string_equal(text_at(arena, source, step->binding.value->binary.right), "-1");
}

static void json_names_children_and_keeps_comments(void **state) {
    Arena *arena = test_arena(state);
    Diagnostics diagnostics = {.arena = arena};
    SyntaxFile file = syntax_parse(arena, bytes_of("#! Doc.\ncategory S"), &diagnostics);
    json_t *found = syntax_to_json(&file);
    json_t *expected =
        json_pack("{s[{ss s[ii] ss ss s[{ss s[ii] ss}]}] s[{s[ii] ss}]}", "declarations", "kind",
                  "category", "span", 8, 18, "text", "category", "doc", "Doc.", "names", "kind",
                  "name", "span", 17, 18, "text", "S", "comments", "span", 0, 7, "text", "#! Doc.");
    assert_true(json_equal(found, expected));
    json_decref(found);
    json_decref(expected);
}

// The lines that have errors: "2 5 ".
static const char *error_lines(Arena *arena, const char *source) {
    Buffer out = {.arena = arena};
    const char *errors = test_syntax_errors(arena, bytes_of(source));
    for (const char *line = errors; *line != '\0'; line = strchr(line, '\n') + 1) {
        buffer_format(&out, "%.*s ", (int)strcspn(line, ":"), line);
    }
    return buffer_text(&out);
}

static void each_fault_gives_one_error(void **state) {
    static const SyntaxCase cases[] = {
        {"object A :\nobject B : FinSet 2\nobject C FinSet 2\n", "1 3 "},
        {"program p : A B\n  let a = *\n  let b = 1\n  sample c\n  return c\n", "1 2 4 "},
        {"program p : A -> B\n  let a = f(1\n  let b = 2 2\n  return b\n", "2 3 "},
        {"program p : A -> B\n  let a = f(\n  let b = 2\n  return b\n", "3 "},
        {"program p : A -> B\n  let a = f(\n  1 1,\n  2,\n  )\n  let b =\n  return b\n", "3 6 "},
        {"program p : A -> B\n  sample a <- f(b,\n                c)\n  return a\n", "2 "},
        {"program p(\n  a b,\n  c,\n) : A -> B\n  let a =\n  return a\n", "2 5 "},
        {"program p : A -> B\n"
         "  marginalize z <- f\n"
         "    let a =\n"
         "    let b =\n"
         "  retrun a\n"
         "export\n",
         "3 4 5 6 "},
        {"program p : A -> B\n  marginalize <- f\n    let a = 1\n  return a\n", "2 "},
        {"porgram p : A -> B\n  let a = 1\n  return a\nexport p\n", "1 "},
        {"deduction d : A -> B\n  rule a\n  rule b : X |- X\n  rule c\n", "2 4 "},
        {"define f : A !{} =\n  if a then\n    return\n  else\n    return\n", "3 5 "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(error_lines(test_arena(state), cases[i].source), cases[i].expected);
    }
}

static void what_failed_leaves_its_names(void **state) {
    const char *source = "object A, B : FinSet\n"
                         "program p : A -> B\n"
                         "    sample (u, v) <- f(]\n"
                         "    w <- g\n"
                         "    let x = 1\n"
                         "    return x\n"
                         "effect E\n"
                         "    op\n"
                         "export p q\n";
    assert_string_equal(test_recovered_tree(test_arena(state), source),
                        "error names=[A B]\n"
                        "program name=p domain=A codomain=B result=x\n"
                        "  steps:\n"
                        "    error names=[u v]\n"
                        "    error names=[w]\n"
                        "    let name=x value=1\n"
                        "error names=[E]\n"
                        "error\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(layouts_are_taken),
        ARENA_TEST(bad_layouts_are_refused),
        ARENA_TEST(comments_are_kept_and_docs_attached),
        ARENA_TEST(misplaced_docs_are_refused),
        ARENA_TEST(ways_of_saving_change_nothing),
        ARENA_TEST(other_encodings_are_named),
        ARENA_TEST(spans_cover_what_was_written),
        ARENA_TEST(json_names_children_and_keeps_comments),
        ARENA_TEST(each_fault_gives_one_error),
        ARENA_TEST(what_failed_leaves_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
