// Source text to checked QIEC, for the tests of every later stage.
#pragma once

#include "base/diagnostic.h"
#include "qiec/module.h"

// NULL if the source has an error.
const QiecModule *test_try_compile(Arena *arena, const char *source, Diagnostics *diagnostics);
// Fails the test, showing the diagnostics, if the source has an error.
const QiecModule *test_compile(Arena *arena, const char *source);
// One line for each diagnostic: `line: severity[code]: message`.
const char *test_diagnostics_text(const char *source, const Diagnostics *diagnostics);
// As `qvrbuild dump` prints it, with no places. Fails the test if the module is NULL.
const char *test_module_text(Arena *arena, const QiecModule *module);
// Fails the test unless the source is refused with one error, whose code this is. It may warn too.
void assert_one_error(Arena *arena, const char *source, const char *code);
