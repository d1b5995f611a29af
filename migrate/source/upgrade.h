// Source of any release to that of a later one, in memory.
#pragma once

#include "base/diagnostic.h"
#include "migrate/source/edits.h"
#include "migrate/source/release.h"

typedef struct {
    Release from, to;
    const char *const *accepted; // codes of findings, which then become warnings
    size_t accepted_count;
} UpgradeOptions;

typedef struct {
    Bytes text;
    const OffsetMap *map; // back to the source
} Upgraded;

// Runs every hop after `from`, up to and with `to`. Diagnostics point into `source`. False after an
// error or a finding that is not accepted.
bool upgrade_source(Arena *arena, Bytes source, UpgradeOptions options, Upgraded *upgraded,
                    Diagnostics *diagnostics);
// The newest release that the source can be written for, provided that all the others give the
// same model. Otherwise RELEASE_UNKNOWN, after an error that says what they disagree about.
Release upgrade_detect(Arena *arena, Bytes source, Diagnostics *diagnostics);
