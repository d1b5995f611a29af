// What a migration is about to write, kept in a folder until project.yaml agrees with the files.
// It does not say how far the run got: a file that has the listed contents is done, and any other
// is not.
#pragma once

#include "base/map.h"
#include "cache/key.h"
#include "migrate/source/release.h"
#include "qvrbuild/system/path.h"

#define JOURNAL_FILE ".qvr-migration"

typedef struct {
    const char *path; // resolved
    CacheKey digest;  // of its new contents
    Release release;  // that those are for
} JournalEntry;

typedef struct {
    VECTOR(JournalEntry) entries;
    Map by_digest; // of those that were read
} Journal;

// Empty if the folder has none.
Journal journal_read(Arena *arena, const char *folder);
// The release that a file with this text was brought to, or RELEASE_UNKNOWN.
Release journal_release_of(const Journal *journal, const char *resolved, Bytes text);

// These take the resolved folder. The first gives 0 or an errno.
int journal_write(Arena *arena, const char *folder, const Journal *journal);
void journal_remove(Arena *arena, const char *folder);
