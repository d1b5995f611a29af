// The reference machine reaches a site once for each visit of a scan. An output has one latent for
// them all, whose leading axes count the visits of the scans around it.
#pragma once

#include "base/map.h"
#include "machine/machine.h"

typedef struct {
    RunSite whole; // its address is that of the IR's statement, and it has bounds if they do
    VECTOR(const RunSite *) visits; // row by row; outside any scan, just one
} Series;

// From each address in the IR to its Series.
Map series_by_address(Arena *arena, const Run *run);
