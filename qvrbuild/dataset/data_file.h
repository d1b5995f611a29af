// Tells JSON from CSV, and reads a file that holds one JSON object.
#pragma once

#include "qvrbuild/cli/report.h"

typedef enum { DATA_UNREADABLE, DATA_JSON, DATA_CSV } DataKind;

// By its first bytes. What is unreadable gets a diagnostic.
DataKind data_kind(Bytes text, Diagnostics *diagnostics);
// A new reference; or NULL, after a diagnostic that is located in `text`.
json_t *data_parse(Bytes text, Diagnostics *diagnostics);
// The same for a file that the user named at `named_at`, with any fault reported.
json_t *data_read(Arena *arena, Report *report, const char *path, Place named_at);
