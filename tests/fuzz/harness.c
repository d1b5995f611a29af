#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cache/key.h"
#include "qvrbuild/cli/display.h"
#include "qvrbuild/system/file.h"

// A message may quote any section of the input.
static bool input_says_null;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    input_says_null = memmem(data, size, "null", strlen("null")) != NULL;
    fuzz(&arena, (Bytes){(const char *)data, size});
    arena_free(&arena);
    return 0;
}

Sections sections_of(Arena *arena, Bytes input) {
    Sections sections = {0};
    for (;;) {
        const char *end =
            sections.count + 1 < MOST_SECTIONS ? memchr(input.data, SECTION_END, input.size) : NULL;
        size_t size = end != NULL ? (size_t)(end - input.data) : input.size;
        sections.items[sections.count++] = (Bytes){arena_copy(arena, input.data, size, 1), size};
        if (end == NULL) {
            return sections;
        }
        input = (Bytes){end + 1, input.size - size - 1};
    }
}

bool takes_way(Bytes input, size_t way, size_t count) {
    return cache_key(input).low % count == way || getenv("QVRBUILD_FUZZ_EVERY_WAY") != NULL;
}

static Arena lasting;
static const char *scratch;

static void remove_scratch(void) {
    folder_remove(scratch);
}

const char *scratch_folder(void) {
    if (scratch == NULL) {
        EXPECT(folder_make_new(&lasting, ".", &scratch) == 0);
        atexit(remove_scratch);
    }
    return scratch;
}

void fail(const char *file, int line, const char *property, const char *detail) {
    fprintf(stderr, "%s:%d: expected %s\n%s\n", file, line, property, detail);
    abort();
}

void expect_placed(Bytes text, const Diagnostics *diagnostics) {
    if (diagnostics->list.count == 0) {
        return;
    }
    Arena arena = {0};
    LineTable lines = line_table_build(&arena, text);
    Buffer shown = {.arena = &arena};
    size_t error_count = 0;
    VECTOR_EACH (diagnostic, &diagnostics->list) {
        Span span = diagnostic->span;
        EXPECT(diagnostic->code[0] != '\0' && diagnostic->message[0] != '\0');
        EXPECT_ABOUT(span.start <= span.end && span.end <= text.size, diagnostic->message);
        // What glibc prints for a name that is missing.
        EXPECT_ABOUT(strstr(diagnostic->message, "`(null)`") == NULL || input_says_null,
                     diagnostic->message);
        display_text(&arena, diagnostic->message);
        display_excerpt(&shown, line_table_find(&lines, span.start), span.end - span.start);
        error_count += diagnostic->severity == SEVERITY_ERROR;
    }
    EXPECT(error_count == diagnostics->error_count);
    arena_free(&arena);
}

void expect_json(Bytes text) {
    json_error_t error;
    json_t *document = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &error);
    EXPECT_ABOUT(document != NULL, error.text);
    json_decref(document);
}
