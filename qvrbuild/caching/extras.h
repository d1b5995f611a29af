// What lies in the cache's folder beside the store: the programs that the probes of `verify` have
// compiled, and the stores of other layouts. No other file there is ever touched.
#pragma once

#include <stdint.h>

#include "qvrbuild/system/path.h"

typedef struct {
    const char *path;
    uint64_t size; // of a file with several names, this name's share
    int64_t used;  // in seconds
} Extra;

typedef VECTOR(Extra) Extras;

// Those used longest ago come first.
Extras extras_of_probes(Arena *arena, const char *cache_folder);
Extras extras_of_other_layouts(Arena *arena, const char *cache_folder);
uint64_t extras_size(Extras extras);
// Removes the first ones, until the rest fit. Gives 0 or an errno.
int extras_trim(Extras extras, uint64_t room);

// Where a target's probe may keep what it builds. If the cache cannot or may not be written, that
// is under `scratch`, with links to what the cache has.
const char *probe_folder(Arena *arena, const char *cache_folder, const char *target, bool read_only,
                         const char *scratch);
