// A listing as a file system, in which a project can be read as it would be from a checkout.
#pragma once

#include "qvrbuild/git/listing.h"

// Set the first group of fields.
typedef struct {
    Git *git;
    Listing files;
    const char *current;  // the current folder, resolved
    const char *root;     // the project's folder, from the current one
    const char *folder;   // and from the top
    bool is_working_tree; // its files are read from the disk, where they are there
    bool takes_ignored;   // a file that git ignores is seen as it is on disk, if it is asked for

    const char *unversioned; // the first file that came from the disk as git has no history of it
    VECTOR(const ListedFile *) closed; // the submodules that were entered, but are not listed
    size_t next;                       // the position after that of the last file found
    Map links;                         // by id: what each says
    Map ignored;                       // by path: a bool
} Snapshot;

FileView snapshot_view(Snapshot *snapshot);
// Whether the two paths lead to the same text, line ends aside, or both to nothing. It reads a file
// only if that has changed on disk. It may give false for blobs that differ only in line ends.
bool snapshots_agree(Snapshot *left, const char *left_path, Snapshot *right,
                     const char *right_path);
// With LF for each CR LF, which a checkout may have made of it.
Bytes with_plain_line_ends(Arena *arena, Bytes text);
