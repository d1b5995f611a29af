// Data files: one JSON object each.
#pragma once

#include "qvrbuild/cli/report.h"

// A new reference; or NULL, after a diagnostic that is located in `text`.
json_t *data_parse(Bytes text, Diagnostics *diagnostics);
// The same for a file that the user named at `named_at`, with any fault reported.
json_t *data_read(Arena *arena, Report *report, const char *path, Place named_at);
