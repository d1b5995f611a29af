// The output folder, and the list in it of the files that we wrote. No other file is ever touched.
//
// A dry run takes the same decisions, but only notes what they would change.
#pragma once

#include "base/map.h"
#include "cache/cache.h"
#include "qvrbuild/project/project.h"

typedef enum { CHANGE_NONE, CHANGE_WRITTEN, CHANGE_REMOVED } Change;

// One name in the folder.
typedef struct {
    const char *name;              // from the folder
    const ProjectModule *producer; // NULL if nothing produces it now
    const ProjectModule *rival;    // a second module that wants the name, or NULL
    bool listed;
    // A hash of its stamp and its text when we last saw both, or 0. While that holds, the file
    // need not be read.
    uint64_t seal;
    int64_t sealed_at; // the time of change in that stamp; 0 if an earlier build made the seal
    uint32_t text;     // the Mark of what this build found or wrote there, or 0
    Change change;
    const char *fault_code, *fault; // why it could not be changed, or NULL
} OutputFile;

typedef struct {
    Arena *arena;
    Report *report;
    const Project *project;
    Cache *cache;
    bool dry_run;
    bool only_lists; // a file to be written is listed and counts as written, but is left to Ninja
    // If set, these names stand for the list, which is neither read nor tidied. Such builds, each
    // of other modules, share the lock.
    const Texts *listed;
    int lock, list;             // descriptors, or -1
    Bytes list_text;            // as it was found
    VECTOR(OutputFile *) files; // sorted by name once closed
    Map by_name;
    Map plain_folders; // those seen not to be links
    CacheKey seals_key;
    size_t new_seals;
} OutputFolder;

// Takes the lock, waiting for any other build of the folder. Reports why not, and gives false.
bool outputs_open(OutputFolder *folder);
// Brings the list up to date, releases the lock, and reports what could not be changed.
void outputs_close(OutputFolder *folder);

OutputFile *outputs_claim(OutputFolder *folder, const char *name, const ProjectModule *module);
// Whether the file already holds the text with that digest.
bool outputs_holds(OutputFolder *folder, Arena *scratch, OutputFile *file, CacheKey digest);
void outputs_write(OutputFolder *folder, Arena *scratch, OutputFile *file, Bytes text);
// Whether nothing is there, and no link is on the way.
bool outputs_is_vacant(OutputFolder *folder, const OutputFile *file);
// Only if it is listed. Folders that this leaves empty go too.
void outputs_remove(OutputFolder *folder, OutputFile *file);

const char *outputs_path(Arena *arena, const OutputFolder *folder, const OutputFile *file);
