#include "cache/recency.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

// Eviction holds the lock for this much at a time, and then lets others have it.
enum { STEP_BYTES = 16 * 1024 * 1024, PAUSE_MILLISECONDS = 3 };
// It frees this share of the limit as well, so that the next build need not evict again; but not at
// the cost of what is in use.
enum { SPARE_SHARE = 10 };

#define LAST_TICK "coalesce((SELECT tick FROM clock), 0)"

void uses_add(Arena *arena, Uses *uses, int64_t bundle) {
    int64_t *recent = &uses->recent[(uint64_t)bundle % RECENT_BUNDLES];
    if (*recent != bundle) {
        *recent = bundle;
        VECTOR_PUSH(arena, &uses->bundles, bundle);
    }
}

static int compare_numbers(const void *left, const void *right) {
    int64_t first = *(const int64_t *)left;
    int64_t second = *(const int64_t *)right;
    return (first > second) - (first < second);
}

static void sort_without_repeats(Uses *uses) {
    int64_t *bundles = uses->bundles.items;
    qsort(bundles, uses->bundles.count, sizeof *bundles, compare_numbers);
    size_t kept = 1;
    for (size_t i = 1; i < uses->bundles.count; i++) {
        if (bundles[i] != bundles[kept - 1]) {
            bundles[kept++] = bundles[i];
        }
    }
    uses->bundles.count = kept;
}

static int64_t digest_of(const Uses *uses) {
    Bytes all = {(const char *)uses->bundles.items, uses->bundles.count * sizeof(int64_t)};
    return (int64_t)cache_key(all).low;
}

// A project's bundles were mostly made together, so they are marked by runs.
static int mark_used(Store *store, void *context) {
    const Uses *uses = context;
    const int64_t *bundles = uses->bundles.items;
    sqlite3_stmt *mark = NULL;
    int code = store_execute(
        store, text_format(store->arena, "REPLACE INTO clock VALUES (1, %s + 1, %" PRId64 ")",
                           LAST_TICK, digest_of(uses)));
    code = code != SQLITE_OK
               ? code
               : store_prepare(store,
                               "UPDATE bundles SET used = " LAST_TICK " WHERE id BETWEEN ? AND ?",
                               &mark);
    for (size_t i = 0; i < uses->bundles.count && code == SQLITE_OK; i++) {
        sqlite3_bind_int64(mark, 1, bundles[i]);
        while (i + 1 < uses->bundles.count && bundles[i + 1] - 1 == bundles[i]) {
            i++;
        }
        sqlite3_bind_int64(mark, 2, bundles[i]);
        code = store_run(mark);
    }
    sqlite3_finalize(mark);
    return code;
}

void uses_save(Store *store, Uses *uses) {
    if (store->database != NULL && store->writable && uses->bundles.count > 0) {
        sort_without_repeats(uses);
        int64_t last;
        store_ask(store, "SELECT digest FROM clock", &last);
        // Failing here loses no record, so it is no trouble to tell of.
        const char *trouble = store->trouble;
        if (last != digest_of(uses)) {
            store_write(store, mark_used, uses);
        }
        store->trouble = trouble;
    }
    memset(uses, 0, sizeof *uses);
}

// They count as the newest even if this process never gets to save its uses.
int bundles_make(Store *store, size_t count, int64_t *first) {
    sqlite3_stmt *insert = NULL;
    int code = store_ask(store, "SELECT coalesce(max(id), 0) + 1 FROM bundles", first);
    code = code == SQLITE_OK && *first > INT64_MAX / 2 ? SQLITE_CORRUPT : code;
    code = code != SQLITE_OK
               ? code
               : store_prepare(store, "INSERT INTO bundles VALUES (?, " LAST_TICK " + 1)", &insert);
    for (size_t i = 0; i < count && code == SQLITE_OK; i++) {
        sqlite3_bind_int64(insert, 1, *first + (int64_t)i);
        code = store_run(insert);
    }
    sqlite3_finalize(insert);
    return code;
}

