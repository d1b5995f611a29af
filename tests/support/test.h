// cmocka, with the headers that it expects to find included before it.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/arena.h"
#include "base/vector.h"

// Registers a test whose state is a fresh arena, which `test_arena` gives back.
#define ARENA_TEST(function)                                                                       \
    cmocka_unit_test_setup_teardown(function, test_arena_open, test_arena_close)

int test_arena_open(void **state);
int test_arena_close(void **state);
Arena *test_arena(void **state);

// Fails the test if there is no such file.
const char *test_read_file(Arena *arena, const char *path);
// The paths that match, in order. Fails the test if none does.
Texts test_paths(Arena *arena, const char *pattern);
// The number in an environment variable by which a longer run is asked for, or else `usual`.
size_t test_rounds(const char *variable, size_t usual);

// A number below `bound`. The sequence is the tests' own, so no change to the tool alters it.
size_t test_pick(uint64_t *state, size_t bound);
// The log density of a normal distribution, in closed form.
double test_log_normal(double x, double loc, double scale);
// For qsort.
int test_compare_doubles(const void *left, const void *right);
// The tolerance is relative or absolute, whichever is looser. Equal infinities are close.
bool test_is_close(double found, double wanted, double tolerance);

#define assert_contains(text, part) test_contains(text, part, __FILE__, __LINE__)
#define assert_lacks(text, part) test_lacks(text, part, __FILE__, __LINE__)
#define assert_close(found, wanted, tolerance)                                                     \
    test_close(found, wanted, tolerance, __FILE__, __LINE__)

void test_contains(const char *text, const char *part, const char *file, int line);
void test_lacks(const char *text, const char *part, const char *file, int line);
void test_close(double found, double wanted, double tolerance, const char *file, int line);
