// What the harnesses share. docs/testing.md says what each one reads and asserts.
#pragma once

#include <stdint.h>

#include "base/diagnostic.h"
#include "qvrbuild/cli/report.h"

// Each harness defines this. The arena is freed afterwards.
void fuzz(Arena *arena, Bytes input);

// libFuzzer's hooks, and its own mutator.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

// An input that holds several texts has a form feed between them.
enum { SECTION_END = '\f', MOST_SECTIONS = 4 };

typedef struct {
    Bytes items[MOST_SECTIONS]; // exact copies, so that a read past the end of one is caught
    size_t count;               // at least 1
} Sections;

Sections sections_of(Arena *arena, Bytes input);

// To save time an input takes one of `count` ways on, which its hash picks. With
// QVRBUILD_FUZZ_EVERY_WAY set it takes them all.
bool takes_way(Bytes input, size_t way, size_t count);

// A folder of the harness's own, which is removed at exit.
const char *scratch_folder(void);

// Aborts unless the property holds.
#define EXPECT(property) ((property) ? (void)0 : fail(__FILE__, __LINE__, #property, ""))
#define EXPECT_ABOUT(property, detail)                                                             \
    ((property) ? (void)0 : fail(__FILE__, __LINE__, #property, detail))
_Noreturn void fail(const char *file, int line, const char *property, const char *detail);

// Each has a code, a message and a span inside the text, and can be shown.
void expect_placed(Bytes text, const Diagnostics *diagnostics);
void expect_json(Bytes text);
