// The one test that a rewritten file must pass before it may replace the old one.
#pragma once

#include "elab/grammar/lexicon_file.h"
#include "migrate/source/upgrade.h"
#include "qiec/module.h"

typedef struct {
    Upgraded upgraded;
    const QiecModule *module; // placed in the source; NULL if it could not be checked in full
} Passage;

// Upgrades the source, and is true if the result
// - has every comment of the source,
// - comes through the remaining hops to the same text as the source does, and
// - is then a valid module.
// If the same upgrade would change the result again, that gets a last line with its release.
bool gate_pass(Arena *arena, Bytes source, LexiconFiles lexicons, UpgradeOptions options,
               Passage *passage, Diagnostics *diagnostics);
