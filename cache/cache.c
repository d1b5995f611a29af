// Each row carries a checksum of its record and its key, since SQLite does not notice damage
// inside a value. So nothing needs to be synced: what a power cut spoils is only missed.
#include "cache/cache.h"

#include <sqlite3.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/map.h"
#include "base/vector.h"
#include "cache/record.h"

// A new layout takes a new name, so that builds of different ages can share a folder.
#define STORE_NAME "store-1.sqlite"

enum { BUSY_MILLISECONDS = 2000, SMALL_RECORD_BYTES = 400 };

// A rollback journal works in a read-only folder and on a network drive; a write-ahead log does
// not.
static const char SETTINGS[] = "PRAGMA synchronous = OFF; PRAGMA cache_size = -32768";
static const char SCHEMA[] = "CREATE TABLE IF NOT EXISTS records"
                             " (key BLOB PRIMARY KEY, checksum INTEGER, record BLOB)";
static const char SELECT[] = "SELECT checksum, record FROM records WHERE key = ?";
static const char INSERT[] = "INSERT INTO records VALUES (?1, ?2, ?3) ON CONFLICT (key) DO UPDATE"
                             " SET checksum = ?2, record = ?3"
                             " WHERE checksum IS NOT ?2 OR record IS NOT ?3";

typedef struct {
    CacheKey key;
    Bytes record;
} Row;

typedef struct {
    Arena arena;
    VECTOR(Row *) rows;
    Map by_key;
    size_t size;
} Pending;

struct Cache {
    Arena *arena;
    const char *path;
    sqlite3 *database; // NULL once we do without
    sqlite3_stmt *select;
    bool writable;
    bool replaced; // a damaged file is replaced only once
    const char *trouble;
    Pending pending;
};

static int execute(Cache *cache, const char *statements) {
    return sqlite3_exec(cache->database, statements, NULL, NULL, NULL);
}

static void disconnect(Cache *cache) {
    sqlite3_finalize(cache->select);
    sqlite3_close(cache->database);
    cache->select = NULL;
    cache->database = NULL;
}

static int connect(Cache *cache) {
    int flags = cache->writable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    int code = sqlite3_open_v2(cache->path, &cache->database, flags | SQLITE_OPEN_NOMUTEX, NULL);
    code = code != SQLITE_OK ? code : sqlite3_busy_timeout(cache->database, BUSY_MILLISECONDS);
    code = code != SQLITE_OK ? code : execute(cache, SETTINGS);
    code = code != SQLITE_OK || !cache->writable ? code : execute(cache, SCHEMA);
    return code != SQLITE_OK
               ? code
               : sqlite3_prepare_v2(cache->database, SELECT, -1, &cache->select, NULL);
}

// Our statements are valid, so an error in one means that the file has some other schema.
static bool is_damage(int code) {
    return code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR ||
           code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH;
}

// Starts afresh after damage, and does without the file after any other fault.
static void recover(Cache *cache, int code) {
    disconnect(cache);
    if (is_damage(code) && cache->writable && !cache->replaced) {
        cache->replaced = true;
        unlink(text_format(cache->arena, "%s-journal", cache->path));
        unlink(cache->path);
        code = connect(cache);
    }
    if (code != SQLITE_OK) {
        disconnect(cache);
        cache->trouble = sqlite3_errstr(code);
    }
}

Cache *cache_open(Arena *arena, const char *folder, CacheAccess access) {
    // SQLite would take a path that starts with `file:` for an address.
    const char *path = text_format(arena, "%s%s/" STORE_NAME, folder[0] == '/' ? "" : "./", folder);
    Cache *cache = ARENA_MAKE(arena, Cache, .arena = arena, .path = path,
                              .writable = access == CACHE_READ_WRITE);
    int code = connect(cache);
    if (code != SQLITE_OK) {
        recover(cache, code);
    }
    return cache;
}

const char *cache_close(Cache *cache) {
    cache_flush(cache);
    disconnect(cache);
    return cache->trouble;
}

static sqlite3_int64 checksum(CacheKey key, Bytes record) {
    return (sqlite3_int64)XXH3_64bits_withSeed(record.data, record.size, key.low ^ key.high);
}

