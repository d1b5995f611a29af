// What a user's words for a revision mean. Each function reports one that means nothing, with the
// command that mends that, and then gives false.
#pragma once

#include "qvrbuild/git/git.h"

typedef struct {
    const char *name;   // as the user wrote it, or a merge base's short id
    const char *commit; // its id; NULL for what comes before the first commit
} Revision;

bool revision_find(Git *git, const char *name, Revision *revision);
// Where the two last met. If there are several such commits, `count` says so.
bool revision_merge_base(Git *git, Revision left, Revision right, Revision *base, size_t *count);
// The id of the commit that `name` leads to, or NULL. It reports nothing.
const char *revision_commit(Git *git, const char *name);
