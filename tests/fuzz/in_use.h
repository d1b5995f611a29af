// The records that have no decoder of their own are tried where they are used.
#pragma once

#include "base/text.h"
#include "tests/fuzz/record_kinds.h"

// in_build.c: has `all` and `explain` find the record in their cache.
void use_in_build(Arena *arena, RecordKind kind, Bytes record);
// recency.c: changes what a store knows of its bundles, and then reads, adds to and trims it.
void use_recency(Arena *arena, Bytes changes);
