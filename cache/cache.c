// Each row carries a checksum of its record and its key, since SQLite does not notice damage
// inside a value. So nothing needs to be synced: what a power cut spoils is only missed.
#include "cache/cache.h"

#include <string.h>
#include <time.h>
#include <xxhash.h>

#include "base/map.h"
#include "cache/packing.h"
#include "cache/recency.h"
#include "cache/record.h"

enum { MERGE_BYTES = 8 * 1024 * 1024 };
// A bound on what one record in use can keep from eviction.
enum { MOST_BUNDLE_RECORDS = 64 };
// A writer gives up on a reader after two seconds.
enum { LONGEST_READ_MILLISECONDS = 100 };

// The columns of Store.select, and then the one that a merge adds.
enum { COLUMN_BUNDLE, COLUMN_CHECKSUM, COLUMN_SIZE, COLUMN_RECORD, COLUMN_KEY };

static const char INSERT[] = "INSERT INTO records VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (key)"
                             " DO UPDATE SET bundle = ?2, checksum = ?3, size = ?4, record = ?5";

typedef struct {
    CacheKey key;
    Bytes packed;
    size_t size; // of the record
    sqlite3_int64 checksum;
    size_t bundle; // among those that wait, from 0
} Row;

typedef struct {
    Arena arena;
    VECTOR(Row *) rows;
    Map by_key;
    size_t size;
    size_t bundle_count;
    size_t bundle_room;   // for records, in the last bundle
    int64_t first_bundle; // its number in the store, once stored
} Pending;

struct Cache {
    Arena *arena;
    Store store;
    Pending pending;
    Uses uses;
    int64_t reading_since; // in milliseconds
};

Cache *cache_open(Arena *arena, const char *folder, CacheAccess access) {
    // SQLite would take a path that starts with `file:` for an address.
    const char *path = text_format(arena, "%s%s/" CACHE_FILE, folder[0] == '/' ? "" : "./", folder);
    Cache *cache =
        ARENA_MAKE(arena, Cache, .arena = arena,
                   .store = {.arena = arena, .path = path, .writable = access == CACHE_READ_WRITE});
    store_open(&cache->store);
    return cache;
}

const char *cache_close(Cache *cache) {
    cache_flush(cache);
    uses_save(&cache->store, &cache->uses);
    store_close(&cache->store);
    return cache->store.trouble;
}

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static sqlite3_int64 checksum(CacheKey key, Bytes record) {
    return (sqlite3_int64)XXH3_64bits_withSeed(record.data, record.size, key.low ^ key.high);
}

static Bytes column_bytes(sqlite3_stmt *row, int column) {
    const char *data = sqlite3_column_blob(row, column);
    return data == NULL ? bytes_of("") : (Bytes){data, (size_t)sqlite3_column_bytes(row, column)};
}

// False if it is damaged.
static bool read_row(Arena *arena, sqlite3_stmt *row, CacheKey key, Bytes *record) {
    uint64_t size = (uint64_t)sqlite3_column_int64(row, COLUMN_SIZE);
    return record_unpack(arena, column_bytes(row, COLUMN_RECORD), size, record) &&
           sqlite3_column_int64(row, COLUMN_CHECKSUM) == checksum(key, *record);
}

static bool get_stored(Cache *cache, Arena *arena, CacheKey key, Bytes *record, int64_t *bundle) {
    Store *store = &cache->store;
    if (store->database == NULL) {
        return false;
    }
    // Outside a transaction, each statement would take the lock and check the file again.
    if (sqlite3_get_autocommit(store->database)) {
        store_execute(store, "BEGIN");
        cache->reading_since = milliseconds();
    }
    sqlite3_bind_blob(store->select, 1, &key, sizeof key, SQLITE_TRANSIENT);
    int code = sqlite3_step(store->select);
    Bytes stored;
    bool found = code == SQLITE_ROW && read_row(arena, store->select, key, &stored);
    if (found) {
        *record = stored;
        *bundle = sqlite3_column_int64(store->select, COLUMN_BUNDLE);
    }
    sqlite3_reset(store->select);
    if (code != SQLITE_ROW && code != SQLITE_DONE) {
        store_recover(store, code);
    }
    return found;
}

bool cache_get(Cache *cache, Arena *arena, CacheKey key, Bytes *record) {
    const Row *row = cache->pending.rows.count == 0
                         ? NULL
                         : map_get(&cache->pending.by_key, cache_key_text(arena, key));
    if (row != NULL) {
        return record_unpack(arena, row->packed, row->size, record);
    }
    int64_t bundle;
    bool found = get_stored(cache, arena, key, record, &bundle);
    if (found) {
        uses_add(cache->arena, &cache->uses, bundle);
    }
    return found;
}

void cache_put(Cache *cache, CacheKey key, Bytes record) {
    Pending *pending = &cache->pending;
    Arena *arena = &pending->arena;
    if (pending->bundle_room == 0) {
        pending->bundle_count++;
        pending->bundle_room = MOST_BUNDLE_RECORDS;
    }
    pending->bundle_room--;
    Row *row = ARENA_MAKE(arena, Row, key, record_pack(arena, record), record.size,
                          checksum(key, record), pending->bundle_count - 1);
    VECTOR_PUSH(arena, &pending->rows, row);
    map_put(arena, &pending->by_key, cache_key_text(arena, key), row);
    pending->size += sizeof *row + row->packed.size;
}

