// Reads the files that users name, and says why one cannot be read.
#pragma once

#include "qvrbuild/cli/report.h"
#include "qvrbuild/system/view.h"

// Reads a file that the user named at `named_at`. If it cannot, it reports why and gives false:
// that is wrong usage for a name on the command line, and a finding for one in a file.
bool source_read(Arena *arena, Report *report, const char *path, Place named_at, Source *source);
bool source_read_in(const FileView *view, Arena *arena, Report *report, const char *path,
                    Place named_at, Source *source);
// What those report for an errno; nothing for 0.
void source_report_unread(Report *report, const char *path, Place named_at, int error);
// The same for a file with another limit on its bytes.
void source_report_unread_within(Report *report, const char *path, Place named_at, int error,
                                 int limit);
