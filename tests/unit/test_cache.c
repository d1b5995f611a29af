// The store: what it keeps, and that no state of its file makes it fail or lie.
#include "tests/support/test.h"

#include <sqlite3.h>

#include "cache/cache.h"
#include "cache/record.h"
#include "qvrbuild/system/file.h"

typedef struct {
    Arena arena;
    const char *folder, *store;
} Fixture;

static int set_up(void **state) {
    static Fixture fixture;
    *state = &fixture;
    int error = folder_make_scratch(&fixture.arena, &fixture.folder);
    fixture.store = path_join(&fixture.arena, fixture.folder, CACHE_FILE);
    return error;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    folder_remove(fixture->folder);
    arena_free(&fixture->arena);
    return 0;
}

static Cache *open_cache(Fixture *fixture) {
    return cache_open(&fixture->arena, fixture->folder, CACHE_READ_WRITE);
}

static void put(Cache *cache, const char *name, const char *text) {
    cache_put(cache, cache_key(bytes_of(name)), bytes_of(text));
}

static const char *get(Fixture *fixture, Cache *cache, const char *name) {
    Bytes record;
    return cache_get(cache, &fixture->arena, cache_key(bytes_of(name)), &record) ? record.data
                                                                                 : "(missing)";
}

static void store_one(Fixture *fixture, const char *name, const char *text) {
    Cache *cache = open_cache(fixture);
    put(cache, name, text);
    assert_null(cache_close(cache));
}

static const char *fetch_one(Fixture *fixture, const char *name) {
    Cache *cache = open_cache(fixture);
    const char *text = get(fixture, cache, name);
    cache_close(cache);
    return text;
}

// The caller closes the connection.
static sqlite3 *meddle(const Fixture *fixture, const char *statements) {
    sqlite3 *database;
    assert_int_equal(sqlite3_open(fixture->store, &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, statements, NULL, NULL, NULL), SQLITE_OK);
    return database;
}

static void records_outlast_the_process(void **state) {
    store_one(*state, "a", "first");
    store_one(*state, "empty", "");
    assert_string_equal(fetch_one(*state, "a"), "first");
    assert_string_equal(fetch_one(*state, "empty"), "");
    assert_string_equal(fetch_one(*state, "b"), "(missing)");
    store_one(*state, "a", "second");
    assert_string_equal(fetch_one(*state, "a"), "second");
}

static void waiting_records_need_no_file(void **state) {
    Fixture *fixture = *state;
    Cache *cache = cache_open(
        &fixture->arena, path_join(&fixture->arena, fixture->folder, "absent"), CACHE_READ_WRITE);
    put(cache, "a", "first");
    assert_true(cache_pending_size(cache) >= strlen("first"));
    assert_string_equal(get(fixture, cache, "a"), "first");
    cache_flush(cache);
    assert_string_equal(get(fixture, cache, "a"), "(missing)");
    assert_non_null(cache_close(cache));
}

static void a_read_only_cache_is_left_as_it_was(void **state) {
    Fixture *fixture = *state;
    store_one(fixture, "a", "first");
    Cache *cache = cache_open(&fixture->arena, fixture->folder, CACHE_READ_ONLY);
    assert_string_equal(get(fixture, cache, "a"), "first");
    put(cache, "b", "second");
    assert_null(cache_close(cache));
    assert_string_equal(fetch_one(fixture, "b"), "(missing)");
}

static void an_altered_record_is_missed_and_mended(void **state) {
    store_one(*state, "a", "first");
    sqlite3_close(meddle(*state, "UPDATE records SET record = CAST('fir5t' AS BLOB)"));
    assert_string_equal(fetch_one(*state, "a"), "(missing)");
    store_one(*state, "a", "first");
    assert_string_equal(fetch_one(*state, "a"), "first");
}

static void a_file_with_another_schema_is_replaced(void **state) {
    sqlite3_close(meddle(*state, "CREATE TABLE records (something_else)"));
    store_one(*state, "a", "first");
    assert_string_equal(fetch_one(*state, "a"), "first");
}

// Some are long enough to be packed.
static const char *numbered_record(Arena *arena, int number) {
    return text_format(arena, "record %*d", number * 20, number);
}

