// The keys of the cache: 128-bit hashes of contents, chained from one stage of work to the next.
#pragma once

#include <stdint.h>

#include "base/text.h"

typedef struct {
    uint64_t low, high;
} CacheKey;

CacheKey cache_key(Bytes contents);
// The key of what follows from `key` and one more input. Moving a byte from one input to the
// next gives another key.
CacheKey cache_key_chain(CacheKey key, Bytes input);
// A key for a record that every build reads. Such keys sort together and their records are stored
// together, so that reading them touches few pages of a large cache. It has 120 bits of the hash.
CacheKey cache_key_frequent(CacheKey key);
bool cache_key_is_frequent(CacheKey key);
bool cache_key_equal(CacheKey left, CacheKey right);
// 32 hexadecimal digits.
const char *cache_key_text(Arena *arena, CacheKey key);
