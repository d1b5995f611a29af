// Renames one binding of a module, with every mention of it and nothing else.
#pragma once

#include "migrate/rename/gate.h"
#include "migrate/source/edits.h"

typedef struct {
    const char *old, *new;
    // Where some mention of it is, counted from 1; 0 for any line or column.
    size_t line, column;
    LexiconFiles lexicons;
} RenameRequest;

typedef struct {
    Checked before, after;
    const OffsetMap *map; // from the new text back to the old
    const char *noun;
    VECTOR(Span) places; // in the old text, in order
} Renamed;

// The source is of the current release. False after an error, which is placed in it.
bool rename_binding(Arena *arena, Bytes source, RenameRequest request, Renamed *renamed,
                    Diagnostics *diagnostics);

// What an entry is called afterwards; and a let of that entry, or for NULL of the default one. A
// name that is neither is given back.
const char *renamed_entry(const Renamed *renamed, const char *entry);
const char *renamed_let(const Renamed *renamed, const char *entry, const char *let);
