// Every file of one state of a repository. Only the first state is listed in full: any other is
// that with the changes that git names, which costs little however many files there are.
#pragma once

#include "qvrbuild/git/git.h"
#include "qvrbuild/system/view.h"

typedef struct {
    const char *path; // from the top
    const char *id;   // of its object; NULL if only the disk has it as it is
    Git *repository;  // that has the object
    FileKind kind;    // a folder is a submodule whose files are not listed
} ListedFile;

// In the order of their paths' bytes, so all below one folder are together.
typedef VECTOR(ListedFile) Listing;

// A NULL commit has no files.
Listing listing_of_commit(Git *git, const char *commit);
// From the listing of one commit, that of another.
Listing listing_advance(Git *git, Listing listing, const char *from, const char *to);
// Has git look at the working tree, which takes longer than all else.
GitJob listing_start_status(Git *git);
// From that of HEAD, the working tree: with staged, unstaged and untracked files, but not those
// that git ignores. `skipped` is a folder from the top, or NULL: if it is untracked, it is left
// out.
Listing listing_of_working_tree(Git *git, GitJob status, Listing head, const char *skipped);
// Puts in place of each submodule its files, if they are to be had.
Listing listing_with_submodules(Git *git, Listing listing);

// The position of the first file whose path does not come before `path`.
size_t listing_position(const Listing *listing, const char *path);
const ListedFile *listing_find(const Listing *listing, const char *path);
// The paths that only one has, or that the two may not have alike.
Texts listing_differences(Arena *arena, const Listing *left, const Listing *right);