typedef struct {
    int64_t id;
    bool is_current; // it was used at the last tick
} Bundle;

typedef struct {
    uint64_t limit, size;
    VECTOR(Bundle) oldest_first;
    size_t next;
    CacheEviction result;
} Eviction;

// The size that the file has once its free pages are cut off.
static int measure(Store *store, uint64_t *size) {
    int64_t pages, free_pages = 0, page_size = 0;
    int code = store_ask(store, "PRAGMA page_count", &pages);
    code = code != SQLITE_OK ? code : store_ask(store, "PRAGMA freelist_count", &free_pages);
    code = code != SQLITE_OK ? code : store_ask(store, "PRAGMA page_size", &page_size);
    *size = (uint64_t)((pages - free_pages) * page_size);
    return code == SQLITE_OK && (free_pages < 0 || free_pages > pages) ? SQLITE_CORRUPT : code;
}

// Only damage leaves a record without its bundle, but it would then take its room for ever. The
// inner query reads the index alone.
static int evict_strays(Store *store, void *context) {
    Eviction *eviction = context;
    int code = store_execute(store, "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records"
                                    " WHERE NOT EXISTS (SELECT 1 FROM bundles WHERE id = bundle))");
    eviction->result.records += code == SQLITE_OK ? (size_t)sqlite3_changes(store->database) : 0;
    return code;
}

static int list_bundles(Store *store, Eviction *eviction) {
    sqlite3_stmt *list = NULL;
    int code = store_prepare(
        store, "SELECT id, used >= " LAST_TICK " FROM bundles ORDER BY used, id", &list);
    while (code == SQLITE_OK && sqlite3_step(list) == SQLITE_ROW) {
        VECTOR_PUSH(store->arena, &eviction->oldest_first,
                    (Bundle){sqlite3_column_int64(list, 0), sqlite3_column_int(list, 1)});
    }
    return code != SQLITE_OK ? code : sqlite3_finalize(list);
}

static int evict_next(Store *store, Eviction *eviction) {
    Arena scratch = {0};
    Bundle bundle = eviction->oldest_first.items[eviction->next++];
    int code = store_execute(store, text_format(&scratch,
                                                "DELETE FROM bundles WHERE id = %" PRId64 ";"
                                                "DELETE FROM records WHERE bundle = %" PRId64,
                                                bundle.id, bundle.id));
    arena_free(&scratch);
    eviction->result.records += (size_t)sqlite3_changes(store->database);
    eviction->result.took_current |= bundle.is_current;
    return code != SQLITE_OK ? code : measure(store, &eviction->size);
}

static bool has_more(const Eviction *eviction) {
    if (eviction->next == eviction->oldest_first.count) {
        return false;
    }
    bool is_current = eviction->oldest_first.items[eviction->next].is_current;
    return eviction->size > eviction->limit - (is_current ? 0 : eviction->limit / SPARE_SHARE);
}

static int evict_some(Store *store, void *context) {
    Eviction *eviction = context;
    int code = measure(store, &eviction->size);
    uint64_t before = eviction->size;
    while (code == SQLITE_OK && has_more(eviction) && eviction->size + STEP_BYTES > before) {
        code = evict_next(store, eviction);
    }
    return code != SQLITE_OK ? code : store_execute(store, "PRAGMA incremental_vacuum");
}

CacheEviction bundles_evict(Store *store, uint64_t limit) {
    Eviction eviction = {.limit = limit};
    if (store->database == NULL || !store->writable || store_size(store) <= limit ||
        !store_write(store, evict_strays, &eviction)) {
        return eviction.result;
    }
    int code = list_bundles(store, &eviction);
    if (code != SQLITE_OK) {
        store_recover(store, code);
    }
    while (store_write(store, evict_some, &eviction) && has_more(&eviction)) {
        poll(NULL, 0, PAUSE_MILLISECONDS);
    }
    return eviction.result;
}
