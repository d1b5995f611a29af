// A store of records by key, in one SQLite file that several processes may share.
//
// It is disposable, so nothing here fails. A damaged record is a miss, a damaged file is replaced,
// and one that is locked, full or read-only is done without. Another process may evict a record at
// any time, even one that was just found.
#pragma once

#include "cache/key.h"

// A new layout takes a new name, so that builds of different ages can share a folder.
enum { CACHE_LAYOUT = 2 };
#define CACHE_FILE "store-2.sqlite"

typedef struct Cache Cache;

typedef enum { CACHE_READ_WRITE, CACHE_READ_ONLY } CacheAccess;

// The folder must exist for anything to be kept.
Cache *cache_open(Arena *arena, const char *folder, CacheAccess access);
// Flushes and closes it. Gives the reason why it could not be used in full, or NULL.
const char *cache_close(Cache *cache);

// Copies the record into the arena. False if there is none.
bool cache_get(Cache *cache, Arena *arena, CacheKey key, Bytes *record);
// The record waits in memory, where cache_get is sure to find it until the next flush.
void cache_put(Cache *cache, CacheKey key, Bytes record);
// The records put since the last call are a bundle: getting one counts as a use of them all, and
// they are evicted together. Call it between pieces of work; it also lets waiting writers in.
void cache_end_bundle(Cache *cache);
// The bytes that are waiting.
size_t cache_pending_size(const Cache *cache);
// Stores the waiting records in one transaction, and unlocks.
void cache_flush(Cache *cache);
// Reading takes a lock that keeps writers out. Release it before any long wait.
void cache_unlock(Cache *cache);

typedef struct {
    size_t records;
    bool took_current; // some were in use by the last process to use any
} CacheEviction;

// Flushes. If the file then has more than `limit` bytes, evicts the bundles that were used longest
// ago, and shrinks it.
CacheEviction cache_trim(Cache *cache, uint64_t limit);
// Copies the sound records that it lacks from another, and gives their number.
size_t cache_merge(Cache *cache, Cache *other);
// Deletes the file, unless another process holds it locked. Only cache_close may follow.
void cache_clear(Cache *cache);
size_t cache_count(Cache *cache);