void cache_end_bundle(Cache *cache) {
    cache->pending.bundle_room = 0;
    if (milliseconds() - cache->reading_since > LONGEST_READ_MILLISECONDS) {
        cache_unlock(cache);
    }
}

size_t cache_pending_size(const Cache *cache) {
    return cache->pending.size;
}

static int insert_rows(const Pending *pending, sqlite3_stmt *insert, bool frequent) {
    int code = SQLITE_OK;
    for (size_t i = 0; i < pending->rows.count && code == SQLITE_OK; i++) {
        const Row *row = pending->rows.items[i];
        if (cache_key_is_frequent(row->key) == frequent) {
            sqlite3_bind_blob(insert, 1, &row->key, sizeof row->key, SQLITE_STATIC);
            sqlite3_bind_int64(insert, 2, pending->first_bundle + (int64_t)row->bundle);
            sqlite3_bind_int64(insert, 3, row->checksum);
            sqlite3_bind_int64(insert, 4, (int64_t)row->size);
            sqlite3_bind_blob64(insert, 5, row->packed.data, row->packed.size, SQLITE_STATIC);
            code = store_run(insert);
        }
    }
    return code;
}

// The frequent records go in together, on few pages.
static int store_pending(Store *store, void *context) {
    Pending *pending = context;
    sqlite3_stmt *insert = NULL;
    int code = bundles_make(store, pending->bundle_count, &pending->first_bundle);
    code = code != SQLITE_OK ? code : store_prepare(store, INSERT, &insert);
    code = code != SQLITE_OK ? code : insert_rows(pending, insert, true);
    code = code != SQLITE_OK ? code : insert_rows(pending, insert, false);
    sqlite3_finalize(insert);
    return code;
}

void cache_flush(Cache *cache) {
    Pending *pending = &cache->pending;
    cache_unlock(cache);
    if (pending->rows.count > 0 && store_write(&cache->store, store_pending, pending)) {
        for (size_t i = 0; i < pending->bundle_count; i++) {
            uses_add(cache->arena, &cache->uses, pending->first_bundle + (int64_t)i);
        }
    }
    arena_free(&pending->arena);
    *pending = (Pending){0};
}

void cache_unlock(Cache *cache) {
    store_unlock(&cache->store);
}

CacheEviction cache_trim(Cache *cache, uint64_t limit) {
    cache_flush(cache);
    uses_save(&cache->store, &cache->uses);
    return bundles_evict(&cache->store, limit);
}

static bool merge_row(Cache *cache, sqlite3_stmt *row) {
    RecordReader reader = {.rest = column_bytes(row, COLUMN_KEY)};
    CacheKey key = record_take_key(&reader);
    Arena scratch = {0};
    Bytes record;
    bool is_new = read_row(&scratch, row, key, &record) &&
                  !get_stored(cache, &scratch, key, &(Bytes){0}, &(int64_t){0});
    if (is_new) {
        cache_put(cache, key, record);
    }
    arena_free(&scratch);
    return is_new;
}

size_t cache_merge(Cache *cache, Cache *other) {
    static const char EVERY_ROW[] =
        "SELECT bundle, checksum, size, record, key FROM records ORDER BY bundle";
    if (other->store.database == NULL) {
        return 0;
    }
    sqlite3_stmt *rows = NULL;
    int code = store_prepare(&other->store, EVERY_ROW, &rows);
    size_t count = 0;
    for (int64_t bundle = 0; code == SQLITE_OK && sqlite3_step(rows) == SQLITE_ROW;) {
        if (sqlite3_column_int64(rows, COLUMN_BUNDLE) != bundle) {
            bundle = sqlite3_column_int64(rows, COLUMN_BUNDLE);
            cache_end_bundle(cache);
            if (cache->pending.size >= MERGE_BYTES) {
                cache_flush(cache);
            }
        }
        count += merge_row(cache, rows);
    }
    code = code != SQLITE_OK ? code : sqlite3_finalize(rows);
    if (code != SQLITE_OK) {
        store_recover(&other->store, code);
    }
    cache_flush(cache);
    return count;
}

// Under the lock, no other process is halfway through a write. SQLite refuses later writes by
// those that still have the deleted file open.
void cache_clear(Cache *cache) {
    Store *store = &cache->store;
    store_unlock(store);
    if (store->database != NULL && store_execute(store, "BEGIN EXCLUSIVE") == SQLITE_BUSY) {
        store->trouble = sqlite3_errstr(SQLITE_BUSY);
    } else if (store->writable && !text_equal(store->trouble, sqlite3_errstr(SQLITE_BUSY))) {
        int error = store_remove(store);
        store->trouble = error != 0 ? strerror(error) : NULL;
    }
    store_close(store);
}

size_t cache_count(Cache *cache) {
    Store *store = &cache->store;
    int64_t count = 0;
    int code = store->database == NULL ? SQLITE_OK
                                       : store_ask(store, "SELECT count(*) FROM records", &count);
    if (code != SQLITE_OK) {
        store_recover(store, code);
    }
    return (size_t)count;
}
