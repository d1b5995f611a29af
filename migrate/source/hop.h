// A hop takes source across one change of the language: of its syntax, or of what a text means.
#pragma once

#include "base/diagnostic.h"
#include "migrate/source/edits.h"
#include "migrate/source/release.h"

// What a hop reads and adds to. Spans are of `text`.
typedef struct {
    Arena *arena;        // lasts as long as `parse`
    Bytes text;          // in the syntax of the release just before the hop
    Release written_for; // the file's own, which may be much older
    bool is_guess;       // it is one of several that detection tries
    Release release;     // the hop's
    Release bound_for;   // the last that the text goes to, whose syntax an edit may already use
    // Where a hop leaves its parse of `text` for the next hop of the same table. It is NULL again
    // after any edit. Most hops edit nothing, and so cost a walk and no parse.
    const void **parse;
    Edits *edits;
    // An error holds the file back for good, and a warning only tells.
    Diagnostics *diagnostics;
    // Changes of meaning that no edit undoes. Each holds the file back until its code is accepted.
    Diagnostics *findings;
} Crossing;

typedef struct {
    Release release; // the first that has the change
    // Whether the same text is valid on both sides. If such a hop edits or finds anything, releases
    // on its two sides disagree about the file.
    bool changes_meaning;
    void (*cross)(Crossing *crossing);
} Hop;
