// cmocka, with the headers that it expects to find included before it.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/arena.h"

// Registers a test whose state is a fresh arena, which `test_arena` gives back.
#define ARENA_TEST(function)                                                                       \
    cmocka_unit_test_setup_teardown(function, test_arena_open, test_arena_close)

int test_arena_open(void **state);
int test_arena_close(void **state);
Arena *test_arena(void **state);

// Fails the test if there is no such file.
const char *test_read_file(Arena *arena, const char *path);

#define assert_contains(text, part) test_contains(text, part, __FILE__, __LINE__)
// Relative or absolute, whichever is looser. Equal infinities are close.
#define assert_close(found, wanted, tolerance)                                                     \
    test_close(found, wanted, tolerance, __FILE__, __LINE__)

void test_contains(const char *text, const char *part, const char *file, int line);
void test_close(double found, double wanted, double tolerance, const char *file, int line);
