// The tables of bundles and of the clock have no checksums, so a store may hold anything there.
// Each change is three numbers: which statement, and its two values.
#include <sqlite3.h>
#include <string.h>

#include "cache/cache.h"
#include "cache/record.h"
#include "qvrbuild/system/file.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/in_use.h"

enum { BUNDLES = 4, RECORD_BYTES = 8 * 1024, MOST_CHANGES = 16 };
// Room for the empty tables, and for about half of the records.
enum { LIMIT_BYTES = 52 * 1024 };

static const char *const STATEMENTS[] = {
    "REPLACE INTO bundles VALUES (?1, ?2)",
    "DELETE FROM bundles WHERE id IN (?1, ?2)",
    "UPDATE records SET bundle = ?2 WHERE bundle = ?1",
    "UPDATE clock SET tick = ?1, digest = ?2",
    "REPLACE INTO clock VALUES (?1, ?2, ?2)",
    "DELETE FROM clock WHERE id IN (?1, ?2)",
};

// The low bits pick what it is near, so that one byte reaches each end of the range and each type.
static void bind_value(sqlite3_stmt *statement, int place, uint64_t number) {
    int64_t step = (int64_t)(number / 8);
    const int64_t integers[] = {step, -step, INT64_MAX - step, INT64_MIN + step,
                                INT64_MAX / 2 - step};
    size_t kind = number % 8;
    if (kind < COUNT_OF(integers)) {
        sqlite3_bind_int64(statement, place, integers[kind]);
    } else if (kind == COUNT_OF(integers)) {
        sqlite3_bind_double(statement, place, (double)step + 0.5);
    } else if (kind == COUNT_OF(integers) + 1) {
        sqlite3_bind_text(statement, place, "text", -1, SQLITE_STATIC);
    } else {
        sqlite3_bind_null(statement, place);
    }
}

// A change that SQLite refuses is passed over.
static void meddle(const char *path, Bytes changes) {
    sqlite3 *database;
    EXPECT(sqlite3_open(path, &database) == SQLITE_OK);
    sqlite3_exec(database, "PRAGMA synchronous = OFF; BEGIN", NULL, NULL, NULL);
    RecordReader reader = {.rest = changes};
    for (size_t i = 0; i < MOST_CHANGES && record_has_more(&reader); i++) {
        const char *text = STATEMENTS[record_take_number(&reader) % COUNT_OF(STATEMENTS)];
        sqlite3_stmt *statement;
        EXPECT(sqlite3_prepare_v2(database, text, -1, &statement, NULL) == SQLITE_OK);
        bind_value(statement, 1, record_take_number(&reader));
        bind_value(statement, 2, record_take_number(&reader));
        sqlite3_step(statement);
        sqlite3_finalize(statement);
    }
    EXPECT(sqlite3_exec(database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(database);
}

// Hashes, which packing cannot shorten.
static Bytes record_of(Arena *arena, size_t number) {
    Buffer record = {.arena = arena};
    CacheKey key = {.low = number};
    while (record.size < RECORD_BYTES) {
        key = cache_key_chain(key, bytes_of("next"));
        record_add_key(&record, key);
    }
    return buffer_bytes(&record);
}

static void put(Arena *arena, Cache *cache, size_t number) {
    Bytes record = record_of(arena, number);
    cache_put(cache, cache_key(record), record);
    cache_end_bundle(cache);
}

static bool has(Arena *arena, Cache *cache, size_t number) {
    Bytes wanted = record_of(arena, number);
    Bytes found;
    return cache_get(cache, arena, cache_key(wanted), &found) && bytes_equal(found, wanted);
}

void use_recency(Arena *arena, Bytes changes) {
    const char *folder = scratch_folder();
    const char *path = path_join(arena, folder, CACHE_FILE);
    file_remove(arena, path);
    Cache *cache = cache_open(arena, folder, CACHE_READ_WRITE);
    for (size_t number = 0; number < BUNDLES; number++) {
        put(arena, cache, number);
    }
    EXPECT(cache_close(cache) == NULL);
    meddle(path, changes);

    cache = cache_open(arena, folder, CACHE_READ_WRITE);
    EXPECT(has(arena, cache, 0) && has(arena, cache, 1));
    put(arena, cache, BUNDLES);
    EXPECT(cache_close(cache) == NULL);

    cache = cache_open(arena, folder, CACHE_READ_WRITE);
    EXPECT(has(arena, cache, BUNDLES));
    cache_trim(cache, LIMIT_BYTES);
    FileStamp stamp;
    EXPECT(file_stamp(path, &stamp) && stamp.size <= LIMIT_BYTES);
    cache_trim(cache, 0);
    EXPECT(cache_count(cache) == 0 && cache_close(cache) == NULL);
}
