#include "cache/key.h"

#include <inttypes.h>
#include <xxhash.h>

CacheKey cache_key(Bytes contents) {
    XXH128_hash_t hash = XXH3_128bits(contents.data, contents.size);
    return (CacheKey){hash.low64, hash.high64};
}

CacheKey cache_key_chain(CacheKey key, Bytes input) {
    const CacheKey pair[] = {key, cache_key(input)};
    return cache_key((Bytes){(const char *)pair, sizeof pair});
}

// SQLite orders keys by their bytes.
CacheKey cache_key_frequent(CacheKey key) {
    *(unsigned char *)&key = 0;
    return key;
}

bool cache_key_is_frequent(CacheKey key) {
    return *(const unsigned char *)&key == 0;
}

bool cache_key_equal(CacheKey left, CacheKey right) {
    return left.low == right.low && left.high == right.high;
}

const char *cache_key_text(Arena *arena, CacheKey key) {
    return text_format(arena, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
}
