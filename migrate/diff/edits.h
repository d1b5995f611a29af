// The places at which two versions of a declaration were edited.
#pragma once

#include "migrate/diff/digest_tree.h"

// The slot of an edit that is of a whole step, or of a draw's family with its arguments.
enum { EDIT_STEP = SYNTAX_SLOT_COUNT, EDIT_LAW };

typedef struct {
    const Syntax *step;      // the innermost statement, or the declaration; new unless it is gone
    const Syntax *old_step;  // NULL if it is new
    const Syntax *clause;    // of a handler or a `case`, that it lies in; or NULL
    size_t slot;             // of the step
    const char *key;         // within the slot: an option, or an argument; or NULL
    const Syntax *old, *new; // either may be absent
} SourceEdit;

typedef VECTOR(SourceEdit) SourceEdits;

// None if they mean the same, and otherwise at least one.
SourceEdits edits_between(Arena *arena, const DigestTree *old, const DigestTree *new);
