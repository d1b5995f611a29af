// Edits to project.yaml that give each module a `language`, and leave all else as it is written.
#pragma once

#include "migrate/source/edits.h"
#include "qvrbuild/project/project.h"

typedef struct {
    Release release;    // RELEASE_UNKNOWN: it has none, and must get none
    bool is_considered; // the migration took it in, and so may give it a key of its own
    bool is_rewritten;
} Standing;

// `standings` go with the project's modules. A key that several share moves to `goal` where it can,
// and the modules that stay behind get their own. False if the edited file would not say just that.
// The file's text has a NUL after it, as from file_read.
bool languages_record(Arena *arena, const Project *project, const Standing *standings, Release goal,
                      Edits *edits);
