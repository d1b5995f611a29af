// The two sides of a comparison: each a project, as a revision or the working tree has it.
#pragma once

#include "qvrbuild/git/snapshot.h"
#include "qvrbuild/project/project.h"

typedef struct {
    const char *label;  // for readers: a revision, "the working tree" or a file
    const char *commit; // or NULL
    Snapshot *snapshot; // NULL for a file that the command line names
    FileView view;
    const Project *project; // with no modules, if the side has no project.yaml
    LineTable project_lines;
} Side;

typedef struct {
    Git *git; // NULL for two files; the caller closes it
    Side old, new;
    Texts differences; // the paths, from the top, that the two may not have alike
    Texts notes;       // what a reader should know about how the sides were found
} Sides;

typedef struct {
    const char *old, *new; // revisions; a NULL `new` is the working tree
    bool from_merge_base;
    Release old_language, new_language; // that override project.yaml, or RELEASE_UNKNOWN
} SidesRequest;

// Reports whatever stands in the way, and then gives false.
bool sides_open(Arena *arena, Report *report, SidesRequest request, Sides *sides);

// A path that the side's project gives, from that project's folder.
const char *side_own_path(const Side *side, const char *path);
// A path from the current folder, as it is from the top of the repository if there is one.
const char *sides_path_from_top(Arena *arena, const Sides *sides, const char *path);
