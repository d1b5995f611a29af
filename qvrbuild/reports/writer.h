// What the writers of the reports share.
#pragma once

#include "base/buffer.h"
#include "qvrbuild/cli/report.h"

typedef struct {
    Buffer out;
    const Ledger *ledger;
    Status status;
    const char *top; // resolved: the folder that paths start from
    Map paths;       // from the top, by their form from the current folder
} Writer;

void write_github(Writer *writer);
void write_sarif(Writer *writer);
void write_junit(Writer *writer);

// top.c: the top of the repository that holds the current folder, or else that folder.
const char *repository_top(Arena *arena);
// top.c: a path from the current folder, as it is from the top. One that lies outside is absolute.
const char *writer_path(Writer *writer, const char *path);
