// Edits in a reviewer's words.
#pragma once

#include "migrate/diff/diff.h"
#include "migrate/diff/edits.h"

typedef struct {
    Arena *arena;
    Bytes old_source, source;
    const Syntax *declaration; // in the new version
    const char *name;          // its own
} Wording;

// "program", "handler".
const char *wording_noun(const Syntax *declaration);
// A refit that reaches no entry yet, and whose message stops before the consequence.
Change wording_of_edit(const Wording *wording, const SourceEdit *edit);
// The node as it was written, on one line, and cut short if it is long.
const char *wording_quote(Arena *arena, Bytes source, const Syntax *node);
