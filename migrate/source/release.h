// Releases of Quivers, as numbers that compare.
#pragma once

#include <stdint.h>

#include "base/text.h"

typedef uint32_t Release;

#define RELEASE(minor, patch) ((Release)(1000 * (minor) + (patch)))
#define RELEASE_UNKNOWN ((Release)0)
#define RELEASE_OLDEST RELEASE(1, 0)
#define RELEASE_INDENTED RELEASE(11, 0) // the first in which layout has a meaning
#define RELEASE_CURRENT RELEASE(70, 0)

// Both ends are included. It is empty if `oldest` is the later.
typedef struct {
    Release oldest, newest;
} ReleaseRange;

static inline bool release_is_in(Release release, ReleaseRange range) {
    return range.oldest <= release && release <= range.newest;
}

// 0.25 for 0.25.2.
static inline Release release_minor(Release release) {
    return release - release % RELEASE(1, 0);
}

// `0.19`, `0.25.2` or `v0.15.0`. RELEASE_UNKNOWN for anything else.
Release release_read(const char *text);
// `0.19` or `0.25.2`.
const char *release_text(Arena *arena, Release release);