static bool get_stored(Cache *cache, Arena *arena, CacheKey key, Bytes *record) {
    // Outside a transaction, each statement would take the lock and check the file again.
    if (sqlite3_get_autocommit(cache->database)) {
        execute(cache, "BEGIN");
    }
    sqlite3_stmt *select = cache->select;
    sqlite3_bind_blob(select, 1, &key, sizeof key, SQLITE_TRANSIENT);
    int code = sqlite3_step(select);
    bool found = false;
    if (code == SQLITE_ROW) {
        Bytes stored = {sqlite3_column_blob(select, 1), 0};
        stored.size = (size_t)sqlite3_column_bytes(select, 1);
        found = sqlite3_column_int64(select, 0) == checksum(key, stored);
        if (found) {
            *record = bytes_copy(arena, stored);
        }
    }
    sqlite3_reset(select);
    if (code != SQLITE_ROW && code != SQLITE_DONE) {
        recover(cache, code);
    }
    return found;
}

bool cache_get(Cache *cache, Arena *arena, CacheKey key, Bytes *record) {
    const Row *row = cache->pending.rows.count == 0
                         ? NULL
                         : map_get(&cache->pending.by_key, cache_key_text(arena, key));
    if (row != NULL) {
        *record = bytes_copy(arena, row->record);
        return true;
    }
    return cache->database != NULL && get_stored(cache, arena, key, record);
}

void cache_put(Cache *cache, CacheKey key, Bytes record) {
    Pending *pending = &cache->pending;
    Arena *arena = &pending->arena;
    Row *row = ARENA_MAKE(arena, Row, .key = key, .record = bytes_copy(arena, record));
    VECTOR_PUSH(arena, &pending->rows, row);
    map_put(arena, &pending->by_key, cache_key_text(arena, key), row);
    pending->size += sizeof *row + record.size;
}

size_t cache_pending_size(const Cache *cache) {
    return cache->pending.size;
}

static int insert_rows(const Pending *pending, sqlite3_stmt *insert, bool small) {
    int code = SQLITE_OK;
    for (size_t i = 0; i < pending->rows.count && code == SQLITE_OK; i++) {
        const Row *row = pending->rows.items[i];
        if ((row->record.size <= SMALL_RECORD_BYTES) == small) {
            sqlite3_bind_blob(insert, 1, &row->key, sizeof row->key, SQLITE_STATIC);
            sqlite3_bind_int64(insert, 2, checksum(row->key, row->record));
            sqlite3_bind_blob64(insert, 3, row->record.data, row->record.size, SQLITE_STATIC);
            sqlite3_step(insert);
            code = sqlite3_reset(insert);
        }
    }
    return code;
}

// Small records are read far more often than large ones, so they go in together, on few pages.
static int store_pending(Cache *cache) {
    sqlite3_stmt *insert = NULL;
    int code = execute(cache, "BEGIN IMMEDIATE");
    code =
        code != SQLITE_OK ? code : sqlite3_prepare_v2(cache->database, INSERT, -1, &insert, NULL);
    code = code != SQLITE_OK ? code : insert_rows(&cache->pending, insert, true);
    code = code != SQLITE_OK ? code : insert_rows(&cache->pending, insert, false);
    sqlite3_finalize(insert);
    return code != SQLITE_OK ? code : execute(cache, "COMMIT");
}

static void store(Cache *cache) {
    int code = store_pending(cache);
    if (is_damage(code)) {
        recover(cache, code);
        code = cache->database == NULL ? SQLITE_OK : store_pending(cache);
    }
    // What cannot be written may still be read.
    if (code != SQLITE_OK) {
        execute(cache, "ROLLBACK");
        cache->writable = false;
        cache->trouble = sqlite3_errstr(code);
    }
}

void cache_flush(Cache *cache) {
    if (cache->database != NULL && !sqlite3_get_autocommit(cache->database)) {
        execute(cache, "ROLLBACK");
    }
    if (cache->database != NULL && cache->writable && cache->pending.rows.count > 0) {
        store(cache);
    }
    arena_free(&cache->pending.arena);
    cache->pending = (Pending){0};
}
