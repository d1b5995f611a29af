// A store of records by key, in one SQLite file that several processes may share.
//
// It is disposable, so nothing here fails. A damaged record is a miss, a damaged file is replaced,
// and one that is locked, full or read-only is done without.
#pragma once

#include "cache/key.h"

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
// The bytes that are waiting.
size_t cache_pending_size(const Cache *cache);
// Stores the waiting records in one transaction. Reading holds a lock that keeps writers out, and
// this releases it, so call it often and before any long wait.
void cache_flush(Cache *cache);
