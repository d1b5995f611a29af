// The project that lists a file which the command line names. Such a file needs no project, but
// must not mean one thing to `all` and another to `run`.
#pragma once

#include "base/map.h"
#include "qvrbuild/project/project.h"

// A folder with a project.yaml.
typedef struct {
    const char *folder; // resolved
    const char *root;   // the same, from the current folder
    Source file;
    bool names_a_release, names_an_old_release;
    bool is_expanded;
    const Project *project; // once expanded; NULL if it has faults
    Map modules;            // by resolved path
} Owner;

// Start with `Owners owners = {.invocation = invocation};`.
typedef struct {
    const Invocation *invocation;
    // Faults in a project that names a release are then errors, and else only a warning.
    bool is_strict;
    const char *current; // the current folder, resolved
    Map by_folder;       // the nearest Owner at or above it
    size_t files_asked_about;
} Owners;

// The project in just this resolved folder, expanded; or NULL.
Owner *owners_at(Owners *owners, const char *folder);
// The first to list the file: the current project, or else one above the file. NULL if none does.
Owner *owners_find(Owners *owners, const char *path, const char *resolved);

// What --language says, or else the file's project; RELEASE_UNKNOWN if neither does.
Release owners_language(Owners *owners, Source source);
// The same for a command that reads only one file.
Release language_of_file(const Invocation *invocation, Source source);

// The file as a module, with the settings that its project gives it, or else just every target.
// `language` overrides theirs, unless it is RELEASE_UNKNOWN.
const ProjectModule *module_of_file(const Invocation *invocation, const char *path,
                                    Release language);
