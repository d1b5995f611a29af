// What the text of a file shows of the release that it was written for. A sign that is missed only
// leaves the range wider, so each is read with caution.
#pragma once

#include "base/span.h"
#include "migrate/source/release.h"

// `migrate` ends a file with this and a release where nothing else would show that it is done.
#define MIGRATED_MARK "# Migrated to Quivers "

// A place that bounds the release.
typedef struct {
    Span span;
    const char *noun; // NULL if there is none
} Witness;

typedef struct {
    ReleaseRange range; // empty if the signs contradict one another
    Witness of_oldest, of_newest;
} Signs;

Signs signs_read(Arena *arena, Bytes source);
