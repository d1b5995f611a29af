// Which bundles were used when, and the eviction of those used longest ago. Time is a count of the
// processes that have used the store, so no machine's clock has a say.
#pragma once

#include "base/vector.h"
#include "cache/cache.h"
#include "cache/store.h"

enum { RECENT_BUNDLES = 256 };

// The bundles that this process has used. Zero is none.
typedef struct {
    VECTOR(int64_t) bundles;        // not yet saved; with repeats
    int64_t recent[RECENT_BUNDLES]; // by a bundle's low bits, to keep most repeats out
} Uses;

void uses_add(Arena *arena, Uses *uses, int64_t bundle);
// Writes nothing if the last process used the very same bundles.
void uses_save(Store *store, Uses *uses);

// Within a write: makes so many bundles, with numbers from `*first` on.
int bundles_make(Store *store, size_t count, int64_t *first);
CacheEviction bundles_evict(Store *store, uint64_t limit);