static void a_damaged_file_never_gives_a_wrong_record(void **state) {
    enum { RECORDS = 150, TRIALS = 120 };
    Fixture *fixture = *state;
    Arena *arena = &fixture->arena;
    Cache *cache = open_cache(fixture);
    for (int i = 0; i < RECORDS; i++) {
        put(cache, text_format(arena, "%d", i), numbered_record(arena, i));
    }
    cache_close(cache);
    Bytes whole;
    assert_int_equal(file_read(arena, fixture->store, SIZE_MAX, &whole), 0);
    for (int trial = 0; trial < TRIALS; trial++) {
        CacheKey chance = cache_key(bytes_of(text_format(arena, "trial %d", trial)));
        size_t at = chance.low % whole.size;
        char *damaged = text_copy(arena, whole.data, whole.size);
        damaged[at] = (char)(damaged[at] ^ 1 << chance.high % 8);
        assert_int_equal(file_write(fixture->store, (Bytes){damaged, trial % 4 ? whole.size : at}),
                         0);
        cache = open_cache(fixture);
        for (int i = 0; i < RECORDS; i++) {
            const char *found = get(fixture, cache, text_format(arena, "%d", i));
            if (!text_equal(found, "(missing)")) {
                assert_string_equal(found, numbered_record(arena, i));
            }
        }
        put(cache, "new", "record");
        cache_close(cache);
    }
}

// Nothing may leave the file in a state in which it is neither used nor replaced.
static void no_bit_of_the_header_spoils_the_file_for_good(void **state) {
    enum { HEADER_BITS = 100 * 8 };
    Fixture *fixture = *state;
    store_one(fixture, "a", "first");
    Bytes whole;
    assert_int_equal(file_read(&fixture->arena, fixture->store, SIZE_MAX, &whole), 0);
    for (int bit = 0; bit < HEADER_BITS; bit++) {
        ArenaMark mark = arena_mark(&fixture->arena);
        char *damaged = text_copy(&fixture->arena, whole.data, whole.size);
        damaged[bit / 8] = (char)(damaged[bit / 8] ^ 1 << bit % 8);
        assert_int_equal(file_write(fixture->store, (Bytes){damaged, whole.size}), 0);
        // The damage may show only once the record is in, which then goes with the file.
        store_one(fixture, "b", "second");
        fetch_one(fixture, "b");
        store_one(fixture, "b", "third");
        assert_string_equal(fetch_one(fixture, "b"), "third");
        arena_rewind(&fixture->arena, mark);
    }
}

static size_t file_size(const Fixture *fixture) {
    FileStamp stamp;
    assert_true(file_stamp(fixture->store, &stamp));
    return (size_t)stamp.size;
}

// Text that packing cannot shorten.
static const char *noise(Arena *arena, size_t size) {
    char *text = ARENA_ARRAY(arena, char, size + 1);
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(1 + cache_key((Bytes){(const char *)&i, sizeof i}).low % UINT8_MAX);
    }
    return text;
}

static void a_long_record_is_packed_and_missed_if_its_size_is_altered(void **state) {
    enum { SIZE = 1024 * 1024 };
    static const char *const SIZES[] = {"size - 1", "size + 1", "length(record)", "0", "-1",
                                        "1 << 40",  "NULL"};
    Fixture *fixture = *state;
    const char *text = text_format(&fixture->arena, "%*s", SIZE, "long");
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        store_one(fixture, "a", text);
        assert_true(file_size(fixture) < SIZE / 10);
        assert_string_equal(fetch_one(fixture, "a"), text);
        sqlite3_close(meddle(
            fixture, text_format(&fixture->arena, "UPDATE records SET size = %s", SIZES[i])));
        assert_string_equal(fetch_one(fixture, "a"), "(missing)");
    }
}

// Each bundle has a small record under its letter, and a large one under two.
static void store_bundles(Fixture *fixture, const char *letters, size_t size) {
    Arena *arena = &fixture->arena;
    const char *large = noise(arena, size);
    Cache *cache = open_cache(fixture);
    for (const char *letter = letters; *letter != '\0'; letter++) {
        put(cache, text_format(arena, "%c", *letter), "small");
        put(cache, text_format(arena, "%c%c", *letter, *letter), large);
        cache_end_bundle(cache);
    }
    assert_null(cache_close(cache));
}

static void the_bundles_used_longest_ago_are_evicted_whole(void **state) {
    enum { SIZE = 9 * 1024 * 1024 }; // so that it takes several transactions
    Fixture *fixture = *state;
    store_bundles(fixture, "abcde", SIZE);
    fetch_one(fixture, "d");
    fetch_one(fixture, "a");
    Cache *cache = open_cache(fixture);
    assert_int_equal(cache_trim(cache, file_size(fixture)).records, 0);
    CacheEviction eviction = cache_trim(cache, SIZE * 5 / 2);
    assert_int_equal(eviction.records, 6);
    assert_false(eviction.took_current);
    assert_in_range(file_size(fixture), 2 * SIZE, SIZE * 5 / 2);
    assert_int_equal(cache_trim(cache, SIZE * 3 / 2).records, 2);
    assert_int_equal(strlen(get(fixture, cache, "aa")), SIZE);
    assert_true(cache_trim(cache, 0).took_current);
    assert_int_equal(cache_count(cache), 0);
    assert_null(cache_close(cache));
}

