// How large the cache may be, and whether it may be written.
#pragma once

#include "cache/cache.h"
#include "qvrbuild/cli/command.h"

// The row of a command that takes a limit.
#define CACHE_SIZE_OPTION                                                                          \
    { "cache-size", 0, "SIZE", "keep the cache within SIZE, such as 800M (5G)" }

typedef struct {
    uint64_t limit; // in bytes
    bool read_only;
} CachePolicy;

// From the options, or else the environment. Reports a bad value, and then gives false.
bool cache_policy_read(const Invocation *invocation, CachePolicy *policy);
// Makes the folder first, if it is to be written.
Cache *cache_open_by(Arena *arena, const char *folder, CachePolicy policy);
// Evicts down to the limit, closes, and notes what fell short.
void cache_close_by(Arena *arena, Report *report, Cache *cache, const char *folder,
                    CachePolicy policy);

// As in `1.5 GiB`.
const char *size_text(Arena *arena, uint64_t bytes);
