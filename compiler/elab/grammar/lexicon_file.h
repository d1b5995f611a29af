// The files that `lexicon from` names. The compiler reads none: it lists them, and is handed them.
#pragma once

#include "syntax/tree.h"

typedef struct {
    const char *path;  // as it is written
    const char *fault; // why it could not be read, or NULL
    Bytes text;
} LexiconFile;

typedef VECTOR(LexiconFile) LexiconFiles;

// One for each mention, with only its path.
LexiconFiles lexicon_files_named(Arena *arena, const SyntaxFile *file);
// False only if the source names none. It is far quicker than parsing.
bool lexicon_files_may_be_named(Bytes source);
