// Which release a file was written for.
#pragma once

#include "base/diagnostic.h"
#include "elab/grammar/lexicon_file.h"
#include "migrate/source/signs.h"

// The newest release that the signs allow, provided that all the others give the same model.
// Otherwise RELEASE_UNKNOWN, after an error that says what they disagree about. Warnings that only
// the older ones would give are reported here.
//
// Signs that allow the current release give that: a file that is valid today means what it says,
// and one that is not gets today's errors.
Release detect_release(Arena *arena, Bytes source, Signs signs, Diagnostics *diagnostics);

// Whether the signs allow a release that the file is said to be for. If not, this is an error.
bool detect_confirm(Arena *arena, Bytes source, Signs signs, Release release,
                    Diagnostics *diagnostics);

// For a file that has errors today, though the signs allow the current release: warns if it would
// be valid as source of an older one.
void detect_suggest_older(Arena *arena, Bytes source, LexiconFiles lexicons, Signs signs,
                          Diagnostics *diagnostics);
// Warns that the file was taken for this release, and says why.
void detect_explain(Arena *arena, Signs signs, Release release, Diagnostics *diagnostics);
