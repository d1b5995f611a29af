// The folder of a manifest's own files, inside the output folder: stamps, links and Ninja's log.
//
// A manifest must be made again when a source is deleted, but Ninja stops at a missing input
// unless a phony statement names it, and a larger build may name a file in only one statement. So
// the manifest depends on links of its own, which dangle once their files are gone.
#pragma once

#include "base/map.h"
#include "qvrbuild/system/path.h"

#define NINJA_STATE_FOLDER ".qvr-ninja"

// Set the first group of fields. Names are those of entries of the folder.
typedef struct {
    Arena *arena;
    const char *path; // resolved

    Map wanted; // by name: what a link leads to, or "" for a stamp
    Texts links;
} NinjaState;

// The name of a module's stamp for one kind of step. Unless it is kept, state_save removes it.
const char *state_stamp(NinjaState *state, const char *module, const char *kind, bool keep);
// Adds a link to a path whose folders are resolved, unless there is one.
void state_link(NinjaState *state, const char *path);
// Makes the links, and removes what is not wanted. Gives 0, or the errno of what failed.
int state_save(NinjaState *state);