static void the_same_uses_again_write_nothing(void **state) {
    Fixture *fixture = *state;
    store_bundles(fixture, "ab", 1);
    fetch_one(fixture, "a");
    Bytes before, after;
    file_read(&fixture->arena, fixture->store, SIZE_MAX, &before);
    fetch_one(fixture, "aa");
    file_read(&fixture->arena, fixture->store, SIZE_MAX, &after);
    assert_true(bytes_equal(before, after));
    fetch_one(fixture, "b");
    file_read(&fixture->arena, fixture->store, SIZE_MAX, &after);
    assert_false(bytes_equal(before, after));
}

static void a_process_that_had_a_cleared_file_open_leaves_the_new_one_alone(void **state) {
    store_one(*state, "a", "first");
    Cache *late = open_cache(*state);
    Cache *cache = open_cache(*state);
    cache_clear(cache);
    assert_null(cache_close(cache));
    store_one(*state, "b", "second");
    put(late, "c", "third");
    assert_non_null(cache_close(late));
    assert_string_equal(fetch_one(*state, "a"), "(missing)");
    assert_string_equal(fetch_one(*state, "b"), "second");
}

static void a_locked_file_is_still_read(void **state) {
    store_one(*state, "a", "first");
    sqlite3 *writer = meddle(*state, "BEGIN IMMEDIATE");
    Cache *cache = open_cache(*state);
    put(cache, "b", "second");
    cache_flush(cache);
    assert_string_equal(get(*state, cache, "a"), "first");
    assert_contains(cache_close(cache), "locked");
    sqlite3_close(writer);
    assert_string_equal(fetch_one(*state, "a"), "first");
}

static void chained_keys_keep_their_inputs_apart(void **state) {
    (void)state;
    CacheKey start = cache_key(bytes_of(""));
    CacheKey key = cache_key_chain(cache_key_chain(start, bytes_of("ab")), bytes_of("c"));
    assert_true(cache_key_equal(
        key, cache_key_chain(cache_key_chain(start, bytes_of("ab")), bytes_of("c"))));
    assert_false(cache_key_equal(
        key, cache_key_chain(cache_key_chain(start, bytes_of("a")), bytes_of("bc"))));
    assert_false(cache_key_equal(
        key, cache_key_chain(cache_key_chain(start, bytes_of("c")), bytes_of("ab"))));
    assert_false(cache_key_equal(key, cache_key_chain(key, bytes_of(""))));
}

static void fields_read_back_and_no_prefix_does(void **state) {
    static const uint64_t NUMBERS[] = {0, 127, 128, 300, UINT64_MAX};
    const Bytes binary = {"a\0b", 3};
    Buffer record = {.arena = test_arena(state)};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
        record_add_number(&record, NUMBERS[i]);
    }
    record_add_bytes(&record, binary);
    record_add_key(&record, cache_key(binary));
    record_add_text(&record, "end");
    for (size_t size = 0; size <= record.size; size++) {
        RecordReader reader = {.rest = {arena_copy(record.arena, record.data, size, 1), size}};
        bool same = true;
        for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
            same &= record_take_number(&reader) == NUMBERS[i];
        }
        same &= bytes_equal(record_take_bytes(&reader), binary);
        same &= cache_key_equal(record_take_key(&reader), cache_key(binary));
        same &= text_equal(record_take_text(&reader), "end");
        assert_int_equal(same, size == record.size);
        assert_int_equal(reader.failed, size < record.size);
        assert_false(record_has_more(&reader));
    }
}

#define STORE_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(records_outlast_the_process),
        STORE_TEST(waiting_records_need_no_file),
        STORE_TEST(a_read_only_cache_is_left_as_it_was),
        STORE_TEST(an_altered_record_is_missed_and_mended),
        STORE_TEST(a_file_with_another_schema_is_replaced),
        STORE_TEST(a_damaged_file_never_gives_a_wrong_record),
        STORE_TEST(no_bit_of_the_header_spoils_the_file_for_good),
        STORE_TEST(a_long_record_is_packed_and_missed_if_its_size_is_altered),
        STORE_TEST(the_bundles_used_longest_ago_are_evicted_whole),
        STORE_TEST(the_same_uses_again_write_nothing),
        STORE_TEST(a_process_that_had_a_cleared_file_open_leaves_the_new_one_alone),
        STORE_TEST(a_locked_file_is_still_read),
        cmocka_unit_test(chained_keys_keep_their_inputs_apart),
        ARENA_TEST(fields_read_back_and_no_prefix_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
