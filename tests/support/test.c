#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"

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

void test_close(double found, double wanted, double tolerance, const char *file, int line) {
    bool near = isfinite(wanted) && fabs(found - wanted) <= tolerance * fmax(1, fabs(wanted));
    if (found != wanted && !near) {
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
