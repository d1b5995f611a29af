#include "tests/support/test.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"

int test_arena_open(void **state) {
    *state = calloc(1, sizeof(Arena));
    return *state == NULL;
}

int test_arena_close(void **state) {
    arena_free(*state);
    free(*state);
    return 0;
}

Arena *test_arena(void **state) {
    return *state;
}

void test_contains(const char *text, const char *part, const char *file, int line) {
    if (text == NULL || strstr(text, part) == NULL) {
        print_error("wanted \"%s\" in:\n%s\n", part, text != NULL ? text : "(nothing)");
        _fail(file, line);
    }
}

void test_lacks(const char *text, const char *part, const char *file, int line) {
    if (text == NULL || strstr(text, part) != NULL) {
        print_error("wanted no \"%s\" in:\n%s\n", part, text != NULL ? text : "(nothing)");
        _fail(file, line);
    }
}

bool test_is_close(double found, double wanted, double tolerance) {
    return found == wanted ||
           (isfinite(wanted) && fabs(found - wanted) <= tolerance * fmax(1, fabs(wanted)));
}

void test_close(double found, double wanted, double tolerance, const char *file, int line) {
    if (!test_is_close(found, wanted, tolerance)) {
        print_error("wanted %.17g, found %.17g\n", wanted, found);
        _fail(file, line);
    }
}

const char *test_read_file(Arena *arena, const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    Buffer text = {.arena = arena};
    for (int byte; (byte = getc(file)) != EOF;) {
        buffer_add_character(&text, (char)byte);
    }
    assert_int_equal(fclose(file), 0);
    return buffer_text(&text);
}

Texts test_paths(Arena *arena, const char *pattern) {
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0) {
        fail_msg("nothing matches %s", pattern);
    }
    Texts paths = {0};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        VECTOR_PUSH(arena, &paths, text_keep(arena, found.gl_pathv[i]));
    }
    globfree(&found);
    return paths;
}

size_t test_rounds(const char *variable, size_t usual) {
    const char *asked = getenv(variable);
    return asked != NULL ? strtoul(asked, NULL, 10) : usual;
}

size_t test_pick(uint64_t *state, size_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % bound;
}

double test_log_normal(double x, double loc, double scale) {
    return -0.5 * pow((x - loc) / scale, 2) - log(scale * sqrt(2 * M_PI));
}

int test_compare_doubles(const void *left, const void *right) {
    double first = *(const double *)left;
    double second = *(const double *)right;
    return (first > second) - (first < second);
}
