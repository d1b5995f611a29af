// What project.yaml says, before its paths are looked up.
#pragma once

#include "qvrbuild/project/project.h"

// One item of `modules`.
typedef struct {
    const char *path; // or a glob; from the project's folder
    const char *name; // or NULL
    Span span;        // of the path
    const YamlNode *item;
    bool has_settings;
    const ModuleSettings *settings;
} ManifestEntry;

typedef VECTOR(ManifestEntry) ManifestEntries;

// Reads the project's file, and sets its name and output folder where that gives them. Reports
// every fault, and then gives false.
bool manifest_read(const Invocation *invocation, Project *project, ManifestEntries *entries);
