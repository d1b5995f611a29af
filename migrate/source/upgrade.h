// Source of any release to that of a later one, in memory.
#pragma once

#include "base/diagnostic.h"
#include "migrate/source/edits.h"
#include "migrate/source/release.h"
#include "syntax/tree.h"

typedef struct {
    Release from, to;
    const char *const *accepted; // codes of findings, which then become warnings
    size_t accepted_count;
    bool accepts_all;
    bool is_guess; // `from` is one of several that detection tries
} UpgradeOptions;

typedef struct {
    Bytes text;
    const OffsetMap *map; // back to the source
    bool is_complete;     // every hop was taken, though there may be findings
    bool keeps_meaning;   // a change of meaning touched the file, and called for an edit
    Diagnostics findings; // accepted or not
} Upgraded;

// Runs every hop after `from`, up to and with `to`. Diagnostics point into `source`. False after an
// error or a finding that is not accepted.
bool upgrade_source(Arena *arena, Bytes source, UpgradeOptions options, Upgraded *upgraded,
                    Diagnostics *diagnostics);
// As a warning if it is accepted, and else as an error.
void upgrade_report_finding(UpgradeOptions options, Diagnostic finding, Diagnostics *diagnostics);
// The first release after this one that a hop may treat differently; after the last, UINT32_MAX.
Release upgrade_next_change(Release release);

// reparse.c: the tree of text that was upgraded to the current release. Its places, and those of
// its errors, are in `source`.
SyntaxFile upgrade_parse(Arena *arena, Bytes source, const Upgraded *upgraded,
                         Diagnostics *diagnostics);
