// The archive, on a small structure of its own.
#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/archive.h"
#include "tests/support/test.h"

typedef enum { COLOUR_RED, COLOUR_GREEN } Colour;

typedef struct Cell Cell;

struct Cell {
    Colour colour;
    bool flag;
    int64_t integer;
    double real;
    const char *text;
    Span span;
    const Cell *next;
    VECTOR(const Cell *) others;
};

static const ArchiveType CELL;

static void walk_cell(Archive *archive, void *structure) {
    static const char *const colours[] = {"red", "green"};
    Cell *cell = structure;
    ARCHIVE_ENUM(archive, "colour", &cell->colour, colours);
    archive_boolean(archive, "flag", &cell->flag);
    archive_integer(archive, "integer", &cell->integer);
    archive_real(archive, "real", &cell->real);
    archive_text(archive, "text", &cell->text);
    archive_span(archive, "span", &cell->span);
    archive_node(archive, "next", &CELL, &cell->next);
    ARCHIVE_NODES(archive, "others", &CELL, &cell->others);
}

static const ArchiveType CELL = {"cells", sizeof(Cell), walk_cell};

// Constants, so that a write to them while encoding would crash.
static const Cell LEAF = {.integer = INT64_MIN, .real = -INFINITY, .text = ""};
static const Cell *const OTHERS[] = {&LEAF, NULL};
static const Cell ROOT = {COLOUR_GREEN, true,     INT64_MAX, -0.1,
                          "é",          {3, 300}, &LEAF,     {(const Cell **)OTHERS, 2, 0}};

static const Cell *round_trip(Arena *arena, const Cell *cell) {
    return archive_decode(arena, &CELL, archive_encode(arena, &CELL, cell, true));
}

static void every_field_comes_back(void **state) {
    const Cell *root = round_trip(test_arena(state), &ROOT);
    assert_true(root->colour == COLOUR_GREEN && root->flag && root->integer == INT64_MAX);
    assert_true(root->real == -0.1 && root->span.start == 3 && root->span.end == 300);
    assert_string_equal(root->text, "é");
    assert_true(root->next->integer == INT64_MIN && root->next->real == -INFINITY);
    assert_string_equal(root->next->text, "");
    assert_int_equal(root->others.count, 2);
    assert_ptr_equal(root->others.items[0], root->next);
    assert_null(root->others.items[1]);
    assert_null(round_trip(test_arena(state), &(Cell){0})->text);
    assert_true(signbit(round_trip(test_arena(state), &(Cell){.real = -0.0})->real));
}

static void positions_may_be_left_out(void **state) {
    Arena *arena = test_arena(state);
    Cell moved = ROOT;
    moved.span.end++;
    Bytes record = archive_encode(arena, &CELL, &ROOT, false);
    assert_true(bytes_equal(record, archive_encode(arena, &CELL, &moved, false)));
    const Cell *root = archive_decode(arena, &CELL, record);
    assert_int_equal(root->span.end, 0);
    assert_string_equal(root->text, "é");
}

static void json_puts_nodes_in_tables(void **state) {
    (void)state;
    json_t *json = archive_to_json(&CELL, &ROOT);
    char *text = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(3));
    assert_string_equal(
        text,
        "{\"colour\":\"green\",\"flag\":true,\"integer\":9223372036854775807,\"real\":-0.1,"
        "\"text\":\"é\",\"span\":[3,300],\"next\":0,\"others\":[0,null],\"tables\":{\"cells\":["
        "{\"colour\":\"red\",\"flag\":false,\"integer\":-9223372036854775808,\"real\":\"-inf\","
        "\"text\":\"\",\"span\":[0,0],\"others\":[]}]}}");
    free(text);
    json_decref(json);
}

// Each cell points twice at the one before, so as a tree it would have 2^length cells.
static const Cell *ladder(Arena *arena, size_t length) {
    const Cell *below = NULL;
    for (size_t i = 0; i < length; i++) {
        Cell *cell = ARENA_MAKE(arena, Cell, .next = below);
        VECTOR_PUSH(arena, &cell->others, below);
        below = cell;
    }
    return below;
}

static void shared_nodes_stay_shared(void **state) {
    Arena *arena = test_arena(state);
    const size_t length = 1000;
    const Cell *top = ladder(arena, length);
    assert_in_range(archive_encode(arena, &CELL, top, true).size, length, 16 * length);
    size_t count = 0;
    for (const Cell *cell = round_trip(arena, top); cell != NULL; cell = cell->next, count++) {
        assert_ptr_equal(cell->others.items[0], cell->next);
    }
    assert_int_equal(count, length);
    json_t *json = archive_to_json(&CELL, top);
    assert_int_equal(json_array_size(json_object_get(json_object_get(json, "tables"), "cells")),
                     length - 1);
    json_decref(json);
}

static void depth_is_limited(void **state) {
    Arena *arena = test_arena(state);
    assert_non_null(round_trip(arena, ladder(arena, ARCHIVE_DEPTH_LIMIT)));
    assert_null(round_trip(arena, ladder(arena, ARCHIVE_DEPTH_LIMIT + 1)));
}

static void damaged_records_are_refused(void **state) {
    Arena *arena = test_arena(state);
    Bytes record = archive_encode(arena, &CELL, &ROOT, true);
    for (size_t at = 0; at < record.size; at++) {
        assert_null(
            archive_decode(arena, &CELL, (Bytes){arena_copy(arena, record.data, at, 1), at}));
        for (unsigned bit = 0; bit < 8; bit++) {
            unsigned char *copy = arena_copy(arena, record.data, record.size, 1);
            copy[at] ^= 1U << bit;
            assert_null(archive_decode(arena, &CELL, (Bytes){(char *)copy, record.size}));
        }
    }
    const ArchiveType other = {"other", sizeof(Cell), walk_cell};
    assert_null(archive_decode(arena, &other, record));
}

// A record of another layout has a good checksum, so the reader must stand on its own.
static void the_reader_does_not_rely_on_the_checksum(void **state) {
    Arena *arena = test_arena(state);
    Bytes record = archive_encode(arena, &CELL, &ROOT, true);
    size_t size = record.size - sizeof(XXH64_canonical_t);
    XXH64_hash_t seed = XXH3_64bits(CELL.name, strlen(CELL.name));
    size_t accepted = 0;
    for (size_t change = 0; change < size * 256; change++) {
        char *copy = arena_copy(arena, record.data, record.size, 1);
        copy[change / 256] = (char)change;
        XXH64_canonicalFromHash((XXH64_canonical_t *)(copy + size),
                                XXH3_64bits_withSeed(copy, size, seed));
        const Cell *cell = archive_decode(arena, &CELL, (Bytes){copy, record.size});
        if (cell != NULL) {
            assert_in_range(cell->colour, COLOUR_RED, COLOUR_GREEN);
            assert_non_null(round_trip(arena, cell));
            accepted++;
        }
    }
    assert_in_range(accepted, size, size * 255);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_field_comes_back),
        ARENA_TEST(positions_may_be_left_out),
        ARENA_TEST(json_puts_nodes_in_tables),
        ARENA_TEST(shared_nodes_stay_shared),
        ARENA_TEST(depth_is_limited),
        ARENA_TEST(damaged_records_are_refused),
        ARENA_TEST(the_reader_does_not_rely_on_the_checksum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
