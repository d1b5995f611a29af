// The output folder, and the list in it of the files that we wrote. No other file is ever touched.
//
// A dry run takes the same decisions, but only notes what they would change.
#pragma once

#include "base/map.h"
#include "cache/cache.h"
#include "qvrbuild/project/project.h"
#include "qvrbuild/system/file.h"

typedef enum { CHANGE_NONE, CHANGE_WRITTEN, CHANGE_REMOVED } Change;

typedef struct Subfolder {
    const char *name;         // from the output folder
    struct Subfolder *parent; // NULL for one directly in that
    bool is_plain;            // it and those above it were seen not to be links
} Subfolder;

// One name in the folder.
typedef struct {
    const char *name; // from the folder
    Subfolder *parent;
    const ProjectModule *producer; // NULL if nothing produces it now
    const ProjectModule *rival;    // a second module that wants the name, or NULL
    // A hash of its stamp and its text when we last saw both, or 0. While that holds, the file
    // need not be read.
    uint64_t seal;
    int64_t sealed_at; // the time of change in that stamp; 0 if an earlier build made the seal
    _Atomic uint64_t sighting; // for survey.c
    uint32_t text;             // the Mark of what this build found or wrote there, or 0
    bool listed;
    Change change;
    const char *fault_code, *fault; // why it could not be changed, or NULL
} OutputFile;

typedef VECTOR(OutputFile *) OutputFiles;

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
    int descriptor, lock, list; // each may be -1
    int list_error;             // why that could not be opened, or 0
    OutputFiles files;          // the list's lines, and then the newcomers; all sorted once closed
    size_t line_count;
    Map newcomers;
    CacheKey list_digest;
    size_t list_size;    // as it was found
    bool list_differs;   // as it was found, from what is to be saved
    bool was_unfinished; // the last build to write here
    Map subfolders;
    CacheKey seals_key;
    size_t old_seals, new_seals;
} OutputFolder;

// Takes the lock, waiting for any other build of the folder. Reports why not, and gives false.
bool outputs_open(OutputFolder *folder);
// Brings the list up to date, releases the lock, and reports what could not be changed.
void outputs_close(OutputFolder *folder);

// The name is copied. `guess` saves a search: start it at 0, and pass the same one for names that
// mostly follow one another.
OutputFile *outputs_claim(OutputFolder *folder, const char *name, const ProjectModule *module,
                          size_t *guess);
// Whether the file already holds the text with that digest.
bool outputs_holds(OutputFolder *folder, Arena *scratch, OutputFile *file, CacheKey digest);
void outputs_write(OutputFolder *folder, Arena *scratch, OutputFile *file, Bytes text,
                   CacheKey digest);
// Whether nothing is there, and no link is on the way.
bool outputs_is_vacant(OutputFolder *folder, const OutputFile *file);
// Only if it is listed. Folders that this leaves empty go too.
void outputs_remove(OutputFolder *folder, OutputFile *file);

const char *outputs_path(Arena *arena, const OutputFolder *folder, const OutputFile *file);
