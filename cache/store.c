#include "cache/store.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cache/cache.h"

enum { BUSY_MILLISECONDS = 2000 };

// A rollback journal works in a read-only folder and on a network drive; a write-ahead log does
// not. Debian's SQLite would overwrite with zeros all that is evicted.
static const char SETTINGS[] =
    "PRAGMA synchronous = OFF; PRAGMA cache_size = -32768; PRAGMA secure_delete = OFF";

// A file can shrink in place only if it was made so before its first table. VACUUM would need the
// lock for as long as a copy takes, and room for two.
static const char SCHEMA[] =
    "PRAGMA auto_vacuum = INCREMENTAL;"
    "BEGIN IMMEDIATE;"
    "CREATE TABLE IF NOT EXISTS records"
    " (key BLOB PRIMARY KEY, bundle INTEGER, checksum INTEGER, size INTEGER, record BLOB);"
    "CREATE INDEX IF NOT EXISTS records_by_bundle ON records (bundle);"
    "CREATE TABLE IF NOT EXISTS bundles (id INTEGER PRIMARY KEY, used INTEGER);"
    "CREATE TABLE IF NOT EXISTS clock (id INTEGER PRIMARY KEY, tick INTEGER, digest INTEGER);"
    "PRAGMA user_version = %d;"
    "COMMIT";

static const char SELECT[] = "SELECT bundle, checksum, size, record FROM records WHERE key = ?";

int store_execute(Store *store, const char *statements) {
    return sqlite3_exec(store->database, statements, NULL, NULL, NULL);
}

int store_prepare(Store *store, const char *statement, sqlite3_stmt **prepared) {
    return sqlite3_prepare_v2(store->database, statement, -1, prepared, NULL);
}

int store_run(sqlite3_stmt *prepared) {
    sqlite3_step(prepared);
    return sqlite3_reset(prepared);
}

int store_ask(Store *store, const char *query, int64_t *answer) {
    sqlite3_stmt *prepared = NULL;
    int code = store_prepare(store, query, &prepared);
    bool has_row = code == SQLITE_OK && sqlite3_step(prepared) == SQLITE_ROW;
    *answer = has_row ? sqlite3_column_int64(prepared, 0) : 0;
    return code != SQLITE_OK ? code : sqlite3_finalize(prepared);
}

// SQLite's own handler soon tries only ten times a second, and would miss the gaps between the
// transactions of a busy writer.
static int wait_for_lock(void *context, int tries) {
    (void)context;
    poll(NULL, 0, 1);
    return tries < BUSY_MILLISECONDS;
}

static int check_layout(Store *store) {
    int64_t layout;
    int code = store_ask(store, "PRAGMA user_version", &layout);
    if (code != SQLITE_OK || layout == CACHE_LAYOUT) {
        return code;
    }
    return layout == 0 && store->writable
               ? store_execute(store, text_format(store->arena, SCHEMA, CACHE_LAYOUT))
               : SQLITE_NOTADB;
}

static int connect(Store *store) {
    // SQLite would follow a link, and write wherever it leads.
    struct stat status;
    if (store->writable && lstat(store->path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return SQLITE_NOTADB;
    }
    int flags = store->writable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    int code = sqlite3_open_v2(store->path, &store->database, flags | SQLITE_OPEN_NOMUTEX, NULL);
    code = code != SQLITE_OK ? code : sqlite3_busy_handler(store->database, wait_for_lock, NULL);
    code = code != SQLITE_OK ? code : store_execute(store, SETTINGS);
    code = code != SQLITE_OK ? code : check_layout(store);
    return code != SQLITE_OK ? code : store_prepare(store, SELECT, &store->select);
}

void store_open(Store *store) {
    // For a reader, a cache that nobody has made yet is just an empty one.
    struct stat status;
    bool is_empty = stat(store->path, &status) != 0 ? errno == ENOENT : status.st_size == 0;
    int code = !store->writable && is_empty ? SQLITE_OK : connect(store);
    if (code != SQLITE_OK) {
        store_recover(store, code);
    }
}

void store_close(Store *store) {
    sqlite3_finalize(store->select);
    sqlite3_close(store->database);
    store->select = NULL;
    store->database = NULL;
}

int store_remove(Store *store) {
    unlink(text_format(store->arena, "%s-journal", store->path));
    return unlink(store->path) == 0 || errno == ENOENT ? 0 : errno;
}

uint64_t store_size(const Store *store) {
    struct stat status;
    return stat(store->path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

// Our statements are valid, so an error in one means that the file has some other schema. A file
// that we may write is read-only to SQLite if its header names a later format.
static bool is_damage(const Store *store, int code) {
    if (code == SQLITE_READONLY) {
        return sqlite3_db_readonly(store->database, "main") == 1 && access(store->path, W_OK) == 0;
    }
    return code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR ||
           code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH;
}

void store_recover(Store *store, int code) {
    bool replaces = is_damage(store, code) && store->writable && !store->replaced;
    store_close(store);
    if (replaces) {
        store->replaced = true;
        store_remove(store);
        code = connect(store);
    }
    if (code != SQLITE_OK) {
        store_close(store);
        store->trouble = sqlite3_errstr(code);
    }
}

void store_unlock(Store *store) {
    if (store->database != NULL && !sqlite3_get_autocommit(store->database)) {
        store_execute(store, "ROLLBACK");
    }
}

// SQLite does not wait to turn a read lock into a write lock, since that could deadlock.
static int transact(Store *store, int (*work)(Store *, void *), void *context) {
    store_unlock(store);
    int code = store_execute(store, "BEGIN IMMEDIATE");
    code = code != SQLITE_OK ? code : work(store, context);
    return code != SQLITE_OK ? code : store_execute(store, "COMMIT");
}

bool store_write(Store *store, int (*work)(Store *store, void *context), void *context) {
    if (store->database == NULL || !store->writable) {
        return false;
    }
    int code = transact(store, work, context);
    if (is_damage(store, code)) {
        store_recover(store, code);
        return store_write(store, work, context);
    }
    // What cannot be written may still be read.
    if (code != SQLITE_OK) {
        store_unlock(store);
        store->writable = false;
        store->trouble = sqlite3_errstr(code);
    }
    return code == SQLITE_OK;
}
