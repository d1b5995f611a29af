// Edits to project.yaml that keep `entry` and `save` naming what they named before a rename.
#pragma once

#include "migrate/rename/rename.h"
#include "qvrbuild/project/project.h"

// For every module whose source is that file. False, after an error, if one of the settings also
// serves another source, or is not plainly written.
bool settings_rename(Report *report, const Project *project, const char *path,
                     const Renamed *renamed, Edits *edits);
