// The lexicon files of a module, which are inputs of its build as much as its source is.
#pragma once

#include "elab/grammar/lexicon_file.h"
#include "qvrbuild/system/view.h"

// Reads those that the syntax names, from beside the source at `path`. One that cannot be read has
// its fault, which the compiler reports.
LexiconFiles lexicons_read(Arena *arena, const char *path, const SyntaxFile *syntax);
// The same, for unparsed source of any release. It parses only one that may name a file.
LexiconFiles lexicons_read_for(Arena *arena, const char *path, Bytes source);

// The two halves of that: their names, and then their texts.
LexiconFiles lexicons_named_by(Arena *arena, Bytes source);
LexiconFiles lexicons_read_in(const FileView *view, Arena *arena, const char *path,
                              LexiconFiles files);
// Where one lies, for the source at `path`.
const char *lexicon_path(Arena *arena, const char *path, const LexiconFile *file);
