// Finds source files by pattern. Within one name, `*`, `?` and `[a-z]` are as in a shell; a part
// that is `**` stands for any number of folders. Wildcards pass over hidden names, and `**` does
// not follow links.
#pragma once

#include "qvrbuild/cli/report.h"
#include "qvrbuild/system/view.h"

typedef struct {
    Texts paths;            // of the `.qvr` files that match: from the root, sorted and distinct
    const char *unreadable; // a folder that could not be listed, or NULL
    int error;              // why
} GlobResult;

bool glob_has_wildcards(const char *pattern);
// `root` is taken as it is written. `**` does not enter `skipped`, a path from the root, or NULL.
GlobResult glob_sources(Arena *arena, const char *root, const char *pattern, const char *skipped);
GlobResult glob_sources_in(const FileView *view, Arena *arena, const char *root,
                           const char *pattern, const char *skipped);
// Reports a folder that could not be listed, or warns that nothing matched.
void glob_report(Report *report, Place place, const char *pattern, const GlobResult *result);
